"""The document of `tune`."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import to_builtins

from simulator.reporting.cells import By, OneAgainstMany, StrategyFields, one_against_many_table, with_void_last
from simulator.reporting.documents import Record, TableDocument
from simulator.reporting.tables import TextTable
from simulator.reporting.words import format_percent
from simulator.statistics.intervals import ALPHA, Estimate, wilson


@dataclass(kw_only=True)
class Measured(OneAgainstMany, StrategyFields):
    """How one set of parameters did on fresh deals."""

    def objective(self, by: str) -> Estimate:
        """Return what the search judged by: the win rate, or the loss rate with void games counted as lost."""
        if by == "win" or not self.void_games:
            return self.rate(by)
        return wilson(min(1.0, self.loss_rate + self.void_games / self.games), self.games, ALPHA)


@dataclass(kw_only=True)
class Generation:
    """One generation of the search: the mean rate of its candidates, and the best SPEC so far."""

    generation: int
    mean_rate: float
    strategy: str


@dataclass(kw_only=True)
class Tuned(TableDocument):
    """The document of `tune`. `tuned` names the parameters that were searched."""

    by: By
    against: str
    tuned: list[str]
    generations: list[Generation]
    start: Measured
    best: Measured

    main_table = "tuning"

    @property
    def stages(self) -> dict[str, Measured]:
        """The figures before and after tuning."""
        return {"start": self.start, "best": self.best}

    @property
    def objective_name(self) -> str:
        """What the search judged by, in words."""
        has_void = self.by == "loss" and any(each.void_games for each in self.stages.values())
        return "share of games lost or unfinished" if has_void else f"{self.by} rate"

    def records(self) -> dict[str, list[Record]]:
        measured = with_void_last(to_builtins([self.start, self.best]))
        tuning = [{"stage": stage, **each} for stage, each in zip(self.stages, measured, strict=True)]
        return {"tuning": tuning, "generations": to_builtins(self.generations)}

    def text_tables(self) -> list[TextTable]:
        title = f"On {self.best.games:,} fresh deals (par is {self.par:.2%})"
        return [one_against_many_table(title, "", list(self.stages.items()), self.by)]

    def write_finding(self) -> str:
        start, best = (each.objective(self.by) for each in self.stages.values())
        higher, lower = (best, start) if self.by == "win" else (start, best)
        if (higher.low or 0) > (lower.high or 0):
            verdict = "That is a gain: the intervals do not overlap."
        elif (higher.value or 0) > (lower.value or 0):
            verdict = "The intervals overlap, so that may be chance: compare the two, or tune with more --games."
        else:
            verdict = "That is no gain: keep the start, or tune with more --games."
        change = f"the {self.objective_name} went from {format_percent(start)} to {format_percent(best)}"
        sentences = [f"On fresh deals against {self.against}, {change}.", verdict]
        if any(each.is_notably_unfinished for each in self.stages.values()):
            sentences.append(
                f"Unfinished games went from {self.start.unfinished_share} to {self.best.unfinished_share}."
            )
        return " ".join(sentences)

    def closing_lines(self) -> list[str]:
        return ["The best found, to paste after -s:", self.best.strategy]

    def specs(self) -> list[str]:
        return [self.start.spec, self.best.spec, self.against]

    def strategy_words(self, specs: Sequence[str]) -> list[str]:
        return list(specs)
