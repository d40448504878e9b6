"""What every game has in common: entrants, seats, random streams and the outcome.

A game's table is a record whose first field is a `Match`.
"""

from ctypes import Structure, c_double, c_int64
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import types

from simulator.compiler.calls import call
from simulator.compiler.compiling import compiled, primitive
from simulator.compiler.structs import struct
from simulator.kernel.bits import index, rarely
from simulator.kernel.chance import Stream, bits_at, draw_below, draw_member, draw_uniform

MAX_PLAYERS = 64
MAX_ENTRANTS = 64
MAX_DECKS = 16
MAX_DECISIONS = 4
MAX_PARAMETERS = 32
MAX_TRAITS = 4
MEMORY_SIZE = 8

# What a game's `play` gives in place of a length.
UNFINISHED = 0
FAULT = -1

NOBODY = -1

_CARDS, _TIMING, _SEATING, _FIRST_SEAT = 1, 2, 3, 4


class Agent(Structure):
    """Who plays: the address of the code for each of the game's decisions (0 for none), and the player's traits."""

    _fields_ = [("code", c_int64 * MAX_DECISIONS), ("traits", c_double * MAX_TRAITS), ("data", c_int64)]


class CompiledEntrant(Structure):
    _fields_ = [("agent", Agent), ("parameters", c_double * MAX_PARAMETERS)]


class Seat(Structure):
    _fields_ = [
        ("agent", Agent),
        ("memory", c_double * MEMORY_SIZE),
        ("stream", Stream),
        ("entrant", c_int64),
        ("score", c_int64),
    ]


class Match(Structure):
    _fields_ = [
        ("players", c_int64),
        ("listener", c_int64),  # the address of code that is told each Event, or 0
        ("winner", c_int64),  # NOBODY leaves the win to the lowest score
        ("losers", c_int64),  # a set of seats, which stands even if the game is unfinished, as the winner then does
        ("at_fault", c_int64),
        ("cards", Stream),
        ("timing", Stream),
        ("seating", Stream),
        ("seats", Seat * MAX_PLAYERS),
        ("entrants", CompiledEntrant * MAX_ENTRANTS),
    ]


@struct
class Event:
    """Something that happened to a seat. Each game gives `kind`, `what` and `amount` their meaning."""

    kind: int
    seat: int
    what: int
    amount: int


@compiled
def tell(match: Match, kind: int, seat: int, what: int, amount: int) -> None:
    """Report an event, if anyone is watching."""
    if rarely(match.listener):
        call(match.listener, Event(kind, seat, what, amount), 0)


@compiled
def fault(match: Match, seat: int) -> int:
    """Blame a seat for an exception or an illegal move. `play` must return the result."""
    match.at_fault = seat
    return FAULT


@compiled
def start_streams(match: Match, deal_key: int) -> None:
    """Set every random stream to where this deal starts it, and wipe what the last game left."""
    match.cards.state = bits_at(deal_key, _CARDS)
    match.timing.state = bits_at(deal_key, _TIMING)
    match.seating.state = bits_at(deal_key, _SEATING)
    match.winner, match.losers = NOBODY, 0
    for seat in range(match.players):
        place = match.seats[index(seat)]
        place.stream.state = bits_at(deal_key, _FIRST_SEAT + seat)
        place.score = 0
        for slot in range(MEMORY_SIZE):
            place.memory[slot] = 0.0


def _emit_array(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return arguments[0]  # Numba holds an array inside a record just as it holds any other


@primitive(lambda field: types.Array(field.dtype, 1, "C")(field), _emit_array)
def _as_array(field: Any) -> np.ndarray:
    return np.ctypeslib.as_array(field)


class SeatView:
    """What a view of any game offers. A subclass is a struct with the fields `_state` and `seat`."""

    if TYPE_CHECKING:

        @property
        def _state(self) -> Any: ...
        @property
        def seat(self) -> int: ...

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._state.match.players

    @property
    def memory(self) -> np.ndarray:
        """Eight floats to keep from one decision to the next. They are 0 at the start of each game."""
        return _as_array(self._state.match.seats[index(self.seat)].memory)

    def random(self) -> float:
        """A number from 0 up to 1, from this seat's stream."""
        return draw_uniform(self._state.match.seats[index(self.seat)].stream)

    def random_below(self, limit: int) -> int:
        """A whole number from 0 to `limit` - 1, from this seat's stream."""
        if limit < 1:
            raise ValueError("random_below needs a limit of 1 or more")
        return draw_below(self._state.match.seats[index(self.seat)].stream, limit)

    def random_member(self, members: int) -> int:
        """One member of a set, such as `view.legal`, from this seat's stream."""
        if not members:
            raise ValueError("random_member needs a set that is not empty")
        return draw_member(self._state.match.seats[index(self.seat)].stream, members)

    @property
    def _data(self) -> int:
        """The address of the array that this seat's strategy asked for with `data_for`, or 0."""
        return self._state.match.seats[index(self.seat)].agent.data

    def _checked(self, seat: int) -> int:
        if not 0 <= seat < self._state.match.players:
            raise IndexError("there is no such seat: seats run from 0 to view.players - 1")
        return index(seat)
