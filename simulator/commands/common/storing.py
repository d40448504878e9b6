"""Writing a document's files into its folder."""

from simulator.reporting.documents import Document
from simulator.reporting.tables import csv_text
from simulator.storage.disk import write_json, write_text
from simulator.storage.folder import RESULT, RunFolder


def store(document: Document, folder: RunFolder) -> Document:
    """Write a document's files, and return it. The result comes last, since it marks the folder as finished."""
    document.saved = str(folder.home)
    document.with_finding()
    if not document.is_complete():
        return document
    for name, records in document.records().items():
        write_text(folder.path / f"{name}.csv", csv_text(document.columns_of(name, records), records))
    write_json(folder.path / RESULT, document.as_json())
    folder.remove_checkpoint()
    return document
