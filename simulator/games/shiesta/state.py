"""The records of a Shiesta state, hidden cards included, and their initialisation.

Strategies see a state only through a view.
"""

import functools
from ctypes import Structure, c_bool, c_int8, c_int32, c_int64

import numpy as np

from simulator.games.game import TableConfig
from simulator.games.shiesta.ranks import JOKER, NO_RANK, SUITED_RANKS, ranks_named
from simulator.games.shiesta.rules import (
    CHOICES,
    FLAGS,
    FREE_ROLES,
    MARKS,
    MAX_JOKERS,
    NUMBERS,
    OPTIONS,
    RANK_SETS,
    ROLES,
    full_deal,
    one_deck,
)
from simulator.kernel.bags import SLOTS, Bag
from simulator.kernel.bits import above, below, each, has, lowest, only
from simulator.kernel.match import MAX_DECKS, MAX_PLAYERS, Match

MAX_CARDS = (52 + MAX_JOKERS) * MAX_DECKS
SETS_OF_RANKS = 1 << 14

CLOCKWISE, ANTICLOCKWISE = 0, 1

MAY_LAY, AFTER_LAY, AFTER_PICK_UP, STARTER = range(4)  # the hooks

# The values of `Centre.last_turn` before play begins and once the game is decided.
BEFORE_PLAY, DECIDED = 0, -1


class Rules(Structure):
    """The options, and the sets and lookup tables that are derived from them."""

    _fields_ = [
        *[(name, c_int64) for name in (*ROLES, *MARKS)],  # the lowest rank of each, or 0
        *[(name, c_int64) for name in (*RANK_SETS, *NUMBERS, "decks", "cards", "hand_dealt")],
        ("reversing", c_int64),  # the set of ranks that reverse the direction of play
        ("legal_on", c_int64 * SLOTS),  # by top
        ("cost", c_int64 * SLOTS),  # by rank: its place in cheap-first order
        ("deck", Bag),  # of all decks together
        *[(name, c_bool) for name in (*FLAGS, *CHOICES)],
        ("has_special_legality", c_bool),  # whether more than the top may decide, so that other tables test one flag
        ("fresh_stock", c_int8 * MAX_CARDS),
        ("padding", c_int64),  # so that no player's bag lies across two cache lines
    ]


class Lookups(Structure):
    """The cheapest and the dearest of each set of ranks, indexed by the set without its two unused bits."""

    _fields_ = [("cheapest", c_int8 * SETS_OF_RANKS), ("dearest", c_int8 * SETS_OF_RANKS)]


class Player(Structure):
    """One seat's cards. It has 128 bytes, so that a seat's offset is a shift."""

    _fields_ = [
        ("hand", Bag),
        ("face_up", Bag),
        ("seen", Bag),  # cards that all saw enter the hand, and that have not been laid since
        ("face_down", c_int8 * 12),
        ("unknown_in_hand", c_int32),  # while determinizing, the cards that the hand lacks
        ("face_down_size", c_int64),
        ("zones", c_int64),  # see cards.py
        ("neighbour", c_int64 * 2),  # by direction: the nearest seat that is still in
        ("row", Bag),  # before play, the true row, which `face_up` shows only once all have swapped
        ("ruled_out", Bag),  # see inference.py
    ]


class Centre(Structure):
    """The middle of the table, and how far play has come."""

    _fields_ = [
        ("pile", Bag),
        ("gone", Bag),
        ("top", c_int64),
        ("allowed", c_int64),  # the ranks that the options allow on the pile now
        ("run_rank", c_int64),  # the pile's uppermost card, even if it is glass
        ("run", c_int64),  # how many of that rank lie together on top; 0 only for an empty pile
        ("run_of_top", c_int64),  # the same for `top`, passing over glass; kept only under four_through_glass
        ("direction", c_int64),
        ("following", c_int64),  # the seat after the one whose turn it is: found early, so that no branch waits for it
        ("turn", c_int64),
        ("last_turn", c_int64),  # play stops after it
        ("turn_limit", c_int64),  # what `last_turn` is during play
        ("forced_turn", c_int64),  # 1 if the opening is forced, and otherwise 0
        ("still_in", c_int64),
        ("stock_size", c_int64),
        ("unknown_in_pile", c_int64),  # in a typed position, the cards that `pile` lacks until it is determinized
        ("legal", c_int64),  # kept only under the hook may_lay: the ranks that it lets the seat to move lay
        ("cards_moved", c_int64),  # whether the hook that is running has moved cards into or out of a hand
        ("attack_size", c_int64),  # kept only under the hook after_pick_up: the cards that the last victim took
        ("padding", c_int64 * 3),  # so that no bag lies across two cache lines
    ]


class Swap(Structure):
    """The progress of the swap."""

    _fields_ = [
        ("waiting", c_int64),  # the set of seats that have yet to choose a row
        ("changed", c_int64),  # the set of those who did not keep their cards as dealt
        ("places_left", c_int64),  # in the row of the seat that is choosing; 0 between seats
        ("dealt_hand", Bag),  # of that seat
        ("dealt_row", Bag),
    ]


class State(Structure):
    """A whole game of Shiesta at one moment."""

    _fields_ = [
        ("match", Match),
        ("centre", Centre),
        ("swap", Swap),
        ("rules", Rules),
        ("players", Player * MAX_PLAYERS),
        ("stock", c_int8 * MAX_CARDS),  # unshuffled: each draw picks at random
        ("lookups", Lookups),
    ]


def lay_out(state: State, config: TableConfig) -> None:
    """Write a table config into a fresh state."""
    rules = state.rules
    for name in (*NUMBERS, *FLAGS):
        setattr(rules, name, OPTIONS[name].encode(config.rules[name]))
    for flag, (name, word) in CHOICES.items():
        setattr(rules, flag, config.rules[name] == word)
    rules.has_special_legality = not rules.special_lead or config.custom is not None
    _write_deck(rules, config)
    _write_roles(rules, config)
    for top in (NO_RANK, *each(rules.ranks)):
        rules.legal_on[top] = _legal_on(rules, top)
    _write_costs(rules, state.lookups)


def _write_deck(rules: Rules, config: TableConfig) -> None:
    counts = one_deck(config.rules)
    deck = [rank for copy in range(4) for rank, count in counts.items() if copy < count]
    rules.decks, rules.cards, rules.ranks = config.decks, len(deck) * config.decks, sum(map(only, counts))
    rules.hand_dealt = rules.hand_size - (full_deal(config.players, config.rules) > rules.cards)
    rules.fresh_stock[: rules.cards] = deck * config.decks
    for rank, count in counts.items():
        rules.deck.count[rank] = count * config.decks


def _write_roles(rules: Rules, config: TableConfig) -> None:
    named = {name: sum(map(only, ranks_named(config.rules[name]))) for name in (*ROLES, *MARKS)}
    if not any(has(named[role], JOKER) for role in FREE_ROLES):
        named["wild"] |= only(JOKER)
    for name, ranks in named.items():
        setattr(rules, f"{name}_ranks", ranks & rules.ranks)
        setattr(rules, name, lowest(ranks & rules.ranks) if ranks & rules.ranks else NO_RANK)
    rules.free = rules.wild_ranks | rules.glass_ranks | rules.burn_ranks | rules.attack_ranks
    rules.ranked = rules.ranks & ~rules.free
    rules.normal = rules.ranked & ~rules.low_ranks
    rules.reversing = rules.reverse_ranks | (rules.low_ranks if rules.low_reverses else 0)


def _legal_on(rules: Rules, top: int) -> int:
    if top == NO_RANK or has(rules.wild_ranks, top):
        return rules.ranks
    is_low = has(rules.low_ranks, top)
    ranked = below(rules.ranked, top + (not rules.low_strict)) if is_low else above(rules.ranked, top - rules.equal)
    may_burn = (rules.burn_on_low or not is_low) and not (has(rules.ranked, top) and top > rules.burn_up_to)
    free = rules.free if may_burn else rules.free & ~rules.burn_ranks
    return free | ranked | (rules.low_ranks if rules.low_on_any else 0)


def _write_costs(rules: Rules, lookups: Lookups) -> None:
    """Write the cheap-first order. Ranks that the deck lacks count as ranked, so costs agree between tables."""
    free = [rank for role in FREE_ROLES for rank in each(getattr(rules, f"{role}_ranks"))]
    cheap_first = (*(rank for rank in SUITED_RANKS if rank not in free), *free)
    for place, rank in enumerate(cheap_first):
        rules.cost[rank] = place
    np.frombuffer(lookups.cheapest, np.int8)[:] = _first_of_each_set(cheap_first)
    np.frombuffer(lookups.dearest, np.int8)[:] = _first_of_each_set(cheap_first[::-1])


@functools.lru_cache(maxsize=64)
def _first_of_each_set(order: tuple[int, ...]) -> np.ndarray:
    sets = np.arange(SETS_OF_RANKS) << SUITED_RANKS[0]
    first = np.zeros(SETS_OF_RANKS, np.int8)
    for rank in reversed(order):
        first[sets & 1 << rank != 0] = rank
    return first
