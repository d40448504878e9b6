"""A game as a state machine, and the one loop that plays any such game.

reset -> advance -> look -> ask -> is_legal -> apply -> advance -> ... -> finish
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
    """A `Decision`, with the functions by which a game asks for it and carries it out. The first three are compiled.

    Attributes:
        look: Takes a state, and returns the view of the seat that is to decide.
        is_legal: Takes a view and an answer, which may hold any numbers at all, and returns whether it is legal.
        apply: Takes a state and a legal answer, and makes the move.
        moves: Takes a view, and returns every answer that might be legal at its table. It is plain Python.
        usual: The default policy, compiled. It answers for a strategy that has no function for this decision.
        legal: Takes a view, and returns its legal answers in words. By default it lists them.
        list_moves: Optional and compiled, to speed up search. It takes a view and an array of integers, writes the
            fields of each legal answer there, one after another, and returns the number of answers.
        random_move: Optional and compiled, to speed up rollouts. It takes a view, and draws a legal answer.
    """

    legal: Callable[[Any], str] = None  # type: ignore[assignment]
    _: dataclasses.KW_ONLY
    look: Callable[[Any], Any]
    is_legal: Callable[[Any, Any], bool]
    apply: Callable[[Any, Any], None]
    moves: Callable[[Any], Sequence[Any]]
    usual: Callable[[Any], Any] | None = None
    list_moves: Callable[[Any, Any], int] | None = None
    random_move: Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        if self.legal is None:
            object.__setattr__(self, "legal", lambda view: ", ".join(map(self.show, self.legal_moves(view))))

    def legal_moves(self, view: Any) -> list[Any]:
        """Return the answers that are legal in `view`."""
        return [move for move in self.moves(view) if self.is_legal(view, move)]

    @property
    def example(self) -> Any:
        """A value of the answer's type, from which compiled code takes that type."""
        return 0 if self.answer is int else self.answer(*[0] * len(dataclasses.fields(self.answer)))


@compiled
def _conceal_nothing(state: Any, seat: int, event: Event) -> Event:
    return event


@compiled
def _perceive_exactly(state: Any) -> None:
    pass


@compiled
def _no_other_decision(state: Any, decision: int, _: int) -> bool:
    return False


class Steps:
    """A game's rules as a state machine of compiled functions. Each argument is also an attribute.

    Args:
        state: The class of the state: a record whose first field is `match`.
        decisions: The game's decisions, the main one first. A decision is known by its index here.
        reset: Takes a state, and deals.
        advance: Takes a state, plays whatever needs no choice, and returns `decide(...)` or `finish(...)`.
        determinize: Takes a state and a seat, and draws afresh, from `match.cards`, all that the seat cannot know.
        onlook: Takes a state and any seat, and returns that seat's observation: a view without legal moves.
        conceal: Takes a state, a seat and an event, and returns the event as that seat observes it. The kind `UNSEEN`
            hides it altogether. By default all events are public.
        perceive: Takes a state, and replaces what the deciding seat sees only roughly by how it looks to that seat.
            A search calls it before `determinize`. By default nothing changes.
        determinize_inferring: As `determinize`, but it draws only cards that agree with what each seat has shown that
            it lacks. By default it is `determinize`.
        hot_fields: A few 64-bit integers of the state that nearly every turn reads, as in `"match.seat"`. Specialised
            code keeps them in registers, which changes only its speed.

    Attributes:
        ask: `ask(state, decision, 0)` stores the strategy's move in `match.answer`, and returns whether it is legal.
        apply: `apply(state, decision, words)` makes the move in `match.answer`, and returns whether it was legal.
        play: `play(state)` plays to the end, and returns the game's length or FAULT.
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
        perceive: Callable[[Any], None] = _perceive_exactly,
        determinize_inferring: Callable[[Any, int], None] | None = None,
        hot_fields: Sequence[str] = (),
    ) -> None:
        self.state, self.decisions = state, tuple(decisions)
        self.reset, self.advance, self.determinize = reset, advance, determinize
        self.onlook, self.conceal, self.perceive = onlook, conceal, perceive
        self.determinize_inferring = determinize_inferring or determinize
        self.hot_fields = tuple(hot_fields)
        self.ask = self.by_decision(self._make_ask)
        self.apply = self.by_decision(self._make_apply)
        self.play = self._make_play()

    def compiled(self, function: Function, detail: object = "") -> Function:
        """Return `function` compiled under a name of its own, made from this game's module and from `detail`.

        Numba names machine code after the function, so two closures with one name would clash.
        """
        function.__qualname__ = f"{self.state.__module__}.{function.__qualname__}{detail}".replace(".", "_")
        return compiled(function)

    def by_decision(self, make: Callable[[int, Step], Callable[..., Any]], place: int = 0) -> Callable[..., Any]:
        """Return a compiled function of a state, a decision's index and a value, which dispatches on that index.

        Args:
            make: Takes a decision's index and its `Step`, and returns the function of the state and the value to call.
            place: The index of the first decision to handle.
        """
        this = self.compiled(make(place, self.decisions[place]), place)
        later = self.by_decision(make, place + 1) if place + 1 < len(self.decisions) else None

        def last(state: Any, decision: int, more: Any) -> Any:
            return this(state, more)

        def either(state: Any, decision: int, more: Any) -> Any:
            return this(state, more) if decision == place else later(state, decision, more)  # type: ignore[misc]

        return self.compiled(either if later else last, f"{make.__name__}{place}")

    def _make_answer(self, place: int, step: Step) -> Callable[[Any], tuple[bool, Any]]:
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

    def _make_take(self, place: int, step: Step) -> Callable[..., bool]:
        look, answer, is_legal, apply = step.look, self._make_answer(place, step), step.is_legal, step.apply

        def take(state: Any, _: int) -> bool:
            view = look(state)
            returned, move = answer(view)
            if rarely(not (returned and is_legal(view, move))):
                return False
            apply(state, move)
            return True

        return take

    def _make_ask(self, place: int, step: Step) -> Callable[..., bool]:
        look, answer, is_legal = step.look, self._make_answer(place, step), step.is_legal

        def ask(state: Any, _: int) -> bool:
            """Store the seat's move in `match.answer`. Return False if its strategy raised or the move is illegal."""
            view = look(state)
            returned, move = answer(view)
            store_words(state.match.answer, move)
            return returned and is_legal(view, move)

        return ask

    def _make_apply(self, place: int, step: Step) -> Callable[..., bool]:
        look, is_legal, apply, example = step.look, step.is_legal, step.apply, step.example
        size = len(words_of(example))

        def apply_answer(state: Any, words: int) -> bool:
            """Make the move in `match.answer`, which has `words` fields, if it is legal. Return whether it was."""
            move = load_words(state.match.answer, example)
            if words != size or not is_legal(look(state), move):
                return False
            apply(state, move)
            state.match.decision = MOVED
            return True

        return apply_answer

    def _make_play(self) -> Callable[[Any], int]:
        reset, advance, main = self.reset, self.advance, self.compiled(self._make_take(0, self.decisions[0]))
        other = self.by_decision(self._make_take, 1) if len(self.decisions) > 1 else _no_other_decision

        def play(state: Any) -> int:
            """Play to the end, from the deal or from wherever the game stands. Return its length, or FAULT."""
            match = state.match
            decision = UNDEALT if fixed(match).linked.engine else match.decision  # a job only plays whole games
            if decision == UNDEALT:
                reset(state)
            is_waiting = decision == 0  # a second call of `main` would nearly double the time in LLVM
            while decision != OVER:
                if decision > 0 and not other(state, decision, 0):
                    return fault(match, match.seat)
                match.decision = 0
                while True:  # the main decision has a loop of its own, in which much can stay in registers
                    if not rarely(is_waiting):
                        decision = advance(state)
                        if rarely(decision != 0):
                            break
                    is_waiting = False
                    if not main(state, 0):
                        return fault(match, match.seat)
                match.decision = decision
            return match.length

        return self.compiled(play)
