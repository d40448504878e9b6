"""A network's score for each move, in integer vector arithmetic, which is the same on every processor.

The rows of a move's features and of the position's are summed into WIDTH units. These feed HIDDEN units, and those feed
the score: the log-odds of reaching the goal. Both layers are cut off at 0 and at CEILING. The Python bodies say what
each operation means.
"""

from collections.abc import Sequence
from ctypes import Structure, c_int8, c_int16, c_int32, sizeof
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import compiled, primitive, record_type
from simulator.kernel.bits import index
from simulator.learning.feature_buffer import WIDTH, Accumulator, ActiveFeatures, FeatureBuffer

HIDDEN = 32
CEILING = 8

# What stands for 1.
ROW_UNIT = 2**8
WEIGHT_UNIT = 2**10
SCORE_UNIT = WEIGHT_UNIT * WEIGHT_UNIT

_BYTE, _HALF, _INT, _WORD = (ir.IntType(bits) for bits in (8, 16, 32, 64))


class Head(Structure):
    """The start of a network in memory. Its rows follow, a byte for each weight, so that each is one cache line."""

    _fields_ = [
        ("hidden", c_int16 * (WIDTH * HIDDEN)),  # by pair of inputs, then by unit: the order of a multiply-add
        ("bias", c_int16 * WIDTH),
        ("hidden_bias", c_int32 * HIDDEN),
        ("output", c_int32 * HIDDEN),
        ("output_bias", c_int32),
        ("padding", c_int8 * 60),
    ]


def _load(builder: Any, address: Any, offset: int, kind: Any) -> Any:
    return builder.load(builder.inttoptr(builder.add(address, _WORD(offset)), kind.as_pointer()), align=1)


def _pick(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, len(places)), list(places)))


def _cut_off(builder: Any, vector: Any, most: int) -> Any:
    for comparison, limit in ((">", 0), ("<", most)):
        limits = ir.Constant(vector.type, [limit] * vector.type.count)
        vector = builder.select(builder.icmp_signed(comparison, vector, limits), vector, limits)
    return vector


def _emit_rows_added(builder: Any, network: Any, inputs: Any, start: Any) -> Any:
    slots = builder.bitcast(inputs, _HALF.as_pointer())
    total = cgutils.alloca_once_value(builder, start)
    with cgutils.for_range(builder, builder.zext(builder.load(slots), _WORD)) as loop:
        row = builder.zext(builder.load(builder.gep(slots, [builder.add(loop.index, _WORD(1))])), _WORD)
        address = builder.add(network, builder.mul(row, _WORD(WIDTH)))
        weights = _load(builder, address, sizeof(Head), ir.VectorType(_BYTE, WIDTH))
        builder.store(builder.add(builder.load(total), builder.sext(weights, start.type)), total)
    return builder.load(total)


def _rows_added(network: int, inputs: ActiveFeatures) -> np.ndarray:
    rows = inputs.rows[: inputs.size]
    memory = (c_int8 * (WIDTH * (max(rows) + 1))).from_address(network + sizeof(Head))
    return np.frombuffer(memory, np.int8).reshape(-1, WIDTH)[rows].sum(axis=0)


def _emit_add_up(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    network, inputs, sums = arguments
    bias = _load(builder, network, Head.bias.offset, ir.VectorType(_HALF, WIDTH))
    total = _emit_rows_added(builder, network, inputs, bias)
    builder.store(total, builder.bitcast(sums, total.type.as_pointer()), align=1)
    return context.get_dummy_value()


@primitive(lambda *kinds: types.none(types.int64, record_type(ActiveFeatures), record_type(Accumulator)), _emit_add_up)
def _add_up(network: int, inputs: ActiveFeatures, sums: Accumulator) -> None:
    sums.values[:] = (_rows_added(network, inputs) + np.array(Head.from_address(network).bias)).tolist()


def _emit_score(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    network, inputs, sums = arguments
    start = _load(builder, builder.ptrtoint(sums, _WORD), 0, ir.VectorType(_HALF, WIDTH))
    units = _cut_off(builder, _emit_rows_added(builder, network, inputs, start), CEILING * ROW_UNIT)
    pairs = builder.bitcast(cgutils.alloca_once_value(builder, units), _INT.as_pointer())
    narrow, wide, result = (
        ir.VectorType(*shape) for shape in ((_HALF, 2 * HIDDEN), (_INT, 2 * HIDDEN), (_INT, HIDDEN))
    )
    total = cgutils.alloca_once_value(builder, _load(builder, network, Head.hidden_bias.offset, result))
    with cgutils.for_range(builder, _WORD(WIDTH // 2)) as loop:
        pair = builder.insert_element(result(None), builder.load(builder.gep(pairs, [loop.index])), _INT(0))
        repeated = builder.bitcast(_pick(builder, pair, [0] * HIDDEN), narrow)
        weights = _load(builder, builder.add(network, builder.mul(loop.index, _WORD(4 * HIDDEN))), 0, narrow)
        products = builder.mul(builder.sext(repeated, wide), builder.sext(weights, wide))
        even, odd = (_pick(builder, products, range(first, 2 * HIDDEN, 2)) for first in (0, 1))
        builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    hidden = builder.ashr(builder.load(total), result([ROW_UNIT.bit_length() - 1] * HIDDEN))
    hidden = _cut_off(builder, hidden, CEILING * WEIGHT_UNIT)
    name = f"llvm.vector.reduce.add.v{HIDDEN}i32"
    add_lanes = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_INT, [result]), name)
    score = builder.call(add_lanes, [builder.mul(hidden, _load(builder, network, Head.output.offset, result))])
    return builder.sext(builder.add(score, _load(builder, network, Head.output_bias.offset, _INT)), _WORD)


@primitive(lambda *kinds: types.int64(types.int64, record_type(ActiveFeatures), record_type(Accumulator)), _emit_score)
def _score(network: int, inputs: ActiveFeatures, sums: Accumulator) -> int:
    head = Head.from_address(network)
    units = np.clip(_rows_added(network, inputs) + np.array(sums.values), 0, CEILING * ROW_UNIT)
    weights = np.frombuffer(head.hidden, np.int16).reshape(-1, HIDDEN, 2)
    hidden = np.einsum("pi,pui->u", units.reshape(-1, 2), weights) + np.array(head.hidden_bias)
    return int(np.clip(hidden // ROW_UNIT, 0, CEILING * WEIGHT_UNIT) @ np.array(head.output)) + head.output_bias


@compiled
def score_moves(buffer: FeatureBuffer, network: int) -> None:
    """Have the network at this address score every move on the sheet."""
    _add_up(network, buffer.position, buffer.sums)
    for place in range(buffer.count):
        move = buffer.moves[index(place)]
        move.score = _score(network, move.inputs, buffer.sums)


@compiled
def best_move(buffer: FeatureBuffer, network: int, view: Any, score_noise: int) -> int:
    """The place of the move that scores best, after each has gained a random amount below `blur`."""
    score_moves(buffer, network)
    best, best_score = 0, -(2**62)
    for place in range(buffer.count):
        score = buffer.moves[index(place)].score + (view.random_below(score_noise) if score_noise > 0 else 0)
        best, best_score = place if score > best_score else best, max(score, best_score)
    return index(best)
