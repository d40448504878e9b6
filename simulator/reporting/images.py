"""What a user may ask of plots' files: which plots, and their format, size and resolution."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self, TypeVar

from simulator.errors import BadInput, quoted, unknown
from simulator.inputs.options import Choice, Real, Whole
from simulator.inputs.text import as_list, normalised

T = TypeVar("T")
Size = str | Iterable[float] | None

FORMAT = Choice(words={"png": 0, "svg": 1, "pdf": 2}, default="png")
DPI = Whole(low=30, high=1200, default=130)
_SIDE = Real(low=2, high=40, default=None)  # inches
_PER_INCH = {"": 1, "in": 1, "cm": 2.54, "mm": 25.4}
_MOST_PIXELS = 100_000_000
_TALL_PLOT = (8, 30)  # inches; a plot's natural size is not known before it is drawn


@dataclass(frozen=True)
class ImageOptions:
    """How a plot is written. `size` is its width and height in inches, or None for its natural size."""

    format: str = FORMAT.default
    size: tuple[float, float] | None = None
    dpi: int = DPI.default

    @classmethod
    def read(cls, format: object, size: Size, dpi: object) -> Self:
        """Return the checked options, or raise BadInput."""
        options = cls(
            FORMAT.read("format", format), read_size(size), DPI.read("dpi", DPI.default if dpi is None else dpi)
        )
        width, height = options.size or _TALL_PLOT
        if options.format == "png" and width * height * options.dpi**2 > _MOST_PIXELS:
            raise BadInput(
                f"A picture could have over {_MOST_PIXELS:,} pixels. Lower the dpi, give a small size, or choose pdf."
            )
        return options


def read_size(given: Size) -> tuple[float, float] | None:
    """Return a width and a height in inches, from a pair of them or from a text such as 6x4 or 15x10cm."""
    if given is None:
        return None
    text = normalised("x".join(map(str, as_list(given)))).replace(" ", "")
    parts = re.fullmatch(r"([\d.]+)(in|cm|mm|)[x\N{MULTIPLICATION SIGN}]([\d.]+)(in|cm|mm|)", text)
    if parts and parts[2] in ("", parts[4]) and max(parts[1].count("."), parts[3].count(".")) <= 1:
        width, height = (_SIDE.parse(float(f"0{side}") / _PER_INCH[parts[4]]) for side in (parts[1], parts[3]))
        if width and height:
            return float(width), float(height)
    raise BadInput(
        f"size cannot be {quoted(given)}: it must be a width and a height, each of {_SIDE.low:g} to {_SIDE.high:g} "
        "inches, as in 6x4 or 15x10cm."
    )


def chosen(plotters: Mapping[str, T], only: str | Iterable[str] | None, note: str = "") -> dict[str, T]:
    """Return the plots that `only` names, or all. `note` ends the message about a name that fits none.

    A name may leave out the axis, and in a batch the experiment, or be that of an experiment.
    """
    names = [normalised(name) for each in as_list(only) for name in str(each).split(",")]
    for name in names:
        if not any(name in _names_of(plot) for plot in plotters):
            raise BadInput(f"{unknown('plot', name, plotters)} {note}".strip())
    return {plot: draw for plot, draw in plotters.items() if not names or _names_of(plot).intersection(names)}


def _names_of(plot: str) -> set[str]:
    experiment, dot, own = normalised(plot).rpartition(".")
    kinds = {own, own.partition("-by-")[0]}
    return {*kinds, *(experiment + dot + kind for kind in kinds), experiment} - {""}
