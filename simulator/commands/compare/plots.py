"""The plots of `compare`."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from simulator.commands.compare.document import Comparison
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.rates import cell_plotters
from simulator.reporting.plots.style import INK, Plot, Styles, label_text, new_plot, panels


def plotters(document: Comparison, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name. The main one is first."""
    return cell_plotters(document, styles, {"matchups": lambda: _matchups(document)} if document.matchup_list else {})


def _matchups(document: Comparison) -> Plot:
    labels, by, par = document.labels(), document.measures[0], document.par
    rates, stalled = np.full((len(labels), len(labels)), np.nan), {}
    for each in document.matchup_list:
        where = labels.index(each.strategy), labels.index(each.against)
        rates[where], stalled[where] = each.rate(by).value, each.is_notably_unfinished
    subtitle = f"{document.headline()}. Each matchup has {document.matchup_list[0].games:,} games more."
    if any(stalled.values()):
        most = max(document.matchup_list, key=lambda each: each.unfinished).unfinished_share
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
            text = f"{100 * rate:.1f}{'*' if stalled[row, column] else ''}"
            axes.text(column, row, text, ha="center", va="center", size=9 if len(labels) < 9 else 7, color=ink)
    names = [label_text(label, 24, 3) for label in labels]
    size = 9 if len(labels) < 9 else 7
    axes.set_xticks(range(len(labels)), names, rotation=50, ha="right", rotation_mode="anchor", size=size)
    axes.set_yticks(range(len(labels)), names, size=size)
    axes.set(xlabel="all other seats", ylabel="the one player", facecolor="#dddddd")
    axes.grid(False)
    return plot
