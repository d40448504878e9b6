"""The timing of the players' actions. This is a model of people, not a published rule.

A landing's timestamp is the bits of its time, which sort as the times do, with the seat in the last six bits. The
earliest landing and its seat are then one minimum, found without a branch.
"""

import numpy as np

from simulator.games.abroasta.state import REACTION, State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import index
from simulator.kernel.chance import draw_exponential
from simulator.kernel.match import MAX_PLAYERS

NEVER = 2**63 - 1
_SEAT_BITS = MAX_PLAYERS - 1


@compiled
def start_action(state: State, seat: int) -> None:
    """Schedule a seat's hand to land one action from now."""
    player = state.players[seat]
    bits = np.float64(state.clock + player.next_action).view(np.int64)
    player.lands_at = bits & ~_SEAT_BITS | seat
    draw_next_action(state, seat)


@compiled
def draw_next_action(state: State, seat: int) -> None:
    """Draw how long a seat's next action will take. Drawing ahead keeps the arithmetic off the critical path."""
    floor, reaction = fixed(state).rules.reaction_floor, state.match.seats[seat].agent.traits[REACTION]
    state.players[seat].next_action = reaction * (floor + (1 - floor) * draw_exponential(state.match.timing))


@compiled
def land_next(state: State) -> int:
    """Move the clock to the earliest landing, and return its seat. Some hand must be under way."""
    earliest = NEVER
    for seat in range(fixed(state).match.players):
        earliest = min(earliest, state.players[index(seat)].lands_at)
    state.clock = np.int64(earliest).view(np.float64)
    state.players[earliest & _SEAT_BITS].lands_at = NEVER
    return earliest & _SEAT_BITS


@compiled
def restart_clock(state: State) -> None:
    """Set the clock to 0, and drop every action under way."""
    state.clock = 0.0
    for seat in range(fixed(state).match.players):
        state.players[index(seat)].lands_at = NEVER
        draw_next_action(state, index(seat))
