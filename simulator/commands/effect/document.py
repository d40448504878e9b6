"""The document of `effect`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import UNSET, UnsetType

from simulator.inputs.options import Value
from simulator.inputs.text import counted, format_value
from simulator.reporting.cells import NOTABLY_UNFINISHED, HasAxes, Skipped
from simulator.reporting.documents import GameDocument, Record, TableFields
from simulator.reporting.notices import idle_decks, network_change, stored_networks
from simulator.reporting.tables import TextTable
from simulator.reporting.words import MISSING, cell_name, joined, plus_or_minus
from simulator.statistics.intervals import CENSORING_LIMIT, Estimate

RATES = ("unfinished", "seat_advantage", "skill")  # shown in percentage points
_QUALITIES = {"length": "length", "seat_advantage": "fairness", "skill": "the reward for skill"}
_MOST_CELLS, _MOST_EVENTS = 3, 3


@dataclass
class Figure:
    """A measure's value, with its interval."""

    value: float | None
    low: float | None
    high: float | None

    @property
    def estimate(self) -> Estimate:
        """The value with its interval."""
        return Estimate(self.value, self.low, self.high)


@dataclass(kw_only=True)
class MeasuredCell(TableFields):
    """The measures of one cell. `withheld` are those whose change unfinished games would distort."""

    at: dict[str, Value]
    games: int
    expert_games: int
    seats_by: str
    notes: list[str]
    expert_notes: list[str]
    measures: dict[str, Figure]
    networks: dict[str, str] | UnsetType = UNSET
    expert_unfinished: float | UnsetType | None = UNSET
    withheld: list[str] | UnsetType = UNSET

    @property
    def unfinished(self) -> float:
        """The share of its games that did not finish."""
        return self.measures["unfinished"].value or 0.0


@dataclass
class Change:
    """How one measure differs between the cell `at` and the first cell."""

    at: dict[str, Value]
    measure: str
    difference: float | None
    low: float | None
    high: float | None
    verdict: str

    @property
    def is_decided(self) -> bool:
        """Whether its interval excludes zero."""
        return self.verdict != "undecided"


@dataclass(kw_only=True)
class Effect(HasAxes, GameDocument):
    """The document of `effect`. `meanings` explains each event that was counted."""

    strategy: str
    expert: str | None
    meanings: dict[str, str]
    axes: list[str]
    cells: list[MeasuredCell]
    effects: list[Change]
    skipped: list[Skipped]

    main_table = "effects"
    columns_when_empty = {"effects": ["cell", "measure", "difference", "low", "high", "verdict"]}

    @property
    def first(self) -> MeasuredCell:
        """The cell with which the others are compared."""
        return self.cells[0]

    def changes(self) -> list[tuple[MeasuredCell, dict[str, Change]]]:
        """Return each cell after the first, with its changes by measure."""
        size = len(self.first.measures)
        return [
            (cell, {each.measure: each for each in self.effects[number * size : (number + 1) * size]})
            for number, cell in enumerate(self.cells[1:])
        ]

    @property
    def never_seen(self) -> list[str]:
        """The events that happened in no cell, which tables and plots leave out."""
        countable = (name for name in self.first.measures if name not in _QUALITIES)
        return [name for name in countable if all(cell.measures[name].value == 0 for cell in self.cells)]

    @property
    def shown(self) -> list[str]:
        """The measures that tables and plots show."""
        return [name for name in self.first.measures if name not in self.never_seen]

    def games_played(self) -> int:
        return sum(cell.games + cell.expert_games for cell in self.cells)

    def specs(self) -> list[str]:
        return [self.strategy, *filter(None, [self.expert])]

    def setup_notes(self) -> list[str]:
        events = [f"{spaced(name).capitalize()}: {meaning}." for name, meaning in self.meanings.items()]
        return [*(note for cell in self.cells for note in cell.notes), self.footnote(), *events]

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
        return {"effects": effects, "measures": measures} | self.skipped_records()

    def text_tables(self) -> list[TextTable]:
        rows, changes = [], self.changes()
        for name in self.shown:
            figure, scale = self.first.measures[name], 100 if name in RATES else 1
            rows.append([spaced(name), *_values(self.first), plus_or_minus(figure.estimate, scale), "", "", ""])
            for cell, own in changes:
                value = plus_or_minus(cell.measures[name].estimate, scale)
                rows.append(["", *_values(cell), value, *_change_cells(own[name], scale), own[name].verdict])
        columns = ["measure", *self.axes, "value", "change", "95% interval", "verdict"]
        end = len(columns) if changes else -3
        title = f"A game among {self.strategy} players" + (f", against {cell_name(self.first.at)}" if changes else "")
        table = TextTable(title, columns[:end], [row[:end] for row in rows], 1 + len(self.axes))
        return [table, *self.skipped_tables()]

    def footnote(self) -> str:
        rates = {cell.seats_by for cell in self.cells}
        rate = f"{rates.pop()} rate" if len(rates) == 1 else "loss rate where losses matter, and else in win rate,"
        skill = (
            f" Skill is the win rate over par of one {self.expert} among the others, in points." if self.expert else ""
        )
        absent = joined([spaced(name) + (" games" if name == "unfinished" else "") for name in self.never_seen], "or")
        units = f"Length is in {self.units.length}" + (", unfinished in percent" if "unfinished" in self.shown else "")
        return (
            f"{f'No cell had any {absent}. ' if absent else ''}{units}, and events are for a whole game. "
            f"Seat advantage is the gap in {rate} between the best seat and the worst, in points.{skill} "
            f"{self._constant_networks()}All intervals hold together."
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
        """Return the finding, in which cells, and the changes within a sentence, come in the order of their size."""
        changes = self.changes()
        changes.sort(key=lambda each: -max(self._size(each[0], each[1], name) for name in (*_QUALITIES, "unfinished")))
        sentences = [sentence for each in changes[:_MOST_CELLS] for sentence in self._cell_sentences(*each)]
        if not changes:
            sentences.append(f"Only {cell_name(self.first.at)} was played, so there is nothing to hold against it.")
        if left_out := changes[_MOST_CELLS:]:
            sentences.append(f"The table has {counted(len(left_out), 'more cell')}.")
        return " ".join([*sentences, *self._limits()])

    def _size(self, cell: MeasuredCell, changes: dict[str, Change], name: str) -> float:
        """Return a mean's change as a share of the larger figure, or a rate's as a share of par or of all games."""
        if name not in changes or not changes[name].is_decided:
            return 0.0
        values = [each.measures[name].value or 0.0 for each in (self.first, cell)]
        whole = 1.0 if name == "unfinished" else self.first.par if name in RATES else max(values)
        return abs(values[1] - values[0]) / whole

    def _cell_sentences(self, cell: MeasuredCell, changes: dict[str, Change]) -> Iterator[str]:
        """Yield the sentences that say how one cell differs from the first."""
        decided = [name for name, change in changes.items() if change.is_decided]
        decided.sort(key=lambda name: -self._size(cell, changes, name))
        qualities = [self._quality(cell, name) for name in decided if name in (*RATES, "length")]
        events = [self._event(cell, name) for name in decided if name not in (*RATES, "length")]
        measured = {name for name, change in changes.items() if change.difference is not None}
        undecided_words = joined([words for name, words in _QUALITIES.items() if name in measured - {*decided}], "or")
        moved = {axis: value for axis, value in cell.at.items() if value != self.first.at[axis]}
        opening = (
            f"With {cell_name(moved)} in place of {', '.join(format_value(self.first.at[axis]) for axis in moved)}"
        )
        unclear = f", with no clear change in {undecided_words}" if undecided_words else ""
        worst, other = sorted((cell, self.first), key=lambda each: -each.unfinished)
        if worst.unfinished >= CENSORING_LIMIT:
            stalling, sound = cell_name(worst.at), cell_name(other.at)
            yield f"With {stalling}, most games do not finish, so it cannot be compared with {sound}."
            return
        if not decided and cell.withheld:
            yield f"{opening}, no change can be told apart from that of unfinished games."
        elif not decided:
            yield f"{opening}, no measure clearly changes. The intervals show how large a change could hide."
        elif qualities:
            yield f"{opening}, the game is {joined(qualities)}{unclear}."
        elif undecided_words:
            yield f"{opening}, there is no clear change in {undecided_words}."
        else:
            yield f"{opening}, only events can be compared."
        if events:
            yield f"A game has {joined(events[:_MOST_EVENTS])}."
        if cell.withheld:
            named = [_QUALITIES[name] for name in cell.withheld if name in _QUALITIES]
            named += ["some events"] if len(named) < len(cell.withheld) else []
            yield f"Too many games do not finish for a verdict on {joined(named, 'or')}."

    def _quality(self, cell: MeasuredCell, name: str) -> str:
        before, after = (each.measures[name].value or 0.0 for each in (self.first, cell))
        rose, start, end = after > before, *_distinguishable(100 * before, 100 * after)
        if name == "length":
            return _relative(before, after, "longer", "shorter", "as long")
        if name == "unfinished":
            return f"{'more' if rose else 'less'} often unfinished ({start}% to {end}% of games)"
        if name == "seat_advantage":
            return f"{'less fair' if rose else 'fairer'} (the gap between seats goes from {start} to {end} points)"
        return f"{'more' if rose else 'less'} a game of skill ({self.expert}'s edge goes from {start} to {end} points)"

    def _event(self, cell: MeasuredCell, name: str) -> str:
        before, after = (each.measures[name].value or 0.0 for each in (self.first, cell))
        if before and after:
            return f"{_relative(before, after, 'more', 'fewer', 'as many')} {spaced(name)}"
        return f"{_rounded(after)} {spaced(name)} where there were none" if after else f"no {spaced(name)}"

    def _limits(self) -> Iterator[str]:
        """Yield the sentences that say what the comparison cannot show."""
        worst = max(self.cells, key=lambda cell: cell.unfinished)
        if (share := worst.unfinished) >= NOTABLY_UNFINISHED:
            yield f"With {cell_name(worst.at)}, {share:.1%} of games never finished; length and events leave those out."
        worst = max(self.cells, key=lambda cell: cell.expert_unfinished or 0.0)
        if (share := worst.expert_unfinished or 0.0) >= worst.unfinished + NOTABLY_UNFINISHED:
            yield f"With {cell_name(worst.at)}, {share:.1%} of games at the expert's table never finished."
        yield from network_change(self.game, self._networks())
        if len({cell.seats_by for cell in self.cells}) > 1:
            yield "Seats are judged by losses in some cells and by wins in others."
        if len({cell.players for cell in self.cells}) > 1:
            yield "At a larger table par is lower, so a point of skill or of seat advantage weighs more."
        if self.expert and (weak := [cell for cell in self.cells if _is_below_par(cell)]):
            where = cell_name(weak[0].at)
            yield f"With {where}, {self.expert} wins less often than par, so it is a poor gauge of skill."
        if untrained := [cell_name(cell.at) for cell in self.cells if cell.expert_notes]:
            where = "these tables" if len(untrained) == len(self.cells) else "; ".join(untrained[:_MOST_CELLS])
            where += " and more" if _MOST_CELLS < len(untrained) < len(self.cells) else ""
            yield (
                f"{self.expert} was not trained for {where}, so skill may be understated there. "
                "`cardsim train` makes a model to give as --expert."
            )
        if not self.expert:
            yield "To measure skill, name a strong player with --expert."


def spaced(measure: str) -> str:
    """Return a measure's name with spaces for underscores."""
    return measure.replace("_", " ")


def _is_below_par(cell: MeasuredCell) -> bool:
    """Return whether the expert would win less often than par even if it won every unfinished game."""
    high = cell.measures["skill"].high
    return high is not None and high + (cell.expert_unfinished or 0.0) < 0


def _values(cell: MeasuredCell) -> list[str]:
    return [format_value(value) for value in cell.at.values()]


def _change_cells(change: Change, scale: int) -> list[str]:
    """Return a difference and its interval, with enough decimals to tell the ends from each other and from zero."""
    if change.difference is None or change.low is None or change.high is None:
        return [MISSING, MISSING]
    value, low, high = (scale * each for each in (change.difference, change.low, change.high))
    finest = min(high - low, abs(low), abs(high)) if change.is_decided else high - low
    digits = min(6, max(1, math.ceil(-math.log10(finest / 2)))) if finest else 1
    return [f"{value:+z,.{digits}f}", f"{low:z,.{digits}f} to {high:z,.{digits}f}"]


def _rounded(number: float) -> str:
    """Return a number rounded to two significant figures, or to a whole number."""
    return f"{number:,.{max(0, 1 - math.floor(math.log10(number)))}f}"


def _distinguishable(one: float, other: float) -> tuple[str, str]:
    """Return two numbers with enough decimals to tell them apart."""
    digits = next((digits for digits in range(1, 8) if abs(one - other) >= 2 * 10**-digits), 8)
    return f"{one:z.{digits}f}", f"{other:z.{digits}f}"


def _relative(before: float, after: float, more: str, less: str, times: str) -> str:
    ratio = after / before
    if ratio >= 2:
        return f"{_rounded(ratio)} times {times}"
    percent = "over 99" if ratio < 0.005 else _rounded(100 * abs(ratio - 1))
    return f"{percent}% {more if ratio > 1 else less}"
