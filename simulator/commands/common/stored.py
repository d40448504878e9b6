"""A stored run, opened so that its games can be played again."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from simulator.commands.common.command import Options, find_command
from simulator.commands.common.result import Result
from simulator.commands.common.setup import Sources
from simulator.compat.releases import release_of
from simulator.errors import BadInput, located, unknown
from simulator.games.game import Game
from simulator.games.registry import find_game, game_names, is_game_file, replacement_of
from simulator.games.specs import file_of, read_spec
from simulator.inputs.files import UserFiles, path_of
from simulator.inputs.text import normalised
from simulator.reporting.documents import Json
from simulator.storage.disk import damaged, read_document
from simulator.storage.folder import ORIGIN, RunFolder
from simulator.strategies.strategy import Strategy


@dataclass(frozen=True)
class StoredRun:
    """A run's folder, and what the caller adds to play it again.

    Attributes:
        fields: Its result, or its checkpoint if it is not finished.
        objects: The strategies that were given as Python objects, and so are not in any file.
        strict: Refuses a fallback to plain Python, and overrides a stored --no-jit. None leaves it as it was stored.
        changes: Values that replace those of its stored options. None stands for an option's default.
    """

    folder: RunFolder
    fields: Json
    objects: Sequence[Any] = ()
    no_jit: bool = False
    strict: bool | None = False
    changes: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def open(
        cls, path: str | Path | None, objects: Sequence[Any], no_jit: bool = False, strict: bool | None = False
    ) -> Self:
        """Return the run in this folder, or else the latest."""
        folder = RunFolder.existing(path)
        fields = Result.of_folder(folder).document if folder.is_finished else folder.checkpoint()
        return cls(folder, fields, objects, no_jit, strict)

    @property
    def command(self) -> str:
        """The command that made it."""
        return self.fields["command"]

    def read_setup(self) -> tuple[Options, list[Sources]]:
        """Return its options, and each place where its strategies' files may now lie, the likeliest first."""
        origin, fields = self.folder.path / ORIGIN, self.fields
        local = fields.get("local") or (read_document(origin) if origin.exists() else {})
        try:
            no_jit = self.no_jit or (bool(local.get("no_jit")) and not self.strict)
            strict = local.get("strict") if self.strict is None else self.strict
            typed = fields["sources"].get("game_file", fields["game"])
            stored = local | fields["setup"] | {"game": typed, "no_jit": no_jit, "strict": strict}
            stored |= self.changes
            engine, digests = fields["engine"], dict(fields["sources"]["strategies"])
            presets, mismatches = dict(fields["sources"]["presets"]), dict(local.get("mismatches", {}))
            texts = dict(fields["sources"].get("files", {}))
            folders = _folders_with_files(Path(local.get("folder", ".")), digests)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise damaged(self.folder.path, error) from None
        game = find_game(stored["game"], UserFiles(texts=texts, is_stored=True))
        self._check_same_game(game, engine)
        options_class = find_command(self.command).options_class
        with located(f"{self.folder.path} cannot be played again"):
            options = options_class.read(**{name: stored[name] for name in options_class.declared() if name in stored})
        objects, release = _objects_by_stored_name(game, self.objects, digests), release_of(fields, local)
        if "games" in self.changes:
            local = local | {"has_usual_games": self.changes["games"] is None}
        return options, [Sources(folder, objects, presets, release, mismatches, local, texts) for folder in folders]

    def _check_same_game(self, game: Game, engine: object) -> None:
        path, replacement = self.folder.path, self.fields["sources"].get("replacement")
        if replacement and replacement != replacement_of(game):
            raise BadInput(
                f"{path} was played with the class {replacement} in place of {game.name}. "
                "Register that game first, and call this from Python."
            )
        if engine != game.engine:
            raise BadInput(
                f"{path} was played by version {engine} of the {game.name} engine, and this is version "
                f"{game.engine}, whose games differ. Use cardsim {self.fields.get('version')}, or start a new run."
            )


def names_a_game(source: str | Path | None) -> bool:
    """Return whether `source` is a game or its file, and not a folder. Raise BadInput for a word that is neither."""
    if is_game_file(source) or (isinstance(source, str) and normalised(source) in game_names()):
        return True
    if isinstance(source, str) and source.isalpha() and not os.path.exists(source):  # noqa: PTH110 - takes any text
        raise unknown("game or folder", source, game_names())
    return False


def split_strategies(given: Sequence[object]) -> tuple[list[Strategy], list[object]]:
    """Return the Python objects among the given strategies, which a stored run may need, and the rest."""
    objects = [each for each in given if isinstance(each, Strategy)]
    return objects, [each for each in given if not isinstance(each, Strategy)]


def _objects_by_stored_name(game: Game, objects: Sequence[Strategy], digests: Mapping[str, str]) -> dict[str, Strategy]:
    """Match objects to stored names by their source. One that has only the name is later refused as changed."""
    entrants = [read_spec(game, each, Path()) for each in objects]
    by_source = {
        digest: each.strategy
        for each in entrants
        for digest in (*each.former_digests("1.0"), *each.former_digests("1.1"), each.source_digest)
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


def _folders_with_files(origin: Path, specs: Iterable[str]) -> list[Path]:
    """Return the folder that the files were relative to, and the current one, where a copied project has them."""
    files, here = [path_of(file) for file in map(file_of, specs) if file], Path.cwd()
    folders = [origin] if origin.resolve() == here.resolve() else [origin, here]
    return [folder for folder in folders if all((folder / file).exists() for file in files)] or [here]
