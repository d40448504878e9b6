"""The figures of `balance`, and how each is written."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from simulator.commands.effect.figures import Figure, spaced
from simulator.inputs.options import Value
from simulator.reporting.axes import Skipped
from simulator.reporting.documents import GameDocument, TableFields
from simulator.reporting.words import MISSING, cell_name, decimals_for_change
from simulator.statistics.criteria import Criteria, Objective, Requirement, Verdict
from simulator.statistics.measure_names import PERCENTILES, RATES


@dataclass(kw_only=True)
class JudgedTable:
    """A candidate, with the verdict on it.

    Attributes:
        games: All the games that were spent on it.
        fresh: Whether it was a finalist, so that its figures are from deals that had no part in choosing it.
        sample_games: The games behind its figures, for each strategy. `expert_games` are those behind its skill.
        verdicts: The verdict on each requirement, by measure.
        measures: Of several strategies, each is that of the one that does worst. `by_strategy` then has them all.
    """

    at: dict[str, Value]
    games: int
    verdict: Verdict
    fresh: bool
    sample_games: int
    expert_games: int
    verdicts: dict[str, Verdict]
    measures: dict[str, Figure]
    by_strategy: list[dict[str, Figure]]

    def with_verdict(self, verdict: Verdict) -> list[str]:
        """Return the measures on which it has this verdict."""
        return [name for name, each in self.verdicts.items() if each == verdict]


@dataclass
class Lever:
    """What one value of an axis does to a measure: the mean of its tables, less the mean over the axis's values."""

    axis: str
    value: Value
    measure: str
    difference: float | None
    low: float | None
    high: float | None

    @property
    def is_decided(self) -> bool:
        """Whether its interval excludes zero."""
        return (self.low or 0) > 0 or (self.high or 0) < 0


@dataclass(kw_only=True)
class Spread:
    """The first candidate, with one strategy in every seat. `within` is the share of games of the required length."""

    strategy: str
    is_expert: bool
    games: int
    within: Figure | None
    measures: dict[str, Figure]
    length_counts: dict[str, int]


@dataclass(kw_only=True)
class BalanceFigures(GameDocument):
    """The fields of `balance`.

    Attributes:
        stopped: "decided", or "budget" if that ran out first.
        combinations: The number of tables along the axes. They were `searched` if they were too many to list.
        first: The first candidate's table config.
        rivals: The tables that may yet meet the requirements, and beat the best by more than the margin.
        regret_bound: The most by which any other candidate that meets the requirements may beat the best, rivals too.
    """

    best: dict[str, Value] | None
    games: int
    budget: int
    stopped: str
    requirements: list[Requirement]
    objective: Objective | None
    margin: float
    strategies: list[str]
    expert: str | None
    axes: list[str]
    combinations: int
    searched: bool
    first: TableFields
    spreads: list[Spread]
    rivals: list[dict[str, Value]]
    regret_bound: float | None
    candidates: list[JudgedTable]
    levers: list[Lever]
    skipped: list[Skipped]

    @property
    def criteria(self) -> Criteria:
        """What was asked for."""
        return Criteria(tuple(self.requirements), self.objective, self.margin)

    @property
    def verdict_counts(self) -> Counter[str]:
        """How many candidates have each verdict."""
        return Counter(each.verdict for each in self.candidates)

    def requirement_on(self, measure: str) -> Requirement | None:
        """Return the requirement on a measure, if there is one."""
        return next((each for each in self.requirements if each.measure == measure), None)

    def label_of(self, measure: str) -> str:
        """Return a measure's name with its unit, for the axis of a plot."""
        is_length = measure == "length" or measure in PERCENTILES
        unit = "percent" if measure == "unfinished" else "points" if measure in RATES else ""
        return spaced(measure) + (f", in {unit or self.units.length}" if unit or is_length else "")


def changes_from(table: JudgedTable, at: Mapping[str, Value]) -> str:
    """Return the values of `at` that differ from a table's, as in "hand_size=4"."""
    return cell_name({axis: value for axis, value in at.items() if value != table.at[axis]})


def scale_of(measure: str) -> int:
    """Return the factor by which a measure is shown: shares are in percent."""
    return 100 if measure in RATES else 1


def range_in_words(requirement: Requirement) -> str:
    """Return a requirement's range, as in "60 to 80" or "at most 1%"."""
    name = requirement.measure
    low, high = (f"{end * scale_of(name):,.10g}{_unit_of(name)}" for end in requirement.ends)
    if requirement.low is None:
        return f"at most {high}"
    return f"at least {low}" if requirement.high is None else f"{low} to {high}"


def written(measure: str, figure: Figure, sign: str = "") -> tuple[str, str]:
    """Return a figure's value and its interval, rounded to the interval's width."""
    if figure.value is None or figure.low is None or figure.high is None:
        return MISSING, MISSING
    value, low, high = (scale_of(measure) * each for each in figure.estimate if each is not None)
    digits, unit = decimals_for_change(0, high - low, 6), _unit_of(measure)
    digits = 0 if measure in PERCENTILES and not sign else digits
    return f"{value:{sign}z,.{digits}f}{unit}", f"{low:z,.{digits}f} to {high:z,.{digits}f}{unit}"


def _unit_of(measure: str) -> str:
    return "%" if measure in RATES else ""
