"""LLVM's instructions that rearrange the lanes of vectors of any type."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir

_INT = ir.IntType(32)


def emit_shuffle(builder: Any, vector: Any, lanes: Sequence[int], second: Any = None) -> Any:
    """Emit the vector that consists of these lanes of `vector`, after whose own come those of `second`."""
    order = ir.VectorType(_INT, len(lanes))(list(lanes))
    return builder.shuffle_vector(vector, vector if second is None else second, order)


def emit_broadcast(builder: Any, number: Any, count: int) -> Any:
    """Emit a vector that has `number` in each of `count` lanes."""
    first = builder.insert_element(ir.VectorType(number.type, count)(None), number, _INT(0))
    return emit_shuffle(builder, first, [0] * count)
