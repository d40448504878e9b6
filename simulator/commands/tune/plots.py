"""The plots of `tune`."""

from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.commands.tune.document import Tuned
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.rates import whiskers
from simulator.reporting.plots.style import NEUTRAL, Plot, Styles, new_plot, panels


def plotters(document: Tuned, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name. The main one is first."""
    return {"tuning": lambda: _tuning(document)}


def _tuning(document: Tuned) -> Plot:
    plot = new_plot(f"Tuning against {document.against}", document.headline(), 3.6)
    (axes,) = panels(plot, 1)
    numbers, means = zip(*((each.generation, each.mean_rate) for each in document.generations), strict=True)
    axes.plot(numbers, means, ".-", color=NEUTRAL, label="mean of the candidates")
    for stage, place, style in (("start", 0, "sk"), ("best", numbers[-1] + 1, "Dk")):
        measured = document.stages[stage].objective(document.by)
        axes.errorbar(
            place, measured.value or 0, whiskers(measured), fmt=style, capsize=4, label=f"{stage}, on fresh deals"
        )
    axes.set(xlabel="generation", ylabel=document.objective_name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    plot.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return plot
