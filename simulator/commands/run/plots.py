"""The plots of `run`."""

from simulator.commands.run.document import Run
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.rates import cell_plotters, rates_plot
from simulator.reporting.plots.style import PLAIN, Plot, Styles


def plotters(document: Run, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name. The main one is first."""
    return cell_plotters(document, styles, {"seats": lambda: _seat_advantage(document)})


def _seat_advantage(document: Run) -> Plot:
    rows = [(str(each.seat), each, PLAIN) for each in document.seats]
    plot = rates_plot(document, "by seat", rows, document.seat_measures, 0.4)
    plot.axes[0].set_ylabel("seat")
    return plot
