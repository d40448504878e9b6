"""What a network is shown at a decision: features of the position, and features of each move.

A *digit* is a pair of a value and the number of values that it can take, such as `(hand_size, 8)`. A larger value
counts as the last. A *feature* is a digit, or a tuple of digits that are seen together. Each combination of its values
has a row of weights to itself, so a feature is always exactly one row.
"""

from collections.abc import Iterator, Sequence
from ctypes import Structure, c_int16, c_int64, c_uint16
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import compiled, primitive
from simulator.jit.records import emit_scratch
from simulator.kernel.bits import index

MOST_FEATURES = 55
MOST_MOVES = 64
WIDTH = 64  # the weights in a row

Categorical = tuple[int, int]
Cursor = tuple[int, int]  # the features noted so far, and the first row that none of them can use

_WORD, _HALF = ir.IntType(64), ir.IntType(16)


class ActiveFeatures(Structure):
    """The rows that some features have picked."""

    _fields_ = [("size", c_uint16), ("rows", c_uint16 * MOST_FEATURES)]


class Accumulator(Structure):
    _fields_ = [("values", c_int16 * WIDTH)]


class Move(Structure):
    """`what` and `how` are the game's own, such as a rank and a count."""

    _fields_ = [("inputs", ActiveFeatures), ("what", c_int64), ("how", c_int64), ("score", c_int64)]


class FeatureBuffer(Structure):
    _fields_ = [
        ("sums", Accumulator),
        ("position", ActiveFeatures),
        ("goal", c_int64),
        ("round", c_int64),  # only in a game that is learnt by its points
        ("count", c_int64),
        ("moves", Move * MOST_MOVES),
    ]


@primitive(*emit_scratch(FeatureBuffer))
def new_feature_buffer() -> FeatureBuffer:
    """An unset sheet, on the stack."""
    return FeatureBuffer()


@compiled
def add_candidate(buffer: FeatureBuffer, what: int, how: int) -> None:
    move = buffer.moves[index(buffer.count)]
    move.what, move.how = what, how
    buffer.count += 1


def buckets(*starts: int) -> np.ndarray:
    """A table for `step_of`, which has a step for 0 and a new one at each of these numbers."""
    return np.searchsorted(starts, np.arange(starts[-1] + 1), side="right")


@compiled
def bucket_of(table: np.ndarray, number: int) -> Categorical:
    """A number as a digit with fewer values."""
    last = len(table) - 1
    return table[index(min(max(number, 0), last))], table[index(last)] + 1


def _numbers_in(context: Any, builder: Any, kind: Any, value: Any) -> Iterator[Any]:
    if isinstance(kind, types.BaseTuple):
        for part_kind, part in zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True):
            yield from _numbers_in(context, builder, part_kind, part)
    else:
        yield context.cast(builder, value, kind, types.int64)


def _emit_note(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    slots = builder.bitcast(arguments[0], _HALF.as_pointer())
    place, first_row = _numbers_in(context, builder, signature.args[1], arguments[1])
    kinds = signature.args[2]
    for kind, feature in zip(kinds, cgutils.unpack_tuple(builder, arguments[2], len(kinds)), strict=True):
        numbers = list(_numbers_in(context, builder, kind, feature))
        row, rows = _WORD(0), _WORD(1)
        for value, size in zip(numbers[::2], numbers[1::2], strict=True):
            last = builder.sub(size, _WORD(1))
            value = builder.select(builder.icmp_unsigned("<", value, last), value, last)
            row, rows = builder.add(builder.mul(row, size), value), builder.mul(rows, size)
        place = builder.add(place, _WORD(1))
        builder.store(builder.trunc(builder.add(first_row, row), _HALF), builder.gep(slots, [place]))
        first_row = builder.add(first_row, rows)
    builder.store(builder.trunc(place, _HALF), slots)
    return context.make_tuple(builder, signature.return_type, [place, first_row])


def _digits_of(feature: Any) -> list[Categorical]:
    return [digit for part in feature for digit in _digits_of(part)] if isinstance(feature[0], tuple) else [feature]


@primitive(lambda *kinds: types.UniTuple(types.int64, 2)(*kinds), _emit_note)
def add_features(inputs: ActiveFeatures, cursor: Cursor, features: tuple[Any, ...]) -> Cursor:
    """Add these features, and give the cursor for the next. Sizes are constants, so all rows are laid out for free."""
    place, first_row = cursor
    for feature in features:
        row, rows = 0, 1
        for value, size in _digits_of(feature):
            row, rows = row * size + (int(value) if 0 <= value < size else size - 1), rows * size
        inputs.rows[place] = first_row + row
        place, first_row = place + 1, first_row + rows
    inputs.size = place
    return place, first_row
