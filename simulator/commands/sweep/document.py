"""The document of `sweep`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import msgspec
from msgspec import UNSET, UnsetType

from simulator.commands.compare.document import CompareFigures
from simulator.commands.run.document import RunFigures
from simulator.inputs.options import Value
from simulator.inputs.text import counted, format_value
from simulator.reporting.axes import AxisDocument
from simulator.reporting.cells import COLUMNS_OF_COUNTS, PLURALS, CellResult, Performance, events_of
from simulator.reporting.documents import Json, Record
from simulator.reporting.notices import idle_decks, network_change, stored_networks
from simulator.reporting.settling import how_to_settle, settling_lines
from simulator.reporting.tables import TextTable
from simulator.reporting.words import cell_name, format_estimate, joined, plus_or_minus
from simulator.statistics.intervals import CENSORING_LIMIT

_COLUMNS_OF_FIGURES = 5  # with the axes, these fit a page


@dataclass(kw_only=True)
class SweptCell(CellResult):
    """A cell of a sweep: its values on the axes, and the bundled network of each entrant that uses one."""

    at: dict[str, Value]
    networks: dict[str, str] | UnsetType = UNSET

    def row(self, *figures: str) -> list[str]:
        """Return a row of a text table: its values on the axes, and then these figures."""
        return [*map(format_value, self.at.values()), *figures]


@dataclass(kw_only=True)
class SweptRun(RunFigures, SweptCell):
    """A cell that is a run."""


@dataclass(kw_only=True)
class SweptComparison(CompareFigures, SweptCell):
    """A cell that is a comparison."""


@dataclass(kw_only=True)
class Sweep(AxisDocument):
    """The document of `sweep`."""

    cells: list[SweptCell]

    main_table = "cells"
    columns_when_empty = COLUMNS_OF_COUNTS

    @classmethod
    def read(cls, fields: Json) -> Self:
        cell_class = SweptComparison if "ranking" in fields["cells"][0] else SweptRun
        cells: list[SweptCell] = [msgspec.convert(each, cell_class) for each in fields["cells"]]
        return replace(super().read(fields | {"cells": []}), cells=cells)

    def games_played(self) -> int:
        return sum(cell.games for cell in self.cells)

    def labels(self) -> list[str]:
        return list(dict.fromkeys(each.strategy for cell in self.cells for each in cell.performances))

    def specs(self) -> list[str]:
        return [each.spec for cell in self.cells for each in cell.performances]

    def setup_notes(self) -> list[str]:
        return [note for cell in self.cells for note in cell.notes]

    def notices(self) -> list[str]:
        notices = idle_decks(self.game, [(cell.at, cell, cell.mean_length) for cell in self.cells])
        if any(cell.networks for cell in self.cells):
            return notices
        networks = []
        for cell in self.cells:
            specs = {each.strategy: each.spec for each in cell.performances}
            networks.append((cell.at, stored_networks(self.game, cell, specs)))
        return notices + network_change(self.game, networks)

    @property
    def measures(self) -> list[str]:
        """The rates to show. Losses come first only if they matter in every cell."""
        matter = [cell.losses_matter for cell in self.cells]
        return ["loss", "win"] if all(matter) else ["win", "loss"] if any(matter) else ["win"]

    @property
    def all_alike(self) -> bool:
        """Whether everyone plays the same way in every cell, so that each rate differs from par only by chance."""
        return all(cell.all_alike for cell in self.cells)

    def leading_plots(self) -> list[str]:
        rates = [f"{by}-rate" for by in self.measures]
        names = ["lengths", "scores"] if self.all_alike else [*rates, "scores", "lengths"]
        return [f"{name}-by-{next(iter(self.plotted_axes()))}" for name in names]

    def records(self) -> dict[str, list[Record]]:
        tables: defaultdict[str, list[Record]] = defaultdict(list)
        for number, cell in enumerate(self.cells, 1):
            where, own = {"cell": number, **cell.at}, cell.records()
            entrants = own.pop(next(iter(cell.own_records())))
            for entrant, each in zip(entrants, cell.performances, strict=True):
                edge = each.rate("win").shifted(-cell.par).fields("edge")
                tables["cells"].append(where | entrant | edge | own["summary"][0])
            for name, records in own.items():
                # The rule `low` and the low end of a pair's interval would share a column.
                axes = {f"at_{key}" if name == "pairs" and key in records[0] else key: at for key, at in where.items()}
                tables[name] += [axes | record for record in records]
        return dict(tables) | self.skipped_records()

    def text_tables(self) -> list[TextTable]:
        return [
            *([] if self.all_alike else self._strategy_tables()),
            self._games_table(),
            *self._events_tables(),
            *self.skipped_tables(),
        ]

    def _strategy_tables(self) -> Iterator[TextTable]:
        def edge(by: str) -> Callable[[Performance, SweptCell], str]:
            return lambda each, cell: plus_or_minus(each.rate(by).shifted(-cell.par), 100, "+")

        for by in self.measures:
            title = f"{by.capitalize()} rate over par, in points, with its 95% interval"
            yield from self._by_strategy(title + (" (lower is better)" if by == "loss" else ""), edge(by))
        yield from self._by_strategy(f"Mean score, in {self.units.score}", lambda each, _: format_estimate(each.score))

    def _by_strategy(self, title: str, show: Callable[[Performance, SweptCell], str]) -> Iterator[TextTable]:
        """Yield tables with a row for each cell and a column for each strategy, as many as the width calls for."""
        entrants, labels = [{each.strategy: each for each in cell.performances} for cell in self.cells], self.labels()
        width = max(2, _COLUMNS_OF_FIGURES - max(0, len(self.axes) - 2))
        for start in range(0, len(labels), width):
            shown = labels[start : start + width]
            rows = [
                cell.row(*(show(own[label], cell) if label in own else "" for label in shown))
                for cell, own in zip(self.cells, entrants, strict=True)
            ]
            yield TextTable(f"{title}, continued" if start else title, [*self.axes, *shown], rows, len(self.axes))

    def _games_table(self) -> TextTable:
        rows = [
            cell.row(str(number), f"{cell.games:,}", plus_or_minus(cell.length), cell.unfinished_share)
            for number, cell in enumerate(self.cells, 1)
        ]
        columns = [*self.axes, "cell", "games", f"mean {self.units.length}", "unfinished"]
        return TextTable("Games, and their length with its 95% interval", columns, rows, len(self.axes))

    def _events_tables(self) -> list[TextTable]:
        rows = [cell.row(*map(plus_or_minus, events_of(cell).values())) for cell in self.cells]
        names, title = events_of(self.cells[0]), "Events in a finished game, with 95% intervals"
        return [TextTable(title, [*self.axes, *names], rows, len(self.axes))] if names else []

    def footnote(self) -> str:
        of_the_game = len(self.cells) > 1 and any("." not in axis for axis in self.axes)
        return "For what this does to the game itself, give `cardsim effect` the same axes." if of_the_game else ""

    def closing_lines(self) -> list[str]:
        needs = [cell.games_needed for cell in self.cells]
        return settling_lines(self.saved, needs, any(cell.stopped == "cap" for cell in self.cells))

    def write_finding(self) -> str:
        cells = self.cells
        if len(cells) == 1:
            return f"At {cell_name(cells[0].at)}: {cells[0].write_finding()}"
        if all(cell.void_games == cell.games for cell in cells):
            return "No game finished in any cell: all ran to the limit on length, so nobody is ahead."
        sentences = [sentence for by in self.measures for sentence in self._leads(by)]
        return " ".join([*(sentences or self._when_all_alike()), *self._limits()])

    def _when_all_alike(self) -> Iterator[str]:
        finishing = (cell for cell in self.cells if cell.unfinished < CENSORING_LIMIT * cell.games)
        timed = sorted(finishing, key=lambda cell: cell.mean_length or 0)
        if len(timed) > 1:
            least, most = (
                f"{plus_or_minus(cell.length)} {self.units.length} ({cell_name(cell.at)})"
                for cell in (timed[0], timed[-1])
            )
            overlap = (timed[0].mean_length_high or 0) >= (timed[-1].mean_length_low or 0)
            doubt = ", and those intervals overlap" if overlap else ""
            yield f"A game's mean length runs from {least} to {most}{doubt}."
        yield "Everyone plays the same way, so no strategy is ahead in any cell."

    def _leads(self, by: str) -> Iterator[str]:
        contested = [cell for cell in self.cells if by in cell.leads and cell.leads[by].difference is not None]
        clear = [cell for cell in contested if cell.leads[by].verdict == "better"]
        led: defaultdict[str, list[SweptCell]] = defaultdict(list)
        for cell in clear:
            led[cell.display_name(cell.leads[by].a, False)].append(cell)
        for leader in sorted(led, key=lambda name: -len(led[name])):
            yield self._leader(leader, led[leader], by)
        if even := sum(cell.leads[by].verdict == "even" for cell in contested):
            yield f"In {PLURALS[by]}, the best two are even in {counted(even, 'cell')}."
        if needs := [games for cell in contested if (games := cell.leads[by].games_to_settle)]:
            yield (
                f"In {PLURALS[by]}, the best two are not told apart in {counted(len(needs), 'cell')}: "
                f"if the gaps are as they seem, about {max(needs):,} games a cell would settle it. "
                + how_to_settle(by, self.cells[0].by)
            )

    def _leader(self, leader: str, led: list[SweptCell], by: str) -> str:
        least, *_, most = sorted(led * 2, key=lambda cell: cell.leads[by].difference or 0)
        judged = sum(by == "win" or cell.losses_matter for cell in self.cells)
        everywhere = {1: "the one cell", 2: "both cells"}.get(judged, f"all {judged} cells")
        where = everywhere if len(led) == judged else f"{len(led)} of {judged} cells"
        where += " where losses matter" if judged < len(self.cells) else ""
        rivals = list(dict.fromkeys(cell.display_name(cell.leads[by].b, False) for cell in led))
        gaps = f"{format_estimate(least.leads[by].gap, 100)} points ({cell_name(least.at)})"
        if least is not most:
            gaps = f"between {gaps} and {format_estimate(most.leads[by].gap, 100)} ({cell_name(most.at)})"
        rival = rivals[0] if len(rivals) == 1 else f"the next best ({joined(rivals, 'or')})"
        return f"{leader} {'wins more' if by == 'win' else 'loses less'} often than {rival} in {where}, by {gaps}."

    def _limits(self) -> Iterator[str]:
        if stalled := [cell for cell in self.cells if cell.is_notably_unfinished]:
            worst = max(stalled, key=lambda cell: cell.unfinished / cell.games)
            yield (
                f"{'Up to ' if len(stalled) > 1 else ''}{worst.unfinished_share} of games never finished "
                f"({cell_name(worst.at)}), {worst.fate_of_unfinished}."
            )
        yield from network_change(self.game, [(cell.at, cell.networks or {}) for cell in self.cells])
        if capped := sum(cell.stopped == "cap" for cell in self.cells):
            yield f"Play stopped at the cap in {counted(capped, 'cell')}."
        if any(cell.leads and cell.order_matters for cell in self.cells):
            yield "Each cell keeps one seating order, which counts as well as strategy; --compare seats fairly."
