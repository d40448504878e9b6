"""Turning the candidates of a race into the figures of its document."""

from collections.abc import Sequence

from simulator.commands.balance.figures import JudgedTable, Lever, Spread
from simulator.commands.balance.space import Space
from simulator.commands.effect.experiment import EffectCell
from simulator.commands.effect.figures import Figure
from simulator.statistics.criteria import VERDICTS, Criteria
from simulator.statistics.effects import Measure
from simulator.statistics.intervals import ALPHA, UNKNOWN, Estimate, wilson
from simulator.statistics.levers import Observation, main_effects
from simulator.statistics.racing import ALIKE, EXPERT, Candidate, Race, sample_of
from simulator.statistics.tally import Tally


def candidates_of(space: Space, race: Race, confirmation: Race) -> list[JudgedTable]:
    """Return every table of a race, best first. The finalists have the figures of the confirmation."""
    earlier = {each.table: each for each in race.ranking()}
    judged = [_judged(space, race.criteria, each, earlier.pop(each.table)) for each in confirmation.ranking()]
    others = [_judged(space, race.criteria, each, None) for each in earlier.values()]
    if judged[0].verdict != "meets":  # a table is only recommended on fresh deals
        for each in others:
            each.verdict = "undecided" if each.verdict == "meets" else each.verdict
    return [judged[0], *sorted([*judged[1:], *others], key=lambda each: VERDICTS.index(each.verdict))]


def _judged(space: Space, criteria: Criteria, candidate: Candidate, before: Candidate | None) -> JudgedTable:
    """Return a candidate's figures. A finalist comes with what it was `before`, in the race."""
    strategies = len(space.setup.entrants)
    latest = [looks[-1] for looks in candidate.looks.values() if looks]
    names = dict.fromkeys([*criteria.measures, *(name for look in latest for name in look[0])])
    by_strategy = [
        {name: Figure(*measure.estimate) for look in latest for name, measure in look[place].items()}
        for place in range(strategies)
    ]
    return JudgedTable(
        at=space.at(candidate.table),
        games=strategies * sum(sum(each.deals.values()) for each in (candidate, before) if each),
        verdict=candidate.verdict,
        fresh=before is not None,
        sample_games=candidate.deals[ALIKE],
        expert_games=candidate.deals[EXPERT],
        verdicts=candidate.verdicts,
        measures={name: Figure(*_least_favourable(criteria, name, candidate.measured(name))) for name in names},
        by_strategy=by_strategy if strategies > 1 else [],
    )


def _least_favourable(criteria: Criteria, name: str, measures: Sequence[Measure]) -> Estimate:
    """Return the estimate of the strategy that does worst by the criteria, or of the first if they do not name it."""
    requirement = next((each for each in criteria.requirements if each.measure == name), None)
    objective = criteria.objective if criteria.objective and criteria.objective.measure == name else None

    def merit(estimate: Estimate) -> tuple[int, float]:
        verdict = -VERDICTS.index(requirement.verdict_on(estimate)) if requirement else 0
        if objective:
            return verdict, objective.gain(estimate)[0]
        return verdict, requirement.slack(estimate.value or 0.0) if requirement else 0.0

    return min((each.estimate for each in measures), key=merit)


def levers_of(space: Space, race: Race) -> list[Lever]:
    """Return what each value of each axis does to each measure of the criteria that all tables have had a look at."""
    surveyed = race.candidates[: len(space.listed)]  # those that a search added are no fair sample
    names = [name for name in race.criteria.measures if surveyed[0].looks[sample_of(name)]]
    axes = [(place, axis, values) for place, (axis, values) in enumerate(space.axes.items()) if len(values) > 1]
    levers = []
    for name in names:
        observed = [
            Observation.of(each.table, measures)
            for each in surveyed
            for measures in [_for_levers(each, name)]
            if not each.is_censored(name) and all(measure.estimate.value is not None for measure in measures)
        ]
        for place, axis, values in axes:
            alpha = ALPHA / (len(names) * sum(len(each) for *_, each in axes))
            found = main_effects(observed, place, race.first_deals[sample_of(name)], alpha, space.is_searched)
            levers += [Lever(axis, value, name, *found.get(value, UNKNOWN)) for value in values]
    return levers


def _for_levers(candidate: Candidate, name: str) -> list[Measure]:
    """Return a measure at the first look, or at the latest if only its interval counts, which holds at any look."""
    first = candidate.measured(name, 0)
    return first if first[0].residuals else candidate.measured(name)


def spread_of(space: Space, cell: EffectCell, tally: Tally, label: str, is_expert: bool, criteria: Criteria) -> Spread:
    """Return how a table plays when `label` holds every seat. Each interval holds by itself."""
    games, counts = tally["games"][()], {length: count for (length,), count in sorted(tally["lengths"].items())}
    within = None
    for low, high in (each.ends for each in criteria.requirements if each.measure == "length"):
        within = Figure(*wilson(sum(counts[each] for each in counts if low <= each <= high) / games, games, ALPHA))
    return Spread(
        strategy=label,
        is_expert=is_expert,
        games=games,
        within=within,
        measures={
            name: Figure(*each.estimate) for name, each in space.measures(cell, ALIKE, tally, ALPHA, None).items()
        },
        length_counts={str(length): count for length, count in counts.items()},
    )
