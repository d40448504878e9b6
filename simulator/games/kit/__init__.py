"""The kit for a game in one file: see docs/tutorial/write-a-game.md and docs/reference/kit.md.

declarations.py, card_game.py, moves.py   what a game declares
layout.py                                 where that lies in the state
zones.py, move_sets.py, table.py          what its methods and its strategies read and do
card_sets.py, handling.py                 where the cards are, and who knows them
rewriting.py, fusion.py, rules.py         its methods as hooks, compiled or not; mistakes.py tests them first
engine.py, determinization.py, events.py  its `Steps`
game.py                                   its `Game`, with narration.py, coach.py, observations.py and features.py
dealt.py, shown_zones.py                  what `--keep-deals` counts, and what a page draws
"""

from simulator.games.game import Preset
from simulator.games.kit.card_game import CardGame
from simulator.games.kit.declarations import Counter, Deck, Zone
from simulator.games.kit.events import EventKind
from simulator.games.kit.game import strategy
from simulator.games.kit.moves import (
    ACES_HIGH,
    ACES_LOW,
    CLUBS,
    DIAMONDS,
    HEARTS,
    JACK,
    JOKER,
    KING,
    NO_CARD,
    NO_SUIT,
    PASS,
    QUEEN,
    SPADES,
    UNKNOWN,
    Move,
    card_of,
    move_kind,
)
from simulator.games.kit.table import View, random_choice
from simulator.inputs.options import Choice, Flag, Real, Whole
from simulator.strategies.strategy import between

__all__ = [
    "ACES_HIGH",
    "ACES_LOW",
    "CLUBS",
    "DIAMONDS",
    "HEARTS",
    "JACK",
    "JOKER",
    "KING",
    "NO_CARD",
    "NO_SUIT",
    "PASS",
    "QUEEN",
    "SPADES",
    "UNKNOWN",
    "CardGame",
    "Choice",
    "Counter",
    "Deck",
    "EventKind",
    "Flag",
    "Move",
    "Preset",
    "Real",
    "View",
    "Whole",
    "Zone",
    "between",
    "card_of",
    "move_kind",
    "random_choice",
    "strategy",
]
