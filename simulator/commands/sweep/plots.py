"""Each measure along each axis of a sweep, in a panel for each value of the other axes.

Numbers are joined by lines with bands. Other values have no order, and get dots with whiskers.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.commands.sweep.document import Sweep, SweptCell
from simulator.inputs.text import format_value, safe_name
from simulator.reporting.cells import events_of
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.distributions import WHOLE_TABLE, distribution_plotters
from simulator.reporting.plots.style import (
    FAINT,
    MOST_PANELS,
    MOST_STRATEGIES,
    PLAIN,
    Plot,
    Styles,
    add_legend,
    first_of,
    grid_of,
    label_text,
    legend_height,
    new_plot,
    panels,
)
from simulator.reporting.words import without_copy_number
from simulator.statistics.intervals import ALPHA, UNKNOWN, Estimate, wilson
from simulator.statistics.quantiles import Counts, pooled


@dataclass(frozen=True)
class Measure:
    """What one plot shows. `bands` gives a cell's estimate for each strategy, or for the whole table."""

    name: str
    title: str
    label: str
    bands: Callable[[SweptCell], dict[str, Estimate]]
    is_rate: bool = False
    par: float | None = None


def _rate_measure(cells: Sequence[SweptCell], by: str) -> Measure:
    """Return the measure of a rate, or of its edge over par if the number of players varies."""
    name, title, one_par = f"{by}-rate", f"{by.capitalize()} rate", len({cell.players for cell in cells}) == 1

    def bands(cell: SweptCell) -> dict[str, Estimate]:
        return {each.strategy: each.rate(by).shifted(0 if one_par else -cell.par) for each in cell.performances}

    if one_par:
        return Measure(name, title, f"{by} rate (dashed: par)", bands, True, cells[0].par)
    return Measure(name, f"{title} over par", f"{by} rate less 1 / players", bands, True, 0)


def _measures(document: Sweep) -> list[Measure]:
    """Return all that is plotted. Where everyone plays alike, the measures of the whole table come first."""
    cells, units = document.cells, document.units
    of_strategies, of_the_table = [_rate_measure(cells, by) for by in document.measures], []
    if any(cell.length_counts for cell in cells):
        of_strategies.append(Measure("score", "Mean score", f"mean score, in {units.score}", _scores))
        label = f"mean length, in {units.length}"
        of_the_table.append(Measure("length", "Length of a game", label, lambda cell: {WHOLE_TABLE: cell.length}))
    if any(cell.unfinished for cell in cells):
        of_the_table.append(Measure("unfinished", "Unfinished games", "share of games", _unfinished, is_rate=True))
    events = [_event_measure(name) for name in events_of(cells[0]) if any(cell.length_counts for cell in cells)]
    return of_the_table + events + of_strategies if document.all_alike else of_strategies + of_the_table + events


def _event_measure(name: str) -> Measure:
    def bands(cell: SweptCell) -> dict[str, Estimate]:
        return {WHOLE_TABLE: events_of(cell)[name]}

    return Measure(safe_name(name.replace("_", " ")), name.replace("_", " ").capitalize(), "mean in a game", bands)


def _scores(cell: SweptCell) -> dict[str, Estimate]:
    return {each.strategy: each.score for each in cell.performances}


def _unfinished(cell: SweptCell) -> dict[str, Estimate]:
    return {WHOLE_TABLE: wilson(cell.unfinished / cell.games, cell.games, ALPHA)}


def plotters(document: Sweep, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name: the means along each axis, and then the distributions."""
    means: Plotters = {
        f"{measure.name}-by-{name}": partial(_along, document, axis, measure, styles)
        for name, axis in document.plotted_axes().items()
        for measure in _measures(document)
    }
    return means | distribution_plotters(document, styles, lambda cell: pooled([cell.length_counts]), _score_counts)


def _score_counts(cell: SweptCell) -> dict[str, Counts]:
    """Return each strategy's scores, with those of its copies taken together."""
    copies = defaultdict(list)
    for each in cell.performances:
        copies[without_copy_number(each.strategy), each.spec].append(each)
    return {first.strategy: pooled(each.score_counts for each in (first, *rest)) for first, *rest in copies.values()}


def _along(document: Sweep, axis: str, measure: Measure, styles: Styles) -> Plot:
    by_panel, values = document.cells_along(axis), document.values_on(axis)
    shown = list(by_panel)[:MOST_PANELS]
    labels = list(dict.fromkeys(label for cell in document.cells for label in measure.bands(cell)))
    drawn = labels[:MOST_STRATEGIES]
    subtitle = f"{document.headline()}. {'Bands' if _are_numbers(values) else 'Whiskers'} are 95% intervals."
    subtitle += first_of(shown, by_panel, "panels") + first_of(drawn, labels, "strategies")
    in_legend = [label for label in drawn if label != WHOLE_TABLE]
    height = 1.6 + 2.0 * grid_of(len(shown))[0] + legend_height(in_legend)
    plot = new_plot(f"{measure.title} by {document.axis_name(axis)}", subtitle, height)
    lines: dict[str, Any] = {}
    for axes, name in zip(panels(plot, len(shown)), shown, strict=True):
        lines |= _panel(axes, by_panel[name], axis, _positions(axes, values), measure, drawn, styles)
        axes.set_title(label_text(name, 32, 2), size=9)
        axes.set_xlabel(
            label_text(document.axis_name(axis)) if axes.xaxis.get_tick_params().get("labelbottom", True) else ""
        )
    plot.supylabel(measure.label, size=10)
    add_legend(plot, {label: lines[label] for label in in_legend})
    return plot


def _are_numbers(values: Iterable[Any]) -> bool:
    return not any(isinstance(value, bool | str) for value in values)


def _positions(axes: Axes, values: Sequence[Any]) -> dict[Any, float]:
    """Set up the x axis, and return each value's position: numbers on their own scale, and others evenly apart."""
    if not _are_numbers(values):
        axes.set_xticks(range(len(values)), [label_text(format_value(value), 12) for value in values])
        axes.set_xlim(-0.5, len(values) - 0.5)
        axes.grid(axis="x", visible=False)
        return {value: place for place, value in enumerate(values)}
    are_whole = all(isinstance(value, int) for value in values)
    axes.xaxis.set_major_locator(MaxNLocator("auto" if are_whole else 4, integer=are_whole, min_n_ticks=1))
    return {value: value for value in values}


def _panel(
    axes: Axes,
    cells: Sequence[SweptCell],
    axis: str,
    positions: Mapping[Any, float],
    measure: Measure,
    labels: Sequence[str],
    styles: Styles,
) -> dict[str, Any]:
    """Draw one panel, and return the line of each label."""
    ordered = sorted(cells, key=lambda cell: positions[cell.at[axis]])
    places, figures = np.array([positions[cell.at[axis]] for cell in ordered]), list(map(measure.bands, ordered))
    lines, is_joined = {}, _are_numbers(positions)
    step = 0 if is_joined else min(0.12, 0.6 / len(labels))  # dots stand side by side
    for number, label in enumerate(labels):
        style, x = styles.get(label, PLAIN), places + step * (number - (len(labels) - 1) / 2)
        value, low, high = np.array([each.get(label, UNKNOWN) for each in figures], dtype=float).T
        if is_joined:
            axes.fill_between(x, low, high, color=style.colour, alpha=0.2, linewidth=0)
        axes.vlines(x, low, high, color=style.colour, linewidth=1)  # a lone point has no band
        dashes, size = (style.dashes, 4) if is_joined else ("none", 5)
        (lines[label],) = axes.plot(
            x, value, color=style.colour, marker=style.marker, linestyle=dashes, markersize=size
        )
    if measure.par is not None:
        axes.axhline(measure.par, color=FAINT, linestyle="--", linewidth=1)
    if measure.is_rate:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return lines
