"""The `Game` that a subclass of `CardGame` stands for."""

import dataclasses
import functools
import inspect
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from simulator.errors import BadInput
from simulator.games.game import Coach, Game, TableConfig, new_state
from simulator.games.kit import card_sets, narration
from simulator.games.kit.card_game import CardGame, Declarations
from simulator.games.kit.coach import KitCoach
from simulator.games.kit.dealt import counting_dealt, dealt_cards
from simulator.games.kit.engine import DECISION, engine_for, random_move
from simulator.games.kit.events import FIRST_KIND, counting
from simulator.games.kit.features import features_for
from simulator.games.kit.layout import Span, flags_of, seers_of
from simulator.games.kit.moves import KINDS, Move
from simulator.games.kit.rules import GameRules, Methods
from simulator.games.kit.shown_zones import shown_zones
from simulator.games.steps import Steps
from simulator.games.tree_search import MCTS
from simulator.inputs.text import counted, normalised
from simulator.kernel.bits import only
from simulator.kernel.match import MAX_COUNTERS, NOBODY, Event
from simulator.kernel.shown_zones import ShownZone
from simulator.strategies.decorator import strategy_for
from simulator.strategies.strategy import Strategy

TEMPLATE = Path(__file__).with_name("new_game.txt")
ANY_GAME = "games in one file"  # what a strategy says that it plays, since it is declared before its game is known

strategy = strategy_for(ANY_GAME, [DECISION])


@strategy
def random(view: Any) -> Move:
    """Make any legal move, each with the same chance."""
    return random_move(view)


class KitGame(Game):
    """A game in one file. `game_of` makes a subclass for each, with its `methods`."""

    engine = 1
    tells_before_moving = True
    template = Path(__file__).with_name("new_strategy.txt")
    on_length_of_hand = "view.hand is every seat's hand. For the size of yours, write len(view.hand[view.seat])."
    steps: ClassVar[Steps]
    methods: ClassVar[Methods]
    own_strategies: ClassVar[list[Strategy]]
    text: ClassVar[str]

    @functools.cached_property
    def strategies(self) -> list[Strategy]:  # type: ignore[override]
        """The strategies of its file, and then `random` and `mcts`."""
        return [*self.own_strategies, random, self.tree_search]

    @property
    def default_lineup(self) -> list[str]:
        return [each.name for each in (*self.own_strategies, random)[:2]]

    @functools.cached_property
    def features(self) -> Any:  # type: ignore[override]
        """What `train` shows its network."""
        config = self.settle(self.fewest_players, None, {name: each.default for name, each in self.rules.items()})
        opponents = [each.name for each in (random, *self.own_strategies)]
        return features_for(self.name, self.steps.onlook(new_state(self, config), 0), opponents)

    def is_played_by(self, strategy: Strategy) -> bool:
        return strategy.game in (self.name, ANY_GAME)

    def is_built_in(self, strategy: Strategy) -> bool:
        return strategy in (random, self.tree_search)

    def settle(self, players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
        declared = self.methods.declared
        if players not in declared.players:
            raise BadInput(f"{self.name} is for {_either(declared.players)} players, not {players}. Set --players.")
        if decks is not None and decks not in declared.decks:
            allowed = "1 deck" if declared.decks == [1] else f"{_either(declared.decks)} decks"
            raise BadInput(
                f"{self.name} is played with {allowed}, not {decks}. Its class may allow others: decks = range(1, 4)"
            )
        return TableConfig(players, decks or declared.decks[0], rules, custom=GameRules(self))

    def lay_out(self, table: Any, conditions: TableConfig) -> None:
        layout, lookups, rules = table.layout, table.lookups, conditions.rules
        table.decks, table.max_turns = conditions.decks, rules["max_turns"]
        table.lowest_score, table.highest_score = self.score_range(conditions)
        table.options[: len(layout.rules)] = [self.rules[name].encode(rules[name]) for name, _ in layout.rules]
        for place, (_, zone, owner) in zip(table.places, layout.places, strict=False):
            place.flags, place.seers, place.owner = (
                flags_of(zone),
                seers_of(zone, owner),
                NOBODY if owner is None else owner,
            )
        for _ in range(layout.deck.copies * conditions.decks):
            card_sets.add(lookups.deck, sum(map(only, layout.deck.codes)))
        lookups.zones[:] = [Span(layout.first_place(name), not zone.per_seat) for name, zone in layout.zones]
        lookups.counter_count = len(layout.counters)
        for number, (name, counter) in enumerate(layout.counters):
            cells = layout.cells[name]
            lookups.counters[number] = Span(cells.start, 0 if counter.per_seat else len(cells))
            lookups.starts[cells.start : cells.stop] = [counter.start] * len(cells)

    def score_range(self, conditions: TableConfig) -> tuple[int, int]:
        return self.methods.declared.score_range

    def length_range(self, conditions: TableConfig) -> tuple[int, int]:
        return 1, conditions.rules["max_turns"]

    def losses_matter(self, conditions: TableConfig) -> bool:
        return self.methods.declared.cls.losses_matter

    def table_of(self, state: Any) -> Any:
        """Return a state as the game's own methods see it, with its zones and counters by name."""
        return self.methods.table_of(state)

    def narrate(self, table: Any, event: Event) -> dict[str, Any]:
        return narration.narrate(self.table_of(table), event)

    def describe(self, state: Any) -> str:
        return "\n".join(narration.describe(self.table_of(state)))

    def shown_zones(self, state: Any, viewer: int) -> Iterable[ShownZone]:
        return shown_zones(self.table_of(state), self.steps.onlook(state, viewer))

    def coach(self) -> Coach:
        return KitCoach(self)

    def rules_text(self, conditions: TableConfig) -> str:
        paragraphs = [" ".join(each.split()) for each in self.text.split("\n\n") if each]
        table = f"For {conditions.players} players, with {counted(conditions.decks, 'deck')}."
        return "\n".join(
            [
                *(line for each in paragraphs for line in (each, "")),
                table,
                *super().rules_text(conditions).split("\n")[1:],
            ]
        )


def _either(counts: Sequence[int]) -> str:
    low, high = min(counts), max(counts)
    return f"{low} to {high}" if 2 < len(counts) == high - low + 1 else " or ".join(map(str, sorted(counts)))


def game_of(cls: type[CardGame], namespace: Mapping[str, Any], name: str, texts: dict[str, str]) -> Game:
    """Return the game of a class, or raise BadInput.

    Args:
        cls: The user's class.
        namespace: The globals of its file, among which are its strategies.
        name: The name of that file.
        texts: The text of that file and of its helper modules, by name.
    """
    declared, own = Declarations(cls), _own_strategies(namespace)
    engine, kinds = engine_for(declared.layout), declared.layout.kinds[: MAX_COUNTERS - FIRST_KIND]
    counters = {"forced_turns": "Turns with only one legal move.", "cards_drawn": "Cards taken from the stock in play."}
    members = {
        "name": declared.name,
        "steps": engine.steps,
        "encoding": engine.encoding,
        "methods": Methods(declared, name, texts),
        "text": "\n\n".join(inspect.cleandoc(each) for each in (namespace.get("__doc__"), cls.__doc__) if each),
        "own_strategies": own,
        "left_out_of_compare": [MCTS] if own else [],
        "strong_but_slow": [MCTS] if own else [],
        "dealt_cards": dealt_cards(declared.layout),
        "count_dealt": staticmethod(counting_dealt(declared.layout, engine.steps.reset)),
        "rules": declared.rules,
        "presets": declared.presets,
        "fewest_players": min(declared.players),
        "most_players": max(declared.players),
        "highest_wins": cls.highest_wins,
        "counters": counters
        | {f"{KINDS[kind].name}_moves": f"Moves of the kind {KINDS[kind].name}." for kind in kinds},
        "count": staticmethod(declared.layout.compiled(counting(kinds))),
    }
    return type(cls.__name__, (KitGame,), members | {"__module__": __name__})()


def _own_strategies(namespace: Mapping[str, Any]) -> list[Strategy]:
    """Return the strategies of a game's file, each named as its variable is."""
    found = {normalised(name): each for name, each in namespace.items() if isinstance(each, Strategy)}
    own = {name: each for name, each in found.items() if each.game == ANY_GAME and each is not random}
    for name in own.keys() & {random.name, MCTS}:
        raise BadInput(f"Every game has the strategy {name} already. Give yours another name.")
    return [dataclasses.replace(each, name=name) for name, each in own.items()]
