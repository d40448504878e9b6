"""Mean counts of events, with their intervals, from a tally."""

import math
from collections.abc import Iterable

from simulator.statistics.estimates import ratio_variance
from simulator.statistics.event_sums import BY_PLAYED, PLAYED, SQUARES, TOTAL
from simulator.statistics.intervals import UNKNOWN, Estimate, floored, normal_quantile, student_quantile
from simulator.statistics.tally import Tally


def event_means(
    tally: Tally, alpha: float, names: Iterable[str], entrants: int, entrant: int | None = None
) -> dict[str, Estimate]:
    """Return each counter's mean over finished games: for a seat of `entrant`, or without one for the whole game."""
    sums, who = tally["events"], entrants if entrant is None else entrant
    played, played_squares = sums[who, TOTAL, PLAYED], sums[who, SQUARES, PLAYED]
    if not played:
        return dict.fromkeys(names, UNKNOWN)
    deals = played**2 // played_squares  # Kish's effective sample size
    means = {}
    for counter, name in enumerate(names):
        total, squares, products = (sums[who, power, counter] for power in (TOTAL, SQUARES, BY_PLAYED))
        variance = ratio_variance(total, played, squares, products, played_squares)
        means[name] = mean_count(total / played, float(variance), deals, alpha)
    return means


def mean_count(value: float, variance: float, units: int, alpha: float) -> Estimate:
    """Return a mean count with a quasi-Poisson interval, which leans upward for a rare count.

    `variance` is the mean's, without Bessel's correction.
    """
    if units < 2 or not value:
        z, scale = normal_quantile(alpha), max(1.0, value) / units
    else:
        z = student_quantile(alpha, units - 1)
        scale = floored(variance * units / (units - 1), units, min(1.0, value), alpha) / value
    events = value / scale
    return Estimate(value, scale * _gamma_quantile(events, -z), scale * _gamma_quantile(events + 1, z))


def _gamma_quantile(shape: float, z: float) -> float:
    """Return a gamma distribution's quantile at the normal score `z`, by the Wilson-Hilferty approximation."""
    return shape and shape * max(0.0, 1 - 1 / (9 * shape) + z / (3 * math.sqrt(shape))) ** 3
