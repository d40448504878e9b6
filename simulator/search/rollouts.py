"""Flat Monte Carlo evaluation: a rollout of each move in each determinization, with every seat's own strategy."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simulator.jit.calls import call
from simulator.jit.compiling import compiled
from simulator.jit.records import floats_at
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at
from simulator.kernel.match import FAULT, MAX_ANSWER_WORDS, NOBODY, Match, reseed, share_of, winners_and_losers
from simulator.kernel.states import copy_state
from simulator.search.state_machine import StateMachine

RESULT_FIELDS = WIN, LOSS, LENGTH = range(3)  # of one rollout; an unfinished one has length 0


def encode_moves(moves: Sequence[Sequence[tuple[int, ...]]]) -> np.ndarray:
    """Return the answers of each move as an array: for each answer its size and then its words, padded with zeros."""
    array = np.zeros((len(moves), max(1, *map(len, moves)), 1 + MAX_ANSWER_WORDS), np.int64)
    for move, answers in enumerate(moves):
        for part, words in enumerate(answers):
            array[move, part, : 1 + len(words)] = len(words), *words
    return array


@compiled
def _start_rollout(match: Match, key: int) -> None:
    """Seed the random streams from the key, and clear the strategies' large memories."""
    reseed(match, key)
    match.games_begun += 1
    if match.memory_row:
        memories = floats_at(match.memory_at, match.players * match.memory_row)
        for slot in range(len(memories)):
            memories[index(slot)] = 0.0


def rollout_kernel(steps: StateMachine) -> Callable[..., int]:
    """Return the function that plays a batch of rollouts of this game, for the caller to compile."""
    determinize, apply, advance = steps.determinize, steps.apply, steps.advance

    def roll_out(state: Any, root: Any, engine: int, key: int, first: int, moves: Any, results: Any) -> int:
        """Fill `results`, by determinization and move. Return 1, or 0 if a strategy failed.

        Args:
            state: The state to play on, which is overwritten.
            root: The position, whose seat to move is the one evaluated.
            engine: The address of the code that plays a state to its end.
            key: The random key that, with its number, fixes a determinization.
            first: The number of the first determinization.
            moves: The moves, from `encode_moves`.
            results: The array for each rollout's RESULT_FIELDS.
        """
        match, me = state.match, index(root.match.seat)
        for sample in range(results.shape[0]):
            for move in range(results.shape[1]):
                copy_state(state, root)
                _start_rollout(match, bits_at(key, first + sample))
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
                results[sample, move, WIN] = share_of(winners, me)
                results[sample, move, LOSS] = share_of(losers, me)
                results[sample, move, LENGTH] = length
        return 1

    return roll_out
