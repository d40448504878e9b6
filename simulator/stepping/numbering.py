"""What both environments share: a table's observations, actions and rewards."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numba import types

from simulator.compiler.compiling import Routine
from simulator.errors import BadInput, unknown
from simulator.games.encoding import Encoding
from simulator.games.game import Game
from simulator.inputs.options import Choice
from simulator.stepping.states import GameState, new_game

BY = Choice(words={"win": 0, "loss": 1}, default="win")


class Table(TypedDict, total=False):
    """As `new_game` takes them."""

    players: int | str | None
    decks: int | str | None
    rules: Mapping[str, Any] | Sequence[str] | None
    preset: str | Path | None
    strategies: Any


def first_state(game: str, table: Table) -> GameState:
    """Any game at this table, which is thereby checked."""
    for option in table:
        if option in ("seed", "deal"):
            raise BadInput(f"An environment takes no {option}. Give a seed to its `reset`.")
        if option not in Table.__annotations__:
            raise unknown("option", option, [*Table.__annotations__, "by"])
    return new_game(game, seed=0, **table)


def encoding_of(game: Game) -> Encoding:
    if game.encoding is None:
        raise BadInput(f"{game.name} has no environment, since it gives no `encoding`.")
    return game.encoding


def sizes_of(state: GameState) -> tuple[int, int]:
    """The length of an observation, and the number of actions."""
    values, actions = encoding_of(state.game).sizes(state.view_of(0))
    return int(values), int(actions)


def encode(state: GameState, seat: int, sizes: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """A seat's observation and its mask."""
    row, mask = np.zeros(sizes[0], np.float32), np.zeros(sizes[1], np.bool_)
    _encoder(state.game)(state._record, seat, row, mask)
    return row, mask


@functools.cache
def _encoder(game: Game) -> Routine:
    write_observation, write_mask = encoding_of(game).write_observation, encoding_of(game).write_mask

    def build() -> Callable[..., int]:
        def write_both(state: Any, seat: int, row: np.ndarray, mask: np.ndarray) -> int:
            write_observation(state, seat, row)
            write_mask(state, seat, mask)
            return 0

        return write_both

    return game.routine("encode", build, types.int64, types.float32[::1], types.boolean[::1])
