"""What imagined games came to, and the intervals that follow. docs/reference/advice.md explains them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from simulator.statistics.intervals import ALPHA, Estimate, difference, normal_quantile, wilson

WIN, LOSS, LENGTH = range(3)  # what is noted of each game


@dataclass(frozen=True)
class PairedComparison:
    """Sums over guesses, for moves that all met the same ones. A move's worth is its win, or minus its loss."""

    guesses: int
    wins: np.ndarray
    losses: np.ndarray
    worth: np.ndarray
    products: np.ndarray  # of each pair's worth
    unfinished: np.ndarray
    lengths: np.ndarray  # of each move's finished games together

    @classmethod
    def of(cls, games: np.ndarray, by: str) -> Self:
        """`games` has a row for each guess, and in it an entry for each move."""
        wins, losses, lengths = games[..., WIN], games[..., LOSS], games[..., LENGTH]
        worth = wins if by == "win" else -losses
        products = np.einsum("gi,gj->ij", worth, worth)
        unfinished = (lengths == 0).sum(0)
        return cls(len(games), wins.sum(0), losses.sum(0), worth.sum(0), products, unfinished, lengths.sum(0))

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    @property
    def moves(self) -> int:
        return len(self.worth)

    @property
    def length(self) -> float:
        """The total length of all finished games."""
        return float(self.lengths.sum())

    def ranking(self, going_out: int | None = None) -> list[int]:
        """Return the moves, best first, starting with the one that goes out at once, if there is one.

        A tie goes by the other rate, and then by length. A quick win leaves the fewest chances for play that the
        rollouts did not foresee, and a slow loss leaves the most.
        """

        def order(move: int) -> tuple[float, ...]:
            deficit = self.losses[move] - self.wins[move]
            length = -self.lengths[move] if deficit > 0 else self.lengths[move]
            return move != going_out, -self.worth[move], deficit, self.unfinished[move], length

        return sorted(range(self.moves), key=order)

    def rates(self, move: int) -> tuple[Estimate, Estimate]:
        """Of wins and of losses. Each kind of interval holds for all moves together."""
        wins, losses = (float(sums[move]) / self.guesses for sums in (self.wins, self.losses))
        return wilson(wins, self.guesses, ALPHA / self.moves), wilson(losses, self.guesses, ALPHA / self.moves)

    def lead(self, first: int, second: int) -> tuple[float, float]:
        """How much better the first move did, and the variance of that figure.

        One more guess that favours each side keeps the variance honest in small samples.
        """
        mean = float(self.worth[first] - self.worth[second]) / self.guesses
        spread = max(0.0, self._squared_leads(first, second) / self.guesses - mean**2)
        return mean, spread / max(1, self.guesses - 1) + 2 / self.guesses**2

    def gap(self, first: int, second: int, error: float) -> Estimate:
        lead, variance = self.lead(first, second)
        return difference(lead, variance, self.guesses, 1 + abs(lead), error)

    def behind(self, best: int, move: int) -> Estimate:
        """The intervals of all pairs hold together, so it does not matter that the best was picked by these games."""
        pairs = self.moves * (self.moves - 1) // 2
        return Estimate(0.0, 0.0, 0.0) if move == best else self.gap(best, move, ALPHA / pairs)

    def choice(self, presumed: int) -> int:
        """The move that is presumed best, unless another did clearly better."""
        z = normal_quantile(ALPHA / max(1, self.moves - 1))

        def sure_lead(move: int) -> float:
            return float(self.worth[move] - self.worth[presumed] - z * self._squared_leads(move, presumed) ** 0.5)

        clearly_better = [move for move in range(self.moves) if sure_lead(move) > 1e-9]
        return max(clearly_better, key=self.worth.__getitem__, default=presumed)

    def _squared_leads(self, first: int, second: int) -> float:
        products = self.products
        return max(0.0, float(products[first, first] + products[second, second] - 2 * products[first, second]))
