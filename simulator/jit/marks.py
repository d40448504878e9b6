"""Marks by which a routine's IR tells which optional parts of a state it may read.

Each is a call of an intrinsic that costs no instruction, and that lasts wherever it can be reached.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import Function, Routine, primitive

_INFERENCE, _HISTORY = "llvm.sideeffect", "llvm.var.annotation.p0.p0"
_POINTER = cgutils.voidptr_t


def _mark(intrinsic: str, *parameters: Any) -> Callable[[Function], Function]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(ir.VoidType(), parameters), intrinsic)
        builder.call(function, [each(None) for each in parameters])
        return context.get_dummy_value()

    return primitive(lambda: types.none(), emit)


@_mark(_INFERENCE)
def needs_inference() -> None:
    """Note that the caller reads what seats have shown that they lack."""


@_mark(_HISTORY, _POINTER, _POINTER, _POINTER, ir.IntType(32), _POINTER)
def needs_history() -> None:
    """Note that the caller reads what a game remembers of earlier turns, such as the cards that all have seen."""


def may_need_inference(routine: Routine) -> bool:
    """Return whether a routine may call `needs_inference`."""
    return any(function.name == _INFERENCE for function in routine.module.functions)


def may_need_history(routine: Routine) -> bool:
    """Return whether a routine may call `needs_history`, or `needs_inference`, which builds on the history."""
    return any(function.name in (_HISTORY, _INFERENCE) for function in routine.module.functions)
