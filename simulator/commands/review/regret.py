"""The regret of a player's choices, which a review calls their cost, and its sums over games."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from simulator.commands.advise.evaluator import DecisionPoint
from simulator.games.coaching import Move
from simulator.statistics.intervals import ALPHA, Estimate, normal_quantile, student_quantile


@dataclass(frozen=True)
class RecordedChoice:
    """The choice of this `number` in this `game`, both from 1. The move that was made is the first of the point's."""

    game: int
    number: int
    point: DecisionPoint


@dataclass(frozen=True)
class Regret:
    """A first estimate of what a choice gave away.

    Attributes:
        lower_bound: A cautious estimate of the cost, by which the worst choices are picked for more rollouts.
        cost: The rate that a better move gains over the move made, or 0 if none was found.
        variance: The variance of `cost`.
        kind: The coach's words for the mistake, if there was one.
    """

    choice: RecordedChoice
    lower_bound: float
    cost: float = 0.0
    variance: float = 0.0
    kind: str | None = None


@dataclass(frozen=True)
class ConfirmedMistake:
    """A choice that a better move still beat in fresh determinizations."""

    choice: RecordedChoice
    better: Move
    cost: Estimate


@dataclass
class CostSums:
    """The sums over games for a ratio estimator: the cost of a game, divided by some count of that game."""

    times: int = 0
    total: float = 0.0
    squares: float = 0.0
    products: float = 0.0  # of a game's cost and its count
    sampling_variance: float = 0.0  # the part of the total's variance that comes of the rollouts alone

    def add_game(self, regrets: Sequence[Regret], count: int) -> None:
        """Add the choices of one game, whose share of the denominator is `count`."""
        cost = sum(each.cost for each in regrets)
        self.times += len(regrets)
        self.total += cost
        self.squares += cost**2
        self.products += cost * count
        self.sampling_variance += sum(each.variance for each in regrets)

    def mean(self, games: int, counts: int, squared_counts: int, alpha: float) -> Estimate:
        """Return the total over `counts`, with an interval that is cut off at 0.

        Games are the independent units. The interval of a single game covers only the error of the rollouts.
        """
        mean = self.total / max(1, counts)
        if games > 1:
            spread = (self.squares - 2 * mean * self.products + mean**2 * squared_counts) * games / (games - 1)
            half = student_quantile(alpha, games - 1) * math.sqrt(max(spread, self.sampling_variance))
        else:
            half = normal_quantile(alpha) * math.sqrt(self.sampling_variance)
        half /= max(1, counts)
        return Estimate(max(0.0, mean), max(0.0, mean - half), max(0.0, mean) + half)


@dataclass
class RegretSummary:
    """The costs of all reviewed games, overall and by kind of mistake, and the worst mistakes."""

    games: int = 0
    squared_decisions: int = 0
    overall: CostSums = field(default_factory=CostSums)
    kinds: dict[str, CostSums] = field(default_factory=lambda: defaultdict(CostSums))
    worst: list[ConfirmedMistake] = field(default_factory=list)

    def add_game(self, regrets: Sequence[Regret]) -> None:
        """Add all the choices of one game."""
        self.games += 1
        self.squared_decisions += len(regrets) ** 2
        self.overall.add_game(regrets, len(regrets))
        for kind in dict.fromkeys(each.kind for each in regrets if each.kind):
            self.kinds[kind].add_game([each for each in regrets if each.kind == kind], 1)

    @property
    def mean_cost(self) -> Estimate:
        """The mean cost of one choice."""
        return self.overall.mean(self.games, self.overall.times, self.squared_decisions, ALPHA)

    def cost_of(self, kind: str) -> Estimate:
        """Return what this kind of mistake costs in a game. The intervals of all kinds hold together."""
        return self.kinds[kind].mean(self.games, self.games, self.games, ALPHA / len(self.kinds))
