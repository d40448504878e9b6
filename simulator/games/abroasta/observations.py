"""Abroasta's observations and action numbers. docs/reference/environments.md gives the layout."""

import math

import numpy as np

from simulator.games.abroasta.decisions import STEPS
from simulator.games.abroasta.ranks import KING
from simulator.games.abroasta.rules import MOST_POINTS
from simulator.games.abroasta.state import EYE, MAY_BUILD, ROUND_SCORE, State
from simulator.games.abroasta.view import WAIT, Reach, SlapView, View
from simulator.games.encoding import LARGEST_VALUE, Encoding
from simulator.jit.compiling import compiled
from simulator.kernel.bits import has_bit, how_many, index
from simulator.kernel.hooks import has_hook

_MOVES = KING + 1
_LARGEST_NORMAL = 10  # a standard normal number exceeds it less than once in 10^23 draws

# Where each part of an observation starts.
LEGAL, COPIES, LAID, WANTING, ACES = range(0, 5 * _MOVES, _MOVES)
ACES_LAID, FREE_PLACES, CLUB_FOURS = ACES + 4, ACES + 8, ACES + 12
CLUB_FOURS_LAID, MUST_MOVE, IS_SLAP, ROUND, SEATS = range(CLUB_FOURS + 1, CLUB_FOURS + 6)
TOTALS, HAND_SIZES, PILES = range(3)  # each has a value for every seat

# A reach is 2 * move + pile. The slap's piles follow these.
WAITING, FIRST_SLAP = 2 * _MOVES, 2 * _MOVES + 1


@compiled
def sizes(view: View | SlapView) -> tuple[int, int]:
    """Return an observation's length and the number of actions."""
    return SEATS + 3 * view.players, FIRST_SLAP + view.players


@compiled
def observe_race(view: View, row: np.ndarray) -> None:
    """Write the observation of a view of the race into a row of zeros."""
    _observe_round(view, row)
    for move in range(_MOVES):
        row[index(LEGAL + move)] = has_bit(view.legal, move)
        row[index(COPIES + move)] = view.copies(move)
        row[index(LAID + move)] = view.laid(move)
        row[index(WANTING + move)] = how_many(view.wanting(move))
    for suit in range(4):
        row[index(ACES + suit)] = view.aces(suit)
        row[index(ACES_LAID + suit)] = view.aces_laid(suit)
        row[index(FREE_PLACES + suit)] = view.free_places(suit)
    row[CLUB_FOURS], row[CLUB_FOURS_LAID], row[MUST_MOVE] = view.club_fours, view.club_fours_laid, view.must_move
    for distance in range(view.players):
        row[_place(view, HAND_SIZES, distance)] = view.hand_size((view.seat + distance) % view.players)
    for pile in range(view.piles):
        row[_place(view, PILES, pile)] = view.pile_size(pile)


@compiled
def observe_slap(view: SlapView, row: np.ndarray) -> None:
    """Write the observation of a view of the slap into a row of zeros."""
    _observe_round(view, row)
    row[IS_SLAP] = 1
    for pile in range(view.piles):
        row[_place(view, PILES, pile)] = min(view.looks(pile), LARGEST_VALUE)


@compiled
def _observe_round(view: View | SlapView, row: np.ndarray) -> None:
    row[ROUND] = view.round
    for distance in range(view.players):
        row[_place(view, TOTALS, distance)] = max(0, view.total((view.seat + distance) % view.players))


@compiled
def _place(view: View | SlapView, part: int, number: int) -> int:
    return index(SEATS + part * view.players + number)


def upper_bounds(state: State) -> np.ndarray:
    """Return the most that each value of an observation can be at this table."""
    rules, players, decks = state.rules, state.match.players, state.rules.decks
    hand = math.ceil(rules.dealt / players)
    pile = KING * (1 + 4 * decks - players)  # only the aces without a starter place can go on a king
    pile = rules.dealt if has_hook(state, MAY_BUILD) else pile
    eye = max(seat.agent.traits[EYE] for seat in state.match.seats[:players])
    looks = min(pile * math.exp(eye * _LARGEST_NORMAL), LARGEST_VALUE)
    total = rules.target - 1 + (MOST_POINTS if has_hook(state, ROUND_SCORE) else pile + rules.penalty * decks)

    bounds = np.ones(SEATS + 3 * players)
    bounds[COPIES:LAID] = min(4 * decks, hand)
    bounds[LAID:WANTING] = 4 * decks
    bounds[WANTING:ACES] = players
    bounds[ACES:ACES_LAID] = bounds[CLUB_FOURS] = min(decks, hand)
    bounds[ACES_LAID:FREE_PLACES] = bounds[CLUB_FOURS_LAID] = decks
    bounds[FREE_PLACES:CLUB_FOURS] = [len(range(suit, players, 4)) for suit in range(4)]
    bounds[ROUND] = rules.max_rounds if has_hook(state, ROUND_SCORE) else rules.target  # every seat scores each round
    bounds[SEATS:] = np.repeat([total, hand, looks], players)
    return bounds


@compiled
def reach_of(action: int) -> Reach:
    """Return the move that the number `action` stands for in the race."""
    return WAIT if action == WAITING else Reach(int(action) // 2, int(action) % 2)


@compiled
def slap_of(action: int) -> int:
    """Return the pile that the number `action` stands for in the slap."""
    return int(action) - FIRST_SLAP


ENCODING = Encoding(
    STEPS,
    sizes=sizes,
    observe={"reach": observe_race, "slap": observe_slap},
    move_of={"reach": reach_of, "slap": slap_of},
    upper_bounds=upper_bounds,
)
observation, action_mask = ENCODING.observation, ENCODING.action_mask
