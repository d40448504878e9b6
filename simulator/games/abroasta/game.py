"""Abroasta's `Game` class."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from simulator.games.abroasta import built_in
from simulator.games.abroasta.coach import AbroastaCoach
from simulator.games.abroasta.counting import COUNTERS, count
from simulator.games.abroasta.dealt_cards import DEALT_CARDS, count_dealt
from simulator.games.abroasta.decisions import STEPS
from simulator.games.abroasta.hooks import HOOKS
from simulator.games.abroasta.narration import describe, narrate
from simulator.games.abroasta.observations import ENCODING
from simulator.games.abroasta.rules import MOST_POINTS, OPTIONS, TRAITS, max_rounds, rules_text, settle, write_rules
from simulator.games.abroasta.shown_zones import shown_zones
from simulator.games.abroasta.state import ROUND_SCORE, State
from simulator.games.abroasta.strategies.master import FEATURES
from simulator.games.game import Game, TableConfig
from simulator.games.hooks.custom_rules import with_custom_rules
from simulator.games.hooks.option import CUSTOM, RuleFilesOption
from simulator.kernel.match import Event
from simulator.kernel.shown_zones import ShownZone


class Abroasta(Game):
    """Abroasta, in which a game is a whole match of rounds."""

    name = "abroasta"
    engine = 1
    steps = STEPS
    encoding = ENCODING
    strategies = tuple(getattr(built_in, name) for name in built_in.__all__)
    left_out_of_compare = ("veteran", "master")
    strong_but_slow = ("master",)
    expert = "master"
    features = FEATURES
    rules = OPTIONS | {CUSTOM: RuleFilesOption()}
    hooks = HOOKS
    counters = COUNTERS
    count = staticmethod(count)
    dealt_cards = DEALT_CARDS
    count_dealt = staticmethod(count_dealt)
    traits = TRAITS
    default_games = 100_000
    length_unit = "rounds"
    score_unit = "points"
    highlights = ("finished", "blocked", "took", "scored")
    template = Path(__file__).with_name("new_strategy.txt")

    def settle(self, players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
        return settle(players, decks, rules)

    def lay_out(self, state: State, conditions: TableConfig) -> None:
        write_rules(state.rules, conditions)

    def score_range(self, conditions: TableConfig) -> tuple[int, int]:
        if _has_own_scores(conditions):
            return -MOST_POINTS * max_rounds(conditions), conditions.rules["target"] - 1 + MOST_POINTS
        worst_round = (52 + conditions.rules["penalty"]) * conditions.decks
        return 1, conditions.rules["target"] - 1 + worst_round

    def length_range(self, conditions: TableConfig) -> tuple[int, int]:
        if _has_own_scores(conditions):
            return 1, max_rounds(conditions)
        return 1, conditions.rules["target"]  # every pile has a card

    def narrate(self, state: State, event: Event) -> dict[str, Any]:
        return narrate(state, event)

    def rules_text(self, conditions: TableConfig) -> str:
        return with_custom_rules(rules_text(conditions), conditions.custom, conditions.rules)

    def coach(self) -> AbroastaCoach:
        return AbroastaCoach(self)

    def describe(self, state: State) -> str:
        return describe(state)

    def shown_zones(self, state: State, viewer: int) -> Iterable[ShownZone]:
        return shown_zones(state, viewer)


def _has_own_scores(config: TableConfig) -> bool:
    return config.custom is not None and bool(config.custom.functions_at(ROUND_SCORE))


GAME = Abroasta()
