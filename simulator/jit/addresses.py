"""Reaching memory that Python owns from compiled code, by its address."""

import ctypes
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import Function, primitive, record_type

_WORD = ir.IntType(64)


def cast_to_record(record: type[ctypes.Structure]) -> Callable[[Function], Function]:
    """Declare a primitive that takes an address, and returns the record that lies there."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return primitive(lambda address: record_type(record)(address), emit)


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    hints = [cgutils.int32_t(each) for each in (0, 3, 1)]  # for reading, into every level, and as data
    function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(each.type for each in hints)])
    function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
    builder.call(function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), *hints])
    return context.get_dummy_value()


@primitive(lambda address: types.none(types.int64), _emit_prefetch)
def prefetch(address: int) -> None:
    """Ask the processor to bring an address into its caches. The address need not be valid."""


def bound_address(name: str, address: int) -> Callable[[], int]:
    """Return a function, for Python and compiled code, that returns an address of this process.

    Cached machine code refers to a symbol, which each process binds here.
    """
    symbol = f"cardsim_bound_{name}"
    binding.add_symbol(symbol, address)

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        target = builder.module.globals.get(symbol) or ir.GlobalVariable(builder.module, ir.IntType(8), symbol)
        return builder.ptrtoint(target, _WORD)

    return primitive(lambda: types.int64(), emit)(lambda: address)


def lazy_address(name: str, load: Callable[[], np.ndarray]) -> Callable[[], int]:
    """Return a function, for Python and compiled code, that loads an array on first use and returns its address.

    Cached machine code refers to two symbols, which each process binds here: the address, and the loader.
    """
    known, lock = ctypes.c_int64(), threading.Lock()
    loaded: list[np.ndarray] = []

    def address() -> int:
        with lock:
            if not loaded:
                loaded.append(load())
                known.value = loaded[0].ctypes.data
        return known.value

    @ctypes.CFUNCTYPE(ctypes.c_int64)
    def address_or_null() -> int:
        try:
            return address()
        except Exception:  # the strategy fails, and is run again in Python, which gives the reason
            return 0

    symbol, loader = f"cardsim_address_{name}", f"cardsim_load_{name}"
    binding.add_symbol(symbol, ctypes.addressof(known))
    binding.add_symbol(loader, ctypes.cast(address_or_null, ctypes.c_void_p).value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        variable = builder.module.globals.get(symbol) or ir.GlobalVariable(builder.module, _WORD, symbol)
        result = cgutils.alloca_once_value(builder, builder.load_atomic(variable, "acquire", 8))
        with cgutils.if_unlikely(builder, builder.icmp_signed("==", builder.load(result), _WORD(0))):
            function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORD, []), loader)
            builder.store(builder.call(function, []), result)
            with builder.if_then(builder.icmp_signed("==", builder.load(result), _WORD(0))):
                context.call_conv.return_user_exc(builder, OSError, ("a model of the package cannot be read",))
        return builder.load(result)

    address.callback = address_or_null  # type: ignore[attr-defined]  # keeps it alive
    return primitive(lambda: types.int64(), emit)(address)
