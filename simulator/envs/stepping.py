"""The machine code by which Python takes one step of a game."""

import functools
from collections.abc import Callable
from typing import Any

from numba import types

from simulator.games.game import Game, steps_of
from simulator.jit.compiling import Routine

DEAL, APPLY, ASK, DETERMINIZE = range(4)


@functools.cache
def step_routine(game: Game) -> Routine:
    """It takes a state, a request and a number: for APPLY the words in `match.answer`, for DETERMINIZE the seat.

    It gives 0 if the move is illegal, or the strategy that was asked raised.
    """
    steps = steps_of(game)
    reset, advance, apply, ask, determinize = steps.reset, steps.advance, steps.apply, steps.ask, steps.determinize

    def build() -> Callable[..., int]:
        def serve(state: Any, request: int, number: int) -> int:
            if request == ASK:
                return int(ask(state, state.match.decision, 0))
            if request == DETERMINIZE:
                determinize(state, number)
                return 1
            if request == DEAL:
                reset(state)
            elif not apply(state, state.match.decision, number):
                return 0
            state.match.decision = advance(state)
            return 1

        return serve

    return game.routine("control", build, types.int64, types.int64)


def take_step(game: Game, state: Any, words: tuple[int, ...]) -> bool:
    """Make the move of these numbers, or deal if there are none. False if it is illegal."""
    state.match.answer[: len(words)] = words
    return bool(step_routine(game)(state, APPLY if words else DEAL, len(words)))
