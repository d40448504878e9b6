"""The games of a vector environment, a row for each, and the machine code that steps them all."""

import ctypes
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba import types
from numpy import ndarray

from simulator.envs.spaces import encoding_of, write_rewards
from simulator.games.game import Game, TableConfig, new_state, steps_of
from simulator.games.hooks.machine_code import install_hooks
from simulator.games.steps import Steps
from simulator.jit.addresses import prefetch
from simulator.jit.calls import words_of
from simulator.jit.compiling import Routine, compiled
from simulator.jit.records import copy_record, fixed, floats_at, record_at
from simulator.jit.shared_data import aligned_zeros
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at
from simulator.kernel.match import NOBODY, OVER, UNFINISHED, HookCode, Match, fill_with_zeros, start_streams
from simulator.kernel.states import copy_state

ALL_SEATS, ROTATING_SEAT = -1, -2  # what the learner may play, in place of one seat
FORFEIT = -1  # the action that gives a game up
NO_DECISIONS = -1  # what stepping returns if deal after deal ends before the learner has decided anything

_MOST_EMPTY_DEALS = 1_000  # in a row
_CACHE_LINE = 64
_MOST_PREFETCHES = 64  # cache lines of one game
_ROWS_AHEAD = 2  # how early a game is prefetched
_READ_IN_EVERY_STEP = "seat", "listener", "answer", "custom", "skips_inference"  # fields of a match


class StateRows:
    """The states of many games at one table, in one block of memory.

    Attributes:
        stride: The bytes from one state to the next.
        working_set: The offset of each cache line of a state that a step is likely to touch.
    """

    def __init__(self, first: Any, size: int) -> None:
        self._state_class, self.stride = type(first), -(-ctypes.sizeof(first) // _CACHE_LINE) * _CACHE_LINE
        self._memory, self.working_set = aligned_zeros((size * self.stride,), np.uint8), _working_set(first)
        for state in self:
            copy_state(state, first)
        self._table: tuple[Game, TableConfig] | None = None

    def install_hooks(self, game: Game, config: TableConfig) -> None:
        """Give every row the machine code of the table's hooks, if they are compiled."""
        if install_hooks(config.custom, fresh := new_state(game, config)):
            self._table = game, config
            for state in self:
                state.match.hook_code = fresh.match.hook_code

    @contextmanager
    def hooks_in_python(self, row: int) -> Iterator[None]:
        """Let one row call its hooks in plain Python for a while."""
        match = self[row].match
        code, match.hook_code = HookCode.from_buffer_copy(match.hook_code), HookCode()
        try:
            yield
        finally:
            match.hook_code = code

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        if self._table:  # the rows hold another process's addresses
            self.install_hooks(*self._table)

    @property
    def address(self) -> int:
        """The address of the first state."""
        return self._memory.ctypes.data

    def __len__(self) -> int:
        return len(self._memory) // self.stride

    def __getitem__(self, row: int) -> Any:
        return self._state_class.from_buffer(self._memory.data, row * self.stride)

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))


def _working_set(dealt: Any) -> ndarray:
    """Return the offsets of the cache lines that a game uses, out of a state that has room for the largest table.

    Of the game's own fields, those are taken to be the lines that are not blank after a deal, but for its `lookups`.
    """
    is_used = np.frombuffer(dealt, np.uint8) != 0
    is_used[: ctypes.sizeof(Match)] = False
    if lookups := getattr(type(dealt), "lookups", None):
        is_used[lookups.offset : lookups.offset + lookups.size] = False
    for name in _READ_IN_EVERY_STEP:
        is_used[getattr(Match, name).offset] = True
    return np.unique(np.flatnonzero(is_used) // _CACHE_LINE)[:_MOST_PREFETCHES] * _CACHE_LINE


@compiled
def _copy_with_memories(into: Any, source: Any) -> None:
    copy_state(into, source)
    size = source.match.players * source.match.memory_row
    new, old = floats_at(into.match.memory_at, size), floats_at(source.match.memory_at, size)
    for slot in range(size):
        new[index(slot)] = old[index(slot)]


@compiled
def _take_seats(match: Match, learner: int) -> None:
    """Seat the first entrant where the learner plays, and the others in order after it."""
    for entrant in range(match.players):
        seat = match.seats[index((learner + entrant) % match.players)]
        seat.entrant = entrant
        copy_record(seat.agent, match.entrants[index(entrant)].agent)


def _opponents_turns(steps: Steps) -> Callable[[Any, bool], bool]:
    advance, ask, apply = steps.advance, steps.ask, steps.apply
    sizes = tuple(len(words_of(step.example)) for step in steps.decisions)

    def play_to_learner(state: Any, has_opponents: bool) -> bool:
        """Play on until the learner is to decide, or the game is over. Return False if an opponent failed."""
        match = state.match
        while True:
            decision = match.decision = advance(state)
            if match.at_fault != NOBODY:
                return False
            if decision == OVER or not (has_opponents and match.seats[index(match.seat)].entrant):
                return True
            if not ask(state, decision, 0):
                match.at_fault = match.seat
                return False
            apply(state, decision, sizes[index(decision)])

    return steps.compiled(play_to_learner)


@functools.cache
def row_stepper(game: Game) -> Routine:
    """Return the machine code that takes an action in each row of a range, and plays on to the learner's next decision.

    It returns the end of the range, NO_DECISIONS, or the row in which an opponent failed. That row's game is then in
    `backup` as it was before the step, as it is if a hook raises.
    A row without a game under way ignores its action, and is dealt one.
    """
    steps, encoding = steps_of(game), encoding_of(game)
    reset, apply, play_to_learner = steps.reset, steps.apply, _opponents_turns(steps)
    store_move, write_observation, write_mask = encoding.store_move, encoding.write_observation, encoding.write_mask

    def step_rows(backup: Any, rows: tuple[int, ...], settings: tuple[int, ...], arrays: tuple[ndarray, ...]) -> int:
        address, stride, first_row, end_row = rows
        key, by_loss, learner, deals_at_once = settings
        working_set, deals, actions, seats, observations, masks, rewards, done, truncated, final_observations = arrays
        if first_row < end_row:
            fill_with_zeros(observations[index(first_row)])
        for number in range(first_row, end_row):
            row = index(number)
            for line in range(len(working_set)):  # the games are far apart, so the processor would not foresee it
                prefetch(address + stride * (row + _ROWS_AHEAD) + working_set[index(line)])
            if number + 1 < end_row:  # a row ahead, so that writing the observation need not wait for these stores
                fill_with_zeros(observations[index(number + 1)])
            state = record_at(address + stride * row, backup)
            match, deal, has_opponents = state.match, deals[row], learner != ALL_SEATS
            if has_opponents or fixed(match).custom.files:
                _copy_with_memories(backup, state)

            if match.decision >= 0:
                seats[row] = mover = match.seat
                if actions[row] == FORFEIT:
                    match.decision, rewards[row, mover] = OVER, -by_loss
                else:
                    apply(state, match.decision, store_move(state, match.decision, actions[row]))
                    if not play_to_learner(state, has_opponents):
                        return row
                    if match.decision == OVER:
                        write_rewards(match, by_loss, rewards[row])
                done[row] = match.decision == OVER
                if done[row]:
                    truncated[row] = actions[row] != FORFEIT and match.length == UNFINISHED
                    fill_with_zeros(final_observations[row])
                    write_observation(state, mover, final_observations[row])
                    if not deals_at_once:
                        continue

            while match.decision < 0:
                deal += len(deals)
                if deal > deals[row] + _MOST_EMPTY_DEALS * len(deals):
                    return NO_DECISIONS
                start_streams(match, bits_at(key, deal))
                if has_opponents:
                    _take_seats(match, (deal - 1) % match.players if learner == ROTATING_SEAT else learner)
                reset(state)
                if not play_to_learner(state, has_opponents):
                    return row
            deals[row], seats[row] = deal, match.seat
            write_observation(state, match.seat, observations[row])
            write_mask(state, match.seat, masks[row])
        return end_row

    numbers = types.UniTuple(types.int64, 4)
    vector, matrix, flags = types.int64[::1], types.float32[:, ::1], types.boolean[::1]
    arrays = types.Tuple([vector, vector, vector, vector, matrix, types.boolean[:, ::1], matrix, flags, flags, matrix])
    return game.routine("step_rows", lambda: step_rows, numbers, numbers, arrays)
