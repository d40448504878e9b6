"""Flat Monte Carlo evaluation: a rollout of each move in each determinization, with every seat's own strategy.

All moves share the determinizations (common random numbers), so they are compared in pairs.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from simulator.jit.calls import call
from simulator.jit.compiling import compiled
from simulator.jit.records import floats_at
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at
from simulator.kernel.match import (
    FAULT,
    MAX_ANSWER_WORDS,
    NOBODY,
    Match,
    reseed,
    share_of,
    winners_and_losers,
)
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
    determinize, apply, advance = steps.determinize_inferring, steps.apply, steps.advance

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


@dataclass(frozen=True)
class PairedComparison:
    """Sums over determinizations, with an entry for each move. Adding two comparisons pools their samples.

    Attributes:
        samples: The number of determinizations.
        wins: The seat's shares of the win.
        losses: Its shares of the loss.
        rewards: Its wins if it plays for the win, and otherwise minus its losses.
        imagined: The rewards as the rollouts gave them, even of a move whose result is known.
        products: For each pair of moves, the products of their rewards.
        unfinished: The rollouts that reached the limit on length.
        lengths: The lengths of the other rollouts.
    """

    samples: int
    wins: np.ndarray
    losses: np.ndarray
    rewards: np.ndarray
    imagined: np.ndarray
    products: np.ndarray
    unfinished: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, results: np.ndarray, by: str, known: Mapping[int, Mapping[int, float]] | None = None) -> Self:
        """Return the sums of the rollout kernel's `results`, for a seat that is measured `by` "win" or "loss".

        `known` gives, by move, the fields of a result that are certain. They overwrite those of its rollouts.
        """
        wins, losses, lengths = results[..., WIN], results[..., LOSS], results[..., LENGTH]
        imagined = wins.sum(0) if by == "win" else -losses.sum(0)
        for move, fields in (known or {}).items():
            results[:, move, list(fields)] = list(fields.values())
        rewards = wins if by == "win" else -losses
        products = np.einsum("gi,gj->ij", rewards, rewards)
        sums = wins.sum(0), losses.sum(0), rewards.sum(0), imagined
        return cls(len(results), *sums, products, (lengths == 0).sum(0), lengths.sum(0))

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    @property
    def moves(self) -> int:
        """The number of moves compared."""
        return len(self.rewards)

    def ranking(self, going_out: int | None = None, by_force: Sequence[int] = ()) -> list[int]:
        """Return the moves, best first, starting with the one that goes out at once, if there is one.

        `by_force` gives each move's turns to a proved win, or minus those to a proved loss, or 0. Proved wins come
        first, the quickest leading, and proved losses last.

        A tie goes by the other rate, and then by length. A quick win leaves the fewest chances for play that the
        rollouts did not foresee, and a slow loss leaves the most.
        """

        def order(move: int) -> tuple[float, ...]:
            deficit = self.losses[move] - self.wins[move]
            length = -self.lengths[move] if deficit > 0 else self.lengths[move]
            turns = by_force[move] if by_force else 0
            by_proof = turns <= 0, turns < 0, max(turns, 0)
            return move != going_out, *by_proof, -self.imagined[move], turns, deficit, self.unfinished[move], length

        return sorted(range(self.moves), key=order)

    def advantage(self, move: int, baseline: int) -> tuple[float, float]:
        """Return the move's mean reward minus the baseline's, and the variance of that estimate.

        The variance counts one more sample in favour of each move, so that a small sample does not understate it.
        """
        mean = float(self.rewards[move] - self.rewards[baseline]) / self.samples
        spread = max(0.0, self._squared_differences(move, baseline) / self.samples - mean**2)
        return mean, spread / max(1, self.samples - 1) + 2 / self.samples**2

    def best_over(self, baseline: int, z: float) -> int:
        """Return the best of the moves that beat the baseline by over `z` standard errors, or else the baseline."""

        def lower_bound(move: int) -> float:
            lead = self.rewards[move] - self.rewards[baseline]
            return float(lead - z * self._squared_differences(move, baseline) ** 0.5)

        clearly_better = [move for move in range(self.moves) if lower_bound(move) > 1e-9]
        return max(clearly_better, key=self.rewards.__getitem__, default=baseline)

    def _squared_differences(self, first: int, second: int) -> float:
        products = self.products
        return max(0.0, float(products[first, first] + products[second, second] - 2 * products[first, second]))
