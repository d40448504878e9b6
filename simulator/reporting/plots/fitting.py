"""Fitting a plot to a given size, with its text as large as there is room for."""

import itertools
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.text import Text

from simulator.reporting.plots.style import Plot, default_style

LEGIBLE = 6  # points
_USUAL = 9  # points, the size of most text at a plot's natural size
_SIZES = (9, 8, 7, LEGIBLE, 5, 4, 3, 2)
_ENOUGH = 0.75  # of its natural size, at which a plot has room for legible text
_LEAST_SHARE = 0.25  # of the plot's area, for its panels
_LEADING = 0.12  # of a text's size: the empty rim of its box, which may overlap another's


class SmallText(UserWarning):
    """A plot has too much in it to be legible at the size that was asked for."""


@default_style()
def drawn_at(size: tuple[float, float], draw: Callable[[], Plot], name: str) -> Plot:
    """Draw a plot at this size in inches. Its text shrinks until none is cut off or covers another."""
    plot, (width, height) = draw(), size
    natural_width, natural_height = plot.get_size_inches()
    plot.set_size_inches(width, height)
    # Text much above its natural proportion would fit, but crowd the data.
    largest = max(LEGIBLE, 1.25 * _USUAL * min(width / natural_width, 1.25 * height / natural_height))
    points = _USUAL
    for smaller in (each for each in _SIZES if each <= largest):
        _scale(plot, smaller / points, least=min(smaller, LEGIBLE))
        points = smaller
        if _fits(plot):
            break
    if points < LEGIBLE:
        sides = max(width, _ENOUGH * natural_width), max(height, _ENOUGH * natural_height)
        warnings.warn(
            f"At {width:g}x{height:g} inches, the text of {name} had to shrink to {points} points. "
            f"For legible text, try a size of {sides[0]:.1f}x{sides[1]:.1f} or more.",
            SmallText,
            stacklevel=1,
        )
    return plot


def _all_axes(plot: Plot) -> list[Any]:
    """Return the visible panels, and their secondary axes."""
    return [each for axes in plot.axes if axes.get_visible() for each in (axes, *axes.child_axes)]


def _scale(plot: Plot, factor: float, least: float) -> None:
    """Scale all lines and text, but none of that below `least` points, and lay out the heading and legends again."""
    axis_list = [axis for axes in _all_axes(plot) for axis in (axes.xaxis, axes.yaxis)]
    tick_sizes = [float(axis.get_major_ticks(1)[0].label1.get_fontsize()) for axis in axis_list]
    for text in set(plot.findobj(Text)):
        text.set_fontsize(max(least, factor * float(text.get_fontsize())))
    for line in set(plot.findobj(Line2D)):
        line.set(markersize=factor * line.get_markersize(), linewidth=factor * line.get_linewidth())
    for patch in (patch for axes in plot.axes for patch in axes.patches):
        patch.set_linewidth(factor * patch.get_linewidth())
    for axis, size in zip(axis_list, tick_sizes, strict=True):  # ticks are made anew whenever the scale changes
        axis.set_tick_params(labelsize=max(least, factor * size), pad=factor * size / 3)
        axis.labelpad *= factor
    plot.lay_out_heading()
    for legend in list(plot.legends):
        handles, labels = list(filter(None, legend.legend_handles)), [text.get_text() for text in legend.texts]
        points = legend.texts[0].get_fontsize()
        for columns in range(len(labels), 0, -1):
            legend.remove()
            legend = plot.legend(
                handles, labels, loc="outside lower center", ncols=columns, frameon=False, fontsize=points
            )
            if legend.get_window_extent().width <= plot.bbox.width:
                break


def _fits(plot: Plot) -> bool:
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "constrained_layout not applied")
        try:
            plot.draw_without_rendering()
        except UserWarning:
            return False
    area = sum(axes.get_position().width * axes.get_position().height for axes in plot.axes if axes.get_visible())
    return area >= _LEAST_SHARE and not faults_in(plot)


def faults_in(plot: Plot) -> list[str]:
    """Return the texts of a drawn plot that leave it or cover another."""
    boxes = {
        text: text.get_window_extent().padded(-_LEADING * float(text.get_fontsize()) * plot.dpi / 72)
        for text in _drawn_texts(plot)
    }
    outside = [text for text, box in boxes.items() if not all(plot.bbox.contains(*each) for each in box.corners())]
    upright = [text for text in boxes if text.get_rotation() % 90 == 0]  # a slanted text fills little of its box
    covering = [one for one, other in itertools.combinations(upright, 2) if boxes[one].overlaps(boxes[other])]
    return [text.get_text() for text in outside + covering]


def _drawn_texts(plot: Plot) -> Iterator[Text]:
    texts = [*plot.texts, *(text for legend in plot.legends for text in legend.texts)]
    for axes in _all_axes(plot):
        texts += [axes.title, *axes.texts] if axes in plot.axes else []
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = [
                tick for tick in axis.get_major_ticks(len(axis.get_majorticklocs())) if low <= tick.get_loc() <= high
            ]
            texts += [axis.label, *(label for tick in ticks for label in (tick.label1, tick.label2))]
    return (text for text in texts if text.get_visible() and text.get_text())
