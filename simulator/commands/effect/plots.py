"""The changes that `effect` found, each with its interval."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from simulator.commands.effect.document import Effect
from simulator.commands.effect.figures import Change, MeasuredCell, spaced
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.style import FAINT, INK, Plot, Style, Styles, label_text, new_plot, styles_for
from simulator.reporting.words import cell_name
from simulator.statistics.effects import RATES

_CELLS_IN_A_PLOT = 6
_LINEAR_UP_TO = 300  # percent; a larger change would flatten all the others

Changes = Sequence[tuple[MeasuredCell, dict[str, Change]]]


def plotters(effect: Effect, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name. Each has a few of the cells."""
    changes = effect.changes()
    parts = [changes[start : start + _CELLS_IN_A_PLOT] for start in range(0, len(changes), _CELLS_IN_A_PLOT)]
    return {
        "effects" + (f"-{number}" if number > 1 else ""): partial(_differences, effect, part)
        for number, part in enumerate(parts, 1)
    }


def _differences(effect: Effect, changes: Changes) -> Plot:
    first, cells = cell_name(effect.first.at), [cell_name(cell.at) for cell, _ in changes]
    rates = effect.shares
    means = [*effect.lengths, *(effect.event_rates or effect.events)]
    legend_rows = (len(cells) + 1) // 2 if len(cells) > 1 else 0
    plot = new_plot(
        f"What changes from {first}" + (f" to {cells[0]}" if len(effect.cells) == 2 else ""),
        f"{effect.describe_table()}, among {effect.strategy} players. The 95% intervals hold all together. "
        "A hollow mark is undecided.",
        1.3 + 0.3 * legend_rows + len(rates + means) * (0.2 + 0.1 * len(cells)),
    )
    above, below = plot.subplots(2, height_ratios=[len(means), len(rates)])
    styles = list(styles_for(map(str, range(len(cells)))).values())
    _panel(above, effect, changes, styles, means, "Change, in percent of the first cell's figure")
    _panel(below, effect, changes, styles, rates, "Change, in percentage points")
    if len(effect.cells) > 2:
        marks = [Line2D([], [], color=style.colour, marker=style.marker) for style in styles]
        labels, columns = [label_text(cell, 44, 2) for cell in cells], len(cells) if max(map(len, cells)) < 12 else 2
        plot.legend(marks, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
    return plot


def _panel(axes: Axes, effect: Effect, changes: Changes, styles: Sequence[Style], names: list[str], unit: str) -> None:
    widest = 0.0
    for row, name in enumerate(names):
        whole = 1.0 if name in RATES else effect.first.measures[name].value
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
        if not whole:
            words = "no game finished in the first cell" if whole is None else "none in the first cell"
            axes.text(
                0.99, row, words, transform=axes.get_yaxis_transform(), ha="right", va="center", size=8, color=FAINT
            )
            continue
        for number, ((_, own), style) in enumerate(zip(changes, styles, strict=True)):
            change, height = own[name], row + 0.8 * ((number + 0.5) / len(changes) - 0.5)
            if change.difference is None or change.low is None or change.high is None:
                continue
            value, low, high = (100 * each / whole for each in (change.difference, change.low, change.high))
            face, widest = style.colour if change.is_decided else "white", max(widest, -low, high)
            axes.plot([low, high], [height, height], color=style.colour, linewidth=1.6)
            axes.plot(value, height, color=style.colour, marker=style.marker, markersize=5.5, markerfacecolor=face)
    if widest > _LINEAR_UP_TO:
        axes.set_xscale("symlog", linthresh=100, linscale=2)
        unit += " (logarithmic beyond 100)"
    axes.axvline(0, color=INK, linewidth=0.8, zorder=1)
    axes.set_yticks(range(len(names)), [label_text(spaced(name)) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlabel(unit, size=9)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda tick, _: f"{round(tick, 9):+,g}" if round(tick, 9) else "0"))
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(labelsize=9, left=False)
    axes.grid(axis="x", color="#e0e0e0", linewidth=0.7)
    axes.set_axisbelow(True)
