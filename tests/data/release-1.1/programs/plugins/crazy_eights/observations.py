"""The game in numbers, for the environments. Actions 0 to 51 lay a card, and 52 to 55 name a suit."""

import numpy as np

from crazy_eights.engine import STEPS
from crazy_eights.state import View
from simulator.games import Encoding, compiled, each

HAND, PILE, TOP, SUIT, IS_NAMING, STOCK_SIZE, HAND_SIZES = 0, 52, 104, 117, 121, 122, 123


@compiled
def sizes(view: View) -> tuple[int, int]:
    return HAND_SIZES + view.players, 52 + 4


@compiled
def observe(view: View, row: np.ndarray) -> None:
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
    observe(view, row)
    row[IS_NAMING] = 1


@compiled
def card_of(action: int) -> int:
    return action


@compiled
def suit_of(action: int) -> int:
    return action - 52


ENCODING = Encoding(
    STEPS, sizes=sizes, observe={"lay": observe, "suit": observe_naming}, move_of={"lay": card_of, "suit": suit_of}
)
