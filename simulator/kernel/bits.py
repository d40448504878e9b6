"""Sets of up to 64 small numbers, such as ranks or seats, as the bits of one integer. The empty set is 0."""

import functools
import operator
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, overload, register_model, type_callable

from simulator.jit.compiling import INLINED, compiled, integer_primitive, is_whole, primitive

WORD = 2**64 - 1
_I64 = ir.IntType(64)

HAND_HAS_TWO_SIZES = (
    "len(view.hand) may mean ranks or cards. Write how_many(view.hand) for the number of ranks, "
    "or view.hand_size(view.seat) for the number of cards."
)


class Members(int):
    """A set in plain Python: an integer that also serves `for`, `in` and `len`."""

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
    __slots__ = ()

    def __len__(self) -> int:
        raise TypeError(HAND_HAS_TWO_SIZES)  # of this type, so that list() and sorted() do without a length


# A struct shows a member with one of these annotations as a set.
BitSet = Annotated[int, Members]
HandSet = Annotated[int, _Hand]  # a set of ranks that could be taken for cards


@integer_primitive(lambda builder, members: members)
def as_set(members: int) -> int:
    """The same number, which in plain Python then serves `for`, `in` and `len`."""
    return Members(signed(members))


@integer_primitive(lambda builder, members: builder.cttz(members, cgutils.false_bit))
def lowest(members: int) -> int:
    """The least member. Of the empty set it is 64."""
    members = int(members) & WORD
    return (members & -members).bit_length() - 1 if members else 64


@integer_primitive(lambda builder, members: builder.sub(_I64(63), builder.ctlz(members, cgutils.false_bit)))
def highest(members: int) -> int:
    """The greatest member. Of the empty set it is -1."""
    return (int(members) & WORD).bit_length() - 1


@integer_primitive(lambda builder, members: builder.ctpop(members))
def how_many(members: int) -> int:
    """The number of members."""
    return (int(members) & WORD).bit_count()


@integer_primitive(lambda builder, member: builder.shl(_I64(1), builder.and_(member, _I64(63))))
def bit(member: int) -> int:
    """As `only`, without its check, for engines: the member must be from 0 to 63."""
    return 1 << (member & 63)


@compiled
def has_bit(members: int, member: int) -> bool:
    """As `has`, without its check."""
    return members & bit(member) != 0


def _emit_only(builder: Any, member: Any) -> Any:
    return builder.select(builder.icmp_unsigned("<", member, _I64(64)), builder.shl(_I64(1), member), _I64(0))


@integer_primitive(_emit_only)
def only(member: int) -> int:
    """The set of this one member, which is empty outside 0 to 63. Join sets with `|`, and intersect them with `&`."""
    return Members((1 << int(member) if member < 63 else -(2**63)) if 0 <= member < 64 else 0)


def _emit_has(builder: Any, members: Any, member: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.and_(members, _emit_only(builder, member)), _I64(0))


@integer_primitive(_emit_has, types.boolean)
def has(members: int, member: int) -> bool:
    """Whether the set holds `member`."""
    return int(members) >> int(member) & 1 == 1 if 0 <= member < 64 else False


@compiled
def without(members: int, member: int) -> int:
    """The set less `member`."""
    return ~only(member) & members


@compiled
def above(members: int, limit: int) -> int:
    """The members greater than `limit`."""
    return ~first(min(limit, 63) + 1) & members


@compiled
def below(members: int, limit: int) -> int:
    """The members less than `limit`."""
    return first(limit) & members


@compiled
def first(count: int) -> int:
    """The set of 0 to `count` - 1."""
    return as_set(wrapping_add(only(max(count, 0)), -1))


@compiled
def nth(members: int, place: int) -> int:
    """The member at this place, counting upward from 0."""
    for _ in range(place):
        members &= ~bit(lowest(members))
    return lowest(members)


def signed(word: int) -> int:
    """A Python integer as a 64-bit register would hold it."""
    return (int(word) + 2**63 & WORD) - 2**63


@integer_primitive(lambda builder, left, right: builder.add(left, right))
def wrapping_add(left: int, right: int) -> int:
    """The low 64 bits of the sum. In Numba a plain sum must not overflow."""
    return signed(left + right)


@integer_primitive(lambda builder, left, right: builder.mul(left, right))
def wrapping_multiply(left: int, right: int) -> int:
    """The low 64 bits of the product."""
    return signed(left * right)


def _emit_high_product(builder: Any, left: Any, right: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(64)), _I64)


@integer_primitive(_emit_high_product)
def high_product(left: int, right: int) -> int:
    """The high 64 bits of the product, both factors taken as unsigned."""
    return signed((left & WORD) * (right & WORD) >> 64)


def _emit_index(builder: Any, number: Any) -> Any:
    builder.assume(builder.icmp_signed(">=", number, _I64(0)))
    return number


@integer_primitive(_emit_index)
def index(number: int) -> int:
    """A number that is never negative. Saying so spares Numba's test for indexing from the end."""
    return number


def _emit_rarely(builder: Any, condition: Any) -> Any:
    expect = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_I64, [_I64, _I64]), "llvm.expect.i64")
    return builder.icmp_signed("!=", builder.call(expect, [condition, _I64(0)]), _I64(0))


@integer_primitive(_emit_rarely, types.boolean)
def rarely(condition: int) -> bool:
    """The condition, with a hint to keep what it guards off the usual path."""
    return bool(condition)


class _MembersType(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("members", types.int64)


_MEMBERS = _MembersType()
register_model(_MembersType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _I64.as_pointer()))


@primitive(
    lambda members: _MEMBERS(types.int64) if is_whole(members) else None,
    lambda context, builder, signature, arguments: cgutils.alloca_once_value(builder, arguments[0]),
)
def each(members: int) -> Iterator[int]:
    """The members in rising order, for a `for` loop."""
    return iter(_listed(int(members)))


@functools.lru_cache(maxsize=2**16)
def _listed(members: int) -> tuple[int, ...]:
    return tuple(member for member in range((members & WORD).bit_length()) if members >> member & 1)


@lower_builtin("iternext", _MembersType)
@iternext_impl(RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, arguments: Sequence[Any], result: Any) -> None:
    members = builder.load(arguments[0])
    result.set_valid(builder.icmp_unsigned("!=", members, _I64(0)))
    result.yield_(builder.cttz(members, cgutils.false_bit))
    builder.store(builder.and_(members, builder.sub(members, _I64(1))), arguments[0])


# Compiled code has one type for sets and numbers, so there every integer serves `for`, `in` and `len`.


type_callable("getiter")(lambda context: lambda members: _MEMBERS if isinstance(members, types.Integer) else None)


@lower_builtin("getiter", types.Integer)
def _iterate(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    return cgutils.alloca_once_value(builder, context.cast(builder, arguments[0], signature.args[0], types.int64))


@overload(operator.contains, jit_options=INLINED, strict=False)
def _contains(members: Any, member: Any) -> Any:
    return (lambda members, member: has(members, member)) if isinstance(members, types.Integer) else None


@overload(len, jit_options=INLINED, strict=False)
def _length(members: Any) -> Any:
    return (lambda members: how_many(members)) if isinstance(members, types.Integer) else None
