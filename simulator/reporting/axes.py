"""The base class of documents that have a cell for each combination of their axes' values."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simulator.inputs.options import Value
from simulator.reporting.documents import GameDocument, Record, TableFields
from simulator.reporting.tables import TextTable
from simulator.reporting.words import cell_name


@dataclass(kw_only=True)
class Skipped:
    """A cell that could not be played, and why."""

    at: dict[str, Value]
    reason: str


@dataclass(kw_only=True)
class AxisDocument(GameDocument):
    """The document of an experiment with a cell for each combination of its axes' values. Each cell has its `at`."""

    axes: list[str]
    cells: Sequence[Any]
    skipped: list[Skipped]

    def table_configs(self) -> Sequence[TableFields]:
        """Return its cells."""
        return self.cells

    def axis_names(self) -> Sequence[str]:
        """Return the names of its axes."""
        return self.axes

    def rule_sets(self) -> Mapping[str, Sequence[TableFields]]:
        """Return its cells under a heading, or under one for each preset if that is an axis."""
        sets = defaultdict(list)
        for cell in self.cells:
            sets[f"Rules of {cell.at['preset']}" if "preset" in cell.at else "Rules"].append(cell)
        return sets

    def axis_name(self, axis: str) -> str:
        """Return an axis's name for a plot. That of a parameter, such as `2.eye`, names the strategy by its label."""
        number, _, parameter = axis.partition(".")
        if not number.isdecimal():
            return axis
        specs = self.setup["strategies"][: int(number)]
        repeats = specs.count(specs[-1])
        return f"{parameter} of {specs[-1]}" + (f" #{repeats}" if repeats > 1 else "")

    def values_on(self, axis: str) -> list[Value]:
        """Return the values of an axis that were played."""
        return list(dict.fromkeys(cell.at[axis] for cell in self.cells))

    def plotted_axes(self) -> dict[str, str]:
        """Return its axes by their names in plots' files, with the deck count first. One with one value needs none."""
        varied = [axis for axis in self.axes if len(self.values_on(axis)) > 1] or self.axes[:1]
        return {re.sub(r"[^a-z0-9_]+", "-", axis): axis for axis in sorted(varied, key=lambda axis: axis != "decks")}

    def cells_along(self, axis: str) -> dict[str, list[Any]]:
        """Return its cells in groups that differ only on this axis, by their values on the others, in words."""
        groups = defaultdict(list)
        for cell in self.cells:
            groups[cell_name({name: value for name, value in cell.at.items() if name != axis})].append(cell)
        return groups

    def unfinished_in(self, cell: Any) -> float:
        """Return the share of a cell's games that did not finish."""
        return cell.unfinished / cell.games

    def skipped_records(self) -> dict[str, list[Record]]:
        """Return the tidy table of skipped cells, if there are any."""
        return {"skipped": [{**each.at, "reason": each.reason} for each in self.skipped]} if self.skipped else {}

    def skipped_tables(self) -> list[TextTable]:
        """Return the text table of skipped cells, if there are any."""
        rows = [[cell_name(each.at), each.reason] for each in self.skipped]
        return [TextTable("Skipped", ["cell", "reason"], rows, 2)] if rows else []
