"""Formulas for confidence intervals and for stopping early. docs/reference/statistics.md explains each.

Throughout, `alpha` is an interval's chance of missing the true value, and a unit is an independent game or deal.
"""

import itertools
import math
from statistics import NormalDist
from typing import Any, NamedTuple

CENSORING_LIMIT = 0.5  # from this share of unfinished games, the others say nothing of the game as a whole
DEFAULT_MARGIN = 0.005  # two rates that are surely within this of each other count as even
ALPHA = 0.05
_POWER_FACTOR = 2  # twice the games at which an interval would just exclude 0 gives a power of about 80%
_LARGEST_LAST_TERM = 0.01  # of the quantile; below it the Cornish-Fisher expansion is right to 0.3% or much better


class Estimate(NamedTuple):
    """A point estimate with its confidence interval. All three are None where there are no data."""

    value: float | None
    low: float | None
    high: float | None

    def fields(self, name: str) -> dict[str, Any]:
        """Return the three numbers under the keys `name`, `name_low` and `name_high`."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    @classmethod
    def of(cls, holder: object, name: str) -> "Estimate":
        """Return the estimate in the attributes `name`, `name_low` and `name_high` of `holder`."""
        return cls(*(getattr(holder, name + end) for end in ("", "_low", "_high")))

    @property
    def half_width(self) -> float | None:
        """How far the interval reaches from the value on its wider side."""
        value, low, high = self
        return None if value is None or low is None or high is None else max(value - low, high - value)

    def shifted(self, by: float) -> "Estimate":
        """Return the estimate with a constant added."""
        return Estimate(*(None if each is None else each + by for each in self))


UNKNOWN = Estimate(None, None, None)


def normal_quantile(alpha: float) -> float:
    """Return the critical value of the standard normal distribution for a two-sided interval."""
    return -NormalDist().inv_cdf(alpha / 2)


def student_quantile(alpha: float, degrees_of_freedom: int) -> float:
    """Return the critical value of Student's t distribution for a two-sided interval."""
    z = normal_quantile(alpha)
    coefficients = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    terms = [each / degrees_of_freedom**power for power, each in enumerate(coefficients, 1)]
    if terms[-1] <= _LARGEST_LAST_TERM * (quantile := z + sum(terms)):
        return quantile
    from scipy.special import stdtrit  # its import takes a fifth of a second, so only tiny samples wait for it

    return -float(stdtrit(degrees_of_freedom, alpha / 2))


def wilson(rate: float, trials: float, alpha: float) -> Estimate:
    """Return a rate with Wilson's score interval, which never has zero width, and never leaves 0 to 1."""
    z = normal_quantile(alpha)
    shrink = 1 + z * z / trials
    centre = (rate + z * z / (2 * trials)) / shrink
    half = z * math.sqrt(rate * (1 - rate) / trials + z * z / (4 * trials**2)) / shrink
    return Estimate(rate, max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half)))


def floored(variance: float, units: int, max_effect: float, alpha: float) -> float:
    """Return a variance, raised to the least that a sample of this size can vouch for.

    An outcome absent from all units may still have a chance of z^2 / units, and move a unit's figure by `max_effect`.
    """
    return max(variance, (normal_quantile(alpha) * max_effect / units) ** 2)


def clustered_rate(rate: float, variance: float, deals: int, most: float, alpha: float) -> Estimate:
    """Return a rate with Wilson's interval at the effective sample size that its cluster-robust variance implies.

    `most` is the highest rate possible within one deal.
    """
    variance = floored(variance, deals, max(rate, most - rate), alpha)
    return wilson(rate, max(deals, rate * (1 - rate) / variance), alpha)


def difference(value: float, variance: float, units: int, max_effect: float, alpha: float) -> Estimate:
    """Return a difference of two rates with its Wald interval, whose variance is `floored`."""
    half = normal_quantile(alpha) * math.sqrt(floored(variance, units, max_effect, alpha))
    return Estimate(value, max(-1.0, value - half), min(1.0, value + half))


class RateDifference(NamedTuple):
    """A difference of two rates, with the arguments of its interval. Its value is None if one side never played."""

    value: float | None
    variance: float
    units: int
    max_effect: float
    alpha: float

    def estimate(self) -> Estimate:
        """Return the difference with its interval."""
        if self.value is None:
            return Estimate(None, -1.0, 1.0)
        return difference(self.value, self.variance, self.units, self.max_effect, self.alpha)


def verdict_on(gap: Estimate, margin: float) -> str:
    """Return "better", "even" or "undecided" for a difference that is positive where the first of a pair is ahead."""
    assert gap.low is not None and gap.high is not None
    return "better" if gap.low > 0 else "even" if -margin <= gap.low and gap.high <= margin else "undecided"


def games_to_settle(gap: RateDifference, games: int, margin: float) -> int | None:
    """Return about how many games in all would decide a pair whose difference is as it seems, or None if decided.

    The sampled part of an interval shrinks with the root of the games, but its floor shrinks with the games themselves.
    """
    if gap.value is None or verdict_on(gap.estimate(), margin) != "undecided":
        return None
    z, wanted_width = normal_quantile(gap.alpha), max(gap.value, margin - gap.value)
    sampled = _POWER_FACTOR * gap.variance * (z / wanted_width) ** 2
    needed = max(games + 1, games * max(sampled, z * z * gap.max_effect / gap.units / wanted_width))
    step = 10 ** max(0, int(math.log10(needed)) - 1)
    return math.ceil(needed / step) * step


def mean(value: float, variance: float, units: int, possible: tuple[int, int], alpha: float) -> Estimate:
    """Return a mean with Student's interval, cut to `possible`. `variance` is the mean's, without Bessel's factor."""
    least, most = min(possible[0], value), max(possible[1], value)
    if units < 2:
        return Estimate(value, least, most)
    if variance > 0:
        half = student_quantile(alpha, units - 1) * math.sqrt(variance * units / (units - 1))
    else:
        half = normal_quantile(alpha) ** 2 * (most - least) / units
    return Estimate(value, max(least, value - half), min(most, value + half))


def widened_rate(rate: Estimate, alpha: float, new_alpha: float) -> Estimate:
    """Return a rate that has Wilson's interval at `alpha` with that at `new_alpha`, for the sample size it implies."""
    value, low, high = rate
    if value is None or low is None or high is None:
        return UNKNOWN
    end = high if value < 0.5 else low  # the end that cannot be 0 or 1
    return wilson(value, end * (1 - end) * (normal_quantile(alpha) / (end - value)) ** 2, new_alpha)


def widened_mean(mean: Estimate, units: int, alpha: float, new_alpha: float) -> Estimate:
    """Return a mean that has Student's interval at `alpha` with that at `new_alpha`. Either side may have been cut."""
    if mean.value is None or mean.half_width is None:
        return UNKNOWN
    degrees_of_freedom = max(1, units - 1)
    half = (
        mean.half_width * student_quantile(new_alpha, degrees_of_freedom) / student_quantile(alpha, degrees_of_freedom)
    )
    return Estimate(mean.value, mean.value - half, mean.value + half)


def recovered_difference(one: Estimate, other: Estimate, correlation: float) -> Estimate:
    """Return one estimate less the other, with the interval that Zou and Donner recover from theirs."""
    (value, low, high), (base, base_low, base_high) = one, other
    if value is None or low is None or high is None or base is None or base_low is None or base_high is None:
        return UNKNOWN

    def half_width(first: float, second: float) -> float:
        return math.sqrt(first**2 + second**2 - 2 * correlation * first * second)

    change = value - base
    return Estimate(
        change, change - half_width(value - low, base_high - base), change + half_width(high - value, base - base_low)
    )


def direction_of(change: Estimate) -> str:
    """Return "higher" or "lower" for a change whose interval excludes 0, or else "undecided"."""
    return "higher" if (change.low or 0) > 0 else "lower" if (change.high or 0) < 0 else "undecided"


# A group sequential design: looks at fixed, growing sample sizes, with alpha spending.
FIRST_LOOK_GAMES = 2_000
_SPENDING_DELAY = 8  # the larger, the more of alpha is kept for late looks


def deals_at_look(look: int, games_per_deal: int) -> int:
    """Return the number of deals at a look, counted from 0. Each has half as many again as the one before."""
    return -(-FIRST_LOOK_GAMES * 3**look // (2**look * games_per_deal))


def look_for(deals: int, games_per_deal: int) -> int:
    """Return the first look that comes at or after this many deals."""
    return next(look for look in itertools.count() if deals_at_look(look, games_per_deal) >= deals)


def alpha_at_look(look: int) -> float:
    """Return the alpha that one look may spend. Over all looks these add up to ALPHA."""
    return ALPHA * _SPENDING_DELAY / ((look + _SPENDING_DELAY) * (look + _SPENDING_DELAY + 1))
