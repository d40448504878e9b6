"""The plots of `run`."""

from simulator.commands.run.document import Run
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.rates import cell_plotters, rate_dots, subtitle_of
from simulator.reporting.plots.style import NEUTRAL, Plot, Style, Styles, new_plot, panels


def plotters(document: Run, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name. The main one is first."""
    return cell_plotters(document, styles, {"seats": lambda: _seat_advantage(document)})


def _seat_advantage(document: Run) -> Plot:
    seats, measures = document.seats, document.seat_measures
    title = f"{' and '.join(measures).capitalize()} rates by seat, with 95% intervals"
    plot = new_plot(title, subtitle_of(document), 0.9 + 0.4 * len(seats))
    for axes, by in zip(panels(plot, len(measures), share_x=False), measures, strict=True):
        rate_dots(axes, [seat.rate(by) for seat in seats], [Style(NEUTRAL, "o", "-")] * len(seats), by, document.par)
    plot.axes[0].set_yticks(range(len(seats)), [str(seat.seat) for seat in seats])
    plot.axes[0].set_ylabel("seat")
    return plot
