"""How the functions and constants that a strategy refers to are handed to Numba."""

import collections
import enum
import os
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import overload_attribute

from simulator.compiler.compiling import integer_primitive
from simulator.usercode.capture import Adapter

_STACK_ALLOWED = 2**20  # bytes; a thread has at least eight times that
_WORD = ir.IntType(64)


class ForNumba(Adapter):
    def function(self, copy: Callable[..., Any]) -> Any:
        return njit(copy, boundscheck=True, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)

    def recursive_call(self, function: Any) -> Any:
        """Machine code that overflows its stack would end the process, so it raises as Python does."""

        def guarded(*arguments: Any) -> Any:
            if _STACK_ALLOWED < _stack_in_use() < 4 * _STACK_ALLOWED:
                raise RecursionError
            return function(*arguments)

        guarded.__qualname__ = f"guarded_{function.py_func.__qualname__}"
        return self.function(guarded) if os.name == "posix" else function

    def constant(self, value: Any) -> Any:
        """Numba's enums mix badly with numbers, so a Rank becomes the number that it is."""
        if isinstance(value, enum.IntEnum):
            return int(value)
        if isinstance(value, type) and issubclass(value, enum.IntEnum):
            members = {name: int(member) for name, member in value.__members__.items()}
            numbers: Any = collections.namedtuple(value.__name__, members, rename=True)  # type: ignore[misc]
            return numbers(*members.values())
        return value


@overload_attribute(types.Integer, "value", strict=False)
def _value_of_former_member(number: Any) -> Callable[[int], int]:
    return lambda number: number


def _emit_stack_in_use(builder: Any) -> Any:
    # The threads library keeps a thread's record at the top of its stack.
    thread = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORD, []), "pthread_self")
    return builder.sub(builder.call(thread, []), builder.ptrtoint(cgutils.alloca_once(builder, _WORD), _WORD))


@integer_primitive(_emit_stack_in_use)
def _stack_in_use() -> int:
    return 0
