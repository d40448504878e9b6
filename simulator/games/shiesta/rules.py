"""Shiesta's options, each declared once, the checks on which values can be played together, and the presets."""

import math
from collections.abc import Mapping
from inspect import get_annotations
from typing import Annotated, Any, Never, get_args

from simulator.errors import BadInput
from simulator.games.game import Preset, TableConfig
from simulator.games.shiesta.ranks import JOKER, NAMES, SUITED_RANKS, RankOption, RanksOption, ranks_named
from simulator.inputs.options import Choice, Flag, Option, Value, Whole
from simulator.inputs.text import counted
from simulator.kernel.bits import BitSet
from simulator.kernel.match import MAX_DECKS

TURNS_PER_DECK = 5_000
MAX_TABLE_SIZE = 10
MAX_JOKERS = 4

ROLES = ("wild", "attack", "burn", "glass", "low", "skip")
FREE_ROLES = ("wild", "glass", "burn", "attack")  # cheapest first
MARKS = ("reverse", "again")


class Options:
    """The one declaration of each option, from which the state's field and the attribute of `view.rules` follow.

    The type is that attribute's. A role or a mark shows as its lowest rank in the deck, or as 0. An option of type
    `Never` has no attribute of its own name.
    """

    hand_size: Annotated[
        int, Whole(low=1, high=20, default=5, meaning="Cards dealt to each hand, and drawn back up to.")
    ]
    table_size: Annotated[
        int, Whole(low=0, high=MAX_TABLE_SIZE, default=3, meaning="Cards in each face-up and face-down row.")
    ]
    swap: Annotated[bool, Flag(default=True, meaning="Players may exchange hand and face-up cards before play.")]
    equal: Annotated[bool, Flag(default=False, meaning="A ranked card is also legal on its own rank.")]
    low_reverses: Annotated[bool, Flag(default=True, meaning="The low card reverses the direction of play.")]
    burn_on_low: Annotated[bool, Flag(default=False, meaning="The burn card is legal on the low card.")]
    attack_skips: Annotated[bool, Flag(default=True, meaning="The victim of an attack loses their turn.")]
    special_lead: Annotated[bool, Flag(default=True, meaning="Any card may start a pile, not only a normal one.")]
    max_turns: Annotated[
        int,
        Whole(
            low=1, high=10_000_000, default=None, meaning="A longer game is unfinished. Default: 5,000 for each deck."
        ),
    ]
    wild: Annotated[int, RanksOption(default="2", meaning="Goes on anything, and anything may follow.")]
    attack: Annotated[int, RanksOption(default="3", meaning="Goes on anything; the next player takes the pile.")]
    burn: Annotated[
        int, RanksOption(default="10", meaning="Goes on anything but the low card; the pile leaves the game.")
    ]
    glass: Annotated[int, RanksOption(default="none", meaning="Goes on anything; the card below it still counts.")]
    low: Annotated[int, RanksOption(default="7", meaning="Only ranks up to its own may follow.")]
    skip: Annotated[int, RanksOption(default="none", meaning="The next player is skipped.")]
    burn_again: Annotated[bool, Flag(default=False, meaning="Whoever burns the pile leads.")]
    four_burns: Annotated[bool, Flag(default=False, meaning="Four of a rank on top of the pile burn it.")]
    starter: Annotated[
        Never,
        Choice(
            words={"first": 0, "lowest": 1, "face_up": 2},
            default="first",
            meaning="Seat 1 opens, or the lowest normal card in hand does, or the lowest face up.",
        ),
    ]
    voluntary_pickup: Annotated[bool, Flag(default=False, meaning="A player may take the pile instead of laying.")]
    play_out: Annotated[bool, Flag(default=False, meaning="Play goes on until one player is left.")]
    jokers: Annotated[
        int, Whole(low=0, high=MAX_JOKERS, default=0, meaning="Jokers in each deck: wild, unless a role names them.")
    ]
    without: Annotated[Never, RanksOption(default="none", meaning="Ranks left out of each deck.")]
    opening: Annotated[
        Never,
        Choice(
            words={"lowest": 0, "free": 1},
            default="lowest",
            meaning="The opener lays their lowest normal rank, or any.",
        ),
    ]
    starter_tie: Annotated[
        Never,
        Choice(
            words={"first": 0, "lot": 1},
            default="first",
            meaning="A tie for the opening goes to the earliest seat, or by lot.",
        ),
    ]
    swap_seen: Annotated[bool, Flag(default=True, meaning="Everyone sees the face-up rows as they were dealt.")]
    skip_each: Annotated[bool, Flag(default=False, meaning="Each skip card laid skips one more player.")]
    low_on_any: Annotated[bool, Flag(default=False, meaning="The low card is legal on any top.")]
    low_strict: Annotated[bool, Flag(default=False, meaning="A ranked card on the low card must be lower than it.")]
    burn_up_to: Annotated[
        int, RankOption(default="A", meaning="The burn card is not legal on a ranked top above this.")
    ]
    reverse: Annotated[int, RanksOption(default="none", meaning="Reverses the direction of play, beside any role.")]
    again: Annotated[
        int, RanksOption(default="none", meaning="Whoever lays it takes the next turn too, beside any role.")
    ]
    four_through_glass: Annotated[
        bool, Flag(default=False, meaning="Glass cards are passed over in looking for four of a rank.")
    ]
    stock_try: Annotated[
        bool, Flag(default=False, meaning="A player may turn the top of the stock, and one who is stuck does.")
    ]
    face_up_pickup: Annotated[
        bool, Flag(default=False, meaning="Picking up from the face-up row also takes its cheapest card.")
    ]
    hand_with_face_up: Annotated[
        bool, Flag(default=False, meaning="The last cards of a hand may be laid with face-up ones.")
    ]


class RuleAttributes(Options):
    """The attributes of `view.rules`: the options, and what is derived from them. Each set has only the deck's ranks.

    Attributes:
        wild_ranks: The set of ranks with this role. Every role and mark has such a set.
        ranks: The set of all ranks.
        free: The set of wild, glass, burn and attack ranks.
        ranked: The set of the other ranks.
        normal: The set of ranked cards that are not low.
        lowest_starts: Whether starter=lowest.
        face_up_starts: Whether starter=face_up.
        free_opening: Whether opening=free.
        tie_by_lot: Whether starter_tie=lot.
        decks: The number of decks.
        cards: The number of cards in all decks together.
    """

    wild_ranks: BitSet
    attack_ranks: BitSet
    burn_ranks: BitSet
    glass_ranks: BitSet
    low_ranks: BitSet
    skip_ranks: BitSet
    reverse_ranks: BitSet
    again_ranks: BitSet
    ranks: BitSet
    free: BitSet
    ranked: BitSet
    normal: BitSet
    lowest_starts: bool
    face_up_starts: bool
    free_opening: bool
    tie_by_lot: bool
    decks: int
    cards: int


OPTIONS: dict[str, Option] = {name: get_args(hint)[1] for name, hint in get_annotations(Options).items()}
FLAGS = tuple(name for name, option in OPTIONS.items() if isinstance(option, Flag))
NUMBERS = tuple(name for name, option in OPTIONS.items() if isinstance(option, Whole | RankOption))
RANK_SETS = tuple(name for name, hint in get_annotations(RuleAttributes).items() if hint is BitSet)
# The flags that stand for one word of a `Choice`.
CHOICES = {
    "lowest_starts": ("starter", "lowest"),
    "face_up_starts": ("starter", "face_up"),
    "free_opening": ("opening", "free"),
    "tie_by_lot": ("starter_tie", "lot"),
}


def check_rules(rules: Mapping[str, Any]) -> None:
    """Raise BadInput if these rules conflict at any table."""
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
    """Return a notice for each effect that a given rule has through another rule's default."""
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
    """Return the copies of each rank in one deck."""
    counts, left_out = dict.fromkeys(SUITED_RANKS, 4) | {JOKER: rules["jokers"]}, ranks_named(rules["without"])
    return {rank: count for rank, count in counts.items() if count and rank not in left_out}


def full_deal(players: int, rules: Mapping[str, Any]) -> int:
    """Return the number of cards dealt if no hand is short."""
    return players * (rules["hand_size"] + 2 * rules["table_size"])


def settle(players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
    """Return the table config, by default with the fewest decks that serve if each hand may be one card short."""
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


_RELATIVE: dict[str, Value] = {
    "hand_size": 3,
    "equal": True,
    "attack": "none",
    "low": "none",
    "burn_again": True,
    "four_burns": True,
    "starter": "lowest",
    "play_out": True,
}
_CLASSIC: dict[str, Value] = {
    **_RELATIVE,
    "starter": "face_up",
    "voluntary_pickup": True,
    "opening": "free",
    "face_up_pickup": True,
}

# docs/reference/shiesta.md credits the sources, and says where each preset departs from them.
PRESETS = {
    "shithead": Preset(_RELATIVE | {"glass": "7", "skip": "8"}, "Shithead, with glass sevens and skipping eights."),
    "palace": Preset(
        _RELATIVE | {"low": "9", "low_reverses": False, "burn_on_low": True, "voluntary_pickup": True},
        "Palace, in which a nine sends play lower and the pile may be taken by choice.",
    ),
    "karma": Preset(
        _RELATIVE | {"voluntary_pickup": True},
        "Karma with an ordinary deck: only twos, tens and fours of a kind are special.",
    ),
    "classic": Preset(_CLASSIC, "The main game at pagat.com: the lowest card face up opens, with any rank."),
    "vandtia": Preset(
        _RELATIVE | {"starter_tie": "lot", "stock_try": True},
        "Vändtia, from Sweden, in which a player may chance the top card of the stock.",
    ),
    "jokers": Preset(
        _CLASSIC | {"jokers": 2, "glass": "joker", "reverse": "joker"},
        "The classic game with two jokers, which only reverse play.",
    ),
}
