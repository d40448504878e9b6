"""What the rest of the program needs to know about a game."""

import functools
import inspect
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from ctypes import Structure
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from numba import types

from simulator.compiler.cache import digest_of, digest_of_files
from simulator.compiler.compiling import INLINED, Routine, record_type
from simulator.inputs.options import Option, Value
from simulator.kernel.match import Event
from simulator.usercode.strategy import Decision, Strategy


@dataclass(frozen=True)
class Conditions:
    """A table that can be played, with a value for every rule. `notes` tell the user what they might not expect."""

    players: int
    decks: int
    rules: Mapping[str, Any]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Preset:
    """A named set of rules."""

    rules: Mapping[str, Value]
    meaning: str


class Game(ABC):
    """One game. The lowest score wins, unless the engine names a winner, and the highest loses."""

    name: ClassVar[str]
    engine: ClassVar[int]  # raised whenever a seed's games change
    table: ClassVar[type[Structure]]  # a record whose first field is `match`
    play: ClassVar[Callable[..., int]]  # a compiled static method: plays one game, and gives its length
    decisions: ClassVar[Sequence[Decision]]  # in the order of an agent's `code`
    strategies: ClassVar[Sequence[Strategy]]

    rules: ClassVar[Mapping[str, Option]] = {}
    traits: ClassVar[Mapping[str, Option]] = {}  # parameters of the player, which go with any strategy
    presets: ClassVar[Mapping[str, Preset]] = {}
    left_out_of_compare: ClassVar[Sequence[str]] = ()
    features: ClassVar[Any] = None  # what a network sees of a move, for `train`
    default_games: ClassVar[int] = 100_000
    length_unit: ClassVar[str] = "turns"
    score_unit: ClassVar[str] = "points"
    template: ClassVar[Path | None] = None  # what `new` writes

    @property
    def default_lineup(self) -> list[str]:
        """Who plays when nobody is named: the best baseline, then the one that it meets."""
        return [strategy.name for strategy in self.strategies[:2]]

    def settle(self, players: int, decks: int | None, rules: dict[str, Any]) -> Conditions:
        """Fill in what depends on the table, or raise BadInput if it cannot be played."""
        return Conditions(players, decks or 1, rules)

    def check_rules(self, rules: Mapping[str, Any]) -> None:  # noqa: B027 - most games have no conflicts
        """Raise BadInput if these rules conflict at any table."""

    @abstractmethod
    def lay_out(self, table: Any, conditions: Conditions) -> None:
        """Write the rules into a fresh table. `table.match` is already set."""

    @abstractmethod
    def score_range(self, conditions: Conditions) -> tuple[int, int]:
        """No score lies outside this range. It bounds the intervals of small samples."""

    @abstractmethod
    def length_range(self, conditions: Conditions) -> tuple[int, int]:
        """No finished game's length lies outside this range."""

    def losses_matter(self, conditions: Conditions) -> bool:
        """Whether players care about not coming last."""
        return False

    def narrate(self, table: Any, event: Event) -> dict[str, Any]:
        """An event for `replay`: its `text`, and any fields for programs."""
        return {"event": event.kind, "text": f"event {event.kind}: {event.what}, {event.amount}"}

    def strategy(self, name: str) -> Strategy | None:
        """The built-in strategy of this name."""
        return next((strategy for strategy in self.strategies if strategy.name == name), None)

    @functools.cached_property
    def digest(self) -> str:
        """Covers the engine's source, also when that lies outside this package."""
        source = Path(inspect.getfile(type(self).play))
        if not source.is_file():  # a notebook's game is compiled afresh in each process
            return secrets.token_hex()
        is_package = (source.parent / "__init__.py").exists()
        return digest_of(self.name, digest_of_files(source.parent.glob("*.py") if is_package else [source]))

    @functools.cached_property
    def engine_code(self) -> Routine:
        """`play`, in machine code."""
        signature = types.int64(record_type(self.table))
        return Routine(lambda: type(self).play, signature, self.digest, no_cpython_wrapper=True, **INLINED)

    def __reduce__(self) -> tuple[Any, ...]:
        return _instance_of, (type(self),)


@functools.cache
def _instance_of(game_class: type[Game]) -> Game:
    """One instance for each process of a cluster, so that its engine is loaded once."""
    return game_class()
