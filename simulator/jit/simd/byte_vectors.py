"""Vector instructions on records of sixteen bytes, and on short rows of arrays.

They are offered as decorators: compiled code runs the instructions in place of the function's Python body.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import Function, primitive
from simulator.jit.simd.shuffles import emit_broadcast, emit_shuffle

LANES = 16

_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_BYTES = ir.VectorType(_I8, LANES)
_ZEROS, _ONES = ir.Constant(_BYTES, None), ir.Constant(_BYTES, [1] * LANES)
_FLOAT_ROW = types.float32[::1]


def _load(builder: Any, record: Any) -> Any:
    return builder.load(builder.bitcast(record, _BYTES.as_pointer()), align=1)


def _one_hot(builder: Any, lane: Any, value: Any) -> Any:
    """Emit a vector that is 0 but for one lane, in a single load from a constant whose values lie a vector apart."""
    name, module = "one_hot_bytes", builder.module
    if name not in module.globals:
        content = bytearray(b"".join(bytes(LANES - 1) + bytes([each]) for each in range(128)) + bytes(LANES))
        constant = ir.GlobalVariable(module, ir.ArrayType(_I8, len(content)), name)
        constant.initializer, constant.global_constant = ir.Constant(constant.value_type, content), True
        constant.linkage, constant.align = "linkonce_odr", 64
    start = builder.sub(builder.add(builder.mul(value, _I64(LANES)), _I64(LANES - 1)), lane)
    return _load(builder, builder.gep(module.globals[name], [_I64(0), start], inbounds=True))


def _saturating_subtract(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_unsigned(">", left, right), builder.sub(left, right), _ZEROS)


def _nonzero_mask(builder: Any, vector: Any) -> Any:
    return builder.zext(builder.bitcast(builder.icmp_signed("!=", vector, _ZEROS), ir.IntType(LANES)), _I64)


def _unpack_mask(builder: Any, mask: Any) -> Any:
    return builder.bitcast(builder.trunc(mask, ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))


def _in_lanes(builder: Any, vector: Any, mask: Any) -> Any:
    """Emit the vector with 0 in each lane that is not in the bit set `mask`."""
    return builder.select(_unpack_mask(builder, mask), vector, _ZEROS)


def _broadcast(builder: Any, value: Any) -> Any:
    return emit_broadcast(builder, builder.trunc(value, _I8), LANES)


def _sum(builder: Any, vector: Any) -> Any:
    wide = ir.VectorType(_I32, LANES)
    name = f"llvm.vector.reduce.add.v{LANES}i32"
    reduce = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_I32, [wide]), name)
    return builder.zext(builder.call(reduce, [builder.zext(vector, wide)]), _I64)


def _is_vector(numba_type: Any) -> bool:
    return isinstance(numba_type, types.Record) and numba_type.size == LANES


def _on_vectors(emit: Callable[..., Any], result: Any) -> Callable[[Function], Function]:
    """Return a decorator whose `emit` gets each record as a vector. Without a result, it overwrites the first."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        pairs = zip(signature.args, arguments, strict=True)
        value = emit(builder, *(_load(builder, each) if _is_vector(declared) else each for declared, each in pairs))
        if result != types.none:
            return value
        builder.store(value, builder.bitcast(arguments[0], _BYTES.as_pointer()), align=1)
        return context.get_dummy_value()

    return primitive(lambda *given: result(*(each if _is_vector(each) else types.int64 for each in given)), lower)


nonzero_lanes = _on_vectors(_nonzero_mask, types.int64)
lanes_above_one = _on_vectors(
    lambda builder, vector: _nonzero_mask(builder, _saturating_subtract(builder, vector, _ONES)), types.int64
)
sum_lanes = _on_vectors(_sum, types.int64)
sum_masked_lanes = _on_vectors(
    lambda builder, vector, mask: _sum(builder, _in_lanes(builder, vector, mask)), types.int64
)
add_to_masked_lanes = _on_vectors(
    lambda builder, vector, mask, value: builder.add(vector, _in_lanes(builder, _broadcast(builder, value), mask)),
    types.none,
)
add_lanes = _on_vectors(lambda builder, left, right: builder.add(left, right), types.none)
saturating_subtract = _on_vectors(_saturating_subtract, types.none)
add_to_lane = _on_vectors(
    lambda builder, vector, lane, value: builder.add(vector, _one_hot(builder, lane, value)), types.none
)
saturating_subtract_from_lane = _on_vectors(
    lambda builder, vector, lane, value: _saturating_subtract(builder, vector, _one_hot(builder, lane, value)),
    types.none,
)
copy = _on_vectors(lambda builder, vector, source: source, types.none)
clear = _on_vectors(lambda builder, vector: _ZEROS, types.none)


def add_to_floats(lanes: range) -> Callable[[Function], Function]:
    """Return a decorator for a function (row, start, source) that adds these lanes of the source to a row of floats.

    The source is a record, or an integer whose bits are the lanes.
    """
    floats_type = ir.VectorType(ir.FloatType(), len(lanes))

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        row, start, source = arguments
        vector = _load(builder, source) if _is_vector(signature.args[2]) else _unpack_mask(builder, source)
        chosen = emit_shuffle(builder, vector, lanes)
        floats = builder.uitofp(chosen, floats_type)
        data = context.make_array(_FLOAT_ROW)(context, builder, row).data
        address = builder.bitcast(builder.gep(data, [start]), floats_type.as_pointer())
        total = builder.fadd(builder.load(address, align=4), floats)
        builder.store(total, address, align=4)
        return context.get_dummy_value()

    def signature_for(row: Any, start: Any, source: Any) -> Any:
        return types.none(_FLOAT_ROW, types.int64, source if _is_vector(source) else types.int64)

    return primitive(signature_for, emit)


def add_to_sums(length: int, square: bool = False) -> Callable[[Function], Function]:
    """Return a decorator for a function (sums, counts) that adds `length` counts, or their squares, to 64-bit sums."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        rows = zip(signature.args, arguments, strict=True)
        starts = [context.make_array(row_type)(context, builder, row).data for row_type, row in rows]
        sums, counts = (builder.bitcast(at, ir.VectorType(at.type.pointee, length).as_pointer()) for at in starts)
        terms = builder.zext(builder.load(counts, align=4), ir.VectorType(_I64, length))
        total = builder.add(builder.load(sums, align=8), builder.mul(terms, terms) if square else terms)
        builder.store(total, sums, align=8)
        return context.get_dummy_value()

    return primitive(lambda sums, counts: types.none(sums, counts), emit)
