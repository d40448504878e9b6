"""LLVM's instructions on 64-bit integers, and iteration over an integer's bits.

Each public name is a decorator: compiled code runs the instructions in place of the function's Python body.
"""

import operator
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from simulator.jit.compiling import integer_primitive, is_whole, primitive
from simulator.jit.targets import has_fast_deposit

_I64, _I128 = ir.IntType(64), ir.IntType(128)

identity = integer_primitive(lambda builder, number: number)
wrapping_add = integer_primitive(lambda builder, left, right: builder.add(left, right))
wrapping_multiply = integer_primitive(lambda builder, left, right: builder.mul(left, right))
unsigned_less = integer_primitive(lambda builder, left, right: builder.icmp_unsigned("<", left, right), types.boolean)
popcount = integer_primitive(lambda builder, word: builder.ctpop(word))
lowest_bit = integer_primitive(lambda builder, word: builder.cttz(word, cgutils.false_bit))
highest_bit = integer_primitive(lambda builder, word: builder.sub(_I64(63), builder.ctlz(word, cgutils.false_bit)))
unchecked_bit = integer_primitive(lambda builder, position: builder.shl(_I64(1), builder.and_(position, _I64(63))))


def _emit_checked_bit(builder: Any, position: Any) -> Any:
    return builder.select(builder.icmp_unsigned("<", position, _I64(64)), builder.shl(_I64(1), position), _I64(0))


def _emit_test_bit(builder: Any, word: Any, position: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.and_(word, _emit_checked_bit(builder, position)), _I64(0))


def _emit_nth_bit(builder: Any, word: Any, place: Any) -> Any:
    place = builder.select(builder.icmp_signed(">", place, _I64(0)), place, _I64(0))
    if has_fast_deposit():
        binary = ir.FunctionType(_I64, [_I64, _I64])
        deposit = cgutils.get_or_insert_function(builder.module, binary, "llvm.x86.bmi.pdep.64")
        return builder.cttz(builder.call(deposit, [_emit_checked_bit(builder, place), word]), cgutils.false_bit)
    left = cgutils.alloca_once_value(builder, word)
    with cgutils.for_range(builder, place):
        builder.store(builder.and_(builder.load(left), builder.sub(builder.load(left), _I64(1))), left)
    return builder.cttz(builder.load(left), cgutils.false_bit)


def _emit_multiply_high(builder: Any, left: Any, right: Any) -> Any:
    product = builder.mul(builder.zext(left, _I128), builder.zext(right, _I128))
    return builder.trunc(builder.lshr(product, _I128(64)), _I64)


def _emit_assume_not_negative(builder: Any, number: Any) -> Any:
    builder.assume(builder.icmp_signed(">=", number, _I64(0)))
    return number


def _emit_assume_within(builder: Any, number: Any, limit: Any) -> Any:
    builder.assume(builder.icmp_unsigned("<", number, limit))
    return number


def _emit_unlikely(builder: Any, condition: Any) -> Any:
    expect = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_I64, [_I64, _I64]), "llvm.expect.i64")
    return builder.icmp_signed("!=", builder.call(expect, [condition, _I64(0)]), _I64(0))


checked_bit = integer_primitive(_emit_checked_bit)
test_bit = integer_primitive(_emit_test_bit, types.boolean)
nth_bit = integer_primitive(_emit_nth_bit)
multiply_high = integer_primitive(_emit_multiply_high)
assume_not_negative = integer_primitive(_emit_assume_not_negative)
assume_within = integer_primitive(_emit_assume_within)
unlikely = integer_primitive(_emit_unlikely, types.boolean)


class _BitIterator(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("members", types.int64)


_BITS = _BitIterator()
register_model(_BitIterator)(lambda manager, nb_type: models.PrimitiveModel(manager, nb_type, _I64.as_pointer()))


def _emit_iterator(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    return cgutils.alloca_once_value(builder, arguments[0])


iterate_bits = primitive(lambda word: _BITS(types.int64) if is_whole(word) else None, _emit_iterator)


@lower_builtin("iternext", _BitIterator)
@iternext_impl(RefType.UNTRACKED)
def _next_bit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any], result: Any) -> None:
    word = builder.load(arguments[0])
    result.set_valid(builder.icmp_unsigned("!=", word, _I64(0)))
    result.yield_(builder.cttz(word, cgutils.false_bit))
    builder.store(builder.and_(word, builder.sub(word, _I64(1))), arguments[0])


# Compiled code has one type for bit sets and numbers, so every integer serves `for`, `in` and `len`.


def _is_bit_set(numba_type: Any) -> bool:
    return isinstance(numba_type, types.Integer)


def _type_contains(word: Any, position: Any) -> Any:
    return types.boolean(types.int64, types.int64) if _is_bit_set(word) and is_whole(position) else None


type_callable("getiter")(lambda context: lambda word: _BITS(types.int64) if _is_bit_set(word) else None)
type_callable(len)(lambda context: lambda word: types.int64(types.int64) if _is_bit_set(word) else None)
type_callable(operator.contains)(lambda context: _type_contains)
lower_builtin("getiter", types.Integer)(_emit_iterator)
lower_builtin(len, types.Integer)(lambda context, builder, signature, arguments: builder.ctpop(*arguments))
lower_builtin(operator.contains, types.Integer, types.Integer)(
    lambda context, builder, signature, arguments: _emit_test_bit(builder, *arguments)
)
