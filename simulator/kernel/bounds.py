"""What engines tell the compiler about the size of a number."""

from typing import Any

from numba import types

from simulator.jit.compiling import integer_primitive


@integer_primitive(lambda builder, number, limit: builder.icmp_unsigned("<", number, limit), types.boolean)
def is_within(number: int, limit: int) -> bool:
    """Whether a number is from 0 to `limit` - 1, in one comparison."""
    return 0 <= number < limit


def _emit_within(builder: Any, number: Any, limit: Any) -> Any:
    builder.assume(builder.icmp_unsigned("<", number, limit))
    return number


@integer_primitive(_emit_within)
def within(number: int, limit: int) -> int:
    """A number that is always from 0 to `limit` - 1, which nothing checks. Saying so spares later checks."""
    return number
