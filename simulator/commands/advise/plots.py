"""The plots of `advise`."""

from collections.abc import Sequence

from simulator.commands.advise.document import Advice
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.style import FAINT, NEUTRAL, Plot, Styles, label_text, new_plot, panels

_MOST_ROWS = 20


def plotters(document: Advice, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name."""
    return {"moves": lambda: _moves(document)}


def _moves(advice: Advice) -> Plot:
    rows = [(each.move, each.behind, each.low, each.high) for each in advice.moves]
    title = f"How far each move is behind {advice.moves[0].move}, against {advice.against}"
    return gaps_plot(title, advice.headline(), rows, f"points of {advice.by} rate, with 95% intervals")


def gaps_plot(title: str, subtitle: str, rows: Sequence[tuple[str, float, float, float]], unit: str) -> Plot:
    """Return a forest plot in percentage points. Each row is a label, a value and the two ends of its interval."""
    shown = rows[:_MOST_ROWS]
    cut = f". The first {len(shown)} of {len(rows)}" if len(rows) > len(shown) else ""
    plot = new_plot(title, subtitle + cut, 0.9 + 0.34 * len(shown))
    (axes,) = panels(plot, 1)
    for place, (_, value, low, high) in enumerate(shown):
        axes.plot([100 * low, 100 * high], [place, place], color=NEUTRAL)
        axes.plot(100 * value, place, "o", color=NEUTRAL)
    axes.axvline(0, color=FAINT, linewidth=0.8)
    axes.set_yticks(range(len(shown)), [label_text(row[0], 44, 2) for row in shown])
    axes.set_ylim(max(1, len(shown)) - 0.5, -0.5)
    axes.set_xlabel(unit, size=9)
    return plot
