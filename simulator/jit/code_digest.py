"""A digest of a compiled function and of all that it reaches: helpers, constants, record layouts and struct members.

It is taken from the objects in memory, so a replaced function counts, and comments, docstrings and line numbers do not.
"""

import ctypes
import dataclasses
import dis
import enum
import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from types import CellType, CodeType, MethodType
from typing import Any

import numpy as np
from numba import types
from numba.core.typing.templates import Signature, builtin_registry, make_overload_template

from simulator.errors import BadInput
from simulator.jit.assumptions import require_attributes
from simulator.jit.cache import digest_of

require_attributes(builtin_registry, "globals", "attributes")
require_attributes(make_overload_template(len, len, {}, False, "never"), "_overload_func")

# Their versions are part of every cache key, so their functions and classes are known by name.
_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
_SPECIAL = ("__", "_abc_")  # prefixes of the attributes that Python itself gives a class
_LOADS_OF_FIRST_CONSTANT = {(opcode, 0) for opcode in dis.hasconst}

# What Numba compiles for a call of each function that was declared to it.
definitions: dict[Callable[..., Any], tuple[Any, ...]] = {}


@dataclasses.dataclass(frozen=True)
class _Summary:
    """The digest of one function or class, and the functions and classes that it refers to."""

    digest: str
    references: Sequence[Any]


_first_summaries: dict[Any, _Summary] = {}


def digest_of_code(*roots: Any) -> str:
    """Return a digest of these functions, classes and types, each as it was when a digest first reached it."""
    overloads = _foreign_overloads(len(builtin_registry.globals), len(builtin_registry.attributes))
    return digest_of_definitions(*roots, *overloads)


def digest_of_definitions(*roots: Any) -> str:
    """Return a digest like that of `digest_of_code`, but without the overloads that other modules have given Numba."""
    return _digest(roots, _first_summary)


def refuse_changed_code(*roots: Any) -> None:
    """Raise BadInput if code that the roots reach has changed, since Numba compiles a function once in a process."""
    if _digest(roots, _summarise) == digest_of_definitions(*roots):
        return
    reached = _reached(_Describer().summary(roots), _first_summary)
    changed = [each for each in reached if _summarise(each) != _first_summary(each)]
    raise BadInput(
        f"Something that {changed[0].__module__}.{changed[0].__name__} uses was changed after it had been compiled. "
        "Restart Python, or define the game's functions again."
    )


def _first_summary(node: Any) -> _Summary:
    if node not in _first_summaries:
        _first_summaries[node] = _summarise(node)
    return _first_summaries[node]


def _digest(roots: Sequence[Any], summarise: Callable[[Any], _Summary]) -> str:
    start = _Describer().summary(roots)
    reached = _reached(start, summarise)
    numbers = {node: number for number, node in enumerate(reached)}
    summaries = start, *reached.values()
    return digest_of([(each.digest, [numbers[node] for node in each.references]) for each in summaries])


def _reached(start: _Summary, summarise: Callable[[Any], _Summary]) -> dict[Any, _Summary]:
    reached: dict[Any, _Summary] = {}
    waiting = list(start.references)
    while waiting:
        if (node := waiting.pop()) not in reached:
            reached[node] = summarise(node)
            waiting += reached[node].references
    return reached


@functools.lru_cache(maxsize=1)
def _foreign_overloads(functions: int, attributes: int) -> list[Any]:
    """Return the overloads that a plug-in gave Numba directly. They apply by type, so no function refers to them."""
    templates = [each for _, typed in builtin_registry.globals[:functions] for each in getattr(typed, "templates", ())]
    overloads = (getattr(each, "_overload_func", None) for each in templates + builtin_registry.attributes[:attributes])
    homes = ((each, getattr(each, "__globals__", {}).get("__name__", "numba")) for each in overloads)
    return [each for each, home in homes if home.partition(".")[0] not in ("numba", "simulator")]


def _summarise(node: Any) -> _Summary:
    if isinstance(node, type):
        return _Describer().summary([node.__module__, node.__qualname__, *_parts_of_class(node)])
    definition = definitions.get(node, (node,))
    others = [part for part in definition if part is not node]
    if len(others) == len(definition):  # its body is only for plain Python
        return _Describer().summary(others)
    code, names = _describe_code(node.__code__)
    read = {name: node.__globals__[name] for name in names if name in node.__globals__}
    enclosed = [contents_of(cell) for cell in node.__closure__ or ()]
    return _Describer(names).summary([others, code, read, enclosed, node.__defaults__, node.__kwdefaults__])


def _parts_of_class(cls: Any) -> Iterator[Any]:
    if issubclass(cls, ctypes.Structure):
        yield [(name, getattr(cls, name).offset, field) for name, field, *_ in cls._fields_]
    elif issubclass(cls, enum.Enum):
        yield {name: member.value for name, member in cls.__members__.items()}
    else:
        bases = [base for base in cls.__mro__ if not _is_from_library(base)]
        yield [{name: part for name, part in vars(base).items() if not name.startswith(_SPECIAL)} for base in bases]
        yield [(each.name, each.type) for each in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else None


@functools.lru_cache(maxsize=4096)
def _describe_code(code: CodeType) -> tuple[str, list[str]]:
    """Return a digest of the bytecode, and the names that it and its inner functions read."""
    instructions = zip(code.co_code[::2], code.co_code[1::2], strict=True)
    is_first_used = not _LOADS_OF_FIRST_CONSTANT.isdisjoint(instructions)  # if not, it is the docstring
    constants = code.co_consts[0 if is_first_used else 1 :]
    inner = [_describe_code(each) for each in constants if isinstance(each, CodeType)]
    values = _Describer().summary([each for each in constants if not isinstance(each, CodeType)]).digest
    shape = code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_freevars, code.co_exceptiontable
    names = sorted({*code.co_names, *(name for _, read in inner for name in read)})
    return digest_of(code.co_code, code.co_names, shape, values, inner), names


def _is_from_library(value: Any) -> bool:
    if inspect.isfunction(value):  # a wrapper takes the name and the module of the function that it wraps
        name = value.__globals__.get("__name__", "")
        return name.partition(".")[0] in _LIBRARIES and not hasattr(value, "__wrapped__")
    name = value.__name__ if inspect.ismodule(value) else str(value.__module__)
    return name.partition(".")[0] in _LIBRARIES


class _Describer:
    """A converter of values to plain data. Of a module or an object, it takes the attributes in `names`."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self._names = names
        self._references: list[Any] = []
        self._open: set[int] = set()

    def summary(self, value: Any) -> _Summary:
        """Return the digest of a value, with the functions and classes that it refers to."""
        return _Summary(digest_of(self._describe(value)), self._references)

    def _describe(self, value: Any) -> object:
        if value is None or type(value) in (bool, int, float, complex, str, bytes, range, slice):
            return value
        if id(value) in self._open:
            return "itself"
        self._open.add(id(value))
        description = self._describe_compound(value)
        self._open.remove(id(value))
        return description

    def _all(self, *values: Any) -> list[object]:
        return [self._describe(each) for each in values]

    def _describe_compound(self, value: Any) -> object:
        if isinstance(value, type) and issubclass(value, ctypes.Array):
            return self._all(value._length_, value._type_)
        if isinstance(value, type) or inspect.isfunction(value):
            if _is_from_library(value):
                return value.__module__, value.__qualname__
            self._references.append(value)
            return ("reference",)
        if isinstance(value, tuple | list):
            return self._all(type(value), *value)
        if isinstance(value, dict):
            return self._all(*value.items())
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, np.ndarray):
            return repr(value.dtype), value.shape, value.strides, hashlib.blake2b(value.tobytes()).hexdigest()
        if isinstance(value, Signature):
            return self._all(value.return_type, *value.args)
        if isinstance(value, types.Type):
            return self._all(value.name, getattr(value, "python_class", None))
        if isinstance(value, property):
            return self._all(value.fget)
        if isinstance(value, functools.cached_property):  # compiled code cannot read one, and its repr has an address
            return value.attrname
        if isinstance(value, MethodType):
            return self._all(value.__func__, value.__self__)
        if isinstance(value, functools.partial):
            return self._all(value.func, value.args, value.keywords)
        if inspect.ismodule(value):
            return value.__name__ if _is_from_library(value) else self._attributes_of(value)
        if hasattr(value, "__wrapped__"):  # it is under a cache, or under one of Numba's decorators
            return self._all(value.__wrapped__, getattr(value, "targetoptions", None), getattr(value, "locals", None))
        if isinstance(value, int | float):
            return self._all(type(value), value.real)
        if dataclasses.is_dataclass(value):
            return self._all(type(value), *(getattr(value, each.name) for each in dataclasses.fields(value)))
        if _is_from_library(type(value)):
            return str(value) if type(value).__module__.startswith("llvmlite") else repr(value)
        return self._all(type(value)), self._attributes_of(value)

    def _attributes_of(self, owner: Any) -> object:
        attributes = getattr(owner, "__dict__", {})
        return self._describe({name: attributes[name] for name in self._names if name in attributes})


def contents_of(cell: CellType) -> Any:
    """Return the value of an enclosed name, or None if it has none yet."""
    try:
        return cell.cell_contents
    except ValueError:
        return None
