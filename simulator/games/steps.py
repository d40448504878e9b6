"""A game as a state machine, and the one loop that plays any such game.

reset  ->  advance  ->  look  ->  ask  ->  is_legal  ->  apply  ->  advance  ->  ...  ->  finish
"""

import dataclasses
from collections.abc import Callable, Sequence
from ctypes import Structure
from dataclasses import dataclass
from typing import Any

from simulator.jit.calls import attempt, words_of
from simulator.jit.compiling import Function, compiled
from simulator.jit.records import fixed, load_words, store_words
from simulator.kernel.bits import index, rarely
from simulator.kernel.match import MOVED, OVER, UNDEALT, Event, fault
from simulator.strategies.strategy import Decision


@dataclass(frozen=True)
class Step(Decision):
    """A decision, with the compiled functions by which a game puts it and carries it out."""

    legal: Callable[[Any], str] = None  # type: ignore[assignment]  # by default, the legal moves are listed
    _: dataclasses.KW_ONLY
    look: Callable[[Any], Any]  # the view of the seat that is to decide
    is_legal: Callable[[Any, Any], bool]  # whether a view allows an answer, which may hold any numbers at all
    apply: Callable[[Any, Any], None]  # makes a legal move in a state
    moves: Callable[[Any], Sequence[Any]]  # in plain Python: every answer that might be legal at a view's table
    usual: Callable[[Any], Any] | None = None  # answers for a strategy that has no function for this decision

    def __post_init__(self) -> None:
        if self.legal is None:
            object.__setattr__(self, "legal", lambda view: ", ".join(map(self.show, self.legal_moves(view))))

    def legal_moves(self, view: Any) -> list[Any]:
        return [move for move in self.moves(view) if self.is_legal(view, move)]

    @property
    def example(self) -> Any:
        """Any value of the answer's type."""
        return 0 if self.answer is int else self.answer(*[0] * len(dataclasses.fields(self.answer)))


@compiled
def _conceal_nothing(state: Any, seat: int, event: Event) -> Event:
    return event


@compiled
def _take_nothing(state: Any, decision: int, _: int) -> bool:
    return False


class Steps:
    """A game's compiled functions, and the generic ones that are made from them.

    `reset(state)` deals. `advance(state)` plays whatever needs no choice, and returns `decide(...)` or `finish(...)`.
    `determinize(state, seat)` draws afresh, from `match.cards`, all that a seat cannot know.
    `onlook(state, seat)` is any seat's view at any time, and `conceal(state, seat, event)` an event as it sees that.
    """

    def __init__(
        self,
        state: type[Structure],
        decisions: Sequence[Step],
        *,
        reset: Callable[[Any], None],
        advance: Callable[[Any], int],
        determinize: Callable[[Any, int], None],
        onlook: Callable[[Any, int], Any],
        conceal: Callable[[Any, int, Event], Event] = _conceal_nothing,
    ) -> None:
        self.state, self.decisions = state, tuple(decisions)
        self.reset, self.advance, self.determinize = reset, advance, determinize
        self.onlook, self.conceal = onlook, conceal
        self.ask = self.by_decision(self._asking)
        self.apply = self.by_decision(self._applying)
        self.play = self._playing()

    def compiled(self, function: Function, detail: object = "") -> Function:
        """Compile a function made for this game. Numba names its code after it, so the name must be its own."""
        function.__qualname__ = f"{self.state.__module__}.{function.__qualname__}{detail}".replace(".", "_")
        return compiled(function)

    def by_decision(self, make: Callable[[int, Step], Callable[..., Any]], place: int = 0) -> Callable[..., Any]:
        """A function of a state, a decision's place and one more value, which calls what `make` gives for that."""
        this = self.compiled(make(place, self.decisions[place]), place)
        later = self.by_decision(make, place + 1) if place + 1 < len(self.decisions) else None

        def last(state: Any, decision: int, more: Any) -> Any:
            return this(state, more)

        def either(state: Any, decision: int, more: Any) -> Any:
            return this(state, more) if decision == place else later(state, decision, more)  # type: ignore[misc]

        return self.compiled(either if later else last, f"{make.__name__}{place}")

    def _answering(self, place: int, step: Step) -> Callable[[Any], tuple[bool, Any]]:
        usual, example = step.usual, step.example

        def answer(view: Any) -> tuple[bool, Any]:
            match = view._state.match
            code = fixed(match).linked.code[place] or match.seats[index(view.seat)].agent.code[place]
            return attempt(code, view, example)

        asked = self.compiled(answer, place)

        def answer_or_usual(view: Any) -> tuple[bool, Any]:
            if view._state.match.seats[index(view.seat)].agent.code[place]:
                return asked(view)
            return True, usual(view)  # type: ignore[misc]

        return self.compiled(answer_or_usual, place) if usual else asked

    def _taking(self, place: int, step: Step) -> Callable[..., bool]:
        look, answer, is_legal, apply = step.look, self._answering(place, step), step.is_legal, step.apply

        def take(state: Any, _: int) -> bool:
            view = look(state)
            returned, move = answer(view)
            if rarely(not (returned and is_legal(view, move))):
                return False
            apply(state, move)
            return True

        return take

    def _asking(self, place: int, step: Step) -> Callable[..., bool]:
        look, answer, is_legal = step.look, self._answering(place, step), step.is_legal

        def ask(state: Any, _: int) -> bool:
            """Leave the seat's move in `match.answer`. False if it raised, or the move is illegal."""
            view = look(state)
            returned, move = answer(view)
            store_words(state.match.answer, move)
            return returned and is_legal(view, move)

        return ask

    def _applying(self, place: int, step: Step) -> Callable[..., bool]:
        look, is_legal, apply, example = step.look, step.is_legal, step.apply, step.example
        size = len(words_of(example))

        def apply_answer(state: Any, words: int) -> bool:
            """Make the move of so many words in `match.answer`, if it is legal."""
            move = load_words(state.match.answer, example)
            if words != size or not is_legal(look(state), move):
                return False
            apply(state, move)
            state.match.decision = MOVED
            return True

        return apply_answer

    def _playing(self) -> Callable[[Any], int]:
        reset, advance, main = self.reset, self.advance, self.compiled(self._taking(0, self.decisions[0]))
        other = self.by_decision(self._taking, 1) if len(self.decisions) > 1 else _take_nothing

        def play(state: Any) -> int:
            """Play to the end, from the deal or from wherever the game stands. Gives its length, or a fault."""
            match = state.match
            decision = UNDEALT if fixed(match).linked.engine else match.decision  # a job only plays whole games
            if decision == UNDEALT:
                reset(state)
            elif decision == 0 and not main(state, 0):
                return fault(match, match.seat)
            while decision != OVER:
                if decision > 0 and not other(state, decision, 0):
                    return fault(match, match.seat)
                match.decision = 0
                while True:  # the main decision has a loop of its own, in which much can stay in registers
                    decision = advance(state)
                    if rarely(decision != 0):
                        break
                    if not main(state, 0):
                        return fault(match, match.seat)
                match.decision = decision
            return match.length

        return self.compiled(play)
