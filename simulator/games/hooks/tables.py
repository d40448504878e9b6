"""What the table of any game's hook adds to the game's view: its rule file's memory and random numbers."""

from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

import numpy as np

from simulator.jit.compiling import compiled
from simulator.jit.records import address_of, floats_at, read_only
from simulator.jit.structs import struct
from simulator.kernel.bits import index
from simulator.kernel.chance import Stream, draw_below, draw_member, draw_uniform
from simulator.kernel.match import RULE_MEMORY_SIZE, RuleFileState

Class = TypeVar("Class")

_LARGEST = 2**53


@compiled
def whole(number: float) -> int:
    """Return a whole number as an int, since one from a memory is a float. Raise TypeError for any other."""
    if not (-_LARGEST <= number <= _LARGEST and number == int(number)):
        raise TypeError("a seat, a rank or a count must be a whole number")
    return int(number)


class _OfRuleFile:
    if TYPE_CHECKING:

        @property
        def _state(self) -> Any: ...

        @property
        def _file(self) -> int: ...

    @property
    def _own(self) -> RuleFileState:
        return self._state.match.custom.of[index(self._file)]

    def random(self) -> float:
        """Draw a number from 0 up to 1, from this rule file's stream."""
        return draw_uniform(self._stream())

    def random_below(self, limit: int) -> int:
        """Draw a whole number from 0 to `limit` - 1, from this rule file's stream."""
        if limit < 1:
            raise ValueError("random_below needs a limit of 1 or more")
        return draw_below(self._stream(), whole(limit))

    def random_member(self, members: int) -> int:
        """Draw one of the bit set `members`, from this rule file's stream."""
        if not members:
            raise ValueError("random_member needs a set that is not empty")
        return draw_member(self._stream(), members)

    def _stream(self) -> Stream:
        return self._own.stream


class WithMemory(_OfRuleFile):
    """The part of a table for a hook that is called once at its point, and so may remember and draw."""

    @property
    def memory(self) -> np.ndarray:
        """This rule file's 64 floats. They start each game at 0, and are part of the state."""
        return floats_at(address_of(self._own.memory), RULE_MEMORY_SIZE)


class ReadOnly(_OfRuleFile):
    """The part of a table for a hook that may be called any number of times, and so must change nothing."""

    @property
    def memory(self) -> np.ndarray:
        """This rule file's 64 floats, which only its other hooks may change."""
        return read_only(floats_at(address_of(self._own.memory), RULE_MEMORY_SIZE))

    def _stream(self) -> Stream:
        if self._file >= 0:  # always, but compiled code needs a result of the right type
            raise ValueError("this hook only reads. Draw in another hook, and keep the number in table.memory")
        return self._own.stream


@dataclass_transform(frozen_default=True)
def table_struct(cls: type[Class]) -> type[Class]:
    """Return a table's class as a struct, in which setting the property NAME calls its method `_set_NAME`."""

    def set_property(table: Any, name: str, value: Any) -> None:
        if not hasattr(cls, f"_set_{name}"):
            hint = ". It is an array, so set one of its items, as in table.memory[0]" if name == "memory" else ""
            raise AttributeError(f"table.{name} cannot be set in this hook{hint}")
        getattr(table, f"_set_{name}")(value)

    struct(cls).__setattr__ = set_property  # type: ignore[method-assign]
    return cls
