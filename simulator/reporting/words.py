"""Formatting figures and names, in the same way on the terminal, in plots and on pages."""

import math
import re
import textwrap
from collections.abc import Mapping, Sequence

from simulator.inputs.text import format_value
from simulator.statistics.intervals import Estimate

MISSING = "-"
_BREAKS = re.compile(r"(\s+|[^\s,:]*[,:](?!\d))")  # a SPEC breaks after a colon or a comma


def decimals_for(low: float, high: float) -> int:
    """Return enough decimals to tell the ends of an interval apart."""
    return 2 if high <= low else min(8, max(2, math.ceil(-math.log10(high - low))))


def decimals_for_change(low: float, high: float, most: int = 8) -> int:
    """Return enough decimals to tell the ends of a difference's interval apart, and from zero if it excludes that."""
    finest = min(high - low, abs(low), abs(high)) if low * high > 0 else high - low
    return min(most, max(1, math.ceil(-math.log10(finest / 2)))) if finest else 1


def format_estimate(estimate: Estimate, scale: float = 1, unit: str = "") -> str:
    """Return a rate or a mean, rounded to the precision of its interval."""
    value, low, high = estimate
    if value is None or low is None or high is None:
        return MISSING
    return f"{value * scale:z,.{decimals_for(low * scale, high * scale)}f}{unit}"


def format_interval(estimate: Estimate, scale: float = 1) -> str:
    """Return an estimate's interval as "LOW to HIGH"."""
    _, low, high = estimate
    if low is None or high is None:
        return MISSING
    digits = decimals_for(low * scale, high * scale)
    return f"{low * scale:,.{digits}f} to {high * scale:,.{digits}f}"


def format_percent(estimate: Estimate) -> str:
    """Return a rate as a percentage, rounded to the precision of its interval."""
    return format_estimate(estimate, 100, "%")


def plus_or_minus(estimate: Estimate, scale: float = 1, sign: str = "", most_decimals: int = 3) -> str:
    """Return "VALUE ±HALF" with the wider side of the interval, for where there is no room for both ends."""
    if estimate.value is None or estimate.half_width is None:
        return MISSING
    half = max(scale * estimate.half_width, 10**-most_decimals)
    digits = max(1, math.ceil(-math.log10(half)))
    return f"{scale * estimate.value:{sign}z,.{digits}f} ±{half:.{digits}f}"


def share(part: int, whole: int) -> str:
    """Return a percentage that is never rounded to all or nothing."""
    if part in (0, whole):
        return f"{part / whole:.0%}"
    return "<0.01%" if part / whole < 1e-4 else ">99.99%" if part / whole > 0.9999 else f"{part / whole:.2%}"


def cell_name(at: Mapping[str, object]) -> str:
    """Return a cell's values on the axes, as in "decks=2, players=3"."""
    return ", ".join(f"{axis}={format_value(value)}" for axis, value in at.items())


def joined(words: Sequence[str], last: str = "and") -> str:
    """Return the words as "A, B and C"."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def wrapped(text: str, width: int, break_long_words: bool = True) -> list[str]:
    """Return the lines of a label. A long SPEC may break after a colon or a comma."""
    wrapper = textwrap.TextWrapper(width, break_long_words=break_long_words)
    wrapper.wordsep_re = _BREAKS
    return wrapper.wrap(text)


def without_copy_number(label: str) -> str:
    """Return the SPEC that a label such as `lowest #2` stands for."""
    return re.sub(r" #\d+$", "", label)


def title_of(game: str) -> str:
    """Return a game's name as it starts a headline."""
    return game.replace("_", " ").capitalize()
