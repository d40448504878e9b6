"""Checksums of what `resume` restores. They detect damage and accidental edits, but not forgery."""

import json
import zlib
from pathlib import Path
from typing import Any

from simulator.compat.checkpoints import lacks_checksums

CHECKSUM = "checksum"


def checksum_of_file(path: Path) -> int:
    """Return the CRC-32 of a file."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def with_checksum(document: dict[str, Any]) -> dict[str, Any]:
    """Return the document with a checksum of its content."""
    return document | {CHECKSUM: _checksum_of(document)}


def is_intact(document: dict[str, Any]) -> bool:
    """Return whether a document's content matches its checksum, if it has one."""
    return lacks_checksums(document) or document[CHECKSUM] == _checksum_of(document)


def _checksum_of(document: dict[str, Any]) -> int:
    """Return a checksum that ignores spacing, but not the order of keys, which is that of a sweep's axes."""
    return zlib.crc32(json.dumps({key: value for key, value in document.items() if key != CHECKSUM}).encode())
