"""The plot of `diff`."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from simulator.commands.diff.document import Change, Diff
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.rates import whiskers
from simulator.reporting.plots.style import (
    FAINT,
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
from simulator.reporting.words import cell_name, joined
from simulator.statistics.intervals import Estimate

_MOST_CELLS = 12


def plotters(document: Diff, styles: Styles) -> Plotters:
    """Return how to draw its plot, by name, if any figure was compared."""
    return {"changes": lambda: _changes(document, styles)} if document.changes else {}


def _changes(document: Diff, styles: Styles) -> Plot:
    """Draw a panel for each measure. A row is a strategy, or in a sweep a cell with a dot for each strategy."""
    all_cells = list(dict.fromkeys(cell_name(each.at) for each in document.changes))
    cells, labels, has_cells = all_cells[:_MOST_CELLS], document.labels()[:MOST_STRATEGIES], len(all_cells) > 1
    by_measure: dict[str, dict[str, list[Change]]] = {}
    for each in document.changes:
        if cell_name(each.at) in cells and (each.strategy is None or each.name in labels):
            row = cell_name(each.at) if has_cells else each.name
            by_measure.setdefault(each.measure, {}).setdefault(row, []).append(each)
    keys = joined([each.key for each in document.setup]) or "nothing"
    subtitle = (
        f"{document.headline()}. The set-ups differ in {keys}. A filled dot is a clear change."
        f"{first_of(cells, all_cells, 'cells')}{first_of(labels, document.labels(), 'strategies')}"
    )
    height = len(cells) * max(0.28, 0.1 + 0.09 * len(labels)) if has_cells else 0.32 * len(labels)
    legend = labels if has_cells else []
    height = grid_of(len(by_measure))[0] * (0.9 + height) + legend_height(legend)
    plot = new_plot("What changed from A to B, with 95% intervals that hold together", subtitle, height)
    grid = panels(plot, len(by_measure), share_x=False, share_y=has_cells)
    for axes, (measure, rows) in zip(grid, by_measure.items(), strict=True):
        for place, changes in enumerate(rows.values()):
            _draw_row(axes, place, changes, styles)
        axes.axvline(0, color=FAINT, linestyle="--", linewidth=1)
        axes.set_yticks(range(len(rows)), [label_text(row, 22) for row in rows])
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.grid(axis="y", visible=False)
        axes.tick_params(labelbottom=True)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(lambda change, _: f"{round(change, 10):+g}" if round(change, 10) else "0")
        axes.set_xlabel(label_text(f"{measure.replace('_', ' ')}, in {document.unit_of(measure)}", 40))
    marks = {name: Line2D([], [], color=styles[name].colour, marker=styles[name].marker) for name in legend}
    add_legend(plot, marks)
    return plot


def _draw_row(axes: Axes, place: int, changes: Sequence[Change], styles: Styles) -> None:
    for number, change in enumerate(changes):
        if change.difference is not None:
            style = styles[change.name] if change.strategy else PLAIN
            shown = Estimate(*(change.scale * (each or 0) for each in change.estimate))
            axes.errorbar(
                change.scale * change.difference,
                place + 0.7 * ((number + 0.5) / len(changes) - 0.5),
                xerr=whiskers(shown),
                color=style.colour,
                marker=style.marker,
                markersize=5,
                markerfacecolor=style.colour if change.is_decided else "white",
                linewidth=1.2,
            )
