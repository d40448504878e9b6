"""What a designer asks of a table: requirements on its measures, and an objective."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from simulator.statistics.intervals import Estimate

Verdict = Literal["meets", "undecided", "fails"]
VERDICTS: tuple[Verdict, ...] = ("meets", "undecided", "fails")  # the best first


def worst_of(verdicts: Sequence[Verdict]) -> Verdict:
    """Return the verdict on some requirements together. Where there are none, they are met."""
    return max(verdicts, key=VERDICTS.index, default="meets")


@dataclass(frozen=True)
class Requirement:
    """The range in which a measure must lie, with both ends included. None leaves an end open."""

    measure: str
    low: float | None
    high: float | None

    @property
    def ends(self) -> tuple[float, float]:
        """Its two ends, with infinity for an open one."""
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    def verdict_on(self, estimate: Estimate) -> Verdict:
        """Return whether an estimate's whole interval lies inside the range, or outside it, or neither."""
        least, most = self.ends
        if estimate.low is None or estimate.high is None:
            return "undecided"
        if estimate.high < least or estimate.low > most:
            return "fails"
        return "meets" if least <= estimate.low and estimate.high <= most else "undecided"

    def slack(self, value: float) -> float:
        """Return how far a value lies inside the range, relative to the nearer end. Outside, that is negative."""
        ends = ((self.low, 1), (self.high, -1))
        return min(side * (value - end) / (abs(end) or 1) for end, side in ends if end is not None)


@dataclass(frozen=True)
class Objective:
    """The measure that is to be as high or as low as it can be."""

    measure: str
    direction: Literal["maximize", "minimize"]

    def gain(self, estimate: Estimate) -> tuple[float, float, float]:
        """Return an estimate's value, low and high, with signs such that higher is better. Unknown is worst."""
        value, low, high = estimate
        if value is None or low is None or high is None:
            return -math.inf, -math.inf, math.inf
        return (value, low, high) if self.direction == "maximize" else (-value, -high, -low)


@dataclass(frozen=True)
class Criteria:
    """Requirements, at most one for each measure, and an objective. Two values within `margin` count as even."""

    requirements: tuple[Requirement, ...]
    objective: Objective | None
    margin: float

    @property
    def measures(self) -> list[str]:
        """The names of the measures that they speak of, the objective's last."""
        names = [each.measure for each in self.requirements]
        return list(dict.fromkeys([*names, *([self.objective.measure] if self.objective else [])]))

    def margin_at(self, value: float) -> float:
        """Return the margin for a measure of this size. Above 1, it is a share of the size."""
        return self.margin * max(1.0, abs(value))
