"""The lists, dicts, sets and dataclasses that a strategy reads, in the read-only forms that Numba can hold.

Code that would change one of them then fails to compile, and so runs as plain Python.
"""

import collections
import dataclasses
import enum
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from simulator.jit.constant_dicts import ConstantDict
from simulator.jit.shared_data import shared, symbol_of
from simulator.jit.user_code import add_methods
from simulator.strategies.digests import is_cardsims, is_user_defined

_MAX_TUPLE = 64  # a longer one is slow to compile
_MAX_OBJECTS = 512
_MAX_NUMBERS = 2**20
_SMALL_ARRAY = 4096  # bytes; so little is faster inside the machine code


def as_number(value: Any) -> Any:
    """Return an IntEnum's member as a plain number, and its class as a named tuple: Numba's enums mix badly."""
    if isinstance(value, int) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, type) and issubclass(value, enum.IntEnum):
        members = {name: int(member) for name, member in value.__members__.items()}
        numbers: Any = collections.namedtuple(value.__name__, members, rename=True)  # type: ignore[misc]
        return numbers(*members.values())
    return value


def as_data(array: np.ndarray) -> np.ndarray:
    """Return a copy of an array that later changes do not reach. A large one is passed by address."""
    if symbol_of(array):
        return array
    return shared(array) if array.nbytes > _SMALL_ARRAY and not array.dtype.hasobject else array.copy()


class Constants:
    """Makes the read-only forms of constants. `compile_method` returns the dispatcher of a dataclass's method."""

    def __init__(self, compile_method: Callable[[Any], Any]) -> None:
        self._compile_method = compile_method
        self._tuple_classes: dict[type, Any] = {}
        self._unfinished: set[int] = set()

    def frozen(self, value: Any) -> Any:
        """Return the value's read-only form, or the value itself if it has none."""
        if id(value) in self._unfinished:  # it holds itself
            return value
        self._unfinished.add(id(value))
        try:
            return self._freeze(value)
        finally:
            self._unfinished.remove(id(value))

    def _freeze(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return as_data(value)
        if isinstance(value, tuple):
            items = map(self.frozen, value)
            return value._make(items) if hasattr(value, "_make") else tuple(items)
        if type(value) in (list, set, frozenset, range):
            unified = _unified([self.frozen(item) for item in value]) if len(value) <= _MAX_NUMBERS else value
            if isinstance(unified, np.ndarray):
                return tuple(unified.tolist()) if len(value) <= _MAX_TUPLE else as_data(unified)
            return unified if len(value) <= _MAX_OBJECTS else value
        if isinstance(value, Mapping) and not hasattr(value, "__missing__") and len(value):
            keys, values = [self.frozen(key) for key in value], [self.frozen(item) for item in value.values()]
            is_light = len(value) <= _MAX_OBJECTS or (_are_numbers(keys) and _are_numbers(values))
            return ConstantDict.of(keys, values, _unified(values)) if is_light else value
        if _is_plain_dataclass(cls := value if isinstance(value, type) else type(value)):
            as_tuple = self._tuple_class(cls)
            return as_tuple if value is cls else as_tuple(*(self.frozen(getattr(value, n)) for n in as_tuple._fields))
        return as_number(value)

    def _tuple_class(self, cls: Any) -> Any:
        if cls not in self._tuple_classes:
            fields = dataclasses.fields(cls)
            defaults = [self.frozen(field.default) for field in fields if field.default is not dataclasses.MISSING]
            are_last = all(field.default is not dataclasses.MISSING for field in fields[len(fields) - len(defaults) :])
            names = [field.name for field in fields]
            as_tuple = collections.namedtuple(cls.__name__, names, defaults=defaults if are_last else None)  # type: ignore[misc]
            self._tuple_classes[cls] = as_tuple
            self._add_methods(cls, as_tuple)
        return self._tuple_classes[cls]

    def _add_methods(self, cls: Any, as_tuple: Any) -> None:
        methods = {
            name: member
            for base in reversed(cls.__mro__)
            for name, member in vars(base).items()
            if (inspect.isfunction(member) or isinstance(member, property)) and not name.startswith("__")
        }
        if methods:
            add_methods(as_tuple, methods, self._compile_method)


def _is_plain_dataclass(cls: type) -> bool:
    """Return whether a named tuple can stand for a class: a dataclass without a hook such as __post_init__."""
    if not dataclasses.is_dataclass(cls) or is_cardsims(cls):
        return False
    members = [(base, name, member) for base in cls.__mro__ for name, member in vars(base).items()]
    hooks = {name for base, name, each in members if name.startswith("__") and is_user_defined(base, name, each)}
    return hooks <= {"__repr__", "__str__"} and not any(field.name.startswith("_") for field in dataclasses.fields(cls))


def _are_numbers(items: Sequence[Any]) -> bool:
    return len(items) > 0 and all(isinstance(item, int | float | np.number) for item in items)


def _unified(items: Sequence[Any]) -> Any:
    """Return the items in one type, so that a variable can index them: numbers as an array, and others as a tuple."""
    if _are_numbers(items):
        return np.array(items)
    are_rows = len(items) > 0 and all(type(item) in (tuple, np.ndarray) and _are_numbers(item) for item in items)
    if are_rows and len({len(item) for item in items}) > 1:
        number = np.concatenate(items).dtype
        return tuple(np.array(item, number) for item in items)
    if are_rows and (len(items) > _MAX_TUPLE or len({tuple(map(type, item)) for item in items}) > 1):
        matrix = np.array(items)
        return matrix if len(items) > _MAX_TUPLE else tuple(map(tuple, matrix.tolist()))
    return tuple(items)
