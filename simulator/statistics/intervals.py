"""Interval formulas. docs/reference/statistics.md explains each."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

CENSORING_LIMIT = 0.5  # from this share of unfinished games, the others say nothing of the game as a whole
DEFAULT_MARGIN = 0.005  # two rates that are surely within this of each other count as even
ALPHA = 0.05
_FOR_GOOD_ODDS = 2  # twice the games at which an interval would just clear gives about four chances in five


class Estimate(NamedTuple):
    """A figure and its interval. All three are None where there is nothing to go on."""

    value: float | None
    low: float | None
    high: float | None

    def fields(self, name: str) -> dict[str, Any]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    @classmethod
    def of(cls, holder: object, name: str) -> "Estimate":
        """From the three attributes that `fields` names."""
        return cls(*(getattr(holder, name + end) for end in ("", "_low", "_high")))

    def shifted(self, by: float) -> "Estimate":
        return Estimate(*(None if each is None else each + by for each in self))


UNKNOWN = Estimate(None, None, None)


def normal_quantile(alpha: float) -> float:
    """The z that a two-sided interval with this chance of error needs."""
    return -NormalDist().inv_cdf(alpha / 2)


def student_quantile(alpha: float, freedom: int) -> float:
    """The same for Student's t: exact for 1 and 2 degrees of freedom, then by Fisher's expansion."""
    if freedom == 1:
        return 1 / math.tan(math.pi * alpha / 2)
    if freedom == 2:
        return math.sqrt(2 / (alpha * (2 - alpha)) - 2)
    z = normal_quantile(alpha)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def wilson(rate: float, trials: float, alpha: float) -> Estimate:
    """Wilson's score interval. It never has zero width, and never leaves 0 to 1."""
    z = normal_quantile(alpha)
    shrink = 1 + z * z / trials
    centre = (rate + z * z / (2 * trials)) / shrink
    half = z * math.sqrt(rate * (1 - rate) / trials + z * z / (4 * trials**2)) / shrink
    return Estimate(rate, max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half)))


def floored(variance: float, units: int, reach: float, alpha: float) -> float:
    """A variance no smaller than a sample of this size could be hiding.

    An outcome absent from all units may still have a chance of z^2 / units, and move a unit's figure by `reach`.
    """
    return max(variance, (normal_quantile(alpha) * reach / units) ** 2)


def clustered_rate(rate: float, variance: float, deals: int, most: float, alpha: float) -> Estimate:
    """Wilson's interval at the number of independent trials that would give this variance.

    `most` is the highest rate possible within one deal.
    """
    variance = floored(variance, deals, max(rate, most - rate), alpha)
    return wilson(rate, max(deals, rate * (1 - rate) / variance), alpha)


def difference(value: float, variance: float, units: int, reach: float, alpha: float) -> Estimate:
    """The interval for a difference of two rates."""
    half = normal_quantile(alpha) * math.sqrt(floored(variance, units, reach, alpha))
    return Estimate(value, max(-1.0, value - half), min(1.0, value + half))


class RateDifference(NamedTuple):
    """A difference of two rates, with the arguments of its interval. Its value is None if one side never played."""

    value: float | None
    variance: float
    units: int
    reach: float
    alpha: float

    def estimate(self) -> Estimate:
        if self.value is None:
            return Estimate(None, -1.0, 1.0)
        return difference(self.value, self.variance, self.units, self.reach, self.alpha)


def verdict_on(gap: Estimate, margin: float) -> str:
    """The gap is positive where the first of a pair is the better."""
    assert gap.low is not None and gap.high is not None
    return "better" if gap.low > 0 else "even" if -margin <= gap.low and gap.high <= margin else "undecided"


def games_to_settle(gap: RateDifference, games: int, margin: float) -> int | None:
    """About how many games in all would decide an undecided pair, if its difference is as it seems.

    The sampled part of an interval shrinks with the root of the games, but its floor shrinks with the games themselves.
    """
    if gap.value is None or verdict_on(gap.estimate(), margin) != "undecided":
        return None
    z, wanted_width = normal_quantile(gap.alpha), max(gap.value, margin - gap.value)
    sampled = _FOR_GOOD_ODDS * gap.variance * (z / wanted_width) ** 2
    needed = max(games + 1, games * max(sampled, z * z * gap.reach / gap.units / wanted_width))
    step = 10 ** max(0, int(math.log10(needed)) - 1)
    return math.ceil(needed / step) * step


def mean(value: float, variance: float, units: int, possible: tuple[int, int], alpha: float) -> Estimate:
    """Student's interval, within what is possible. `variance` is the mean's, without Bessel's correction."""
    least, most = min(possible[0], value), max(possible[1], value)
    if units < 2:
        return Estimate(value, least, most)
    if variance > 0:
        half = student_quantile(alpha, units - 1) * math.sqrt(variance * units / (units - 1))
    else:
        half = normal_quantile(alpha) ** 2 * (most - least) / units
    return Estimate(value, max(least, value - half), min(most, value + half))
