"""What a network is shown at a decision: features of the position, and features of each candidate move.

A categorical feature is a pair of a value and the number of values that it can take, such as `(hand_size, 8)`. A value
out of range counts as the last. A tuple of features is their cross. Each value of a feature, or combination of values
in a cross, has a row of the first layer's weights to itself, so every feature activates exactly one row.
"""

from ctypes import Structure, c_int16, c_int64, c_uint16
from typing import Any

import numpy as np

from simulator.jit.compiling import compiled
from simulator.jit.records import on_stack
from simulator.jit.simd.float_vectors import LANES
from simulator.jit.simd.nnue import feature_indexing
from simulator.kernel.bits import index

MAX_FEATURES = 55
MAX_CANDIDATES = 64
WIDTH = LANES  # the weights in a row

Categorical = tuple[int, int]
Cross = tuple[Categorical, ...]
Cursor = tuple[int, int]  # the number of features added so far, and the first row that none of them can activate


class ActiveFeatures(Structure):
    """The rows that some features activate."""

    _fields_ = [("size", c_uint16), ("rows", c_uint16 * MAX_FEATURES)]


class Accumulator(Structure):
    """The first layer's bias plus the rows of the position's features, which all candidate moves share."""

    _fields_ = [("values", c_int16 * WIDTH)]


class Candidate(Structure):
    """A candidate move, with its features and its score. `what` and `how` identify it, as a rank and a count might."""

    _fields_ = [("inputs", ActiveFeatures), ("what", c_int64), ("how", c_int64), ("score", c_int64)]


class FeatureBuffer(Structure):
    """The features of one decision.

    Attributes:
        position: The features that all moves share, for `add_features`.
        goal: `Goal.WIN` or `Goal.SURVIVE`.
        round: The round under way, in a game whose `Features` have a `points_unit`.
        count: The number of candidate moves. Set it to 0 before adding the first.
        moves: The candidate moves, each with its `what`, its `how` and its features, `inputs`.
    """

    _fields_ = [
        ("accumulator", Accumulator),
        ("position", ActiveFeatures),
        ("goal", c_int64),
        ("round", c_int64),
        ("count", c_int64),
        ("moves", Candidate * MAX_CANDIDATES),
    ]


@on_stack(FeatureBuffer)
def new_feature_buffer() -> FeatureBuffer:
    """Return an uninitialised feature buffer, which in compiled code lasts until the caller returns."""
    return FeatureBuffer()


@compiled
def add_candidate(buffer: FeatureBuffer, what: int, how: int) -> None:
    """Append a candidate move to `buffer`. `what` and `how` are two numbers by which the game knows that move."""
    move = buffer.moves[index(buffer.count)]
    move.what, move.how = what, how
    buffer.count += 1


def buckets(*starts: int) -> np.ndarray:
    """Return a lookup table for `bucket_of`, in which a bucket starts at 0 and at each of these numbers."""
    return np.searchsorted(starts, np.arange(starts[-1] + 1), side="right")


@compiled
def bucket_of(lookup: np.ndarray, number: int) -> Categorical:
    """Return a number's bucket, as a categorical feature."""
    last = len(lookup) - 1
    return lookup[index(min(max(number, 0), last))], lookup[index(last)] + 1


def flattened(feature: Any) -> list[Any]:
    """Return the categorical features that a cross consists of, or a list of just the one feature."""
    return [each for part in feature for each in flattened(part)] if isinstance(feature[0], tuple) else [feature]


@feature_indexing
def add_features(inputs: ActiveFeatures, cursor: Cursor, features: tuple[Any, ...]) -> Cursor:
    """Activate one row for each feature. Sizes should be constants, so that the compiler works out the offsets.

    Args:
        inputs: A feature buffer's `position`, or the `inputs` of one of its moves.
        cursor: The number of features that `inputs` already has, and the first row that these may take.
        features: Pairs of a value and the number of possible values, or tuples of such pairs, which are crossed.

    Returns:
        The cursor for further features.
    """
    count, first_row = cursor
    for feature in features:
        row, rows = 0, 1
        for value, size in flattened(feature):
            row, rows = row * size + (int(value) if 0 <= value < size else size - 1), rows * size
        inputs.rows[count] = first_row + row
        count, first_row = count + 1, first_row + rows
    inputs.size = count
    return count, first_row
