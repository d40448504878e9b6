"""The regret of a player's choices, which a review calls their cost, and its sums over games."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from simulator.commands.advise.evaluator import DecisionPoint
from simulator.games.coaching import Move
from simulator.statistics.intervals import ALPHA, Estimate, floored, normal_quantile, student_quantile

_FEWEST_FOR_CONTROL = 20  # games, from which the coefficient of the control variate is estimated


@dataclass(frozen=True)
class RecordedChoice:
    """The choice of this `number` in this `game`, both from 1. The move that was made is the first of the point's.

    `rewards` says how the real game ended, if that is known: the share of the "win", and minus that of the "loss".
    """

    game: int
    number: int
    point: DecisionPoint
    rewards: Mapping[str, float] | None = None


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


class GameCost(NamedTuple):
    """The `cost` of so many choices in one game, and the part of its variance that comes of the rollouts."""

    cost: float
    variance: float
    choices: int

    @classmethod
    def of(cls, regrets: Sequence[Regret]) -> Self:
        """Return the sums of these choices."""
        return cls(sum(each.cost for each in regrets), sum(each.variance for each in regrets), len(regrets))


@dataclass
class RegretSummary:
    """The costs of all reviewed games, overall and by kind of mistake, and the worst mistakes.

    Attributes:
        games: The cost of each game.
        kinds: For each kind of mistake, its cost in each game that has it.
        shortfalls: By how much each game's result fell short of the rollout policy's chance at the first choice.
            It is empty unless their mean is known to be that of the games' costs.
        is_against_policy: Whether each choice was measured against the rollout policy's move, and no better one.
    """

    games: list[GameCost] = field(default_factory=list)
    kinds: dict[str, list[GameCost]] = field(default_factory=lambda: defaultdict(list))
    shortfalls: list[float] = field(default_factory=list)
    worst: list[ConfirmedMistake] = field(default_factory=list)
    is_against_policy: bool = False

    def add_game(self, regrets: Sequence[Regret], shortfall: float | None = None) -> None:
        """Add all the choices of one game."""
        self.games.append(GameCost.of(regrets))
        self.shortfalls += [] if shortfall is None else [shortfall]
        for kind in dict.fromkeys(each.kind for each in regrets if each.kind):
            self.kinds[kind].append(GameCost.of([each for each in regrets if each.kind == kind]))

    @property
    def decisions(self) -> int:
        """The number of choices in all games."""
        return sum(each.choices for each in self.games)

    @property
    def cost_per_game(self) -> Estimate:
        """What all choices of a game cost. It is negative for a player who does better than the rollout policy."""
        return _ratio(*self._controlled_costs(), np.ones(len(self.games)), ALPHA)

    @property
    def mean_cost(self) -> Estimate:
        """The mean cost of one choice, cut off at 0."""
        return _not_negative(_ratio(*self._controlled_costs(), np.array([each.choices for each in self.games]), ALPHA))

    def cost_of(self, kind: str) -> Estimate:
        """Return what this kind of mistake costs in a game, cut off at 0. The intervals of all kinds hold together."""
        games, with_kind = len(self.games), self.kinds[kind]
        costs = np.pad([each.cost for each in with_kind], (0, games - len(with_kind)))
        variance = sum(each.variance for each in with_kind)
        return _not_negative(_ratio(costs, variance, np.ones(games), ALPHA / len(self.kinds)))

    def _controlled_costs(self) -> tuple[np.ndarray, float]:
        """Return each game's cost with luck as a control variate, and the least variance that their sum can have.

        Luck is the part of a shortfall that the costs do not explain, and its mean is 0. The rollouts' error enters
        it with the opposite sign, so adding some of it takes most of that error out of a long game's cost.
        """
        costs, variance = np.array([each.cost for each in self.games]), sum(each.variance for each in self.games)
        if len(self.shortfalls) < _FEWEST_FOR_CONTROL or not (luck := self.shortfalls - costs).var():
            return costs, variance
        coefficient = float(np.clip(-np.cov(costs, luck)[0, 1] / luck.var(ddof=1), 0, 1))
        for_rare_results = floored(0.0, 1, coefficient, ALPHA)  # a weak player may win none of these games
        return costs + coefficient * luck, (1 - coefficient) ** 2 * variance + for_rare_results


def _ratio(costs: np.ndarray, sampling_variance: float, counts: np.ndarray, alpha: float) -> Estimate:
    """Return the ratio estimate of the games' costs over their counts.

    Games are the independent units. The interval of a single game covers only the error of the rollouts.
    """
    games, total = len(costs), max(1.0, float(counts.sum()))
    mean = float(costs.sum()) / total
    if games > 1:
        spread = float(((costs - mean * counts) ** 2).sum()) * games / (games - 1)
        half = student_quantile(alpha, games - 1) * math.sqrt(max(spread, sampling_variance)) / total
    else:
        half = normal_quantile(alpha) * math.sqrt(sampling_variance) / total
    return Estimate(mean, mean - half, mean + half)


def _not_negative(estimate: Estimate) -> Estimate:
    """Return the estimate with a negative value raised to 0, and with its interval cut off there."""
    value, low, high = estimate
    assert value is not None and low is not None and high is not None
    return Estimate(max(0.0, value), max(0.0, low), high - min(0.0, value))
