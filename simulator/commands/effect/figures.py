"""The figures of `effect`: each cell's measures, and their changes from the first cell."""

from dataclasses import dataclass, field
from itertools import groupby

from msgspec import UNSET, UnsetType

from simulator.inputs.options import Value
from simulator.reporting.axes import AxisDocument
from simulator.reporting.documents import TableFields
from simulator.reporting.words import MISSING
from simulator.statistics.intervals import Estimate
from simulator.statistics.measure_names import PERCENTILES, RATES, rate_name


@dataclass
class Figure:
    """A measure's value, with its interval."""

    value: float | None
    low: float | None
    high: float | None

    @property
    def estimate(self) -> Estimate:
        """The value with its interval."""
        return Estimate(self.value, self.low, self.high)


@dataclass(kw_only=True)
class MeasuredCell(TableFields):
    """The measures of one cell. `withheld` are those whose change unfinished games would distort."""

    at: dict[str, Value]
    games: int
    expert_games: int
    seats_by: str
    notes: list[str]
    expert_notes: list[str]
    measures: dict[str, Figure]
    networks: dict[str, str] | UnsetType = UNSET
    expert_unfinished: float | UnsetType | None = UNSET
    withheld: list[str] | UnsetType = UNSET
    stopped: str = "games"
    length_counts: dict[str, int] | UnsetType = UNSET
    score_counts: dict[str, int] | UnsetType = UNSET

    @property
    def span(self) -> str:
        """The lengths from the 10th to the 90th percentile, in words."""
        ends = (self.measures[name].value for name in PERCENTILES)
        return " to ".join(dict.fromkeys(MISSING if end is None else f"{end:,.0f}" for end in ends))

    def value(self, measure: str) -> float:
        """Return a measure's value, or 0 if it has none."""
        return self.measures[measure].value or 0.0

    @property
    def unfinished(self) -> float:
        """The share of its games that did not finish."""
        return self.value("unfinished")


@dataclass
class Change:
    """How one measure differs between the cell `at` and the first cell."""

    at: dict[str, Value]
    measure: str
    difference: float | None
    low: float | None
    high: float | None
    verdict: str

    @property
    def is_decided(self) -> bool:
        """Whether its interval excludes zero."""
        return self.verdict != "undecided"


Changes = dict[str, Change]  # of one cell, by measure


@dataclass(kw_only=True)
class EffectFigures(AxisDocument):
    """The fields of `effect`.

    Attributes:
        meanings: What each event counts.
        derived: The names of the percentiles of length and of the events' rates. Version 1.1 had none.
            Their rows come last, in `effects` and in the tidy tables, so that the others keep their released places.
    """

    strategy: str
    expert: str | None
    meanings: dict[str, str]
    cells: list[MeasuredCell]
    effects: list[Change]
    derived: list[str] = field(default_factory=list)

    @property
    def first(self) -> MeasuredCell:
        """The cell with which the others are compared."""
        return self.cells[0]

    def changes(self) -> list[tuple[MeasuredCell, Changes]]:
        """Return each cell after the first, with its changes."""
        later: list[tuple[MeasuredCell, Changes]] = [(cell, {}) for cell in self.cells[1:]]
        for _, group in groupby(self.effects, key=lambda change: change.measure in self.derived):
            changes = list(group)
            for place, change in enumerate(changes):
                later[place * len(later) // len(changes)][1][change.measure] = change
        return later

    @property
    def never_seen(self) -> list[str]:
        """What happened in no cell, which tables and plots leave out."""
        countable = ("unfinished", *self.meanings)
        return [name for name in countable if all(cell.measures[name].value == 0 for cell in self.cells)]

    @property
    def lengths(self) -> list[str]:
        """The measures of length."""
        return ["length", *(name for name in PERCENTILES if name in self.derived)]

    @property
    def shares(self) -> list[str]:
        """The measures to show that are shares of the games."""
        never_seen = self.never_seen
        return [name for name in RATES if name in self.first.measures and name not in never_seen]

    @property
    def events(self) -> list[str]:
        """The events to show."""
        left_out = (*self.never_seen, "length", *RATES)
        return [name for name in self.meanings if name not in left_out]

    @property
    def event_rates(self) -> dict[str, str]:
        """The event of each rate to show, by the rate's name."""
        return {rate_name(event, self.units.length): event for event in self.events if self.derived}

    @property
    def step(self) -> str:
        """One unit of a game's length, such as "turn"."""
        return self.units.length.removesuffix("s")


def spaced(measure: str) -> str:
    """Return a measure's name in words."""
    return (
        f"length, {PERCENTILES[measure] * 100:.0f}th percentile"
        if measure in PERCENTILES
        else measure.replace("_", " ")
    )
