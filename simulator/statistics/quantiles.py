"""Quantiles of whole numbers, from how often each occurred."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping

from simulator.statistics.intervals import UNKNOWN, Estimate

Counts = Mapping[int, int]  # in rising order of the values


def pooled(distributions: Iterable[Counts | Mapping[str, int]]) -> dict[int, int]:
    """Return the sum of some counts, whose values may be written as text, as in JSON."""
    total: Counter[int] = Counter()
    for counts in distributions:
        total.update({int(value): count for value, count in counts.items()})
    return dict(sorted(total.items()))


def quantile(counts: Counts, share: float) -> int:
    """Return the least value that this share of the sample does not exceed."""
    reached = list(itertools.accumulate(counts.values()))
    return list(counts)[bisect.bisect_left(reached, share * reached[-1])]


def quantile_estimate(counts: Counts, share: float, possible: tuple[int, int], alpha: float) -> Estimate:
    """Return a quantile with the exact interval between two order statistics, which holds for any distribution.

    Where the sample is too small to bound the quantile, the interval runs to the end of the `possible` values.
    """
    if not counts:
        return UNKNOWN
    from scipy.special import betainc  # its import takes a fifth of a second

    size, values, reached = sum(counts.values()), list(counts), list(itertools.accumulate(counts.values()))

    def chance_of_at_least(count: int) -> float:
        return float(betainc(count, size - count + 1, share)) if count <= size else 0.0

    low = bisect.bisect_left(reached, True, key=lambda count: chance_of_at_least(count + 1) < 1 - alpha / 2)
    high = bisect.bisect_left(reached, True, key=lambda count: chance_of_at_least(count) <= alpha / 2)
    return Estimate(
        quantile(counts, share),
        values[low] if (1 - share) ** size <= alpha / 2 else min(possible[0], values[0]),
        values[high] if high < len(values) else max(possible[1], values[-1]),
    )
