"""The plots of `balance`: the trade-offs between its measures, the levers, and the first candidate's lengths."""

import itertools
import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from simulator.commands.balance.document import Balance
from simulator.commands.balance.figures import JudgedTable, scale_of
from simulator.commands.effect.figures import spaced
from simulator.inputs.text import format_value
from simulator.reporting.documents import Plotters
from simulator.reporting.plots.style import (
    INK,
    NEUTRAL,
    Plot,
    Styles,
    add_legend,
    first_of,
    label_text,
    new_plot,
    panels,
)
from simulator.reporting.words import cell_name
from simulator.statistics.quantiles import pooled, quantile

_MOST_TRADE_OFFS, _MOST_LEVER_ROWS, _MOST_LEVER_PANELS, _MOST_BINS = 6, 60, 3, 60
_ROUGH_SHARE, _FAINT = 0.2, 0.3  # a mark is drawn faintly if its interval reaches over this share of an axis
_MARKS = {"fails": ("#b0b0b0", "x"), "undecided": ("#E69F00", "^"), "meets": ("#0072B2", "o")}
_REQUIRED = {"color": "#009E73", "alpha": 0.09, "linewidth": 0}


def plotters(balance: Balance, styles: Styles) -> Plotters:
    """Return how to draw each plot, by name. The trade-offs with the objective come first."""
    asked = [name for name in balance.criteria.measures[::-1] if _measured(balance, [name])]
    names = list(dict.fromkeys([*asked, "length", "seat_advantage"]))[: max(2, len(asked))]
    pairs = list(itertools.combinations(names, 2))
    found: Plotters = {
        "trade-off" + (f"-{number}" if number > 1 else ""): partial(_trade_off, balance, across, upward)
        for number, (upward, across) in enumerate(pairs[:_MOST_TRADE_OFFS], 1)
        if _measured(balance, [across, upward])
    }
    if any(each.difference is not None for each in balance.levers):
        found["levers"] = partial(_levers, balance)
    if any(each.length_counts for each in balance.spreads):
        found["lengths"] = partial(_lengths, balance, styles)
    return found


def _measured(balance: Balance, names: Sequence[str]) -> list[JudgedTable]:
    return [each for each in balance.candidates if all(each.measures[name].value is not None for name in names)]


def _sure_merit(balance: Balance, name: str, table: JudgedTable) -> float:
    """Return the merit at the worse end of a measure's interval, so that no table is on the front by luck."""
    return min(_merit(balance, name, end or 0.0) for end in table.measures[name].estimate)


def _merit(balance: Balance, name: str, value: float) -> float:
    """Return how good a measure's value is; higher is better. Within a range with two ends, all values are even."""
    if balance.objective and balance.objective.measure == name:
        return value if balance.objective.direction == "maximize" else -value
    if not (requirement := balance.requirement_on(name)):
        return -value
    slack = requirement.slack(value)
    return slack if None in (requirement.low, requirement.high) else min(0.0, slack)


def pareto_front(merits: np.ndarray) -> np.ndarray:
    """Return, for each row of merits, whether no other row is as good in every column and better in one."""
    return np.array([not ((merits >= row).all(1) & (merits > row).any(1)).any() for row in merits])


def _rough(tables: Sequence[JudgedTable], names: Sequence[str]) -> np.ndarray:
    """Return, for each table, whether an interval is wide for a plot of them all. A finalist's are drawn instead."""
    estimates = [[each.measures[name].estimate for name in names] for each in tables]
    values = np.array([[each.value for each in row] for row in estimates])
    widths = np.array([[each.half_width for each in row] for row in estimates])
    return (widths > _ROUGH_SHARE * np.ptp(values, axis=0)).any(axis=1) & [not each.fresh for each in tables]


def _trade_off(balance: Balance, across: str, upward: str) -> Plot:
    names, tables = (across, upward), _measured(balance, (across, upward))
    points = np.array([[(each.measures[name].value or 0.0) * scale_of(name) for name in names] for each in tables])
    front = points[pareto_front(np.array([[_sure_merit(balance, name, each) for name in names] for each in tables]))]
    plot = new_plot(
        f"{spaced(upward).capitalize()} against {spaced(across)}",
        f"{balance.describe_table()}. Each mark is a table, with its verdict on all requirements. Shading is what is "
        "required. A faint mark had too few games to be placed well. The front is what no other table beats in both "
        "measures, judged by the worse ends of their intervals. Lines are the finalists' 95% intervals.",
        4.8,
    )
    (axes,) = panels(plot, 1)
    marks: dict[str, Artist] = {}
    is_rough = _rough(tables, names)
    for verdict, (colour, marker) in _MARKS.items():
        if (has_verdict := np.array([each.verdict == verdict for each in tables])).any():
            scatter = partial(axes.scatter, s=22, color=colour, marker=marker, linewidths=1, zorder=2)
            scatter(*points[has_verdict & is_rough].T, alpha=_FAINT)
            marks[verdict] = scatter(*points[has_verdict & ~is_rough].T)
    marks["front"] = axes.scatter(front[:, 0], front[:, 1], s=110, facecolors="none", edgecolors=INK, linewidths=0.8)
    for table, (x, y) in zip(tables, points, strict=True):
        if table.fresh:
            wide, tall = (np.array(table.measures[name].estimate[1:]) * scale_of(name) for name in names)
            axes.plot(wide, [y, y], [x, x], tall, color=INK, linewidth=0.9, zorder=3)
        if table.at == balance.best:
            marks["best"] = axes.scatter(x, y, s=150, color="#D55E00", marker="*", zorder=4)
    _shade(axes, balance, across, "x")
    _shade(axes, balance, upward, "y")
    axes.set_xlabel(label_text(balance.label_of(across).capitalize(), 80), size=9)
    axes.set_ylabel(label_text(balance.label_of(upward).capitalize(), 60), size=9)
    add_legend(plot, dict(reversed(marks.items())))
    return plot


def _shade(axes: Axes, balance: Balance, name: str, axis: str) -> None:
    """Shade the part of an axis, "x" or "y", that a measure's requirement allows."""
    if requirement := balance.requirement_on(name):
        limits = axes.get_xlim() if axis == "x" else axes.get_ylim()
        low, high = np.clip(np.array(requirement.ends) * scale_of(name), *limits)
        (axes.axvspan if axis == "x" else axes.axhspan)(low, high, **_REQUIRED)  # type: ignore[arg-type]
        axes.set(**{f"{axis}lim": limits})


def _levers(balance: Balance) -> Plot:
    known = [each for each in balance.levers if each.difference is not None]
    names = list(dict.fromkeys(each.measure for each in reversed(known)))[:_MOST_LEVER_PANELS][::-1]
    every_row = list(dict.fromkeys((each.axis, each.value) for each in known))
    rows = every_row[:_MOST_LEVER_ROWS]
    plot = new_plot(
        "What each value of each axis does",
        f"{balance.describe_table()}. Each is the change from the mean of the axis's values, on average over the other "
        "axes. Lines are 95% intervals, widened to hold together. A hollow mark is undecided."
        + first_of(rows, every_row, "values"),
        0.9 + 0.24 * len(rows),
    )
    shaded = list(dict.fromkeys(axis for axis, _ in rows))[::2]
    for axes, name in zip(panels(plot, len(names), share_x=False), names, strict=True):
        levers = {(each.axis, each.value): each for each in known if each.measure == name}
        for height, row in enumerate(rows):
            if row[0] in shaded:
                axes.axhspan(height - 0.5, height + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
            if lever := levers.get(row):
                value, *ends = np.array([lever.difference, lever.low, lever.high]) * scale_of(name)
                axes.plot(ends, [height, height], color=NEUTRAL, linewidth=1.6)
                axes.plot(value, height, "o", color=NEUTRAL, ms=5.5, mfc=NEUTRAL if lever.is_decided else "white")
        axes.axvline(0, color=INK, linewidth=0.8, zorder=1)
        axes.grid(visible=False, axis="y")
        axes.tick_params(left=False)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set_xlabel(label_text(balance.label_of(name).capitalize(), 30), size=9)
        axes.set_yticks(range(len(rows)), [label_text(f"{axis}={format_value(value)}", 34, 1) for axis, value in rows])
        axes.set_ylim(len(rows) - 0.5, -0.5)
    return plot


def _lengths(balance: Balance, styles: Styles) -> Plot:
    spreads = {each.strategy: pooled([each.length_counts]) for each in balance.spreads[::-1] if each.length_counts}
    least, most = min(map(min, spreads.values())), max(quantile(each, 0.99) for each in spreads.values())
    width = math.ceil((most - least + 1) / _MOST_BINS)
    width += -width % balance.first.players * (width > 1)  # lengths often cluster at multiples of the players
    edges = np.arange(least, most + width + 1, width) - 0.5
    plot = new_plot(
        f"How long a game takes with {cell_name(balance.candidates[0].at)}",
        f"{balance.describe_table()}, with one strategy in every seat. Up to 1% of the finished games are longer than "
        "is shown." + " Shading is where the mean must lie." * bool(balance.requirement_on("length")),
        3.6,
    )
    (axes,) = panels(plot, 1)
    marks: dict[str, Artist] = {}
    for label, counts in reversed(spreads.items()):
        shares = np.histogram(list(counts), edges, weights=list(counts.values()))[0] / sum(counts.values())
        marks[label] = axes.stairs(shares, edges, color=styles[label].colour, ls=styles[label].dashes, linewidth=1.6)
    _shade(axes, balance, "length", "x")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(label_text(balance.label_of("length").capitalize(), 80), size=9)
    axes.set_ylabel("Share of finished games", size=9)
    add_legend(plot, marks)
    return plot
