"""The document of `advise`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from msgspec import to_builtins

from simulator.inputs.text import counted
from simulator.reporting.cells import NOTABLY_UNFINISHED, PLURALS, By, HasRates
from simulator.reporting.documents import Record, TableDocument
from simulator.reporting.tables import TextTable, print_table, say
from simulator.reporting.words import joined, share

if TYPE_CHECKING:
    from rich.console import Console

_TOO_SMALL_TO_MATTER = 0.01
_MOST_NAMED = 3
PAST_TENSE = {"win": "won", "loss": "lost"}


def format_points(value: float | None) -> str:
    """Return a rate, or a difference of rates, in percentage points."""
    return "-" if value is None else f"{100 * value:z.1f}"


def format_span(low: float | None, high: float | None) -> str:
    """Return an interval in percentage points."""
    return f"{format_points(low)} to {format_points(high)}"


def format_chance(rate: float | None) -> str:
    """Return an estimated rate in percentage points, which only a proof may put at 0 or 100."""
    return {"0.0": "<0.1", "100.0": ">99.9"}.get(format_points(rate), format_points(rate))


def format_chances(low: float | None, high: float | None) -> str:
    """Return the interval of an estimated rate, or one figure where its ends read alike."""
    return " to ".join(dict.fromkeys(map(format_chance, (low, high))))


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
    proved: Literal["win", "loss"] | None = None
    turns: int | None = None
    imagined: float | None = None
    line: list[str] = field(default_factory=list)
    line_players: list[int] = field(default_factory=list)

    def certainty(self) -> str:
        """Return what the move is sure to do, or an empty text if its figures are only estimates."""
        if self.goes_out:
            return "you go out at once, and win" if self.win_rate else "you go out at once, and so do not lose"
        if not self.proved:
            return ""
        if self.proved == "win":
            result = "you win" if self.win_rate_low == 1 else "you escape the loss"
        else:
            result = "you lose" if self.loss_rate_low == 1 else "you miss the win"
        return f"{result} by force, within {counted(self.turns or 0, 'turn')}"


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
    why: list[str] = field(default_factory=list)

    main_table = "moves"

    def records(self) -> dict[str, list[Record]]:
        return {"moves": to_builtins(self.moves)}

    def headline(self) -> str:
        return f"{self.describe_table()}: {counted(self.games, 'imagined game')} for each move, seed {self.seed}"

    def text_tables(self) -> list[TextTable]:
        rows = []
        for each in self.moves:
            value, low, high = each.rate(self.by)
            rate = format_portion(value) if value in (0, 1) else f"{format_chance(value)}%"
            figures = [rate, format_chances(low, high)]
            if each.proved or each.goes_out:
                figures = [f"{value:.0%}", "proved"]
            gap = ["", ""] if each.verdict == "best" else [format_points(each.behind), format_span(each.low, each.high)]
            rows.append([each.move, each.verdict, *figures, *gap])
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
        sentences = self._on_proof(advice) if best.proved else self._on_estimate(advice)
        return " ".join(filter(None, [*sentences, *self.why, *([] if best.proved else self._assumptions())]))

    def _on_proof(self, advice: str) -> list[str]:
        best, *others = self.moves
        line = f"Against the longest defence: {self._line_in_words()}."
        if best.proved == "win":
            also, lost = ([each for each in others if each.proved == result] for result in ("win", "loss"))
            too = f"would also {'win' if best.win_rate_low == 1 else 'escape the loss'} by force"
            return [f"{advice}: {best.certainty()}.", line, _said_of(also, too), self._on_losses(lost)]
        imagined = f"you {PAST_TENSE[self.by]} {format_portion(best.imagined)} of the imagined games"
        return [
            f"{advice}, but against the best play {best.certainty()}{', as after any move' if others else ''}.",
            line,
            f"Against {self.against}, playing on as {self.afterwards} would, {imagined}.",
        ]

    def _on_estimate(self, advice: str) -> list[str]:
        best = self.moves[0]
        rate, low, high = best.rate(self.by)
        measured = f"{format_portion(rate)} of {counted(self.games, 'imagined game')}"
        measured += "" if rate in (0, 1) else f" ({format_chances(low, high)}%)"
        return [
            f"{advice}: after that, you {PAST_TENSE[self.by]} {measured}.",
            self._caveat() if rate in (0, 1) else "",
            self._compare_with_others(),
            self._on_losses([each for each in self.moves if each.proved == "loss"]),
            f"The likeliest turns: {self._line_in_words()}." if len(best.line) > 1 else "",
        ]

    def _caveat(self) -> str:
        """Return a warning on a best move that won or lost all its imagined games."""
        rates = [each.rate(self.by).value for each in self.moves if not each.proved]
        if set(rates) == {0, 1}:
            return (
                "It is no proof: after each move, these players end every game alike, "
                "so the gaps between moves may be accidents of their play."
            )
        return "It is no proof: other play may end otherwise."

    def _on_losses(self, lost: list[RankedMove]) -> str:
        return _said_of(lost, "would lose by force" if self.by == "loss" or self.players == 2 else "would miss the win")

    def _line_in_words(self) -> str:
        best = self.moves[0]
        names = ["you", *(["they"] if self.players == 2 else [f"other {place}:" for place in range(1, self.players)])]
        return ", ".join(f"{names[place]} {text}" for place, text in zip(best.line_players, best.line, strict=True))

    def _assumptions(self) -> list[str]:
        sentences = []
        unfinished, games = sum(each.unfinished for each in self.moves), self.games * len(self.moves)
        if unfinished > NOTABLY_UNFINISHED * games:
            sentences.append(f"Of the imagined games, {share(unfinished, games)} reached the limit on length.")
        sentences.append(f"This assumes that you face {self.against}, and play on as {self.afterwards} would.")
        return sentences

    def _compare_with_others(self) -> str:
        others = [each for each in self.moves[1:] if not each.proved]
        close = [each for each in others if each.verdict == "close"]
        if not others:
            return "" if self.forced or self.moves[1:] else "It is your only move."
        if not close:
            second = others[0]
            gap = f"{format_points(second.behind)} points worse ({format_span(second.low, second.high)})"
            return f"The {'next best' if self.moves[2:] else 'other move'}, {second.move}, is {gap}."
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

    def show(self, console: "Console") -> None:
        """Print the answer first, then the table, and last what was assumed."""
        say(console, self.finding, "bold")
        console.print()
        print_table(console, self.text_tables()[0])
        say(console, self.headline())
        say(console, self.footnote())
        for line in self.closing_lines():
            console.print(line, soft_wrap=True)


def _said_of(moves: list[RankedMove], predicate: str) -> str:
    """Return a sentence on some moves, or an empty text if there are none."""
    named = joined([each.move for each in moves], "or") if len(moves) <= _MOST_NAMED else f"any of {len(moves)} others"
    return f"Playing {named} {predicate}." if moves else ""
