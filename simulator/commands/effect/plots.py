"""The changes that `effect` found, each with its interval, and the distributions along its axes."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator

from simulator.commands.effect.document import Effect
from simulator.commands.effect.figures import Changes, MeasuredCell, spaced
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.distributions import distribution_plotters
from simulator.reporting.plots.style import FAINT, INK, Plot, Style, Styles, label_text, new_plot, styles_for
from simulator.reporting.words import cell_name
from simulator.statistics.measure_names import RATES
from simulator.statistics.quantiles import pooled

_CELLS_IN_A_PLOT = 6
_LINEAR_UP_TO = 800  # percent; a larger change would flatten all the others
_WITHHELD = " A change that unfinished games could account for has no mark."

Cells = Sequence[tuple[MeasuredCell, Changes]]
Panels = Mapping[str, Mapping[str, str]]  # by the label of each panel's axis, the label of each measure in it


def plotters(effect: Effect, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name. Each plot of changes has a few of the cells."""
    counts = {"Change in events in a whole game, in percent": _spaced(effect.events)}
    rates = {f"Change in events per {effect.step}, in percent": {k: spaced(v) for k, v in effect.event_rates.items()}}
    main = {
        "Change in length, in percent": _spaced(effect.lengths),
        "Change, in percentage points": _spaced(effect.shares),
        **(rates if effect.derived else counts),
    }
    distributions = distribution_plotters(
        effect,
        styles,
        lengths=lambda cell: pooled([cell.length_counts or {}]),
        scores=lambda cell: {effect.strategy: pooled([cell.score_counts or {}])},
    )
    whole_games = _in_parts(effect, "event-counts", counts) if effect.event_rates else {}
    return _in_parts(effect, "effects", main) | distributions | whole_games


def _spaced(measures: Sequence[str]) -> dict[str, str]:
    return {name: spaced(name) for name in measures}


def _in_parts(effect: Effect, name: str, panels: Panels) -> Plotters:
    changes, filled = effect.changes(), {unit: rows for unit, rows in panels.items() if rows}
    parts = [changes[start : start + _CELLS_IN_A_PLOT] for start in range(0, len(changes), _CELLS_IN_A_PLOT)]
    return {
        name + (f"-{number}" if number > 1 else ""): partial(_differences, effect, part, filled)
        for number, part in enumerate(parts, 1)
    }


def _differences(effect: Effect, changes: Cells, panels: Panels) -> Plot:
    first, cells = cell_name(effect.first.at), [cell_name(cell.at) for cell, _ in changes]
    legend_rows = (len(cells) + 1) // 2 if len(effect.cells) > 2 else 0
    sizes = [len(rows) for rows in panels.values()]
    has_gaps = any(name in rows for cell, _ in changes for name in cell.withheld or [] for rows in panels.values())
    plot = new_plot(
        f"What changes from {first}" + (f" to {cells[0]}" if len(effect.cells) == 2 else ""),
        f"{effect.describe_table()}, among {effect.strategy} players. Lines are 95% intervals, widened to hold "
        f"together. A hollow mark is undecided.{_WITHHELD if has_gaps else ''}",
        0.1 + 0.55 * len(panels) + 0.3 * legend_rows + sum(sizes) * (0.17 + 0.07 * len(cells)),
    )
    styles = list(styles_for(map(str, range(len(cells)))).values())
    grid = plot.subplots(len(panels), height_ratios=sizes, squeeze=False).flat
    for axes, (unit, rows) in zip(grid, panels.items(), strict=True):
        _set_scale(axes, unit, _draw_changes(axes, effect, changes, styles, list(rows)))
        axes.set_yticks(range(len(rows)), [label_text(label) for label in rows.values()])
        axes.set_ylim(len(rows) - 0.5, -0.5)
    if legend_rows:
        marks = [Line2D([], [], color=style.colour, marker=style.marker) for style in styles]
        labels, columns = [label_text(cell, 44, 2) for cell in cells], len(cells) if max(map(len, cells)) < 12 else 2
        plot.legend(marks, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
    return plot


def _draw_changes(axes: Axes, effect: Effect, changes: Cells, styles: Sequence[Style], names: list[str]) -> float:
    """Draw a row for each measure, and return the furthest that an interval reaches from 0."""
    widest = 0.0
    for row, name in enumerate(names):
        whole = 1.0 if name in RATES else effect.first.measures[name].value
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
        if words := _why_empty(whole, [own[name].difference for _, own in changes]):
            place = axes.get_yaxis_transform()
            axes.text(0.99, row, words, transform=place, ha="right", va="center", size=8, color=FAINT)
        for number, ((_, own), style) in enumerate(zip(changes, styles, strict=True)):
            change, height = own[name], row + 0.8 * ((number + 0.5) / len(changes) - 0.5)
            if not whole or change.difference is None or change.low is None or change.high is None:
                continue
            value, low, high = (100 * each / whole for each in (change.difference, change.low, change.high))
            face, widest = style.colour if change.is_decided else "white", max(widest, -low, high)
            axes.plot([low, high], [height, height], color=style.colour, linewidth=1.6)
            axes.plot(value, height, color=style.colour, marker=style.marker, markersize=5.5, markerfacecolor=face)
    return widest


def _why_empty(whole: float | None, differences: Sequence[float | None]) -> str:
    if not whole:
        return "no game finished in the first cell" if whole is None else "none in the first cell"
    return "unfinished games leave it open" if all(each is None for each in differences) else ""


def _set_scale(axes: Axes, unit: str, widest: float) -> None:
    axes.axvline(0, color=INK, linewidth=0.8, zorder=1)
    if widest > _LINEAR_UP_TO:
        axes.set_xscale("symlog", linthresh=100, linscale=1)
        steps, powers = (1, 2, 5) if widest < 3000 else (1,), range(2, math.ceil(math.log10(widest)))
        ticks = [50] * (widest < 3000) + [step * 10**power for power in powers for step in steps]
        axes.xaxis.set_major_locator(FixedLocator([0, *ticks, *(-tick for tick in ticks)]))
        unit += " (logarithmic beyond 100)"
    else:
        axes.xaxis.set_major_locator(MaxNLocator(9, steps=[1, 2, 2.5, 5, 10]))
    axes.set_xlabel(unit, size=9)
    axes.xaxis.set_major_formatter(lambda tick, _: f"{round(tick, 9):+,.9g}" if round(tick, 9) else "0")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(labelsize=9, left=False)
    axes.grid(axis="x", color="#e0e0e0", linewidth=0.7)
    axes.set_axisbelow(True)
