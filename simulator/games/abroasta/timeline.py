"""Whose hand lands when. This is a model of people, not a published rule.

A landing is stamped with the bits of its time, which sort as the times do, and with the seat in the last six bits.
The earliest landing and its seat are then one minimum, found without a branch.
"""

import struct
from typing import Any

from numba import types

from simulator.games.abroasta.state import REACTION, State
from simulator.jit.compiling import compiled, primitive
from simulator.jit.records import fixed
from simulator.kernel.bits import index
from simulator.kernel.chance import draw_exponential
from simulator.kernel.match import MAX_PLAYERS

NEVER = 2**63 - 1
_SEAT_BITS = MAX_PLAYERS - 1


def _emit_same_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@primitive(lambda time: types.int64(types.float64), _emit_same_bits)
def _bits_of(time: float) -> int:
    return struct.unpack("q", struct.pack("d", time))[0]


@primitive(lambda bits: types.float64(types.int64), _emit_same_bits)
def _time_of(bits: int) -> float:
    return struct.unpack("d", struct.pack("q", bits))[0]


@compiled
def start_action(state: State, seat: int) -> None:
    """The seat's hand lands one action from now."""
    player = state.players[seat]
    player.lands_at = _bits_of(state.clock + player.next_action) & ~_SEAT_BITS | seat
    draw_next_action(state, seat)


@compiled
def draw_next_action(state: State, seat: int) -> None:
    """Each time is drawn one action ahead, so that the race never waits for the arithmetic."""
    floor, reaction = fixed(state).rules.reaction_floor, state.match.seats[seat].agent.traits[REACTION]
    state.players[seat].next_action = reaction * (floor + (1 - floor) * draw_exponential(state.match.timing))


@compiled
def land_next(state: State) -> int:
    """Move the clock to the earliest landing, and give its seat. Some hand must be under way."""
    earliest = NEVER
    for seat in range(fixed(state).match.players):
        earliest = min(earliest, state.players[index(seat)].lands_at)
    state.clock = _time_of(earliest)
    state.players[earliest & _SEAT_BITS].lands_at = NEVER
    return earliest & _SEAT_BITS


@compiled
def restart_clock(state: State) -> None:
    """Drop every action under way."""
    state.clock = 0.0
    for seat in range(fixed(state).match.players):
        state.players[index(seat)].lands_at = NEVER
        draw_next_action(state, index(seat))
