"""The document of `find`."""

from dataclasses import dataclass

from msgspec import UNSET, UnsetType, to_builtins
from rich.console import Console

from simulator.inputs.options import Value
from simulator.inputs.text import counted
from simulator.reporting.documents import Document, Record, Units
from simulator.reporting.tables import TextTable, print_table, say
from simulator.reporting.words import MISSING, cell_name


@dataclass(kw_only=True)
class FoundGame:
    """One game that was found. Seats count from 1, and `strategies` says who sat in each."""

    number: int
    deal: int
    length: int | None
    winners: list[int]
    losers: list[int]
    strategies: list[str]
    replay: str
    cell: int | UnsetType = UNSET
    at: dict[str, Value] | UnsetType = UNSET

    def named(self, seats: list[int]) -> str:
        """Return the strategies in these seats, as one text."""
        return ", ".join(self.strategies[seat - 1] for seat in seats) or MISSING


@dataclass(kw_only=True)
class Found(Document):
    """The document of `find`. `games` is the number of the run's games among which the search was made."""

    game: str
    units: Units
    folder: str
    question: str
    label: str | None
    games: int
    found: list[FoundGame]

    main_table = "found"
    columns_when_empty = {"found": ["number", "deal", "length", "winners", "losers", "strategies", "replay"]}

    def records(self) -> dict[str, list[Record]]:
        return {"found": to_builtins(self.found)}

    def show(self, console: Console) -> None:
        among, count = f"the {counted(self.games, 'game')} of {self.folder}", len(self.found)
        wanted = {"unfinished": "that never finished", "lost_by": f"that {self.label} lost"}.get(self.question)
        if not self.found:
            return say(console, f"Among {among}, there is none {wanted or 'that finished'}.")
        how_many = f"{count:,} " if count > 1 else ""
        title = f"The first {how_many}{wanted}" if wanted else f"The {how_many}{self.question}"
        rows = [
            [
                *([] if each.at is UNSET else [cell_name(each.at)]),
                each.named(each.winners),
                each.named(each.losers),
                str(each.number),
                f"{each.length:,}" if each.length else "unfinished",
            ]
            for each in self.found
        ]
        columns = [*(["cell"] if self.found[0].at is not UNSET else []), "won by", "lost by", "game", self.units.length]
        print_table(console, TextTable(f"{title}, among {among}", columns, rows, len(columns) - 2))
        say(console, "To see them:" if count > 1 else "To see it:")
        for each in self.found:
            console.print(each.replay, soft_wrap=True)
        return None
