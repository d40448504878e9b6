"""Notices and the progress bar, on a standard error that may belong to a notebook, or be closed at any moment."""

import sys
import time
import traceback
from typing import Any, TextIO, cast

_REDRAW_SECONDS = 0.25
_NOTEBOOK_DELAY_SECONDS = 1.0  # even an erased line leaves a gap under the cell, so short work shows none


def is_notebook(stream: object) -> bool:
    """Return whether a stream is a Jupyter kernel's."""
    return type(stream).__module__.startswith("ipykernel.")


class BestEffortStream:
    """A text stream that drops what it cannot write, as when its pipe or its terminal has gone."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        """Write the text if that is possible, and return its length."""
        self._attempt("write", text)
        return len(text)

    def flush(self) -> None:
        """Flush the stream if that is possible."""
        self._attempt("flush")

    def isatty(self) -> bool:
        """Return whether the stream is a terminal that is still open."""
        return bool(self._attempt("isatty"))

    def _attempt(self, method: str, *arguments: str) -> Any:
        try:
            return self._stream and getattr(self._stream, method)(*arguments)
        except (OSError, ValueError):
            return None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class StatusDisplay:
    """Shows notices, and progress as a bar in a terminal or a line in a notebook. `quiet` silences both."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._said: set[str] = set()
        self._bar: Any = None
        self._drawn_at = 0.0
        self._line = _NotebookLine()

    def notify(self, message: str) -> None:
        """Print a notice, unless it has been printed before."""
        if not self._quiet and message not in self._said:
            self._said.add(message)
            self._line.erase()
            print(message, file=BestEffortStream(sys.stderr), flush=True)

    def show(self, done: int, total: int, rate: float, is_cap: bool) -> None:
        """Show the games done, at `rate` a second. `is_cap` means that play may stop before `total`."""
        left = _duration((total - done) / rate) if rate else "?"
        self._draw(done, total, f"{done:,} games, {rate:,.0f} a second, {'at most ' if is_cap else ''}{left} left")

    def show_steps(self, done: int, total: int, unit: str) -> None:
        """Show the progress of work other than play, which is counted in `unit`."""
        self._draw(done, total, f"{done:,} of {total:,} {unit}")

    def _draw(self, done: int, total: int, text: str) -> None:
        if is_notebook(sys.stderr) and not self._quiet:
            self._line.draw(f"{done / max(total, 1):4.0%} {text}")
            return
        if self._bar is None:
            if self._quiet or not BestEffortStream(sys.stderr).isatty() or _is_debugging():
                return
            self._bar = _new_bar()
        if _is_debugging():
            self.hide()  # its prompt needs the terminal
        elif time.monotonic() - self._drawn_at > _REDRAW_SECONDS:
            self._drawn_at = time.monotonic()
            self._bar.update(self._bar.task_ids[0], completed=done, total=total, description=text, refresh=True)

    def hide(self) -> None:
        """Remove the progress from the screen."""
        self._line.erase()
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


class PartOfBudget(StatusDisplay):
    """A display that shows some games as a part of a whole budget, of which `before` were spent earlier.

    `is_cap` means that play may stop before the budget is spent.
    """

    def __init__(self, whole: StatusDisplay, before: int, budget: int, is_cap: bool = False) -> None:
        super().__init__()
        self._whole, self._before, self._budget, self._is_cap = whole, before, budget, is_cap

    def show(self, done: int, total: int, rate: float, is_cap: bool) -> None:
        self._whole.show(self._before + done, self._budget, rate, self._is_cap)


class _NotebookLine:
    """A line that is written over by carriage returns, which need no widgets."""

    def __init__(self) -> None:
        self._width = 0
        self._due_at = time.monotonic() + _NOTEBOOK_DELAY_SECONDS

    def draw(self, text: str) -> None:
        if time.monotonic() >= self._due_at:
            self._due_at, self._width = time.monotonic() + _REDRAW_SECONDS, max(self._width, len(text))
            print(f"\r{text:{self._width}}", end="", file=BestEffortStream(sys.stderr), flush=True)

    def erase(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=BestEffortStream(sys.stderr), flush=True)
            self._width = 0


def _is_debugging() -> bool:
    """Return whether a debugger is attached, or some thread has stopped at a `breakpoint()`."""
    frames = (frame for top in sys._current_frames().values() for frame, _ in traceback.walk_stack(top))
    return bool(sys.gettrace()) or any(frame.f_globals.get("__name__") == "bdb" for frame in frames)


def _new_bar() -> Any:
    from rich import progress

    from simulator.execution.console import StreamConsole

    columns = progress.BarColumn(20), progress.TaskProgressColumn(), progress.TextColumn("{task.description}")
    console = StreamConsole(cast(TextIO, BestEffortStream(sys.stderr)))
    bar = progress.Progress(*columns, console=console, transient=True, auto_refresh=False)
    bar.add_task("")
    bar.start()
    return bar


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"
