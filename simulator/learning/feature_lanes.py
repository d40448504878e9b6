"""The features of up to LANES candidate moves at once, one move in each lane, for games that work them out together."""

from ctypes import Structure, addressof
from typing import Any

import numpy as np

from simulator.jit.compiling import compiled
from simulator.jit.records import on_stack
from simulator.jit.simd.lanes import LANES, Lanes, repeated, where
from simulator.jit.simd.nnue import lane_feature_indexing, transposition
from simulator.kernel.bits import index
from simulator.learning.feature_buffer import MAX_FEATURES, Candidate, Cursor, FeatureBuffer, flattened


class FeatureLanes(Structure):
    """An `ActiveFeatures` for each lane."""

    _fields_ = [("size", Lanes), ("rows", Lanes * MAX_FEATURES)]


@on_stack(FeatureLanes)
def new_feature_lanes() -> FeatureLanes:
    """Return an uninitialised record on the stack."""
    return FeatureLanes()


@compiled
def buckets_of(starts: tuple[int, ...], numbers: Lanes) -> tuple[Lanes, int]:
    """Return the bucket of each lane's number, as a feature. A bucket starts at 0 and at each of `starts`."""
    bucket = repeated(0)
    for start in starts:
        bucket = bucket + (numbers >= start)
    return bucket, len(starts) + 1


@lane_feature_indexing
def add_lane_features(inputs: FeatureLanes, cursor: Cursor, features: tuple[Any, ...]) -> Cursor:
    """Do as `add_features` does, in each lane. A feature's value may be lanes, or one small number for them all."""
    count, first_row = cursor
    for feature in features:
        row, rows = repeated(0), 1
        for value, size in flattened(feature):
            row, rows = row * size + where((value >= 0) & (value < size), value, size - 1), rows * size
        inputs.rows[count][:] = row + first_row
        count, first_row = count + 1, first_row + rows
    inputs.size[:] = count
    return count, first_row


@transposition
def _transpose(inputs: FeatureLanes, size: int, first_move: Candidate) -> None:
    candidates = (Candidate * LANES).from_address(addressof(first_move))
    moves = np.frombuffer(memoryview(candidates), np.int16).reshape(LANES, -1)
    moves[:, : size + 1] = np.frombuffer(memoryview(inputs), np.int16).reshape(-1, LANES)[: size + 1].T


@compiled
def distribute(inputs: FeatureLanes, size: int, buffer: FeatureBuffer, first: int) -> None:
    """Make the `size` features of each lane those of a move in `buffer`, from `first` on, a multiple of LANES."""
    _transpose(inputs, size, buffer.moves[index(first)])
