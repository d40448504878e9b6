"""The plots of a document. Importing this imports matplotlib, so it is done only when plots are wanted."""

from collections.abc import Iterator
from pathlib import Path

from simulator.execution.progress import Progress
from simulator.reporting.documents import Document, Drawings, GameDocument
from simulator.reporting.plots.style import Plot, default_style, looks_for
from simulator.storage.disk import writing

PLOTS = "plots"


def drawings_by_part(document: Document) -> list[tuple[GameDocument, Drawings]]:
    """Each experiment, with how to draw its plots, by file name. A strategy looks the same in all."""
    parts = document.parts()
    looks = looks_for(label for part in parts.values() for label in part.labels())
    return [
        (part, {prefix + name: default_style()(draw) for name, draw in part.drawings(looks).items()})
        for prefix, part in parts.items()
    ]


def drawings_of(document: Document) -> Drawings:
    return {name: draw for _, drawings in drawings_by_part(document) for name, draw in drawings.items()}


def each_drawn(drawings: Drawings) -> Iterator[tuple[str, Plot]]:
    """Draw one plot at a time, with a bar on the terminal."""
    progress = Progress()
    try:
        for done, (name, draw) in enumerate(drawings.items()):
            progress.show_steps(done, len(drawings), "plots")
            yield name, draw()
    finally:
        progress.hide()


def save_plot(image: bytes, folder: Path, name: str, file_format: str) -> Path:
    path = folder / PLOTS / f"{name}.{file_format}"
    with writing(path) as file:
        file.write(image)
    return path
