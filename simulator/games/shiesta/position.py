"""A Shiesta position written by hand, for testing one decision or for asking advice."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simulator.errors import BadInput
from simulator.games.game import new_state
from simulator.games.shiesta.deal import look_at_swap
from simulator.games.shiesta.engine import look_at_turn
from simulator.games.shiesta.game import GAME
from simulator.games.shiesta.notation import UNKNOWN, read_cards
from simulator.games.shiesta.position_state import Holding, lay_out_position
from simulator.games.shiesta.view import View
from simulator.games.table_config import DECKS, PLAYERS, make_config, read_preset, read_rules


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
    rules: Mapping[str, Any] | None = None,
    preset: str | None = None,
    seed: int = 0,
) -> View:
    """The view of seat 0, whose turn it is. The pile is written from the bottom up.

    `others` follow clockwise, and default to one player with three cards. Cards not named have left the game.
    A hidden card may be `?`, and five of them `?5`. They are then drawn by `seed` from the cards not named, and only
    those in `gone` are known to have left. With `swapping`, it is the view that the swap gets first.
    """
    holdings = [Holding(hand, face_up, face_down), *(others or [Holding("6 9 Q")])]
    chosen = read_preset(GAME, preset, Path()) | read_rules(GAME, rules)
    players = PLAYERS.read("players", len(holdings))
    config = make_config(GAME, players, None if decks is None else DECKS.read("decks", decks), chosen)
    if UNKNOWN in read_cards(pile):
        raise BadInput("There can be no ? in the pile, which you can see. Name each card.")
    state = new_state(GAME, config)
    lay_out_position(state, holdings, pile, stock, gone, swapping, seed, clockwise=clockwise)
    return look_at_swap(state) if swapping else look_at_turn(state)
