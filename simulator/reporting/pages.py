"""The report: one HTML file that needs no network, and the same in Markdown."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from simulator.reporting.documents import Document, GameDocument, Plotters
from simulator.reporting.plots import each_drawn, save_plot
from simulator.reporting.plots.style import Plot
from simulator.storage.disk import write_text


def markdown_text(text: object) -> str:
    """Return users' text with everything escaped that Markdown would act on."""
    escaped = re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", " ".join(str(text).split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def write_report(document: Document, sections: Sequence[tuple[GameDocument, Plotters]], folder: Path) -> list[Path]:
    """Write both pages, and the plots that the Markdown one links to. Each section is an experiment with its plots."""
    pages = Environment(
        loader=PackageLoader("simulator.reporting"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters["text"] = markdown_text
    everything = {name: draw for _, plotters in sections for name, draw in plotters.items()}
    images = {name: _image(plot, name, folder) for name, plot in each_drawn(everything)}
    content = {
        "title": document.heading(),
        "version": document.version,
        "is_batch": "" not in document.parts(),
        "sections": [_section(part, [images[name] for name in plotters]) for part, plotters in sections],
    }
    paths = [folder / "report.html", folder / "report.md"]
    for path in paths:
        write_text(path, pages.get_template(path.name).render(content))
    return paths


def _image(plot: Plot, name: str, folder: Path) -> dict[str, str]:
    image = plot.render("png")
    link = quote(save_plot(image, folder, name, "png").relative_to(folder).as_posix())
    return {"name": name, "description": plot.description, "link": link, "data": base64.b64encode(image).decode()}


def _section(document: GameDocument, plots: list[dict[str, str]]) -> dict[str, Any]:
    """Return what the templates need for one experiment. Its first table and first plot lead the section."""
    plots.sort(key=lambda plot: plot["name"].rpartition(".")[2] != document.plot_of_main_table())
    return {
        "name": document.name,
        "finding": " ".join([document.finding, *document.notices()]),
        "headline": document.headline(),
        "plots": plots,
        "tables": document.text_tables(),
        "setup": _setup(document),
        "command": " ".join(document.command_line().splitlines()),
    }


def _setup(document: GameDocument) -> dict[str, str]:
    setup = {
        "Game": f"{document.game}, engine version {document.engine}",
        "Strategies": "; ".join(dict.fromkeys(document.specs())),
        **document.rules_in_full(),
        "Seed": str(document.seed),
        "Notes": " ".join(dict.fromkeys(document.setup_notes())),
    }
    return {name: text for name, text in setup.items() if text}
