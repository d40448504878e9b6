"""Measures of a game, and their differences between two tables that played the same deals.

docs/reference/effect.md explains the method.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from statistics import StatisticsError, correlation
from typing import NamedTuple

from simulator.statistics import intervals
from simulator.statistics.estimates import IndependentEstimates, Range, event_means, mean_count
from simulator.statistics.event_sums import BATCHES, FIRST_WON, GAMES, LENGTHS, PLAYED
from simulator.statistics.intervals import CENSORING_LIMIT, UNKNOWN, Estimate
from simulator.statistics.measure_names import PERCENTILES, RATES, rate_name
from simulator.statistics.quantiles import Counts, quantile, quantile_estimate
from simulator.statistics.tally import Tally

# Rules may differ only in games too rare for the sample, so no correlation is trusted beyond this.
_MAX_CORRELATION = 0.75


class Measure(NamedTuple):
    """One measured property of a game, such as its mean length.

    Attributes:
        estimate: Its value and interval.
        residuals: How far each batch of deals lies from the estimate. Without them, the worst correlation is assumed.
        censored: The share of the games that it misses, since they reached the limit on length.
        could_fall: How much lower it could be, had those been played to their end.
        could_rise: How much higher it could be then.
        size: The denominator of a ratio of sums, which turns the residuals into errors of its value.
    """

    estimate: Estimate
    residuals: Sequence[float] = ()
    censored: float = 0.0
    could_fall: float = 0.0
    could_rise: float = 0.0
    size: int = 1


def measures_of_play(
    tally: Tally, alpha: float, players: int, lengths: Range, by: str, counters: Sequence[str]
) -> dict[str, Measure]:
    """Return the measures of a table where all play alike, by name. `by` is the rate by which seats are judged."""
    estimates, games, finished = IndependentEstimates(tally, alpha), _by_batch(tally, GAMES), _by_batch(tally, PLAYED)
    unfinished = [played - ended for played, ended in zip(games, finished, strict=True)]
    seats = [rate.value or 0.0 for rate in estimates.seat_rates(players, by)]
    censored = sum(unfinished) / estimates.games
    measures = {
        "length": _censored_mean(_ratio(estimates.mean_length(lengths), _by_batch(tally, LENGTHS), finished), censored),
        "unfinished": _ratio(_share(sum(unfinished), estimates.games, alpha), unfinished, games),
        "seat_advantage": _censored_rate(Measure(spread(seats, estimates.games, alpha)), censored, censored),
    }
    for counter, (name, mean) in enumerate(event_means(tally, alpha, counters, players).items()):
        measures.setdefault(name, _censored_mean(_ratio(mean, _by_batch(tally, counter), finished), censored))
    return measures


def derived_measures(
    tally: Tally, alpha: float, lengths: Range, counters: Sequence[str], length_unit: str
) -> dict[str, Measure]:
    """Return the percentiles of a game's length, and each event's rate per unit of length, by name."""
    estimates = IndependentEstimates(tally, alpha)
    counts, censored = estimates.length_counts, 1 - estimates.finished / estimates.games
    measures = {name: _percentile(counts, share, censored, lengths, alpha) for name, share in PERCENTILES.items()}
    for counter, event in enumerate(counters):
        measures[rate_name(event, length_unit)] = _event_rate(tally, counter, censored, alpha)
    return measures


def _percentile(counts: Counts, share: float, censored: float, possible: Range, alpha: float) -> Measure:
    """Return a percentile of the finished games' lengths. The others are longer, so they could only raise it."""
    estimate = quantile_estimate(counts, share, possible, alpha)
    if share > 1 - censored:
        return Measure(estimate, censored=censored, could_rise=math.inf)
    rise = quantile(counts, share / (1 - censored)) - quantile(counts, share)
    return Measure(estimate, censored=censored, could_rise=rise)


def _event_rate(tally: Tally, counter: int, censored: float, alpha: float) -> Measure:
    """Return the events of finished games over their total length, with a variance by the method of batch means."""
    events, lengths = _by_batch(tally, counter), _by_batch(tally, LENGTHS)
    if not (batches := sum(map(bool, lengths))):
        return Measure(UNKNOWN, censored=censored)
    rate, residuals = sum(events) / sum(lengths), _ratio(UNKNOWN, events, lengths).residuals
    in_a_batch = mean_count(sum(events) / batches, sum(each**2 for each in residuals) / batches**2, batches, alpha)
    _, low, high = ((each or 0.0) * batches / sum(lengths) for each in in_a_batch)
    finished = sum(_by_batch(tally, PLAYED))
    count, length = sum(events) / finished, sum(lengths) / finished
    (fewer, more), (shorter, longer) = _allowance(count, censored), _allowance(length, censored)
    least, most = (count - fewer) / (length + longer), (count + more) / (length - shorter)
    return Measure(Estimate(rate, low, high), residuals, censored, rate - least, most - rate, sum(lengths))


def is_precise(measures: Mapping[str, Measure], precision: float) -> bool:
    """Return whether each of these rates is known to within `precision`, and the mean length to within that share.

    A measure that misses most games, since they do not finish, is not waited for.
    """
    return all(
        (estimate.half_width or 0.0) <= precision * (1.0 if name in RATES else estimate.value or 0.0)
        for name, (estimate, _, censored, *_) in measures.items()
        if name in (*RATES, "length") and censored < CENSORING_LIMIT
    )


def skill(tally: Tally, alpha: float, players: int) -> Measure:
    """Return the first entrant's win rate less par."""
    estimates = IndependentEstimates(tally, alpha)
    edge = estimates.rate(0, "win").shifted(-1 / players)
    without_winner = float(1 - sum(estimates.exact_rate(entrant, "win") for entrant in range(players)))
    return _censored_rate(_ratio(edge, _by_batch(tally, FIRST_WON), _by_batch(tally, GAMES)), without_winner, 0.0)


def _censored_rate(measure: Measure, censored: float, could_fall: float) -> Measure:
    """Return a rate with its worst-case bounds, in which every unfinished game goes to one player."""
    estimate = UNKNOWN if censored >= CENSORING_LIMIT else measure.estimate
    return measure._replace(estimate=estimate, censored=censored, could_fall=could_fall, could_rise=censored)


def _censored_mean(measure: Measure, censored: float) -> Measure:
    """Return a mean over finished games with an allowance for the others."""
    could_fall, could_rise = _allowance(measure.estimate.value or 0.0, censored)
    return measure._replace(censored=censored, could_fall=could_fall, could_rise=could_rise)


def _allowance(mean: float, censored: float) -> tuple[float, float]:
    """Return how far a mean over finished games could fall and rise, had the others been played to their end.

    They count nothing at the least. There is no most, so they are taken as the tail of an exponential distribution,
    and each may count one more, since a rare event may belong to long games alone.
    """
    if not 0 < censored < CENSORING_LIMIT:
        return 0.0, 0.0
    lost = -censored * math.log(censored) / (1 - censored)
    return mean * censored, mean * lost / (1 - lost) + censored


def _by_batch(tally: Tally, column: int) -> list[int]:
    return [tally["batches"][batch, column] for batch in range(BATCHES) if tally["batches"][batch, GAMES]]


def _ratio(estimate: Estimate, tops: Sequence[int], bottoms: Sequence[int]) -> Measure:
    ratio = sum(tops) / (size := max(1, sum(bottoms)))
    return Measure(estimate, [top - ratio * bottom for top, bottom in zip(tops, bottoms, strict=True)], size=size)


def _share(part: int, whole: int, alpha: float) -> Estimate:
    """Return a share with a Poisson interval, since Wilson's often misses a chance of under one case in the sample."""
    rate = part / whole
    _, low, high = mean_count(rate, rate * (1 - rate) / whole, whole, alpha)
    return Estimate(rate, low, min(1.0, high or 1.0))


def spread(rates: Sequence[float], games: int, alpha: float) -> Estimate:
    """Return the highest of some seats' rates less the lowest.

    Whenever the intervals of all pairs of seats hold, so does this one. Chance alone spreads the rates, so the value
    is scaled down to the part of their variance that chance does not explain.
    """
    pairs = list(itertools.combinations(sorted(rates, reverse=True), 2))
    gaps = [
        intervals.difference(high - low, (high + low - (high - low) ** 2) / games, games, 1, alpha / len(pairs))
        for high, low in pairs
    ]
    least, most = max(0.0, *(gap.low or 0.0 for gap in gaps)), max(gap.high or 0.0 for gap in gaps)
    mean = sum(rates) / len(rates)
    seen, by_chance = sum((rate - mean) ** 2 for rate in rates), mean * (len(rates) - 1) / games
    real = math.sqrt(1 - by_chance / seen) if seen > by_chance else 0.0
    return Estimate(max(least, real * (max(rates) - min(rates))), least, most)


def difference(one: Measure, other: Measure) -> Estimate:
    """Return one measure less the other, with an interval from theirs and their correlation."""
    return intervals.recovered_difference(one.estimate, other.estimate, _correlation(one.residuals, other.residuals))


def is_distorted(one: Measure, other: Measure) -> bool:
    """Return whether unfinished games are most of either sample, or could account for a clear difference."""
    if max(one.censored, other.censored) >= CENSORING_LIMIT:
        return True
    _, low, high = difference(one, other)
    if low is None or high is None:
        return False
    return 0 < low <= one.could_fall + other.could_rise or 0 < -high <= one.could_rise + other.could_fall


def _correlation(one: Sequence[float], other: Sequence[float]) -> float:
    """Return a cautious correlation of two lists of residuals: one standard error below that of the sample."""
    if not one:
        return -1.0
    try:
        seen = correlation(one, other)
    except StatisticsError:  # one of them never varied
        seen = 0.0
    return max(-1.0, min(_MAX_CORRELATION, seen - len(one) ** -0.5))
