"""The options of a command as they were given, and the checks that every command makes of them."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simulator.errors import BadInput, unknown
from simulator.games.conditions import preset_name, read_preset
from simulator.games.game import Game
from simulator.games.specs import Entrant, read_specs
from simulator.inputs.options import Choice, Flag, Value, Whole
from simulator.inputs.text import listed
from simulator.kernel.match import MAX_ENTRANTS
from simulator.usercode.strategy import Strategy

SEED = Whole(low=0, high=2**64 - 1, default=None)
BY = Choice(words={"win": 0, "loss": 1}, default="win")
FLAG = Flag(default=False)

_ALSO_SPELLED = {"strategy": "strategies", "rule": "rules", "experiments": "experiment"}


@dataclass(frozen=True)
class Request:
    """Unchecked options, from the command line, Python, a study file or a stored set-up. None means not given."""

    command: str
    game: object
    strategies: object = None
    players: object = None
    decks: object = None
    rules: object = None
    preset: object = None
    games: object = None
    seed: object = None
    precision: object = None
    by: object = None
    margin: object = None
    until_decided: object = None
    matchups: object = None
    vary: object = None
    compare: object = None
    keep_games: object = None
    no_jit: object = None

    def flag(self, name: str) -> bool:
        given = getattr(self, name)
        return given is not None and FLAG.read(name, given)


@dataclass
class Sources:
    """Where names lead. Presets are read once and remembered, so that a stored set-up needs no file for them."""

    folder: Path = field(default_factory=Path.cwd)
    objects: Mapping[str, Strategy] = field(default_factory=dict)
    presets: dict[str, dict[str, Value]] = field(default_factory=dict)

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
        return read_specs(game, specs, self.folder, self.objects)


def known_options(kind: str, given: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """The options under their usual names. One that is not known is an error."""
    options: dict[str, Any] = {}
    for key, value in given.items():
        name = _ALSO_SPELLED.get(key, key)
        if name not in known:
            raise unknown(kind, key, known)
        if name in options:
            raise BadInput(f"The {kind} {name} is given in two spellings. Use one.")
        options[name] = value
    return options


def read_seed(given: object) -> int:
    """A seed that was not given is drawn at random, short enough to type."""
    return secrets.randbelow(10**9) if given is None else SEED.read("seed", given)


def plain_python_strategies(entrants: Sequence[Entrant], no_jit: bool) -> set[Strategy]:
    """--no-jit is for users' strategies, and applies to built-in ones only where there is no other."""
    own = [each for each in entrants if not each.is_built_in]
    return {each.strategy for each in own or entrants} if no_jit else set()


def without_unset(options: dict[str, Any]) -> dict[str, Any]:
    """A set-up as it is stored: only what was given or drawn."""
    return {key: value for key, value in options.items() if value is not None and value is not False and value != {}}
