"""Writing files atomically, and reading them back. Checksums detect damage and accidental edits, but not forgery."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import msgspec

from simulator.compat.checkpoints import lacks_checksums
from simulator.errors import BadInput, StorageFailed
from simulator.version import FORMAT

CHECKSUM = "checksum"
DRAFT_SUFFIX = ".draft"
PATIENCE_SECONDS = 1.0
_HELD_OPEN = (5, 32)  # Windows' "access denied" and "sharing violation"


class FileInUse(StorageFailed):
    """Another program has the file open, so Windows will neither replace nor delete it."""


@contextmanager
def reporting_failure(path: Path) -> Iterator[None]:
    """Turn an OSError into a StorageFailed that names this path."""
    try:
        yield
    except OSError as error:
        if _is_held_open(error):
            raise FileInUse(f"Cannot write {path}: it is read-only, or open in another program.") from None
        raise StorageFailed(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a temporary file, which replaces `path` once it is complete and on the disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}{DRAFT_SUFFIX}")  # readers of Parquet pass over dot files
    try:
        with reporting_failure(path):
            path.parent.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Move the draft to `path`, waiting briefly for a reader such as a virus scanner to let go."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            draft.replace(path)
            return
        except OSError as error:
            if not _is_held_open(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.02)


def _is_held_open(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _HELD_OPEN


def write_text(path: Path, text: str) -> None:
    """Write text atomically, as UTF-8."""
    with writing(path) as file:
        file.write(text.encode(errors="replace"))


def to_json(document: Any, indent: int | None = 2) -> str:
    """Return a document as strict JSON, in which NaN is an error."""
    line = json.dumps(document, allow_nan=False)
    if indent is None:
        return line + "\n"
    try:
        return msgspec.json.format(line, indent=indent) + "\n"  # json indents in Python, four times as slowly
    except msgspec.DecodeError:  # it holds a file's name that is not UTF-8
        return json.dumps(document, indent=indent) + "\n"


def write_json(path: Path, document: Any, indent: int | None = 2) -> None:
    """Write a document atomically, as strict JSON."""
    write_text(path, to_json(document, indent))


def append(path: Path, valid_bytes: int, content: bytes) -> None:
    """Write `content` after the first `valid_bytes`, over anything that an interrupted write left."""
    with reporting_failure(path), path.open("ab") as file:
        file.truncate(valid_bytes)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def damaged(path: Path, cause: object) -> BadInput:
    """Return the error which says that this file is damaged, and why."""
    detail = f"{cause} is missing" if isinstance(cause, KeyError) else str(cause)
    return BadInput(f"{path} is damaged or cut off: {detail}. It was left as it is.")


def read_document(path: Path) -> dict[str, Any]:
    """Return a JSON file of cardsim's, or raise BadInput if it is damaged or of a newer format."""
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise BadInput(f"{path} was not written by cardsim: it has no format number.")
    if document["format"] > FORMAT:
        raise BadInput(
            f"{path} has format {document['format']}, which is newer than this cardsim's {FORMAT}. Upgrade cardsim."
        )
    if not isinstance(document.get("command"), str):
        raise damaged(path, KeyError("command"))
    return document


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


def read_checked(path: Path) -> dict[str, Any]:
    """Return a JSON file of cardsim's, or raise BadInput if it is damaged or does not match the checksum in it."""
    document = read_document(path)
    if not lacks_checksums(document) and document[CHECKSUM] != _checksum_of(document):
        raise damaged(path, "it has changed since it was written")
    return document


def _checksum_of(document: dict[str, Any]) -> int:
    """Return a checksum that ignores spacing, but not the order of keys, which is that of a sweep's axes."""
    return zlib.crc32(json.dumps({key: value for key, value in document.items() if key != CHECKSUM}).encode())
