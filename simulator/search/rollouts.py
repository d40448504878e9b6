"""The machine code that tries moves in imagined games."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import types

from simulator.games.coaching import Move
from simulator.games.game import Game, steps_of
from simulator.jit.calls import call
from simulator.jit.compiling import Routine, compiled, record_type
from simulator.jit.records import floats_at
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at
from simulator.kernel.match import FAULT, MAX_ANSWER_WORDS, NOBODY, Match, reseed, share_of, winners_and_losers
from simulator.kernel.states import copy_state
from simulator.search.comparison import LENGTH, LOSS, WIN


def as_array(moves: Sequence[Move]) -> np.ndarray:
    """For each move, a row for each answer: its number of words, and then those. A row of zeros is no answer."""
    array = np.zeros((len(moves), max(1, *(len(move.answers) for move in moves)), 1 + MAX_ANSWER_WORDS), np.int64)
    for place, move in enumerate(moves):
        for part, words in enumerate(move.answers):
            array[place, part, : 1 + len(words)] = len(words), *words
    return array


@compiled
def _begin(match: Match, key: int) -> None:
    reseed(match, key)
    match.games_begun += 1
    if match.memory_row:
        memories = floats_at(match.memory_at, match.players * match.memory_row)
        for slot in range(len(memories)):
            memories[index(slot)] = 0.0


@functools.cache
def trying(game: Game) -> Routine:
    """It fills `games`, by guess and move, playing on `state` from `root`. It gives 0 if a strategy failed."""
    steps = steps_of(game)
    determinize, apply, advance = steps.determinize, steps.apply, steps.advance

    def build() -> Callable[..., int]:
        def try_moves(state: Any, root: Any, engine: int, key: int, first: int, moves: Any, games: Any) -> int:
            match, me = state.match, index(root.match.seat)
            for guess in range(games.shape[0]):
                for move in range(games.shape[1]):
                    copy_state(state, root)
                    _begin(match, bits_at(key, first + guess))
                    determinize(state, me)
                    for part in range(moves.shape[1]):
                        if moves[move, part, 0]:
                            for word in range(MAX_ANSWER_WORDS):
                                match.answer[word] = moves[move, part, 1 + word]
                            if not apply(state, match.decision, moves[move, part, 0]):
                                return 0
                            match.decision = advance(state)
                    length = call(engine, state, FAULT)
                    if length == FAULT or match.at_fault != NOBODY:
                        return 0
                    winners, losers = winners_and_losers(match, length)
                    games[guess, move, WIN] = share_of(winners, me)
                    games[guess, move, LOSS] = share_of(losers, me)
                    games[guess, move, LENGTH] = length
            return 1

        return try_moves

    arrays = types.int64[:, :, ::1], types.float64[:, :, ::1]
    return game.routine("try_moves", build, record_type(game.state), *[types.int64] * 3, *arrays)
