"""Everything on a Shiesta table, hidden or not. Only the engine reads all of it."""

from ctypes import Structure, c_bool, c_int8, c_int64

from simulator.kernel.bags import Bag
from simulator.kernel.match import MAX_DECKS, MAX_PLAYERS, Match

MAX_TABLE_SIZE = 10
RANK_SETS = 1 << 13

ROLES = ("wild", "attack", "burn", "glass", "low", "skip")
SIZES = ("hand_size", "table_size", "max_turns")
FLAGS = (
    "swap",
    "equal",
    "low_reverses",
    "burn_on_low",
    "attack_skips",
    "special_lead",
    "burn_again",
    "four_burns",
    "voluntary_pickup",
    "play_out",
)

CLOCKWISE, ANTICLOCKWISE = 0, 1


class Rules(Structure):
    """The options, and the tables worked out from them, so that a house rule costs nothing a turn."""

    _fields_ = [
        *[(name, c_int64) for name in (*ROLES, *SIZES, "decks", "hand_dealt")],
        ("free", c_int64),  # these three are sets of ranks
        ("ranked", c_int64),
        ("normal", c_int64),
        ("reversing", c_int64),  # the rank that turns play round, if any
        ("burning_run", c_int64),  # so many of a rank on top burn the pile
        ("legal_on", c_int64 * 16),  # by top
        ("cost", c_int64 * 16),  # by rank: its place in cheap-first order
        *[(name, c_bool) for name in (*FLAGS, "lowest_starts")],
        ("cheapest", c_int8 * RANK_SETS),  # by set of ranks, without its two unused bits
        ("dearest", c_int8 * RANK_SETS),
        ("fresh_stock", c_int8 * (52 * MAX_DECKS)),
    ]


class Player(Structure):
    _fields_ = [
        ("hand", Bag),
        ("face_up", Bag),
        ("seen", Bag),  # cards that all saw enter the hand, and that have not been laid since
        ("face_down", c_int8 * 16),
        ("face_down_size", c_int64),
        ("zone_ranks", c_int64),  # the set of ranks in the zone played from; none means playing blind
        ("has_hand", c_int64),
        ("neighbour", c_int64 * 2),  # by direction: the nearest seat that is still in
        ("chosen", Bag),  # the new face-up row, hidden until all have swapped
        ("padding", c_int64),  # 128 bytes, so that a seat's place is found by a shift
    ]


class Centre(Structure):
    """The middle of the table, and whose turn it is."""

    _fields_ = [
        ("pile", Bag),
        ("gone", Bag),
        ("top", c_int64),
        ("allowed", c_int64),  # the ranks that may be laid now
        ("run_rank", c_int64),  # the pile's uppermost card, even if it is glass
        ("run", c_int64),  # how many of that rank lie together on top; 0 only for an empty pile
        ("seat", c_int64),
        ("direction", c_int64),
        ("turn", c_int64),
        ("still_in", c_int64),
        ("stock_size", c_int64),
    ]


class State(Structure):
    _fields_ = [
        ("match", Match),
        ("centre", Centre),
        ("players", Player * MAX_PLAYERS),
        ("stock", c_int8 * (52 * MAX_DECKS)),  # unshuffled: each draw picks at random
        ("dealt_hand", Bag),  # of the player who is swapping
        ("is_imagined", c_int64),
        ("rules", Rules),
    ]
