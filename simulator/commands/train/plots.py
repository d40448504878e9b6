"""The plot of a training."""

from matplotlib.ticker import EngFormatter, PercentFormatter

from simulator.commands.train.document import Training
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.style import FAINT, NEUTRAL, Plot, Styles, new_plot, panels


def plotters(document: Training, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name."""
    return {"curve": lambda: _learning_curve(document)}


def _learning_curve(document: Training) -> Plot:
    plot = new_plot(f"Learning curve: one seat against a table of {document.curve_against}", document.headline(), 3.6)
    (axes,) = panels(plot, 1)
    games = [point.games for point in document.curve]
    values, lows, highs = zip(*(point.rate(document.by) for point in document.curve), strict=True)
    axes.plot(games, values, "o-", color=NEUTRAL, markersize=4, label="the network")
    axes.fill_between(games, lows, highs, color=NEUTRAL, alpha=0.2, linewidth=0, label="95% interval")
    axes.axhline(document.par, color=FAINT, linestyle="--", linewidth=1, label="par")
    axes.set(xlabel="games of training", ylabel=f"{document.by} rate")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    plot.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return plot
