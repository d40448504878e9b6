"""The human player: what they are shown in the terminal, and the moves that they type.

Colour only repeats what the words say.
"""

import contextlib
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from simulator.commands.advise.document import PAST_TENSE, RankedMove, format_portion, format_span
from simulator.commands.advise.session import Session
from simulator.errors import BadInput
from simulator.execution.status import is_notebook
from simulator.games.coaching import Move, Scene, TableCoach
from simulator.kernel.match import NOBODY, UNSEEN, Event
from simulator.reporting.tables import console_for, game_stream, say

ME = 0
_COMMANDS = "Enter takes the move in brackets. hint asks for advice, help explains, and quit stops."
_MOST_HINTED = 5
_PAUSE_SECONDS = 0.4
_WIDEST = 76
_HIDDEN = "?"
_MOST_BACKS = 5  # more hidden cards than this are shown as a number


class Screen:
    """The terminal or notebook in which a person plays."""

    def __init__(self) -> None:
        self.console = console_for(game_stream.get())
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

    def draw(self, scene: Scene, names: Sequence[str]) -> None:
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


class HumanPlayer:
    """The person in seat ME, who is told only what that seat can see.

    `names` are those of the seats. `hint` returns the person's present moves, best first by the rate `by`.
    """

    def __init__(
        self, coach: TableCoach, session: Session, names: Sequence[str], by: str, hint: Callable[[], list[RankedMove]]
    ) -> None:
        self._coach, self._state, self._names, self._by, self._hint = coach, session.state, names, by, hint
        self.screen, self._messages = Screen(), list[tuple[int, str]]()
        session.simulation.watch(self._on_event)

    def _on_event(self, state: Any, event: Event) -> None:
        seen = self._coach.steps.conceal(state, ME, event)
        who = None if seen.seat in (ME, NOBODY) else self._names[seen.seat]
        if seen.kind != UNSEEN and (text := self._coach.tell(state, seen, who)):
            self._messages.append((seen.seat, text))

    def clear_messages(self) -> None:
        """Drop the messages on events that have not been shown yet."""
        self._messages.clear()

    def greet(self, headline: str, custom_rules: Sequence[str]) -> None:
        """Show the headline, the text of each rule file, and the commands that can be typed."""
        self.screen.say(headline, "bold")
        for rule in custom_rules:
            self.screen.say(rule)
        self.screen.say(_COMMANDS, "dim")

    def show_messages(self, with_pauses: bool) -> None:
        """Show the events since the last call, `with_pauses` between one seat's and the next's if asked."""
        latest = ME
        for seat, text in self._messages:
            if with_pauses and seat != latest:
                self.screen.pause()
            self.screen.say(text, "cyan" if seat == ME else "")
            latest = seat
        self._messages.clear()

    def ask(self) -> Move | None:
        """Return the move that they type, or None if they stop. After an illegal move they are asked again."""
        coach, state, screen = self._coach, self._state, self.screen
        screen.draw(coach.scene(state, ME), self._names)
        usual = coach.usual_move(state)
        while True:
            screen.say(coach.offer(state))
            line = screen.read(usual.text)
            if line is None or line.lower() in ("quit", "exit"):
                return None
            if line.lower() in ("help", "?"):
                screen.say(f"{coach.how_to_type} {_COMMANDS}")
            elif line.lower() == "hint":
                self._show_hint()
            else:
                try:
                    return coach.read_move(state, line) if line else usual
                except BadInput as error:
                    screen.say(str(error), "red")

    def _show_hint(self) -> None:
        ranked = self._hint()
        if len(ranked) < 2:
            return self.screen.say("That is your only move." if ranked else "There are too many moves to judge.")
        for each in ranked[:_MOST_HINTED]:
            rate, low, high = each.rate(self._by)
            result = (
                f"you {PAST_TENSE[self._by]} {format_portion(rate)} of the imagined games ({format_span(low, high)})"
            )
            self.screen.say(f"{each.move}: {each.verdict}; {each.certainty() or result}", "green")
        return None


def _cards(cards: Sequence[str], special: Mapping[str, str]) -> Text:
    hidden = cards.count(_HIDDEN)
    shown = [Text(card, "yellow" if card in special else "") for card in cards if card != _HIDDEN]
    backs = [f"{_HIDDEN}{hidden}"] if hidden > _MOST_BACKS else [_HIDDEN] * hidden
    return Text(" ").join([*shown, *(Text(each, "blue") for each in backs)]) if cards else Text("-", "dim")
