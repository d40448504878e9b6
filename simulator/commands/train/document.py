"""The document of `train`."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from msgspec import to_builtins

from simulator.inputs.text import shell_line
from simulator.reporting.cells import By, HasRates, OneAgainstMany, one_against_many_table
from simulator.reporting.documents import Json, Record, TableDocument
from simulator.reporting.tables import TextTable
from simulator.reporting.words import format_percent, joined

MODEL_FILE = "model.npz"


@dataclass(kw_only=True)
class Point(HasRates):
    """How the network played after so many games of training."""

    games: int
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    loss_rate: float
    loss_rate_low: float
    loss_rate_high: float

    @classmethod
    def of(cls, games: int, rates: Mapping[str, Any]) -> Self:
        """Return the point with these rates, after so many games."""
        return cls(**{field.name: rates[field.name] for field in fields(cls)} | {"games": games})


@dataclass(kw_only=True)
class _Rival:
    against: str


@dataclass(kw_only=True)
class Against(OneAgainstMany, _Rival):
    """How the model played in one seat against a table of one rival."""


@dataclass(kw_only=True)
class Training(TableDocument):
    """The document of a training run. `model` is the SPEC of the trained player, or None under --no-save."""

    model: str | None
    by: By
    curve_against: str
    curve: list[Point]
    results: list[Against]
    expert: str | None = None  # the bundled player that --start takes

    main_table = "results"

    @classmethod
    def located_in(cls, fields: Json, folder: Path) -> Json:
        return super().located_in(fields, folder) | {"model": str(folder / MODEL_FILE)}

    def records(self) -> dict[str, list[Record]]:
        return {"results": to_builtins(self.results), "curve": to_builtins(self.curve)}

    def text_tables(self) -> list[TextTable]:
        title = f"The model in one seat, on {self.results[0].games:,} fresh deals (par is {self.par:.2%})"
        return [
            one_against_many_table(
                title, "against a table of", [(each.against, each) for each in self.results], self.by
            )
        ]

    def write_finding(self) -> str:
        verb, sign = ("wins", 1) if self.by == "win" else ("loses", -1)
        rates = joined([f"{format_percent(each.rate(self.by))} against {each.against}" for each in self.results])
        sentences = [f"The model {verb} {rates}, where par is {self.par:.2%}."]
        unproven = [
            each.against
            for each in self.results
            if min(sign * ((bound or 0) - self.par) for bound in each.rate(self.by)[1:]) <= 0
        ]
        if unproven:
            may_start = self.expert in unproven and "start" not in self.setup
            advice = f", or with --start {self.expert}" if may_start else ""
            sentences.append(f"That shows no edge over {' or '.join(unproven)}: train with more --games{advice}.")
        if unproven and "against" in self.setup:
            sentences.append("It shows only that this training found no weakness; another player may find one.")
        for each in self.results:
            if each.is_notably_unfinished:
                sentences.append(f"Against {each.against}, {each.unfinished_share} of the games were unfinished.")
        return " ".join(sentences)

    def closing_lines(self) -> list[str]:
        return ["The model, to paste after -s:", shell_line([self.model])] if self.model else []

    def specs(self) -> list[str]:
        return [each.against for each in self.results]
