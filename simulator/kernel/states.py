"""Copies of a state, and the buffers that compiled code gets beside one: scratch states, and large memories.

Plain Python reaches those buffers through the state's own attributes, so a stale address is never followed.
"""

import ctypes
from typing import Any, TypeVar

import numpy as np

from simulator.jit.compiling import compiled, compiled_as
from simulator.jit.marks import needs_history
from simulator.jit.records import address_of, copy_ranges, fixed, floats_at, record_at
from simulator.kernel.bits import index, rarely
from simulator.kernel.match import MAX_PLAYERS, MEMORY_SIZE, Custom, Match, RuleFileState, Seat

State = TypeVar("State", bound=ctypes.Structure)

MAX_DEPTH = 16  # of rollouts within rollouts


def _parts(size: int, players_at: int, player_size: int) -> list[tuple[int, int, int]]:
    """Return what a copy covers: each part's start, its size without any seats, and its size for each seat."""
    own, after_players = ctypes.sizeof(Match), players_at + MAX_PLAYERS * player_size
    seats = 0, Match.seats.offset, ctypes.sizeof(Seat)
    return [seats, (own, players_at - own, player_size), (after_players, size - after_players, 0)]


def _changing_parts(state_type: Any) -> list[tuple[int, int, int]]:
    """Return the parts of a state of this Numba type, without `lookups` and the unused seats of `players`."""
    by_seat, lookups = state_type.fields.get("players"), state_type.fields.get("lookups")
    end = lookups.offset if lookups and lookups.offset + lookups.type.size == state_type.size else state_type.size
    if by_seat and getattr(by_seat.type, "shape", ()) == (MAX_PLAYERS,):
        return _parts(end, by_seat.offset, by_seat.type.dtype.size)
    return _parts(end, end, 0)


@compiled
def copy_state(into: State, source: State) -> None:
    """Copy a game, without what ties it to a job, onto a state that is laid out for the same table.

    Compiled code leaves out a last field named `lookups`, which never changes, and the unused seats of `players`.
    """
    needs_history()
    _copy_parts(into, source)
    if rarely(fixed(source).match.custom.files):
        _copy_custom(into.match.custom, source.match.custom)


@copy_ranges(lambda custom_type: [(0, Custom.of.offset, ctypes.sizeof(RuleFileState))])
def _copy_custom(into: Custom, source: Custom) -> None:
    size = Custom.of.offset + source.files * ctypes.sizeof(RuleFileState)
    ctypes.memmove(ctypes.addressof(into), ctypes.addressof(source), size)


@copy_ranges(_changing_parts)
def _copy_parts(into: State, source: State) -> None:
    here, there, size = ctypes.addressof(into), ctypes.addressof(source), ctypes.sizeof(source)
    for start, length, each in _parts(size, size, 0):
        ctypes.memmove(here + start, there + start, length + each * source.match.players)


@copy_ranges(lambda state_type: [(ctypes.sizeof(Match), state_type.size - ctypes.sizeof(Match), 0)])
def copy_own_fields(into: State, source: State) -> None:
    """Copy all the fields that follow the match. In plain Python it copies the game's part of the match too."""
    copy_state(into, source)


def allocate_memory(state: Any, size: int) -> None:
    """Give each seat a memory of at least this size, which keeps what it holds."""
    match = state.match
    if size > max(MEMORY_SIZE, match.memory_row):
        rows = np.zeros((match.players, size))
        rows[:, : match.memory_row] = _rows_of(state)
        state.memory_rows, match.memory_at, match.memory_row = rows, rows.ctypes.data, size


def allocate_buffers(state: Any, memory_size: int = 0) -> None:
    """Give a state its scratch states and its memories, since compiled strategies cannot allocate.

    The scratch states get the machine code of its hooks, which must be installed first.
    """
    rows = np.zeros((MAX_DEPTH, ctypes.sizeof(state)), np.uint8)  # pages that are never touched cost nothing
    state.scratch_states = [type(state).from_buffer(row) for row in rows]
    for each, scratch in zip([state, *state.scratch_states], [*state.scratch_states, None], strict=True):
        each.match.players, each.match.hook_code = state.match.players, state.match.hook_code
        each.match.scratch_at = ctypes.addressof(scratch) if scratch else 0
        allocate_memory(each, memory_size)


def snapshot(state: State) -> State:
    """Return an independent copy of a state."""
    copy = type(state)()
    copy_game(copy, state)
    return copy


def copy_game(into: State, source: State) -> None:
    """Copy a game as `copy_state` does, and its large memories too."""
    copy_state(into, source)
    allocate_memory(into, source.match.memory_row)
    if into.match.memory_row:
        _rows_of(into)[:] = 0
        _rows_of(into)[:, : source.match.memory_row] = _rows_of(source)


def copy_seat(into: State, source: State, seat: int) -> None:
    """Copy what a strategy keeps between decisions: its memory, and its place in its stream."""
    new, old = into.match.seats[seat], source.match.seats[seat]
    new.stream, new.memory, new.bot, new.agent.memory_size = old.stream, old.memory, old.bot, old.agent.memory_size
    allocate_memory(into, old.agent.memory_size)
    memory_of(into, seat)[:] = memory_of(source, seat)


def clear_memory(state: Any, seat: int) -> None:
    """Clear what a seat's strategy has kept between decisions."""
    memory_of(state, seat)[:] = state.match.seats[seat].bot = 0


def _rows_of(state: Any) -> np.ndarray:
    match = state.match
    if not match.memory_row:
        return np.zeros((match.players, 0))
    if "memory_rows" in vars(state):
        return state.memory_rows
    return floats_at(match.memory_at, match.players * match.memory_row).reshape(match.players, match.memory_row)


def _scratch_by_address(state: Any) -> Any:
    if not state.match.scratch_at:
        raise RecursionError("imagined games go 16 deep at most")
    scratch = record_at(state.match.scratch_at, state)
    if not scratch.match.games_begun:  # its first use, so it lacks what `copy_state` leaves out
        copy_own_fields(scratch, state)
    return scratch


@compiled_as(_scratch_by_address)
def scratch_state_of(state: State) -> State:
    """Return the one state in which rollouts from this state are played."""
    if "scratch" not in vars(state):
        state.scratch = type(state)()
    state.scratch.match.players = state.match.players
    allocate_memory(state.scratch, state.match.memory_row)
    return state.scratch


def _memory_by_address(state: Any, seat: int) -> np.ndarray:
    match, player = state.match, state.match.seats[index(seat)]
    size = player.agent.memory_size or MEMORY_SIZE
    is_large = size > MEMORY_SIZE
    return floats_at(match.memory_at + 8 * seat * match.memory_row if is_large else address_of(player.memory), size)


# Numba returns an array only with its runtime on. This one still has nothing to count.
@compiled_as(_memory_by_address, allocates=True)
def memory_of(state: Any, seat: int) -> np.ndarray:
    """Return the floats that a seat's strategy keeps between decisions."""
    player = state.match.seats[seat]
    size = player.agent.memory_size or MEMORY_SIZE
    return (_rows_of(state)[seat] if size > MEMORY_SIZE else np.ctypeslib.as_array(player.memory))[:size]
