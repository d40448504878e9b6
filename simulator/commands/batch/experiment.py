"""Playing a batch: a study's experiments, one after another, each in a subfolder of its own."""

from dataclasses import replace
from typing import Any, Self

from simulator.commands.batch.document import Batch, timing_of
from simulator.commands.batch.options import BatchOptions
from simulator.commands.batch.study_file import read_study
from simulator.commands.common.command import Scope
from simulator.commands.common.experiment import Experiment, experiment_class
from simulator.commands.common.grid import GridExperiment
from simulator.commands.common.result import stored_document
from simulator.commands.common.stored import StoredRun
from simulator.errors import located
from simulator.execution.executors import Executor
from simulator.games.bundled import labels_that_change_network, network_names, selecting_player
from simulator.inputs.files import path_of
from simulator.reporting.documents import Document, GameDocument, common_fields
from simulator.storage.disk import damaged
from simulator.storage.folder import CHECKPOINT, RunFolder, subfolder_names


def run_study(options: BatchOptions) -> Document:
    """Check a whole study file, and then play it."""
    overriding = options.declared(Scope.SETUP, Scope.LOCAL).keys() & options.given
    overrides = {name: getattr(options, name) for name in overriding}
    with Executor(quiet=options.quiet):  # reading compiles users' strategies, and says so
        study = read_study(path_of(options.study), overrides)
    from_file: dict[str, Any] = {} if options.scheduler is not None else {"workers": study.workers}
    with Executor(**from_file | options.values(Scope.EXECUTION)) as executor:
        return BatchExperiment(study.title, study.experiments).start(executor, options.out)


class BatchExperiment(Experiment):
    """The experiment of `batch`. Its checkpoint holds every part's set-up, so the study file is not read again."""

    command = "batch"
    why_no_replay = "holds a batch. Give the subfolder of one of its experiments."
    why_no_extension = why_no_replay

    def __init__(self, title: str, experiments: dict[str, GridExperiment[Any]]) -> None:
        self.title, self.experiments = title, experiments

    @classmethod
    def restore(cls, stored: StoredRun) -> Self:
        try:
            title = stored.fields["title"]
            parts = [(each["name"], each["command"], each) for each in stored.fields["experiments"]]
        except (LookupError, TypeError, AttributeError) as error:
            raise damaged(stored.folder.path / CHECKPOINT, error) from None
        restored: dict[str, Any] = {
            name: experiment_class(command).restore(replace(stored, fields=fields)) for name, command, fields in parts
        }
        return cls(title, restored)

    def check_needs_no_folder(self) -> None:
        for experiment in self.experiments.values():
            experiment.check_needs_no_folder()

    def write_first_checkpoint(self, folder: RunFolder) -> None:
        experiments = [{"name": name, **each.checkpoint_header()} for name, each in self.experiments.items()]
        folder.write_checkpoint(common_fields(self.command) | {"title": self.title, "experiments": experiments})

    def prepare(self, executor: Executor) -> None:
        for name, experiment in self.experiments.items():
            with located(name):
                experiment.prepare(executor)

    def play(self, executor: Executor, folder: RunFolder | None) -> Batch:
        for notice in self._network_change():
            executor.status.notify(notice)
        documents = []
        subfolders = zip(self.experiments.items(), subfolder_names(self.experiments), strict=True)
        for number, ((name, experiment), subfolder) in enumerate(subfolders, 1):
            executor.status.notify(f"Experiment {number} of {len(self.experiments)}: {name}")
            document = _finish(experiment, executor, folder and RunFolder(folder.path / subfolder))
            assert isinstance(document, GameDocument)
            documents.append(replace(document, name=name))
        return Batch(
            **common_fields(self.command), title=self.title, experiments=documents, timing=timing_of(documents)
        )

    def _network_change(self) -> list[str]:
        """Return a notice if a player's network differs between experiments, whose figures then stand side by side."""
        networks = [
            {f"{game.name}'s {selecting_player(game)}": ", ".join(sorted(used))}
            for game, cells in ((each.setup.game, each.cells) for each in self.experiments.values())
            if (used := {name for cell in cells for name in cell.networks.values()} & set(network_names(game)))
        ]
        return [
            f"{player} does not play by one network in all experiments, which may account for differences."
            for player in labels_that_change_network(networks)
        ]


def _finish(experiment: Experiment, executor: Executor, folder: RunFolder | None) -> Document:
    """Return the document of one part, playing as much of it as its subfolder does not hold yet."""
    if folder and folder.is_finished:
        return stored_document(folder)
    if folder and (folder.path / CHECKPOINT).exists():
        return experiment.resume(executor, folder)
    return experiment.start(executor, folder.path if folder else None)


EXPERIMENT = BatchExperiment
