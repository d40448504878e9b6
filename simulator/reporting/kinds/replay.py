"""The result of `replay`."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET, UnsetType
from rich.console import Console

from simulator.inputs.options import Value
from simulator.inputs.text import counted, spell
from simulator.reporting.documents import AtTable, Document, Record, Units
from simulator.reporting.words import joined, place

Move = dict[str, Any]  # its fields are the game's own


@dataclass(kw_only=True)
class Seated:
    seat: int
    strategy: str
    spec: str


@dataclass(kw_only=True)
class Replay(AtTable, Document):
    """A game that a fault broke off has no outcome."""

    game: str
    units: Units
    number: int
    deal: int
    seats: list[Seated]
    moves: list[Move]
    moves_complete: bool | UnsetType = UNSET
    scores: list[int] | UnsetType | None = UNSET
    winners: list[int] | UnsetType = UNSET
    losers: list[int] | UnsetType = UNSET
    length: int | UnsetType | None = UNSET
    cell: int | UnsetType = UNSET
    at: dict[str, Value] | UnsetType = UNSET

    main_table = "moves"

    def records(self) -> dict[str, list[Record]]:
        return {"moves": self.moves}

    def show(self, console: Console) -> None:
        table = [self.game.capitalize(), counted(self.players, "player"), counted(self.decks, "deck")]
        table += [f"{name}={spell(value)}" for name, value in self.changed_rules.items()]
        lines = [f"{', '.join(table)}: game {self.number}, deal {self.deal}, seed {self.seed}"]
        lines += [] if self.at is UNSET else [f"  cell {self.cell}: {place(self.at)}"]
        lines += [f"  seat {each.seat}: {each.strategy}" for each in self.seats]
        console.out("\n".join([*lines, "", *told(self.moves), *self._outcome()]))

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


def told(moves: Sequence[Move]) -> Iterator[str]:
    """A line for each move, with its time wherever that changes."""
    width = max((len(move.get("when", "")) for move in moves), default=0)
    for when, together in itertools.groupby(moves, lambda move: move.get("when", "")):
        for repeat, move in enumerate(together):
            who = f"seat {move['seat']} " if move["seat"] else ""
            yield f"{'' if repeat else when:{width}}  {who}{move['text']}"


KIND = Replay
