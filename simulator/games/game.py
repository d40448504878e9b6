"""The `Game` class, through which generic code learns all that it needs about a game, and its default `Coach`."""

import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from ctypes import Structure
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from numba import types

from simulator.compat.names import IMPLIED_EXPERT, StateAsTable
from simulator.errors import BadInput
from simulator.games.encoding import Encoding
from simulator.games.hooks.declaration import Hooks
from simulator.games.hooks.user_rules import UserRules
from simulator.games.listeners import count_nothing, listener_for
from simulator.games.steps import Steps
from simulator.games.tree_search import MCTS, TreeSearchStrategy, search_functions
from simulator.inputs.options import Option, Value
from simulator.inputs.text import format_value
from simulator.jit.calls import words_of
from simulator.jit.code_digest import digest_of_definitions
from simulator.jit.compiling import INLINED, Routine, record_type, routine_of
from simulator.jit.structs import numba_type
from simulator.kernel.bits import HAND_HAS_TWO_SIZES
from simulator.kernel.match import MAX_PLAYERS, Event
from simulator.kernel.shown_zones import ShownZone
from simulator.learning.features import Features
from simulator.strategies.strategy import Decision, Strategy


@dataclass(frozen=True)
class TableConfig:
    """A checked table: its players, its decks and a value for every rule.

    Attributes:
        players: The number of seats.
        decks: The number of decks.
        rules: Every rule's value, by name.
        notes: Sentences on what users might not expect at this table.
        rule_notes: Sentences on the side effects of the rules that the user gave.
        network: The bundled network that the expert must use, or None to let it choose by the table.
        custom: The rule files that the rule `custom` names, or the methods of a game in one file, or None.
    """

    players: int
    decks: int
    rules: Mapping[str, Any]
    notes: tuple[str, ...] = ()
    rule_notes: tuple[str, ...] = ()
    network: str | None = None
    custom: UserRules | None = None


@dataclass(frozen=True)
class Preset:
    """A named set of rules.

    Attributes:
        rules: The rules that differ from their defaults, by name.
        meaning: A sentence that describes the preset to users.
    """

    rules: Mapping[str, Value]
    meaning: str


class Game(StateAsTable, ABC):
    """The base class of every game. The best score wins, unless the engine names a winner, and the worst loses.

    A subclass gives `name`, `engine`, `steps` and `strategies`. One that gives `state`, `play` and `decisions` in place
    of `steps` can only be played to its end. Wherever a method takes `conditions`, that is the `TableConfig`.

    Attributes:
        name: The name by which users choose the game.
        engine: The engine's version. Raise it whenever a seed's games change.
        steps: The rules as a state machine. `state`, `play` and `decisions` follow from it.
        state: The class of the state: a record whose first field is `match`.
        play: A compiled static method that plays one game in a state, and returns its length.
        decisions: The decisions that a strategy makes, the main one first.
        strategies: The game's own strategies, the best baseline first.
        rules: The options that `--rule` sets, by name.
        hooks: The points at which the engine calls the user's rule files. Only built-in games have any.
        traits: The parameters of a player that go with any strategy, by name.
        presets: Named sets of rules.
        left_out_of_compare: The strategies that `compare` plays only if they are named.
        strong_but_slow: The strategies left out of `compare` that a default comparison recommends.
        features: What a network sees of each move. `train` needs it.
        later_features: Other versions of those, each with a bundled player from which `train` can go on.
        encoding: The observations and action numbers. The environments need it.
        default_games: The number of games that a command plays by default.
        length_unit: What a game's length counts, in the plural.
        score_unit: What a score counts, in the plural.
        template: The strategy file that `new` copies.
        highlights: The names of the events by which `replay` sums up a round.
        tells_before_moving: Whether each event is reported before its cards move. A page then draws what follows it.
        fewest_players: The smallest number of players.
        most_players: The largest number of players.
        highest_wins: Whether the best score is the highest.
        counters: The name and meaning of each count in `match.counts`.
        count: A compiled static method that takes the state and each `Event`, and updates those counts.
        dealt_cards: The name of each kind of dealt card that `--keep-deals` counts, such as "hand_A".
        count_dealt: A compiled static method that takes a state and an array of zeros, by seat and by those names.
            It deals as a game starts, and counts each seat's cards into the array.
        on_length_of_hand: What a strategy's author is told to write in place of `len(view.hand)`.
        file: The user's file from which the game was loaded, or None.
    """

    name: ClassVar[str]
    engine: ClassVar[int]
    steps: ClassVar[Steps | None] = None
    state: ClassVar[type[Structure]]
    play: ClassVar[Callable[..., int]]
    decisions: ClassVar[Sequence[Decision]]
    strategies: ClassVar[Sequence[Strategy]]

    rules: ClassVar[Mapping[str, Option]] = {}
    hooks: ClassVar[Hooks | None] = None
    traits: ClassVar[Mapping[str, Option]] = {}
    presets: ClassVar[Mapping[str, Preset]] = {}
    left_out_of_compare: ClassVar[Sequence[str]] = ()
    strong_but_slow: ClassVar[Sequence[str]] = ()
    features: ClassVar[Features[Any] | Any] = None  # Any stands for None, so that code that trains need not check
    later_features: ClassVar[Sequence[Features[Any]]] = ()
    encoding: ClassVar[Encoding | None] = None
    default_games: ClassVar[int] = 100_000
    length_unit: ClassVar[str] = "turns"
    score_unit: ClassVar[str] = "points"
    template: ClassVar[Path | None] = None
    highlights: ClassVar[Sequence[str]] = ()
    tells_before_moving: ClassVar[bool] = False
    fewest_players: ClassVar[int] = 2
    most_players: ClassVar[int] = MAX_PLAYERS
    highest_wins: ClassVar[bool] = False
    counters: ClassVar[Mapping[str, str]] = {}
    count: ClassVar[Callable[..., None]] = staticmethod(count_nothing)
    dealt_cards: ClassVar[Sequence[str]] = ()
    count_dealt: ClassVar[Callable[..., None]]

    on_length_of_hand: ClassVar[str] = HAND_HAS_TWO_SIZES
    file: str | None = None
    _pickled_as: tuple[Any, ...] | None = None

    def __init_subclass__(cls) -> None:
        if steps := vars(cls).get("steps"):
            cls.state, cls.decisions, cls.play = steps.state, steps.decisions, staticmethod(steps.play)
        super().__init_subclass__()

    @property
    def as_typed(self) -> str:
        """What a command takes for this game: its file, or else its name."""
        return self.file or self.name

    @property
    def default_lineup(self) -> list[str]:
        """The strategies that play when none is named: the best baseline, then its opponent."""
        return [strategy.name for strategy in self.strategies[:2]]

    @functools.cached_property
    def expert(self) -> str | None:
        """The name of the strategy that measures skill, or None if none is strong."""
        if self.strategy(IMPLIED_EXPERT):
            return IMPLIED_EXPERT
        return MCTS if isinstance(self.strategy(MCTS), TreeSearchStrategy) else None

    @functools.cached_property
    def tree_search(self) -> Strategy:
        """The strategy `mcts`, which needs `steps`."""
        functions, make_state = search_functions(steps_of(self)), functools.partial(new_state, self)
        return TreeSearchStrategy(self.name, functions, MCTS, owner=self, new_state=make_state)

    @property
    def all_features(self) -> list[Features[Any]]:
        """Each version of features that a model of this game may read, starting with `features`."""
        return [self.features, *self.later_features] if self.features else []

    @property
    def all_strategies(self) -> list[Strategy]:
        """The built-in strategies: the game's own, and then `mcts`, if it has `steps` and none of that name."""
        has_search = self.steps and all(strategy.name != MCTS for strategy in self.strategies)
        return [*self.strategies, *([self.tree_search] if has_search else [])]

    def settle(self, players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
        """Return the table config, with every default that depends on the table filled in.

        Args:
            players: The number of seats.
            decks: The number of decks, or None for the default.
            rules: Every rule's value. One whose default depends on the table may be None.

        Raises:
            BadInput: The game cannot be played at this table.
        """
        return TableConfig(players, decks or 1, rules)

    def check_rules(self, rules: Mapping[str, Any]) -> None:
        """Raise BadInput if `rules`, which has every rule's value, cannot be played at any table."""

    def side_effects(self, given: Mapping[str, Any]) -> Sequence[str]:
        """Return a notice for each effect that the `given` rules have through another rule's default."""
        return ()

    @abstractmethod
    def lay_out(self, table: Any, conditions: TableConfig) -> None:
        """Initialise `table`, a fresh state whose `match` is set, with the rules and decks of `conditions`."""

    @abstractmethod
    def score_range(self, conditions: TableConfig) -> tuple[int, int]:
        """Return the lowest and the highest score under `conditions`. They bound small samples' intervals."""

    @abstractmethod
    def length_range(self, conditions: TableConfig) -> tuple[int, int]:
        """Return the shortest and the longest length of a finished game under `conditions`."""

    def losses_matter(self, conditions: TableConfig) -> bool:
        """Return whether players care about not coming last under `conditions`."""
        return False

    def narrate(self, table: Any, event: Event) -> dict[str, Any]:
        """Return the `text` of an `event` for `replay`, and any further JSON fields. `table` is the state."""
        return {"event": event.kind, "text": f"event {event.kind}: {event.what}, {event.amount}"}

    def coach(self) -> "Coach":
        """Return the coach, which knows what `review`, `advise` and `play` need of this game."""
        return Coach(self)

    def describe(self, state: Any) -> str:
        """Return `state` in a player's words, with every card showing."""
        return f"A game of {self.name}. Scores: {[seat.score for seat in state.match.seats[: state.match.players]]}"

    def shown_zones(self, state: Any, viewer: int) -> Iterable[ShownZone]:
        """Return the cards of `state` for a page, with those hidden that the seat `viewer` does not know."""
        return [ShownZone("table", note=self.describe(state))]

    def rules_text(self, conditions: TableConfig) -> str:
        """Return the rules of `conditions` in words to play by. Each line is a paragraph or a list item."""
        options = (
            f"- {name}={format_value(conditions.rules[name])}: {each.meaning}" for name, each in self.rules.items()
        )
        return "\n".join([f"For {conditions.players} players.", *options])

    def fault_hint(self, conditions: TableConfig) -> str:
        """Return what a strategy that fails under `conditions` may have overlooked, or an empty string."""
        return ""

    def strategy(self, name: str) -> Strategy | None:
        """Return the built-in strategy called `name`, or None."""
        return next((strategy for strategy in self.all_strategies if strategy.name == name), None)

    def is_played_by(self, strategy: Strategy) -> bool:
        """Return whether a `strategy` was written for this game."""
        return strategy.game == self.name

    def is_built_in(self, strategy: Strategy) -> bool:
        """Return whether a `strategy` is trusted to compile as it stands, unlike one in users' Python."""
        return strategy in self.all_strategies

    @functools.cached_property
    def digest(self) -> str:
        """A digest of the code that plays a game, and of the state's layout."""
        return digest_of_definitions(type(self).play, self.state)

    @functools.cached_property
    def engine_code(self) -> Routine:
        """The machine code of `play`."""
        return self.routine("play", lambda: type(self).play)

    @functools.cached_property
    def listener_code(self) -> Routine:
        """The machine code that passes each event on to counters, observers and a watcher."""
        return self.routine("listen", lambda: listener_for(type(self).count, self.steps), numba_type(Event))

    def routine(self, name: str, build: Callable[[], Callable[..., int]], *more_types: Any) -> Routine:
        """Return a function of this game's state as machine code that releases the GIL.

        Args:
            name: A label for the reader of the call. It has no effect, since the cache knows code by its digest.
            build: Returns the compiled function, whose result is an integer.
            more_types: Numba's types of its arguments after the state.
        """
        signature = types.int64(record_type(self.state), *more_types)
        return routine_of(build(), signature, nogil=True, **INLINED)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._pickled_as:
            return self._pickled_as
        is_built_in = type(self).__module__.startswith("simulator.")
        return _instance_of, (type(self), (sys.version, self.digest) if is_built_in else None)


def steps_of(game: Game) -> Steps:
    """Return a game's state machine, or raise BadInput if it has none."""
    if game.steps is None:
        raise BadInput(f"{game.name} can only be played to its end, since it gives `play` and no `steps`.")
    return game.steps


def new_state(game: Game, config: TableConfig) -> Any:
    """Return a state for this table config, before any deal."""
    state = game.state()
    state.match.players, state.match.highest_wins = config.players, game.highest_wins
    if config.network:
        state.match.network = game.features.network_names.index(config.network) + 1
    game.lay_out(state, config)
    if config.custom:
        config.custom.lay_out(state, config.rules)
    return state


@functools.cache
def _instance_of(game_class: type[Game], senders_code: tuple[str, str] | None = None) -> Game:
    """Return this process's one instance of a game, unless the sending process has patched the game's functions."""
    game = game_class()
    if senders_code and senders_code[0] == sys.version and senders_code[1] != game.digest:
        raise ImportError(f"its engine for {game.name} differs from this one, whose functions have been replaced.")
    return game


Words = tuple[int, ...]  # an answer to one decision, as the integers that encode it


@dataclass(frozen=True)
class Move:
    """What a player thinks of as one move. Two moves with the same text are equal.

    Attributes:
        text: The move as a player names it.
        answers: The answer to each decision that the move takes. It is empty if the rules leave no choice.
    """

    text: str
    answers: tuple[Words, ...] = field(compare=False)


class Coach:
    """A game's moves and mistakes in a player's words, which is all that `review` needs.

    This class serves any game that gives `steps`. Each `state` is the game's record, waiting at the start of a move.

    Attributes:
        game: The game that it was made for.
        steps: That game's state machine.
        choices_per_game: Roughly how many choices one seat has in a game. A review divides its budget by it.
    """

    choices_per_game = 30

    def __init__(self, game: Game) -> None:
        self.game, self.steps = game, steps_of(game)

    @property
    def expert(self) -> str:
        """The name of the default rollout policy: the strongest strategy that is fast enough."""
        names = filter(None, [self.game.expert, *self.game.default_lineup])
        return next(name for name in names if not isinstance(self.game.strategy(name), TreeSearchStrategy))

    @property
    def engine(self) -> Routine:
        """The machine code that plays a rollout to its end."""
        return self.game.engine_code

    def moves(self, state: Any) -> list[Move]:
        """Return every legal move in `state`, or an empty list if they cannot be evaluated."""
        step = self.steps.decisions[state.match.decision]
        answers = (tuple(words_of(each)) for each in step.legal_moves(step.look(state)))
        return list(dict.fromkeys(self.move_of(state, [each]) for each in answers))

    def move_of(self, state: Any, answers: Sequence[Words]) -> Move:
        """Return the move that a strategy's `answers` make in `state`."""
        step = self.steps.decisions[state.match.decision]
        return Move(step.show(type(step.example)(*answers[0])), tuple(answers))

    def is_mid_move(self, state: Any) -> bool:
        """Return whether the pending decision in `state` belongs to the same move as the one before."""
        return False

    def goes_out(self, state: Any, move: Move) -> bool:
        """Return whether `move` at once gives its seat the best result still open in `state`, whatever is hidden."""
        return False

    def turn(self, state: Any) -> int | None:
        """Return how far `state` has come in the game's unit of length, or None if that is not counted."""
        return None

    def turns_left(self, state: Any, length: float) -> float:
        """Return about how many decisions lie ahead of `state`, if the game ends with this `length`."""
        return max(1.0, length / 2)

    def position(self, state: Any) -> str:
        """Return what the seat to move knows of `state`, as text."""
        return str(self.steps.decisions[state.match.decision].look(state))

    def kind_of_mistake(self, state: Any, made: Move, better: Move) -> str:
        """Return a phrase in the past tense for choosing `made` over `better` in `state`. A review groups by it."""
        return f"chose another {self.steps.decisions[state.match.decision].name}"
