"""Rich's console, made to write to its stream, at a usable size, whatever the surroundings."""

import contextlib
import os
import shutil
from typing import IO, Any

from rich.console import Console, ConsoleDimensions

_USUAL_SIZE = 80, 24
_NARROWEST, _WIDEST = 20, 1_000


class StreamConsole(Console):
    """A console that ignores COLUMNS=0, and writes to `file` even in Jupyter. Rich's own does neither."""

    def __init__(self, file: IO[str] | None, **options: Any) -> None:
        width, height = _USUAL_SIZE  # given a size, Rich does not parse COLUMNS and LINES
        super().__init__(file=file, force_jupyter=False, width=width, height=height, **options)

    @property  # type: ignore[misc]
    def size(self) -> ConsoleDimensions:
        """The size that COLUMNS and LINES give if they are positive numbers, and otherwise the terminal's."""
        columns, lines = shutil.get_terminal_size(_size_of_standard_error())
        return ConsoleDimensions(min(max(columns, _NARROWEST), _WIDEST) - self.legacy_windows, lines)


def _size_of_standard_error() -> tuple[int, int]:
    """Return the size of the terminal that remains when standard output is redirected."""
    with contextlib.suppress(OSError):
        columns, lines = os.get_terminal_size(2)
        if columns and lines:
            return columns, lines
    return _USUAL_SIZE
