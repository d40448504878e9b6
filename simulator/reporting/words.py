"""Figures in words, the same on the terminal, in plots and on pages."""

import math
import re
import textwrap
from collections.abc import Mapping, Sequence

from simulator.inputs.text import format_value
from simulator.inputs.text import shell_line as shell_line
from simulator.statistics.intervals import Estimate

MISSING = "-"
_BREAKS = re.compile(r"(\s+|[^\s,:]*[,:](?!\d))")  # a SPEC breaks after a colon or a comma


def decimals_for(low: float, high: float) -> int:
    """Enough decimals to tell the ends of an interval apart."""
    return 2 if high <= low else min(8, max(2, math.ceil(-math.log10(high - low))))


def format_estimate(estimate: Estimate, scale: float = 1, unit: str = "") -> str:
    """A rate or a mean, to the precision of its interval."""
    value, low, high = estimate
    if value is None or low is None or high is None:
        return MISSING
    return f"{value * scale:z,.{decimals_for(low * scale, high * scale)}f}{unit}"


def format_interval(estimate: Estimate, scale: float = 1) -> str:
    _, low, high = estimate
    if low is None or high is None:
        return MISSING
    digits = decimals_for(low * scale, high * scale)
    return f"{low * scale:,.{digits}f} to {high * scale:,.{digits}f}"


def format_percent(estimate: Estimate) -> str:
    return format_estimate(estimate, 100, "%")


def plus_or_minus(estimate: Estimate, scale: float = 1, sign: str = "") -> str:
    """A figure with the wider side of its interval, where there is no room for both ends."""
    value, low, high = estimate
    if value is None or low is None or high is None:
        return MISSING
    half = scale * max(value - low, high - value)
    digits = 1 if half >= 0.1 else 2 if half >= 0.01 else 3
    return f"{scale * value:{sign}z,.{digits}f} ±{max(half, 10**-digits):.{digits}f}"


def share(part: int, whole: int) -> str:
    """A percentage that is never rounded to all or nothing."""
    if part in (0, whole):
        return f"{part / whole:.0%}"
    return "<0.01%" if part / whole < 1e-4 else ">99.99%" if part / whole > 0.9999 else f"{part / whole:.2%}"


def cell_name(at: Mapping[str, object]) -> str:
    """A cell of a sweep."""
    return ", ".join(f"{axis}={format_value(value)}" for axis, value in at.items())


def joined(words: Sequence[str], last: str = "and") -> str:
    """A, B and C."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def wrapped(text: str, width: int, break_long_words: bool = True) -> list[str]:
    """The lines of a label, which may be a long SPEC."""
    wrapper = textwrap.TextWrapper(width, break_long_words=break_long_words)
    wrapper.wordsep_re = _BREAKS
    return wrapper.wrap(text)


def without_copy_number(label: str) -> str:
    """The SPEC that a label such as `lowest #2` stands for."""
    return re.sub(r" #\d+$", "", label)
