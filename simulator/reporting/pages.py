"""The report: one HTML file that needs no network, and the same in Markdown."""

import base64
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from simulator.reporting.documents import Document, Drawings, GameDocument
from simulator.reporting.plots import drawings_by_part, save_plot
from simulator.storage.disk import write_text


def markdown_text(text: object) -> str:
    """Users' text with nothing left that Markdown would act on."""
    escaped = re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", " ".join(str(text).split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def write_report(document: Document, folder: Path) -> list[Path]:
    """Write both pages, and the plots that the Markdown one links to."""
    pages = Environment(
        loader=PackageLoader("simulator.reporting"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters["text"] = markdown_text
    content = {
        "title": document.heading(),
        "version": document.version,
        "is_batch": "" not in document.parts(),
        "sections": [_section(part, drawings, folder) for part, drawings in drawings_by_part(document)],
    }
    paths = [folder / "report.html", folder / "report.md"]
    for path in paths:
        write_text(path, pages.get_template(path.name).render(content))
    return paths


def _section(document: GameDocument, drawings: Drawings, folder: Path) -> dict[str, Any]:
    plots = []
    for name, draw in drawings.items():
        plot = draw()
        image = plot.render("png")
        link = quote(save_plot(image, folder, name, "png").relative_to(folder).as_posix())
        plots.append({"description": plot.description, "link": link, "data": base64.b64encode(image).decode()})
    return {
        "name": document.name,
        "finding": document.finding,
        "headline": document.headline(),
        "plots": plots,
        "tables": document.tables(),
        "setup": _setup(document),
        "command": " ".join(document.command_line().splitlines()),
    }


def _setup(document: GameDocument) -> dict[str, str]:
    setup = {
        "Game": f"{document.game}, engine version {document.engine}",
        "Strategies": "; ".join(dict.fromkeys(document.specs())),
        **document.rules_in_full(),
        "Seed": str(document.seed),
        "Notes": " ".join(dict.fromkeys(document.remarks())),
    }
    return {name: text for name, text in setup.items() if text}
