"""Rates and means, with their intervals, from a tally."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property

from simulator.statistics import deal_sums, intervals
from simulator.statistics.deal_sums import FINISHED_SEATS, MEASURES, OWN_PRODUCTS, PRESENT, SCORE, SEATS, SHARE
from simulator.statistics.event_sums import BY_PLAYED, PLAYED, SQUARES, TOTAL
from simulator.statistics.intervals import UNKNOWN, Estimate, RateDifference, floored, normal_quantile, student_quantile
from simulator.statistics.tally import Tally

Range = tuple[int, int]
Group = tuple[int, ...]  # entrants who are taken together


def _sum_of_shares(count_by_tied: Mapping[int, int]) -> Fraction:
    parts = math.lcm(*count_by_tied)
    return Fraction(sum(count * (parts // tied) for tied, count in count_by_tied.items()), parts)


def _moment(counts: Mapping[int, int], power: int) -> int:
    return sum(value**power * count for value, count in counts.items())


def ratio_variance(top: int, bottom: int, top_squares: int, products: int, bottom_squares: int) -> Fraction:
    """Return the variance of a ratio of sums by the delta method: the sum of (top - ratio x bottom)^2 / bottom^2."""
    return Fraction(top_squares * bottom**2 - 2 * top * bottom * products + top**2 * bottom_squares, bottom**4)


class IndependentEstimates:
    """Estimates from independent games, as those of `run` are.

    `alpha` is each interval's chance of missing. In every method, `by` is "win" or "loss".
    """

    def __init__(self, tally: Tally, alpha: float) -> None:
        self.tally, self.alpha = tally, alpha
        self.games = tally["games"][()]
        self.length_counts = {length: count for (length,), count in sorted(tally["lengths"].items())}
        self.finished = sum(self.length_counts.values())
        self._shares = {"win": tally.rows_of("wins"), "loss": tally.rows_of("losses")}

    @property
    def void(self) -> int:
        """The number of unfinished games that nobody won or lost."""
        return self.games - int(sum(map(_sum_of_shares, self._shares["loss"].values())))

    @cached_property
    def score_counts(self) -> Mapping[int, dict[int, int]]:
        """How often each entrant had each score in a finished game."""
        return self.tally.rows_of("scores")

    def seats_played(self, entrant: int) -> int:
        """Return the number of seats that an entrant held, over all games."""
        return self.tally["seats_played"][entrant,]

    def exact_rate(self, entrant: int, by: str) -> Fraction:
        """Return an entrant's wins or losses for each seat played."""
        return _sum_of_shares(self._shares[by][entrant]) / self.seats_played(entrant)

    def rate(self, entrant: int, by: str) -> Estimate:
        """Return an entrant's win or loss rate, with its interval."""
        return intervals.wilson(float(self.exact_rate(entrant, by)), self.games, self.alpha)

    def pooled_rate(self, group: Group, by: str) -> Fraction | None:
        """Return the wins or losses of some entrants for each seat that they played, or None if they played none."""
        seats = sum(map(self.seats_played, group))
        return sum((_sum_of_shares(self._shares[by][each]) for each in group), Fraction()) / seats if seats else None

    def seat_rates(self, players: int, by: str = "win") -> list[Estimate]:
        """Return each seat's win or loss rate, with its interval."""
        shares = self.tally.rows_of("seat_wins" if by == "win" else "seat_losses")
        rates = (float(_sum_of_shares(shares[seat]) / self.games) for seat in range(players))
        return [intervals.wilson(rate, self.games, self.alpha) for rate in rates]

    def gap(self, one: Group, other: Group, by: str, pairs: int) -> RateDifference:
        """Return one group's rate less the other's, with Bonferroni's correction for `pairs` comparisons."""
        first, second = (self.pooled_rate(group, by) or Fraction() for group in (one, other))
        squares = first / len(one) + second / len(other)  # exact without ties, and too large with
        variance, max_effect = (squares - (first - second) ** 2) / self.games, 1 / min(len(one), len(other))
        return RateDifference(float(first - second), float(variance), self.games, max_effect, self.alpha / pairs)

    def mean_score(self, entrant: int, possible: Range) -> Estimate:
        """Return an entrant's mean score in finished games, with an interval within the `possible` scores."""
        return self._mean(self.score_counts[entrant], possible)

    def mean_length(self, possible: Range) -> Estimate:
        """Return the mean length of finished games, with an interval within the `possible` lengths."""
        return self._mean(self.length_counts, possible)

    def _mean(self, counts: Mapping[int, int], possible: Range) -> Estimate:
        number, total, squares = (_moment(counts, power) for power in range(3))
        if not number:
            return UNKNOWN
        variance = ratio_variance(total, number, squares, total, number)
        return intervals.mean(total / number, float(variance), number, possible, self.alpha)


class ClusteredEstimates(IndependentEstimates):
    """Estimates with cluster-robust variances, from deals played in every rotation, as those of `compare` are."""

    def __init__(self, tally: Tally, alpha: float, players: int, entrants: int, by: str = "win") -> None:
        super().__init__(tally, alpha)
        self.by = by  # the measure that the deals were summed for
        self.highest_rate = 1 / max(1, players // entrants)  # a game has one win, however many seats one holds

    def _own(self, entrant: int, left: int, right: int) -> int:
        return self.tally["own"][entrant, OWN_PRODUCTS.index((left, right))]

    def _deals(self, entrant: int) -> int:
        return self._own(entrant, PRESENT, PRESENT)

    def _own_variance(self, entrant: int, top: int, top_sum: int, bottom: int, bottom_sum: int) -> Fraction:
        products = (self._own(entrant, *pair) for pair in ((top, top), (top, bottom), (bottom, bottom)))
        return ratio_variance(top_sum, bottom_sum, *products)

    def _rate_variance(self, entrant: int, by: str) -> Fraction:
        shares = self._own(entrant, MEASURES[by], PRESENT)
        return self._own_variance(entrant, MEASURES[by], shares, SEATS, self.seats_played(entrant)) / SHARE**2

    def _covariance(self, one: int, other: int, by: str) -> Fraction:
        if one == other:
            return self._rate_variance(one, by)
        crossed = self.tally["crossed"]
        if by == self.by:
            squared, by_seats = deal_sums.MEASURE_BY_MEASURE, deal_sums.MEASURE_BY_SEATS
        else:
            squared, by_seats = deal_sums.OTHER_BY_OTHER, deal_sums.OTHER_BY_SEATS
        first, second = (
            Fraction(self._own(each, MEASURES[by], PRESENT), self.seats_played(each)) for each in (one, other)
        )
        residuals = (
            crossed[one, other, squared]
            - second * crossed[one, other, by_seats]
            - first * crossed[other, one, by_seats]
            + first * second * crossed[one, other, deal_sums.SEATS_BY_SEATS]
        )
        return residuals / (self.seats_played(one) * self.seats_played(other) * SHARE**2)

    def rate(self, entrant: int, by: str) -> Estimate:
        if not self.seats_played(entrant):
            return UNKNOWN
        rate, variance = float(self.exact_rate(entrant, by)), float(self._rate_variance(entrant, by))
        return intervals.clustered_rate(rate, variance, self._deals(entrant), self.highest_rate, self.alpha)

    def gap(self, one: Group, other: Group, by: str, pairs: int) -> RateDifference:
        first, second = self.pooled_rate(one, by), self.pooled_rate(other, by)
        if first is None or second is None:
            return RateDifference(None, 0.0, 0, self.highest_rate, self.alpha / pairs)
        weights = {
            each: Fraction(sign * self.seats_played(each), sum(map(self.seats_played, group)))
            for sign, group in ((1, one), (-1, other))
            for each in group
            if self.seats_played(each)
        }
        if by == self.by or self.tally["crossed_both"][()] == self.games:
            variance = float(
                sum(weights[a] * weights[b] * self._covariance(a, b, by) for a in weights for b in weights)
            )
        else:  # a checkpoint of version 1.0 lacks these covariances, so take them at their worst
            variance = (
                sum(abs(share) * math.sqrt(self._rate_variance(each, by)) for each, share in weights.items()) ** 2
            )
        deals = min(max(map(self._deals, group)) for group in (one, other))
        return RateDifference(float(first - second), variance, deals, self.highest_rate, self.alpha / pairs)

    def mean_score(self, entrant: int, possible: Range) -> Estimate:
        number, total = (_moment(self.score_counts[entrant], power) for power in range(2))
        if not number:
            return UNKNOWN
        variance = self._own_variance(entrant, SCORE, total, FINISHED_SEATS, number)
        deals = number**2 // self._own(entrant, FINISHED_SEATS, FINISHED_SEATS)  # Kish's effective sample size
        return intervals.mean(total / number, float(variance), deals, possible, self.alpha)

    def mean_length(self, possible: Range) -> Estimate:
        if not self.finished:
            return UNKNOWN
        total = _moment(self.length_counts, 1)
        squares, products, finished_squares = (self.tally["deal_lengths"][place,] for place in range(3))
        variance = ratio_variance(total, self.finished, squares, products, finished_squares)
        deals = self.finished**2 // finished_squares
        return intervals.mean(total / self.finished, float(variance), deals, possible, self.alpha)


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
