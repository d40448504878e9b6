"""Abroasta's options and the traits of its players, and a table's rules in words."""

import math
from typing import Any

from simulator.errors import BadInput
from simulator.games.abroasta.ranks import ACE, FOUR, Rank, Suit
from simulator.games.abroasta.state import CLUB_FOUR, FIRST_ACE, Rules
from simulator.games.game import TableConfig
from simulator.inputs.options import Choice, Option, Real, Whole
from simulator.inputs.text import counted
from simulator.kernel.match import MAX_DECKS

# That the hook round_score may give in a round, or take away. Every total then fits in 32 bits.
MOST_POINTS = 3_000
_LEAST_MAX_ROUNDS = 100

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


def max_rounds(config: TableConfig) -> int:
    """Return the rounds after which a game under the hook round_score is unfinished.

    They suffice if somebody scores in every round, and nobody loses points.
    """
    return max(_LEAST_MAX_ROUNDS, config.players * config.rules["target"])


def card_type_of(rank: int, suit: int) -> int:
    """Return the card type under which a card is counted."""
    if rank == ACE:
        return FIRST_ACE + suit
    return CLUB_FOUR if (rank, suit) == (FOUR, Suit.CLUBS) else rank


def write_rules(rules: Rules, config: TableConfig) -> None:
    """Write a table config into a fresh state's rules."""
    rules.target, rules.penalty = config.rules["target"], config.rules["penalty"]
    rules.reaction_floor = config.rules["reaction_floor"]
    rules.decks, rules.max_rounds = config.decks, max_rounds(config)
    rules.sets_aside = config.rules["leftover"] == "aside"
    cards = 52 * config.decks
    rules.dealt = cards - cards % config.players if rules.sets_aside else cards
    rules.fresh_deck[:] = [card_type_of(rank, suit) for rank in Rank for suit in Suit] * MAX_DECKS


def rules_text(config: TableConfig) -> str:
    """Return a table's rules as paragraphs."""
    players, rules, cards = config.players, config.rules, 52 * config.decks
    share, odd = divmod(cards, players)
    if not odd:
        rest = ""
    elif rules["leftover"] == "aside":
        rest = f" Set the rest aside: {counted(odd, 'card')}."
    else:
        rest = f" The first {f'{odd} seats dealt get' if odd > 1 else 'seat dealt gets'} one more."
    places = {suit.name.lower(): len(range(suit, players, len(Suit))) for suit in Suit}
    blocked = " If nobody can, the race ends without a finisher." if odd and rules["leftover"] == "aside" else ""
    penalty = f", plus {rules['penalty']:,} for each 4 of clubs still in your hand" if rules["penalty"] else ""
    paragraphs = [
        f"Deal. {players} players use {counted(config.decks, 'deck')}. Deal {share} cards to each.{rest} "
        "The first round's deal starts at seat 1, and each later one a seat further on.",
        "Places. There is a starter place for each player: "
        f"{', '.join(f'{count} for {suit}' for suit, count in places.items() if count)}.",
        "Race. There are no turns: all lay single cards as fast as they like. An ace starts a pile on a free place of "
        "its suit. Any card goes on a pile whose top is one rank lower, whatever the suits. An ace goes on a king only "
        "if its suit has no free place. A card that comes too late stays in your hand. If all wait, one who can lay is "
        f"drawn by lot, and must.{blocked} The first with an empty hand is the finisher, and ends the race.",
        "Slap. A place still free counts as a pile of one card. The finisher chooses a pile first. Then all the others "
        "slap at once, and the first hand on a pile takes it. Whoever is too late tries again.",
        f"Score. You score the cards in your pile{penalty}. The game ends after the round in which a total reaches "
        f"{rules['target']:,}. The lowest total wins, and the highest loses.",
    ]
    return "\n\n".join(paragraphs)
