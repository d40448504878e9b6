"""The look that all plots share."""

import contextlib
import io
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from rich.cells import cell_len

from simulator.reporting.plots.fonts import drawable, families_for
from simulator.reporting.words import without_copy_number, wrapped

WIDTH = 8.0
MOST_STRATEGIES = 12  # in one plot of lines or panels
INK, FAINT, NEUTRAL = "#222222", "#666666", "#5b7083"

# Okabe and Ito's palette, then Paul Tol's muted one. Markers and dashes tell lines apart where colour cannot.
_COLOURS = "#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #56B4E9 #000000 #882255 #999933 #332288 #999999 #44AA99".split()  # noqa: SIM905
_MARKERS = "osD^vP*X<>ph"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1)))
_FILE_SETTINGS = ("savefig.", "pdf.", "pgf.", "ps.", "svg.")


@contextlib.contextmanager
def default_style() -> Iterator[None]:
    """Set the user's style aside, since the layout assumes matplotlib's own, and `text.usetex` makes names markup.

    Their settings for file formats stay in force, for a figure that they save themselves.
    """
    settings = matplotlib.rcParams
    kept = {key: settings[key] for key in settings if key.startswith(_FILE_SETTINGS)}
    with matplotlib.style.context("default"), matplotlib.rc_context(kept):
        yield


class Style(NamedTuple):
    """How one strategy is drawn."""

    colour: str
    marker: str
    dashes: Any


Styles = Mapping[str, Style]
PLAIN = Style(NEUTRAL, "o", "-")  # for what is no strategy


def styles_for(labels: Iterable[str]) -> Styles:
    """Return a style for each label, whatever their ranking. Copies share a colour, but not a marker or dashes."""
    in_order = sorted(set(labels), key=lambda label: (" #" in label, ":" in label, label))  # plain names first
    colours = dict(zip(dict.fromkeys(map(without_copy_number, in_order)), itertools.cycle(_COLOURS)))
    shapes = zip(in_order, itertools.cycle(_MARKERS), itertools.cycle(_DASHES))
    return {label: Style(colours[without_copy_number(label)], marker, dashes) for label, marker, dashes in shapes}


def label_text(text: str, width: int = 28, lines: int = 3) -> str:
    """Return users' text for a label: wrapped, cut in the middle if it is very long, and never read as a formula."""
    text = drawable(text.encode(errors="backslashreplace").decode())  # a file's name need not be UTF-8
    width = max(2, width * max(1, len(text)) // max(1, len(text), cell_len(text)))  # some characters are twice as wide
    shown = wrapped(text, width)
    if len(shown) > lines:
        shown[lines - 1 :] = [f"…{text[1 - width :]}"]
    return "\n".join(shown).replace("$", r"\$")


class Plot(Figure):
    """A figure that needs no display, and shows itself in a notebook.

    Matplotlib reads its style again whenever it lays out or draws a figure, so each way to do that sets ours.
    """

    description = ""

    @default_style()
    def draw(self, renderer: RendererBase) -> None:
        for text in self.findobj(Text):
            if families := families_for(text.get_text()):
                text.set_fontfamily(families)
        super().draw(renderer)

    @default_style()
    def get_tightbbox(self, *arguments: Any, **options: Any) -> Bbox:
        return super().get_tightbbox(*arguments, **options)

    @default_style()
    def savefig(self, *arguments: Any, **options: Any) -> None:
        super().savefig(*arguments, **options)

    def render(self, file_format: str) -> bytes:
        """Return the plot as a file's bytes, which none of the user's settings changes."""
        buffer = io.BytesIO()
        with matplotlib.style.context("default"):
            self.savefig(buffer, format=file_format, dpi=130, metadata={"Date": None} if file_format == "svg" else None)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.render("png")


def new_plot(title: str, subtitle: str, height: float) -> Plot:
    """Return an empty plot with a title. `height` is that of the area below the title, in inches."""
    heading, detail = label_text(title, 76), label_text(subtitle, 104)
    heading_height, detail_height = 0.22 * (heading.count("\n") + 1), 0.16 * (detail.count("\n") + 1)
    total = height + heading_height + detail_height + 0.18
    plot = Plot(figsize=(WIDTH, total), facecolor="white")
    plot.description = f"{title}. {subtitle}"
    plot.set_layout_engine("constrained", rect=(0.005, 0, 0.99, height / total))
    plot.text(0.012, 1 - 0.1 / total, heading, va="top", size=12, weight="bold", color=INK)
    plot.text(0.012, 1 - (0.13 + heading_height) / total, detail, va="top", size=9, color=FAINT)
    return plot


def grid_of(count: int) -> tuple[int, int]:
    """Return the rows and columns for this many panels."""
    columns = 2 if count == 4 else min(count, 3)
    return math.ceil(count / columns), columns


def panels(plot: Plot, count: int, share_x: bool = True) -> list[Axes]:
    """Add panels that share their scales to a plot, and return them."""
    rows, columns = grid_of(count)
    grid = list(plot.subplots(rows, columns, sharex=share_x, sharey=True, squeeze=False).flat)
    for place, axes in enumerate(grid):
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=9, labelbottom=place + columns >= count)
        axes.grid(color="#e6e6e6", linewidth=0.7)
        axes.set_axisbelow(True)
        axes.set_visible(place < count)
    return grid[:count]
