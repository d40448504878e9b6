"""A person's side of a game in the terminal."""

from collections.abc import Callable, Sequence
from typing import Any

from simulator.commands.advise.document import PAST, RankedMove, portion, span
from simulator.commands.advise.session import Session
from simulator.errors import BadInput
from simulator.games.coaching import Move, TableCoach
from simulator.kernel.match import NOBODY, UNSEEN, Event
from simulator.reporting.screen import Screen

ME = 0
_COMMANDS = "Enter takes the move in brackets. hint asks for advice, help explains, and quit stops."
_MOST_HINTED = 5


class Conversation:
    """It hears only the events that my seat would. `hint` judges the moves that I now have."""

    def __init__(
        self, coach: TableCoach, session: Session, names: Sequence[str], by: str, hint: Callable[[], list[RankedMove]]
    ) -> None:
        self._coach, self._state, self._names, self._by, self._hint = coach, session.state, names, by, hint
        self.screen, self._news = Screen(), list[tuple[int, str]]()
        session.simulation.watch(self._note)

    def _note(self, state: Any, event: Event) -> None:
        seen = self._coach.steps.conceal(state, ME, event)
        who = None if seen.seat in (ME, NOBODY) else self._names[seen.seat]
        if seen.kind != UNSEEN and (text := self._coach.tell(state, seen, who)):
            self._news.append((seen.seat, text))

    def forget_news(self) -> None:
        self._news.clear()

    def greet(self, headline: str) -> None:
        self.screen.say(headline, "bold")
        self.screen.say(_COMMANDS, "dim")

    def tell_news(self, at_leisure: bool) -> None:
        latest = ME
        for seat, text in self._news:
            if at_leisure and seat != latest:
                self.screen.pause()
            self.screen.say(text, "cyan" if seat == ME else "")
            latest = seat
        self._news.clear()

    def ask(self) -> Move | None:
        """My move, or None if I stop. A slip is asked again."""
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
                except BadInput as slip:
                    screen.say(str(slip), "red")

    def _show_hint(self) -> None:
        judged = self._hint()
        if len(judged) < 2:
            return self.screen.say("That is your only move." if judged else "There are too many moves to judge.")
        for each in judged[:_MOST_HINTED]:
            rate, low, high = each.rate(self._by)
            result = f"you {PAST[self._by]} {portion(rate)} of the imagined games ({span(low, high)})"
            self.screen.say(f"{each.move}: {each.verdict}; {each.certainty() or result}", "green")
        return None
