"""The document of `play`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.console import Console

from simulator.commands.review.document import Review
from simulator.inputs.text import counted, shell_line
from simulator.reporting.documents import Record, SeatFields
from simulator.reporting.tables import print_table, say
from simulator.reporting.words import joined


@dataclass(kw_only=True)
class Undone:
    """A move that was taken back. It had this `number` among the person's moves, from 1."""

    number: int
    move: str


def undone_in_words(undone: Sequence[Undone]) -> str:
    """Return a sentence on the moves that were taken back, or an empty text if there were none."""
    if not undone:
        return ""
    return f"You took back {counted(len(undone), 'move')}, and so may have known cards that count as hidden here."


@dataclass(kw_only=True)
class Played(Review):
    """A person's game: they are in seat 1, and `moves` are theirs. Until it is over, it has no outcome or review."""

    seats: list[SeatFields]
    moves: list[str]
    is_over: bool
    scores: list[int] | None
    winners: list[int]
    losers: list[int]
    length: int | None
    undone: list[Undone] = field(default_factory=list)

    def is_complete(self) -> bool:
        return self.is_over

    def records(self) -> dict[str, list[Record]]:
        return super().records() | {"moves": [{"move": each} for each in self.moves]}

    def outcome(self) -> str:
        """Return a sentence on how the game ended, or on where it was left."""
        if not self.is_over:
            return f"You stopped after {counted(len(self.moves), 'move')}."
        won, lost = ([self.seats[seat - 1].strategy for seat in seats] for seats in (self.winners, self.losers))
        when = f"After {counted(self.length, self.units.length.removesuffix('s'))}" if self.length else "Out of turns"
        return f"{when}, the win goes to {joined(won) or 'nobody'}, and the loss to {joined(lost) or 'nobody'}."

    def write_finding(self) -> str:
        review = [super().write_finding(), undone_in_words(self.undone)] if self.is_over else []
        return " ".join(filter(None, [self.outcome(), *review]))

    def closing_lines(self) -> list[str]:
        if self.is_over:
            page = ["", f"For a page that shows the cards: {shell_line(['cardsim', 'report', self.saved or ''])}"]
            return super().closing_lines() + (page if self.saved else [])
        return [f"To go on: {shell_line(['cardsim', 'resume', self.saved])}" if self.saved else "Nothing was saved."]

    def show(self, console: Console) -> None:
        for table in self.costliest():
            print_table(console, table)
        say(console, self.finding, "bold")
        for line in self.closing_lines():
            console.print(line, soft_wrap=True)
