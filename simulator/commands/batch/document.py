"""The document of `batch`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from rich.console import Console

from simulator.commands.common.result import typed_document
from simulator.reporting.documents import Document, GameDocument, Json, Record, Timing
from simulator.reporting.tables import say
from simulator.storage.folder import subfolder_names


@dataclass(kw_only=True)
class Batch(Document):
    """The documents of a study's experiments."""

    title: str
    experiments: list[GameDocument]
    finding: str = ""

    main_table = "experiments"

    @classmethod
    def read(cls, fields: Json) -> Self:
        experiments = [each for each in map(typed_document, fields["experiments"]) if isinstance(each, GameDocument)]
        if len(experiments) != len(fields["experiments"]) or not all(each.name for each in experiments):
            raise ValueError("an experiment is not of a game, or has no name")
        return replace(super().read(fields | {"experiments": []}), experiments=experiments)

    @classmethod
    def located_in(cls, fields: Json, folder: Path) -> Json:
        names = subfolder_names(each["name"] for each in fields["experiments"])
        parts = [each | {"saved": str(folder / name)} for each, name in zip(fields["experiments"], names, strict=True)]
        return super().located_in(fields, folder) | {"experiments": parts}

    def notices(self) -> list[str]:
        return [f"{each.name}: {notice}" for each in self.experiments for notice in each.notices()]

    def as_json(self) -> Json:
        return super().as_json() | {"experiments": [{"name": each.name, **each.as_json()} for each in self.experiments]}

    def with_finding(self) -> Self:
        self.finding = " ".join(f"{each.name}: {each.finding}" for each in self.experiments)
        return self

    def records(self) -> dict[str, list[Record]]:
        rows = [
            {key: getattr(each, key) for key in ("name", "command", "game", "seed")}
            | {"games": each.games_played(), "finding": each.finding}
            for each in self.experiments
        ]
        return {"experiments": rows}

    def parts(self) -> dict[str, GameDocument]:
        names = subfolder_names(str(each.name) for each in self.experiments)
        return {f"{name}.": each for name, each in zip(names, self.experiments, strict=True)}

    def heading(self) -> str:
        return self.title

    def show(self, console: Console) -> None:
        say(console, self.title, "bold underline")
        for experiment in self.experiments:
            console.print()
            say(console, f"== {experiment.name}", "bold")
            experiment.show(console)


def timing_of(experiments: Sequence[GameDocument]) -> Timing:
    """Return the timing of these experiments together."""
    timings = [each.timing for each in experiments]
    return Timing.of(
        round(sum(each.seconds * (each.games_per_second or 0) for each in timings)),
        sum(each.seconds for each in timings),
        (label for each in timings for label in each.plain_python),
        sum(each.checked_deals for each in timings),
    )
