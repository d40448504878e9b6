"""What a view of any game offers."""

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from simulator.jit.records import fixed
from simulator.kernel.bits import index
from simulator.kernel.chance import draw_below, draw_member, draw_uniform
from simulator.kernel.states import memory_of, snapshot


class SeatView:
    """What one seat may see of a game. A subclass is a struct whose first fields are `_state` and `seat`."""

    if TYPE_CHECKING:

        @property
        def _state(self) -> Any: ...

        @property
        def seat(self) -> int: ...

    @property
    def players(self) -> int:
        """The number of seats."""
        return fixed(self._state).match.players

    @property
    def memory(self) -> np.ndarray:
        """Floats to keep from one decision to the next: eight, unless you ask for more. They start each game at 0."""
        return memory_of(self._state, self.seat)

    def random(self) -> float:
        """Draw a number from 0 up to 1, from this seat's stream."""
        return draw_uniform(self._state.match.seats[index(self.seat)].stream)

    def random_below(self, limit: int) -> int:
        """Draw a whole number from 0 to `limit` - 1, from this seat's stream."""
        if limit < 1:
            raise ValueError("random_below needs a limit of 1 or more")
        return draw_below(self._state.match.seats[index(self.seat)].stream, limit)

    def random_member(self, members: int) -> int:
        """Draw one of the bit set `members`, such as `view.legal`, from this seat's stream."""
        if not members:
            raise ValueError("random_member needs a set that is not empty")
        return draw_member(self._state.match.seats[index(self.seat)].stream, members)

    @property
    def _data(self) -> int:
        """The address of the array that this seat's strategy asked for with `data_for`, or 0."""
        return self._state.match.seats[index(self.seat)].agent.data

    def _checked(self, seat: int) -> int:
        if not 0 <= seat < self.players:
            raise IndexError("there is no such seat: seats run from 0 to view.players - 1")
        return index(seat)

    def __reduce__(self) -> tuple[Any, ...]:
        _, *numbers = (getattr(self, field.name) for field in dataclasses.fields(self))  # type: ignore[arg-type]
        return type(self), (snapshot(self._state), *numbers)
