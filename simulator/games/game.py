"""What the rest of the program needs to know about a game."""

import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from ctypes import Structure
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from numba import types

from simulator.compat.names import IMPLIED_EXPERT
from simulator.errors import BadInput
from simulator.games.base_coach import Coach
from simulator.games.encoding import Encoding
from simulator.games.listeners import count_nothing, listener_for
from simulator.games.steps import Steps
from simulator.inputs.options import Option, Value
from simulator.inputs.text import format_value
from simulator.jit.code_digest import digest_of_definitions
from simulator.jit.compiling import INLINED, Routine, record_type, routine_of
from simulator.jit.structs import numba_type
from simulator.kernel.match import MAX_PLAYERS, Event
from simulator.strategies.strategy import Decision, Strategy


@dataclass(frozen=True)
class TableConfig:
    """A table that can be played, with a value for every rule. `notes` tell the user what they might not expect.

    `rule_notes` name the powers that the user's rules bring along unasked. `network` names the bundled network that
    the expert must play by, in place of the one that it would choose for this table.
    """

    players: int
    decks: int
    rules: Mapping[str, Any]
    notes: tuple[str, ...] = ()
    rule_notes: tuple[str, ...] = ()
    network: str | None = None


@dataclass(frozen=True)
class Preset:
    """A named set of rules."""

    rules: Mapping[str, Value]
    meaning: str


class Game(ABC):
    """One game. The best score wins, unless the engine names a winner, and the worst loses.

    It gives its `steps`. A game that gives `table`, `play` and `decisions` instead can only be played to its end.
    """

    name: ClassVar[str]
    engine: ClassVar[int]  # raised whenever a seed's games change
    steps: ClassVar[Steps | None] = None
    state: ClassVar[type[Structure]]  # a record whose first field is `match`
    table: ClassVar[type[Structure]]  # the same, by its name in the first release
    play: ClassVar[Callable[..., int]]  # a compiled static method: plays one game, and gives its length
    decisions: ClassVar[Sequence[Decision]]  # in the order of an agent's `code`
    strategies: ClassVar[Sequence[Strategy]]

    rules: ClassVar[Mapping[str, Option]] = {}
    traits: ClassVar[Mapping[str, Option]] = {}  # parameters of the player, which go with any strategy
    presets: ClassVar[Mapping[str, Preset]] = {}
    left_out_of_compare: ClassVar[Sequence[str]] = ()
    strong_but_slow: ClassVar[Sequence[str]] = ()  # those of them that a comparison of the default field points to
    features: ClassVar[Any] = None  # what a network sees of a move, for `train`
    encoding: ClassVar[Encoding | None] = None  # observations and action numbers, for the environments
    default_games: ClassVar[int] = 100_000
    length_unit: ClassVar[str] = "turns"
    score_unit: ClassVar[str] = "points"
    template: ClassVar[Path | None] = None  # what `new` writes
    highlights: ClassVar[Sequence[str]] = ()  # the events by which `replay` sums up each `round` of its moves
    fewest_players: ClassVar[int] = 2
    most_players: ClassVar[int] = MAX_PLAYERS
    highest_wins: ClassVar[bool] = False
    counters: ClassVar[Mapping[str, str]] = {}  # the name and meaning of each count in `match.counts`
    count: ClassVar[Callable[..., None]] = staticmethod(count_nothing)  # compiled: takes the state and each Event

    def __init_subclass__(cls) -> None:
        if steps := vars(cls).get("steps"):
            cls.state, cls.decisions, cls.play = steps.state, steps.decisions, staticmethod(steps.play)
        if record := vars(cls).get("state") or vars(cls).get("table"):
            cls.state = cls.table = record

    @property
    def default_lineup(self) -> list[str]:
        """Who plays when nobody is named: the best baseline, then the one that it meets."""
        return [strategy.name for strategy in self.strategies[:2]]

    @functools.cached_property
    def expert(self) -> str | None:
        """The name of its strongest strategy that is quick enough for rollouts, if it has a strong one."""
        return IMPLIED_EXPERT if self.strategy(IMPLIED_EXPERT) else None

    def settle(self, players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
        """Fill in what depends on the table, or raise BadInput if it cannot be played."""
        return TableConfig(players, decks or 1, rules)

    def check_rules(self, rules: Mapping[str, Any]) -> None:  # noqa: B027 - most games have no conflicts
        """Raise BadInput if these rules conflict at any table."""

    def side_effects(self, given: Mapping[str, Any]) -> Sequence[str]:
        """Return a notice for each power that these rules bring along unasked. The others are at their defaults."""
        return ()

    @abstractmethod
    def lay_out(self, table: Any, conditions: TableConfig) -> None:
        """Write the rules into a fresh state, whose `match` is already set."""

    @abstractmethod
    def score_range(self, conditions: TableConfig) -> tuple[int, int]:
        """No score lies outside this range. It bounds the intervals of small samples."""

    @abstractmethod
    def length_range(self, conditions: TableConfig) -> tuple[int, int]:
        """No finished game's length lies outside this range."""

    def losses_matter(self, conditions: TableConfig) -> bool:
        """Whether players care about not coming last."""
        return False

    def narrate(self, table: Any, event: Event) -> dict[str, Any]:
        """An event for `replay`: its `text`, and any fields for programs."""
        return {"event": event.kind, "text": f"event {event.kind}: {event.what}, {event.amount}"}

    def coach(self) -> Coach:
        """What `review`, `advise` and `play` need to know about it."""
        return Coach(self)

    def describe(self, state: Any) -> str:
        """A state in a player's words, with every card showing."""
        return f"A game of {self.name}. Scores: {[seat.score for seat in state.match.seats[: state.match.players]]}"

    def rules_text(self, conditions: TableConfig) -> str:
        """This table's rules, in words that a group could play by. Each line is a paragraph or an item of a list."""
        options = (
            f"- {name}={format_value(conditions.rules[name])}: {each.meaning}" for name, each in self.rules.items()
        )
        return "\n".join([f"For {conditions.players} players.", *options])

    def fault_hint(self, conditions: TableConfig) -> str:
        """What about this table a strategy that fails at it may have overlooked."""
        return ""

    def strategy(self, name: str) -> Strategy | None:
        """The built-in strategy of this name."""
        return next((strategy for strategy in self.strategies if strategy.name == name), None)

    @functools.cached_property
    def digest(self) -> str:
        """A digest of the code that plays a game, and of the state's layout."""
        return digest_of_definitions(type(self).play, self.state)

    @functools.cached_property
    def engine_code(self) -> Routine:
        """`play`, in machine code."""
        return self.routine("play", lambda: type(self).play)

    @functools.cached_property
    def listener_code(self) -> Routine:
        """What passes each event on to those who want it."""
        return self.routine("listen", lambda: listener_for(type(self).count, self.steps), numba_type(Event))

    def routine(self, name: str, build: Callable[[], Callable[..., int]], *more_types: Any) -> Routine:
        """A function of this game's state, and of any further arguments, in machine code. It releases the GIL."""
        signature = types.int64(record_type(self.state), *more_types)
        return routine_of(build(), signature, nogil=True, **INLINED)

    def __reduce__(self) -> tuple[Any, ...]:
        is_built_in = type(self).__module__.startswith("simulator.")
        return _instance_of, (type(self), (sys.version, self.digest) if is_built_in else None)


def steps_of(game: Game) -> Steps:
    if game.steps is None:
        raise BadInput(f"{game.name} can only be played to its end, since it gives `play` and no `steps`.")
    return game.steps


def new_state(game: Game, config: TableConfig) -> Any:
    """A state under these conditions, before any deal."""
    state = game.state()
    state.match.players, state.match.highest_wins = config.players, game.highest_wins
    if config.network:
        state.match.network = game.features.network_names.index(config.network) + 1
    game.lay_out(state, config)
    return state


@functools.cache
def _instance_of(game_class: type[Game], senders_code: tuple[str, str] | None = None) -> Game:
    """Return this process's one instance of a game, unless the sending process has patched the game's functions."""
    game = game_class()
    if senders_code and senders_code[0] == sys.version and senders_code[1] != game.digest:
        raise ImportError(f"its engine for {game.name} differs from this one, whose functions have been replaced.")
    return game
