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
    """Return the machine code that carries out one request: `routine(state, request, number)`.

    DEAL and APPLY play on to the next decision. APPLY makes the move of `number` words in `match.answer`, and ASK
    puts the strategy's move there. DETERMINIZE keeps what seat `number` knows. The routine returns 0 if the move is
    illegal or the strategy raised, and otherwise 1.
    """
    steps = steps_of(game)
    reset, advance, apply, ask, determinize = steps.reset, steps.advance, steps.apply, steps.ask, steps.determinize

    def build() -> Callable[..., int]:
        def step(state: Any, request: int, number: int) -> int:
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

        return step

    return game.routine("step", build, types.int64, types.int64)


def take_step(game: Game, state: Any, words: tuple[int, ...]) -> bool:
    """Make the move that these words encode, or deal if there are none. Return whether it was legal."""
    state.match.answer[: len(words)] = words
    return bool(step_routine(game)(state, APPLY if words else DEAL, len(words)))
