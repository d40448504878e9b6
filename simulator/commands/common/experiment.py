"""An experiment: the work of a command that can store a folder, played from the start or from a checkpoint."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec import to_builtins

from simulator.commands.common.command import Scope, command_module
from simulator.commands.common.options import ExperimentOptions
from simulator.commands.common.result import stored_document
from simulator.commands.common.setup import Setup, Sources
from simulator.commands.common.stored import StoredRun
from simulator.commands.common.storing import store
from simulator.compat.releases import marks_of
from simulator.errors import BadInput, located, quoted
from simulator.execution.checking.fallback import FallbackForbidden
from simulator.execution.executors import Executor
from simulator.games.specs import Entrant
from simulator.reporting.documents import Document, Json
from simulator.storage.disk import write_json
from simulator.storage.extension import Extension
from simulator.storage.folder import ORIGIN, RunFolder
from simulator.version import FORMAT


class Experiment(ABC):
    """Checked work that is ready to play.

    `start` calls `write_first_checkpoint`, `prepare` and `play`. `resume` calls `load_progress` and `play`.
    An extension calls `prepare`, `take_over` and `resume`.
    """

    command: ClassVar[str]
    has_checkpoints: ClassVar[bool] = True
    why_no_replay: ClassVar[str] = "keeps no games to replay."  # follows the folder's name in a message
    why_no_extension: ClassVar[str] = "is from {command}, to which no games can be added."  # likewise, or empty

    @classmethod
    @abstractmethod
    def restore(cls, stored: StoredRun) -> Self:
        """Return the experiment of a stored run, or raise BadInput if it would not play the same games."""

    def check_needs_no_folder(self) -> None:  # noqa: B027 - most need none
        """Raise BadInput if one of its options needs a folder."""

    @abstractmethod
    def write_first_checkpoint(self, folder: RunFolder) -> None:
        """Store the set-up, before anything is played."""

    def prepare(self, executor: Executor) -> None:  # noqa: B027 - not all compile
        """Compile what it needs. Bad input that is found here leaves no folder behind."""

    def load_progress(self, folder: RunFolder, checkpoint: Json) -> None:  # noqa: B027 - a batch has none of its own
        """Take over what a checkpoint shows to have been played."""

    def take_over(self, earlier: Self, source: RunFolder, fields: Json, extension: Extension) -> list[str]:
        """Write a checkpoint into `extension` that goes on from what `earlier` played, and return any notices.

        `earlier` differs from this experiment only in its goal. `source` holds it, with the result or the checkpoint
        `fields`, and may be the extension itself. Raise BadInput if the goal lies behind it.
        """
        raise NotImplementedError

    @abstractmethod
    def play(self, executor: Executor, folder: RunFolder | None) -> Document:
        """Play what is left. Return the document with its `timing`; the caller adds `finding` and `saved`."""

    def start(self, executor: Executor, out: str | Path | None) -> Document:
        """Play from the start, and store the result in `out` if that is given."""
        if out is None:
            self.check_needs_no_folder()
            self.prepare(executor)
            return self._play_checked(executor, None).with_finding()
        folder = RunFolder.for_new_run(out)
        with folder.claimed(), folder.saying_what_is_kept() if self.has_checkpoints else nullcontext():
            if self.has_checkpoints:
                self.write_first_checkpoint(folder)
            with folder.undone_if_refused():
                self.prepare(executor)
            return store(self._play_checked(executor, folder), folder)

    def resume(self, executor: Executor, folder: RunFolder) -> Document:
        """Play what the folder's checkpoint shows to be left, and store the result."""
        with folder.locked(), folder.saying_what_is_kept():
            if folder.is_finished:  # by another process, just now
                return stored_document(folder)
            self._go_on_from(folder, folder.checkpoint())
            return store(self._play_checked(executor, folder), folder)

    def _go_on_from(self, folder: RunFolder, checkpoint: Json) -> None:
        self.load_progress(folder, checkpoint)

    def _play_checked(self, executor: Executor, folder: RunFolder | None) -> Document:
        return self.play(executor, folder)


class GameExperiment(Experiment):
    """An experiment on one game, which can be made again from the options that it stores.

    A subclass's `__init__` checks the options against the game, and sets `setup`.
    """

    setup: Setup
    others: Sequence[Entrant] = ()  # those who play, but were not given by -s

    def __init__(self, options: ExperimentOptions, sources: Sources) -> None:
        self.options = options

    @classmethod
    def run(cls, options: ExperimentOptions) -> Document:
        """Do the whole of a command: check its options against the game, play, and store the result if asked."""
        with Executor(**options.values(Scope.EXECUTION)) as executor:
            return cls(options, Sources()).start(executor, options.out)

    @classmethod
    def restore(cls, stored: StoredRun) -> Self:
        options, candidates = stored.read_setup()
        assert isinstance(options, ExperimentOptions)
        digests = stored.fields["sources"]["strategies"]
        for sources in candidates:
            with located(f"{stored.folder.path} cannot be played again"):
                experiment = cls(options, sources)
            now = experiment.header()["sources"].strategies
            changed = [name for name in now if now[name] != digests.get(name)]
            for each in (*experiment.setup.entrants, *experiment.others):
                if each.name in changed and digests.get(each.name) in each.former_digests("1.1"):
                    changed.remove(each.name)
            if not changed:
                return experiment
        raise BadInput(
            f"The source of the strategy {changed[0]} has changed since {stored.folder.path} was played, so its games "
            "would differ. Put it back as it was, or start a new run."
        )

    def resolved_options(self) -> dict[str, Any]:
        """Return the options that are stored otherwise than they were given, such as defaults that were filled in."""
        return {}

    def local_fields(self) -> Json:
        """Return what is needed to play again, but changes no result. A result thus holds no local path."""
        sources = self.setup.sources
        fields = self.options.values(Scope.LOCAL) | {"folder": str(sources.folder), **marks_of(sources.release)}
        return fields | ({"mismatches": sources.mismatches} if sources.mismatches else {})

    def header(self) -> dict[str, Any]:
        """Return the fields of its document that are known before play."""
        return self.setup.header(self.command, self.options, self.resolved_options(), self.others)

    def checkpoint_header(self) -> Json:
        """Return all that `restore` needs."""
        return to_builtins(self.header()) | {"local": self.local_fields()}

    def save_progress(self, folder: RunFolder, progress: Json) -> None:
        """Write a checkpoint, in which `load_progress` finds these fields under "progress"."""
        folder.write_checkpoint(self.checkpoint_header() | {"progress": progress})

    def write_first_checkpoint(self, folder: RunFolder) -> None:
        self.save_progress(folder, {})
        self.write_origin(folder)

    def write_origin(self, folder: RunFolder) -> None:
        """Store where users' strategies lie, which a replay must know after the checkpoint has gone."""
        if not all(entrant.is_built_in for entrant in (*self.setup.entrants, *self.others)):
            write_json(folder.path / ORIGIN, {"format": FORMAT, "command": "origin", **self.local_fields()})

    def plan(self) -> None:
        """Decide what to play, forgetting any progress. It is called again if a strategy falls back to plain Python."""

    def _go_on_from(self, folder: RunFolder, checkpoint: Json) -> None:
        # A part of a batch is restored from the batch's checkpoint, which was written before any mismatch.
        local = checkpoint.get("local", {})
        if local.get("mismatches", {}).keys() - self.setup.sources.mismatches.keys():
            self.setup.sources.mismatches.update(local["mismatches"])
            self.plan()
        super()._go_on_from(folder, checkpoint)

    def _play_checked(self, executor: Executor, folder: RunFolder | None) -> Document:
        """Play under the differential check, and start again whenever it makes a strategy fall back."""
        check = self.setup.check

        def play() -> Document:
            check.announce(executor.status.notify)
            return self.play(executor, folder)

        def start_again() -> None:
            self.plan()
            if folder and self.has_checkpoints:
                self.write_first_checkpoint(folder)
                folder.discard_games()  # only now does no checkpoint name them

        try:
            document = check.until_agreed(play, start_again)
        except FallbackForbidden:
            if folder:
                folder.discard_progress()
            raise
        check.announce(executor.status.notify)  # some strategies are seated only during play
        document.timing.plain_python, document.timing.checked_deals = check.labels, check.checked_deals
        return document


def experiment_class(command: object) -> type[Experiment]:
    """Return the experiment of a command that stores folders. Its module `experiment` names it as EXPERIMENT."""
    if not (module := command_module(command, "experiment")):
        raise BadInput(
            f"This folder holds a {quoted(command)}, whose games cannot be played again. Try: cardsim report"
        )
    return module.EXPERIMENT
