"""The records of an Abroasta state, hidden cards included. Strategies see it only through a view."""

from ctypes import Structure, c_bool, c_double, c_int8, c_int16, c_int32, c_int64

from simulator.games.abroasta.ranks import KING
from simulator.jit.compiling import compiled
from simulator.kernel.bits import index
from simulator.kernel.hooks import has_hook
from simulator.kernel.match import MAX_DECKS, MAX_PLAYERS, Match

# Suits matter only for aces and the 4 of clubs. A card type is a rank, from 1 to 13, or one of these.
CLUB_FOUR = 14
FIRST_ACE = 16  # plus the suit
CARD_TYPES = 20

# The indexes of a player's traits.
REACTION, EYE = 0, 1

# The decisions, each of which is also a phase of a round.
REACH, SLAP = 0, 1
BETWEEN_ROUNDS = 2

MAY_BUILD, ROUND_SCORE = range(2)  # the hooks


class Rules(Structure):
    """The options, and the deck that follows from them."""

    _fields_ = [
        ("target", c_int64),
        ("penalty", c_int64),
        ("reaction_floor", c_double),
        ("decks", c_int64),
        ("dealt", c_int64),  # cards in each round
        ("max_rounds", c_int64),  # only the hook round_score can make a game last so long
        ("sets_aside", c_bool),
        ("fresh_deck", c_int8 * (52 * MAX_DECKS)),
    ]


class Player(Structure):
    """One seat's hand, and the action that it has under way."""

    _fields_ = [
        ("count", c_int32 * CARD_TYPES),
        ("size", c_int32),
        ("ace_suits", c_int32),  # the set of suits in which an ace is held
        ("moves", c_int64),  # the set of moves that the hand could make, if the piles wanted them
        ("reach", c_int64),  # the move under way
        ("reach_pile", c_int64),  # SMALLEST or LARGEST; in the slap, the pile aimed at
        ("lands_at", c_int64),  # a timestamp: see timeline.py
        ("next_action", c_double),  # the seconds that the next action will take
    ]


class Centre(Structure):
    """The piles and the starter places of one round."""

    _fields_ = [
        ("round", c_int64),
        ("piles", c_int64),
        ("wanted", c_int64),  # the set of moves that some pile takes, and OPEN
        ("free_suits", c_int64),  # the set of suits with a free place
        ("free_places", c_int64 * 4),
        ("wanting", c_int64 * 14),  # by rank: the set of piles that take it
        ("laid", c_int32 * CARD_TYPES),
        ("pile_size", c_int64 * MAX_PLAYERS),
    ]


class PerceivedPiles(Structure):
    """The free piles as the player who is aiming sees them, in an order that gives nothing away."""

    _fields_ = [("piles", c_int64), ("pile", c_int64 * MAX_PLAYERS), ("looks", c_double * MAX_PLAYERS)]


class Progress(Structure):
    """How far the round has come."""

    _fields_ = [
        ("phase", c_int64),
        ("to_ask", c_int64),  # the set of seats that decide before the next hand lands
        ("reaching", c_int64),  # the set of seats whose reach is under way
        ("must_move", c_int64),
        ("finisher", c_int64),
        ("free_piles", c_int64),  # in the slap, the set of piles not yet taken
    ]


class ByHooks(Structure):
    """What is kept only at a table with hooks."""

    _fields_ = [
        ("pile_top", c_int8 * MAX_PLAYERS),  # under may_build, where a pile's size does not tell it
        ("takes", c_int16 * MAX_PLAYERS),  # under may_build, by pile: the set of ranks that it takes
        ("points", c_int16 * MAX_PLAYERS),  # under round_score, by seat: those of the last round
    ]


class State(Structure):
    """A whole game of Abroasta at one moment."""

    _fields_ = [
        ("match", Match),
        ("progress", Progress),
        ("clock", c_double),  # seconds into the race or the slap
        ("centre", Centre),
        ("perceived", PerceivedPiles),
        ("rules", Rules),
        ("players", Player * MAX_PLAYERS),
        ("deck", c_int8 * (52 * MAX_DECKS)),
        ("by_hooks", ByHooks),
    ]


@compiled
def top_of(state: State, pile: int) -> int:
    """Return the rank on top of a pile."""
    if has_hook(state, MAY_BUILD):
        return state.by_hooks.pile_top[index(pile)]
    return (state.centre.pile_size[index(pile)] - 1) % KING + 1
