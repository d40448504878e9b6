"""The checked set-up that every command starts from: a game, its table config, who plays, and a seed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from msgspec import UNSET

from simulator.commands.common.command import Options, Scope
from simulator.commands.common.options import AxisOptions, NoJitOption, RateOptions, SetupOptions
from simulator.errors import BadInput, quoted
from simulator.execution.checking.differential import GAMES_DIVISOR, DifferentialCheck
from simulator.execution.jobs import Lineup
from simulator.games import table_config
from simulator.games.game import Game, TableConfig
from simulator.games.hooks.option import CUSTOM, RuleFileLoader
from simulator.games.registry import find_game, replacement_of
from simulator.games.specs import Entrant, labelled, read_specs
from simulator.games.table_config import SIZES, size_in
from simulator.games.tree_search import TreeSearchStrategy
from simulator.inputs.files import UserFiles
from simulator.inputs.options import Value, read_seed
from simulator.inputs.text import as_list, read_pairs, read_series
from simulator.kernel.match import MAX_ENTRANTS
from simulator.reporting.cells import By
from simulator.reporting.documents import Provenance, Units, common_fields
from simulator.strategies.strategy import Strategy


@dataclass
class Sources:
    """Where the names of strategies and presets are looked up. A new run starts from the defaults.

    Attributes:
        folder: What the paths of files are relative to.
        objects: Strategies that came from no file, by name.
        presets: The rules of each preset that has been read. They are stored, so that a stored run needs no file.
        release: The older release that began a stored run, whose strategies keep the meaning that they had.
        mismatches: By source digest, why a strategy fell back to plain Python during play.
        local: What a stored run kept beside its set-up, or None for a new run.
        texts: By name, the text of each of the user's files that define the game. They are stored, as presets are.
    """

    folder: Path = field(default_factory=Path.cwd)
    objects: Mapping[str, Strategy] = field(default_factory=dict)
    presets: dict[str, dict[str, Value]] = field(default_factory=dict)
    release: str = ""
    mismatches: dict[str, str] = field(default_factory=dict)
    local: Mapping[str, Any] | None = None
    texts: dict[str, str] = field(default_factory=dict)

    @property
    def is_stored(self) -> bool:
        """Whether the set-up comes from a folder, and must be played as it was when that was written."""
        return self.local is not None

    @cached_property
    def files(self) -> UserFiles:
        """The reader of the files whose text the run keeps."""
        return UserFiles(self.folder, self.texts, self.is_stored)

    @cached_property
    def rule_files(self) -> RuleFileLoader:
        """The loader of the rule files."""
        return RuleFileLoader(self.files)

    def preset(self, game: Game, given: object) -> dict[str, Value]:
        """Return the rules of a preset, which is a name or a file."""
        if given is None:
            return {}
        name = table_config.preset_name(given)
        if name not in self.presets:
            self.presets[name] = table_config.read_preset(game, given, self.rule_files)
        table_config.load_rule_files(game, self.presets[name], self.rule_files)
        return self.presets[name]

    def entrants(self, game: Game, given: object) -> list[Entrant]:
        """Return an entrant for each of one or more SPECs."""
        specs = as_list(given)
        if len(specs) > MAX_ENTRANTS:
            raise BadInput(f"{len(specs)} strategies are given, and the limit is {MAX_ENTRANTS}.")
        entrants = read_specs(game, specs, self.folder, self.objects)
        return [each.as_released(self.release) for each in entrants] if self.release else entrants


@dataclass(frozen=True)
class Setup:
    """A command's options, checked against its game.

    Attributes:
        players: The table's size, or None where that is an axis or a preset file may give it.
        decks: The deck count, or None where that is an axis or the rules choose it.
        rules: The rules that were given one by one, on top of the preset.
        network: The bundled network that must be used at every table, or None to choose one by the table.
        usual_players: The table's size where nothing gives it.
    """

    game: Game
    entrants: tuple[Entrant, ...]
    players: int | None
    decks: int | None
    preset: str | None
    rules: dict[str, Value]
    seed: int
    no_jit: bool
    sources: Sources
    check: DifferentialCheck
    network: str | None = None
    usual_players: int = table_config.PLAYERS.default

    @classmethod
    def read(
        cls,
        game_name: object,
        specs: object,
        options: SetupOptions,
        sources: Sources,
        default_specs: Callable[[Game], Sequence[object]] = lambda game: game.default_lineup,
        default_players: int | None = None,
    ) -> Self:
        """Check the options, or raise BadInput. Without `default_players`, each of several specs gets one seat."""
        game, named = find_game(game_name, sources.files), as_list(specs)
        if table_config.takes_rule_files(game):  # first, since --rule may set a parameter of any file
            for value in _values_on_axis(options, CUSTOM):
                table_config.read_rules(game, {CUSTOM: value}, sources.rule_files)
        presets = [sources.preset(game, each) for each in (options.preset, *_values_on_axis(options, "preset"))]
        rules = table_config.read_rules(game, options.rules, sources.rule_files)
        no_jit = isinstance(options, NoJitOption) and options.no_jit
        usual = table_config.usual_players(game, len(named), default_players)
        has_players = any(size_in(game, each, "players") for each in presets)
        entrants = tuple(sources.entrants(game, named or default_specs(game)))
        if isinstance(options, RateOptions) and options.events and not game.counters:
            raise BadInput(f"--events has no effect: {game.name} declares no events to count.")
        return cls(
            game=game,
            entrants=entrants,
            players=_read_size(options, "players") or (None if has_players else usual),
            decks=_read_size(options, "decks"),
            preset=None if options.preset is None else table_config.preset_name(options.preset),
            rules=rules,
            seed=read_seed(options.seed),
            no_jit=no_jit,
            sources=sources,
            check=DifferentialCheck(game, entrants, no_jit, options.strict, sources.mismatches),
            usual_players=usual,
        )

    def config(self, at: Mapping[str, Any] | None = None) -> TableConfig:
        """Return the table config, or that of the cell `at`. Raise BadInput if it cannot be played."""
        table = {"players": self.players, "decks": self.decks, "preset": self.preset, **(at or {})}
        game, loader, preset = self.game, self.sources.rule_files, self.sources.preset(self.game, table["preset"])
        varied = {name: value for name, value in (at or {}).items() if name in game.rules or name in loader.options}
        players, decks = (table[name] or size_in(game, preset, name) for name in SIZES)
        rules = preset | self.rules | varied
        config = table_config.make_config(game, players or self.usual_players, decks, rules, loader)
        if not at and self.asks_for_ignored_decks([config], [decks]):
            raise table_config.decks_have_no_effect(self.game)
        return replace(config, network=self.network)

    def asks_for_ignored_decks(self, configs: Iterable[TableConfig], counts: Iterable[int | None]) -> bool:
        """Return whether a new set-up asks for several decks, though the game ignores the count at all these tables."""
        if self.sources.is_stored or all(count in (None, 1) for count in counts):
            return False
        return all(table_config.ignores_decks(self.game, each) for each in configs)

    def lineup(self, config: TableConfig, seated: Sequence[Entrant], seating: int, by: str = "win") -> Lineup:
        """Return a line-up. Users' strategies and rules are compiled and checked here, or marked as plain Python."""
        config = self.check.config(config)
        return Lineup(self.game, config, tuple(seated), seating, self.seed, by, self.check.places(config, seated))

    def default_games(self, games: int, config: TableConfig, entrants: Sequence[Entrant]) -> int:
        """Return what is played without --games: `games`, or far fewer for tree search and for plain Python."""
        if any(isinstance(each.strategy, TreeSearchStrategy) for each in self.entrants):
            games = -(-games // GAMES_DIVISOR)
        return -(-games // GAMES_DIVISOR) if self.check.falls_back(config, entrants) else games

    def header(
        self, command: str, options: Options, resolved: Mapping[str, Any], others: Sequence[Entrant] = ()
    ) -> dict[str, Any]:
        """Return the fields of a GameDocument that are known before play.

        The `options` are stored as `setup`, with the `resolved` values in place of those that were given. `others`
        play, but are not among the set-up's own entrants.
        """
        game, digests = self.game, sorted({(each.name, each.source_digest) for each in (*self.entrants, *others)})
        checked = {
            "strategies": [entrant.as_typed for entrant in self.entrants],
            "players": self.players,
            "decks": self.decks,
            "preset": self.preset,
            "rules": dict(sorted(self.rules.items())),
            "seed": self.seed,
        }
        rest = {name: value for name, value in options.values(Scope.SETUP).items() if name not in checked}
        return {
            **common_fields(command, game.name, game.engine, self.seed),
            "setup": {key: value for key, value in {**checked, **rest, **resolved}.items() if _is_set(value)},
            "sources": Provenance(
                strategies=dict(digests),
                presets=self.sources.presets,
                replacement=replacement_of(game) or UNSET,
                game_file=game.file or UNSET,
                files=self.sources.texts or UNSET,
            ),
            "units": Units(length=game.length_unit, score=game.score_unit),
        }


def _values_on_axis(options: SetupOptions, name: str) -> list[object]:
    """Return the values, not yet checked, that --vary gives an axis."""
    axes = read_pairs("axis", options.vary, "equal=true,false") if isinstance(options, AxisOptions) else []
    return [value for axis, values in axes if axis == name for value in read_series(name, values)]


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value not in ({}, [])


def is_series(given: object) -> bool:
    """Return whether the value of --players or --decks is an axis rather than one number."""
    if isinstance(given, str):
        return bool(re.search(r",|\.\.|\d\s*-", given))
    return given is not None and not (len(as_list(given)) == 1 and as_list(given)[0] is given)


def _read_size(options: SetupOptions, name: str) -> int | None:
    """Return the checked value of --players or --decks, or None if it is absent or an axis."""
    given, size = getattr(options, name), SIZES[name]
    if given is None or (is_series(given) and isinstance(options, AxisOptions)):
        return None
    if is_series(given) and size.parse(given) is None:
        raise BadInput(f"{name} cannot be {quoted(given)}: it must be {size.allowed}. For several, use sweep.")
    return size.read(name, given)


def fill_seats(entrants: Sequence[Entrant], players: int) -> tuple[Entrant, ...]:
    """Return an entrant for each seat, repeating the last."""
    if len(entrants) > players:
        raise BadInput(
            f"{len(entrants)} strategies are given for {players} seats. "
            f"Use --players {len(entrants)}, or `compare`, which takes more strategies than seats."
        )
    return tuple(labelled([*entrants, *[entrants[-1]] * (players - len(entrants))]))


def default_by(game: Game, config: TableConfig) -> By:
    """Return the rate that counts without --by: the loss where players care about that, and otherwise the win."""
    return "loss" if game.losses_matter(config) else "win"


def table_fields(game: Game, config: TableConfig) -> dict[str, Any]:
    """Return a table config as the fields of a document's TableFields."""
    return {
        "players": config.players,
        "decks": config.decks,
        "rules": dict(config.rules),
        "changed_rules": table_config.changed_rules(game, config),
    }
