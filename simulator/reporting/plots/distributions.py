"""Scores and lengths along an axis, as ridgelines of histograms, in a panel for each value of the other axes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from simulator.inputs.text import counted, format_value
from simulator.reporting.axes import AxisDocument
from simulator.reporting.cells import NOTABLY_UNFINISHED
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.bins import Bins, tail_note
from simulator.reporting.plots.style import (
    FAINT,
    MOST_PANELS,
    MOST_STRATEGIES,
    PLAIN,
    Plot,
    Style,
    Styles,
    add_legend,
    first_of,
    grid_of,
    label_text,
    legend_height,
    new_plot,
    panels,
)
from simulator.statistics.quantiles import Counts, pooled, quantile

WHOLE_TABLE = ""  # the label of a distribution that is no strategy's

_MOST_ROWS = 16  # in a panel
_ROWS_ON_A_PAGE = 36  # down all panels
_MARKED = (0.1, 0.5, 0.9)
_SPIKE, _FEWEST_BESIDE_A_SPIKE = 3, 10  # times as often as any other value; other values
# In inches: the histograms of all rows together, the limits for those of one row, and the room below them.
_ALL_RIDGES, _LOWEST_RIDGE, _HIGHEST_RIDGE, _BAR, _GAP = 2.4, 0.34, 0.95, 0.07, 0.12


@dataclass(frozen=True)
class Quantity:
    """What one plot shows. `of_cell` gives a cell's counts for each strategy, or for the WHOLE_TABLE."""

    name: str
    title: str
    label: str
    of_cell: Callable[[Any], Mapping[str, Counts]]


@dataclass(frozen=True)
class _Row:
    """One value of the axis in one panel. `note` says what its distributions leave out."""

    value: str
    distributions: Mapping[str, Counts]
    note: str


@dataclass(frozen=True)
class _Scales:
    """What all rows of a plot share.

    Attributes:
        styles: The style of each distribution that is drawn, by its label.
        height: The height of a row's tallest bar, in inches.
        spike: The largest share of the least value, if that value would dwarf all others and so stands apart, or 0.
    """

    styles: Mapping[str, Style]
    bins: Bins
    height: float
    spike: float

    @property
    def pitch(self) -> float:
        """The inches from one row to the next."""
        return self.height + _BAR * len(self.styles) + _GAP


def distribution_plotters(
    document: AxisDocument,
    styles: Styles,
    lengths: Callable[[Any], Counts],
    scores: Callable[[Any], Mapping[str, Counts]],
) -> Plotters:
    """Return how to draw the scores and the lengths along each axis, given how to find a cell's counts of them."""
    if not any(map(lengths, document.cells)):
        return {}
    units = document.units
    quantities = [
        Quantity("scores", "Scores", f"a seat's score, in {units.score}", scores),
        Quantity(
            "lengths", "Lengths of games", f"length, in {units.length}", lambda cell: {WHOLE_TABLE: lengths(cell)}
        ),
    ]
    return {
        f"{quantity.name}-by-{name}": partial(_along, document, axis, quantity, styles)
        for name, axis in document.plotted_axes().items()
        for quantity in quantities
    }


def _along(document: AxisDocument, axis: str, quantity: Quantity, styles: Styles) -> Plot:
    values, by_panel = document.values_on(axis), document.cells_along(axis)
    shown = [values[place] for place in np.linspace(0, len(values) - 1, min(len(values), _MOST_ROWS), dtype=int)]
    names = list(by_panel)[: min(MOST_PANELS, 3 * (_ROWS_ON_A_PAGE // len(shown)))]
    rows = {name: _rows(document, by_panel[name], axis, shown, quantity) for name in names}
    labelled = [each for own in rows.values() for row in own for each in row.distributions.items()]
    labels = list(dict.fromkeys(label for label, _ in labelled))
    drawn = {label: styles.get(label, PLAIN) for label in labels[:MOST_STRATEGIES]}
    distributions = [counts for label, counts in labelled if label in drawn]
    bins = Bins.covering(distributions or [{0: 1}], may_be_logarithmic=quantity.name == "lengths")
    down, across = grid_of(len(names))
    height = min(_HIGHEST_RIDGE, max(_LOWEST_RIDGE, _ALL_RIDGES / (len(shown) * down)))
    scales = _Scales(drawn, bins, height, _spike(distributions, bins))

    subtitle = (
        f"{document.describe_table()}: {counted(sum(cell.games for cell in document.cells), 'game')}, seed "
        f"{document.seed}. Each row of finished games is scaled to its tallest bar. "
        "Below it are the middle 80% and the median."
    )
    if scales.spike:
        subtitle += f" The stems at {bins.least} have a scale of their own, on which the tallest is {scales.spike:.0%}."
    subtitle += tail_note(distributions, bins.most) + first_of(names, by_panel, "panels")
    subtitle += first_of(drawn, labels, "strategies")
    subtitle += f" It shows {len(shown)} of {len(values)} values." if shown != values else ""
    in_legend = list(drawn) if len(drawn) > 1 else []
    panel_height = len(shown) * scales.pitch + (0.45 if len(by_panel) > 1 else 0.2)
    whose = "".join(f" of {label}" for label in drawn if label != WHOLE_TABLE and not in_legend)
    title = f"{quantity.title}{whose} by {document.axis_name(axis)}"
    plot = new_plot(title, subtitle, 0.6 + down * panel_height + legend_height(in_legend))
    for axes, name in zip(panels(plot, len(names)), names, strict=True):
        _panel(axes, rows[name], scales, has_figures=len(drawn) == 1 and across < 3)
        axes.set_title(label_text(name, 32, 3), size=9)
    plot.supylabel(label_text(document.axis_name(axis)), size=10)
    for axes in plot.axes[len(names) - across : len(names)]:
        axes.set_xlabel(quantity.label + (" (log scale)" if bins.is_logarithmic else ""), size=9)
    marks = {label: Line2D([], [], color=drawn[label].colour, marker=drawn[label].marker) for label in in_legend}
    add_legend(plot, marks)
    return plot


def _rows(
    document: AxisDocument, cells: Sequence[Any], axis: str, values: Sequence[Any], quantity: Quantity
) -> list[_Row]:
    """Return a panel's row for each value. A distribution without a finished game is left out."""
    rows = {value: _Row(format_value(value), {}, "skipped") for value in values}
    for cell in (cell for cell in cells if cell.at[axis] in rows):
        distributions = {label: counts for label, counts in quantity.of_cell(cell).items() if counts}
        share = document.unfinished_in(cell)
        note = f"{share:.1%} unfinished" if share >= NOTABLY_UNFINISHED else ""
        rows[cell.at[axis]] = _Row(format_value(cell.at[axis]), distributions, note if share < 1 else "none finished")
    return list(rows.values())


def _spike(distributions: Sequence[Counts], bins: Bins) -> float:
    """Return the largest share of the least value, such as the winners' score of 0, if it dwarfs all others, or 0."""
    least, *others = [*pooled(distributions).values()] or [0]
    if len(others) < _FEWEST_BESIDE_A_SPIKE or least < _SPIKE * max(others):
        return 0.0
    return max(counts.get(bins.least, 0) / sum(counts.values()) for counts in distributions)


def _panel(axes: Axes, rows: Sequence[_Row], scales: _Scales, has_figures: bool) -> None:
    """Draw the rows from the top down. Heights are in inches at the plot's natural size."""
    _set_x_scale(axes, scales)
    bases = [-(scales.height + number * scales.pitch) for number in range(len(rows))]
    for row, base in zip(rows, bases, strict=True):
        axes.axhline(base, color="#bbbbbb", linewidth=0.6, zorder=1)
        if drawn := {label: row.distributions[label] for label in scales.styles if label in row.distributions}:
            _histograms(axes, drawn, scales, base, scales.height * (0.75 if row.note else 1))
            _marks(axes, drawn, scales, base)
        if row.note:
            _add_note(axes, row, base + scales.height)
    middles = [base + scales.height / 3 for base in bases]
    axes.set_yticks(middles, [label_text(row.value, 16, 2) for row in rows])
    axes.set_ylim(-len(rows) * scales.pitch, _GAP)
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)
    axes.grid(axis="y", visible=False)
    if has_figures:
        figures = axes.secondary_yaxis("right")
        figures.set_yticks(middles, ["".join(map(_figures, row.distributions.values())) for row in rows])
        figures.tick_params(right=False, labelsize=8, labelcolor=FAINT)
        figures.spines["right"].set_visible(False)


def _set_x_scale(axes: Axes, scales: _Scales) -> None:
    bins = scales.bins
    if bins.is_logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if bins.most > 100 * bins.least else (1, 2, 5)))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.xaxis.set_major_formatter("{x:z,.0f}")
    margin = 0.0 if bins.is_logarithmic else 0.015 * (bins.most - bins.least)
    axes.set_xlim(bins.least - 0.5 - margin, bins.most + 0.5)


def _histograms(axes: Axes, drawn: Mapping[str, Counts], scales: _Scales, base: float, height: float) -> None:
    """Draw one row's histograms over each other, on one scale."""
    edges = scales.bins.edges_for(list(drawn.values()), least=scales.bins.least + 1 if scales.spike else None)
    densities = {label: scales.bins.density(counts, edges) for label, counts in drawn.items()}
    tallest = max(each.max() for each in densities.values()) or 1.0
    for label, density in densities.items():
        colour, tops = scales.styles[label].colour, base + height * density / tallest
        axes.stairs(tops, edges, baseline=base, fill=True, color=colour, alpha=0.45 / len(drawn), linewidth=0)
        axes.stairs(tops, edges, baseline=base, color=colour, linewidth=1)


def _marks(axes: Axes, drawn: Mapping[str, Counts], scales: _Scales, base: float) -> None:
    """Draw each distribution's percentiles below the row, and the stem of its spike."""
    for label, counts in drawn.items():
        colour, marker, _ = scales.styles[label]
        level, least = base - _BAR * (1 + list(scales.styles).index(label)), scales.bins.least
        low, median, high = (quantile(counts, share) for share in _MARKED)
        axes.plot([low, high], [level, level], color=colour, linewidth=1.4)
        axes.plot(median, level, color=colour, marker=marker, markersize=5.5, markeredgecolor="white", mew=0.6)
        if scales.spike:
            top = base + scales.height * counts.get(least, 0) / sum(counts.values()) / scales.spike
            axes.plot([least, least], [base, top], color=FAINT, linewidth=0.8, zorder=1.5)
            axes.plot(least, top, color=colour, marker=marker, markersize=4)


def _add_note(axes: Axes, row: _Row, top: float) -> None:
    """Write a row's note on the side that is further from its histograms."""
    counts, (left, right) = pooled(row.distributions.values()), axes.get_xlim()
    middle = (left * right) ** 0.5 if axes.get_xscale() == "log" else (left + right) / 2
    x, side = (0.01, "left") if counts and quantile(counts, 0.5) > middle else (0.99, "right")
    axes.text(x, top, row.note, transform=axes.get_yaxis_transform(), ha=side, va="top", size=8, color=FAINT)


def _figures(counts: Counts) -> str:
    mean = sum(value * count for value, count in counts.items()) / sum(counts.values())
    return f"median {quantile(counts, 0.5):,}\nmean {mean:z,.1f}"
