"""The output of a command that plays no game, and so is only on the command line."""

import re
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from simulator.commands.common.result import Result, load
from simulator.inputs.options import Option
from simulator.inputs.text import format_value
from simulator.reporting.documents import Timing, common_fields
from simulator.storage.disk import to_json

WIDTH = 80


@dataclass(frozen=True)
class Listing:
    """Lines for people to read, and the same facts as JSON fields."""

    command: str
    lines: Iterable[str]
    fields: Mapping[str, Any]

    def to_json(self) -> str:
        """Return the document that `--json` prints."""
        return to_json(common_fields(self.command) | {"timing": to_builtins(Timing()), "saved": None, **self.fields})

    def to_terminal(self) -> str:
        """Return the text that the command prints."""
        return "".join(f"{line}\n" for line in self.lines)


def option_fields(declared: Mapping[str, Option]) -> list[dict[str, Any]]:
    """Return a game's rules or a strategy's parameters as JSON objects."""
    return [
        {"name": name, "default": option.default, "allowed": option.allowed, "meaning": option.meaning}
        for name, option in declared.items()
    ]


def option_lines(declared: Mapping[str, Option], indent: int) -> Iterator[str]:
    """Yield a game's rules or a strategy's parameters as lines of text."""
    for name, option in declared.items():
        default = "" if option.default is None else f"={format_value(option.default)}"
        yield from paragraph(f"{name}{default}  ({option.allowed})", indent)
        yield from paragraph(option.meaning, indent + 4)


def paragraph(text: str, indent: int = 0) -> Iterator[str]:
    """Yield a text wrapped and indented. Each item of a numbered list starts a new line."""
    for item in re.split(r"\n(?=\d\. )", text) if text else []:
        yield textwrap.indent(textwrap.fill(re.sub(r"\n\s*", " ", item), WIDTH - indent), " " * indent)


def export(command: str, folder: str | Path | None, write: Callable[[Result], list[Path]]) -> Listing:
    """Call `write` with a folder's result. Each warning becomes a notice, said once, without a file and a line."""
    result = load(folder)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        files = [str(path) for path in write(result)]
    for message in dict.fromkeys(str(each.message) for each in caught):
        print(message, file=sys.stderr)
    about = {key: result.document[key] for key in ("game", "engine", "seed", "saved")}
    return Listing(command, files, about | {"files": files})
