"""The records of a Shiesta state, hidden cards included. Strategies see it only through a view."""

from ctypes import Structure, c_bool, c_int8, c_int64

from simulator.games.shiesta.rules import CHOICES, FLAGS, MARKS, MAX_JOKERS, NUMBERS, RANK_SETS, ROLES
from simulator.kernel.bags import SLOTS, Bag
from simulator.kernel.match import MAX_DECKS, MAX_PLAYERS, Match

MAX_CARDS = (52 + MAX_JOKERS) * MAX_DECKS
SETS_OF_RANKS = 1 << 14

CLOCKWISE, ANTICLOCKWISE = 0, 1

# The values of `Centre.last_turn` before play begins and once the game is decided.
BEFORE_PLAY, DECIDED = 0, -1


class Rules(Structure):
    """The options, and the sets and lookup tables that are derived from them."""

    _fields_ = [
        *[(name, c_int64) for name in (*ROLES, *MARKS)],  # the lowest rank of each, or 0
        *[(name, c_int64) for name in (*RANK_SETS, *NUMBERS, "decks", "cards", "hand_dealt")],
        ("reversing", c_int64),  # the set of ranks that reverse the direction of play
        ("with_effect", c_int64),  # the set of ranks that do more than become the top
        ("legal_on", c_int64 * SLOTS),  # by top
        ("cost", c_int64 * SLOTS),  # by rank: its place in cheap-first order
        ("deck", Bag),  # of all decks together
        *[(name, c_bool) for name in (*FLAGS, *CHOICES)],
        ("fresh_stock", c_int8 * MAX_CARDS),
    ]


class Lookups(Structure):
    """The cheapest and the dearest of each set of ranks, indexed by the set without its two unused bits."""

    _fields_ = [("cheapest", c_int8 * SETS_OF_RANKS), ("dearest", c_int8 * SETS_OF_RANKS)]


class Player(Structure):
    """One seat's cards. It is padded to 128 bytes, so that a seat's offset is a shift."""

    _fields_ = [
        ("hand", Bag),
        ("face_up", Bag),
        ("seen", Bag),  # cards that all saw enter the hand, and that have not been laid since
        ("face_down", c_int8 * 16),
        ("face_down_size", c_int64),
        ("zones", c_int64),  # see cards.py
        ("neighbour", c_int64 * 2),  # by direction: the nearest seat that is still in
        ("row", Bag),  # before play, the true row, which `face_up` shows only once all have swapped
        ("unknown_in_hand", c_int64),  # while determinizing, the cards that the hand lacks
        ("padding", c_int64),
    ]


class Centre(Structure):
    """The middle of the table, and how far play has come."""

    _fields_ = [
        ("pile", Bag),
        ("gone", Bag),
        ("top", c_int64),
        ("allowed", c_int64),  # the ranks that may be laid now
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
        ("padding", c_int64 * 6),  # so that no bag lies across two cache lines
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
