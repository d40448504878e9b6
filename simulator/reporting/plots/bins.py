"""The bins of histograms of whole numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from simulator.statistics.quantiles import Counts, quantile

_MOST_BARS = 60
_SHOWN = 0.995  # of the games; a long thin tail would squeeze the rest into a corner
_WIDEST_LINEAR = 15  # times the least median; on a wider scale that distribution would be a sliver


@dataclass(frozen=True)
class Bins:
    """The range of values that some histograms share, and its scale."""

    least: int
    most: int
    is_logarithmic: bool = False
    bars: int = _MOST_BARS

    @classmethod
    def covering(cls, distributions: Sequence[Counts], may_be_logarithmic: bool = False) -> Self:
        """Return the range that holds nearly all of each distribution, or all if little more is needed for that."""
        least, greatest = min(map(min, distributions)), max(map(max, distributions))
        most = max(quantile(counts, _SHOWN) for counts in distributions)
        most = greatest if greatest - least <= 1.2 * (most - least) else most
        median = min(quantile(counts, 0.5) for counts in distributions)
        return cls(least, most, may_be_logarithmic and least > 0 and most > _WIDEST_LINEAR * median)

    @property
    def edges(self) -> np.ndarray:
        """The edges of its bins, which lie between whole numbers."""
        if self.is_logarithmic:
            return np.unique(np.geomspace(self.least, self.most + 1, self.bars + 1).round()) - 0.5
        width = math.ceil((self.most - self.least + 1) / self.bars)
        return np.arange(self.least, self.most + width + 1, width) - 0.5

    def edges_for(self, distributions: Sequence[Counts], least: int | None = None) -> np.ndarray:
        """Return edges for some of the distributions, finer for a narrow range and coarser for a small sample.

        They start at `least`, or else at the least value that occurs.
        """
        least = min(map(min, distributions)) if least is None else least
        most = max(least, min(self.most, max(map(max, distributions))))
        size = max(sum(counts.values()) for counts in distributions)
        return Bins(least, most, self.is_logarithmic, min(self.bars, math.ceil(3 * size ** (1 / 3)))).edges

    def density(self, counts: Counts, edges: np.ndarray) -> np.ndarray:
        """Return each bin's share over its width as drawn, so that equal areas stand for equal shares."""
        return shares(counts, edges) / np.diff(np.log(edges) if self.is_logarithmic else edges)


def shares(counts: Counts, edges: np.ndarray) -> np.ndarray:
    """Return the share of the counts that falls in each bin."""
    weights = np.array([*counts.values()], dtype=float)
    return np.histogram(list(counts), edges, weights=weights / weights.sum())[0]


def tail_note(distributions: Sequence[Counts], most: float) -> str:
    """Return a sentence, after a space, on the values above `most`, if there are any."""
    greatest = max(map(max, distributions), default=most)
    return f" The tail beyond {int(most):,}, which reaches {greatest:,}, is not drawn." if greatest > most else ""
