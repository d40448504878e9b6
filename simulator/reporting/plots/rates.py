"""Plots of rates and of events at one table."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator.reporting.cells import CellDocument, events_of
from simulator.reporting.documents import Plotters
from simulator.reporting.plots import distributions
from simulator.reporting.plots.style import (
    FAINT,
    MOST_STRATEGIES,
    Plot,
    Style,
    Styles,
    grid_of,
    label_text,
    new_plot,
    panels,
)
from simulator.reporting.words import format_estimate, format_percent
from simulator.statistics.intervals import Estimate

_PLATE = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}  # keeps the line of par out of a figure


def cell_plotters(document: CellDocument, styles: Styles, own: Plotters) -> Plotters:
    """Return the plots that a run and a comparison share, with the command's `own` after the main one."""
    plotters: Plotters = {"win-rates": lambda: win_rates(document, styles), **own}
    if document.length_counts:
        plotters["scores"] = lambda: distributions.scores(document, styles)
        plotters["lengths"] = lambda: distributions.lengths(document)
    if document.length_counts and document.events:
        plotters["events"] = lambda: events(document, styles)
    return plotters


def whiskers(estimate: Estimate) -> list[list[float]]:
    """Return an estimate's interval in the form that `errorbar` takes."""
    value, low, high = (each or 0 for each in estimate)
    return [[max(0, value - low)], [max(0, high - value)]]


def rate_dots(axes: Axes, rates: Sequence[Estimate], styles: Sequence[Style], by: str, par: float) -> None:
    """Draw a dot with its interval for each rate, joined to the line of par."""
    axes.axvline(par, color=FAINT, linestyle="--", linewidth=1)
    for place, (rate, style) in enumerate(zip(rates, styles, strict=True)):
        if rate.value is not None:
            axes.hlines(place, par, rate.value, color=style.colour, alpha=0.25, linewidth=5)
            axes.errorbar(rate.value, place, xerr=whiskers(rate), color=style.colour, marker=style.marker, capsize=4)
            axes.annotate(
                format_percent(rate),
                (rate.value, place),
                (0, 7),
                textcoords="offset points",
                ha="center",
                size=8,
                bbox=_PLATE,
            )
    axes.set_ylim(len(rates) - 0.5, -0.7)
    axes.margins(x=0.12)
    axes.grid(axis="y", visible=False)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda rate, _: f"{round(100 * rate, 8):zg}%")
    axes.set_xlabel(f"{by} rate (dashed: par, {par:.1%})")


def subtitle_of(document: CellDocument) -> str:
    """Return the headline, with the share of unfinished games if that is notable."""
    return document.headline() + (
        f". Unfinished: {document.unfinished_share}." if document.is_notably_unfinished else ""
    )


def win_rates(document: CellDocument, styles: Styles) -> Plot:
    """Draw each entrant's rates against par."""
    entrants, measures = document.performances, document.measures
    title = f"{' and '.join(measures).capitalize()} rates against par, with 95% intervals"
    plot = new_plot(title, subtitle_of(document), 0.9 + 0.5 * len(entrants))
    for axes, by in zip(panels(plot, len(measures), share_x=False), measures, strict=True):
        rate_dots(
            axes, [each.rate(by) for each in entrants], [styles[each.strategy] for each in entrants], by, document.par
        )
    plot.axes[0].set_yticks(range(len(entrants)), [label_text(each.strategy) for each in entrants])
    plot.axes[0].set_ylabel("strategy")
    return plot


def events(document: CellDocument, styles: Styles) -> Plot:
    """Draw a panel for each event, each on a scale of its own that starts at 0."""
    whole, entrants = events_of(document), document.performances[:MOST_STRATEGIES]
    subtitle = f"{document.headline()}. Whiskers are 95% intervals."
    if entrants != document.performances:
        subtitle += f" The first {len(entrants)} of {len(document.performances)} strategies."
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
