"""Vectors of sixteen 16-bit integers, which work on many cases at once. The Python bodies define them.

Operators work lane by lane, and a plain integer stands for itself in every lane. Arithmetic wraps around, a comparison
is signed and gives 0 or 1, `>>` shifts in zeros, and a shift counts modulo 16. So a lane can hold a set of ranks.
A record's field is a reference, which `record.field[:] = value` overwrites.
"""

import functools
import operator
from collections.abc import Callable, Sequence
from ctypes import Structure, c_int16, sizeof
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_cast
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, models, register_model, type_callable

from simulator.jit.compiling import Function, compiled, is_whole, primitive, record_type
from simulator.jit.simd.shuffles import emit_broadcast, emit_shuffle
from simulator.jit.targets import has_avx2

LANES = 16

_INT16 = np.dtype(np.int16)
_BYTE, _HALF, _INT = (ir.IntType(bits) for bits in (8, 16, 32))
_BYTES, _HALVES, _INTS = (ir.VectorType(each, LANES) for each in (_BYTE, _HALF, _INT))


def _array(value: "Lanes | int") -> np.ndarray:
    return np.frombuffer(memoryview(value), _INT16) if isinstance(value, Lanes) else _repeated(int(value) & 0xFFFF)


@functools.cache
def _repeated(bits: int) -> np.ndarray:
    return np.full(LANES, bits, np.uint16).view(_INT16)


def _unsigned(value: "Lanes | int") -> np.ndarray:
    return _array(value).view(np.uint16)


def _lanes(array: Any) -> "Lanes":
    return Lanes.from_buffer_copy(np.asarray(array).astype(_INT16).tobytes())


def _method(operation: Callable[[Any, Any], Any]) -> "Callable[[Lanes, Lanes | int], Lanes]":
    return lambda left, right: _lanes(operation(_array(left), _array(right)))


class Lanes(Structure):
    """One 16-bit integer in each of LANES lanes."""

    _fields_ = [("values", c_int16 * LANES)]
    __array_ufunc__ = None  # so that a NumPy integer on the left leaves the operation to this class

    __add__ = __radd__ = _method(operator.add)
    __mul__ = __rmul__ = _method(operator.mul)
    __and__ = __rand__ = _method(operator.and_)
    __or__ = __ror__ = _method(operator.or_)
    __sub__, __rsub__ = _method(operator.sub), _method(lambda right, left: left - right)
    __lshift__ = _method(lambda left, right: left << (right & 15))
    __rlshift__ = _method(lambda right, left: left << (right & 15))
    __rshift__ = _method(lambda left, right: left.view(np.uint16) >> (right & 15))
    __rrshift__ = _method(lambda right, left: left.view(np.uint16) >> (right & 15))
    __eq__, __ne__ = _method(operator.eq), _method(operator.ne)  # type: ignore[assignment]
    __lt__, __le__ = _method(operator.lt), _method(operator.le)
    __gt__, __ge__ = _method(operator.gt), _method(operator.ge)

    def __invert__(self) -> "Lanes":
        return -1 - self

    def __neg__(self) -> "Lanes":
        return 0 - self

    def __setitem__(self, everywhere: slice, value: "Lanes | int") -> None:
        _array(self)[:] = _array(value)

    def __bool__(self) -> bool:
        raise TypeError("lanes are not true or false as a whole: use `where` or `any_lane`")


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == _STORED or is_whole(other) else None


VECTOR, _STORED = _VectorType(), record_type(Lanes)
register_model(_VectorType)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _HALVES))


def _all(number: int) -> Any:
    return _HALVES([number] * LANES)


def emit_load(builder: Any, record: Any, place: int = 0) -> Any:
    """Emit a load of the vector at this place in a record that consists of lanes."""
    return builder.load(builder.gep(builder.bitcast(record, _HALVES.as_pointer()), [_INT(place)]), align=2)


def emit_store(builder: Any, vector: Any, record: Any, place: int = 0) -> None:
    """Emit a store of a vector at this place in a record that consists of lanes."""
    builder.store(vector, builder.gep(builder.bitcast(record, _HALVES.as_pointer()), [_INT(place)]), align=2)


@lower_cast(types.Integer, _VectorType)
@lower_cast(types.Boolean, _VectorType)
def _from_number(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return emit_broadcast(builder, context.cast(builder, value, source, types.int16), LANES)


lower_cast(types.Record, _VectorType)(lambda context, builder, source, target, value: emit_load(builder, value))


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.zext(builder.icmp_signed(symbol, left, right), _HALVES)


_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": ir.IRBuilder.add,
    "sub": ir.IRBuilder.sub,
    "mul": ir.IRBuilder.mul,
    "and_": ir.IRBuilder.and_,
    "or_": ir.IRBuilder.or_,
    "invert": ir.IRBuilder.not_,
    "neg": lambda builder, vector: builder.sub(_all(0), vector),
    "lshift": lambda builder, left, right: builder.shl(left, builder.and_(right, _all(15))),
    "rshift": lambda builder, left, right: builder.lshr(left, builder.and_(right, _all(15))),
    "eq": _comparison("=="),
    "ne": _comparison("!="),
    "lt": _comparison("<"),
    "le": _comparison("<="),
    "gt": _comparison(">"),
    "ge": _comparison(">="),
}


def _type_operator(*operands: Any) -> Any:
    return VECTOR(*[VECTOR] * len(operands)) if VECTOR in operands or _STORED in operands else None


def _declare_operator(name: str, emit: Callable[..., Any]) -> None:
    function, is_unary = getattr(operator, name), name in ("invert", "neg")
    typer = (lambda only: _type_operator(only)) if is_unary else (lambda left, right: _type_operator(left, right))
    type_callable(function)(lambda context: typer)
    lower_builtin(function, *[_VectorType] * (2 - is_unary))(lambda _, builder, __, values: emit(builder, *values))


for _name, _emit in _OPERATORS.items():
    _declare_operator(_name, _emit)


@type_callable(operator.setitem)
def _type_assignment(context: Any) -> Any:
    return lambda record, where, value: types.none(record, where, VECTOR) if record == _STORED else None


@lower_builtin(operator.setitem, types.Record, types.SliceType, _VectorType)
def _emit_assignment(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    emit_store(builder, arguments[2], arguments[0])
    return context.get_dummy_value()


def _operation(emit: Callable[..., Any], result: Any = VECTOR) -> Callable[[Function], Function]:
    """Declare a primitive. `emit` gets the builder, and each argument as a vector."""
    return primitive(
        lambda *given: result(*[VECTOR] * len(given)), lambda context, builder, _, values: emit(builder, *values)
    )


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    """Emit a call of an LLVM intrinsic whose result has the type of its first argument."""
    function_type = ir.FunctionType(arguments[0].type, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}"), arguments)


def _is_set(builder: Any, vector: Any) -> Any:
    return builder.icmp_signed("!=", vector, _all(0))


@_operation(lambda builder, condition, chosen, other: builder.select(_is_set(builder, condition), chosen, other))
def where(condition: Lanes | int, chosen: Lanes | int, other: Lanes | int) -> Lanes:
    """Return `chosen` in the lanes where `condition` is not 0, and `other` in the rest."""
    return _lanes(np.where(_array(condition), _array(chosen), _array(other)))


@_operation(
    lambda builder, vector: builder.icmp_signed("!=", builder.bitcast(_is_set(builder, vector), _HALF), _HALF(0)),
    types.boolean,
)
def any_lane(lanes: Lanes) -> bool:
    """Return whether any lane is not 0."""
    return bool(_array(lanes).any())


def _emit_union(builder: Any, vector: Any) -> Any:
    function_type = ir.FunctionType(_HALF, [_HALVES])
    reduce = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.vector.reduce.or.v{LANES}i16")
    return builder.zext(builder.call(reduce, [vector]), ir.IntType(64))


@_operation(_emit_union, types.int64)
def union(lanes: Lanes) -> int:
    """Return the bits that are set in any lane."""
    return int(np.bitwise_or.reduce(_unsigned(lanes)))


@_operation(lambda builder, vector: vector)
def repeated(number: int) -> Lanes:
    """Return the number in every lane."""
    return _lanes(_array(number))


@_operation(lambda builder: _HALVES(list(range(LANES))))
def lane_numbers() -> Lanes:
    """Return the number of each lane, from 0."""
    return _lanes(range(LANES))


@_operation(lambda builder, left, right: _call(builder, "smin.v16i16", left, right))
def minimum(left: Lanes | int, right: Lanes | int) -> Lanes:
    """Return the lesser in each lane."""
    return _lanes(np.minimum(_array(left), _array(right)))


@_operation(lambda builder, left, right: _call(builder, "smax.v16i16", left, right))
def maximum(left: Lanes | int, right: Lanes | int) -> Lanes:
    """Return the greater in each lane."""
    return _lanes(np.maximum(_array(left), _array(right)))


@_operation(lambda builder, vector: _call(builder, "ctpop.v16i16", vector))
def bit_counts(lanes: Lanes) -> Lanes:
    """Return the number of bits that are set in each lane."""
    return _lanes([each.bit_count() for each in _unsigned(lanes).tolist()])


@_operation(lambda builder, vector: _call(builder, "cttz.v16i16", vector, cgutils.false_bit))
def lowest_bits(lanes: Lanes) -> Lanes:
    """Return the position of each lane's lowest set bit, or 16 if it has none."""
    return bit_counts((lanes & -lanes) - 1)


@_operation(lambda builder, vector: builder.sub(_all(15), _call(builder, "ctlz.v16i16", vector, cgutils.false_bit)))
def highest_bits(lanes: Lanes) -> Lanes:
    """Return the position of each lane's highest set bit, or -1 if it has none."""
    return _lanes([each.bit_length() - 1 for each in _unsigned(lanes).tolist()])


def _emit_high_products(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    if has_avx2():  # LLVM would keep a chain of the general form in 32-bit lanes
        return _call(builder, "x86.avx2.pmulhu.w", *arguments)
    product = builder.mul(*(builder.zext(each, _INTS) for each in arguments))
    return builder.trunc(builder.lshr(product, _INTS([16] * LANES)), _HALVES)


@primitive(lambda left, right: VECTOR(VECTOR, VECTOR), _emit_high_products)
def high_products(left: Lanes | int, right: Lanes | int) -> Lanes:
    """Return the high 16 bits of each lane's product, with both factors taken as unsigned."""
    return _lanes(_unsigned(left).astype(np.int64) * _unsigned(right) >> 16)


@compiled
def quotients(lanes: Lanes, divisor: int) -> Lanes:
    """Return each lane divided by `divisor`, rounded down. Both must be below 256, and the divisor at least 2."""
    return high_products(lanes, 2**16 // divisor + 1)


def _emit_look_up(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    table, places = arguments[0], builder.and_(arguments[1], _all(LANES - 1))
    if not has_avx2():
        result = _all(0)
        for lane in map(_INT, range(LANES)):
            entry = builder.extract_element(table, builder.extract_element(places, lane))
            result = builder.insert_element(result, entry, lane)
        return result
    # A byte shuffle reads only its own half of the vector, and gives 0 for an index whose top bit is set.
    both_halves, result = ir.VectorType(_BYTE, 2 * LANES), _all(0)
    indexes = builder.bitcast(builder.or_(places, _all(-0x8000)), both_halves)
    for shift in (_all(0), _all(8)):
        entries = builder.trunc(builder.lshr(table, shift), _BYTES)
        found = _call(builder, "x86.avx2.pshuf.b", emit_shuffle(builder, entries, range(2 * LANES)), indexes)
        result = builder.or_(result, builder.shl(builder.bitcast(found, _HALVES), shift))
    return result


@primitive(lambda table, places: VECTOR(VECTOR, VECTOR), _emit_look_up)
def look_up(table: Lanes, places: Lanes) -> Lanes:
    """Return, for each lane, the lane of `table` that it names, modulo LANES."""
    return _lanes(_array(table)[_array(places) % LANES])


def _emit_from_array(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    vector = builder.load(builder.bitcast(data, ir.VectorType(data.type.pointee, LANES).as_pointer()), align=1)
    return (builder.zext if data.type.pointee.width < 16 else builder.trunc)(vector, _HALVES)


@primitive(lambda array: VECTOR(array), _emit_from_array)
def from_array(array: Any) -> Lanes:
    """Return the lanes that hold a record's array of LANES integers, none of which is negative."""
    return _lanes(array[:])


def _emit_copy_where(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    condition, into, source = arguments
    for place in range(signature.args[1].size // sizeof(Lanes)):
        chosen, other = emit_load(builder, source, place), emit_load(builder, into, place)
        emit_store(builder, builder.select(_is_set(builder, condition), chosen, other), into, place)
    return context.get_dummy_value()


@primitive(lambda _, into, source: types.none(VECTOR, into, source) if into == source else None, _emit_copy_where)
def copy_where(condition: Lanes | int, into: Structure, source: Structure) -> None:
    """Copy a record that consists of lanes into another of its class, but only where `condition` is not 0."""
    old, new = (np.frombuffer(memoryview(each), np.int16).reshape(-1, LANES) for each in (into, source))
    np.copyto(old, new, where=_array(condition) != 0)
