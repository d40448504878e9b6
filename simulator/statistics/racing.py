"""Racing: finding the best table that meets some requirements, with games spent only where they decide something.

A table's games come in two samples, one where all play alike and one with an expert. Each doubles from look to look.
All intervals of a race hold together, over its tables, measures and looks, so they hold however games are allotted.
docs/reference/balance.md explains the method.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from simulator.statistics import effects
from simulator.statistics.criteria import VERDICTS, Criteria, Objective, Requirement, Verdict, worst_of
from simulator.statistics.effects import Measure
from simulator.statistics.intervals import CENSORING_LIMIT, UNKNOWN, alpha_at_look, normal_quantile

ALIKE, EXPERT = "alike", "expert"
_ROUND_SPAN = 2  # a round takes every look whose priority is within this factor of the most urgent
_MOST_DIFFICULTY = 16  # so that a table on a limit still gets some games
_BEST_SHARE = 0.25  # of alpha, for the one bound that keeps the true best from being set aside
_CLOSE_SHARE = 0.25  # a measure is not too close to call until it is known to this share of its size and its range

Look = Sequence[Mapping[str, Measure]]  # for each strategy, the measures of a sample so far


def sample_of(measure: str) -> str:
    """Return the sample from which a measure comes."""
    return EXPERT if measure == "skill" else ALIKE


@dataclass(eq=False)
class Candidate:
    """A table in a race, with what is known of it.

    Attributes:
        table: Its value on each axis.
        looks: By sample, its measures at each look.
        deals: By sample, the deals that each strategy has played.
        verdicts: By measure, the verdict on each requirement. A measure that misses half the games fails.
        score: How good it seems: its objective, or else its least slack. Of several strategies, the worst counts.
    """

    table: tuple[object, ...]
    looks: dict[str, list[Look]] = field(default_factory=lambda: {ALIKE: [], EXPERT: []})
    deals: dict[str, int] = field(default_factory=lambda: {ALIKE: 0, EXPERT: 0})
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    verdict: Verdict = "undecided"
    score: float = -math.inf

    def measured(self, name: str, look: int = -1) -> list[Measure]:
        """Return a measure for each strategy, at the latest look or another. Before the first, it is one unknown."""
        looks = self.looks[sample_of(name)]
        return [each[name] for each in looks[look]] if looks else [Measure(UNKNOWN)]

    def slack(self, requirement: Requirement) -> float:
        """Return its least slack in a requirement, or 0 if that has not been measured."""
        values = (each.estimate.value for each in self.measured(requirement.measure))
        return min(0.0 if value is None else requirement.slack(value) for value in values)

    def add(self, sample: str, deals: int, look: Look, criteria: Criteria) -> None:
        """Take in the next look at a sample, and judge the table again."""
        self.looks[sample].append(look)
        self.deals[sample] = deals
        self.verdicts = {
            each.measure: worst_of([each.verdict_on(measure.estimate) for measure in self.measured(each.measure)])
            for each in criteria.requirements
        }
        self.verdicts |= {name: "fails" for name in criteria.measures if self.is_censored(name)}
        self.verdict = worst_of(list(self.verdicts.values()))
        if objective := criteria.objective:
            self.score = min(objective.gain(each.estimate)[0] for each in self.measured(objective.measure))
        else:
            self.score = min(map(self.slack, criteria.requirements))

    def is_censored(self, name: str) -> bool:
        """Return whether a measure says nothing, since most of its games did not finish."""
        return any(each.censored >= CENSORING_LIMIT for each in self.measured(name))

    def shortfall(self, criteria: Criteria) -> float:
        """Return by how much it seems to miss the requirements, each relative to its limit. It is 0 until it fails."""
        if self.verdict != "fails":
            return 0.0
        if any(map(self.is_censored, criteria.measures)):
            return math.inf
        return sum(max(0.0, -self.slack(each)) for each in criteria.requirements)


class Request(NamedTuple):
    """A request for the measures of a table's sample after so many deals, with intervals at `alpha`."""

    table: tuple[object, ...]
    sample: str
    deals: int
    alpha: float


Measuring = Callable[[Sequence[Request]], Sequence[Look]]
Need = tuple[Candidate, str, float]  # a sample whose next look is wanted; the larger the number, the less urgently


class Race:
    """A race among tables, each played by so many `strategies`.

    Args:
        first_deals: By sample, the deals at the first look. Every table gets that, unless all have failed.
        expert_cost: The cost of a game with the expert, in games without. It is not timed, as the seed must decide.

    Attributes:
        games: The games spent so far.
        is_finished: Whether it came to an end within its budget.
    """

    def __init__(
        self,
        tables: Sequence[tuple[object, ...]],
        criteria: Criteria,
        strategies: int,
        first_deals: Mapping[str, int],
        expert_cost: int = 1,
    ) -> None:
        self.candidates = [Candidate(table) for table in tables]
        self.criteria, self.strategies, self.first_deals = criteria, strategies, first_deals
        self.expert_cost, self.games, self.is_finished = expert_cost, 0, False
        # Of all differences between tables, only those from the true best can cause it to be dropped.
        differences = strategies**2 if criteria.objective else 0
        self._share = (1 - _BEST_SHARE) / (len(tables) * (strategies * len(criteria.measures) + differences))

    def run(self, measure: Measuring, budget: int) -> None:
        """Spend at most `budget` games, in rounds."""
        while needs := self._first_looks() or self._most_urgent():
            affordable = []
            for candidate, sample in needs:
                games = (self._next_deals(candidate, sample) - candidate.deals[sample]) * self.strategies
                if self.games + games <= budget:
                    affordable.append((candidate, sample))
                    self.games += games
            if not affordable:
                return
            requests = [self._request(*each) for each in affordable]
            for (candidate, sample), request, look in zip(affordable, requests, measure(requests), strict=True):
                candidate.add(sample, request.deals, look, self.criteria)
        self.is_finished = True

    def ranking(self) -> list[Candidate]:
        """Return the candidates, best first: by verdict, then by shortfall, then by score."""
        return sorted(
            self.candidates, key=lambda each: (VERDICTS.index(each.verdict), each.shortfall(self.criteria), -each.score)
        )

    def finalists(self, most: int) -> list[Candidate]:
        """Return the best candidates that have not failed, or if all have, the nearest."""
        first = self.ranking()[:most]
        return [each for each in first if each.verdict != "fails"] or first

    def rivals(self) -> list[Candidate]:
        """Return those that may meet the requirements and beat the leader by more than the margin, the best first."""
        running, leader = self._running()
        return [each for each in running if leader and self._may_beat(each, leader)]

    def _running(self) -> tuple[list[Candidate], Candidate | None]:
        """Return those that have not failed, by score, and the leader: the first of them that meets."""
        running = sorted((each for each in self.candidates if each.verdict != "fails"), key=lambda each: -each.score)
        return running, next((each for each in running if each.verdict == "meets"), None)

    def _next_deals(self, candidate: Candidate, sample: str) -> int:
        return 2 * candidate.deals[sample] or self.first_deals[sample]

    def _request(self, candidate: Candidate, sample: str) -> Request:
        alpha = alpha_at_look(len(candidate.looks[sample])) * self._share
        return Request(candidate.table, sample, self._next_deals(candidate, sample), alpha)

    def _first_looks(self) -> list[tuple[Candidate, str]]:
        """Return the first looks that are still to come at the cheapest sample that has any."""
        for sample in self.first_deals:
            if unseen := [(each, sample) for each in self.candidates if not each.looks[sample]]:
                return unseen if self._running()[0] else []
        return []

    def _most_urgent(self) -> list[tuple[Candidate, str]]:
        """Return the looks of the next round. A table's share of the games falls with its rank."""
        priorities: dict[tuple[Candidate, str], float] = {}
        for candidate, sample, weight in self._needs(*self._running()):
            priority = candidate.deals[sample] * (self.expert_cost if sample == EXPERT else 1) * weight
            priorities[candidate, sample] = min(priority, priorities.get((candidate, sample), math.inf))
        limit = _ROUND_SPAN * min(priorities.values(), default=0)
        return sorted((need for need in priorities if priorities[need] <= limit), key=priorities.__getitem__)

    def _needs(self, running: Sequence[Candidate], leader: Candidate | None) -> Iterator[Need]:
        """Yield the samples that could change the answer. Until one table meets, the first stands in as the leader."""
        weights = {each: math.sqrt(rank) for rank, each in enumerate(running, 1)}
        contenders = dict.fromkeys(each for each in running if self._may_beat(each, leader or running[0]))
        for candidate, weight in weights.items():
            if not leader or (candidate in contenders and candidate.score >= leader.score):
                undecided = self._undecided(candidate)
                difficulty = max((_difficulty(candidate, each) for each in undecided), default=1.0)
                for each in undecided:
                    if not self._is_too_close_to_call(candidate, each):
                        yield candidate, sample_of(each.measure), weight * difficulty
        if contenders and (objective := self.criteria.objective):
            anchor, sample = leader or running[0], sample_of(objective.measure)
            unclear = [each for each in contenders if self.lead_bound(anchor, each) > 0]
            for rival in unclear:
                yield rival, sample, weights[rival]
            # The anchor's games serve every comparison. Dunnett's square-root rule gives the share that needs fewest.
            if unclear and anchor.deals[sample] <= math.hypot(*(each.deals[sample] for each in unclear)):
                yield anchor, sample, 1 / math.sqrt(len(unclear))

    def _undecided(self, candidate: Candidate) -> list[Requirement]:
        return [each for each in self.criteria.requirements if candidate.verdicts[each.measure] == "undecided"]

    def _is_too_close_to_call(self, candidate: Candidate, requirement: Requirement) -> bool:
        """Return whether an undecided measure is known so well that it must lie all but on a limit."""
        estimates, (low, high) = (each.estimate for each in candidate.measured(requirement.measure)), requirement.ends
        return all(
            half_width
            <= min(self.criteria.margin_at(value) / 2, _CLOSE_SHARE * min(abs(value), high - low or math.inf))
            for each in estimates
            if requirement.verdict_on(each) == "undecided"
            for value, half_width in [(each.value or 0.0, each.half_width or math.inf)]
        )

    def _margin(self, candidate: Candidate) -> float:
        return self.criteria.margin_at(candidate.score)

    def _may_beat(self, one: Candidate, other: Candidate) -> bool:
        return bool(self.criteria.objective) and one is not other and self.lead_bound(one, other) > self._margin(other)

    def lead_bound(self, one: Candidate, other: Candidate) -> float:
        """Return the most by which one table's objective may be better than another's.

        That is the tighter of two bounds: from their own intervals, and from their difference on the deals they share.
        It holds for every `other` at once, but only for a `one` that these games did not pick, such as the true best.
        """
        objective = self.criteria.objective
        assert objective
        name, sample = objective.measure, sample_of(objective.measure)
        highest = min(self._optimistic(objective, each, len(one.looks[sample]) - 1) for each in one.measured(name))
        lowest = min(objective.gain(each.estimate)[1] for each in other.measured(name))
        shared = min(len(one.looks[sample]), len(other.looks[sample])) - 1
        paired = min(
            max(objective.gain(effects.difference(own, theirs))[2] for theirs in other.measured(name, shared))
            for own in one.measured(name, shared)
        )
        return min(highest - lowest, paired)

    def _optimistic(self, objective: Objective, measure: Measure, look: int) -> float:
        """Return the better end of the objective's interval at a look, if it need hold only for the true best.

        That is one table, so its alpha is not split among all. Only the interval of a ratio of sums can be scaled so.
        """
        value, _, high = objective.gain(measure.estimate)
        if not (measure.residuals and math.isfinite(high)):
            return high
        alpha = alpha_at_look(look)
        return value + (high - value) * normal_quantile(2 * alpha * _BEST_SHARE) / normal_quantile(alpha * self._share)


def _difficulty(candidate: Candidate, requirement: Requirement) -> float:
    """Return about how many times its games so far would decide a requirement, if the measure is as it seems."""
    factors = [1.0]
    for estimate in (each.estimate for each in candidate.measured(requirement.measure)):
        distance = min(abs((estimate.value or 0.0) - end) for end in requirement.ends)
        factors.append(((estimate.half_width or 0.0) / distance) ** 2 if distance else math.inf)
    return min(_MOST_DIFFICULTY, max(factors))


class Confirmation(Race):
    """A race of the finalists of another, on fresh deals. It measures each one's objective to within the margin."""

    _PATIENCE = 4  # a finalist that had a verdict gets up to this many times its earlier deals to earn one again

    def __init__(self, race: Race, finalists: Sequence[Candidate], first_deals: Mapping[str, int]) -> None:
        tables = [each.table for each in finalists]
        super().__init__(tables, race.criteria, race.strategies, first_deals, race.expert_cost)
        self._race, self._earlier = race, dict(zip(self.candidates, finalists, strict=True))

    def rivals(self) -> list[Candidate]:
        """Return the earlier race's rivals, without the winner and those that have failed since."""
        settled = self._settled()
        return [each for each in self._race.rivals() if each not in settled]

    def _settled(self) -> set[Candidate]:
        """Return the earlier race's candidates that cannot beat the winner: itself, and the finalists that failed."""
        winner = self.ranking()[0]
        return {earlier for each, earlier in self._earlier.items() if each is winner or each.verdict == "fails"}

    def regret_bound(self) -> float | None:
        """Return the most by which a table that may meet the requirements may beat the winner, or None if unknown.

        The earlier race bounds a table's lead over each finalist, and this one that finalist's over the winner.
        """
        if not self.criteria.objective:
            return None
        winner, settled = self.ranking()[0], self._settled()

        def lead_of(table: Candidate) -> float:
            return min(
                (0.0 if table is earlier else self._race.lead_bound(table, earlier))
                + (0.0 if finalist is winner else self.lead_bound(finalist, winner))
                for finalist, earlier in self._earlier.items()
            )

        others = (each for each in self._race.candidates if each.verdict != "fails" and each not in settled)
        bound = max([0.0, *map(lead_of, others)])
        return bound if math.isfinite(bound) else None

    def _needs(self, running: Sequence[Candidate], leader: Candidate | None) -> Iterator[Need]:
        objective = self.criteria.objective
        if not running:
            yield from self._needs_of_nearest()
        for rank, candidate in enumerate(running, 1):
            earlier = self._earlier[candidate]
            for requirement in self._undecided(candidate):
                sample = sample_of(requirement.measure)
                had_verdict = earlier.verdict != "undecided"
                is_owed = had_verdict and candidate.deals[sample] < self._PATIENCE * earlier.deals[sample]
                may_win = not leader or (earlier.verdict == "meets" and candidate.score > leader.score)
                if is_owed or (may_win and not self._is_too_close_to_call(candidate, requirement)):
                    yield candidate, sample, rank
            if objective:
                widths = (each.estimate.half_width or 0.0 for each in candidate.measured(objective.measure))
                if max(widths) > self._margin(candidate):
                    yield candidate, sample_of(objective.measure), 1

    def _needs_of_nearest(self) -> Iterator[Need]:
        """Yield the cheap samples that tell which of the finalists, all of which have failed, comes nearest."""
        for candidate in self.candidates:
            for name in (each.measure for each in self._undecided(candidate) if sample_of(each.measure) == ALIKE):
                estimates = (each.estimate for each in candidate.measured(name))
                if any((each.half_width or 0.0) > self.criteria.margin_at(each.value or 0.0) for each in estimates):
                    yield candidate, ALIKE, 1
