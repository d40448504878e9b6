"""Networks that ship with the package, which compiled code can reach from anywhere, and which load on first use."""

import ctypes
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import primitive

_WORD = ir.IntType(64)


def shelf(name: str, load: Callable[[], np.ndarray]) -> Callable[[], int]:
    """A function, for Python and compiled code, that gives the address of what `load` gives.

    Stored machine code refers to two symbols, which each process binds here: the address, and the way to find it.
    """
    known, lock = ctypes.c_int64(), threading.Lock()
    kept: list[np.ndarray] = []

    def address() -> int:
        with lock:
            if not kept:
                kept.append(load())
                known.value = kept[0].ctypes.data
        return known.value

    @ctypes.CFUNCTYPE(ctypes.c_int64)
    def from_machine_code() -> int:
        try:
            return address()
        except Exception:  # the strategy fails, and is run again in Python, which gives the reason
            return 0

    symbol, finder = f"cardsim_shelf_{name}", f"cardsim_find_shelf_{name}"
    binding.add_symbol(symbol, ctypes.addressof(known))
    binding.add_symbol(finder, ctypes.cast(from_machine_code, ctypes.c_void_p).value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        variable = builder.module.globals.get(symbol) or ir.GlobalVariable(builder.module, _WORD, symbol)
        result = cgutils.alloca_once_value(builder, builder.load_atomic(variable, "acquire", 8))
        with cgutils.if_unlikely(builder, builder.icmp_signed("==", builder.load(result), _WORD(0))):
            find = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORD, []), finder)
            builder.store(builder.call(find, []), result)
            with builder.if_then(builder.icmp_signed("==", builder.load(result), _WORD(0))):
                context.call_conv.return_user_exc(builder, OSError, ("a model of the package cannot be read",))
        return builder.load(result)

    address.callback = from_machine_code  # type: ignore[attr-defined]  # keeps it alive
    return primitive(lambda: types.int64(), emit)(address)
