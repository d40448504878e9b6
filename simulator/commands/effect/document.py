"""The document of `effect`."""

from dataclasses import dataclass

from msgspec import UNSET

from simulator.commands.effect.figures import EffectFigures, MeasuredCell, spaced
from simulator.commands.effect.finding import write_finding
from simulator.commands.effect.tables import has_a_row_a_cell, tables_of
from simulator.inputs.options import Value
from simulator.reporting.cells import NOTABLY_UNFINISHED
from simulator.reporting.documents import Record
from simulator.reporting.notices import idle_decks, network_change, stored_networks
from simulator.reporting.tables import TextTable
from simulator.reporting.words import cell_name, joined


@dataclass(kw_only=True)
class Effect(EffectFigures):
    """The document of `effect`."""

    main_table = "effects"
    columns_when_empty = {"effects": ["cell", "measure", "difference", "low", "high", "verdict"]}

    def games_played(self) -> int:
        return sum(cell.games + cell.expert_games for cell in self.cells)

    def specs(self) -> list[str]:
        return [self.strategy, *filter(None, [self.expert])]

    def unfinished_in(self, cell: MeasuredCell) -> float:
        return cell.unfinished

    def leading_plots(self) -> list[str]:
        return ["effects", *(f"{name}-by-{next(iter(self.plotted_axes()))}" for name in ("lengths", "scores"))]

    def missing_plots(self) -> str:
        if self.first.length_counts is not UNSET:
            return ""
        return f"Version {self.version} stored no distributions for an effect. To draw them, play its games again."

    def setup_notes(self) -> list[str]:
        events = [f"{spaced(name).capitalize()}: {meaning}." for name, meaning in self.meanings.items()]
        return [*(note for cell in self.cells for note in cell.notes), *events, *filter(None, [self.missing_plots()])]

    def notices(self) -> list[str]:
        lengths = [(cell.at, cell, cell.measures["length"].value) for cell in self.cells]
        notices = idle_decks(self.game, lengths)
        if self.first.withheld is not UNSET:
            return notices
        notices += network_change(self.game, self._networks())
        for cell, changes in self.changes():
            worst = max(self.first, cell, key=lambda each: each.unfinished)
            has_verdict = any(change.is_decided for name, change in changes.items() if name != "unfinished")
            if has_verdict and worst.unfinished >= NOTABLY_UNFINISHED:
                notices.append(
                    f"With {cell_name(worst.at)}, {worst.unfinished:.1%} of games never finished. This stored result "
                    "may read that as a change in other measures. A new effect allows for it."
                )
        return list(dict.fromkeys(notices))

    def _networks(self) -> list[tuple[dict[str, Value], dict[str, str]]]:
        """Return each cell's place and its players' bundled networks. Version 1.1 did not store those."""
        if self.first.withheld is not UNSET:
            return [(cell.at, cell.networks or {}) for cell in self.cells]
        found = []
        for cell in self.cells:
            name = self.strategy.partition(":")[0]
            specs = {"strategy": f"{name}:goal={cell.at['1.goal']}" if "1.goal" in cell.at else self.strategy}
            if self.expert:
                goal = "survive" if "goal=survive" in self.expert else "win"
                specs["expert"] = f"{self.expert.partition(':')[0]}:goal={goal}"
            found.append((cell.at, stored_networks(self.game, cell, specs)))
        return found

    def command_line(self) -> str:
        needs_option = "network" not in self.setup and network_change(self.game, self._networks())
        return super().command_line() + (" --network by_table" if needs_option else "")

    def records(self) -> dict[str, list[Record]]:
        def where(number: int, cell: MeasuredCell) -> Record:
            # The rule `low` and the low end of an interval would share a column.
            return {"cell": number, **{f"at_{axis}" if axis == "low" else axis: at for axis, at in cell.at.items()}}

        measures = [
            where(number, cell) | {"measure": name, **vars(figure)}
            for number, cell in enumerate(self.cells, 1)
            for name, figure in cell.measures.items()
        ]
        effects = [
            where(number, cell) | {key: value for key, value in vars(change).items() if key != "at"}
            for number, (cell, changes) in enumerate(self.changes(), 2)
            for change in changes.values()
        ]
        for rows in (effects, measures):
            rows.sort(key=lambda row: row["measure"] in self.derived)
        return {"effects": effects, "measures": measures} | self.skipped_records()

    def text_tables(self) -> list[TextTable]:
        return [*tables_of(self), *self.skipped_tables()]

    def footnote(self) -> str:
        rates = {cell.seats_by for cell in self.cells}
        rate = f"{rates.pop()} rate" if len(rates) == 1 else "loss rate where losses matter, and else in win rate,"
        skill = (
            f" Skill is the win rate over par of one {self.expert} among the others, in points." if self.expert else ""
        )
        absent = joined([spaced(name) + (" games" if name == "unfinished" else "") for name in self.never_seen], "or")
        units = f"Length is in {self.units.length}" + (", unfinished in percent" if "unfinished" in self.shares else "")
        star = "A star marks a clear change from the first cell. " if self.effects else ""
        has_dash = not has_a_row_a_cell(self) and any(cell.withheld for cell in self.cells)
        star += "A dash is a change that unfinished games could account for. " if has_dash else ""
        rest = " Every measure and change is in the CSV files and the JSON." if has_a_row_a_cell(self) else ""
        return (
            f"{star}{f'No cell had any {absent}. ' if absent else ''}{units}. "
            f"Seat advantage is the gap in {rate} between the best seat and the worst, in points.{skill} "
            f"{self._constant_networks()}All intervals hold together.{rest}"
        )

    def _constant_networks(self) -> str:
        """Return a sentence for each player who keeps one bundled network in all cells."""
        labels = {"strategy": self.strategy, "expert": f"The expert {self.expert}"}
        return "".join(
            f"{labels[role]} plays by its network {name} in every cell. "
            for role, name in (self.first.networks or {}).items()
            if all((cell.networks or {}).get(role) == name for cell in self.cells)
        )

    def write_finding(self) -> str:
        return write_finding(self)
