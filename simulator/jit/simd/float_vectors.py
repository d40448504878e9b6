"""Vectors of LANES floats, which compiled code keeps in SIMD registers. The Python bodies define each operation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from simulator.jit.compiling import Function, primitive
from simulator.jit.simd.shuffles import emit_broadcast, emit_shuffle

LANES = 64

Vector = np.ndarray

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = _FLOATS(None)
_MAY_FUSE = ("contract",)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("float_vector")


_VECTOR, _FLOAT, _MATRIX = _VectorType(), types.float32, types.float32[:, ::1]
register_model(_VectorType)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _FLOATS))


def _operation(signature: Any, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """Declare a primitive. `emit` gets the builder and the arguments, with a matrix as a pointer to its first row."""

    def lower(context: Any, builder: Any, _: Any, arguments: Sequence[Any]) -> Any:
        values = list(arguments)
        if values and signature.args[0] == _MATRIX:
            data = context.make_array(_MATRIX)(context, builder, values[0]).data
            values[0] = builder.bitcast(data, _FLOATS.as_pointer())
        result = emit(builder, *values)
        return context.get_dummy_value() if signature.return_type == types.none else result

    return primitive(lambda *argument_types: signature, lower)


def _emit_add_scaled(builder: Any, vector: Any, factor: Any, other: Any) -> Any:
    scaled = builder.fmul(emit_broadcast(builder, factor, LANES), other, flags=_MAY_FUSE)
    return builder.fadd(vector, scaled, flags=_MAY_FUSE)


def _emit_dot(builder: Any, left: Any, right: Any) -> Any:
    terms = builder.fmul(left, right, flags=_MAY_FUSE)
    while half := terms.type.count // 2:
        halves = emit_shuffle(builder, terms, range(half)), emit_shuffle(builder, terms, range(half, 2 * half))
        terms = builder.fadd(*halves, flags=_MAY_FUSE)
    return builder.extract_element(terms, _INT(0))


def _emit_is_unclipped(builder: Any, vector: Any, ceiling: Any) -> Any:
    is_below = builder.fcmp_ordered("<", vector, emit_broadcast(builder, ceiling, LANES))
    return builder.and_(builder.fcmp_ordered(">", vector, _ZEROS), is_below)


def _emit_clipped_relu(builder: Any, vector: Any, ceiling: Any) -> Any:
    for comparison, limits in ((">", _ZEROS), ("<", emit_broadcast(builder, ceiling, LANES))):
        vector = builder.select(builder.fcmp_ordered(comparison, vector, limits), vector, limits)
    return vector


@_operation(_VECTOR(), lambda builder: _ZEROS)
def zeros() -> Vector:
    """Return a vector of zeros."""
    return np.zeros(LANES, np.float32)


@_operation(_VECTOR(_MATRIX, types.int64), lambda builder, rows, row: builder.load(builder.gep(rows, [row]), align=4))
def load(matrix: np.ndarray, row: int) -> Vector:
    """Return a row of a matrix that is LANES wide."""
    return matrix[row].copy()


@_operation(
    types.none(_MATRIX, types.int64, _VECTOR),
    lambda builder, rows, row, vector: builder.store(vector, builder.gep(rows, [row]), align=4),
)
def store(matrix: np.ndarray, row: int, vector: Vector) -> None:
    """Overwrite a row of a matrix that is LANES wide."""
    matrix[row] = vector


@_operation(_VECTOR(_VECTOR, _FLOAT, _VECTOR), _emit_add_scaled)
def add_scaled(vector: Vector, factor: float, other: Vector) -> Vector:
    """Return `vector + factor * other`."""
    return vector + np.float32(factor) * other


@_operation(_FLOAT(_VECTOR, _VECTOR), _emit_dot)
def dot(left: Vector, right: Vector) -> float:
    """Return the dot product."""
    return float(left @ right)


@_operation(_VECTOR(_VECTOR, _FLOAT), _emit_clipped_relu)
def clipped_relu(vector: Vector, ceiling: float) -> Vector:
    """Return the vector with each lane clipped to between 0 and `ceiling`."""
    return np.clip(vector, 0, ceiling)


@_operation(
    _VECTOR(_VECTOR, _FLOAT, _VECTOR),
    lambda builder, output, ceiling, gradient: builder.select(
        _emit_is_unclipped(builder, output, ceiling), gradient, _ZEROS
    ),
)
def clipped_relu_backward(output: Vector, ceiling: float, gradient: Vector) -> Vector:
    """Return the gradient at a clipped ReLU's input, given its output and the gradient there."""
    return np.where((output > 0) & (output < ceiling), gradient, 0)


@_operation(
    types.int64(_VECTOR, _FLOAT),
    lambda builder, output, ceiling: builder.bitcast(_emit_is_unclipped(builder, output, ceiling), ir.IntType(LANES)),
)
def unclipped_lanes(output: Vector, ceiling: float) -> int:
    """Return the bit set of the lanes that a clipped ReLU left as they were."""
    return sum(1 << int(lane) for lane in np.flatnonzero((output > 0) & (output < ceiling)))
