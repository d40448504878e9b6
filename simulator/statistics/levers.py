"""Main effects: what each value of an axis does to a measure, on average over the other axes.

A ratio of sums must come from a race's first look, where all tables have played the same deals, whatever the results.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simulator.statistics.effects import Measure
from simulator.statistics.intervals import UNKNOWN, Estimate, floored, student_quantile

_FEWEST_SAMPLED = 8  # tables with one value, for their spread to say anything


class Observation(NamedTuple):
    """One table's measure, as the mean over its strategies.

    Attributes:
        estimate: Its value, with an interval that holds together with those of all other tables.
        errors: The part of the value's error that each batch of deals accounts for. It is empty for a measure that is
            no ratio of sums. Such a one is biased in a small sample, so only its interval can be relied on.
    """

    table: tuple[object, ...]
    estimate: tuple[float, float, float]
    errors: np.ndarray

    @classmethod
    def of(cls, table: tuple[object, ...], measures: Sequence[Measure]) -> "Observation":
        """Return the observation of a table with this measure for each strategy."""
        value, low, high = np.array([each.estimate for each in measures]).mean(axis=0).tolist()
        return cls(table, (value, low, high), np.mean([np.divide(each.residuals, each.size) for each in measures], 0))


def main_effects(
    observed: Sequence[Observation], axis: int, deals: int, alpha: float, is_sample: bool
) -> dict[object, Estimate]:
    """Return, for each value of an axis, the mean of its tables less the mean over all its values.

    `deals` were played at each table. `is_sample` means that the tables were drawn at random from many more.
    A value that has too few tables is left out, and so is the only one.
    """
    observed = _well_sampled(observed, axis) if is_sample else _matched(observed, axis)
    counts = Counter(each.table[axis] for each in observed)
    if len(counts) < 2:
        return {}
    groups = np.array([list(counts).index(each.table[axis]) for each in observed])
    sizes = np.array(list(counts.values()))[groups]
    values, lows, highs = np.array([each.estimate for each in observed]).T
    errors = np.array([each.errors for each in observed])
    batches = errors.shape[1]
    squares = (values - np.bincount(groups, values / sizes)[groups]) ** 2 * sizes / np.maximum(1, sizes - 1)
    degrees_of_freedom = min(batches or math.inf, min(counts.values()) if is_sample else math.inf) - 1

    def effect_of(weights: np.ndarray) -> Estimate:
        low = high = value = float(weights @ values)
        variance = float(weights**2 @ squares) if is_sample else 0.0
        if batches > 1:
            between_batches = float(np.sum((weights @ errors) ** 2)) * batches / (batches - 1)
            variance += floored(between_batches, deals * min(counts.values()), 1.0, alpha)
        elif batches:
            return UNKNOWN
        else:
            low, high = (float(weights @ np.where(weights > 0, *ends)) for ends in ((lows, highs), (highs, lows)))
        half_width = variance and student_quantile(alpha, int(degrees_of_freedom)) * math.sqrt(variance)
        return Estimate(value, low - half_width, high + half_width)

    return {value: effect_of(((groups == group) - 1 / len(counts)) / sizes) for group, value in enumerate(counts)}


def _matched(observed: Sequence[Observation], axis: int) -> list[Observation]:
    """Return the tables whose other axes' values were observed with every value of this one, so as not to mix them."""
    along = defaultdict(list)
    for each in observed:
        along[each.table[:axis] + each.table[axis + 1 :]].append(each)
    values = len({each.table[axis] for each in observed})
    return [each for group in along.values() if len(group) == values for each in group]


def _well_sampled(observed: Sequence[Observation], axis: int) -> list[Observation]:
    counts = Counter(each.table[axis] for each in observed)
    return [each for each in observed if counts[each.table[axis]] >= _FEWEST_SAMPLED]
