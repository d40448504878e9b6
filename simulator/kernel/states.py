"""Copies of a state, and the room that compiled code gets beside one: spare states, and large memories.

Plain Python reaches that room through the state's own attributes, so a stale address is never followed.
"""

import ctypes
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numba import types

from simulator.jit.compiling import compiled_as, primitive
from simulator.jit.records import address_of, copy_bytes, floats_at, record_at
from simulator.kernel.bits import index
from simulator.kernel.match import MAX_PLAYERS, MEMORY_SIZE, Match, Seat

State = TypeVar("State", bound=ctypes.Structure)

MAX_DEPTH = 16  # of imagined games within imagined games


def _parts(size: int, players_at: int, player_size: int) -> list[tuple[int, int, int]]:
    """What a copy covers: each part's start, its size without any seats, and its size for each seat."""
    own, after_players = ctypes.sizeof(Match), players_at + MAX_PLAYERS * player_size
    seats = 0, Match.seats.offset, ctypes.sizeof(Seat)
    return [seats, (own, players_at - own, player_size), (after_players, size - after_players, 0)]


def _emit_copy(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    kind, (into, source) = signature.args[0], arguments
    word = context.get_value_type(types.int64)
    players = builder.load(builder.bitcast(source, word.as_pointer()))
    by_seat, lookups = kind.fields.get("players"), kind.fields.get("lookups")
    end = lookups.offset if lookups and lookups.offset + lookups.type.size == kind.size else kind.size
    is_by_seat = by_seat and getattr(by_seat.type, "shape", ()) == (MAX_PLAYERS,)
    layout = (by_seat.offset, by_seat.type.dtype.size) if is_by_seat else (end, 0)
    for start, size, each in _parts(end, *layout):
        copy_bytes(builder, into, source, start, builder.add(word(size), builder.mul(players, word(each))))
    return context.get_dummy_value()


@primitive(lambda into, source: types.none(into, source) if into == source else None, _emit_copy)
def copy_state(into: State, source: State) -> None:
    """Copy a game, without what ties it to a job, onto a state that is laid out for the same table.

    Compiled code leaves out a last field named `lookups`, which never changes, and the unused seats of `players`.
    """
    here, there, size = ctypes.addressof(into), ctypes.addressof(source), ctypes.sizeof(source)
    for start, length, each in _parts(size, size, 0):
        ctypes.memmove(here + start, there + start, length + each * source.match.players)


def _emit_copy_own(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    start, word = ctypes.sizeof(Match), context.get_value_type(types.int64)
    copy_bytes(builder, arguments[0], arguments[1], start, word(signature.args[0].size - start))
    return context.get_dummy_value()


@primitive(lambda into, source: types.none(into, source), _emit_copy_own)
def copy_own_fields(into: State, source: State) -> None:
    """Copy all that follows the match."""
    copy_state(into, source)


def allocate_memory(state: Any, size: int) -> None:
    """Make room for each seat to have a memory of this size. What they hold stays."""
    match = state.match
    if size > max(MEMORY_SIZE, match.memory_row):
        rows = np.zeros((match.players, size))
        rows[:, : match.memory_row] = _rows_of(state)
        state.memory_rows, match.memory_at, match.memory_row = rows, rows.ctypes.data, size


def allocate_buffers(state: Any, memory_size: int = 0) -> None:
    """Make a state ready for compiled strategies, which cannot allocate."""
    rows = np.zeros((MAX_DEPTH, ctypes.sizeof(state)), np.uint8)  # pages that are never touched cost nothing
    state.scratch_states = [type(state).from_buffer(row) for row in rows]
    for each, spare in zip([state, *state.scratch_states], [*state.scratch_states, None], strict=True):
        each.match.players = state.match.players
        each.match.scratch_at = ctypes.addressof(spare) if spare else 0
        allocate_memory(each, memory_size)


def snapshot(state: State) -> State:
    """An independent copy."""
    copy = type(state)()
    copy_game(copy, state)
    return copy


def copy_game(into: State, source: State) -> None:
    """As `copy_state`, with large memories too."""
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
    memory_of(state, seat)[:] = state.match.seats[seat].bot = 0


def _rows_of(state: Any) -> np.ndarray:
    match = state.match
    if not match.memory_row:
        return np.zeros((match.players, 0))
    if "memory_rows" in vars(state):
        return state.memory_rows
    return floats_at(match.memory_at, match.players * match.memory_row).reshape(match.players, match.memory_row)


def _spare_by_address(state: Any) -> Any:
    if not state.match.scratch_at:
        raise RecursionError("imagined games go 16 deep at most")
    spare = record_at(state.match.scratch_at, state)
    if not spare.match.games_begun:  # its first use, so it lacks what `copy_state` leaves out
        copy_own_fields(spare, state)
    return spare


@compiled_as(_spare_by_address)
def scratch_state_of(state: State) -> State:
    """The one state in which games can be imagined from this one."""
    if "spare" not in vars(state):
        state.spare = type(state)()
    state.spare.match.players = state.match.players
    allocate_memory(state.spare, state.match.memory_row)
    return state.spare


def _memory_by_address(state: Any, seat: int) -> np.ndarray:
    match, place = state.match, state.match.seats[index(seat)]
    size = place.agent.memory_size or MEMORY_SIZE
    is_large = size > MEMORY_SIZE
    return floats_at(match.memory_at + 8 * seat * match.memory_row if is_large else address_of(place.memory), size)


# Numba returns an array only with its runtime on. This one still has nothing to count.
@compiled_as(_memory_by_address, allocates=True)
def memory_of(state: Any, seat: int) -> np.ndarray:
    place = state.match.seats[seat]
    size = place.agent.memory_size or MEMORY_SIZE
    return (_rows_of(state)[seat] if size > MEMORY_SIZE else np.ctypeslib.as_array(place.memory))[:size]
