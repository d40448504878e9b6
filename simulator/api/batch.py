"""A study's experiments, one after another, each in a subfolder of its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, Unpack

from simulator.api import experiment_kind, experiment_kinds
from simulator.errors import located
from simulator.execution.executor import Executor
from simulator.experiments.experiment import Experiment, GameExperiment, carry_on, execute
from simulator.experiments.options import BatchOptions, Options
from simulator.experiments.plan import Plan
from simulator.experiments.study_file import read_study
from simulator.games.bundled import changing
from simulator.inputs.files import path_of
from simulator.reporting.documents import Document, GameDocument, Json, Timing, opening
from simulator.reporting.kinds.batch import Batch
from simulator.reporting.result import Result, document_in
from simulator.storage.disk import damaged
from simulator.storage.folder import CHECKPOINT, RunFolder, subfolder_names
from simulator.usercode.strategy import Strategy


def batch(study: str | Path, **options: Unpack[BatchOptions]) -> Result:
    """Play every experiment of a study file. Options given here override the file's."""
    given = Options.of(options, BatchOptions)
    out, workers = given.take_out(), given.take_workers()
    kinds = {name: kind for name, kind in experiment_kinds().items() if issubclass(kind, GameExperiment)}
    with Executor(quiet=workers.get("quiet", False)):  # reading compiles users' strategies, and says so
        read = read_study(path_of(study), given, {name: kind for name, kind in kinds.items() if kind.in_studies})
    if "scheduler" not in workers:
        workers.setdefault("workers", read.workers)
    with Executor(**workers) as executor:
        return Result.of(execute(Series(read.title, read.experiments), executor, out))


class Series(Experiment):
    """Its checkpoint holds every experiment's set-up, so the study file is not read again."""

    command = "batch"
    instead_of_replay = "holds a batch. Give the subfolder of one of its experiments."

    def __init__(self, title: str, experiments: dict[str, GameExperiment]) -> None:
        self.title, self.experiments = title, experiments

    @classmethod
    def restore(cls, stored: Json, folder: RunFolder, objects: Sequence[Strategy], no_jit: bool = False) -> Self:
        try:
            title = stored["title"]
            parts = [(each["name"], each["command"], each) for each in stored["experiments"]]
        except (LookupError, TypeError, AttributeError) as error:
            raise damaged(folder.path / CHECKPOINT, error) from None
        restored: dict[str, Any] = {
            name: experiment_kind(command).restore(each, folder, objects) for name, command, each in parts
        }
        return cls(title, restored)

    def check_can_go_unsaved(self) -> None:
        for experiment in self.experiments.values():
            experiment.check_can_go_unsaved()

    def begin(self, folder: RunFolder) -> None:
        experiments = [{"name": name, **each.checkpoint_header()} for name, each in self.experiments.items()]
        folder.write_checkpoint(opening(self.command) | {"title": self.title, "experiments": experiments})

    def prepare(self, executor: Executor) -> None:
        for name, experiment in self.experiments.items():
            with located(name):
                experiment.prepare(executor)

    def play(self, executor: Executor, folder: RunFolder | None) -> Batch:
        documents = []
        for notice in self._network_change():
            executor.progress.notify(notice)
        subfolders = zip(self.experiments.items(), subfolder_names(self.experiments), strict=True)
        for number, ((name, experiment), subfolder) in enumerate(subfolders, 1):
            executor.progress.notify(f"Experiment {number} of {len(self.experiments)}: {name}")
            document = _play_one(experiment, executor, folder and RunFolder(folder.path / subfolder))
            assert isinstance(document, GameDocument)
            documents.append(replace(document, name=name))
        seconds = sum(each.timing.seconds for each in documents)
        games = round(sum(each.timing.seconds * (each.timing.games_per_second or 0) for each in documents))
        timing = Timing.of(games, seconds, (label for each in documents for label in each.timing.plain_python))
        timing.checked_deals = sum(each.timing.checked_deals for each in documents)
        return Batch(**opening(self.command), title=self.title, experiments=documents, timing=timing)

    def _network_change(self) -> list[str]:
        """Return a notice if a player's network differs between experiments, whose figures then stand side by side."""
        plans = [each for each in self.experiments.values() if isinstance(each, Plan)]
        tables = [
            {f"{plan.setup.game.name}'s master": ", ".join(sorted(used))}
            for plan in plans
            if (used := {name for cell in plan.cells for name in cell.trial.networks.values()})
        ]
        return [
            f"{player} does not play by one network in all experiments, which may account for differences."
            for player in changing(tables)
        ]


def _play_one(experiment: Experiment, executor: Executor, folder: RunFolder | None) -> Document:
    if folder is None:
        return execute(experiment, executor, None)
    if folder.is_finished:
        return document_in(folder)
    if (folder.path / CHECKPOINT).exists():
        return carry_on(experiment, executor, folder)
    return execute(experiment, executor, folder.path)


EXPERIMENT = Series
