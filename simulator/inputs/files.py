"""Text and TOML files, however an editor saved them."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simulator.errors import BadInput
from simulator.inputs.text import normalised_key

MAX_FILE_BYTES = 1_000_000


def path_of(typed: str | Path) -> Path:
    """Return a typed path, with ~ expanded where it names a home folder."""
    try:
        return Path(typed).expanduser()
    except (RuntimeError, ValueError):
        return Path(typed)


def read_text(path: Path) -> str:
    """Return the text of a file of at most 1 MB, in UTF-8 or UTF-16, with Unix line ends."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise BadInput(f"There is no file {path}.") from None
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise BadInput(f"{path} is larger than the limit of 1 MB.")
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}, line {line}: this is not UTF-8 or UTF-16 text. Save the file as UTF-8.") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@dataclass
class UserFiles:
    """The users' files on which a run's games depend. Each is read once, and a stored run keeps its text.

    Attributes:
        folder: What the files' names are relative to.
        texts: The text of each file that has been read, by its name with forward slashes.
        is_stored: Whether the texts come from a run's folder, so that the disk is never asked.
    """

    folder: Path = field(default_factory=Path)
    texts: dict[str, str] = field(default_factory=dict)
    is_stored: bool = False

    def path(self, name: str | Path) -> Path:
        """Return where the file of this name lies, or lay."""
        return self.folder / path_of(name)

    def has(self, name: str | Path) -> bool:
        """Return whether there is a file of this name."""
        return Path(name).as_posix() in self.texts or (not self.is_stored and os.path.isfile(self.path(name)))  # noqa: PTH113 - takes any text

    def read(self, name: str | Path) -> str:
        """Return the text of the file of this name, or raise BadInput."""
        key = Path(name).as_posix()
        if key not in self.texts:
            if self.is_stored:
                raise BadInput(f"The run's folder does not hold the text of {name}.")
            self.texts[key] = read_text(self.path(name))
        return self.texts[key]


def read_toml(path: Path) -> dict[str, Any]:
    """Return a TOML file with normalised top-level keys. No-break spaces, as pasted from a page, count as spaces."""
    text = read_text(path)
    try:
        return with_normalised_keys(tomllib.loads(text.replace("\xa0", " ") + "\n"))
    except RecursionError:
        raise BadInput(f"{path} is nested too deeply.") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except ValueError as error:
        cause = str(error).replace("at end of document", f"at line {len(text.splitlines())}, the end of the file")
        hint = ' Text needs straight quotes, as in "200k", and true and false are in lower case.'
        about_a_value = cause.startswith(("Invalid value", "Expected newline"))
        raise BadInput(f"{path} is not valid TOML: {cause}.{hint if about_a_value else ''}") from None


def with_normalised_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a TOML table with normalised keys, or raise BadInput if two of them become the same."""
    normalised_table: dict[str, Any] = {}
    for key, value in table.items():
        if normalised_key(key) in normalised_table:
            raise BadInput(f"The key {normalised_key(key)} is given in two spellings. Use one.")
        normalised_table[normalised_key(key)] = value
    return normalised_table
