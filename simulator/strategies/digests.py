"""Descriptions of functions and constants that are the same in every process, for digests."""

import dis
import enum
import functools
import hashlib
import inspect
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType
from typing import Any

import numpy as np

from simulator.compat.digests import ENUM_MEMBERS_ADDED_SINCE_1_0
from simulator.jit.cache import digest_of
from simulator.jit.shared_data import symbol_of

_MAX_DEPTH = 100


def is_cardsims(value: Any) -> bool:
    """Return whether a function or class is defined in cardsim's package."""
    return str(getattr(value, "__module__", "")).startswith("simulator.")


def is_user_defined(cls: type, name: str, member: Any) -> bool:
    """Return whether a class's member was written in its body, and not added by Python or `dataclasses`."""
    if not inspect.isfunction(member):
        return not name.startswith("__")
    code = getattr(inspect.unwrap(member), "__code__", member.__code__)
    is_generated = "__create_fn__" in code.co_qualname or name in ("__annotate__", "__annotate_func__")
    return not is_generated and member.__module__ == cls.__module__


def describe(value: Any, quickly: bool = False) -> object:
    """Return a constant's content as plain data. Of a function, class or module that is little more than its name.

    Stored digests depend on the result, except with `quickly`, which hashes arrays in a faster way.
    """
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return value.shape
        return str(value.dtype), value.shape, _digest_of_array(value) if quickly else digest_of(value.tobytes())
    if isinstance(value, enum.Enum):
        return value.name, describe(type(value))
    if isinstance(value, enum.EnumType):
        members: Any = value.__members__
        left_out = ENUM_MEMBERS_ADDED_SINCE_1_0 if is_cardsims(value) else set()
        return value.__name__, [(name, repr(member.value)) for name, member in members.items() if name not in left_out]
    if isinstance(value, tuple | list):
        return type(value).__name__, getattr(value, "_fields", ()), [describe(item, quickly) for item in value]
    if isinstance(value, dict):
        return [(describe(key), describe(item, quickly)) for key, item in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if hasattr(value, "__name__"):
        return value.__name__, repr((getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())))
    return repr(value) if isinstance(value, str) else re.sub(r" at 0x\w+", "", repr(value))


def _digest_of_array(array: np.ndarray) -> str:
    return symbol_of(array) or hashlib.blake2b(array.tobytes(), digest_size=16).hexdigest()


def content_of(value: Any) -> str:
    """Return a digest of all that an object holds, such as a DataFrame, whose repr leaves out the middle."""
    return digest_of(_content(value, ()))


def _content(value: Any, within: tuple[int, ...]) -> object:
    is_simple = value is None or isinstance(value, int | float | complex | str | bytes | enum.Enum | np.generic)
    if id(value) in within or len(within) > _MAX_DEPTH:
        return None
    if is_simple or callable(value) or inspect.ismodule(value):
        return describe(value)

    def of(parts: Iterable[Any]) -> list[object]:
        return [_content(part, (*within, id(value))) for part in parts]

    if isinstance(value, np.ndarray):
        return (value.shape, of(value.flat)) if value.dtype.hasobject else describe(value, quickly=True)
    if isinstance(value, Mapping):
        return of(value.keys()), of(value.values())
    if isinstance(value, set | frozenset):
        return sorted(map(repr, of(value)))
    if isinstance(value, list | tuple | deque):
        return of(value)
    if hasattr(value, "__array__"):  # a DataFrame, whose inner workings change with its library's version
        return of([np.asarray(value), *(np.asarray(axis) for axis in getattr(value, "axes", ()))])
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # such as an open file
        return describe(value)
    return recipe if isinstance(recipe, str) else of([*part] if isinstance(part, Iterator) else part for part in recipe)


@functools.lru_cache(maxsize=1024)
def behaviour_of(code: CodeType) -> object:
    """Return a function's bytecode without its name, place or docstring, so that equal ones share machine code."""
    instructions = []
    for instruction in dis.get_instructions(code):
        is_constant = instruction.opcode in dis.hasconst
        operand = code.co_consts[instruction.arg or 0] if is_constant else instruction.argval
        detail = behaviour_of(operand) if inspect.iscode(operand) else describe(operand)
        instructions.append((instruction.opname, detail, None if is_constant else instruction.arg))
    return instructions, code.co_varnames, code.co_argcount, code.co_kwonlyargcount, code.co_exceptiontable


def source_of(code: CodeType) -> object:
    """Return a function's text, which is the same on every version of Python, or else its bytecode."""
    try:
        return inspect.getsource(code)
    except OSError:  # typed at a prompt
        return behaviour_of(code)


@functools.lru_cache(maxsize=1024)
def _instructions_within(code: CodeType) -> list[dis.Instruction]:
    """Return a function's instructions, and those of the functions defined inside it."""
    inner = map(_instructions_within, filter(inspect.iscode, code.co_consts))
    return [*dis.get_instructions(code), *itertools.chain.from_iterable(inner)]


def _operands(code: CodeType, *opnames: str) -> list[str]:
    return sorted({each.argval for each in _instructions_within(code) if each.opname in opnames})


def globals_read(code: CodeType) -> list[str]:
    """Return the global names that a function reads."""
    return _operands(code, "LOAD_GLOBAL")


def attributes_read(code: CodeType) -> list[str]:
    """Return the names of the attributes that a function reads."""
    return _operands(code, "LOAD_ATTR", "LOAD_METHOD")


def imports_of(code: CodeType) -> list[str]:
    """Return the names of the modules that a function imports in its body."""
    return _operands(code, "IMPORT_NAME")


def owners_of(code: CodeType, attribute: str) -> Iterator[str]:
    """Yield the global and enclosed names whose `attribute` a function reads."""
    for owner, instruction in itertools.pairwise(_instructions_within(code)):
        if owner.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and instruction.argval == attribute:
            yield owner.argval
