"""The plot of `review`."""

from simulator.commands.advise.plots import gaps_plot
from simulator.commands.review.document import Review
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.style import Plot, Styles


def plotters(document: Review, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name."""
    return {"mistakes": lambda: _mistakes(document)}


def _mistakes(review: Review) -> Plot:
    rows = [(each.kind, each.cost, each.low, each.high) for each in review.mistakes]
    title = f"What each kind of mistake cost {review.player}, against {review.against}"
    return gaps_plot(title, review.headline(), rows, f"points of {review.by} rate in a game, with 95% intervals")
