"""Plots of rates and of events at one table."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.reporting.kinds.compare import Comparison
from simulator.reporting.kinds.run import Run
from simulator.reporting.kinds.tune import Tuned
from simulator.reporting.plots.style import (
    FAINT,
    INK,
    MOST_STRATEGIES,
    NEUTRAL,
    Look,
    Looks,
    Plot,
    grid_of,
    new_plot,
    panels,
    plain,
)
from simulator.reporting.trials import TrialDocument, events_of
from simulator.reporting.words import figure, percent
from simulator.statistics.intervals import Estimate

_PLATE = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}  # keeps the line of par out of a figure


def whiskers(estimate: Estimate) -> list[list[float]]:
    """Its interval, as `errorbar` takes it."""
    value, low, high = (each or 0 for each in estimate)
    return [[max(0, value - low)], [max(0, high - value)]]


def _dots(axes: Axes, rates: Sequence[Estimate], looks: Sequence[Look], by: str, par: float) -> None:
    """A dot and its interval for each rate, joined to the line of par."""
    axes.axvline(par, color=FAINT, linestyle="--", linewidth=1)
    for place, (rate, look) in enumerate(zip(rates, looks, strict=True)):
        if rate.value is not None:
            axes.hlines(place, par, rate.value, color=look.colour, alpha=0.25, linewidth=5)
            axes.errorbar(rate.value, place, xerr=whiskers(rate), color=look.colour, marker=look.marker, capsize=4)
            axes.annotate(
                percent(rate), (rate.value, place), (0, 7), textcoords="offset points", ha="center", size=8, bbox=_PLATE
            )
    axes.set_ylim(len(rates) - 0.5, -0.7)
    axes.margins(x=0.12)
    axes.grid(axis="y", visible=False)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda rate, _: f"{round(100 * rate, 8):zg}%")
    axes.set_xlabel(f"{by} rate (dashed: par, {par:.1%})")


def _subtitle(document: TrialDocument) -> str:
    return document.headline() + f". Unfinished: {document.unfinished_share}." * document.is_notably_unfinished


def win_rates(document: TrialDocument, looks: Looks) -> Plot:
    entrants, measures = document.performances, document.measures
    title = f"{' and '.join(measures).capitalize()} rates against par, with 95% intervals"
    plot = new_plot(title, _subtitle(document), 0.9 + 0.5 * len(entrants))
    for axes, by in zip(panels(plot, len(measures), share_x=False), measures, strict=True):
        _dots(axes, [each.rate(by) for each in entrants], [looks[each.strategy] for each in entrants], by, document.par)
    plot.axes[0].set_yticks(range(len(entrants)), [plain(each.strategy) for each in entrants])
    plot.axes[0].set_ylabel("strategy")
    return plot


def seat_advantage(document: Run) -> Plot:
    seats, measures = document.seats, document.seat_measures
    title = f"{' and '.join(measures).capitalize()} rates by seat, with 95% intervals"
    plot = new_plot(title, _subtitle(document), 0.9 + 0.4 * len(seats))
    for axes, by in zip(panels(plot, len(measures), share_x=False), measures, strict=True):
        _dots(axes, [seat.rate(by) for seat in seats], [Look(NEUTRAL, "o", "-")] * len(seats), by, document.par)
    plot.axes[0].set_yticks(range(len(seats)), [str(seat.seat) for seat in seats])
    plot.axes[0].set_ylabel("seat")
    return plot


def events(document: TrialDocument, looks: Looks) -> Plot:
    """A panel for each event, on a scale of its own that starts at 0."""
    whole, entrants = events_of(document), document.performances[:MOST_STRATEGIES]
    subtitle = f"{document.headline()}. Whiskers are 95% intervals."
    if entrants != document.performances:
        subtitle += f" The first {len(entrants)} of {len(document.performances)} strategies."
    plot = new_plot("Events in one seat", subtitle, 0.4 + grid_of(len(whole))[0] * (0.85 + 0.22 * len(entrants)))
    for axes, name in zip(panels(plot, len(whole), share_x=False), whole, strict=True):
        means = [events_of(each)[name] for each in entrants]
        for place, (entrant, mean) in enumerate(zip(entrants, means, strict=True)):
            if mean.value is not None:
                look = looks[entrant.strategy]
                axes.hlines(place, 0, mean.value, color=look.colour, alpha=0.25, linewidth=5)
                axes.errorbar(mean.value, place, xerr=whiskers(mean), color=look.colour, marker=look.marker, capsize=3)
        axes.set_title(f"{plain(name.replace('_', ' '))}\n{figure(whole[name])} in all seats", size=9)
        axes.set(xlim=(0, 1.1 * max(mean.high or 0 for mean in means) or 1), ylim=(len(entrants) - 0.5, -0.5))
        axes.set_yticks(range(len(entrants)), [plain(each.strategy, 22, 1) for each in entrants])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.tick_params(labelbottom=True)
        axes.grid(axis="y", visible=False)
    plot.supxlabel("mean in a finished game", size=10)
    plot.supylabel("strategy", size=10)
    return plot


def matchups(document: Comparison) -> Plot:
    labels, by, par = document.labels(), document.measures[0], document.par
    rates, stalled = np.full((len(labels), len(labels)), np.nan), {}
    for each in document.meetings:
        where = labels.index(each.strategy), labels.index(each.against)
        rates[where], stalled[where] = each.rate(by).value, each.is_notably_unfinished
    subtitle = f"{document.headline()}. Each matchup has {document.meetings[0].games:,} games more."
    if any(stalled.values()):
        most = max(document.meetings, key=lambda each: each.unfinished).unfinished_share
        subtitle += f" A star marks those in which more than 1% never finished (up to {most})."
    plot = new_plot(
        f"{by.capitalize()} rate of one player against a table of another", subtitle, min(9, 2.6 + 0.45 * len(labels))
    )
    (axes,) = panels(plot, 1)
    reach = max(float(np.nanmax(abs(rates - par))), 1e-3)
    colours = "RdBu" if by == "win" else "RdBu_r"  # blue is good for the one player
    image = axes.imshow(rates, cmap=colours, vmin=par - reach, vmax=par + reach, aspect="auto")
    bar = plot.colorbar(image, format=PercentFormatter(1), label=f"{by} rate (white: par)")
    bar.ax.set_ylim(max(0, par - reach), min(1, par + reach))
    for (row, column), rate in np.ndenumerate(rates):
        if row != column and len(labels) <= 16:
            ink = "white" if abs(rate - par) > 0.6 * reach else INK
            text = f"{100 * rate:.1f}{'*' * stalled[row, column]}"
            axes.text(column, row, text, ha="center", va="center", size=9 if len(labels) < 9 else 7, color=ink)
    names = [plain(label, 24, 3) for label in labels]
    size = 9 if len(labels) < 9 else 7
    axes.set_xticks(range(len(labels)), names, rotation=50, ha="right", rotation_mode="anchor", size=size)
    axes.set_yticks(range(len(labels)), names, size=size)
    axes.set(xlabel="all other seats", ylabel="the one player", facecolor="#dddddd")
    axes.grid(False)
    return plot


def tuning(document: Tuned) -> Plot:
    plot = new_plot(f"Tuning against {document.against}", document.headline(), 3.6)
    (axes,) = panels(plot, 1)
    numbers, means = zip(*((each.generation, each.mean_rate) for each in document.generations), strict=True)
    axes.plot(numbers, means, ".-", color=NEUTRAL, label="mean of the candidates")
    for stage, place, look in (("start", 0, "sk"), ("best", numbers[-1] + 1, "Dk")):
        measured = document.stages[stage].objective(document.by)
        axes.errorbar(
            place, measured.value or 0, whiskers(measured), fmt=look, capsize=4, label=f"{stage}, on fresh deals"
        )
    axes.set(xlabel="generation", ylabel=document.objective_name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    plot.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return plot
