"""Bags and bit sets of ranks as 14 floats in a row of an observation, for the ranks 2 to 15."""

import numpy as np

from simulator.jit.simd import byte_vectors
from simulator.kernel.bags import SLOTS, Bag

_RANKS = range(2, SLOTS)


@byte_vectors.add_to_floats(_RANKS)
def add_bag(row: np.ndarray, start: int, bag: Bag) -> None:
    """Add a bag's count of each rank to the row, from position `start` on."""
    row[start : start + len(_RANKS)] += bag.count[_RANKS.start :]


@byte_vectors.add_to_floats(_RANKS, negate=True)
def subtract_bag(row: np.ndarray, start: int, bag: Bag) -> None:
    """Subtract a bag's count of each rank from the row, from position `start` on."""
    row[start : start + len(_RANKS)] -= bag.count[_RANKS.start :]


@byte_vectors.add_to_floats(_RANKS)
def add_set(row: np.ndarray, start: int, ranks: int) -> None:
    """Add 1 for each rank of a bit set to the row, from position `start` on."""
    row[start : start + len(_RANKS)] += [ranks >> rank & 1 for rank in _RANKS]
