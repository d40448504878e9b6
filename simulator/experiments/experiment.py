"""What a command that saves a folder must provide, and how it is carried out: from the start, or from a checkpoint."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ClassVar, Self

from simulator.errors import BadInput, located
from simulator.execution.executor import Executor
from simulator.execution.self_play_check import FallbackForbidden
from simulator.experiments.options import Options, Workers
from simulator.experiments.releases import marks_of, release_of
from simulator.experiments.setup import Setup, Sources
from simulator.games.game import Game
from simulator.games.registry import find_game, replacement_of
from simulator.games.specs import Entrant, file_of, read_spec
from simulator.inputs.files import path_of
from simulator.reporting.csv_files import write_tables
from simulator.reporting.documents import Document, Json, as_builtins
from simulator.reporting.result import Result, document_in
from simulator.storage.disk import damaged, read_document, write_json
from simulator.storage.folder import ORIGIN, RESULT, RunFolder
from simulator.usercode.strategy import Strategy
from simulator.version import FORMAT


class Experiment(ABC):
    """Something checked and ready to play. A new one goes through `begin`, `prepare` and `play`.

    A resumed one goes through `restore`, `resume_from` and `play`. Without a folder there is no `begin`.
    """

    command: ClassVar[str]
    resumes: ClassVar[bool] = True  # otherwise it has no checkpoint
    instead_of_replay: ClassVar[str] = "keeps no games to replay."

    @classmethod
    @abstractmethod
    def restore(cls, stored: Json, folder: RunFolder, objects: Sequence[Strategy], no_jit: bool = False) -> Self:
        """The experiment behind a checkpoint or a result. `objects` stand in for strategies that came from no file."""

    @classmethod
    def replay(
        cls, stored: Json, folder: RunFolder, objects: Sequence[Strategy], number: object, cell: object, no_jit: bool
    ) -> Document:
        """What `replay DIR` shows."""
        raise BadInput(f"{folder.path} {cls.instead_of_replay}")

    def check_can_go_unsaved(self) -> None:  # noqa: B027 - most can
        """Raise BadInput if an option needs a folder."""

    @abstractmethod
    def begin(self, folder: RunFolder) -> None:
        """Write the first checkpoint."""

    def prepare(self, executor: Executor) -> None:  # noqa: B027 - not all compile
        """Compile. Bad input that is found here leaves no folder behind."""

    def take_up(self, folder: RunFolder, checkpoint: Json) -> None:  # noqa: B027 - a batch's parts do their own
        """Go back to where the checkpoint was written."""

    def resume_from(self, folder: RunFolder, checkpoint: Json) -> None:
        """Call `take_up`, after anything else that the checkpoint asks for."""
        self.take_up(folder, checkpoint)

    @abstractmethod
    def play(self, executor: Executor, folder: RunFolder | None) -> Document:
        """Play what is left. The document needs its `timing`, and is given its `finding` and `saved`."""

    def play_and_tell(self, executor: Executor, folder: RunFolder | None) -> Document:
        """`play`, with what the user must be told about how it is played."""
        return self.play(executor, folder)


class GameExperiment(Experiment):
    """An experiment on one game, which is made again from the options that it stores."""

    keywords: ClassVar[type]  # the TypedDict of its function's keywords
    in_studies: ClassVar[bool] = False

    setup: Setup
    others: Sequence[Entrant] = ()  # who plays, but was not given by -s

    @abstractmethod
    def __init__(self, options: Options, sources: Sources) -> None:
        """Check every option, or raise BadInput."""

    @classmethod
    def study_keys(cls, options: Options | None = None) -> list[str]:
        """The keys that it takes in a study file; given an experiment's options, those that have an effect there."""
        not_its_own = {*Workers.__annotations__, "out", "no_save"}
        return ["game", "strategies", *(name for name in cls.keywords.__annotations__ if name not in not_its_own)]

    def stored_options(self) -> dict[str, Any]:
        """The options that give this result again. None and False are left out."""
        return self.setup.stored_options()

    def local_facts(self) -> Json:
        """What is needed to play again but changes no result. It stays out of that, which then holds no local path."""
        sources = self.setup.sources
        mismatches = {"mismatches": sources.mismatches} if sources.mismatches else {}
        return {"no_jit": self.setup.no_jit, "folder": str(sources.folder), **marks_of(sources.release), **mismatches}

    def play_and_tell(self, executor: Executor, folder: RunFolder | None) -> Document:
        check = self.setup.check

        def play() -> Document:
            check.announce(executor.progress.notify)
            return self.play(executor, folder)

        try:
            document = check.until_agreed(play, lambda: self._start_again(folder))
        except FallbackForbidden:
            if folder:
                folder.discard_progress()
            raise
        check.announce(executor.progress.notify)  # of strategies that were seated only during play
        document.timing.plain_python, document.timing.checked_deals = check.labels, check.checked_deals
        return document

    def plan_again(self) -> None:
        """Forget all that was played, and plan anew, since a strategy has fallen back to plain Python."""

    def _start_again(self, folder: RunFolder | None) -> None:
        self.plan_again()
        if folder and self.resumes:
            self.begin(folder)
            folder.discard_games()  # only now does no checkpoint name them

    def resume_from(self, folder: RunFolder, checkpoint: Json) -> None:
        # A part of a batch is restored from the batch's checkpoint, which was written before any mismatch.
        known, found = self.setup.sources.mismatches, checkpoint.get("local", {}).get("mismatches", {})
        if found.keys() - known.keys():
            known.update(found)
            self.plan_again()
        super().resume_from(folder, checkpoint)

    def header(self) -> dict[str, Any]:
        """The fields of its document that are known before play."""
        return self.setup.header(self.command, self.stored_options(), self.others)

    def checkpoint_header(self) -> Json:
        """All that is needed to make it again."""
        return as_builtins(self.header()) | {"local": self.local_facts()}

    def save_progress(self, folder: RunFolder, progress: Json) -> None:
        """Write a checkpoint, which `take_up` finds as checkpoint["progress"]."""
        folder.write_checkpoint(self.checkpoint_header() | {"progress": progress})

    def begin(self, folder: RunFolder) -> None:
        self.save_progress(folder, {})
        self.remember_origin(folder)

    def remember_origin(self, folder: RunFolder) -> None:
        """The checkpoint goes when the run finishes, but a replay still has to find users' strategies."""
        if not all(entrant.is_built_in for entrant in (*self.setup.entrants, *self.others)):
            write_json(folder.path / ORIGIN, {"format": FORMAT, "command": "origin", **self.local_facts()})

    @classmethod
    def restore(
        cls, stored: Json, folder: RunFolder, objects: Sequence[Strategy], no_jit: bool = False, strict: bool = False
    ) -> Self:
        """It is refused if it would not play the same games. `strict` overrides a stored --no-jit."""
        local = stored.get("local") or (read_document(folder.path / ORIGIN) if (folder.path / ORIGIN).exists() else {})
        try:
            no_jit = no_jit or (bool(local.get("no_jit")) and not strict)
            options = Options(local | stored["setup"], game=stored["game"], no_jit=no_jit, strict=strict)
            engine, digests = stored["engine"], dict(stored["sources"]["strategies"])
            origin, presets = _origin(local, digests), dict(stored["sources"]["presets"])
            mismatches = dict(local.get("mismatches", {}))
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise damaged(folder.path, error) from None
        game = find_game(options["game"])
        if (replacement := stored["sources"].get("replacement")) and replacement != replacement_of(game):
            raise BadInput(
                f"{folder.path} was played with the class {replacement} in place of {game.name}. "
                "Register that game first, and call this from Python."
            )
        if engine != game.engine:
            raise BadInput(
                f"{folder.path} was played by version {engine} of the {game.name} engine, and this is version "
                f"{game.engine}, whose games differ. Use cardsim {stored.get('version')}, or start a new run."
            )
        sources = Sources(
            origin,
            _by_stored_name(game, objects, digests),
            presets,
            release_of(stored, local),
            mismatches,
            is_stored=True,
        )
        with located(f"{folder.path} cannot be played again"):
            experiment = cls(options, sources)
        for name, digest in experiment.header()["sources"].strategies.items():
            named = (each for each in (*experiment.setup.entrants, *experiment.others) if each.name == name)
            if digest != digests.get(name) and not any(digests.get(name) in each.former_digests() for each in named):
                here = local | {"folder": str(Path.cwd())}
                if origin.resolve() != Path.cwd().resolve() and _has_files(Path.cwd(), digests):  # a copied project
                    return cls.restore(stored | {"local": here}, folder, objects, no_jit, strict)
                raise BadInput(
                    f"The source of the strategy {name} has changed since {folder.path} was played, so its games would "
                    "differ. Put it back as it was, or start a new run."
                )
        return experiment


def _by_stored_name(game: Game, objects: Sequence[Strategy], digests: Mapping[str, str]) -> dict[str, Strategy]:
    """Objects are known again by their source. One that has only the name is taken, and then found to have changed."""
    entrants = [read_spec(game, each, Path()) for each in objects]
    by_source = {
        digest: each.strategy
        for each in entrants
        for digest in (each.released_digest, each.source_digest, *each.former_digests())
    }
    by_name = {each.name: each for each in objects}
    found = {}
    for name, digest in digests.items():
        if digest in by_source:
            found[name] = by_source[digest]
        elif not file_of(name) and not game.strategy(name):
            if name not in by_name:
                raise BadInput(
                    f"{name} was a Python object. Call this from Python, and pass it as strategies=[{name}]."
                )
            found[name] = by_name[name]
    return found


def _origin(local: Json, names: Iterable[str]) -> Path:
    """The folder that files were relative to, or the current one if they have been moved here."""
    origin = Path(local.get("folder", "."))
    return origin if _has_files(origin, names) else Path.cwd()


def _has_files(folder: Path, names: Iterable[str]) -> bool:
    return all((folder / path_of(file)).exists() for file in filter(None, map(file_of, names)))


def stored_fields(folder: RunFolder) -> Json:
    """What `restore` takes: a folder's result, or else its checkpoint."""
    return Result.of_folder(folder).document if folder.is_finished else folder.checkpoint()


def perform(kind: type[GameExperiment], keywords: Mapping[str, Any], **arguments: object) -> Result:
    """The whole of a command's function: check its keywords and other arguments, play, and save if asked."""
    options = Options.of(keywords, kind.keywords, **arguments)
    out, workers = options.take_out(), options.take_workers()
    with Executor(**workers) as executor:
        return Result.of(execute(kind(options, Sources()), executor, out))


def execute(experiment: Experiment, executor: Executor, out: str | Path | None) -> Document:
    """Play from the start, and save in `out` if that is given."""
    if out is None:
        experiment.check_can_go_unsaved()
        experiment.prepare(executor)
        return experiment.play_and_tell(executor, None).concluded()
    folder = RunFolder.for_new_run(out)
    with folder.claimed(), folder.saying_what_is_kept() if experiment.resumes else nullcontext():
        if experiment.resumes:
            experiment.begin(folder)
        with folder.undone_if_refused():
            experiment.prepare(executor)
        return _store(experiment.play_and_tell(executor, folder), folder)


def carry_on(experiment: Experiment, executor: Executor, folder: RunFolder) -> Document:
    """Play what the folder's checkpoint shows to be left."""
    with folder.locked(), folder.saying_what_is_kept():
        if folder.is_finished:  # by another process, just now
            return document_in(folder)
        experiment.resume_from(folder, folder.checkpoint())
        return _store(experiment.play_and_tell(executor, folder), folder)


def _store(document: Document, folder: RunFolder) -> Document:
    """The result comes last, since it marks the folder as finished."""
    document.saved = str(folder.path)
    if not document.is_complete():
        return document.concluded()
    write_tables(document.concluded(), folder.path)
    write_json(folder.path / RESULT, document.as_json())
    folder.remove_checkpoint()
    return document
