"""The human player: what they are shown in the terminal, and the moves that they type."""

from collections.abc import Callable, Sequence
from typing import Any

from simulator.commands.advise.document import PAST_TENSE, RankedMove, format_portion, format_span
from simulator.commands.advise.session import Session
from simulator.errors import BadInput
from simulator.games.coaching import Move, TableCoach
from simulator.kernel.match import NOBODY, UNSEEN, Event
from simulator.reporting.screen import Screen

ME = 0
_COMMANDS = "Enter takes the move in brackets. hint asks for advice, help explains, and quit stops."
_MOST_HINTED = 5


class HumanPlayer:
    """The person in seat ME, who is told only what that seat can see.

    Args:
        coach: The game's coach.
        session: The game that they play in.
        names: The name of each seat.
        by: The rate that hints are given in.
        hint: Returns their present moves, best first.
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

    def greet(self, headline: str) -> None:
        """Show the headline, and the commands that can be typed."""
        self.screen.say(headline, "bold")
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
