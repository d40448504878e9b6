"""A cell in which entrants' win and loss rates are estimated: what a run and a comparison share."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from simulator.commands.common.grid import Cell
from simulator.commands.common.options import RateOptions
from simulator.commands.common.setup import table_fields
from simulator.execution.jobs import Job, JobProgress
from simulator.reporting.cells import Lead, Mean, Pair, Performance
from simulator.statistics.estimates import Group, IndependentEstimates, event_means
from simulator.statistics.intervals import (
    ALPHA,
    DEFAULT_MARGIN,
    Estimate,
    alpha_at_look,
    games_to_settle,
    look_for,
    verdict_on,
)
from simulator.statistics.tally import Tally


@dataclass(frozen=True)
class RateCell(Cell):
    """A cell whose main job gives a rate for each entrant, and may stop early."""

    options: RateOptions

    @property
    def margin(self) -> float:
        """The difference in rates within which two entrants count as even."""
        return DEFAULT_MARGIN

    def main_job(self, seating: int) -> Job:
        """Return the job in which all its entrants meet."""
        options = self.options
        lineup = replace(
            self.setup.lineup(self.config, self.entrants, seating, options.by), counts_events=options.events
        )
        stop = self._reason_to_stop if options.stops_early else None
        return Job(lineup, -(-self.games // lineup.games_per_deal), stop=stop, keep_rows=options.keep_games)

    def estimates(self, tally: Tally, error: float) -> IndependentEstimates:
        """Return the main job's estimates, whose intervals miss with probability `error`."""
        return IndependentEstimates(tally, error)

    def final_estimates(self, main: JobProgress) -> IndependentEstimates:
        """Return the estimates of the finished main job. Their intervals allow for any early looks at it."""
        look = look_for(main.deals, self.jobs[0].lineup.games_per_deal)
        return self.estimates(main.tally, alpha_at_look(look) if self.options.stops_early else ALPHA)

    def _reason_to_stop(self, tally: Tally, look: int) -> str | None:
        return self.reason_to_stop(self.estimates(tally, alpha_at_look(look)))

    def reason_to_stop(self, estimates: IndependentEstimates) -> str | None:
        """Return the value for `stopped` if these estimates are all that was asked for, or else None."""
        precision = self.options.precision
        is_precise = precision is None or all(_is_within(rate, precision) for rate in self.rates(estimates))
        if not (is_precise and self.options.until_decided):
            return "precision" if is_precise else None
        return "decided" if all(pair.verdict != "undecided" for pair in self.pairs(estimates)) else None

    def contestants(self, estimates: IndependentEstimates) -> list[Group]:
        """Return those whom --until-decided must tell apart, best first. Clones are taken together."""
        return _ranked(estimates, self.clones, self.options.by)

    def pairs(self, estimates: IndependentEstimates) -> list[Pair]:
        """Return the gap between each two of its contestants."""
        by, ranked = self.options.by, self.contestants(estimates)
        return [self.lead(estimates, *two, by, len(ranked)).as_pair() for two in itertools.combinations(ranked, 2)]

    def rates(self, estimates: IndependentEstimates) -> list[Estimate]:
        """Return the rates to which --precision applies."""
        return [estimates.rate(place, by) for place in range(len(self.entrants)) for by in {"win", self.options.by}]

    def ranking(self, estimates: IndependentEstimates) -> list[Group]:
        """Return each entrant as a group of one, best first."""
        return _ranked(estimates, [(place,) for place in range(len(self.entrants))], self.options.by)

    @property
    def clones(self) -> list[Group]:
        """The entrants, in groups that play the same way."""
        ways = [(each.spec, each.source_digest) for each in self.entrants]
        return [tuple(place for place, way in enumerate(ways) if way == own) for own in dict.fromkeys(ways)]

    def lead(self, estimates: IndependentEstimates, better: Group, worse: Group, by: str, among: int) -> Lead:
        """Return the gap in favour of `better`. Its interval holds jointly for all pairs `among` so many groups."""
        gap = estimates.gap(*((better, worse) if by == "win" else (worse, better)), by, math.comb(among, 2))
        estimate = gap.estimate()
        assert estimate.low is not None and estimate.high is not None
        return Lead(
            a=self.entrants[better[0]].label,
            b=self.entrants[worse[0]].label,
            difference=estimate.value,
            low=estimate.low,
            high=estimate.high,
            verdict=verdict_on(estimate, self.margin),
            games_to_settle=games_to_settle(gap, estimates.games, self.margin),
        )

    def shared_fields(
        self, main: JobProgress, estimates: IndependentEstimates, rivals: Sequence[Group]
    ) -> dict[str, Any]:
        """Return the fields of a CellResult. Its `lead` is between the first two of `rivals`."""
        game, by = self.setup.game, self.options.by
        losses_matter = game.losses_matter(self.config) or by == "loss"
        measures = [] if len(self.clones) < 2 else ["win", "loss"] if losses_matter else ["win"]
        ranked = {measure: _ranked(estimates, self.clones, measure) for measure in measures}
        return {
            **table_fields(game, self.config),
            "losses_matter": losses_matter,
            "notes": self.notes,
            **_game_counts(estimates),
            "stopped": main.stopped,
            **estimates.mean_length(game.length_range(self.config)).fields("mean_length"),
            "length_counts": _with_text_keys(estimates.length_counts),
            "by": by,
            "lead": self.lead(estimates, rivals[0], rivals[1], by, len(self.entrants)) if rivals[1:] else None,
            "leads": {key: self.lead(estimates, each[0], each[1], key, len(each)) for key, each in ranked.items()},
            **self._events(estimates),
        }

    def performance(self, estimates: IndependentEstimates, place: int) -> Performance:
        """Return how one entrant did."""
        entrant = self.entrants[place]
        figures: dict[str, Any] = {
            **_rate_fields(estimates, place),
            **estimates.mean_score(place, self.setup.game.score_range(self.config)).fields("mean_score"),
            "score_counts": _with_text_keys(estimates.score_counts[place]),
            **self._events(estimates, place),
        }
        return Performance(strategy=entrant.label, spec=entrant.spec, **figures)

    def _events(self, estimates: IndependentEstimates, place: int | None = None) -> dict[str, dict[str, Mean]]:
        """Return the field `events` of one entrant or of the whole game, or nothing if none were counted."""
        if not self.options.events:
            return {}
        means = event_means(estimates.tally, estimates.alpha, self.setup.game.counters, len(self.entrants), place)
        return {"events": {name: Mean(**each.fields("mean")) for name, each in means.items()}}


def first_entrants_rates(tally: Tally) -> dict[str, Any]:
    """Return the fields of OneAgainstMany, for the first entrant of a job."""
    estimates = IndependentEstimates(tally, ALPHA)
    return _game_counts(estimates) | _rate_fields(estimates, 0)


def _ranked(estimates: IndependentEstimates, groups: Sequence[Group], by: str) -> list[Group]:
    """Return the groups, best first. One that never had a seat comes last."""

    def badness(group: Group) -> Fraction | float:
        rate = estimates.pooled_rate(group, by)
        return math.inf if rate is None else -rate if by == "win" else rate

    return sorted(groups, key=badness)


def _game_counts(estimates: IndependentEstimates) -> dict[str, Any]:
    return {"games": estimates.games, "unfinished": estimates.games - estimates.finished, "void": estimates.void}


def _rate_fields(estimates: IndependentEstimates, place: int) -> dict[str, Any]:
    return estimates.rate(place, "win").fields("win_rate") | estimates.rate(place, "loss").fields("loss_rate")


def _is_within(rate: Estimate, precision: float) -> bool:
    return rate.half_width is not None and rate.half_width <= precision


def _with_text_keys(counts: dict[int, int]) -> dict[str, int]:
    return {str(key): count for key, count in counts.items()}
