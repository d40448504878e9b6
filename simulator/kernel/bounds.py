"""The range of a number: testing it, and promising it to the compiler."""

from simulator.jit import intrinsics


@intrinsics.unsigned_less
def is_within(number: int, limit: int) -> bool:
    """Return whether a number is from 0 to `limit` - 1, in one comparison."""
    return 0 <= number < limit


@intrinsics.assume_within
def within(number: int, limit: int) -> int:
    """Return `number`, and promise the compiler that it is from 0 to `limit` - 1. Nothing checks the promise."""
    return number
