"""The look that all plots share."""

import contextlib
import io
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from rich.cells import cell_len

from simulator.reporting.images import DPI
from simulator.reporting.plots.fonts import drawable, families_for
from simulator.reporting.words import without_copy_number, wrapped

WIDTH = 8.0
MOST_STRATEGIES = MOST_PANELS = 12  # in one plot
INK, FAINT, NEUTRAL = "#222222", "#666666", "#5b7083"

# Okabe and Ito's palette, then Paul Tol's muted one. Markers and dashes tell lines apart where colour cannot.
_COLOURS = "#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #56B4E9 #000000 #882255 #999933 #332288 #999999 #44AA99".split()  # noqa: SIM905
_MARKERS = "osD^vP*X<>ph"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1)))
_FILE_SETTINGS = ("savefig.", "pdf.", "pgf.", "ps.", "svg.")
_WITHOUT_A_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Publishers refuse the Type 3 fonts that matplotlib embeds by default. The salt keeps an SVG's ids the same.
_FOR_PRINT = {"pdf.fonttype": 42, "svg.hashsalt": "cardsim"}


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

    heading = ("", "")  # its title and its subtitle, which are its first two texts

    @property
    def description(self) -> str:
        """What it shows, in words."""
        return ". ".join(self.heading)

    def lay_out_heading(self) -> float:
        """Wrap its title and its subtitle to its width, leave the rest to its panels, and return the inches taken."""
        (width, height), taken = self.get_size_inches(), 0.1
        for text, words, most_lines in zip(self.texts, self.heading, (3, 9), strict=False):
            size = float(text.get_fontsize())
            per_inch = 114 if text.get_fontweight() == "bold" else 117  # characters of one point
            text.set(text=label_text(words, int(per_inch * width / size), most_lines), y=1 - taken / height)
            taken += size / 55 * (text.get_text().count("\n") + 1) + size / 300
        self.set_layout_engine("constrained", rect=(0.005, 0, 0.99, max(0.1, 1 - taken / height)))
        return taken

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

    def render(self, file_format: str, dpi: int = DPI.default) -> bytes:
        """Return the plot as a file's bytes, which none of the user's settings changes."""
        buffer = io.BytesIO()
        with matplotlib.style.context(["default", _FOR_PRINT]):
            self.savefig(buffer, format=file_format, dpi=dpi, metadata=_WITHOUT_A_DATE.get(file_format))
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.render("png")


def new_plot(title: str, subtitle: str, height: float) -> Plot:
    """Return an empty plot with a title. `height` is that of the area below the title, in inches."""
    plot = Plot(figsize=(WIDTH, height), facecolor="white")
    plot.heading = title, subtitle
    plot.text(0.012, 1, "", va="top", size=12, weight="bold", color=INK)
    plot.text(0.012, 1, "", va="top", size=9, color=FAINT)
    plot.set_figheight(height + plot.lay_out_heading())
    plot.lay_out_heading()
    return plot


def first_of(shown: Sized, everything: Sized, plural: str) -> str:
    """Return a sentence for a subtitle, after a space, if only some of these are shown."""
    return f" The first {len(shown)} of {len(everything)} {plural}." if len(shown) < len(everything) else ""


def _legend_columns(labels: Iterable[str]) -> int:
    return 5 if all(len(label) < 12 for label in labels) else 3


def legend_height(labels: Sequence[str]) -> float:
    """Return the inches that `add_legend` needs for these labels."""
    columns = _legend_columns(labels)
    return math.ceil(len(labels) / columns) * (0.25 if columns == 5 else 0.4)


def add_legend(plot: Plot, marks: Mapping[str, Artist]) -> None:
    """Add a legend of these marks below the panels, if there are any."""
    if marks:
        names, columns = [label_text(label, 30, 2) for label in marks], _legend_columns(marks)
        plot.legend(marks.values(), names, loc="outside lower center", ncols=columns, frameon=False, fontsize=9)


def grid_of(count: int) -> tuple[int, int]:
    """Return the rows and columns for this many panels."""
    columns = 2 if count == 4 else min(count, 3)
    return math.ceil(count / columns), columns


def panels(plot: Plot, count: int, share_x: bool = True, share_y: bool = True) -> list[Axes]:
    """Add panels to a plot, and return them. By default they share their scales."""
    rows, columns = grid_of(count)
    grid = list(plot.subplots(rows, columns, sharex=share_x, sharey=share_y, squeeze=False).flat)
    for place, axes in enumerate(grid):
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=9, labelbottom=place + columns >= count)
        axes.grid(color="#e6e6e6", linewidth=0.7)
        axes.set_axisbelow(True)
        axes.set_visible(place < count)
    return grid[:count]
