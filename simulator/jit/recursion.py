"""A guard that turns runaway recursion in compiled code into a RecursionError, before the stack overflows.

Each thread remembers the highest stack address at which it has made a recursive call, and measures its depth from
there. The address lies in CPython's thread-specific storage, which needs no GIL and exists on every platform.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from simulator.jit.compiling import integer_primitive

_STACK_ALLOWED = 2**20  # bytes; the smallest usual stack, on Windows, has about twice that
_WORD = ir.IntType(64)


def _c_function(name: str, result: type, *arguments: type) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_KEY = _c_function("PyThread_tss_alloc", ctypes.c_int64)()
_c_function("PyThread_tss_create", ctypes.c_int, ctypes.c_int64)(_KEY)
_get_base = _c_function("PyThread_tss_get", ctypes.c_int64, ctypes.c_int64)
_set_base = _c_function("PyThread_tss_set", ctypes.c_int, ctypes.c_int64, ctypes.c_int64)


@integer_primitive(lambda builder: builder.ptrtoint(cgutils.alloca_once(builder, _WORD), _WORD))
def _stack_address() -> int:
    raise TypeError("Only compiled code has a stack address.")


def with_depth_guard(function: Any) -> Callable[..., Any]:
    """Return a function, for Numba to compile, that calls the jitted `function` unless the stack is too deep."""

    def guarded(*arguments: Any) -> Any:
        here, base = _stack_address(), _get_base(_KEY)
        if here > base:
            _set_base(_KEY, here)
        elif base - here > _STACK_ALLOWED:
            raise RecursionError
        return function(*arguments)

    guarded.__qualname__ = f"guarded_{function.py_func.__qualname__}"
    return guarded
