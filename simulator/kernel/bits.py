"""Bit sets: sets of numbers from 0 to 63, such as ranks or seats, as the bits of one integer. The empty set is 0.

The other operations on one machine word are here too: wrapping arithmetic, and hints to the compiler.
"""

import functools
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from simulator.jit import intrinsics
from simulator.jit.compiling import compiled

WORD = 2**64 - 1

HAND_HAS_TWO_SIZES = (
    "len(view.hand) may mean ranks or cards. Write how_many(view.hand) for the number of ranks, "
    "or view.hand_size(view.seat) for the number of cards."
)


class Members(int):
    """A bit set in plain Python: an integer that also serves `for`, `in` and `len`."""

    __slots__ = ()

    def __iter__(self) -> Iterator[int]:
        return iter(_listed(self))

    def __reversed__(self) -> Iterator[int]:
        return reversed(_listed(self))

    def __contains__(self, member: Any) -> bool:
        if isinstance(member, int):
            return 0 <= member < 64 and self >> member & 1 == 1
        return member in _listed(self)

    def __len__(self) -> int:
        return how_many(self)

    def __and__(self, other: int) -> "Members":
        return _as_members(int.__and__(self, _whole(other)))

    def __or__(self, other: int) -> "Members":
        return _as_members(int.__or__(self, _whole(other)))

    def __xor__(self, other: int) -> "Members":
        return _as_members(int.__xor__(self, _whole(other)))

    def __invert__(self) -> "Members":
        return Members(int.__invert__(self))

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__


def _whole(number: Any) -> Any:
    return int(number) if isinstance(number, np.integer) else number


def _as_members(result: Any) -> Any:
    return result if result is NotImplemented else Members(result)


class _Hand(Members):
    """A bit set of ranks that refuses `len`, which could be mistaken for its number of cards."""

    __slots__ = ()

    def __len__(self) -> int:
        raise TypeError(HAND_HAS_TWO_SIZES)  # after a TypeError, list() and sorted() do without a length


# A struct shows a member with one of these annotations as a bit set.
BitSet = Annotated[int, Members]
HandSet = Annotated[int, _Hand]


@intrinsics.identity
def as_set(members: int) -> int:
    """Return the same number as a bit set, which in plain Python then serves `for`, `in` and `len`."""
    return Members(signed(members))


@intrinsics.iterate_bits
def each(members: int) -> Iterator[int]:
    """Return an iterator over the bit set `members`, in rising order, for a `for` loop."""
    return iter(_listed(int(members)))


@functools.lru_cache(maxsize=2**16)
def _listed(members: int) -> tuple[int, ...]:
    return tuple(member for member in range((members & WORD).bit_length()) if members >> member & 1)


@intrinsics.lowest_bit
def lowest(members: int) -> int:
    """Return the least member of the bit set `members`, or 64 if it is empty."""
    members = int(members) & WORD
    return (members & -members).bit_length() - 1 if members else 64


@intrinsics.highest_bit
def highest(members: int) -> int:
    """Return the greatest member of the bit set `members`, or -1 if it is empty."""
    return (int(members) & WORD).bit_length() - 1


@intrinsics.popcount
def how_many(members: int) -> int:
    """Return the size of the bit set `members`."""
    return (int(members) & WORD).bit_count()


@intrinsics.checked_bit
def only(member: int) -> int:
    """Return the bit set of just `member`, which is empty outside 0 to 63. Join sets with `|`, intersect with `&`."""
    return Members((1 << int(member) if member < 63 else -(2**63)) if 0 <= member < 64 else 0)


@intrinsics.test_bit
def has(members: int, member: int) -> bool:
    """Return whether the bit set `members` holds `member`."""
    return int(members) >> int(member) & 1 == 1 if 0 <= member < 64 else False


@intrinsics.unchecked_bit
def bit(member: int) -> int:
    """Return the bit set of just `member`, which must be from 0 to 63. Engines use it, since it checks nothing."""
    return 1 << (member & 63)


@compiled
def has_bit(members: int, member: int) -> bool:
    """Return whether a bit set holds `member`, which must be from 0 to 63."""
    return members & bit(member) != 0


@compiled
def without(members: int, member: int) -> int:
    """Return the bit set `members` less `member`."""
    return ~only(member) & members


@compiled
def above(members: int, limit: int) -> int:
    """Return the bit set of those `members` that are greater than `limit`."""
    return ~first(min(limit, 63) + 1) & members


@compiled
def below(members: int, limit: int) -> int:
    """Return the bit set of those `members` that are less than `limit`."""
    return first(limit) & members


@compiled
def first(count: int) -> int:
    """Return the bit set of 0 to `count` - 1."""
    return as_set(wrapping_add(only(max(count, 0)), -1))


@intrinsics.nth_bit
def nth(members: int, place: int) -> int:
    """Return the member of a bit set at this place, counting upward from 0."""
    for _ in range(place):
        members &= ~bit(lowest(members))
    return lowest(members)


def signed(word: int) -> int:
    """Return a Python integer as a signed 64-bit register would hold it."""
    return (int(word) + 2**63 & WORD) - 2**63


@intrinsics.wrapping_add
def wrapping_add(left: int, right: int) -> int:
    """Return the low 64 bits of the sum. In Numba a plain sum must not overflow."""
    return signed(left + right)


@intrinsics.wrapping_multiply
def wrapping_multiply(left: int, right: int) -> int:
    """Return the low 64 bits of the product."""
    return signed(left * right)


@intrinsics.multiply_high
def high_product(left: int, right: int) -> int:
    """Return the high 64 bits of the product, with both factors taken as unsigned."""
    return signed((left & WORD) * (right & WORD) >> 64)


@intrinsics.assume_not_negative
def index(number: int) -> int:
    """Return `number`, and promise the compiler that it is not negative, which saves a test when indexing."""
    return number


@intrinsics.unlikely
def rarely(condition: int) -> bool:
    """Return whether `condition` is true, with a hint to the compiler that it seldom is."""
    return bool(condition)


@intrinsics.unsigned_less
def is_within(number: int, limit: int) -> bool:
    """Return whether a number is from 0 to `limit` - 1, in one comparison."""
    return 0 <= number < limit


@intrinsics.assume_within
def within(number: int, limit: int) -> int:
    """Return `number`, and promise the compiler that it is from 0 to `limit` - 1. Nothing checks the promise."""
    return number
