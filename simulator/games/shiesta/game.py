"""Shiesta's `Game` class."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from simulator.games.game import Game, TableConfig
from simulator.games.hooks.custom_rules import with_custom_rules
from simulator.games.hooks.option import CUSTOM, RuleFilesOption
from simulator.games.shiesta import built_in
from simulator.games.shiesta.coach import ShiestaCoach
from simulator.games.shiesta.counting import COUNTERS, count
from simulator.games.shiesta.dealt_cards import DEALT_CARDS, count_dealt
from simulator.games.shiesta.decisions import STEPS
from simulator.games.shiesta.hooks import HOOKS
from simulator.games.shiesta.narration import describe, narrate
from simulator.games.shiesta.observations import ENCODING
from simulator.games.shiesta.ranks import JOKER
from simulator.games.shiesta.rules import OPTIONS, PRESETS, check_rules, one_deck, settle, side_effects
from simulator.games.shiesta.rules_text import rules_text
from simulator.games.shiesta.shown_zones import shown_zones
from simulator.games.shiesta.state import State, lay_out
from simulator.games.shiesta.strategies import champion, master
from simulator.kernel.match import Event
from simulator.kernel.shown_zones import ShownZone


class Shiesta(Game):
    """Shiesta, whose options also make Shithead, Palace and Karma."""

    name = "shiesta"
    engine = 1
    steps = STEPS
    encoding = ENCODING
    strategies = tuple(getattr(built_in, name) for name in built_in.__all__)
    left_out_of_compare = ("priority", "veteran", "search", "master", "planner", "champion")
    strong_but_slow = ("master", "planner", "champion")
    expert = "champion"
    features = master.FEATURES
    later_features = (champion.FEATURES,)
    rules = OPTIONS | {CUSTOM: RuleFilesOption()}
    hooks = HOOKS
    counters = COUNTERS
    count = staticmethod(count)
    dealt_cards = DEALT_CARDS
    count_dealt = staticmethod(count_dealt)
    presets = PRESETS
    default_games = 1_000_000
    length_unit = "turns"
    score_unit = "cards left"
    template = Path(__file__).with_name("new_strategy.txt")

    def check_rules(self, rules: Mapping[str, Any]) -> None:
        check_rules(rules)

    def settle(self, players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
        return settle(players, decks, rules)

    def side_effects(self, given: Mapping[str, Any]) -> Sequence[str]:
        return side_effects(given)

    def lay_out(self, state: State, conditions: TableConfig) -> None:
        lay_out(state, conditions)

    def score_range(self, conditions: TableConfig) -> tuple[int, int]:
        cards = sum(one_deck(conditions.rules).values()) * conditions.decks
        return 0, cards if conditions.custom else cards - 1  # a rule file may hand one player every card

    def length_range(self, conditions: TableConfig) -> tuple[int, int]:
        return 1, conditions.rules["max_turns"]

    def losses_matter(self, conditions: TableConfig) -> bool:
        return conditions.rules["play_out"]

    def narrate(self, state: State, event: Event) -> dict[str, Any]:
        return narrate(state, event)

    def rules_text(self, conditions: TableConfig) -> str:
        return with_custom_rules(rules_text(conditions), conditions.custom, conditions.rules)

    def coach(self) -> ShiestaCoach:
        return ShiestaCoach(self)

    def describe(self, state: State) -> str:
        return describe(state)

    def shown_zones(self, state: State, viewer: int) -> Iterable[ShownZone]:
        return shown_zones(state, viewer)

    def fault_hint(self, conditions: TableConfig) -> str:
        if JOKER not in one_deck(conditions.rules):
            return ""
        return (
            "This table has jokers, a 14th rank: Rank.JOKER is 15. A strategy that spells out 13 ranks, or uses "
            "ALL_RANKS, cannot play them. Add the joker, or go by view.legal and view.rules.ranks."
        )


GAME = Shiesta()
