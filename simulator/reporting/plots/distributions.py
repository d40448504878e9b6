"""Histograms of scores and of lengths."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.reporting.cells import CellDocument
from simulator.reporting.plots.style import (
    INK,
    MOST_STRATEGIES,
    NEUTRAL,
    Plot,
    Styles,
    grid_of,
    label_text,
    new_plot,
    panels,
)
from simulator.reporting.words import format_estimate

_MOST_BARS = 60
_SHOWN = 0.995  # of the games; a long thin tail would squeeze the rest into a corner

Counts = Mapping[str, int]


def _greatest(distributions: Sequence[Counts]) -> int:
    return max(int([*counts][-1]) for counts in distributions)


def _edges(distributions: Sequence[Counts]) -> np.ndarray:
    """Return the edges of bins of whole numbers, which are the same for all the distributions."""
    least = min(int(next(iter(counts))) for counts in distributions)
    most = least
    for counts in distributions:
        reached = np.cumsum([*counts.values()], dtype=float)
        most = max(most, int([*counts][np.searchsorted(reached, _SHOWN * reached[-1])]))
    greatest = _greatest(distributions)
    most = greatest if greatest - least <= 1.2 * (most - least) else most
    width = math.ceil((most - least + 1) / _MOST_BARS)
    return np.arange(least, most + width + 1, width) - 0.5


def _histogram(axes: Axes, counts: Counts, edges: np.ndarray, mean: float | None, colour: str) -> None:
    weights = np.array([*counts.values()], dtype=float)
    heights, _ = np.histogram([int(value) for value in counts], edges, weights=weights / weights.sum())
    axes.bar(edges[:-1], heights, np.diff(edges), align="edge", color=colour, edgecolor="white", linewidth=0.3)
    axes.axvline(mean or 0, color=INK, linestyle="--", linewidth=1)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _tail(distributions: Sequence[Counts], edges: np.ndarray) -> str:
    greatest = _greatest(distributions)
    return (
        f" The tail beyond {int(edges[-1]):,}, which reaches {greatest:,}, is not drawn."
        if greatest > edges[-1]
        else ""
    )


def _share_label(edges: np.ndarray) -> str:
    width = round(edges[1] - edges[0])
    return "share of games" + (f" (bars of {width})" if width > 1 else "")


def scores(document: CellDocument, styles: Styles) -> Plot:
    """Draw a histogram of each entrant's scores."""
    scored = [each for each in document.performances if each.score_counts]
    shown = scored[:MOST_STRATEGIES]
    distributions = [each.score_counts for each in shown]
    edges = _edges(distributions)
    title = "Scores by strategy" + (f": the first {len(shown)} of {len(scored)}" if shown != scored else "")
    plot = new_plot(title, f"{document.headline()}.{_tail(distributions, edges)}", 1.3 + 1.8 * grid_of(len(shown))[0])
    for axes, entrant in zip(panels(plot, len(shown)), shown, strict=True):
        _histogram(axes, entrant.score_counts, edges, entrant.mean_score, styles[entrant.strategy].colour)
        axes.set_title(f"{label_text(entrant.strategy, 30)}\nmean {format_estimate(entrant.score)}", size=9)
    plot.supxlabel(f"score, in {document.units.score} (dashed: mean)", size=10)
    plot.supylabel(_share_label(edges), size=10)
    return plot


def lengths(document: CellDocument) -> Plot:
    """Draw the histogram of the lengths of finished games."""
    counts, unit = document.length_counts, document.units.length
    edges = _edges([counts])
    unfinished = f" Unfinished: {document.unfinished_share}." if document.unfinished else ""
    title = f"Length of a game: {format_estimate(document.length)} {unit} on average"
    plot = new_plot(title, f"{document.headline()}.{unfinished}{_tail([counts], edges)}", 3.4)
    (axes,) = panels(plot, 1)
    _histogram(axes, counts, edges, document.mean_length, NEUTRAL)
    axes.set(xlabel=f"length, in {unit} (dashed: mean)", ylabel=_share_label(edges))
    return plot
