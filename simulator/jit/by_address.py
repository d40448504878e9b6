"""Calling a compiled function from Python by its address, in Numba's calling convention."""

import ctypes
import dataclasses
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

_Result = ctypes.c_int64 * 64  # room for any result that is made of whole numbers


class _RaisedRecord(ctypes.Structure):
    """How Numba reports an exception: as a pickle of its class, arguments and place."""

    _fields_ = [("pickle", ctypes.c_void_p), ("size", ctypes.c_int32)]


@cache
def _field_names(struct: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(struct)]


@cache
def _function_at(address: int, words: int) -> Callable[..., int]:
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * words)(address)


def call_at_address(address: int, size: int, *structs: Any) -> tuple[int, ...] | Exception:
    """Return the first `size` words of the function's result for these structs, or the exception that it raised."""
    fields = [getattr(each, name) for each in structs for name in _field_names(each.__class__)]
    words = [each if isinstance(each, int) else ctypes.addressof(each) for each in fields]
    result, raised = _Result(), ctypes.POINTER(_RaisedRecord)()
    if _function_at(address, len(words))(result, ctypes.byref(raised), *words) == 0:
        return tuple(result[:size])
    with suppress(Exception):  # not every exception leaves a record that can be read
        exception_class, arguments, _ = pickle.loads(ctypes.string_at(raised.contents.pickle, raised.contents.size))
        return exception_class(*arguments)
    return RuntimeError()
