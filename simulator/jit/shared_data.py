"""Arrays that compiled code reaches by address, instead of holding a copy.

Numba writes a small global array into the machine code, and cannot store code that reads a large one. Code that reads
a `shared` array refers to a symbol named for the array's content, which each process binds to its own copy.
"""

import hashlib
import math
import threading
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils

_ALIGNMENT = 64  # a cache line, and the widest vector

_arrays: dict[str, np.ndarray] = {}  # never freed, since machine code is not
_symbols: dict[int, str] = {}  # by the array's id
_lock = threading.Lock()


def shared(array: np.ndarray) -> np.ndarray:
    """Return a read-only copy of an array, in C order, for compiled code to read as a global or an enclosed name.

    Call this before loading any code that reads it, and put `symbol_of` it into that code's digest.
    """
    content = np.asarray(array, order="C")
    fingerprint = hashlib.blake2b(repr((content.dtype, content.shape)).encode(), digest_size=16)
    fingerprint.update(content.reshape(-1).view(np.uint8).data)
    symbol = f"cardsim_data_{fingerprint.hexdigest()}"
    with _lock:
        if symbol not in _arrays:
            copy = _arrays[symbol] = aligned_copy(content)
            copy.flags.writeable = False
            _symbols[id(copy)] = symbol
            binding.add_symbol(symbol, copy.ctypes.data)
    return _arrays[symbol]


def symbol_of(array: np.ndarray) -> str | None:
    """Return the symbol, which changes with the content, of an array that `shared` gave, or else None."""
    return _symbols.get(id(array))


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Return an array of zeros, in C order, that starts on a cache line."""
    buffer = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + _ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, buffer, -buffer.ctypes.data % _ALIGNMENT)


def aligned_copy(array: np.ndarray) -> np.ndarray:
    """Return a copy of an array, in C order, that starts on a cache line."""
    copy = aligned_zeros(array.shape, array.dtype)
    copy[...] = array
    return copy


def emit_constant_array(context: Any, builder: Any, array_type: Any, array: np.ndarray) -> Any:
    """Emit a reference to a shared array, or any other array as Numba does. Our pipelines call this for constants."""
    symbol = symbol_of(array)
    if symbol is None:
        return type(context).make_constant_array(context, builder, array_type, array)
    data = builder.module.globals.get(symbol)
    if data is None:
        data = ir.GlobalVariable(builder.module, ir.ArrayType(ir.IntType(8), array.nbytes), symbol)
        data.global_constant, data.align = True, _ALIGNMENT
    result = context.make_array(array_type)(context, builder)
    context.populate_array(
        result,
        data=builder.bitcast(data, result.data.type),
        shape=[cgutils.intp_t(size) for size in array.shape],
        strides=[cgutils.intp_t(stride) for stride in array.strides],
        itemsize=cgutils.intp_t(array.itemsize),
        meminfo=None,
    )
    return result._getvalue()
