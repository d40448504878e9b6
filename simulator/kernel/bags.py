"""Multisets of ranks: cards without order or suit, as a count from 0 to 127 for each rank from 0 to 15.

Compiled code treats a bag as one vector. The Python bodies say what each operation means.
"""

from ctypes import Structure, addressof, c_int8

import numpy as np

from simulator.jit.compiling import compiled
from simulator.jit.records import offset_record, on_stack
from simulator.jit.simd import byte_vectors
from simulator.kernel.bits import index

SLOTS = byte_vectors.LANES
_RANKS = range(2, SLOTS)  # those that take a float each in a row of an observation


class Bag(Structure):
    """A multiset of ranks, whose `count[rank]` is the number of cards of that rank."""

    _fields_ = [("count", c_int8 * SLOTS)]


@compiled
def copies(bag: Bag, rank: int) -> int:
    """Return the number of cards of `rank` in `bag`."""
    return index(bag.count[index(rank)])


@byte_vectors.nonzero_lanes
def ranks_in(bag: Bag) -> int:
    """Return the bit set of the ranks that `bag` holds."""
    return sum(1 << rank for rank, count in enumerate(bag.count) if count)


@byte_vectors.lanes_above_one
def pairs_in(bag: Bag) -> int:
    """Return the bit set of the ranks of which `bag` holds two cards or more."""
    return sum(1 << rank for rank, count in enumerate(bag.count) if count > 1)


@byte_vectors.sum_lanes
def size_of(bag: Bag) -> int:
    """Return the number of cards in `bag`."""
    return sum(bag.count)


@byte_vectors.sum_masked_lanes
def count_in(bag: Bag, ranks: int) -> int:
    """Return the number of cards in `bag` whose rank is in the bit set `ranks`."""
    return sum(count for rank, count in enumerate(bag.count) if ranks >> rank & 1)


@byte_vectors.add_to_lane
def put(bag: Bag, rank: int, count: int) -> None:
    """Add `count` cards of `rank` to `bag`."""
    bag.count[rank] += count


@byte_vectors.add_to_masked_lanes
def put_each(bag: Bag, ranks: int, count: int) -> None:
    """Add `count` cards of each rank in the bit set `ranks` to `bag`."""
    bag.count[:] = [held + count * (ranks >> rank & 1) for rank, held in enumerate(bag.count)]


@byte_vectors.saturating_subtract_from_lane
def take(bag: Bag, rank: int, count: int) -> None:
    """Remove `count` cards of `rank` from `bag`, or as many as there are."""
    bag.count[rank] = max(0, bag.count[rank] - count)


@byte_vectors.add_lanes
def put_all(bag: Bag, more: Bag) -> None:
    """Add the cards of `more` to `bag`."""
    bag.count[:] = [held + added for held, added in zip(bag.count, more.count, strict=True)]


@byte_vectors.saturating_subtract
def take_all(bag: Bag, fewer: Bag) -> None:
    """Remove the cards of `fewer` from `bag`, as far as they are there."""
    bag.count[:] = [max(0, held - removed) for held, removed in zip(bag.count, fewer.count, strict=True)]


@byte_vectors.copy
def copy_bag(bag: Bag, source: Bag) -> None:
    """Make `bag` hold just the cards that `source` holds."""
    bag.count[:] = source.count


@byte_vectors.clear
def empty(bag: Bag) -> None:
    """Remove every card from `bag`."""
    bag.count[:] = [0] * SLOTS


@on_stack(Bag)
def _unset_bag() -> Bag:
    return Bag()


@compiled
def new_bag() -> Bag:
    """Return an empty bag that lasts until the caller returns. Unlike one in a state, it can stay in a register."""
    bag = _unset_bag()
    empty(bag)
    return bag


@offset_record
def bag_at(bag: Bag, offset: int) -> Bag:
    """Return the bag that lies `offset` bytes after `bag`, in the same record."""
    return Bag.from_address(addressof(bag) + offset)


@byte_vectors.add_to_floats(_RANKS)
def add_bag(row: np.ndarray, start: int, bag: Bag) -> None:
    """Add a bag's count of each rank to the row, from position `start` on."""
    row[start : start + len(_RANKS)] += bag.count[_RANKS.start :]


@byte_vectors.add_to_floats(_RANKS)
def add_set(row: np.ndarray, start: int, ranks: int) -> None:
    """Add 1 for each rank of a bit set to the row, from position `start` on."""
    row[start : start + len(_RANKS)] += [ranks >> rank & 1 for rank in _RANKS]
