"""The human player: what they are shown in the terminal, and the moves that they type.

Colour only repeats what the words say.
"""

import contextlib
import enum
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rich import box
from rich.console import Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from simulator.commands.advise.document import PAST_TENSE, RankedMove, format_chances, format_portion
from simulator.commands.advise.session import Session
from simulator.errors import BadInput
from simulator.execution.status import is_notebook
from simulator.games.coaching import HIDDEN, Move, Scene, TableCoach
from simulator.inputs.text import counted
from simulator.kernel.match import NOBODY, UNSEEN, Event
from simulator.reporting.tables import console_for, game_stream, say
from simulator.reporting.words import joined

ME = 0
_COMMANDS = (
    "Enter takes the move in brackets. hint asks for advice, undo takes a move back, help and rules explain, "
    "and quit stops."
)
_MOST_HINTED = 5
_PAUSE_SECONDS = 0.4
_WIDEST = 76
_MOST_BACKS = 5  # more hidden cards than this are shown as a number


class Request(enum.Enum):
    """What a person may ask for in place of a move."""

    QUIT = enum.auto()
    UNDO = enum.auto()


class _Message(NamedTuple):
    """The sentence on an event of this `seat`, in the turn `when`. `is_in` says whether the person still took part."""

    seat: int
    text: str
    when: str
    is_in: bool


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

    def greet(self, headline: str, custom_rules: Sequence[str]) -> None:
        """Show the headline, the text of each rule file, and the commands that can be typed."""
        self.say(headline, "bold")
        for rule in custom_rules:
            self.say(rule)
        self.say(_COMMANDS, "dim")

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
        self,
        coach: TableCoach,
        session: Session,
        screen: Screen,
        names: Sequence[str],
        by: str,
        hint: Callable[[], list[RankedMove]],
    ) -> None:
        self._coach, self._state, self._names, self._by, self._hint = coach, session.state, names, by, hint
        self._config = session.simulation.lineup.config
        self.screen, self._messages = screen, list[_Message]()
        session.simulation.watch(self._on_event)

    def _on_event(self, state: Any, event: Event) -> None:
        seen = self._coach.steps.conceal(state, ME, event)
        who = None if seen.seat in (ME, NOBODY) else self._names[seen.seat]
        if seen.kind != UNSEEN and (text := self._coach.tell(state, seen, who)):
            when = self._coach.game.narrate(state, event).get("when", "")
            self._messages.append(_Message(seen.seat, text, when, seen.seat == ME or self._coach.is_in(state, ME)))

    def clear_messages(self) -> None:
        """Drop the messages on events that have not been shown yet."""
        self._messages.clear()

    def show_messages(self) -> None:
        """Show the events since the last call, with a pause between one seat's and the next's."""
        latest = ME
        for seat, text, *_ in self._messages:
            if seat != latest:
                self.screen.pause()
            self.screen.say(text, "cyan" if seat == ME else "")
            latest = seat
        self._messages.clear()

    def show_ending(self) -> None:
        """Show the last events of a game. Play that went on without the person is summed up in a sentence."""
        watched = {each.when for each in self._messages if each.is_in}
        turns = len({each.when for each in self._messages} - watched)
        if not turns or self._coach.is_in(self._state, ME):
            return self.show_messages()
        self._messages = [each for each in self._messages if each.when in watched]
        self.show_messages()
        places = [seat.place for seat in self._state.match.seats[: len(self._names)]]
        later = sorted((place, name) for place, name in zip(places, self._names, strict=True) if place > places[ME])
        left = [name for seat, name in enumerate(self._names) if self._coach.is_in(self._state, seat)]
        sentences = [f"The others play on for {counted(turns, 'turn')}."]
        sentences += [f"Out next: {', then '.join(name for _, name in later)}."] if later else []
        sentences += [f"Left with cards: {joined(left)}."] if left else []
        return self.screen.say(" ".join(sentences))

    def ask(self, may_undo: bool) -> Move | Request:
        """Return the move that they type, or what they ask for. After an illegal move they are asked again."""
        coach, state, screen = self._coach, self._state, self.screen
        screen.draw(coach.scene(state, ME), self._names)
        usual = coach.usual_move(state)
        while True:
            screen.say(coach.offer(state))
            line = screen.read(usual.text)
            if line is None or line.lower() in ("quit", "exit"):
                return Request.QUIT
            if line.lower() in ("help", "?"):
                screen.say(f"{coach.how_to_type} {_COMMANDS}")
            elif line.lower() == "rules":
                for paragraph in coach.game.rules_text(self._config).splitlines():
                    screen.say(paragraph)
            elif line.lower() == "undo":
                if may_undo:
                    return Request.UNDO
                screen.say("You have made no move to take back.", "red")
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
            games = f"{format_portion(rate)} of the imagined games ({format_chances(low, high)})"
            result = f"you {PAST_TENSE[self._by]} {games}"
            self.screen.say(f"{each.move}: {each.verdict}; {each.certainty() or result}", "green")
        return None


def _cards(cards: Sequence[str], special: Mapping[str, str]) -> Text:
    hidden = cards.count(HIDDEN)
    shown = [Text(card, "yellow" if card in special else "") for card in cards if card != HIDDEN]
    backs = [f"{HIDDEN}{hidden}"] if hidden > _MOST_BACKS else [HIDDEN] * hidden
    return Text(" ").join([*shown, *(Text(each, "blue") for each in backs)]) if cards else Text("-", "dim")
