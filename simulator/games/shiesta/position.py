"""A Shiesta position written by hand, for testing one decision or for asking advice."""

from collections.abc import Mapping, Sequence

from simulator.errors import BadInput
from simulator.games.game import new_state
from simulator.games.shiesta.cards import review_legal
from simulator.games.shiesta.deal import look_at_swap
from simulator.games.shiesta.engine import look_at_turn
from simulator.games.shiesta.game import GAME
from simulator.games.shiesta.narration import UNKNOWN, read_cards
from simulator.games.shiesta.position_state import Holding, lay_out_position
from simulator.games.shiesta.view import View
from simulator.games.table_config import read_config


def position(
    hand: str = "",
    *,
    pile: str = "",
    face_up: str = "",
    face_down: str = "",
    others: Sequence[Holding] = (),
    stock: str = "",
    gone: str = "",
    clockwise: bool = True,
    swapping: bool = False,
    decks: int | None = None,
    rules: Mapping[str, object] | None = None,
    preset: str | None = None,
    seed: int = 0,
) -> View:
    """Return the view of seat 0, whose turn it is, in a position written as text such as "4 4 10 K".

    Cards not named have left the game. But a hidden card may be `?`, and five of them `?5`. They are then drawn from
    the cards not named, and only those in `gone` are known to have left.

    Args:
        hand: Your hand.
        pile: The pile, from the bottom up.
        face_up: Your face-up row.
        face_down: Your face-down row, in the order in which its cards are turned.
        others: The other players, clockwise. The default is one player with three cards.
        stock: The stock.
        gone: The cards known to have left the game.
        clockwise: Whether play goes clockwise.
        swapping: Whether to return the first view of the swap.
        decks: The number of decks. The default is the fewest that serve.
        rules: Rules that override the preset's, by name.
        preset: A preset's name, or a TOML file.
        seed: The seed of the hidden cards and of the view's random numbers.
    """
    holdings = [Holding(hand, face_up, face_down), *(others or [Holding("6 9 Q")])]
    config = read_config(GAME, len(holdings), decks, rules, preset)
    if UNKNOWN in read_cards(pile):
        raise BadInput("There can be no ? in the pile, which you can see. Name each card.")
    state = new_state(GAME, config)
    lay_out_position(state, holdings, pile, stock, gone, swapping, seed, clockwise=clockwise)
    if swapping:
        return look_at_swap(state)
    review_legal(state, 0)
    return look_at_turn(state)
