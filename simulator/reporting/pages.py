"""Results as pages: the report, in HTML that needs no network and in Markdown, and what a notebook shows."""

import ast
import base64
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from simulator.reporting.documents import Document, GameDocument, Plotters
from simulator.reporting.game_page import page_data
from simulator.reporting.plots import each_drawn, save_plot
from simulator.reporting.plots.style import Plot
from simulator.reporting.tables import TextTable
from simulator.reporting.timelines import Timeline
from simulator.storage.disk import write_text

Sections = Sequence[tuple[GameDocument, Plotters]]  # each experiment with its plots

_LEADING_IN_A_BATCH = 2  # plots of each experiment
_MOST_ROWS_IN_A_NOTEBOOK = 60
_MOST_PLOTS_IN_A_NOTEBOOK = 6


def markdown_text(text: object) -> str:
    """Return users' text with everything escaped that Markdown would act on."""
    escaped = re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", " ".join(str(text).split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def write_report(document: Document, sections: Sections, folder: Path, timelines: Sequence[Timeline]) -> list[Path]:
    """Write both pages, and the plots that the Markdown one links to. The HTML starts with any `timelines`."""
    everything = {name: draw for _, plotters in sections for name, draw in plotters.items()}
    images = {name: _image(plot, name, folder) for name, plot in each_drawn(everything)}
    is_batch, parts = "" not in document.parts(), []
    for part, plotters in sections:
        leading = _leading(part, plotters)[: _LEADING_IN_A_BATCH if is_batch else None]
        plots = {"leading": [images[name] for name in leading]}
        plots["folded"] = [images[name] for name in plotters if name not in leading]
        command = " ".join(part.command_line().splitlines())
        parts.append(_words(part) | plots | {"tables": part.text_tables(), "setup": _setup(part), "command": command})
    content = {"title": document.heading(), "version": document.version, "is_batch": is_batch, "sections": parts}
    html, markdown = folder / "report.html", folder / "report.md"
    write_text(html, _rendered("game.html" if timelines else html.name, content | {"games": page_data(timelines)}))
    write_text(markdown, _rendered(markdown.name, content))
    return [html, markdown]


def write_game_page(path: Path, title: str, version: str, timelines: Sequence[Timeline]) -> None:
    """Write a page that has only these games."""
    content = {"title": title, "version": version, "is_batch": False, "sections": [], "games": page_data(timelines)}
    write_text(path, _rendered("game.html", content))


def notebook_html(sections: Sections, text: Callable[[], str]) -> str:
    """Return each experiment's finding, tables and main plot as HTML. A result without any is shown as its `text`."""
    parts = []
    for number, (part, plotters) in enumerate(sections):
        leading = _leading(part, plotters)[:1] if number < _MOST_PLOTS_IN_A_NOTEBOOK else []
        tables = [_shortened(table) for table in part.text_tables()]
        plots = [_image(plotters[name](), name) for name in leading]
        parts.append(_words(part) | {"leading": plots, "tables": tables, "closing_lines": part.closing_lines()})
    return _rendered("notebook.html", {"sections": parts, "text": "" if parts else text()})


def _rendered(template: str, content: Mapping[str, Any]) -> str:
    pages = Environment(
        loader=PackageLoader("simulator.reporting"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters["text"] = markdown_text
    return pages.get_template(template).render(content)


def _image(plot: Plot, name: str, folder: Path | None = None) -> dict[str, str]:
    """Return what a page needs to show a plot. Given a folder, it is also saved there, for a link."""
    image = plot.render("png")
    link = quote(save_plot(image, folder, name, "png").relative_to(folder).as_posix()) if folder else ""
    words = {"name": name, "title": plot.heading[0], "description": plot.description}
    return words | {"link": link, "data": base64.b64encode(image).decode()}


def _leading(document: GameDocument, plotters: Plotters) -> list[str]:
    """Return the file names of the plots that bear out an experiment's finding."""
    by_own_name = {name.rpartition(".")[2]: name for name in plotters}
    return [by_own_name[name] for name in document.leading_plots() if name in by_own_name] or list(plotters)[:1]


def _shortened(table: TextTable) -> TextTable:
    if len(table.rows) <= _MOST_ROWS_IN_A_NOTEBOOK:
        return table
    title = f"{table.title}: the first {_MOST_ROWS_IN_A_NOTEBOOK} of {len(table.rows):,} rows"
    return replace(table, title=title, rows=table.rows[:_MOST_ROWS_IN_A_NOTEBOOK])


def _words(document: GameDocument) -> dict[str, Any]:
    finding = " ".join([document.finding, *document.notices()])
    return {"name": document.name, "finding": finding, "headline": document.headline(), "footnote": document.footnote()}


def _setup(document: GameDocument) -> dict[str, str]:
    setup = {
        "Game": f"{document.game}, engine version {document.engine}",
        "Strategies": "; ".join(dict.fromkeys(document.specs())),
        **document.rules_in_full(),
        **_docstrings(document.sources.files or {}),
        "Seed": str(document.seed),
        "Notes": " ".join(dict.fromkeys(document.setup_notes())),
    }
    return {name: text for name, text in setup.items() if text}


def _docstrings(files: Mapping[str, str]) -> dict[str, str]:
    """Return the first paragraph of the docstring of each file that a run keeps. Its code is parsed, and never run."""
    found = {}
    for name, text in files.items():
        with suppress(SyntaxError, ValueError):  # it was written for a later Python
            found[name] = (ast.get_docstring(ast.parse(text)) or "").partition("\n\n")[0]
    return found
