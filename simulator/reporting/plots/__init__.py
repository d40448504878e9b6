"""Drawing and saving plots. Importing this package imports matplotlib, so do that only when a plot is wanted."""

from collections.abc import Iterator
from pathlib import Path

from simulator.execution.status import StatusDisplay
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.style import Plot
from simulator.storage.disk import writing

PLOTS = "plots"


def each_drawn(plotters: Plotters) -> Iterator[tuple[str, Plot]]:
    """Yield each plot with its name, drawn one at a time under a progress bar."""
    progress = StatusDisplay()
    try:
        for done, (name, draw) in enumerate(plotters.items()):
            progress.show_steps(done, len(plotters), "plots")
            yield name, draw()
    finally:
        progress.hide()


def save_plot(image: bytes, folder: Path, name: str, file_format: str) -> Path:
    """Write a rendered plot into the folder's `plots`, and return its path."""
    path = folder / PLOTS / f"{name}.{file_format}"
    with writing(path) as file:
        file.write(image)
    return path
