"""The types that a value may have in plain Python, which its Numba type does not tell.

Numba has one type for `bool` and `np.bool_`, holds an int in a float, and gets a global list as a tuple or an array.
So beside its `nb_type`, each variable has a set of `py_types`: the classes of scalars, and `Container`s.
"""

import dataclasses
import enum
import itertools
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType, NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.protocols import StructSequence, item_class
from simulator.jit.structs import is_declared, present
from simulator.jit.typed_ir import LARGEST_EXACT
from simulator.kernel.bits import Members, _Hand


class Zero(int):
    """The type of the constant 0, with which sums start. Unlike other ints, it never changes how a sum rounds."""


PyTypes = set[Any]

BOOLS = {bool, np.bool_}
BIT_SETS = {Members, _Hand}
NARROW = {np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32}
WHOLE = {int, Zero, np.int64} | BOOLS | BIT_SETS | NARROW
FLOATS = {float, np.float64, np.float32}
NUMBERS = WHOLE | FLOATS
INDEXES = WHOLE - {np.bool_}

_MAX_EXAMPLES = 64
_TUPLE_METHODS = {"__repr__", "__str__", "__getnewargs__", "__replace__", "__class_getitem__"}


class Unsupported(Exception):
    """An operation or a value is not on the allowlist. The arguments are the cause, and perhaps advice."""


@dataclass(eq=False)
class Container:
    """The type of all containers from one allocation site, or of one constant. `cls` is their class in Python."""

    cls: Any
    items: PyTypes = field(default_factory=set)  # of a dict, its values
    keys: PyTypes = field(default_factory=set)
    fields: list[PyTypes] | None = None  # what each position holds, where that is known
    names: tuple[str, ...] = ()  # of the fields
    dimensions: int = 0  # of an array
    bases: set["Container"] = field(default_factory=set)  # the arrays whose memory it may share
    stands_for_tuple: bool = False  # a list that desugaring makes of tuple(... for ...)
    filled_through: str | None = None  # if it stands for np.array([... for ...]): the variable that Numba fills

    @property
    def contents(self) -> PyTypes:
        """The types of all that it holds, but for a dict's keys."""
        return self.items.union(*self.fields or ())

    @property
    def is_tuple(self) -> bool:
        """Whether it is a tuple, named or not."""
        return issubclass(self.cls, tuple)


def containers(py_types: PyTypes) -> list[Container]:
    """Return the containers among these types."""
    return [each for each in py_types if isinstance(each, Container)]


def leaves(py_types: PyTypes, depth: int = 8) -> PyTypes:
    """Return the classes of the scalars among these types, and within them."""
    inner = (leaves(each.contents, depth - 1) for each in containers(py_types) if depth)
    return {each for each in py_types if not isinstance(each, Container)}.union(*inner)


def name_of(py_type: Any) -> str:
    """Return what a message calls a value of this type."""
    cls = py_type.cls if isinstance(py_type, Container) else int if py_type is Zero or py_type in BIT_SETS else py_type
    return f"np.{cls.__name__}" if cls.__module__ == "numpy" else str(cls.__name__)


def numpy_class(nb_type: Any) -> Any:
    """Return NumPy's scalar class for one of Numba's number types."""
    return np.dtype(str(types.unliteral(nb_type))).type


def py_types_of(value: Any) -> PyTypes:
    """Return the type of a constant, or raise Unsupported."""
    cls = type(value)
    if isinstance(value, enum.Flag):
        raise Unsupported("the operators of a Flag are not those of numbers", "Use plain numbers")
    if cls in (int, *BIT_SETS) or isinstance(value, enum.IntEnum):
        if not -(2**63) <= value < 2**63:
            raise Unsupported("a whole number needs more than 64 bits", "Keep it below 2 ** 63, or use a float")
        return {cls if cls in BIT_SETS else int if value else Zero}
    if cls in NUMBERS or cls in (str, NoneType, slice) or isinstance(value, enum.Enum):
        return {cls}
    if cls is np.ndarray and value.dtype.type in NUMBERS:
        return {Container(cls, {value.dtype.type}, dimensions=value.ndim)}
    if isinstance(value, StructSequence):
        return {Container(cls, {int if item_class(value) is int else Container(item_class(value))})}
    if is_declared(value):
        return {Container(cls)}
    if isinstance(value, enum.EnumType) and len(value) == len(value.__members__):
        members: Mapping[str, Any] = value.__members__
        return {Container(enum.EnumType, fields=[*map(py_types_of, members.values())], names=tuple(members))}
    if isinstance(value, tuple):
        check_tuple_class(cls)
        return {Container(cls, fields=[*map(py_types_of, value)], names=getattr(value, "_fields", ()))}
    if dataclasses.is_dataclass(cls):
        names = tuple(each.name for each in dataclasses.fields(cls))
        return {Container(cls, fields=[py_types_of(getattr(value, name)) for name in names], names=names)}
    if cls in (dict, OrderedDict, MappingProxyType):  # another mapping may have methods of its own
        names = tuple(value) if all(isinstance(key, str) for key in value) else ()  # each such value keeps its own type
        fields = [py_types_of(value[name]) for name in names]
        return {Container(dict, _py_types_of_all(value.values()), _py_types_of_all(value), fields or None, names)}
    if cls in (set, frozenset):  # Python's own order is kept, but only that of numbers is the same in every process
        items = _py_types_of_all(value)
        return {Container(frozenset if leaves(items) <= NUMBERS else set, items)}
    if cls in (list, range):
        return {Container(cls, _py_types_of_all(value))}
    raise Unsupported(f"it uses a value of the class {getattr(value, 'dtype', cls.__name__)}")


def _py_types_of_all(values: Iterable[Any]) -> PyTypes:
    values = list(values)
    py_types = set().union(*map(py_types_of, values))
    if leaves(py_types) & FLOATS and any(map(_holds_large_number, values)):
        raise Unsupported("a constant mixes floats with whole numbers that no float holds", "Keep them apart")
    merged: dict[object, Container] = {}  # a thousand like rows have one type
    for each in containers(py_types):
        if not containers(each.contents | each.keys):
            fields = each.fields and tuple(map(frozenset, each.fields))
            shape = each.cls, each.dimensions, frozenset(each.items), frozenset(each.keys), fields or None, each.names
            if merged.setdefault(shape, each) is not each:
                py_types.remove(each)
    return py_types


def _holds_large_number(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_large_number, value))
    return isinstance(value, int | np.integer) and abs(int(value)) > LARGEST_EXACT


def check_tuple_class(cls: Any) -> None:
    """Refuse a named tuple with special methods of its own, which Numba would pass over."""
    for base in cls.__mro__[: cls.__mro__.index(tuple)]:
        allowed = _TUPLE_METHODS | ({"__new__"} if "_fields" in vars(base) else set())
        own = [name for name, member in vars(base).items() if name.startswith("__") and name not in allowed]
        for name in own:
            if name == "__bool__" or (hasattr(tuple, name) and callable(getattr(base, name))):
                raise Unsupported(f"{cls.__name__} has its own {name}")


def examples_of(py_types: PyTypes, depth: int = 4) -> list[Any]:
    """Return a value of each type, on which Python and NumPy can show what an operation gives."""
    found = [example for each in py_types - {NoneType} for example in _examples(each, depth)]
    if len(found) > _MAX_EXAMPLES or not depth:
        raise Unsupported("a value may be of too many types", "Give each variable one type")
    return found


def _examples(py_type: Any, depth: int) -> Iterator[Any]:
    if not isinstance(py_type, Container):
        yield 1 if py_type is Zero else py_type(1)
    elif py_type.cls is np.ndarray:
        yield from (np.ones((1,) * py_type.dimensions, each) for each in py_type.items)
    elif py_type.is_tuple and py_type.fields is not None and len(py_type.fields) <= 3:
        yield from itertools.product(*(examples_of(each, depth - 1) for each in py_type.fields))
    elif py_type.is_tuple or py_type.cls in (list, range):
        # NumPy takes the widest class among the items, so one that is surely there counts in every example.
        certain = [each for each in py_type.fields or () if each and (each <= FLOATS or each <= WHOLE - BOOLS)]
        least = [min(examples_of(each), key=lambda number: np.asarray(number).itemsize) for each in certain]
        yield from ([each, *least] for each in examples_of(py_type.contents, depth - 1))
    else:
        raise Unsupported(f"NumPy is given a {name_of(py_type)}", "Give it a list or an array")


def check_fit(py_types: PyTypes, nb_type: Any, depth: int = 4) -> None:
    """Refuse values that Numba's type would not hold unchanged."""
    nb_type = present(nb_type)
    if isinstance(nb_type, types.Number | types.Boolean):
        held = numpy_class(nb_type)
        if held not in NUMBERS:
            raise Unsupported(f"Numba works it out as {held.__name__}", "Turn unsigned numbers into ints with int()")
        fitting = {np.bool_: BOOLS, np.float32: BOOLS | {np.float32}, np.float64: NUMBERS}.get(held, WHOLE)
        for py_type in py_types & NUMBERS - fitting:
            raise Unsupported(
                f"a list, dict or variable that starts with {nb_type} values would cut "
                f"the {name_of(py_type)} stored in it",
                "Start it with floats, as in [0.0] * 15" if py_type in FLOATS else "Start it with whole numbers",
            )
    for each in containers(py_types) if depth else ():
        if isinstance(nb_type, types.BaseTuple) and each.fields is not None and len(each.fields) == len(nb_type):
            for part, part_type in zip(each.fields, nb_type, strict=True):
                check_fit(part, part_type, depth - 1)
        elif isinstance(nb_type, types.DictType):
            check_fit(each.keys, nb_type.key_type, depth - 1)
            check_fit(each.items, nb_type.value_type, depth - 1)
        elif isinstance(nb_type, types.List | types.Set | types.Array):
            check_fit(each.contents, nb_type.dtype, depth - 1)
