"""Descriptions of functions and constants that are the same in every process, for digests."""

import dis
import enum
import functools
import inspect
import itertools
import re
from collections.abc import Iterator
from types import CodeType
from typing import Any

import numpy as np

from simulator.compiler.cache import digest_of


def describe(value: Any) -> object:
    """A constant's content. Of a function, class or module it is little more than the name."""
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, digest_of(value.tobytes())
    if isinstance(value, enum.Enum):
        return value.name, describe(type(value))
    if isinstance(value, enum.EnumType):
        members: Any = value.__members__
        return value.__name__, [(name, repr(member.value)) for name, member in members.items()]
    if isinstance(value, tuple | list):
        return type(value).__name__, getattr(value, "_fields", ()), [describe(item) for item in value]
    if isinstance(value, dict):
        return [(describe(key), describe(item)) for key, item in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if hasattr(value, "__name__"):
        return value.__name__, repr((getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())))
    return repr(value) if isinstance(value, str) else re.sub(r" at 0x\w+", "", repr(value))


@functools.lru_cache(maxsize=1024)
def behaviour_of(code: CodeType) -> object:
    """A function's bytecode without its name, place or docstring, so that equal functions share machine code."""
    steps = []
    for step in dis.get_instructions(code):
        operand = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        detail = behaviour_of(operand) if inspect.iscode(operand) else describe(operand)
        steps.append((step.opname, detail, None if step.opcode in dis.hasconst else step.arg))
    return steps, code.co_varnames, code.co_argcount, code.co_kwonlyargcount, code.co_exceptiontable


def source_of(code: CodeType) -> object:
    """A function's text, which unlike its bytecode does not change with the version of Python."""
    try:
        return inspect.getsource(code)
    except OSError:  # typed at a prompt
        return behaviour_of(code)


@functools.lru_cache(maxsize=1024)
def _steps_within(code: CodeType) -> list[dis.Instruction]:
    """A function's steps, and those of the functions defined inside it."""
    inner = (step for constant in filter(inspect.iscode, code.co_consts) for step in _steps_within(constant))
    return [*dis.get_instructions(code), *inner]


def globals_read(code: CodeType) -> list[str]:
    return sorted({step.argval for step in _steps_within(code) if step.opname == "LOAD_GLOBAL"})


def attributes_read(code: CodeType) -> list[str]:
    return sorted({step.argval for step in _steps_within(code) if step.opname in ("LOAD_ATTR", "LOAD_METHOD")})


def imports_of(code: CodeType) -> list[str]:
    return [step.argval for step in _steps_within(code) if step.opname == "IMPORT_NAME"]


def owners_of(code: CodeType, attribute: str) -> Iterator[str]:
    """The global and enclosed names whose `attribute` a function reads."""
    for owner, step in itertools.pairwise(_steps_within(code)):
        if owner.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and step.argval == attribute:
            yield owner.argval
