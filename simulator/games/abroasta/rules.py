"""Abroasta's options, and the traits of its players."""

import math
from typing import Any

from simulator.errors import BadInput
from simulator.games.abroasta.ranks import ACE, FOUR, Rank, Suit
from simulator.games.abroasta.state import CLUB_FOUR, FIRST_ACE, Rules
from simulator.games.game import TableConfig
from simulator.inputs.options import Choice, Option, Real, Whole
from simulator.inputs.text import counted
from simulator.kernel.match import MAX_DECKS

OPTIONS: dict[str, Option] = {
    "target": Whole(low=1, high=10_000, default=100, meaning="The game ends when a total reaches this."),
    "penalty": Whole(low=0, high=1_000, default=8, meaning="Points for each 4 of clubs left in hand."),
    "leftover": Choice(words={"deal": 0, "aside": 1}, default="deal", meaning="Deal the odd cards, or set them aside."),
    "reaction_floor": Real(low=0, high=0.99, default=0.5, meaning="The share of a reaction time that never varies."),
}

TRAITS: dict[str, Option] = {
    "reaction": Real(low=0.01, high=60, default=0.6, meaning="Mean seconds for an action."),
    "eye": Real(low=0, high=5, default=0.0, meaning="How badly pile sizes are judged at the slap."),
}


def settle(players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
    """Return the table config. It needs a deck for every four players or part of four, so that each has an ace."""
    needed = math.ceil(players / 4)
    if decks is not None and decks < needed:
        raise BadInput(
            f"Too few cards: {players} players need {needed} decks, one for every four, not {counted(decks, 'deck')}. "
            f"Use --decks {needed} or more."
        )
    return TableConfig(players, decks or needed, rules)


def card_type_of(rank: int, suit: int) -> int:
    """Return the card type under which a card is counted."""
    if rank == ACE:
        return FIRST_ACE + suit
    return CLUB_FOUR if (rank, suit) == (FOUR, Suit.CLUBS) else rank


def write_rules(rules: Rules, config: TableConfig) -> None:
    """Write a table config into a fresh state's rules."""
    rules.target, rules.penalty = config.rules["target"], config.rules["penalty"]
    rules.reaction_floor = config.rules["reaction_floor"]
    rules.decks = config.decks
    rules.sets_aside = config.rules["leftover"] == "aside"
    cards = 52 * config.decks
    rules.dealt = cards - cards % config.players if rules.sets_aside else cards
    rules.fresh_deck[:] = [card_type_of(rank, suit) for rank in Rank for suit in Suit] * MAX_DECKS
