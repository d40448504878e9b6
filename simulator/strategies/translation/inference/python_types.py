"""What a value would be in plain Python, which Numba's type does not tell.

Numba has one type for `bool` and `np.bool_`, holds an int in a float, and gets a global list as a tuple or an array.
So each variable has a set of origins: the classes of the scalars, and the containers, that it may hold in Python.
"""

import dataclasses
import enum
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from types import NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.structs import is_declared, present
from simulator.jit.typed_ir import LARGEST_EXACT
from simulator.kernel.bits import Members, _Hand


class Zero(int):
    """The constant 0, with which sums start. It is the one int that is as good as a float."""


Origins = set[Any]

BOOLS = {bool, np.bool_}
BIT_SETS = {Members, _Hand}
NARROW = {np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32}
WHOLE = {int, Zero, np.int64} | BOOLS | BIT_SETS | NARROW
FLOATS = {float, np.float64, np.float32}
NUMBERS = WHOLE | FLOATS
INDEXES = WHOLE - {np.bool_}

_MOST_EXAMPLES = 64
_TUPLE_METHODS = {"__repr__", "__str__", "__getnewargs__", "__replace__", "__class_getitem__"}


class Unknown(Exception):
    """An operation or a value is not on the allowlist. The arguments are the cause, and perhaps advice."""


@dataclass(eq=False)
class Container:
    """All the containers that one place in the code makes, or one constant. `kind` is their class in Python."""

    kind: Any
    items: Origins = field(default_factory=set)  # of a dict, its values
    keys: Origins = field(default_factory=set)
    fields: list[Origins] | None = None  # what each position holds, where that is known
    names: tuple[str, ...] = ()  # of the fields
    dimensions: int = 0  # of an array
    bases: set["Container"] = field(default_factory=set)  # the arrays whose memory it may share
    stands_for_tuple: bool = False  # a list that desugaring makes of tuple(... for ...)
    filled_through: str | None = None  # if it stands for np.array([... for ...]): the variable that Numba fills

    @property
    def contents(self) -> Origins:
        return self.items.union(*self.fields or ())

    @property
    def is_tuple(self) -> bool:
        return issubclass(self.kind, tuple)


def containers(origins: Origins) -> list[Container]:
    return [each for each in origins if isinstance(each, Container)]


def leaves(origins: Origins, depth: int = 8) -> Origins:
    """Return the classes of the scalars among these origins, and within them."""
    inner = (leaves(each.contents, depth - 1) for each in containers(origins) if depth)
    return {each for each in origins if not isinstance(each, Container)}.union(*inner)


def name_of(origin: Any) -> str:
    """Return what a message calls a value of this origin."""
    kind = origin.kind if isinstance(origin, Container) else int if origin is Zero or origin in BIT_SETS else origin
    return f"np.{kind.__name__}" if kind.__module__ == "numpy" else str(kind.__name__)


def numpy_class(kind: Any) -> Any:
    """Return NumPy's scalar class for one of Numba's number types."""
    return np.dtype(str(types.unliteral(kind))).type


def origins_of(value: Any) -> Origins:
    """Return the origin of a constant, or raise Unknown."""
    kind = type(value)
    if isinstance(value, enum.Flag):
        raise Unknown("the operators of a Flag are not those of numbers", "Use plain numbers")
    if kind in (int, *BIT_SETS) or isinstance(value, enum.IntEnum):
        if not -(2**63) <= value < 2**63:
            raise Unknown("a whole number needs more than 64 bits", "Keep it below 2 ** 63, or use a float")
        return {kind if kind in BIT_SETS else int if value else Zero}
    if kind in NUMBERS or kind in (str, NoneType, slice) or isinstance(value, enum.Enum):
        return {kind}
    if kind is np.ndarray and value.dtype.type in NUMBERS:
        return {Container(kind, {value.dtype.type}, dimensions=value.ndim)}
    if is_declared(value):
        return {Container(kind)}
    if isinstance(value, enum.EnumType) and len(value) == len(value.__members__):
        members: Mapping[str, Any] = value.__members__
        return {Container(enum.EnumType, fields=[*map(origins_of, members.values())], names=tuple(members))}
    if isinstance(value, tuple):
        check_tuple_class(kind)
        return {Container(kind, fields=[*map(origins_of, value)], names=getattr(value, "_fields", ()))}
    if dataclasses.is_dataclass(kind):
        names = tuple(each.name for each in dataclasses.fields(kind))
        return {Container(kind, fields=[origins_of(getattr(value, name)) for name in names], names=names)}
    if isinstance(value, Mapping):
        names = tuple(value) if all(isinstance(key, str) for key in value) else ()  # each such value keeps its own type
        fields = [origins_of(value[name]) for name in names]
        return {Container(dict, _origins_of_all(value.values()), _origins_of_all(value), fields or None, names)}
    if kind in (set, frozenset):  # Python's own order is kept, but only that of numbers is the same in every process
        items = _origins_of_all(value)
        return {Container(frozenset if leaves(items) <= NUMBERS else set, items)}
    if kind in (list, range):
        return {Container(kind, _origins_of_all(value))}
    raise Unknown(f"it uses a value of the class {getattr(value, 'dtype', kind.__name__)}")


def _origins_of_all(values: Iterable[Any]) -> Origins:
    values = list(values)
    origins = set().union(*map(origins_of, values))
    if leaves(origins) & FLOATS and any(map(_holds_large_number, values)):
        raise Unknown("a constant mixes floats with whole numbers that no float holds", "Keep them apart")
    merged: dict[object, Container] = {}  # a thousand like rows are one origin
    for each in containers(origins):
        if not containers(each.contents | each.keys):
            fields = each.fields and tuple(map(frozenset, each.fields))
            shape = each.kind, each.dimensions, frozenset(each.items), frozenset(each.keys), fields or None, each.names
            if merged.setdefault(shape, each) is not each:
                origins.remove(each)
    return origins


def _holds_large_number(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_large_number, value))
    return isinstance(value, int | np.integer) and abs(int(value)) > LARGEST_EXACT


def check_tuple_class(kind: Any) -> None:
    """Refuse a named tuple with special methods of its own, which Numba would pass over."""
    for base in kind.__mro__[: kind.__mro__.index(tuple)]:
        allowed = _TUPLE_METHODS | ({"__new__"} if "_fields" in vars(base) else set())
        own = [name for name, member in vars(base).items() if name.startswith("__") and name not in allowed]
        for name in own:
            if name == "__bool__" or (hasattr(tuple, name) and callable(getattr(base, name))):
                raise Unknown(f"{kind.__name__} has its own {name}")


def examples_of(origins: Origins, depth: int = 4) -> list[Any]:
    """Return a Python value for each origin, on which Python and NumPy can show what an operation gives."""
    found = [example for each in origins - {NoneType} for example in _examples(each, depth)]
    if len(found) > _MOST_EXAMPLES or not depth:
        raise Unknown("a value may be of too many kinds", "Give each variable one kind of value")
    return found


def _examples(origin: Any, depth: int) -> Iterator[Any]:
    if not isinstance(origin, Container):
        yield 1 if origin is Zero else origin(1)
    elif origin.kind is np.ndarray:
        yield from (np.ones((1,) * origin.dimensions, each) for each in origin.items)
    elif origin.is_tuple and origin.fields is not None and len(origin.fields) <= 3:
        yield from itertools.product(*(examples_of(each, depth - 1) for each in origin.fields))
    elif origin.is_tuple or origin.kind in (list, range):
        # NumPy takes the widest class among the items, so one that is surely there counts in every example.
        certain = [each for each in origin.fields or () if each and (each <= FLOATS or each <= WHOLE - BOOLS)]
        least = [min(examples_of(each), key=lambda number: np.asarray(number).itemsize) for each in certain]
        yield from ([each, *least] for each in examples_of(origin.contents, depth - 1))
    else:
        raise Unknown(f"NumPy is given a {name_of(origin)}", "Give it a list or an array")


def check_fit(origins: Origins, kind: Any, depth: int = 4) -> None:
    """Refuse values that Numba's type would not hold unchanged."""
    kind = present(kind)
    if isinstance(kind, types.Number | types.Boolean):
        held = numpy_class(kind)
        if held not in NUMBERS:
            raise Unknown(f"Numba works it out as {held.__name__}", "Turn unsigned numbers into ints with int()")
        fitting = {np.bool_: BOOLS, np.float32: BOOLS | {np.float32}, np.float64: NUMBERS}.get(held, WHOLE)
        for origin in origins & NUMBERS - fitting:
            raise Unknown(
                f"a list, dict or variable that starts with {kind} values would cut the {name_of(origin)} stored in it",
                "Start it with floats, as in [0.0] * 15" if origin in FLOATS else "Start it with whole numbers",
            )
    for each in containers(origins) if depth else ():
        if isinstance(kind, types.BaseTuple) and each.fields is not None and len(each.fields) == len(kind):
            for part, part_kind in zip(each.fields, kind, strict=True):
                check_fit(part, part_kind, depth - 1)
        elif isinstance(kind, types.DictType):
            check_fit(each.keys, kind.key_type, depth - 1)
            check_fit(each.items, kind.value_type, depth - 1)
        elif isinstance(kind, types.List | types.Set | types.Array):
            check_fit(each.contents, kind.dtype, depth - 1)
