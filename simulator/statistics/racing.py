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
from simulator.statistics.criteria import VERDICTS, Criteria, Requirement, Verdict, worst_of
from simulator.statistics.effects import Measure
from simulator.statistics.intervals import CENSORING_LIMIT, UNKNOWN, alpha_at_look

ALIKE, EXPERT = "alike", "expert"
_COST = {ALIKE: 1, EXPERT: 4}  # of a game, roughly. It is not timed, since the seed alone must decide.
_ROUND_SPAN = 2  # a round takes every look whose priority is within this factor of the most urgent
_RANK_POWER = 1.5  # how steeply the games for deciding requirements fall with rank
_MOST_DIFFICULTY = 16  # so that a table on a limit still gets some games
_CLOSE_SHARE = 0.25  # of a limit: see `_is_too_close_to_call`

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
        """Return by how much it misses the requirements that it fails, each relative to its limit."""
        if any(map(self.is_censored, criteria.measures)):
            return math.inf
        return -sum(self.slack(each) for each in criteria.requirements if self.verdicts.get(each.measure) == "fails")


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

    Attributes:
        games: The games spent so far.
        is_finished: Whether it came to an end within its budget.
    """

    def __init__(
        self, tables: Sequence[tuple[object, ...]], criteria: Criteria, strategies: int, first_deals: Mapping[str, int]
    ) -> None:
        self.candidates = [Candidate(table) for table in tables]
        self.criteria, self.strategies, self.first_deals = criteria, strategies, first_deals
        self.games, self.is_finished = 0, False
        # Of all differences between tables, only those from the true best can cause it to be dropped.
        differences = strategies**2 if criteria.objective else 0
        self._intervals = len(tables) * (strategies * len(criteria.measures) + differences)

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
        alpha = alpha_at_look(len(candidate.looks[sample])) / self._intervals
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
            priority = candidate.deals[sample] * _COST[sample] * weight
            priorities[candidate, sample] = min(priority, priorities.get((candidate, sample), math.inf))
        limit = _ROUND_SPAN * min(priorities.values(), default=0)
        return sorted((need for need in priorities if priorities[need] <= limit), key=priorities.__getitem__)

    def _needs(self, running: Sequence[Candidate], leader: Candidate | None) -> Iterator[Need]:
        """Yield the samples that could change the answer. Until one table meets, the first stands in as the leader."""
        objective = self.criteria.objective
        for rank, candidate in enumerate(running, 1):
            anchor = leader or running[0]
            may_beat = self._may_beat(candidate, anchor)
            if not leader or (may_beat and candidate.score >= leader.score):
                undecided = self._undecided(candidate)
                difficulty = max((_difficulty(candidate, each) for each in undecided), default=1.0)
                for each in undecided:
                    if not (leader and self._is_too_close_to_call(candidate, each)):
                        yield candidate, sample_of(each.measure), rank**_RANK_POWER * difficulty
            if objective and may_beat and self._lead_bound(anchor, candidate) > -self._margin(anchor) / 2:
                yield candidate, sample_of(objective.measure), math.sqrt(rank)
                if anchor.deals[sample_of(objective.measure)] <= candidate.deals[sample_of(objective.measure)]:
                    yield anchor, sample_of(objective.measure), 1

    def _undecided(self, candidate: Candidate) -> list[Requirement]:
        return [each for each in self.criteria.requirements if candidate.verdicts[each.measure] == "undecided"]

    def _is_too_close_to_call(self, candidate: Candidate, requirement: Requirement) -> bool:
        """Return whether an undecided measure is known to within half the margin, and to a small share of its size."""
        estimates = (each.estimate for each in candidate.measured(requirement.measure))
        return all(
            half_width <= min(self.criteria.margin_at(value) / 2, _CLOSE_SHARE * abs(value))
            for each in estimates
            if requirement.verdict_on(each) == "undecided"
            for value, half_width in [(each.value or 0.0, each.half_width or math.inf)]
        )

    def _margin(self, candidate: Candidate) -> float:
        return self.criteria.margin_at(candidate.score)

    def _may_beat(self, one: Candidate, other: Candidate) -> bool:
        return bool(self.criteria.objective) and one is not other and self._lead_bound(one, other) > self._margin(other)

    def _lead_bound(self, one: Candidate, other: Candidate) -> float:
        """Return the most by which one table's objective may be better than another's.

        That is the tighter of two bounds: from their own intervals, and from their difference on the deals they share.
        """
        objective = self.criteria.objective
        assert objective
        name, sample = objective.measure, sample_of(objective.measure)
        highest = min(objective.gain(each.estimate)[2] for each in one.measured(name))
        lowest = min(objective.gain(each.estimate)[1] for each in other.measured(name))
        shared = min(len(one.looks[sample]), len(other.looks[sample])) - 1
        paired = min(
            max(objective.gain(effects.difference(own, theirs))[2] for theirs in other.measured(name, shared))
            for own in one.measured(name, shared)
        )
        return min(highest - lowest, paired)


def _difficulty(candidate: Candidate, requirement: Requirement) -> float:
    """Return about how many times its games so far would decide a requirement, if the measure is as it seems."""
    factors = [1.0]
    for estimate in (each.estimate for each in candidate.measured(requirement.measure)):
        distance = min(abs((estimate.value or 0.0) - end) for end in requirement.ends)
        factors.append(((estimate.half_width or 0.0) / distance) ** 2 if distance else math.inf)
    return min(_MOST_DIFFICULTY, max(factors))


class Confirmation(Race):
    """A race of the finalists of another, on fresh deals. It measures each one's objective to within the margin."""

    _PATIENCE = 4  # a runner-up that met the requirements gets up to this many times its earlier deals to do so again

    def __init__(self, race: Race, finalists: Sequence[Candidate], first_deals: Mapping[str, int]) -> None:
        super().__init__([each.table for each in finalists], race.criteria, race.strategies, first_deals)
        self._earlier = dict(zip(self.candidates, finalists, strict=True))

    def regret_bound(self) -> float | None:
        """Return the most by which a table that the race set aside may beat the winner, or None if that is unknown.

        The race bounds such a table by its own leader, whom another finalist may since have overtaken.
        """
        winner, former = self.ranking()[0], self.candidates[0]
        if not self.criteria.objective or self._earlier[former].verdict != "meets" or former.verdict == "fails":
            return None
        overtaken = 0.0 if winner is former else max(0.0, self._lead_bound(former, winner))
        return self._margin(self._earlier[former]) + overtaken

    def _needs(self, running: Sequence[Candidate], leader: Candidate | None) -> Iterator[Need]:
        objective = self.criteria.objective
        for rank, candidate in enumerate(running, 1):
            earlier = self._earlier[candidate]
            for sample in (sample_of(each.measure) for each in self._undecided(candidate)):
                is_owed = (
                    earlier.verdict == "meets" and candidate.deals[sample] < self._PATIENCE * earlier.deals[sample]
                )
                if is_owed or not leader:
                    yield candidate, sample, rank
            if objective:
                widths = (each.estimate.half_width or 0.0 for each in candidate.measured(objective.measure))
                if max(widths) > self._margin(candidate):
                    yield candidate, sample_of(objective.measure), 1
