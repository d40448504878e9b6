"""The plots of one table: rates, events, and histograms of scores and lengths."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.reporting.cells import CellDocument, HasRates, events_of
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.bins import Bins, shares, tail_note
from simulator.reporting.plots.style import (
    FAINT,
    INK,
    MOST_STRATEGIES,
    NEUTRAL,
    Plot,
    Style,
    Styles,
    first_of,
    grid_of,
    label_text,
    new_plot,
    panels,
)
from simulator.reporting.words import format_estimate, format_percent
from simulator.statistics.intervals import Estimate
from simulator.statistics.quantiles import Counts, pooled

_BACKGROUND = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}  # keeps the line of par out of a figure
_ABOVE_THE_DOT: dict[str, Any] = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center", "size": 8}


def cell_plotters(document: CellDocument, styles: Styles, own: Plotters) -> Plotters:
    """Return the plots that a run and a comparison share, with the command's `own` after the main one."""
    plotters: Plotters = {"win-rates": lambda: win_rates(document, styles), **own}
    if document.length_counts:
        plotters["scores"] = lambda: scores(document, styles)
        plotters["lengths"] = lambda: lengths(document)
    if document.length_counts and document.events:
        plotters["events"] = lambda: events(document, styles)
    return plotters


def whiskers(estimate: Estimate) -> list[list[float]]:
    """Return an estimate's interval in the form that `errorbar` takes."""
    value, low, high = (each or 0 for each in estimate)
    return [[max(0, value - low)], [max(0, high - value)]]


def _rate_dots(axes: Axes, rates: Sequence[tuple[Estimate, Style]], by: str, par: float) -> None:
    """Draw a dot with its interval for each rate, joined to the line of par."""
    axes.axvline(par, color=FAINT, linestyle="--", linewidth=1)
    for place, (rate, style) in enumerate(rates):
        if rate.value is not None:
            axes.hlines(place, par, rate.value, color=style.colour, alpha=0.25, linewidth=5)
            axes.errorbar(rate.value, place, xerr=whiskers(rate), color=style.colour, marker=style.marker, capsize=4)
            axes.annotate(format_percent(rate), (rate.value, place), bbox=_BACKGROUND, **_ABOVE_THE_DOT)
    axes.set_ylim(len(rates) - 0.5, -0.7)
    axes.margins(x=0.12)
    axes.grid(axis="y", visible=False)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda rate, _: f"{round(100 * rate, 8):zg}%")
    axes.set_xlabel(f"{by} rate (dashed: par, {par:.1%})")


def rates_plot(
    document: CellDocument,
    subject: str,
    rows: Sequence[tuple[str, HasRates, Style]],
    measures: Sequence[str],
    row_height: float,
) -> Plot:
    """Draw a panel of dots for each rate. A row is a label, its rates and its style; `subject` ends the title."""
    title = f"{' and '.join(measures).capitalize()} rates {subject}, with 95% intervals"
    unfinished = f". Unfinished: {document.unfinished_share}." if document.is_notably_unfinished else ""
    plot = new_plot(title, document.headline() + unfinished, 0.9 + row_height * len(rows))
    for axes, by in zip(panels(plot, len(measures), share_x=False), measures, strict=True):
        _rate_dots(axes, [(each.rate(by), style) for _, each, style in rows], by, document.par)
    plot.axes[0].set_yticks(range(len(rows)), [label_text(label) for label, _, _ in rows])
    return plot


def win_rates(document: CellDocument, styles: Styles) -> Plot:
    """Draw each entrant's rates against par."""
    rows = [(each.strategy, each, styles[each.strategy]) for each in document.performances]
    plot = rates_plot(document, "against par", rows, document.measures, 0.5)
    plot.axes[0].set_ylabel("strategy")
    return plot


def events(document: CellDocument, styles: Styles) -> Plot:
    """Draw a panel for each event, each on a scale of its own that starts at 0."""
    whole, entrants = events_of(document), document.performances[:MOST_STRATEGIES]
    subtitle = f"{document.headline()}. Whiskers are 95% intervals."
    subtitle += first_of(entrants, document.performances, "strategies")
    plot = new_plot("Events in one seat", subtitle, 0.4 + grid_of(len(whole))[0] * (0.85 + 0.22 * len(entrants)))
    for axes, name in zip(panels(plot, len(whole), share_x=False), whole, strict=True):
        means = [events_of(each)[name] for each in entrants]
        for place, (entrant, mean) in enumerate(zip(entrants, means, strict=True)):
            if mean.value is not None:
                style = styles[entrant.strategy]
                axes.hlines(place, 0, mean.value, color=style.colour, alpha=0.25, linewidth=5)
                axes.errorbar(
                    mean.value, place, xerr=whiskers(mean), color=style.colour, marker=style.marker, capsize=3
                )
        axes.set_title(f"{label_text(name.replace('_', ' '))}\n{format_estimate(whole[name])} in all seats", size=9)
        axes.set(xlim=(0, 1.1 * max(mean.high or 0 for mean in means) or 1), ylim=(len(entrants) - 0.5, -0.5))
        axes.set_yticks(range(len(entrants)), [label_text(each.strategy, 22, 1) for each in entrants])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.tick_params(labelbottom=True)
        axes.grid(axis="y", visible=False)
    plot.supxlabel("mean in a finished game", size=10)
    plot.supylabel("strategy", size=10)
    return plot


def _histogram(axes: Axes, counts: Counts, edges: np.ndarray, mean: float | None, colour: str) -> None:
    heights = shares(counts, edges)
    axes.bar(edges[:-1], heights, np.diff(edges), align="edge", color=colour, edgecolor="white", linewidth=0.3)
    axes.axvline(mean or 0, color=INK, linestyle="--", linewidth=1)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _share_label(edges: np.ndarray) -> str:
    width = round(edges[1] - edges[0])
    return "share of games" + (f" (bars of {width})" if width > 1 else "")


def scores(document: CellDocument, styles: Styles) -> Plot:
    """Draw a histogram of each entrant's scores."""
    scored = [each for each in document.performances if each.score_counts]
    shown = scored[:MOST_STRATEGIES]
    distributions = [pooled([each.score_counts]) for each in shown]
    edges = Bins.covering(distributions).edges
    title = "Scores by strategy" + (f": the first {len(shown)} of {len(scored)}" if shown != scored else "")
    plot = new_plot(
        title, f"{document.headline()}.{tail_note(distributions, edges[-1])}", 1.3 + 1.8 * grid_of(len(shown))[0]
    )
    for axes, entrant, counts in zip(panels(plot, len(shown)), shown, distributions, strict=True):
        _histogram(axes, counts, edges, entrant.mean_score, styles[entrant.strategy].colour)
        axes.set_title(f"{label_text(entrant.strategy, 30)}\nmean {format_estimate(entrant.score)}", size=9)
    plot.supxlabel(f"score, in {document.units.score} (dashed: mean)", size=10)
    plot.supylabel(_share_label(edges), size=10)
    return plot


def lengths(document: CellDocument) -> Plot:
    """Draw the histogram of the lengths of finished games."""
    counts, unit = pooled([document.length_counts]), document.units.length
    edges = Bins.covering([counts]).edges
    unfinished = f" Unfinished: {document.unfinished_share}." if document.unfinished else ""
    title = f"Length of a game: {format_estimate(document.length)} {unit} on average"
    plot = new_plot(title, f"{document.headline()}.{unfinished}{tail_note([counts], edges[-1])}", 3.4)
    (axes,) = panels(plot, 1)
    _histogram(axes, counts, edges, document.mean_length, NEUTRAL)
    axes.set(xlabel=f"length, in {unit} (dashed: mean)", ylabel=_share_label(edges))
    return plot
