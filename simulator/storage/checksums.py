"""Checksums of what `resume` restores. They notice damage and slips of the hand, and are no defence against forgery."""

import json
import zlib
from pathlib import Path
from typing import Any

CHECKSUM = "checksum"


def checksum_of_file(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def sealed(document: dict[str, Any]) -> dict[str, Any]:
    """The document with a checksum of its content."""
    return document | {CHECKSUM: _checksum_of(document)}


def is_intact(document: dict[str, Any]) -> bool:
    """Whether the content fits its checksum. Version 1.0 wrote none."""
    return CHECKSUM not in document or document[CHECKSUM] == _checksum_of(document)


def _checksum_of(document: dict[str, Any]) -> int:
    """Spacing makes no difference, so a file survives an editor that reformats it. Order does: it is that of axes."""
    return zlib.crc32(json.dumps({key: value for key, value in document.items() if key != CHECKSUM}).encode())
