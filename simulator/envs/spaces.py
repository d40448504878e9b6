"""What the environments share: their options, seed, observation space, action space and rewards."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numba import types

from simulator.envs.states import GameState, new_game
from simulator.errors import BadInput, quoted, unknown
from simulator.games.encoding import LARGEST_VALUE, Encoding
from simulator.games.game import Game
from simulator.jit.compiling import Routine, compiled
from simulator.kernel.bits import each, how_many, index
from simulator.kernel.match import Match, winners_and_losers


class GameOptions(TypedDict, total=False):
    """The keywords of `new_game` that describe a table."""

    players: int | str | None
    decks: int | str | None
    rules: Mapping[str, Any] | Sequence[str] | None
    preset: str | Path | None
    strategies: Any


def initial_state(game: str, table: GameOptions, others: Sequence[str] = ()) -> GameState:
    """Check the options, and return a game at that table. An error also suggests the caller's options, `others`."""
    for option in table:
        if option in ("seed", "deal"):
            raise BadInput(f"An environment takes no {option}. Give a seed to its `reset`.")
        if option not in GameOptions.__annotations__:
            raise unknown("option", option, [*GameOptions.__annotations__, "by", *others])
    return new_game(game, seed=0, **table)


def encoding_of(game: Game) -> Encoding:
    """Return the game's encoding, or raise BadInput if it has none."""
    if game.encoding is None:
        raise BadInput(f"{game.name} has no environment, since it gives no `encoding`.")
    return game.encoding


def space_sizes(state: GameState) -> tuple[int, int]:
    """Return the length of an observation, and the number of actions."""
    values, actions = encoding_of(state.game).sizes(state.view_of(0))
    return int(values), int(actions)


def upper_bounds_of(state: GameState) -> np.ndarray:
    """Return the upper bound of each value of an observation. None is below 1, since scaling divides by it."""
    declare, (values, _) = encoding_of(state.game).upper_bounds, space_sizes(state)
    bounds = np.asarray(declare(state.record) if declare else [LARGEST_VALUE] * values, np.float32)
    if bounds.shape != (values,) or not (bounds >= 0).all():
        raise BadInput(
            f"The upper_bounds of {state.game.name} must give a number from 0 up for each of an observation's "
            f"{values} values, and give {quoted(bounds.tolist())}."
        )
    return bounds.clip(1, LARGEST_VALUE)


@compiled
def write_rewards(match: Match, by_loss: int, rewards: np.ndarray) -> None:
    """Write each seat's reward for a game that has ended into a row of zeros."""
    winners, losers = winners_and_losers(match, match.length)
    if by_loss and not losers:  # it was truncated: all get the worst reward, as they do by win, so stalling never pays
        for seat in range(match.players):
            rewards[index(seat)] = -1.0
    sharing, whole = (losers, -1.0) if by_loss else (winners, 1.0)
    for seat in each(sharing):
        rewards[seat] = whole / how_many(sharing)


def encode(state: GameState, seat: int, sizes: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return a seat's observation and action mask, given their `sizes`."""
    row, mask = np.zeros(sizes[0], np.float32), np.zeros(sizes[1], np.bool_)
    _encoder(state.game)(state.record, seat, row, mask)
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


class EnvironmentSeed:
    """An environment's seed, which passes to its copies only if the user gave it.

    Learners make their parallel environments by copying, pickling or forking one, and those must not deal alike.
    """

    def __init__(self, seed: int | None = None, *, was_drawn: bool = False) -> None:
        self._seed = seed
        self._drawn_in = os.getpid() if was_drawn else None

    @property
    def value(self) -> int | None:
        """The seed to go on dealing from, or None if a new one is to be drawn."""
        return self._seed if self._drawn_in in (None, os.getpid()) else None

    def __reduce__(self) -> tuple[Any, ...]:
        return EnvironmentSeed, (self._seed if self._drawn_in is None else None,)
