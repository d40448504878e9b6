"""The checked set-up that every command starts from: a game, its table, who plays, and a seed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import UNSET

from simulator.errors import BadInput, quoted
from simulator.execution.differential_check import GAMES_DIVISOR, DifferentialCheck
from simulator.execution.jobs import Lineup
from simulator.experiments.options import Options
from simulator.games.conditions import (
    DECKS,
    PLAYERS,
    decks_have_no_effect,
    ignores_decks,
    preset_name,
    read_preset,
    read_rules,
    settle,
    usual_players,
)
from simulator.games.game import Conditions, Game
from simulator.games.registry import find_game, replacement_of
from simulator.games.specs import Entrant, labelled, read_specs
from simulator.inputs.options import Value, read_seed
from simulator.inputs.text import listed
from simulator.kernel.match import MAX_ENTRANTS
from simulator.reporting.documents import Provenance, Units, opening
from simulator.usercode.strategy import Strategy

SIZES = {"players": PLAYERS, "decks": DECKS}


@dataclass
class Sources:
    """Where names lead. Presets are read once and remembered, so that a stored set-up needs no file for them."""

    folder: Path = field(default_factory=Path.cwd)
    objects: Mapping[str, Strategy] = field(default_factory=dict)
    presets: dict[str, dict[str, Value]] = field(default_factory=dict)
    release: str = ""  # the older release that began a stored run, whose strategies keep the meaning that they had
    mismatches: dict[str, str] = field(default_factory=dict)  # by source digest, why a strategy fell back in play
    is_stored: bool = False  # the set-up comes from a folder, and is played as it was when that was written

    def preset(self, game: Game, given: object) -> dict[str, Value]:
        if given is None:
            return {}
        name = preset_name(given)
        if name not in self.presets:
            self.presets[name] = read_preset(game, given, self.folder)
        return self.presets[name]

    def entrants(self, game: Game, given: object) -> list[Entrant]:
        specs = listed(given)
        if len(specs) > MAX_ENTRANTS:
            raise BadInput(f"{len(specs)} strategies are given, and the limit is {MAX_ENTRANTS}.")
        entrants = read_specs(game, specs, self.folder, self.objects)
        return [each.as_released(self.release) for each in entrants] if self.release else entrants


@dataclass(frozen=True)
class Setup:
    """`rules` are those given one by one. `decks` is None where the rules choose, and `players` where it is an axis.

    `network` names the bundled network that `master` plays by at every table, if it is not left to choose.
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

    @classmethod
    def read(
        cls,
        options: Options,
        sources: Sources,
        default_strategies: Callable[[Game], Sequence[object]] = lambda game: game.default_lineup,
        players: int | None = None,
    ) -> "Setup":
        """`players` is the table's size if none is given. Without it, that is the number of strategies given, or 4."""
        game, named = find_game(options.get("game")), listed(options.get("strategies"))
        seed, rules, preset = (
            read_seed(options.get("seed")),
            read_rules(game, options.get("rules")),
            options.get("preset"),
        )
        sources.preset(game, preset)
        entrants = tuple(sources.entrants(game, named or default_strategies(game)))
        return cls(
            game=game,
            entrants=entrants,
            players=_read_size(options, "players") or usual_players(game, len(named), players),
            decks=_read_size(options, "decks"),
            preset=None if preset is None else preset_name(preset),
            rules=rules,
            seed=seed,
            no_jit=options.flag("no_jit"),
            sources=sources,
            check=DifferentialCheck(game, entrants, options.flag("no_jit"), options.flag("strict"), sources.mismatches),
        )

    def conditions(self, at: Mapping[str, Any] | None = None) -> Conditions:
        """The table, or that of the cell with these values on its axes. One that cannot be played raises BadInput."""
        table = {"players": self.players, "decks": self.decks, "preset": self.preset, **(at or {})}
        varied = {name: value for name, value in (at or {}).items() if name in self.game.rules}
        rules = self.sources.preset(self.game, table["preset"]) | self.rules | varied
        conditions = settle(self.game, table["players"], table["decks"], rules)
        if not at and self.names_idle_decks([conditions], [self.decks]):
            raise decks_have_no_effect(self.game)
        return replace(conditions, network=self.network)

    def names_idle_decks(self, tables: Iterable[Conditions], counts: Iterable[int | None]) -> bool:
        """Return whether a new set-up asks for several decks, though the game ignores the count at all these tables."""
        if self.sources.is_stored or all(count in (None, 1) for count in counts):
            return False
        return all(ignores_decks(self.game, each) for each in tables)

    def lineup(self, conditions: Conditions, seated: Sequence[Entrant], seating: int, by: str = "win") -> Lineup:
        """This is where users' strategies are checked, and compiled if they can be."""
        in_python = self.check.places(conditions, seated)
        return Lineup(self.game, conditions, tuple(seated), seating, self.seed, by, in_python)

    def usual_games(self, games: int, conditions: Conditions, entrants: Sequence[Entrant]) -> int:
        """What is played without --games: `games`, or far fewer if a strategy falls back to plain Python."""
        return -(-games // GAMES_DIVISOR) if self.check.falls_back(conditions, entrants) else games

    def stored_options(self) -> dict[str, Any]:
        """The options from which it can be read again."""
        return {
            "strategies": [entrant.as_typed for entrant in self.entrants],
            "players": self.players,
            "decks": self.decks,
            "preset": self.preset,
            "rules": dict(sorted(self.rules.items())),
            "seed": self.seed,
        }

    def header(self, command: str, options: Mapping[str, Any], others: Sequence[Entrant] = ()) -> dict[str, Any]:
        """The fields of a GameDocument that are known before play. `others` play too, but were not given by -s."""
        game, digests = self.game, sorted({(each.name, each.source_digest) for each in (*self.entrants, *others)})
        return {
            **opening(command, game.name, game.engine, self.seed),
            "setup": {key: value for key, value in options.items() if _is_set(value)},
            "sources": Provenance(
                strategies=dict(digests), presets=self.sources.presets, replacement=replacement_of(game) or UNSET
            ),
            "units": Units(length=game.length_unit, score=game.score_unit),
        }


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value not in ({}, [])


def is_series(given: object) -> bool:
    """Whether --players or --decks names an axis rather than one value."""
    if isinstance(given, str):
        return bool(re.search(r",|\.\.|\d\s*-", given))
    return given is not None and not (len(listed(given)) == 1 and listed(given)[0] is given)


def _read_size(options: Options, name: str) -> int | None:
    given, option = options.get(name), SIZES[name]
    if is_series(given) and option.parse(given) is None:
        raise BadInput(f"{name} cannot be {quoted(given)}: it must be {option.allowed}. For several, use sweep.")
    return None if given is None else option.read(name, given)


def fill_seats(entrants: Sequence[Entrant], players: int) -> tuple[Entrant, ...]:
    """The last entrant takes the seats that are left."""
    if len(entrants) > players:
        raise BadInput(
            f"{len(entrants)} strategies are given for {players} seats. "
            f"Use --players {len(entrants)}, or `compare`, which takes more strategies than seats."
        )
    return tuple(labelled([*entrants, *[entrants[-1]] * (players - len(entrants))]))
