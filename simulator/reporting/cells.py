"""The parts of documents that a run, a comparison and the cells of a sweep share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec import UNSET, UnsetType

from simulator.inputs.text import counted
from simulator.reporting.documents import Record, TableDocument, TableFields, Units
from simulator.reporting.settling import how_to_settle, settling_lines
from simulator.reporting.tables import TextTable
from simulator.reporting.words import (
    MISSING,
    format_estimate,
    format_interval,
    format_percent,
    plus_or_minus,
    share,
    without_copy_number,
)
from simulator.statistics.intervals import Estimate
from simulator.statistics.quantiles import pooled, quantile

By = Literal["win", "loss"]

NOTABLY_UNFINISHED = 0.01
PLURALS = {"win": "wins", "loss": "losses"}
COLUMNS_OF_COUNTS = {"scores": ["strategy", "score", "count"], "lengths": ["length", "count"]}
_QUANTILES = {"least": 0.0, "10%": 0.1, "median": 0.5, "90%": 0.9, "99%": 0.99, "most": 1.0}
_SUMMARY = ("players", "decks", "games", "unfinished", "stopped", "mean_length", "mean_length_low", "mean_length_high")


class HasRates:
    """A mixin for a record with the fields `win_rate` and `loss_rate`, each with its `_low` and `_high`."""

    def rate(self, by: str) -> Estimate:
        """Return the "win" or the "loss" rate with its interval."""
        return Estimate.of(self, f"{by}_rate")

    def rate_cells(self, *measures: str) -> list[str]:
        """Return each of these rates and its interval as cells of a text table, under `rate_columns`."""
        rates = map(self.rate, measures)
        return [cell for rate in rates for cell in (format_percent(rate), format_interval(rate, 100))]


def rate_columns(*measures: str) -> list[str]:
    """Return the headings of these rates and their intervals."""
    return [heading for by in measures for heading in (PLURALS[by], "95% interval")]


@dataclass(kw_only=True)
class Mean:
    """How often an event happens in a finished game, with its interval."""

    mean: float | None
    mean_low: float | None
    mean_high: float | None

    @property
    def estimate(self) -> Estimate:
        """The mean with its interval."""
        return Estimate.of(self, "mean")


@dataclass(kw_only=True)
class Performance(HasRates):
    """One entrant's rates, scores and events."""

    strategy: str
    spec: str
    seats_played: int | UnsetType = UNSET
    win_rate: float | None
    win_rate_low: float | None
    win_rate_high: float | None
    loss_rate: float | None
    loss_rate_low: float | None
    loss_rate_high: float | None
    mean_score: float | None
    mean_score_low: float | None
    mean_score_high: float | None
    score_counts: dict[str, int]
    events: dict[str, Mean] | UnsetType = UNSET

    @property
    def score(self) -> Estimate:
        """The mean score with its interval."""
        return Estimate.of(self, "mean_score")

    def record(self) -> Record:
        """Return its single values as a row of a tidy table."""
        return {key: value for key, value in vars(self).items() if value is not UNSET and not isinstance(value, dict)}


@dataclass(kw_only=True)
class Pair:
    """The difference between two entrants' rates, in favour of `a`, and the verdict on it."""

    a: str
    b: str
    difference: float | None
    low: float
    high: float
    verdict: str

    @property
    def gap(self) -> Estimate:
        """The difference with its interval."""
        return Estimate(self.difference, self.low, self.high)


@dataclass(kw_only=True)
class Lead(Pair):
    """A pair of the best and the next best. If it is undecided, `games_to_settle` would probably decide it."""

    games_to_settle: int | None

    def as_pair(self) -> Pair:
        """Return it without `games_to_settle`."""
        return Pair(a=self.a, b=self.b, difference=self.difference, low=self.low, high=self.high, verdict=self.verdict)


@dataclass(kw_only=True)
class GameCounts:
    """How many games were played. The `void` ones are those of the `unfinished` that nobody won or lost."""

    games: int
    unfinished: int
    void: int | UnsetType = UNSET

    @property
    def void_games(self) -> int:
        """The void games. In version 1.0 every unfinished game was one."""
        return self.unfinished if self.void is UNSET else self.void

    @property
    def is_notably_unfinished(self) -> bool:
        """Whether so many games were unfinished that a finding must say so."""
        return self.unfinished > NOTABLY_UNFINISHED * self.games

    @property
    def unfinished_share(self) -> str:
        """The unfinished games as a percentage, in words."""
        return share(self.unfinished, self.games)

    @property
    def fate_of_unfinished(self) -> str:
        """How unfinished games count, as the end of a sentence."""
        if self.void_games:
            return "and count for nobody"
        return "where any player who was out first keeps the win, and those still in share the loss"


@dataclass(kw_only=True)
class CellResult(GameCounts, TableFields):
    """What was found at one table.

    `lead` is between the best two entrants. `leads` has one for each rate between the best two strategies, with the
    copies of a strategy taken together.
    """

    losses_matter: bool
    notes: list[str]
    stopped: str
    mean_length: float | None
    mean_length_low: float | None
    mean_length_high: float | None
    length_counts: dict[str, int]
    by: By = "win"
    lead: Lead | None
    leads: dict[str, Lead] = field(default_factory=dict)
    events: dict[str, Mean] | UnsetType = UNSET

    @property
    def performances(self) -> list[Performance]:
        """Each entrant's figures."""
        raise NotImplementedError

    @property
    def order_matters(self) -> bool:
        """Whether the fixed seating order may have counted as well as strategy."""
        return False

    @property
    def length(self) -> Estimate:
        """The mean length of a finished game, with its interval."""
        return Estimate.of(self, "mean_length")

    @property
    def measures(self) -> list[str]:
        """The rates to show, "win" or "loss", with the one that players care for first."""
        return ["loss", "win"] if self.losses_matter else ["win"]

    @property
    def games_needed(self) -> int:
        """The games that would probably settle the lead in the rate that it is judged by, or 0 if none are needed."""
        has_lead = self.by in self.leads and self.void_games < self.games
        return (self.leads[self.by].games_to_settle or 0) if has_lead else 0

    @property
    def all_alike(self) -> bool:
        """Whether every entrant is a copy of one strategy."""
        return len({(without_copy_number(each.strategy), each.spec) for each in self.performances}) == 1

    def records(self) -> dict[str, list[Record]]:
        """Return its tidy tables by name."""
        return {
            "summary": [{key: getattr(self, key) for key in _SUMMARY}],
            **self.own_records(),
            "scores": [
                {"strategy": each.strategy, "score": int(score), "count": count}
                for each in self.performances
                for score, count in each.score_counts.items()
            ],
            "lengths": [{"length": int(length), "count": count} for length, count in self.length_counts.items()],
            **(self._event_records() if self.events else {}),
        }

    def _event_records(self) -> dict[str, list[Record]]:
        def rows(holder: Performance | CellResult) -> list[Record]:
            return [{"event": name, **each.fields("mean")} for name, each in events_of(holder).items()]

        own = [{"strategy": each.strategy, **row} for each in self.performances for row in rows(each)]
        return {"events": rows(self), "entrant_events": own}

    def own_records(self) -> dict[str, list[Record]]:
        """Return the tidy tables that only a run or only a comparison has, with that of its entrants first."""
        raise NotImplementedError

    def rates_table(self, title: str) -> TextTable:
        """Return the text table of each entrant's rates."""
        columns = rate_columns(*self.measures)
        rows = [[each.strategy, *each.rate_cells(*self.measures)] for each in self.performances]
        if not self.losses_matter:
            columns += ["losses", "mean score"]
            for row, each in zip(rows, self.performances, strict=True):
                row += [format_percent(each.rate("loss")), format_estimate(each.score)]
        return TextTable(f"{title} (par is {self.par:.2%})", ["strategy", *columns], rows)

    def scores_table(self, units: Units) -> TextTable:
        """Return the text table of each entrant's mean score and quantiles."""
        rows = [[each.strategy, *_spread(each.score, each.score_counts)] for each in self.performances]
        return TextTable(f"Scores, in {units.score}", ["strategy", "mean", *_QUANTILES], rows)

    def lengths_table(self, units: Units) -> TextTable:
        """Return the text table of the mean length and its quantiles."""
        title = f"Length, in {units.length} ({self.unfinished:,} unfinished, {self.unfinished_share})"
        row = [f"{self.games - self.unfinished:,}", *_spread(self.length, self.length_counts)]
        return TextTable(title, ["games", "mean", *_QUANTILES], [row], 0)

    def events_tables(self) -> list[TextTable]:
        """Return the text table of events, if any were counted. Copies of one strategy get no columns of their own."""
        holders = {"all seats": events_of(self)}
        holders |= {} if self.all_alike else {each.strategy: events_of(each) for each in self.performances}
        rows = [[name, *(plus_or_minus(each[name]) for each in holders.values())] for name in events_of(self)]
        title = "Events in a finished game" + (", and in one seat of it" if not self.all_alike else "")
        return [TextTable(f"{title}, with 95% intervals", ["event", *holders], rows)] if rows else []

    def write_finding(self) -> str:
        """Return sentences that say what was found, and then what limits it."""
        if self.void_games == self.games:
            return f"No game finished: all {self.games:,} ran to the limit on length, so nobody is ahead."
        sentences = [self.lead_sentence(by) for by in self.measures if by in self.leads] or [self.when_all_alike()]
        if self.is_notably_unfinished:
            sentences.append(f"{self.unfinished_share} of games never finished, {self.fate_of_unfinished}.")
        if self.stopped == "cap":
            sentences.append(f"Play stopped at the cap of {counted(self.games, 'game')}, short of what was asked.")
        if self.leads and self.order_matters:
            sentences.append("A run keeps one seating order, which counts as well as strategy; compare seats fairly.")
        return " ".join(sentences)

    def when_all_alike(self) -> str:
        """Return the finding for a table at which everyone plays the same way."""
        return "Everyone plays the same way, so no strategy is ahead."

    def display_name(self, label: str, counting: bool = True) -> str:
        """Return a strategy's name for a sentence. Its copies are named together, and counted if `counting`."""
        spec = next(each.spec for each in self.performances if each.strategy == label)
        clones = sum(each.spec == spec for each in self.performances)
        if clones == 1:
            return label
        return without_copy_number(label) + (f" (the mean of its {clones} copies)" if counting else "")

    def lead_sentence(self, by: str) -> str:
        """Return the sentence that says how far the best strategy is ahead in this rate."""
        lead = self.leads[by]
        one, other = self.display_name(lead.a), self.display_name(lead.b)
        if lead.difference is None:
            return f"{other} never had a seat, so nothing can be said yet: play more games."
        points, span = format_estimate(lead.gap, 100), f"(95% interval {format_interval(lead.gap, 100)})"
        does_better = "wins more often" if by == "win" else "loses less often"
        if lead.verdict == "better" and not self.losses_matter:
            return f"{one} is ahead of {other} by {points} points of win rate {span}."
        if lead.verdict == "better":
            return f"{one} {does_better} than {other}, by {points} points {span}."
        gap = f"the gap is {points} points {span}" if float(points) else f"there is no gap to see {span}"
        if lead.verdict == "even":
            return f"{one} and {other} are even in {PLURALS[by]}: {gap}."
        return (
            f"These games do not show whether {one} {does_better} than {other}: {gap}. "
            f"If that is the truth, about {lead.games_to_settle:,} games would settle it. " + how_to_settle(by, self.by)
        )


def events_of(holder: Performance | CellResult) -> dict[str, Estimate]:
    """Return the mean of each event by name, or nothing if events were not counted."""
    return {name: each.estimate for name, each in (holder.events or {}).items()}


def _spread(mean: Estimate, counts: Mapping[str, int]) -> list[str]:
    values = pooled([counts])
    quantiles = [f"{quantile(values, part):,}" if values else MISSING for part in _QUANTILES.values()]
    return [format_estimate(mean), *quantiles]


@dataclass(kw_only=True)
class CellDocument(CellResult, TableDocument):
    """The document of a command with a single cell."""

    columns_when_empty = COLUMNS_OF_COUNTS

    def labels(self) -> list[str]:
        return [each.strategy for each in self.performances]

    def specs(self) -> list[str]:
        return [each.spec for each in self.performances]

    def setup_notes(self) -> list[str]:
        return self.notes

    def closing_lines(self) -> list[str]:
        return settling_lines(self.saved, [self.games_needed], self.stopped == "cap")


@dataclass(kw_only=True)
class StrategyFields:
    """A strategy's label, and its SPEC with every parameter."""

    strategy: str
    spec: str


@dataclass(kw_only=True)
class OneAgainstMany(HasRates, GameCounts):
    """How one player did when every other seat had another strategy."""

    win_rate: float
    win_rate_low: float
    win_rate_high: float
    loss_rate: float
    loss_rate_low: float
    loss_rate_high: float


def one_against_many_table(
    title: str, heading: str, results: Sequence[tuple[str, OneAgainstMany]], by: By
) -> TextTable:
    """Return a text table with a row for each labelled result, and the rate `by` first."""
    measures = ["win", "loss"] if by == "win" else ["loss", "win"]
    columns = [heading, *rate_columns(*measures), "unfinished"]
    rows = [[label, *each.rate_cells(*measures), each.unfinished_share] for label, each in results]
    if not any(each.unfinished for _, each in results):
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    return TextTable(title, columns, rows)


def with_void_last(records: list[Record]) -> list[Record]:
    """Return the rows with `void` as their last column, so that the columns of version 1.0 keep their places."""
    return [dict(sorted(each.items(), key=lambda item: item[0] == "void")) for each in records]
