"""The paired comparison of moves that were rolled out in the same determinizations (common random numbers)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from simulator.search.rollouts import LENGTH, LOSS, WIN


@dataclass(frozen=True)
class PairedComparison:
    """Sums over determinizations, with an entry for each move. Adding two comparisons pools their samples.

    Attributes:
        samples: The number of determinizations.
        wins: The seat's shares of the win.
        losses: Its shares of the loss.
        rewards: Its wins if it plays for the win, and otherwise minus its losses.
        products: For each pair of moves, the products of their rewards.
        unfinished: The rollouts that reached the limit on length.
        lengths: The lengths of the other rollouts.
    """

    samples: int
    wins: np.ndarray
    losses: np.ndarray
    rewards: np.ndarray
    products: np.ndarray
    unfinished: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, results: np.ndarray, by: str) -> Self:
        """Return the sums of the rollout kernel's `results`, for a seat that is measured `by` "win" or "loss"."""
        wins, losses, lengths = results[..., WIN], results[..., LOSS], results[..., LENGTH]
        rewards = wins if by == "win" else -losses
        products = np.einsum("gi,gj->ij", rewards, rewards)
        unfinished = (lengths == 0).sum(0)
        return cls(len(results), wins.sum(0), losses.sum(0), rewards.sum(0), products, unfinished, lengths.sum(0))

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    @property
    def moves(self) -> int:
        """The number of moves compared."""
        return len(self.rewards)

    def ranking(self, going_out: int | None = None) -> list[int]:
        """Return the moves, best first, starting with the one that goes out at once, if there is one.

        A tie goes by the other rate, and then by length. A quick win leaves the fewest chances for play that the
        rollouts did not foresee, and a slow loss leaves the most.
        """

        def order(move: int) -> tuple[float, ...]:
            deficit = self.losses[move] - self.wins[move]
            length = -self.lengths[move] if deficit > 0 else self.lengths[move]
            return move != going_out, -self.rewards[move], deficit, self.unfinished[move], length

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
