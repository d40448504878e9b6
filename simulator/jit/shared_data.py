"""Arrays that compiled code reaches by address, instead of holding a copy.

Numba writes a small global array into the machine code, and cannot store code that reads a large one. Code that reads
a `shared` array refers to a symbol named for the array's content, which each process binds to its own copy.
"""

import hashlib
import threading
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils
from numba.core.cpu import CPUContext

_ALIGNMENT = 64  # a cache line, and the widest vector

_arrays: dict[str, np.ndarray] = {}  # never freed, since machine code is not
_symbols: dict[int, str] = {}  # by the array's id
_lock = threading.Lock()


def shared(array: np.ndarray) -> np.ndarray:
    """A read-only copy in C order, for compiled code to read as a global or an enclosed name.

    Call this before loading any code that reads it, and put `symbol_of` it into that code's digest.
    """
    content = np.asarray(array, order="C")
    fingerprint = hashlib.blake2b(repr((content.dtype, content.shape)).encode(), digest_size=16)
    fingerprint.update(content.reshape(-1).view(np.uint8).data)
    symbol = f"cardsim_data_{fingerprint.hexdigest()}"
    with _lock:
        if symbol not in _arrays:
            copy = _arrays[symbol] = _aligned_copy(content)
            _symbols[id(copy)] = symbol
            binding.add_symbol(symbol, copy.ctypes.data)
    return _arrays[symbol]


def symbol_of(array: np.ndarray) -> str | None:
    """The name, which changes with the content, of an array that `shared` gave. Of any other it is None."""
    return _symbols.get(id(array))


def _aligned_copy(array: np.ndarray) -> np.ndarray:
    room = np.empty(array.nbytes + _ALIGNMENT, np.uint8)
    copy: np.ndarray = np.ndarray(array.shape, array.dtype, room, -room.ctypes.data % _ALIGNMENT)
    copy[...] = array
    copy.flags.writeable = False
    return copy


_embed_array = CPUContext.make_constant_array


def _constant_array(context: Any, builder: Any, kind: Any, array: np.ndarray) -> Any:
    symbol = symbol_of(array)
    if symbol is None:
        return _embed_array(context, builder, kind, array)
    data = builder.module.globals.get(symbol)
    if data is None:
        data = ir.GlobalVariable(builder.module, ir.ArrayType(ir.IntType(8), array.nbytes), symbol)
        data.global_constant, data.align = True, _ALIGNMENT
    result = context.make_array(kind)(context, builder)
    context.populate_array(
        result,
        data=builder.bitcast(data, result.data.type),
        shape=[cgutils.intp_t(size) for size in array.shape],
        strides=[cgutils.intp_t(stride) for stride in array.strides],
        itemsize=cgutils.intp_t(array.itemsize),
        meminfo=None,
    )
    return result._getvalue()


# Numba offers no hook for one value of a type that it already lowers. Other arrays are treated as before.
CPUContext.make_constant_array = _constant_array
