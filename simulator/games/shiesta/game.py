"""Shiesta, as the rest of the program meets it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simulator.games.game import Conditions, Game
from simulator.games.shiesta.decisions import DECISIONS
from simulator.games.shiesta.engine import play
from simulator.games.shiesta.narration import narrate
from simulator.games.shiesta.rules import OPTIONS, PRESETS, check_roles, settle, write_rules
from simulator.games.shiesta.state import State
from simulator.games.shiesta.strategies.catalogue import FEATURES, LEFT_OUT_OF_COMPARE, STRATEGIES
from simulator.kernel.match import Event


class Shiesta(Game):
    name = "shiesta"
    engine = 1
    table = State
    play = staticmethod(play)
    decisions = DECISIONS
    strategies = STRATEGIES
    left_out_of_compare = LEFT_OUT_OF_COMPARE
    features = FEATURES
    rules = OPTIONS
    presets = PRESETS
    default_games = 1_000_000
    length_unit = "turns"
    score_unit = "cards left"
    template = Path(__file__).with_name("new_strategy.txt")

    def check_rules(self, rules: Mapping[str, Any]) -> None:
        check_roles(rules)

    def settle(self, players: int, decks: int | None, rules: dict[str, Any]) -> Conditions:
        return settle(players, decks, rules)

    def lay_out(self, table: State, conditions: Conditions) -> None:
        write_rules(table.rules, conditions)

    def score_range(self, conditions: Conditions) -> tuple[int, int]:
        return 0, 52 * conditions.decks - 1

    def length_range(self, conditions: Conditions) -> tuple[int, int]:
        return 1, conditions.rules["max_turns"]

    def losses_matter(self, conditions: Conditions) -> bool:
        return conditions.rules["play_out"]

    def narrate(self, table: State, event: Event) -> dict[str, Any]:
        return narrate(table, event)


GAME = Shiesta()
