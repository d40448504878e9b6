"""Machine code for a quantised network with sparse inputs, in integer vector instructions.

learning/ defines each primitive in Python, and passes in the records that it works on. A record of active features is a
16-bit count and then 16-bit row numbers. A network is a `header` record, followed by its rows of 8-bit weights.
"""

from collections.abc import Callable, Iterator, Sequence
from ctypes import sizeof
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import Function, primitive
from simulator.jit.simd.float_vectors import LANES, emit_shuffle

_BYTE, _HALF, _INT, _WORD = (ir.IntType(bits) for bits in (8, 16, 32, 64))
_ACCUMULATOR = ir.VectorType(_HALF, LANES)


def _flattened(context: Any, builder: Any, numba_type: Any, value: Any) -> Iterator[Any]:
    if isinstance(numba_type, types.BaseTuple):
        for part_type, part in zip(numba_type, cgutils.unpack_tuple(builder, value), strict=True):
            yield from _flattened(context, builder, part_type, part)
    else:
        yield context.cast(builder, value, numba_type, types.int64)


def _emit_feature_indexing(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    slots = builder.bitcast(arguments[0], _HALF.as_pointer())
    count, first_row = _flattened(context, builder, signature.args[1], arguments[1])
    for feature_type, feature in zip(signature.args[2], cgutils.unpack_tuple(builder, arguments[2]), strict=True):
        numbers = list(_flattened(context, builder, feature_type, feature))
        row, rows = _WORD(0), _WORD(1)
        for value, size in zip(numbers[::2], numbers[1::2], strict=True):
            last = builder.sub(size, _WORD(1))
            value = builder.select(builder.icmp_unsigned("<", value, last), value, last)
            row, rows = builder.add(builder.mul(row, size), value), builder.mul(rows, size)
        count = builder.add(count, _WORD(1))
        builder.store(builder.trunc(builder.add(first_row, row), _HALF), builder.gep(slots, [count]))
        first_row = builder.add(first_row, rows)
    builder.store(builder.trunc(count, _HALF), slots)
    return context.make_tuple(builder, signature.return_type, [count, first_row])


# A decorator for the function that turns nested tuples of categorical features into row numbers.
feature_indexing = primitive(lambda *given: types.UniTuple(types.int64, 2)(*given), _emit_feature_indexing)


def _load(builder: Any, address: Any, offset: int, llvm_type: Any) -> Any:
    return builder.load(builder.inttoptr(builder.add(address, _WORD(offset)), llvm_type.as_pointer()), align=1)


def _clipped_relu(builder: Any, vector: Any, ceiling: int) -> Any:
    for comparison, limit in ((">", 0), ("<", ceiling)):
        limits = vector.type([limit] * vector.type.count)
        vector = builder.select(builder.icmp_signed(comparison, vector, limits), vector, limits)
    return vector


def _add_rows(builder: Any, header: Any, network: Any, features: Any, start: Any) -> Any:
    slots = builder.bitcast(features, _HALF.as_pointer())
    total = cgutils.alloca_once_value(builder, start)
    with cgutils.for_range(builder, builder.zext(builder.load(slots), _WORD)) as loop:
        row = builder.zext(builder.load(builder.gep(slots, [builder.add(loop.index, _WORD(1))])), _WORD)
        address = builder.add(network, builder.mul(row, _WORD(LANES)))
        weights = _load(builder, address, sizeof(header), ir.VectorType(_BYTE, LANES))
        builder.store(builder.add(builder.load(total), builder.sext(weights, _ACCUMULATOR)), total)
    return builder.load(total)


def accumulation(header: Any) -> Callable[[Function], Function]:
    """Declare the primitive that sets an accumulator to the bias plus the active features' rows."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        network, features, accumulator = arguments
        total = _add_rows(builder, header, network, features, _load(builder, network, header.bias.offset, _ACCUMULATOR))
        builder.store(total, builder.bitcast(accumulator, _ACCUMULATOR.as_pointer()), align=1)
        return context.get_dummy_value()

    return primitive(lambda network, *records: types.none(types.int64, *records), emit)


def forward_pass(
    header: Any, units: int, ceiling: int, row_scale: int, weight_scale: int
) -> Callable[[Function], Function]:
    """Declare the primitive that adds features' rows to an accumulator, and evaluates `units` hidden units on that."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        network, features, accumulator = arguments
        start = _load(builder, builder.ptrtoint(accumulator, _WORD), 0, _ACCUMULATOR)
        inputs = _clipped_relu(builder, _add_rows(builder, header, network, features, start), ceiling * row_scale)
        pairs = builder.bitcast(cgutils.alloca_once_value(builder, inputs), _INT.as_pointer())
        narrow, wide = ir.VectorType(_HALF, 2 * units), ir.VectorType(_INT, 2 * units)
        layer = ir.VectorType(_INT, units)
        total = cgutils.alloca_once_value(builder, _load(builder, network, header.hidden_bias.offset, layer))
        with cgutils.for_range(builder, _WORD(LANES // 2)) as loop:  # LLVM makes pairwise multiply-adds of this
            pair = builder.insert_element(layer(None), builder.load(builder.gep(pairs, [loop.index])), _INT(0))
            repeated = builder.bitcast(emit_shuffle(builder, pair, [0] * units), narrow)
            weights = _load(builder, builder.add(network, builder.mul(loop.index, _WORD(4 * units))), 0, narrow)
            products = builder.mul(builder.sext(repeated, wide), builder.sext(weights, wide))
            even, odd = (emit_shuffle(builder, products, range(first, 2 * units, 2)) for first in (0, 1))
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
        hidden = builder.ashr(builder.load(total), layer([row_scale.bit_length() - 1] * units))
        hidden = _clipped_relu(builder, hidden, ceiling * weight_scale)
        name = f"llvm.vector.reduce.add.v{units}i32"
        add_lanes = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_INT, [layer]), name)
        score = builder.call(add_lanes, [builder.mul(hidden, _load(builder, network, header.output.offset, layer))])
        return builder.sext(builder.add(score, _load(builder, network, header.output_bias.offset, _INT)), _WORD)

    return primitive(lambda network, *records: types.int64(types.int64, *records), emit)
