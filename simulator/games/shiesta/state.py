"""Everything on a Shiesta table, hidden or not. Only the engine reads all of it."""

from ctypes import Structure, c_bool, c_int8, c_int64

from simulator.kernel.bags import SLOTS, Bag
from simulator.kernel.match import MAX_DECKS, MAX_PLAYERS, Match

MAX_TABLE_SIZE = 10
MAX_JOKERS = 4
MAX_CARDS = (52 + MAX_JOKERS) * MAX_DECKS
SETS_OF_RANKS = 1 << 14

FREE_ROLES = ("wild", "glass", "burn", "attack")  # cheapest first
ROLES = ("wild", "attack", "burn", "glass", "low", "skip")
MARKS = ("reverse", "again")
RANK_SETS = (*(f"{name}_ranks" for name in (*ROLES, *MARKS)), "ranks", "free", "ranked", "normal")
NUMBERS = ("hand_size", "table_size", "max_turns", "jokers", "burn_up_to")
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
    "swap_seen",
    "skip_each",
    "low_on_any",
    "low_strict",
    "four_through_glass",
    "stock_try",
    "face_up_pickup",
    "hand_with_face_up",
)
# The options that are words, as flags.
CHOICES = {
    "lowest_starts": ("starter", "lowest"),
    "face_up_starts": ("starter", "face_up"),
    "free_opening": ("opening", "free"),
    "tie_by_lot": ("starter_tie", "lot"),
}

CLOCKWISE, ANTICLOCKWISE = 0, 1

# What `Centre.last_turn` holds outside play.
BEFORE_PLAY, DECIDED = 0, -1


class Rules(Structure):
    """The options, and the tables worked out from them."""

    _fields_ = [
        *[(name, c_int64) for name in (*ROLES, *MARKS)],  # the lowest rank of each, or 0
        *[(name, c_int64) for name in (*RANK_SETS, *NUMBERS, "decks", "cards", "hand_dealt")],
        ("reversing", c_int64),  # the set of ranks that turn play round
        ("with_effect", c_int64),  # the set of ranks that do more than become the top
        ("legal_on", c_int64 * SLOTS),  # by top
        ("cost", c_int64 * SLOTS),  # by rank: its place in cheap-first order
        ("deck", Bag),  # of all decks together
        *[(name, c_bool) for name in (*FLAGS, *CHOICES)],
        ("fresh_stock", c_int8 * MAX_CARDS),
    ]


class Lookups(Structure):
    """By set of ranks, without its two unused bits."""

    _fields_ = [("cheapest", c_int8 * SETS_OF_RANKS), ("dearest", c_int8 * SETS_OF_RANKS)]


class Player(Structure):
    """128 bytes, so that a seat's place is found by a shift."""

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
    _fields_ = [
        ("waiting", c_int64),  # the set of seats that have yet to choose a row
        ("changed", c_int64),  # the set of those who did not keep their cards as dealt
        ("places_left", c_int64),  # in the row of the seat that is choosing; 0 between seats
        ("dealt_hand", Bag),  # of that seat
        ("dealt_row", Bag),
    ]


class State(Structure):
    _fields_ = [
        ("match", Match),
        ("centre", Centre),
        ("swap", Swap),
        ("rules", Rules),
        ("players", Player * MAX_PLAYERS),
        ("stock", c_int8 * MAX_CARDS),  # unshuffled: each draw picks at random
        ("lookups", Lookups),
    ]
