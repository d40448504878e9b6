"""Imagined games, which a strategy can step, compiled or not. docs/reference/stepping.md describes them."""

from collections.abc import Callable
from typing import Any

from simulator.games.steps import Step, Steps
from simulator.jit.compiling import compiled_with_arrays
from simulator.jit.records import copy_record, fixed, store_words, struct_like
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at
from simulator.kernel.match import NOBODY, OVER, reseed, share_of, winners_and_losers
from simulator.kernel.states import copy_state, memory_of, scratch_state_of


@compiled_with_arrays
def _copy_memory(into: Any, seat: int, source: Any, source_seat: int) -> None:
    new, old = memory_of(into, seat), memory_of(source, source_seat)
    for slot in range(len(old)):
        new[index(slot)] = old[index(slot)]


@compiled_with_arrays
def copy_to_imagine(view: Any, guess: int) -> Any:
    """The spare state, as a copy of the view's, with fresh chance. Its hidden cards are still the true ones.

    What the other players are like is hidden too, so each becomes a copy of this one, memory included.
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


def world_of(steps: Steps) -> Any:
    """The base of a game's `World`, which is a struct with the fields `_state` and `_number`.

    The game adds `look`, for the view. Numba keeps an attribute named `view` for arrays.
    """
    advance, apply, main, second = steps.advance, steps.apply, steps.decisions[0], steps.decisions[-1]
    look, is_legal, apply_main = main.look, main.is_legal, main.apply

    def usual_of(place: int, step: Step) -> Callable[..., int]:
        usual, look_at = step.usual, step.look

        def answer_as_usual(state: Any, _: int) -> int:
            return store_words(state.match.answer, usual(look_at(state)))  # type: ignore[misc]

        def no_answer(state: Any, _: int) -> int:
            return 0

        return answer_as_usual if usual else no_answer

    answer_as_usual, look_second = steps.by_decision(usual_of), second.look

    class World:
        """A game that a strategy imagines. It lasts until another is made from the same view or world."""

        _state: Any
        _number: int

        @property
        def _live(self) -> Any:
            if self._state.match.games_begun != self._number:
                raise ValueError("this world is gone: a later one was made from the same view or world")
            return self._state

        @property
        def is_over(self) -> bool:
            return self._live.match.decision == OVER

        @property
        def seat(self) -> int:
            """Who is to decide, or -1 at the end."""
            return NOBODY if self.is_over else self._state.match.seat

        @property
        def decision(self) -> int:
            """What they are to decide, as the game's constant for it, or -1 at the end."""
            return self._live.match.decision

        def apply(self, move: Any) -> None:
            """Make a move, and play on to the next decision."""
            match = self._live.match
            if self.is_over or not apply(self._state, match.decision, store_words(match.answer, move)):
                raise ValueError("that move is illegal in this world")
            match.decision = advance(self._state)

        def copy(self) -> Any:
            """The same game, with the same cards to come, to be stepped on its own."""
            state = scratch_state_of(self._live)
            copy_state(state, self._state)
            state.match.games_begun += 1
            for seat in range(state.match.players):
                _copy_memory(state, seat, self._state, seat)
            return struct_like(self, state, state.match.games_begun)

        def play_on(self, policy: Any, mine: Any = None, other: Any = None) -> None:
            """Play to the end. `policy` makes the main decisions, and `mine`, if given, those of your own seat.

            `other` makes the game's second decision for all, which is otherwise made as without a function for it.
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
            if not 0 <= seat < self._live.match.players:
                raise IndexError("there is no such seat: seats run from 0 to view.players - 1")
            return self._state.match.seats[index(seat)].score

        @property
        def length(self) -> int:
            """Of a game that is over; 0 if it was unfinished."""
            if not self.is_over:
                raise ValueError("this world's game is not over")
            return self._state.match.length

        def win(self, seat: int) -> float:
            """A seat's share of the win, once the game is over."""
            return share_of(winners_and_losers(self._state.match, self.length)[0], seat)

        def loss(self, seat: int) -> float:
            """A seat's share of the loss."""
            return share_of(winners_and_losers(self._state.match, self.length)[1], seat)

    return World
