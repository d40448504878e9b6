"""Shiesta's options, and which of their values can be played together."""

import math
from collections.abc import Mapping
from typing import Any

from simulator.errors import BadInput
from simulator.games.game import TableConfig
from simulator.games.shiesta.ranks import JOKER, NAMES, SUITED_RANKS, RankOption, RanksOption, ranks_named
from simulator.games.shiesta.state import MAX_JOKERS, MAX_TABLE_SIZE, ROLES
from simulator.inputs.options import Choice, Flag, Option, Whole
from simulator.inputs.text import counted
from simulator.kernel.match import MAX_DECKS

TURNS_PER_DECK = 5_000

OPTIONS: dict[str, Option] = {
    "hand_size": Whole(low=1, high=20, default=5, meaning="Cards dealt to each hand, and drawn back up to."),
    "table_size": Whole(low=0, high=MAX_TABLE_SIZE, default=3, meaning="Cards in each face-up and face-down row."),
    "swap": Flag(default=True, meaning="Players may exchange hand and face-up cards before play."),
    "equal": Flag(default=False, meaning="A ranked card is also legal on its own rank."),
    "low_reverses": Flag(default=True, meaning="The low card reverses the direction of play."),
    "burn_on_low": Flag(default=False, meaning="The burn card is legal on the low card."),
    "attack_skips": Flag(default=True, meaning="The victim of an attack loses their turn."),
    "special_lead": Flag(default=True, meaning="Any card may start a pile, not only a normal one."),
    "max_turns": Whole(
        low=1, high=10_000_000, default=None, meaning="A longer game is unfinished. Default: 5,000 for each deck."
    ),
    "wild": RanksOption(default="2", meaning="Goes on anything, and anything may follow."),
    "attack": RanksOption(default="3", meaning="Goes on anything; the next player takes the pile."),
    "burn": RanksOption(default="10", meaning="Goes on anything but the low card; the pile leaves the game."),
    "glass": RanksOption(default="none", meaning="Goes on anything; the card below it still counts."),
    "low": RanksOption(default="7", meaning="Only ranks up to its own may follow."),
    "skip": RanksOption(default="none", meaning="The next player is skipped."),
    "burn_again": Flag(default=False, meaning="Whoever burns the pile leads."),
    "four_burns": Flag(default=False, meaning="Four of a rank on top of the pile burn it."),
    "starter": Choice(
        words={"first": 0, "lowest": 1, "face_up": 2},
        default="first",
        meaning="Seat 1 opens, or the lowest normal card in hand does, or the lowest face up.",
    ),
    "voluntary_pickup": Flag(default=False, meaning="A player may take the pile instead of laying."),
    "play_out": Flag(default=False, meaning="Play goes on until one player is left."),
    "jokers": Whole(low=0, high=MAX_JOKERS, default=0, meaning="Jokers in each deck: wild, unless a role names them."),
    "without": RanksOption(default="none", meaning="Ranks left out of each deck."),
    "opening": Choice(
        words={"lowest": 0, "free": 1}, default="lowest", meaning="The opener lays their lowest normal rank, or any."
    ),
    "starter_tie": Choice(
        words={"first": 0, "lot": 1},
        default="first",
        meaning="A tie for the opening goes to the earliest seat, or by lot.",
    ),
    "swap_seen": Flag(default=True, meaning="Everyone sees the face-up rows as they were dealt."),
    "skip_each": Flag(default=False, meaning="Each skip card laid skips one more player."),
    "low_on_any": Flag(default=False, meaning="The low card is legal on any top."),
    "low_strict": Flag(default=False, meaning="A ranked card on the low card must be lower than it."),
    "burn_up_to": RankOption(default="A", meaning="The burn card is not legal on a ranked top above this."),
    "reverse": RanksOption(default="none", meaning="Reverses the direction of play, beside any role."),
    "again": RanksOption(default="none", meaning="Whoever lays it takes the next turn too, beside any role."),
    "four_through_glass": Flag(default=False, meaning="Glass cards are passed over in looking for four of a rank."),
    "stock_try": Flag(default=False, meaning="A player may turn the top of the stock, and one who is stuck does."),
    "face_up_pickup": Flag(default=False, meaning="Picking up from the face-up row also takes its cheapest card."),
    "hand_with_face_up": Flag(default=False, meaning="The last cards of a hand may be laid with face-up ones."),
}


def check_rules(rules: Mapping[str, Any]) -> None:
    """Refuse rules that conflict at any table."""
    role_of: dict[int, str] = {}
    for role in ROLES:
        for rank in ranks_named(rules[role]):
            if role_of.setdefault(rank, role) != role:
                raise BadInput(
                    f"The rank {NAMES[rank]} cannot be both {role_of[rank]} and {role}. "
                    f"Give one of them another rank, or none, as in --rule {role_of[rank]}=none."
                )
    if role_of.get(JOKER) in ("low", "skip"):
        raise BadInput(
            f"The joker cannot be {role_of[JOKER]}, which is a ranked card, since a joker is always free. "
            "It can be wild, attack, burn or glass."
        )
    for rank in ranks_named(rules["again"]):
        if role_of.get(rank) == "skip":
            raise BadInput(
                f"The rank {NAMES[rank]} cannot be both again and skip, since each says who plays next. "
                "Take it out of one of them."
            )
    if len(counts := one_deck(rules)) < 2:
        raise BadInput(
            f"without={rules['without']} leaves {counted(len(counts), 'rank')} in the deck, and a game needs 2. "
            "Leave out fewer."
        )


def side_effects(given: Mapping[str, Any]) -> list[str]:
    """Return a notice for each power that a given rule brings along, through another rule's default."""
    published = {name: option.default for name, option in OPTIONS.items()}
    rules, notices = published | dict(given), []
    if rules == published:
        return []
    unmarked = [rank for rank in ranks_named(given.get("low", "none")) if rank not in ranks_named(rules["reverse"])]
    if unmarked and "low_reverses" not in given:
        notices.append(
            f"low={rules['low']} also makes the {' and the '.join(NAMES[rank] for rank in unmarked)} reverse play. "
            "Set low_reverses=false to stop that, or low_reverses=true to keep it."
        )
    if given.get("attack", "none") != "none" and "attack_skips" not in given:
        notices.append(
            f"attack={rules['attack']} also makes its victim lose their turn. "
            "Set attack_skips=false to let them lead, or attack_skips=true to keep it."
        )
    if JOKER in one_deck(rules) and not any(JOKER in ranks_named(rules[role]) for role in ROLES):
        wild = f"{rules['wild']}+joker".removeprefix("none+")
        notices.append(
            f"jokers={rules['jokers']} also makes the jokers wild, since no role names them. "
            f"Name them in attack, burn or glass, or set wild={wild} to keep it."
        )
    return notices


def one_deck(rules: Mapping[str, Any]) -> dict[int, int]:
    """The copies of each rank that a deck has."""
    counts, left_out = dict.fromkeys(SUITED_RANKS, 4) | {JOKER: rules["jokers"]}, ranks_named(rules["without"])
    return {rank: count for rank, count in counts.items() if count and rank not in left_out}


def full_deal(players: int, rules: Mapping[str, Any]) -> int:
    return players * (rules["hand_size"] + 2 * rules["table_size"])


def settle(players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
    """Find the decks that serve, dealing each hand one card short where that is enough."""
    wanted, deck = full_deal(players, rules), sum(one_deck(rules).values())
    least = wanted - players if rules["hand_size"] > 1 else wanted
    needed = math.ceil(least / deck)
    if needed > (decks or MAX_DECKS):
        most, lacking = decks or MAX_DECKS, "" if rules["without"] == "none" else f" without {rules['without']}"
        remedy = f"Use --decks {needed} or more" if needed <= MAX_DECKS else "Lower hand_size or table_size"
        raise BadInput(
            f"Too few cards: {players} players need {wanted} cards ({least} at the least), and "
            f"{counted(most, 'deck')}{lacking} {'holds' if most == 1 else 'hold'} {deck * most}. "
            f"{remedy}, or seat fewer players."
        )
    decks = decks or needed
    short = f"{players} players need {wanted} cards and there are {deck * decks}, so each hand is dealt one card short."
    rules = rules | {"max_turns": rules["max_turns"] or TURNS_PER_DECK * decks}
    return TableConfig(players, decks, rules, (short,) if wanted > deck * decks else ())
