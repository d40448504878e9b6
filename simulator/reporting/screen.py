"""The terminal during `play`. Colour only repeats what the words say."""

import contextlib
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import IO, TYPE_CHECKING

from rich import box
from rich.console import Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from simulator.execution.status import is_notebook
from simulator.reporting.tables import console_for, say

if TYPE_CHECKING:
    from simulator.games.coaching import Scene

_PAUSE_SECONDS = 0.4
_WIDEST = 76
_HIDDEN = "?"
_MOST_BACKS = 5  # more hidden cards than this are shown as a number

_stream: ContextVar[IO[str] | None] = ContextVar("stream", default=None)


@contextlib.contextmanager
def drawing_on(stream: IO[str]) -> Iterator[None]:
    """Keep the game on this stream, wherever other output is sent."""
    earlier = _stream.set(stream)
    try:
        yield
    finally:
        _stream.reset(earlier)


class Screen:
    """The terminal or notebook in which a person plays."""

    def __init__(self) -> None:
        self.console = console_for(_stream.get())
        self._is_in_notebook = is_notebook(sys.stderr)
        self._is_interactive = self._is_in_notebook or sys.stdin.isatty()
        with contextlib.suppress(AttributeError, OSError):
            sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]

    def say(self, text: str = "", style: str = "") -> None:
        """Print a paragraph in a style of Rich's."""
        say(self.console, text, style)

    def pause(self) -> None:
        """Wait long enough to follow another player's move, if somebody is watching."""
        if self._is_interactive and self.console.is_terminal:
            time.sleep(_PAUSE_SECONDS)

    def read(self, default: str) -> str | None:
        """Prompt for a move, showing the `default`. Return the line typed, or None at the end of input."""
        self.console.print(Text.assemble(("Your move", "bold"), f" [{default}]: "), end="")
        try:
            line = input() + "\n" if self._is_in_notebook else sys.stdin.readline()  # a kernel serves only `input`
        except (OSError, EOFError, NotImplementedError):  # the terminal has gone, or the notebook runs unattended
            line = ""
        except KeyboardInterrupt:
            self.console.print()
            raise
        typed = "".join(each if each.isprintable() else " " for each in line).strip()
        if not (self._is_interactive and line):
            self.console.print(typed, soft_wrap=True)
        return typed if line else None

    def draw(self, scene: "Scene", names: Sequence[str]) -> None:
        """Draw the scene in a panel, with these names for the seats."""
        seats = Table(box=None, pad_edge=False, header_style="dim", padding=(0, 1))
        seats.add_column("", overflow="fold", max_width=max(9, self.console.width // 4))
        for zone in scene.zones:
            seats.add_column(zone, overflow="fold")
        for place, (seat, zones) in enumerate(scene.seats.items(), 1):
            style = "bold" if place == len(scene.seats) else ""
            seats.add_row(Text(names[seat]), *(_cards(zone, scene.special) for zone in zones), style=style)
        centre = Table.grid(padding=(0, 2))
        centre.add_column(style="dim", no_wrap=True)
        for name, value in scene.centre.items():
            centre.add_row(name, Text(value))
        roles = ", ".join(f"{card}\N{NO-BREAK SPACE}{role}" for card, role in scene.special.items())
        parts = Group(seats, Text(), centre)
        if roles:
            parts.renderables.append(Text(roles, "dim"))
        width = min(self.console.width, _WIDEST)
        self.console.print()
        self.console.print(Panel(parts, box.ROUNDED, title=Text(scene.title, "bold"), title_align="left", width=width))


def _cards(cards: Sequence[str], special: Mapping[str, str]) -> Text:
    hidden = cards.count(_HIDDEN)
    shown = [Text(card, "yellow" if card in special else "") for card in cards if card != _HIDDEN]
    backs = [f"{_HIDDEN}{hidden}"] if hidden > _MOST_BACKS else [_HIDDEN] * hidden
    return Text(" ").join([*shown, *(Text(each, "blue") for each in backs)]) if cards else Text("-", "dim")
