"""Tidy tables as CSV files that pandas and a spreadsheet open as they are."""

import csv
import io
from pathlib import Path

from simulator.reporting.documents import Document, Record
from simulator.storage.disk import write_text

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_COLUMNS_OF_EMPTY = {"scores": ["strategy", "score", "count"], "lengths": ["length", "count"]}


def columns_of(name: str, records: list[Record]) -> list[str]:
    """A table's columns, also when it has no rows because no game finished."""
    return list(records[0]) if records else _COLUMNS_OF_EMPTY.get(name, [])


def write_tables(document: Document, folder: Path) -> None:
    for name, records in document.records().items():
        columns, buffer = columns_of(name, records), io.StringIO()
        writer = csv.writer(buffer, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_as_cell(record[column]) for column in columns] for record in records)
        text = buffer.getvalue()
        # Without a byte-order mark, Excel takes UTF-8 for the local code page.
        write_text(folder / f"{name}.csv", text if text.isascii() else f"\ufeff{text}")


def _as_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA) else value
