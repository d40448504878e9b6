"""What the study's template uses to find figures in the results, and to write them."""

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from simulator.statistics.intervals import ALPHA, wilson

Fields = dict[str, Any]


class Figure(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """0 unless the interval leaves out 0."""
        return (self.low > 0) - (self.high < 0)


def cell(sweep: Fields, *values: object) -> Fields:
    return next(each for each in sweep["cells"] if tuple(each["at"].values()) == values)


def of(fields: Fields, name: str = "win_rate") -> Figure:
    return Figure(*(fields[name + end] or 0.0 for end in ("", "_low", "_high")))


def ranged(fields: Fields, name: str = "difference") -> Figure:
    """A figure whose interval is simply `low` and `high`."""
    return Figure(*(fields[key] or 0.0 for key in (name, "low", "high")))


def who(trial: Fields, label: str, name: str = "win_rate") -> Figure:
    return of(next(each for each in trial.get("ranking") or trial["entrants"] if each["strategy"] == label), name)


def first(run: Fields, name: str = "win_rate") -> Figure:
    return of(run["entrants"][0], name)


def matchup(comparison: Fields, label: str, against: str, name: str = "win_rate") -> Figure:
    return of(next(m for m in comparison["matchups"] if (m["strategy"], m["against"]) == (label, against)), name)


def worst_rival(comparison: Fields, label: str, name: str = "win_rate") -> str:
    own = [each for each in comparison["matchups"] if each["strategy"] == label]
    return (min if name == "win_rate" else max)(own, key=lambda each: each[name])["against"]


def measure(at: Fields, name: str) -> Figure:
    return ranged(at["measures"][name], "value")


def change(effect: Fields, at: Fields, name: str) -> Figure:
    return ranged(next(each for each in effect["effects"] if (each["at"], each["measure"]) == (at["at"], name)))


def less(one: Figure, other: Figure) -> Figure:
    """A difference whose interval adds both widths, which holds however the two figures are related."""
    return Figure(one.value - other.value, one.low - other.high, one.high - other.low)


def scaled(figure: Figure, factor: float) -> Figure:
    return Figure(factor * figure.value, *sorted((factor * figure.low, factor * figure.high)))


def proportion(part: int, whole: int) -> Figure:
    return Figure(*wilson(part / whole, whole, ALPHA)) if whole else Figure(0, 0, 1)


def share_between(counts: dict[str, int], least: int, most: float = math.inf) -> Figure:
    """The share of finished games with a value in this range."""
    return proportion(sum(n for value, n in counts.items() if least <= int(value) <= most), sum(counts.values()))


def head_start(sweep: Fields, floor: float = 0.5) -> Figure:
    """How many seconds slower the first player may be and still win par, read between the two nearest cells."""
    cells = [each for each in sweep["cells"] if each["rules"]["reaction_floor"] == floor]
    delays = [each["at"]["1.reaction"] - cells[0]["at"]["1.reaction"] for each in cells]

    def crossing(end: int) -> float:
        edges = [first(each)[end] - 1 / each["players"] for each in cells]
        for (early, above), (late, below) in itertools.pairwise(zip(delays, edges, strict=True)):
            if above > 0 >= below:
                return early + (late - early) * above / (above - below)
        return delays[-1] if edges[0] > 0 else 0.0

    return Figure(*map(crossing, range(3)))


class Margins:
    """Writes figures without their intervals, and then one margin that covers all of a table's or a paragraph's."""

    def __init__(self) -> None:
        self.widest: dict[str, float] = {}

    def number(self, figure: Figure, digits: int = 1, unit: str = "", scale: float = 1, sign: str = "") -> str:
        reach = scale * max(figure.value - figure.low, figure.high - figure.value)
        self.widest[unit] = max(self.widest.get(unit, 0.0), reach)
        return f"{scale * figure.value:{sign}z,.{digits}f}"

    def points(self, figure: Figure, digits: int = 1) -> str:
        return self.number(figure, digits, "points", 100)

    def percent(self, figure: Figure, digits: int = 1) -> str:
        return self.points(figure, digits) + "%"

    def signed(self, figure: Figure, digits: int = 1, unit: str = "points", scale: float = 100) -> str:
        """In brackets if it may be 0."""
        text = self.number(figure, digits, unit, scale, "+")
        return text if figure.sign else f"({text})"

    def margin(self) -> str:
        reaches = [f"±{_rounded_up(reach)} {unit}".strip() for unit, reach in self.widest.items()]
        self.widest.clear()
        return f"<sub>Margin: {'; '.join(reaches)}.</sub>"

    def helpers(self) -> list[Callable[..., str]]:
        return [self.number, self.points, self.percent, self.signed, self.margin]


def _rounded_up(reach: float) -> str:
    digits = max(0, -math.floor(math.log10(reach))) + (1 <= reach < 10) if reach else 0
    return f"{math.ceil(reach * 10**digits) / 10**digits:,.{digits}f}"


HELPERS = (
    *(cell, of, ranged, who, first, matchup, worst_rival, measure, change),
    *(less, scaled, proportion, share_between, head_start),
)
