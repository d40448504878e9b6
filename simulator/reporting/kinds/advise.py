"""The result of `advise`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from simulator.inputs.text import counted
from simulator.reporting.documents import Drawings, Record, TableDocument
from simulator.reporting.tables import Table
from simulator.reporting.trials import NOTABLY_UNFINISHED, PLURALS, By, Rated, records_from
from simulator.reporting.words import joined, share

if TYPE_CHECKING:
    from simulator.reporting.plots.style import Looks

_TOO_SMALL_TO_MATTER = 0.01
_MOST_NAMED = 3


def points(value: float | None) -> str:
    """A rate, or a difference of rates, in percentage points."""
    return "-" if value is None else f"{100 * value:z.1f}"


def span(low: float | None, high: float | None) -> str:
    return f"{points(low)} to {points(high)}"


@dataclass(kw_only=True)
class Judged(Rated):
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


@dataclass(kw_only=True)
class Advice(TableDocument):
    """`games` is the number of imagined games for each move."""

    by: By
    against: str
    afterwards: str
    instruction: str
    forced: bool
    moves: list[Judged]

    main_table = "moves"

    def records(self) -> dict[str, list[Record]]:
        return {"moves": records_from(self.moves)}

    def headline(self) -> str:
        return f"{self.table_words()}: {counted(self.games, 'imagined game')} for each move, seed {self.seed}"

    def tables(self) -> list[Table]:
        rows = [
            [
                each.move,
                each.verdict,
                f"{points(each.rate(self.by).value)}%",
                span(*each.rate(self.by)[1:]),
                *(["", ""] if each.verdict == "best" else [points(each.behind), span(each.low, each.high)]),
            ]
            for each in self.moves
        ]
        first = "face up" if self.setup.get("swap") else "move"
        columns = [first, "verdict", PLURALS[self.by], "95% interval", "behind", "95% interval"]
        return [Table("Best first; behind is in points, on the same guesses", columns, rows, labels=2)]

    def conclusion(self) -> str:
        best = self.moves[0]
        advice = f"{self.instruction[0].upper()}{self.instruction[1:]}"
        if self.forced:
            advice = f"You have no legal card, so you must {self.instruction}"
        verb = "win" if self.by == "win" else "lose"
        sentences = [f"{advice}: you then {verb} {points(best.rate(self.by).value)}% of the time.", self._stakes()]
        unfinished, games = sum(each.unfinished for each in self.moves), self.games * len(self.moves)
        if unfinished > NOTABLY_UNFINISHED * games:
            sentences.append(f"Of the imagined games, {share(unfinished, games)} reached the limit on length.")
        sentences.append(f"This assumes that you face {self.against}, and play on as {self.afterwards} would.")
        return " ".join(filter(None, sentences))

    def _stakes(self) -> str:
        others = self.moves[1:]
        close = [each for each in others if each.verdict == "close"]
        if not others:
            return "" if self.forced else "It is your only move."
        if not close:
            second = others[0]
            gap = f"{points(second.behind)} points worse ({span(second.low, second.high)})"
            return f"The {'next best' if others[1:] else 'other move'}, {second.move}, is {gap}."
        named = joined([each.move for each in close], "or") if len(close) <= _MOST_NAMED else f"{len(close)} others"
        if (most := max(each.high for each in close)) < _TOO_SMALL_TO_MATTER:
            sentence = f"You could as well choose {named}: the difference is {points(max(most, 0.001))} points at most."
        else:
            sentence = f"These games cannot tell it from {named}; more --games may."
        worst = others[-1]
        return sentence + f" The worst, {worst.move}, is {points(worst.behind)} points behind." * (worst not in close)

    def specs(self) -> list[str]:
        return [self.afterwards, self.against]

    def drawings(self, looks: "Looks") -> Drawings:
        from simulator.reporting.plots import advice

        return {"moves": lambda: advice.moves(self)}


KIND = Advice
