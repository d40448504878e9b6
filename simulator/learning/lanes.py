"""A line of a network's matrix as one value, which compiled code keeps in vector registers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from simulator.jit.compiling import Function, primitive
from simulator.learning.feature_buffer import WIDTH
from simulator.learning.network import CEILING

Lanes = np.ndarray

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_ZEROS, _CEILINGS = _VECTOR(None), _VECTOR([float(CEILING)] * WIDTH)
_MAY_FUSE = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


_LANES, _FLOAT, _MATRIX = _LanesType(), types.float32, types.float32[:, ::1]
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(signature: Any, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """`emit` gets the builder and the arguments, with a matrix as a pointer to its first line."""

    def lower(context: Any, builder: Any, _: Any, arguments: Sequence[Any]) -> Any:
        values = list(arguments)
        if values and signature.args[0] == _MATRIX:
            data = context.make_array(_MATRIX)(context, builder, values[0]).data
            values[0] = builder.bitcast(data, _VECTOR.as_pointer())
        result = emit(builder, *values)
        return context.get_dummy_value() if signature.return_type == types.none else result

    return primitive(lambda *kinds: signature, lower)


def _pick(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(places))(list(places)))


def _emit_plus(builder: Any, lanes: Any, factor: Any, more: Any) -> Any:
    factors = _pick(builder, builder.insert_element(_ZEROS, factor, _INT(0)), [0] * WIDTH)
    return builder.fadd(lanes, builder.fmul(factors, more, flags=_MAY_FUSE), flags=_MAY_FUSE)


def _emit_dot(builder: Any, left: Any, right: Any) -> Any:
    terms = builder.fmul(left, right, flags=_MAY_FUSE)
    while half := terms.type.count // 2:
        halves = _pick(builder, terms, range(half)), _pick(builder, terms, range(half, 2 * half))
        terms = builder.fadd(*halves, flags=_MAY_FUSE)
    return builder.extract_element(terms, _INT(0))


def _emit_is_uncut(builder: Any, lanes: Any) -> Any:
    return builder.and_(builder.fcmp_ordered(">", lanes, _ZEROS), builder.fcmp_ordered("<", lanes, _CEILINGS))


def _emit_cut_off(builder: Any, lanes: Any) -> Any:
    lanes = builder.select(builder.fcmp_ordered(">", lanes, _ZEROS), lanes, _ZEROS)
    return builder.select(builder.fcmp_ordered("<", lanes, _CEILINGS), lanes, _CEILINGS)


@_operation(_LANES(), lambda builder: _ZEROS)
def zeros() -> Lanes:
    return np.zeros(WIDTH, np.float32)


@_operation(_LANES(_MATRIX, types.int64), lambda builder, lines, at: builder.load(builder.gep(lines, [at]), align=4))
def line(matrix: np.ndarray, at: int) -> Lanes:
    return matrix[at].copy()


@_operation(
    types.none(_MATRIX, types.int64, _LANES),
    lambda builder, lines, at, lanes: builder.store(lanes, builder.gep(lines, [at]), align=4),
)
def set_line(matrix: np.ndarray, at: int, lanes: Lanes) -> None:
    matrix[at] = lanes


@_operation(_LANES(_LANES, _FLOAT, _LANES), _emit_plus)
def plus(lanes: Lanes, factor: float, more: Lanes) -> Lanes:
    return lanes + np.float32(factor) * more


@_operation(_FLOAT(_LANES, _LANES), _emit_dot)
def dot(left: Lanes, right: Lanes) -> float:
    return float(left @ right)


@_operation(_LANES(_LANES), _emit_cut_off)
def cut_off(lanes: Lanes) -> Lanes:
    return np.clip(lanes, 0, CEILING)


@_operation(
    _LANES(_LANES, _LANES), lambda builder, units, lanes: builder.select(_emit_is_uncut(builder, units), lanes, _ZEROS)
)
def where_uncut(units: Lanes, lanes: Lanes) -> Lanes:
    """These lanes, with 0 where the units were cut off."""
    return np.where((units > 0) & (units < CEILING), lanes, 0)


@_operation(
    types.int64(_LANES), lambda builder, units: builder.bitcast(_emit_is_uncut(builder, units), ir.IntType(WIDTH))
)
def uncut(units: Lanes) -> int:
    """The set of units that were not cut off."""
    return sum(1 << int(place) for place in np.flatnonzero((units > 0) & (units < CEILING)))
