"""The document of `review`."""

from dataclasses import dataclass
from typing import ClassVar

from msgspec import to_builtins

from simulator.commands.advise.document import format_points, format_span
from simulator.inputs.text import counted, shell_line
from simulator.reporting.cells import By
from simulator.reporting.documents import Record, TableDocument
from simulator.reporting.tables import TextTable
from simulator.reporting.words import format_estimate, format_interval
from simulator.statistics.intervals import Estimate

YOU = "you"
_OF_A_REVIEW = "seed", "by", "guesses", "afterwards"  # the options that apply to a stored game


@dataclass(kw_only=True)
class CostlyDecision:
    """One of the worst mistakes. `advise` is the command that ranks its position's moves, if the game has one."""

    game: int
    turn: int | None
    seat: int
    position: str
    made: str
    best: str
    cost: float
    low: float
    high: float
    kind: str
    advise: str | None


@dataclass(kw_only=True)
class Mistake:
    """A kind of mistake. `cost` is what all decisions of this kind gave away in a game."""

    kind: str
    times: int
    cost: float
    low: float
    high: float


@dataclass(kw_only=True)
class Review(TableDocument):
    """What a player's choices cost. docs/reference/advice.md describes each field."""

    by: By
    player: str
    against: str
    afterwards: str
    decisions: int
    baseline: str | None = None
    cost_per_game: float | None = None
    cost_per_game_low: float | None = None
    cost_per_game_high: float | None = None
    mean_cost: float
    mean_cost_low: float
    mean_cost_high: float
    mistakes: list[Mistake]
    worst: list[CostlyDecision]

    main_table = "worst"
    columns_when_empty: ClassVar = {
        "worst": list(CostlyDecision.__annotations__),
        "mistakes": list(Mistake.__annotations__),
    }

    def records(self) -> dict[str, list[Record]]:
        return {"worst": to_builtins(self.worst), "mistakes": to_builtins(self.mistakes)}

    def text_tables(self) -> list[TextTable]:
        rows = [
            [each.kind, f"{each.times:,}", format_points(each.cost), format_span(each.low, each.high)]
            for each in self.mistakes
        ]
        title = f"Kinds of mistake, in points of {self.by} rate given away in a game"
        if self.baseline:
            title = f"Where {self.afterwards} would move otherwise, in points of {self.by} rate given away in a game"
        by_kind = [TextTable(title, ["kind", "times", "cost", "95% interval"], rows)] if rows else []
        return self.costliest() + by_kind

    def costliest(self) -> list[TextTable]:
        """Return the text table of the costliest decisions in a list, which is empty if there are none."""
        rows = [
            [self._when(each), each.made, each.best, format_points(each.cost), format_span(each.low, each.high)]
            for each in self.worst
        ]
        title = f"The costliest decisions, in points of {self.by} rate behind the best move found"
        return [TextTable(title, ["when", "made", "better", "cost", "95% interval"], rows, labels=3)] if rows else []

    def _when(self, decision: CostlyDecision) -> str:
        turn = f"{self.units.length.removesuffix('s')} {decision.turn}" if decision.turn else "start"
        parts = [f"game {decision.game}"] if self.games > 1 else []
        return ", ".join(parts if decision.turn is None else [*parts, turn])

    def command_line(self) -> str:
        """Return the command that gives this result again. A review of a person does not store their game's folder."""
        if (self.command, self.player) != ("review", YOU):
            return super().command_line()
        given = [word for name in _OF_A_REVIEW if name in self.setup for word in (f"--{name}", str(self.setup[name]))]
        return shell_line(["cardsim", "review", "DIR", *given])

    def write_finding(self) -> str:
        who = "You" if self.player == YOU else self.player
        if not self.decisions:
            return f"{who} had no real choice to make."
        sentences = self._on_costs()
        if sure := next((each for each in self.mistakes if each.low > 0), None):
            points = f"{format_points(sure.cost)} points{' a game' if self.games > 1 else ''}"
            sentences.append(f'The costliest sure kind was "{sure.kind}": {points}.')
        if self.baseline and self._has_part_above_total():
            sentences.append(
                "A single cost can exceed the total, which counts gains too, and nothing for a mistake that "
                f"{self.afterwards} would also make."
            )
        if not self.worst:
            sentences.append("No single decision proved to be a mistake on fresh guesses.")
        sentences.append(f"In the imagined games, {self.afterwards} played on in that seat, against {self.against}.")
        return " ".join(sentences)

    def _has_part_above_total(self) -> bool:
        """Return whether a sure kind of mistake, or a decision of the only game, cost more than all choices did."""
        parts: list[Mistake | CostlyDecision] = [*self.mistakes, *(self.worst if self.games == 1 else [])]
        return any(each.low > 0 and each.cost > (self.cost_per_game or 0) for each in parts)

    def _on_costs(self) -> list[str]:
        """Return the sentences on what the choices cost in a game, and on what one of them did."""
        value, low, high = Estimate.of(self, "cost_per_game")
        assert value is not None and low is not None and high is not None
        whose, choices = "your" if self.player == YOU else f"{self.player}'s", counted(self.decisions, "real choice")
        if self.baseline and not self.mistakes:
            return [
                f"In {choices}, {self.player} always moved as {self.baseline} does, which is the baseline for costs."
            ]
        measure = (
            f"Against the moves of {self.baseline}" if self.baseline else "Against the better moves that were found"
        )
        verb, total = ("gained", Estimate(-value, -high, -low)) if value < 0 else ("cost", Estimate(value, low, high))
        points = f"{format_points(total.value)} points of {self.by} rate {'a game' if self.games > 1 else 'in all'}"
        doubt = ", which may be chance" if low < 0 < high and value else ""
        sentences = [f"{measure}, {whose} choices {verb} {points} ({format_span(total.low, total.high)}){doubt}."]
        if value > 0:
            each = Estimate.of(self, "mean_cost")
            sentences.append(
                f"Over {choices}, that is {format_estimate(each, 100)} each ({format_interval(each, 100)})."
            )
        return sentences

    def closing_lines(self) -> list[str]:
        if not self.worst:
            return []
        first = self.worst[0]
        if first.advise:
            return ["", "To see every move at the costliest decision:", first.advise]
        return ["", "The position at the costliest decision, with seats from 0:", first.position]
