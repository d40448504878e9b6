"""Observations and action numbers, for the environments. Actions 0 to 51 lay a card, and 52 to 55 name a suit."""

import numpy as np

from crazy_eights.engine import STEPS
from crazy_eights.state import State, View
from simulator.games import Encoding, compiled, each

HAND, PILE, TOP, SUIT, IS_NAMING, STOCK_SIZE, HAND_SIZES = 0, 52, 104, 117, 121, 122, 123


@compiled
def sizes(view: View) -> tuple[int, int]:
    """Return an observation's length and the number of actions."""
    return HAND_SIZES + view.players, 52 + 4


@compiled
def observe(view: View, row: np.ndarray) -> None:
    """Write a view's observation into a row of zeros."""
    for card in each(view.hand):
        row[HAND + card] = 1
    for card in each(view.pile):
        row[PILE + card] = 1
    row[TOP + view.top % 13] = row[SUIT + view.suit] = 1
    row[STOCK_SIZE] = view.stock_size
    for distance in range(view.players):
        row[HAND_SIZES + distance] = view.hand_size((view.seat + distance) % view.players)


@compiled
def observe_naming(view: View, row: np.ndarray) -> None:
    """Write the observation of a seat that is to name a suit."""
    observe(view, row)
    row[IS_NAMING] = 1


def upper_bounds(state: State) -> list[int]:
    """Return the most that each value of an observation can be. All before STOCK_SIZE are flags."""
    players = state.match.players
    stock = 52 - 1 - players * state.hand_size
    hand = 52 - players  # the pile has the card turned up, and each other seat holds a card or has laid one
    return [1] * STOCK_SIZE + [stock] + [hand] * players


@compiled
def card_of(action: int) -> int:
    """Return the card that an action lays."""
    return action


@compiled
def suit_of(action: int) -> int:
    """Return the suit that an action names."""
    return action - 52


ENCODING = Encoding(
    STEPS,
    sizes=sizes,
    observe={"lay": observe, "suit": observe_naming},
    move_of={"lay": card_of, "suit": suit_of},
    upper_bounds=upper_bounds,
)
