"""Worlds: determinizations that a strategy can step, compiled or not. docs/reference/stepping.md describes them."""

from collections.abc import Callable
from typing import Any, Self

from simulator.jit.compiling import compiled_with_arrays
from simulator.jit.records import copy_record, fixed, store_words, struct_like
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at
from simulator.kernel.match import NOBODY, OVER, reseed, share_of, winners_and_losers
from simulator.kernel.states import copy_state, memory_of, scratch_state_of
from simulator.kernel.views import SeatView
from simulator.search.rewards import survival_of
from simulator.search.state_machine import DecisionRules, StateMachine

Policy = Callable[[Any], Any]  # from a view to a move


@compiled_with_arrays
def _copy_memory(into: Any, seat: int, source: Any, source_seat: int) -> None:
    new, old = memory_of(into, seat), memory_of(source, source_seat)
    for slot in range(len(old)):
        new[index(slot)] = old[index(slot)]


@compiled_with_arrays
def copy_to_imagine(view: SeatView, guess: int) -> Any:
    """Return a scratch copy of a view's state, for the game's `determinize` to redraw the hidden cards in.

    The other players' strategies are hidden too, so each becomes a copy of the viewer's, memory included.

    Args:
        view: The view of the seat that searches.
        guess: Any whole number. It seeds the copy's random streams.
    """
    state, me = scratch_state_of(view._state), index(view.seat)
    copy_state(state, view._state)
    match = state.match
    match.games_begun += 1
    match.rollout_seat = me
    reseed(match, bits_at(guess, 1))
    for seat in range(fixed(match).players):
        copy_record(match.seats[index(seat)].agent, view._state.match.seats[me].agent)
        match.seats[index(seat)].entrant = view._state.match.seats[me].entrant
        match.seats[index(seat)].bot = 0
        _copy_memory(state, seat, view._state, me)
    return state


def world_of(steps: StateMachine) -> Any:
    """Return the base class for the `World` of a game with these `steps`.

    The game's class is a struct with the fields `_state` and `_number`. It adds a method `look` that returns the view,
    since Numba keeps the name `view` for arrays.
    """
    advance, apply, main, second = steps.advance, steps.apply, steps.decisions[0], steps.decisions[-1]
    look, is_legal, apply_main = main.look, main.is_legal, main.apply

    def usual_of(place: int, step: DecisionRules) -> Callable[..., int]:
        usual, look_at = step.usual, step.look

        def answer_as_usual(state: Any, _: int) -> int:
            return store_words(state.match.answer, usual(look_at(state)))  # type: ignore[misc]

        def no_answer(state: Any, _: int) -> int:
            return 0

        return answer_as_usual if usual else no_answer

    answer_as_usual, look_second = steps.by_decision(usual_of), second.look

    class World:
        """A determinization. It is valid until another is made from the same view or world."""

        _state: Any
        _number: int

        @property
        def _live(self) -> Any:
            """The state, unless a later world has reused it."""
            if self._state.match.games_begun != self._number:
                raise ValueError("this world is gone: a later one was made from the same view or world")
            return self._state

        @property
        def is_over(self) -> bool:
            """Whether the game has ended, finished or not."""
            return self._live.match.decision == OVER

        @property
        def seat(self) -> int:
            """The seat that is to decide, or -1 at the end."""
            return NOBODY if self.is_over else self._state.match.seat

        @property
        def decision(self) -> int:
            """The game's constant for the pending decision, or -1 at the end."""
            return self._live.match.decision

        def apply(self, move: Any) -> None:
            """Make a `move`, and play on to the next decision. An illegal move raises ValueError."""
            match = self._live.match
            if self.is_over or not apply(self._state, match.decision, store_words(match.answer, move)):
                raise ValueError("that move is illegal in this world")
            match.decision = advance(self._state)

        def copy(self) -> Self:
            """Return an independent world, with the same cards to come."""
            state = scratch_state_of(self._live)
            copy_state(state, self._state)
            state.match.games_begun += 1
            for seat in range(state.match.players):
                _copy_memory(state, seat, self._state, seat)
            return struct_like(self, state, state.match.games_begun)

        def play_on(self, policy: Policy, mine: Policy | None = None, other: Policy | None = None) -> None:
            """Play to the end of the game.

            Args:
                policy: A function from a view to a move, which makes the game's main decision.
                mine: If given, it replaces `policy` in your own seat.
                other: Makes the game's second decision for every seat. Default: the game's usual answer.
            """
            state = self._live
            match = state.match
            while match.decision != OVER:
                if match.decision == 0:
                    view = look(state)
                    if mine is None:
                        move = policy(view)
                    else:
                        move = mine(view) if view.seat == match.rollout_seat else policy(view)
                    if not is_legal(view, move):
                        raise ValueError("a policy made an illegal move in an imagined game")
                    apply_main(state, move)
                else:
                    if other is None:
                        words = answer_as_usual(state, match.decision, 0)
                    else:
                        words = store_words(match.answer, other(look_second(state)))
                    if not apply(state, match.decision, words):
                        raise ValueError("a policy made an illegal move in an imagined game")
                match.decision = advance(state)

        def score(self, seat: int) -> int:
            """Return the score of a `seat`."""
            if not 0 <= seat < self._live.match.players:
                raise IndexError("there is no such seat: seats run from 0 to view.players - 1")
            return self._state.match.seats[index(seat)].score

        @property
        def length(self) -> int:
            """The length of a game that is over, or 0 if it was unfinished."""
            if not self.is_over:
                raise ValueError("this world's game is not over")
            return self._state.match.length

        def win(self, seat: int) -> float:
            """Return the `seat`'s share of the win, once the game is over."""
            return share_of(winners_and_losers(self._state.match, self.length)[0], seat)

        def loss(self, seat: int) -> float:
            """Return the `seat`'s share of the loss, once the game is over."""
            return share_of(winners_and_losers(self._state.match, self.length)[1], seat)

        def survival(self, seat: int) -> float:
            """Return 1 less the `seat`'s share of the loss, or 0 if nobody lost, so that stalling never pays."""
            return survival_of(winners_and_losers(self._state.match, self.length)[1], seat)

    return World
