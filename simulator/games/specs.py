"""A SPEC, such as `priority:swap=true` or `mine.py:bold`, and the entrant that it stands for."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from simulator.compat.digests import former_captures
from simulator.compat.names import PLUG_IN_RELEASE
from simulator.errors import BadInput, located, quoted, unknown
from simulator.games.game import Game, TableConfig, steps_of
from simulator.games.registry import other_games
from simulator.games.tree_search import MCTS
from simulator.inputs.files import path_of
from simulator.inputs.options import Option, Value, read_options
from simulator.inputs.text import format_value, normalised, read_pairs
from simulator.jit.cache import digest_of
from simulator.kernel.match import MEMORY_SIZE
from simulator.learning.features import features_of_model
from simulator.learning.players import BundledStrategy, TrainedStrategy
from simulator.strategies.capture import Capture, captures_of
from simulator.strategies.loading import load_strategy_file
from simulator.strategies.strategy import Strategy

_MODEL_SPEC = re.compile(r"(?P<file>.*?\.npz)\s*(:(?P<parameters>.*))?", re.I | re.S)
_FILE_SPEC = re.compile(r"(?P<file>.*?\.py)\s*(:(?P<name>[^:=]*)(?=:|$))?(:(?P<parameters>.*))?", re.I | re.S)


@dataclass(frozen=True)
class Entrant:
    """A strategy with its parameters, as it enters a game."""

    strategy: Strategy
    name: str  # the SPEC up to its parameters
    options: Mapping[str, Option]  # the strategy's parameters, then the game's traits
    given: Mapping[str, Value]
    source_digest: str
    is_built_in: bool
    label: str = ""
    release: str = ""  # the older release whose meaning its compiled code keeps, for a stored run or a model
    file_digest: str = ""  # of the files that it was loaded from

    @property
    def values(self) -> dict[str, Value]:
        """The value of every parameter and trait, given or default."""
        return {key: self.given.get(key, option.default) for key, option in self.options.items()}

    @property
    def as_typed(self) -> str:
        """The SPEC with the parameters that were given."""
        return _join(self.name, self.given)

    @property
    def spec(self) -> str:
        """The SPEC with every parameter."""
        return _join(self.name, self.values)

    def with_values(self, values: Mapping[str, Value]) -> "Entrant":
        """Return the entrant with these parameter values in place of its own."""
        return replace(self, given={**self.given, **values})

    def as_rollout_policy(self) -> "Entrant":
        """Return the entrant with the defaults that it has in advice's rollouts. What was given still holds."""
        changed = self.strategy.rollout_defaults if isinstance(self.strategy, BundledStrategy) else {}
        options = {name: replace(self.options[name], default=default) for name, default in changed.items()}
        return replace(self, options={**self.options, **options})

    def former_digests(self, release: str) -> list[str]:
        """Return the values of `source_digest` that this older release may have stored."""
        classes = former_captures(Capture)[release]
        return [_source_digest(self.strategy, self.is_built_in, self.file_digest, cls) for cls in classes]

    def as_released(self, release: str = "1.0") -> "Entrant":
        """Return the entrant as that release compiled it, and known by the digest that it stored."""
        digest = self.former_digests(release)[0] if release == "1.0" else self.source_digest
        return replace(self, source_digest=digest, release=release)

    @property
    def is_as_released(self) -> bool:
        """Whether it plays as in version 1.0: with Numba's meaning, and without any check or fallback."""
        return self.release == "1.0"


def _join(name: str, values: Mapping[str, Value]) -> str:
    return f"{name}:{','.join(f'{key}={format_value(value)}' for key, value in values.items())}" if values else name


def labelled(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Return the entrants labelled by their SPECs as typed, or by the labels that they had, with repeats numbered."""
    seen: Counter[str] = Counter()
    result = []
    for entrant in entrants:
        text = re.sub(r" #\d+$", "", entrant.label) or entrant.as_typed
        seen[text] += 1
        result.append(replace(entrant, label=text if seen[text] == 1 else f"{text} #{seen[text]}"))
    return result


def notes_on(config: TableConfig, entrants: Iterable[Entrant]) -> list[str]:
    """Return what the user should know about the rules and the strategies that they chose for this table."""
    on_strategies = (note for each in entrants for note in each.strategy.notes_for(config, each.values))
    return list(dict.fromkeys([*config.rule_notes, *on_strategies]))


def file_of(spec: str) -> str | None:
    """Return the file that a SPEC names, or None."""
    parts = _FILE_SPEC.fullmatch(spec) or _MODEL_SPEC.fullmatch(spec)
    return parts["file"] if parts else None


def read_specs(game: Game, specs: Sequence[object], folder: Path, objects: Mapping[str, Strategy]) -> list[Entrant]:
    """Return labelled entrants for these SPECs. An object with another strategy's name gets a number added."""
    entrants = [read_spec(game, spec, folder, objects) for spec in specs]
    source_by_name = {
        each.name: each.source_digest
        for each, spec in zip(entrants, specs, strict=True)
        if not isinstance(spec, Strategy)
    }
    for place, entrant in enumerate(entrants):
        name, digest, numbers = entrant.name, entrant.source_digest, itertools.count(2)
        while source_by_name.setdefault(name, digest) != digest:
            name = f"{entrant.name}_{next(numbers)}"
        entrants[place] = replace(entrant, name=name)
    return labelled(entrants)


def read_spec(game: Game, spec: object, folder: Path, objects: Mapping[str, Strategy] | None = None) -> Entrant:
    """Return the entrant for a SPEC or a strategy object. Files are relative to `folder`; `objects` go by name."""
    if isinstance(spec, Strategy):
        return _entrant(game, spec, spec.name, "")
    if not isinstance(spec, str | Path):
        raise BadInput(f"{quoted(spec)} is not a strategy. Give a name, a file, or a function under @strategy.")
    text = str(spec).strip()
    if parts := _FILE_SPEC.fullmatch(text):
        chosen = normalised(parts["name"] or "")
        strategy, digest = _from_file(game, folder / path_of(parts["file"]), chosen)
        name = f"{parts['file']}:{chosen}" if chosen else parts["file"]
        return _entrant(game, strategy, name, parts["parameters"] or "", digest)
    if parts := _MODEL_SPEC.fullmatch(text):
        if game.features is None:
            raise BadInput(f"{parts['file']} would be a model, but {game.name} has no learned players.")
        path = folder / path_of(parts["file"])
        strategy, digest = features_of_model(path, game.all_features).load(path)
        return _entrant(game, strategy, parts["file"], parts["parameters"] or "", digest)
    name, _, parameters = text.partition(":")
    if objects and name in objects:
        return _entrant(game, objects[name], name, parameters)
    strategy = _built_in(game, name, folder)
    return _entrant(game, strategy, strategy.name, parameters)


def _built_in(game: Game, name: str, folder: Path) -> Strategy:
    if strategy := game.strategy(normalised(name)):
        return strategy
    if normalised(name) == MCTS:
        steps_of(game)  # which says why it has none
    names = [each.name for each in game.all_strategies]
    for other in other_games(game):
        if any(each.name == normalised(name) for each in other.strategies):
            raise BadInput(f"{normalised(name)} plays {other.name}, not {game.name}. Choose from: {', '.join(names)}.")
    if "," in name:
        raise BadInput(f"{quoted(name)} is not one strategy. Give each its own -s, or its own place in a list.")
    if os.path.isfile(f"{folder / name.strip()}.py"):  # noqa: PTH113 - this one takes any text
        raise BadInput(f"Unknown strategy {quoted(name)}. Did you mean the file {name.strip()}.py?")
    raise unknown("strategy", name.strip(), [*names, "FILE.py"], f" of {game.name}")


def _from_file(game: Game, path: Path, chosen: str) -> tuple[Strategy, str]:
    file = load_strategy_file(path)
    found = {normalised(name): strategy for name, strategy in file.strategies.items()}
    if not found:
        raise BadInput(
            f"{path.name} holds no strategy. Put @strategy above its function, as `cardsim new {game.as_typed}` shows."
        )
    if chosen:
        if chosen not in found:
            raise unknown("strategy", chosen, found, f" in {path.name}")
        return found[chosen], file.digest
    fitting = [name for name, strategy in found.items() if game.is_played_by(strategy)] or list(found)[:1]
    if len(fitting) > 1:
        raise BadInput(f"{path.name} holds {', '.join(fitting)}. Name one, as in {path.name}:{fitting[0]}.")
    return found[fitting[0]], file.digest


def _entrant(game: Game, strategy: Strategy, name: str, parameters: str, file_digest: str = "") -> Entrant:
    if not game.is_played_by(strategy):
        raise BadInput(f"{name} plays {strategy.game}, not {game.name}.")
    with located(name):
        check_decisions(game, strategy)
    if taken := sorted(strategy.parameters.keys() & game.traits.keys()):
        raise BadInput(f"{name} cannot declare {taken[0]}, which every player of {game.name} has already.")
    options = {**strategy.parameters, **game.traits}
    with located(name):
        parts = [part for part in parameters.split(",") if part.strip()]
        given = read_options("parameter", options, read_pairs("parameter", parts, "name:key=value,key=value"))
        is_built_in = game.is_built_in(strategy)
        digest = _source_digest(strategy, is_built_in, file_digest)
    release = PLUG_IN_RELEASE if isinstance(strategy, TrainedStrategy) else ""  # its functions are the game's own
    return Entrant(strategy, name, options, given, digest, is_built_in, release=release, file_digest=file_digest)


def check_decisions(game: Game, strategy: Strategy) -> None:
    """Refuse a decision that is misspelt or missing, for which an engine would call an address that is not there."""
    names = [decision.name for decision in game.decisions]
    for name in strategy.functions:
        if name not in names:
            raise unknown("decision", name, names, f" of {game.name}")
    for place, decision in enumerate(game.decisions):
        if decision.name not in strategy.functions and not getattr(decision, "usual", place):
            raise BadInput(f"It has no function for the decision {decision.name}, which every strategy must make.")


def _source_digest(strategy: Strategy, is_built_in: bool, file_digest: str, cls: type[Capture] = Capture) -> str:
    """Return the digest by which a stored run tells whether a strategy has changed.

    The engine's version stands for a built-in strategy's code, so that rewording it leaves stored runs usable.
    """
    defaults = [(name, option.default) for name, option in strategy.parameters.items()]
    if is_built_in:
        return digest_of(file_digest, (strategy.name, defaults))
    memory = [] if strategy.memory == MEMORY_SIZE else [strategy.memory]
    return digest_of(file_digest, ([*(each.source_digest for each in captures_of(strategy, cls)), *memory], defaults))
