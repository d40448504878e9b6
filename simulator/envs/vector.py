"""Many games, stepped together in one call of machine code."""

import copy
import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
from numba import types
from numpy import ndarray
from numpy.typing import ArrayLike

from simulator.envs.spaces import (
    BY,
    EnvironmentSeed,
    GameOptions,
    encoding_of,
    initial_state,
    space_sizes,
    upper_bounds_of,
    write_rewards,
)
from simulator.envs.states import GameState
from simulator.errors import BadInput
from simulator.games.game import Game, steps_of
from simulator.inputs.options import Whole, read_seed
from simulator.jit.compiling import Routine
from simulator.jit.records import record_at
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import OVER, UNDEALT, UNFINISHED, start_streams
from simulator.kernel.states import copy_state

SIZE = Whole(low=1, high=16_384, default=None)
_MOST_EMPTY_DEALS = 1_000  # in a row, of those that end before anyone has decided anything


class Batch(NamedTuple):
    """The result of a step, with a row for each game. A game that ends is at once replaced by the next.

    Attributes:
        seats: The seat that is to act.
        observations: What that seat knows.
        masks: Its legal actions.
        rewards: Each seat's reward for the game that ended, or 0 unless `done`.
        done: Whether the step ended a game. The first three arrays then describe the next one.
    """

    seats: ndarray
    observations: ndarray
    masks: ndarray
    rewards: ndarray
    done: ndarray


def vector_env(game: str, size: int, *, by: str = "win", **table: Unpack[GameOptions]) -> "VectorEnvironment":
    """Return an environment that steps many games together. docs/reference/environments.md describes it.

    Args:
        game: The game's name.
        size: The number of games, at most 16,384.
        by: The reward at the end of a game: the seat's share of the "win", or minus its share of the "loss".
        **table: `players`, `decks`, `rules`, `preset` and `strategies`, as `new_game` takes them.
    """
    return VectorEnvironment(initial_state(game, table), int(SIZE.read("size", size)), BY.read("by", by) == "loss")


class VectorEnvironment:
    """Games that are stepped together. Row `i`, from 0, plays the deals `i + 1`, `i + 1 + size` and so on.

    Attributes:
        size: The number of games.
        players: The number of seats in each.
        observation_size: The length of an observation.
        observation_high: The upper bound of each of its values.
        actions: The number of actions.
        seed: The seed of the deals, or None before the first `reset`.
        truncated: Which games the last step ended at the limit on length.
        final_observations: Where the last step ended a game, what the seat that acted saw at the end. Elsewhere 0.
    """

    def __init__(self, first: GameState, size: int, by_loss: bool) -> None:
        self.size, self.players = size, first.players
        self.observation_size, self.actions = space_sizes(first)
        self.observation_high = upper_bounds_of(first)
        self.truncated = np.zeros(size, np.bool_)
        self.final_observations = np.zeros((size, self.observation_size), np.float32)
        self.seed: int | None = None
        self._reset_seed = EnvironmentSeed()
        self._first, self._by_loss = first, by_loss
        self._deals = np.zeros(size, np.int64)
        self._masks: ndarray | None = None
        self._stride = ctypes.sizeof(first.record)
        self._memory = np.zeros(size * self._stride, np.uint8)
        for row in range(size):
            copy_state(self._record(row), first.record)

    @property
    def deals(self) -> ndarray:
        """The deal that each row is playing, as `new_game` and `replay` count them."""
        return self._deals.copy()

    def reset(self, seed: int | None = None) -> Batch:
        """Deal a game in each row, and return the first batch.

        A `seed` starts that seed's deals. By default each row goes on to its next deal, or at first a seed is drawn.
        """
        if seed is not None or self._reset_seed.value is None:
            self.seed = read_seed(seed)
            self._reset_seed, self._key = EnvironmentSeed(self.seed, was_drawn=seed is None), key_of(self.seed)
            self._deals[:] = np.arange(1, self.size + 1) - self.size
        for row in range(self.size):
            self._record(row).match.decision = UNDEALT
        return self._step(np.zeros(self.size, np.int64))

    def step(self, actions: ArrayLike) -> Batch:
        """Take one of the `actions` in each game, and return the next batch.

        If any is illegal, BadInput is raised and no game changes.
        """
        if self._masks is None:
            raise BadInput("No game is under way. Call `reset`.")
        numbers = np.asarray(actions)
        if numbers.shape != (self.size,) or numbers.dtype.kind not in "iu":
            raise BadInput(f"step takes {self.size} whole numbers, not {numbers.dtype} of shape {numbers.shape}.")
        within = np.clip(numbers.astype(np.int64), 0, self.actions - 1)
        is_legal = self._masks[np.arange(self.size), within] & (within == numbers)
        if not is_legal.all():
            row = int(is_legal.argmin())
            legal = np.flatnonzero(self._masks[row]).tolist()
            raise BadInput(f"The action {numbers[row]} is illegal in row {row}. Legal are: {legal}.")
        return self._step(within)

    def __copy__(self) -> Self:
        """Return an independent copy, since two that shared their games would each spoil the other's."""
        return copy.deepcopy(self)

    def _record(self, row: int) -> Any:
        return self._first.game.state.from_buffer(self._memory.data, row * self._stride)

    def _step(self, actions: ndarray) -> Batch:
        batch = Batch(
            np.zeros(self.size, np.int64),
            np.zeros((self.size, self.observation_size), np.float32),
            np.zeros((self.size, self.actions), np.bool_),
            np.zeros((self.size, self.players), np.float32),
            np.zeros(self.size, np.bool_),
        )
        self.truncated = np.zeros(self.size, np.bool_)
        self.final_observations = np.zeros((self.size, self.observation_size), np.float32)
        self._masks = None
        numbers = self._memory.ctypes.data, self._stride, self._key, int(self._by_loss)
        arrays = self._deals, actions, *batch, self.truncated, self.final_observations
        if not _stepper(self._first.game)(self._record(0), *numbers, *arrays):
            raise BadInput("At this table, games end before anyone has a decision to make.")
        self._masks = batch.masks.copy()
        return batch


@functools.cache
def _stepper(game: Game) -> Routine:
    """Return the machine code that steps every row. It returns 0 if deal after deal ends without a decision."""
    steps, encoding = steps_of(game), encoding_of(game)
    reset, advance, apply = steps.reset, steps.advance, steps.apply
    store_move, write_observation, write_mask = encoding.store_move, encoding.write_observation, encoding.write_mask

    def build() -> Callable[..., int]:
        def step_all(
            example: Any,
            address: int,
            stride: int,
            key: int,
            by_loss: int,
            deals: ndarray,
            actions: ndarray,
            seats: ndarray,
            observations: ndarray,
            masks: ndarray,
            rewards: ndarray,
            done: ndarray,
            truncated: ndarray,
            final_observations: ndarray,
        ) -> int:
            for number in range(len(deals)):
                row = index(number)
                state = record_at(address + stride * row, example)
                match = state.match
                is_dealt, mover = match.decision != UNDEALT, match.seat
                if is_dealt:
                    apply(state, match.decision, store_move(state, match.decision, actions[row]))
                for _ in range(_MOST_EMPTY_DEALS):
                    if not is_dealt:
                        deals[row] += len(deals)
                        start_streams(match, bits_at(key, deals[row]))
                        reset(state)
                    match.decision = advance(state)
                    if match.decision != OVER:
                        break
                    if is_dealt:
                        write_rewards(match, by_loss, rewards[row])
                        write_observation(state, mover, final_observations[row])
                        truncated[row] = match.length == UNFINISHED
                        done[row], is_dealt = True, False
                else:
                    return 0
                seats[row] = match.seat
                write_observation(state, match.seat, observations[row])
                write_mask(state, match.seat, masks[row])
            return 1

        return step_all

    vector, matrix, flags = types.int64[::1], types.float32[:, ::1], types.boolean[::1]
    arrays = vector, vector, vector, matrix, types.boolean[:, ::1], matrix, flags, flags, matrix
    return game.routine("step_all", build, *[types.int64] * 4, *arrays)
