"""The document of `replay`."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import UNSET, UnsetType
from rich.console import Console

from simulator.inputs.options import Value
from simulator.inputs.text import counted, format_value
from simulator.reporting.documents import Document, Record, SeatFields, TableFields, Units
from simulator.reporting.words import cell_name, joined, title_of

Move = dict[str, Any]  # its fields are the game's own

_LEAST_REPEATS = 3  # for a stretch of play to be called a cycle


@dataclass(kw_only=True)
class Replay(TableFields, Document):
    """The document of `replay`. A game that a fault broke off has no outcome.

    `highlights` are the events that sum up a round, and `round` is the one to print in full. `html` is the page
    that was written, in which case only the outcome is printed.
    """

    game: str
    units: Units
    number: int
    deal: int
    seats: list[SeatFields]
    moves: list[Move]
    moves_complete: bool | UnsetType = UNSET
    scores: list[int] | UnsetType | None = UNSET
    winners: list[int] | UnsetType = UNSET
    losers: list[int] | UnsetType = UNSET
    length: int | UnsetType | None = UNSET
    cell: int | UnsetType = UNSET
    at: dict[str, Value] | UnsetType = UNSET
    highlights: list[str] = field(default_factory=list)
    round: int | UnsetType = UNSET
    html: str | UnsetType = UNSET

    main_table = "moves"

    def records(self) -> dict[str, list[Record]]:
        return {"moves": self.moves}

    def rule_words(self) -> list[str]:
        """Return each rule that differs from the published game, as NAME=VALUE."""
        return [f"{name}={format_value(value)}" for name, value in self.changed_rules.items()]

    def heading(self, rules: Sequence[str] = ()) -> str:
        table = [title_of(self.game), counted(self.players, "player"), counted(self.decks, "deck"), *rules]
        return f"{', '.join(table)}: game {self.number}, deal {self.deal}, seed {self.seed}"

    def show(self, console: Console) -> None:
        lines = [self.heading(self.rule_words())]
        lines += [] if self.at is UNSET else [f"  cell {self.cell}: {cell_name(self.at)}"]
        lines += [f"  seat {each.seat}: {each.strategy}" for each in self.seats]
        lines += ["", *self._move_lines()] if self.html is UNSET or self.round is not UNSET else []
        page = [] if self.html is UNSET else ["", f"To step through the cards, open {self.html} in a browser."]
        console.out("\n".join([*lines, *self._outcome(), *page]))

    def rounds(self) -> dict[int, list[Move]]:
        """Return the moves of each round by its number, or nothing if the game has no rounds."""
        grouped = itertools.groupby(self.moves, lambda move: move.get("round"))
        return {number: list(moves) for number, moves in grouped if number is not None}

    def _move_lines(self) -> Iterator[str]:
        rounds = self.rounds()
        if self.round is not UNSET:
            yield from move_lines(rounds.get(self.round, []))
        elif rounds:
            broken_off = rounds.popitem()[1] if self.winners is UNSET else []
            yield from move_lines([line for moves in rounds.values() for line in self._summary(moves)] + broken_off)
            yield from ["", "For every move of one round, add --round N."] if not broken_off else []
        elif self.length is None and (loop := self._cycle()):
            yield from self._lines_with_cycle_once(*loop)
        else:
            yield from move_lines(self.moves)

    def _summary(self, moves: Sequence[Move]) -> list[Move]:
        """Return a round's highlights, or each seat's last move if the game names none."""
        last = {move["seat"]: move for move in moves}.values()
        chosen = [move for move in moves if move.get("event") in self.highlights] if self.highlights else last
        return [move | {"when": f"round {move['round']}"} for move in chosen]

    def _turns(self) -> list[list[Move]]:
        return [list(moves) for _, moves in itertools.groupby(self.moves, lambda move: move.get("when"))]

    def _cycle(self) -> tuple[int, int] | None:
        """Return the first turn and the period of a closing cycle, ignoring the last turn, which may be cut short."""
        clocks = ("when", self.units.length.removesuffix("s"))
        timeless = [[{key: move[key] for key in move if key not in clocks} for move in turn] for turn in self._turns()]
        return closing_cycle(timeless[:-1])

    def _lines_with_cycle_once(self, start: int, period: int) -> Iterator[str]:
        turns = self._turns()
        before, cycle = (
            [move for turn in part for move in turn] for part in (turns[:start], turns[start : start + period])
        )
        lines, length = list(move_lines(before + cycle)), counted(period, self.units.length.removesuffix("s"))
        players = self._named(sorted({move["seat"] for move in cycle if move["seat"]}))
        yield from lines[: len(before)]
        yield from ["", f"At {cycle[0]['when']}, the game enters a cycle of {length}:", ""]
        yield from lines[len(before) :]
        yield from ["", f"This cycle repeats up to {turns[-1][0]['when']}, between {players}."]

    def _named(self, seats: Sequence[int]) -> str:
        return joined([f"seat {seat} ({self.seats[seat - 1].strategy})" for seat in seats]) or "nobody"

    def _outcome(self) -> Iterator[str]:
        if self.winners is UNSET or self.losers is UNSET:
            return
        if not self.moves_complete:
            yield f"Only the first {len(self.moves):,} events were noted."
        yield ""
        result = f"the win goes to {self._named(self.winners)} and the loss to {self._named(self.losers)}."
        if self.length and self.scores:
            yield f"Scores by seat, in {self.units.score}: {', '.join(map(str, self.scores))}."
            yield f"After {counted(self.length, self.units.length.removesuffix('s'))}, {result}"
        else:
            yield "The game reached the limit on length, and is unfinished."
            if self.winners or self.losers:
                yield f"As it stands, {result}"


def closing_cycle(items: Sequence[object]) -> tuple[int, int] | None:
    """Return the start and the period of the longest stretch that repeats itself to the end, or None.

    Read backwards, that is the longest prefix with a short period, which the Knuth-Morris-Pratt borders give.
    """
    backwards, borders, found = items[::-1], [0], None
    for length, item in enumerate(backwards[1:], 2):
        border = borders[-1]
        while border and item != backwards[border]:
            border = borders[border - 1]
        borders.append(border + (item == backwards[border]))
        if length >= _LEAST_REPEATS * (period := length - borders[-1]):
            found = len(items) - length, period
    return found


def move_lines(moves: Sequence[Move]) -> Iterator[str]:
    """Yield a line for each move, with its time wherever that changes."""
    width = max((len(move.get("when", "")) for move in moves), default=0)
    for when, together in itertools.groupby(moves, lambda move: move.get("when", "")):
        for repeat, move in enumerate(together):
            who = f"seat {move['seat']} " if move["seat"] else ""
            yield f"{'' if repeat else when:{width}}  {who}{move['text']}"
