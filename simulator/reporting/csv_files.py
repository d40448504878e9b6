"""Tidy tables as CSV files that pandas and a spreadsheet open as they are."""

import csv
import io
from pathlib import Path

from simulator.reporting.documents import Document
from simulator.storage.disk import write_text

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_tables(document: Document, folder: Path) -> None:
    """Write each of a document's tidy tables into the folder, as NAME.csv."""
    for name, records in document.records().items():
        columns, buffer = document.columns_of(name, records), io.StringIO()
        writer = csv.writer(buffer, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_as_cell(record[column]) for column in columns] for record in records)
        text = buffer.getvalue()
        # Without a byte-order mark, Excel takes UTF-8 for the local code page.
        write_text(folder / f"{name}.csv", text if text.isascii() else f"\ufeff{text}")


def _as_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA) else value
