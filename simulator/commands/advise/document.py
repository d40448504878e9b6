"""The document of `advise`."""

from dataclasses import dataclass
from typing import Literal

from msgspec import to_builtins

from simulator.inputs.text import counted
from simulator.reporting.cells import NOTABLY_UNFINISHED, PLURALS, By, HasRates
from simulator.reporting.documents import Record, TableDocument
from simulator.reporting.tables import TextTable
from simulator.reporting.words import joined, share

_TOO_SMALL_TO_MATTER = 0.01
_MOST_NAMED = 3
PAST_TENSE = {"win": "won", "loss": "lost"}


def format_points(value: float | None) -> str:
    """Return a rate, or a difference of rates, in percentage points."""
    return "-" if value is None else f"{100 * value:z.1f}"


def format_span(low: float | None, high: float | None) -> str:
    """Return an interval in percentage points."""
    return f"{format_points(low)} to {format_points(high)}"


def format_portion(rate: float | None) -> str:
    """Return a measured rate in words that never round it to all or none."""
    if rate in (0, 1):
        return "all" if rate else "none"
    return {"0.0": "under 0.1%", "100.0": "over 99.9%"}.get(format_points(rate), f"{format_points(rate)}%")


@dataclass(kw_only=True)
class RankedMove(HasRates):
    """One move's rates, and its gap to the best move. docs/reference/advice.md describes each field."""

    move: str
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    loss_rate: float
    loss_rate_low: float
    loss_rate_high: float
    behind: float
    low: float
    high: float
    verdict: Literal["best", "close", "worse"]
    unfinished: int
    goes_out: bool = False

    def certainty(self) -> str:
        """Return what the move is sure to do, or an empty text if its figures are only estimates."""
        if not self.goes_out:
            return ""
        return "you go out at once, and win" if self.win_rate else "you go out at once, and so do not lose"


@dataclass(kw_only=True)
class Advice(TableDocument):
    """The ranked moves of one position. `games` is the number of rollouts of each move."""

    by: By
    against: str
    afterwards: str
    instruction: str
    forced: bool
    moves: list[RankedMove]
    position: str = ""
    turn: int | None = None
    summary: str = ""

    main_table = "moves"

    def records(self) -> dict[str, list[Record]]:
        return {"moves": to_builtins(self.moves)}

    def headline(self) -> str:
        return f"{self.describe_table()}: {counted(self.games, 'imagined game')} for each move, seed {self.seed}"

    def text_tables(self) -> list[TextTable]:
        rows = []
        for each in self.moves:
            rate, low, high = each.rate(self.by)
            gap = ["", ""] if each.verdict == "best" else [format_points(each.behind), format_span(each.low, each.high)]
            rows.append([each.move, each.verdict, f"{format_points(rate)}%", format_span(low, high), *gap])
        first = "face up" if self.setup.get("swap") else "move"
        columns = [first, "verdict", PLURALS[self.by], "95% interval", "behind", "95% interval"]
        return [TextTable("Best first; behind is in points, on the same guesses", columns, rows, labels=2)]

    def write_finding(self) -> str:
        best = self.moves[0]
        advice = f"{self.instruction[0].upper()}{self.instruction[1:]}"
        if self.forced:
            advice = f"You have no legal card, so you must {self.instruction}"
        if best.goes_out:
            return f"{advice}: {best.certainty()}."
        rate, low, high = best.rate(self.by)
        measured = f"{format_portion(rate)} of {counted(self.games, 'imagined game')} ({format_span(low, high)}%)"
        sentences = [f"{advice}: after that, you {PAST_TENSE[self.by]} {measured}.", self._compare_with_others()]
        unfinished, games = sum(each.unfinished for each in self.moves), self.games * len(self.moves)
        if unfinished > NOTABLY_UNFINISHED * games:
            sentences.append(f"Of the imagined games, {share(unfinished, games)} reached the limit on length.")
        sentences.append(f"This assumes that you face {self.against}, and play on as {self.afterwards} would.")
        if rate in (0, 1):
            sentences.append("It is no proof: other play may end otherwise.")
        return " ".join(filter(None, sentences))

    def _compare_with_others(self) -> str:
        others = self.moves[1:]
        close = [each for each in others if each.verdict == "close"]
        if not others:
            return "" if self.forced else "It is your only move."
        if not close:
            second = others[0]
            gap = f"{format_points(second.behind)} points worse ({format_span(second.low, second.high)})"
            return f"The {'next best' if others[1:] else 'other move'}, {second.move}, is {gap}."
        named = joined([each.move for each in close], "or") if len(close) <= _MOST_NAMED else f"{len(close)} others"
        if self.moves[0].rate(self.by).value in (0, 1) and not close[0].behind:  # more games would end alike
            sentence = f"These games cannot tell it from {named}."
        elif (most := max(each.high for each in close)) < _TOO_SMALL_TO_MATTER:
            sentence = f"In these games {named} did as well, to within {format_points(max(most, 0.001))} points."
        else:
            sentence = f"These games cannot tell it from {named}; more --games may."
        worst = others[-1]
        if worst not in close:
            sentence += f" The worst, {worst.move}, is {format_points(worst.behind)} points behind."
        return sentence

    def footnote(self) -> str:
        if (self.turn or 0) > 1 and "turn" not in self.setup:
            return f"{self.summary} The turn is estimated from the cards; --turn sets it."
        return self.summary

    def closing_lines(self) -> list[str]:
        return ["", "The position, as it was understood:", self.position] if self.position else []

    def specs(self) -> list[str]:
        return [self.afterwards, self.against]
