"""Machine code for a quantised network with sparse inputs, in integer vector instructions.

learning/ defines each primitive in Python, and passes in the records that it works on. A record of active features is a
16-bit count and then 16-bit row numbers. A network is a `header` record, followed by its rows. A row is
LANES / 2 words of 16 bits, whose low bytes hold the first half of its weights and whose high bytes hold the second.
Each byte is its weight plus BYTE_OFFSET, so that none is negative.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from ctypes import sizeof
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import Function, primitive
from simulator.jit.simd import lanes
from simulator.jit.simd.float_vectors import LANES
from simulator.jit.simd.shuffles import emit_broadcast, emit_shuffle

BYTE_OFFSET = 128

_HALF, _INT, _WORD = (ir.IntType(bits) for bits in (16, 32, 64))
_ACCUMULATOR, _ROW = ir.VectorType(_HALF, LANES), ir.VectorType(_HALF, LANES // 2)
_SLOTS = ir.VectorType(_HALF, lanes.LANES)
_BLOCK = 8  # row numbers that are transposed together
_PARTIAL_SUMS = 4  # of the hidden layer, so that a multiply-add need not wait for the one before


def _flattened(builder: Any, numba_type: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each value in nested tuples, with its Numba type."""
    if isinstance(numba_type, types.BaseTuple):
        for part_type, part in zip(numba_type, cgutils.unpack_tuple(builder, value), strict=True):
            yield from _flattened(builder, part_type, part)
    else:
        yield value, numba_type


def _indexing(row_type: Any, slot_type: Any) -> Callable[[Function], Function]:
    """Declare a primitive that works out row numbers as `row_type`, and stores them as LLVM's `slot_type`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        def numbers(numba_type: Any, value: Any) -> list[tuple[Any, Any]]:
            return list(_flattened(builder, numba_type, value))

        def like_row(number: Any) -> Any:
            return context.cast(builder, number, types.int64, row_type)

        def store(row: Any, slot: Any) -> None:
            address = builder.gep(_at(builder, arguments[0], slot_type), [slot])
            builder.store(builder.trunc(row, slot_type), address, align=2)

        count, first_row = (
            context.cast(builder, *each, types.int64) for each in numbers(signature.args[1], arguments[1])
        )
        for feature in zip(signature.args[2], cgutils.unpack_tuple(builder, arguments[2]), strict=True):
            parts, row, rows = numbers(*feature), like_row(_WORD(0)), _WORD(1)
            for typed_value, typed_size in zip(parts[::2], parts[1::2], strict=True):
                value, size = (
                    context.cast(builder, *typed_value, row_type),
                    context.cast(builder, *typed_size, types.int64),
                )
                last = like_row(builder.sub(size, _WORD(1)))
                value = builder.select(builder.icmp_unsigned("<", value, last), value, last)
                row, rows = builder.add(builder.mul(row, like_row(size)), value), builder.mul(rows, size)
            count = builder.add(count, _WORD(1))
            store(builder.add(like_row(first_row), row), count)
            first_row = builder.add(first_row, rows)
        store(like_row(count), _WORD(0))
        return context.make_tuple(builder, signature.return_type, [count, first_row])

    return primitive(lambda *given: types.UniTuple(types.int64, 2)(*given), emit)


# Decorators for the functions that turn nested tuples of categorical features into row numbers.
feature_indexing, lane_feature_indexing = _indexing(types.int64, _HALF), _indexing(lanes.VECTOR, _SLOTS)


def _interleaved(builder: Any, left: Any, right: Any, start: int) -> Any:
    """Emit four lanes of `left` and of `right` in turn, from `start` on, within each half. That is one instruction."""
    order = [half + start + lane + side for half in (0, _BLOCK) for lane in range(4) for side in (0, lanes.LANES)]
    return emit_shuffle(builder, left, order, right)


def _emit_transposition(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    source, size, first = arguments
    with cgutils.for_range(builder, builder.add(builder.udiv(size, _WORD(_BLOCK)), _WORD(1))) as loop:
        start = builder.mul(loop.index, _WORD(_BLOCK))
        block = builder.gep(_at(builder, source, _SLOTS), [start])
        vectors = [lanes.emit_load(builder, block, place) for place in range(_BLOCK)]
        for _ in range(3):  # three perfect shuffles transpose a square of eight
            pairs = zip(vectors[:4], vectors[4:], strict=True)
            vectors = [_interleaved(builder, *pair, start) for pair in pairs for start in (0, 4)]
        for lane in range(lanes.LANES):
            half = lane - lane % _BLOCK
            slots = emit_shuffle(builder, vectors[lane % _BLOCK], range(half, half + _BLOCK))
            address = builder.gep(_at(builder, builder.gep(first, [_WORD(lane)]), _HALF), [start])
            builder.store(slots, _at(builder, address, slots.type), align=2)
    return context.get_dummy_value()


# A decorator for a function (lanes, size, first) that copies each lane's count and `size` row numbers to the start of a
# record of its own, in an array from `first` on. It copies whole blocks, for which both sides must have room.
transposition = primitive(lambda source, size, first: types.none(source, types.int64, first), _emit_transposition)


def _load(builder: Any, address: Any, offset: int, llvm_type: Any) -> Any:
    return builder.load(builder.inttoptr(builder.add(address, _WORD(offset)), llvm_type.as_pointer()), align=1)


def _clipped_relu(builder: Any, vector: Any, ceiling: int) -> Any:
    for comparison, limit in ((">", 0), ("<", ceiling)):
        limits = vector.type([limit] * vector.type.count)
        vector = builder.select(builder.icmp_signed(comparison, vector, limits), vector, limits)
    return vector


def _at(builder: Any, record: Any, llvm_type: Any) -> Any:
    return builder.bitcast(record, llvm_type.as_pointer())


def _add_to(builder: Any, variable: Any, term: Any) -> None:
    builder.store(builder.add(builder.load(variable), term), variable)


def _sum_of_rows(builder: Any, header: Any, network: Any, features: Any) -> Any:
    """Emit the sum of the active features' rows. Adding whole words saves widening each byte, which costs more."""
    slots, byte = _at(builder, features, _HALF), _ROW([8] * _ROW.count)
    count = builder.load(slots)
    words, high_bytes = (cgutils.alloca_once_value(builder, _ROW(None)) for _ in range(2))
    with cgutils.for_range(builder, builder.zext(count, _WORD)) as loop:
        row = builder.zext(builder.load(builder.gep(slots, [builder.add(loop.index, _WORD(1))])), _WORD)
        weights = _load(builder, builder.add(network, builder.mul(row, _WORD(LANES))), sizeof(header), _ROW)
        _add_to(builder, words, weights)
        _add_to(builder, high_bytes, builder.lshr(weights, byte))
    high = builder.load(high_bytes)
    low = builder.sub(builder.load(words), builder.shl(high, byte))
    total = emit_shuffle(builder, low, range(LANES), high)
    return builder.sub(total, emit_broadcast(builder, builder.mul(count, _HALF(BYTE_OFFSET)), LANES))


def accumulation(header: Any) -> Callable[[Function], Function]:
    """Declare the primitive that sets an accumulator to the bias plus the active features' rows."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        network, features, accumulator = arguments
        rows = _sum_of_rows(builder, header, network, features)
        total = builder.add(rows, _load(builder, network, header.bias.offset, _ACCUMULATOR))
        builder.store(total, _at(builder, accumulator, _ACCUMULATOR), align=1)
        return context.get_dummy_value()

    return primitive(lambda network, *records: types.none(types.int64, *records), emit)


def activation(header: Any, ceiling: int) -> Callable[[Function], Function]:
    """Declare the primitive that stores the clipped ReLU of an accumulator plus further features' rows."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        network, features, accumulator, activations = arguments
        rows = _sum_of_rows(builder, header, network, features)
        total = builder.add(rows, builder.load(_at(builder, accumulator, _ACCUMULATOR), align=1))
        builder.store(_clipped_relu(builder, total, ceiling), _at(builder, activations, _ACCUMULATOR), align=1)
        return context.get_dummy_value()

    return primitive(lambda network, *records: types.none(types.int64, *records), emit)


def _weighted_pair(builder: Any, network: Any, activations: Any, pair: Any, units: int) -> Any:
    """Emit what one pair of activations adds to each hidden unit. LLVM makes pairwise multiply-adds of this."""
    narrow, wide = ir.VectorType(_HALF, 2 * units), ir.VectorType(_INT, 2 * units)
    both = builder.load(builder.gep(_at(builder, activations, _INT), [pair]), align=2)
    repeated = emit_broadcast(builder, both, units)
    weights = _load(builder, builder.add(network, builder.mul(pair, _WORD(4 * units))), 0, narrow)
    products = builder.mul(builder.sext(builder.bitcast(repeated, narrow), wide), builder.sext(weights, wide))
    return builder.add(*(emit_shuffle(builder, products, range(first, 2 * units, 2)) for first in (0, 1)))


def forward_pass(header: Any, units: int, ceiling: int, row_scale: int) -> Callable[[Function], Function]:
    """Declare the primitive that returns the output of `units` hidden units, given the first layer's activations."""
    layer = ir.VectorType(_INT, units)

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        network, activations = arguments
        sums = [cgutils.alloca_once_value(builder, layer(None)) for _ in range(_PARTIAL_SUMS)]
        with cgutils.for_range(builder, _WORD(LANES // 2 // len(sums))) as loop:
            for place, partial_sum in enumerate(sums):
                pair = builder.add(builder.mul(loop.index, _WORD(len(sums))), _WORD(place))
                _add_to(builder, partial_sum, _weighted_pair(builder, network, activations, pair, units))
        bias = _load(builder, network, header.hidden_bias.offset, layer)
        hidden = functools.reduce(builder.add, map(builder.load, sums), bias)
        hidden = _clipped_relu(builder, builder.ashr(hidden, layer([row_scale.bit_length() - 1] * units)), ceiling)
        output = builder.sext(_load(builder, network, header.output.offset, ir.VectorType(_HALF, units)), layer)
        name = f"llvm.vector.reduce.add.v{units}i32"
        add_lanes = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_INT, [layer]), name)
        score = builder.call(add_lanes, [builder.mul(hidden, output)])
        return builder.sext(builder.add(score, _load(builder, network, header.output_bias.offset, _INT)), _WORD)

    return primitive(lambda network, *records: types.int64(types.int64, *records), emit)
