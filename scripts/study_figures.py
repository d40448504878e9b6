"""Functions with which the study's template finds figures in the results and formats them."""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

Fields = dict[str, Any]


class Figure(NamedTuple):
    """An estimate and its interval."""

    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """The sign of the whole interval, or 0 if it includes 0."""
        return (self.low > 0) - (self.high < 0)


def cell(sweep: Fields, *values: object) -> Fields:
    """Return the cell of a sweep or an effect whose axes have these values."""
    return next(each for each in sweep["cells"] if tuple(each["at"].values()) == values)


def figure_of(fields: Fields, name: str = "win_rate") -> Figure:
    """Return the figure in the fields NAME, NAME_low and NAME_high."""
    return Figure(*(fields[name + end] or 0.0 for end in ("", "_low", "_high")))


def figure_with_bounds(fields: Fields, name: str = "difference") -> Figure:
    """Return the figure in the fields NAME, `low` and `high`."""
    return Figure(*(fields[key] or 0.0 for key in (name, "low", "high")))


def strategy_figure(fields: Fields, label: str, name: str = "win_rate") -> Figure:
    """Return a figure of the strategy with this label, in a run or a comparison."""
    return figure_of(
        next(each for each in fields.get("ranking") or fields["entrants"] if each["strategy"] == label), name
    )


def first_entrant(run: Fields, name: str = "win_rate") -> Figure:
    """Return a figure of a run's first entrant."""
    return figure_of(run["entrants"][0], name)


def matchup(comparison: Fields, label: str, against: str, name: str = "win_rate") -> Figure:
    """Return a figure of one strategy against a table of another."""
    return figure_of(next(m for m in comparison["matchups"] if (m["strategy"], m["against"]) == (label, against)), name)


def worst_rival(comparison: Fields, label: str, name: str = "win_rate") -> str:
    """Return the label of the strategy against which this one does worst."""
    own = [each for each in comparison["matchups"] if each["strategy"] == label]
    return (min if name == "win_rate" else max)(own, key=lambda each: each[name])["against"]


def measure(at: Fields, name: str) -> Figure:
    """Return a measure of one of an effect's cells."""
    return figure_with_bounds(at["measures"][name], "value")


def change(effect: Fields, at: Fields, name: str) -> Figure:
    """Return the change in a measure from an effect's first cell to the cell `at`."""
    return figure_with_bounds(
        next(each for each in effect["effects"] if (each["at"], each["measure"]) == (at["at"], name))
    )


def difference(one: Figure, other: Figure) -> Figure:
    """Return `one` less `other`. The interval adds both widths, so it holds however the two are correlated."""
    return Figure(one.value - other.value, one.low - other.high, one.high - other.low)


def scaled(figure: Figure, factor: float) -> Figure:
    """Return a figure times a factor."""
    return Figure(factor * figure.value, *sorted((factor * figure.low, factor * figure.high)))


def clear_leads(sweep: Fields, label: str) -> int:
    """Return the number of a sweep's cells in which a strategy is clearly first."""
    return sum((each["lead"]["a"], each["lead"]["verdict"]) == (label, "better") for each in sweep["cells"])


def head_start(sweep: Fields, floor: float = 0.5) -> Figure:
    """Return how many seconds slower the first player may be and still win par, interpolated between cells."""
    cells = [each for each in sweep["cells"] if each["rules"]["reaction_floor"] == floor]
    delays = [each["at"]["1.reaction"] - cells[0]["at"]["1.reaction"] for each in cells]

    def crossing(end: int) -> float:
        edges = [first_entrant(each)[end] - 1 / each["players"] for each in cells]
        for (early, above), (late, below) in itertools.pairwise(zip(delays, edges, strict=True)):
            if above > 0 >= below:
                return early + (late - early) * above / (above - below)
        return delays[-1] if edges[0] > 0 else 0.0

    return Figure(*map(crossing, range(3)))


class Margins:
    """A formatter that omits intervals, and then gives one margin that covers all figures of a table or a paragraph."""

    def __init__(self) -> None:
        self.widest: dict[str, float] = {}

    def number(self, figure: Figure, digits: int = 1, unit: str = "", scale: float = 1, sign: str = "") -> str:
        """Format a figure's value, and count its interval towards the next margin."""
        half_width = scale * max(figure.value - figure.low, figure.high - figure.value)
        self.widest[unit] = max(self.widest.get(unit, 0.0), half_width)
        return f"{scale * figure.value:{sign}z,.{digits}f}"

    def points(self, figure: Figure, digits: int = 1) -> str:
        """Format a rate in percentage points."""
        return self.number(figure, digits, "points", 100)

    def percent(self, figure: Figure, digits: int = 1) -> str:
        """Format a rate as a percentage."""
        return self.points(figure, digits) + "%"

    def signed(self, figure: Figure, digits: int = 1, unit: str = "points", scale: float = 100) -> str:
        """Format a difference with its sign, in brackets if its interval includes 0."""
        text = self.number(figure, digits, unit, scale, "+")
        return text if figure.sign else f"({text})"

    def margin(self) -> str:
        """Return the widest half-interval in each unit since the last call, as a footnote."""
        margins = [f"±{_rounded_up(half_width)} {unit}".strip() for unit, half_width in self.widest.items()]
        self.widest.clear()
        return f"<sub>Margin: {'; '.join(margins)}.</sub>"

    def helpers(self) -> list[Callable[..., str]]:
        """Return the methods that the template calls."""
        return [self.number, self.points, self.percent, self.signed, self.margin]


def _rounded_up(half_width: float) -> str:
    digits = max(0, -math.floor(math.log10(half_width))) + (1 <= half_width < 10) if half_width else 0
    return f"{math.ceil(half_width * 10**digits) / 10**digits:,.{digits}f}"


HELPERS = (
    *(cell, figure_of, figure_with_bounds, strategy_figure, first_entrant, matchup, worst_rival),
    *(measure, change, difference, scaled, clear_leads, head_start),
)
