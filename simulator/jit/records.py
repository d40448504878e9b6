"""Primitives on records (ctypes structures) and on structs, where Numba offers none."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from simulator.jit.calls import words_of
from simulator.jit.compiling import Function, is_whole, primitive, record_type

Record = TypeVar("Record", bound=ctypes.Structure)
Value = TypeVar("Value")

FIXED_MARK = "llvm.strip.invariant.group"
_WORD, _POINTER = ir.IntType(64), cgutils.voidptr_t


def _emit_fixed(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    # This intrinsic gives back its pointer and costs no instruction, but outlasts optimising: it serves as a mark.
    mark = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_POINTER, [_POINTER]), f"{FIXED_MARK}.p0")
    return builder.bitcast(builder.call(mark, [builder.bitcast(arguments[0], _POINTER)]), arguments[0].type)


@primitive(lambda record: record(record), _emit_fixed)
def fixed(record: Record) -> Record:
    """Return `record`, a state or its match, for reading what never changes at a table, such as the rules.

    In code that is specialised to a table, whatever is read through this is a constant.
    """
    return record


def offset_of(record: Any, path: str) -> int:
    """Return the offset in a class of record of a field, which may lie in others, as in "match.seat"."""
    name, _, rest = path.partition(".")
    return getattr(record, name).offset + (offset_of(dict(record._fields_)[name], rest) if rest else 0)


def on_stack(record: type[ctypes.Structure]) -> Callable[[Function], Function]:
    """Return a decorator for a function that allocates an uninitialised record on its caller's stack."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        with builder.goto_entry_block():
            slot = builder.alloca(context.get_data_type(signature.return_type))
        slot.align = 32
        return slot

    return primitive(lambda: record_type(record)(), emit)


def _emit_copy(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    cgutils.raw_memcpy(builder, arguments[0], arguments[1], cgutils.intp_t(signature.args[0].size), 1)
    return context.get_dummy_value()


@primitive(lambda into, source: types.none(into, source) if into == source else None, _emit_copy)
def copy_record(into: Record, source: Record) -> None:
    """Overwrite the record `into` with `source`, which is of the same class."""
    ctypes.memmove(ctypes.addressof(into), ctypes.addressof(source), ctypes.sizeof(source))


def _emit_offset(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    record, offset = arguments
    return builder.bitcast(builder.gep(builder.bitcast(record, _POINTER), [offset], inbounds=True), record.type)


# A decorator for a function (record, offset) that returns the record of the same class so many bytes further on.
offset_record = primitive(lambda record, offset: record(record, types.int64), _emit_offset)


def copy_ranges(ranges_of: Callable[[Any], Sequence[tuple[int, int, int]]]) -> Callable[[Function], Function]:
    """Return a decorator for a function (into, source) that copies parts of a record, whose first field is a count.

    `ranges_of` takes the record's Numba type. It returns each part's start, its size, and what each unit of the count
    adds to that size, all in bytes.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        count = builder.load(builder.bitcast(arguments[1], _WORD.as_pointer()))
        for start, size, unit_size in ranges_of(signature.args[0]):
            ends = [builder.gep(builder.bitcast(each, _POINTER), [_WORD(start)]) for each in arguments]
            cgutils.raw_memcpy(builder, *ends, builder.add(_WORD(size), builder.mul(count, _WORD(unit_size))), 1)
        return context.get_dummy_value()

    return primitive(lambda into, source: types.none(into, source) if into == source else None, emit)


@primitive(
    lambda address, example: example(types.int64, example),
    lambda context, builder, signature, arguments: builder.inttoptr(arguments[0], arguments[1].type),
)
def record_at(address: int, example: Record) -> Record:
    """Return the record at an address, which is of the class of `example`."""
    return type(example).from_address(address)


@primitive(
    lambda field: types.int64(field),
    lambda context, builder, signature, arguments: builder.ptrtoint(
        context.make_array(signature.args[0])(context, builder, arguments[0]).data, _WORD
    ),
)
def address_of(field: Any) -> int:
    """Return the address of an array inside a record, or of one of NumPy's."""
    return field.ctypes.data if isinstance(field, np.ndarray) else ctypes.addressof(field)


def _emit_floats(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    array = context.make_array(signature.return_type)(context, builder)
    data = builder.inttoptr(arguments[0], ir.DoubleType().as_pointer())
    context.populate_array(array, data=data, shape=[arguments[1]], strides=[_WORD(8)], itemsize=_WORD(8), meminfo=None)
    return array._getvalue()


@primitive(lambda address, size: types.float64[::1](types.int64, types.int64), _emit_floats)
def floats_at(address: int, size: int) -> np.ndarray:
    """Return the array of `size` floats at an address."""
    return np.ctypeslib.as_array((ctypes.c_double * size).from_address(address))


@primitive(lambda array: array.copy(readonly=True)(array), lambda context, builder, signature, arguments: arguments[0])
def read_only(array: np.ndarray) -> np.ndarray:
    """Return a view that cannot be written to, of an array that `floats_at` gave."""
    return np.lib.stride_tricks.as_strided(array, writeable=False)


def _emit_store(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    (words_type, value_type), value = signature.args, arguments[1]
    data = context.make_array(words_type)(context, builder, arguments[0]).data
    words = [value] if value.type == _WORD else cgutils.unpack_tuple(builder, value, len(_field_types(value_type)))
    for position, (word, word_type) in enumerate(zip(words, _field_types(value_type), strict=True)):
        builder.store(context.cast(builder, word, word_type, types.int64), builder.gep(data, [_WORD(position)]))
    return _WORD(len(words))


def _field_types(value_type: Any) -> list[Any]:
    if hasattr(value_type, "python_class"):
        return list(value_type.fields.values())
    return list(getattr(value_type, "types", [value_type]))


def _type_store(words: Any, value: Any) -> Any:
    field_types = _field_types(value)
    fits = len(field_types) <= words.shape[0] and all(map(is_whole, field_types))
    return types.int64(words, types.int64 if is_whole(value) else value) if fits else None


@primitive(_type_store, _emit_store)
def store_words(words: Any, value: Any) -> int:
    """Write a number, or a struct or tuple of numbers, into an array in a record. Return how many."""
    numbers = words_of(value)
    words[: len(numbers)] = numbers
    return len(numbers)


def _emit_load(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.load(builder.bitcast(data, arguments[1].type.as_pointer()))


@primitive(lambda words, example: types.unliteral(example)(words, types.unliteral(example)), _emit_load)
def load_words(words: Any, example: Value) -> Value:
    """Return what `store_words` wrote, as a value of the class of `example`."""
    return type(example)(*words[: len(words_of(example))])


@primitive(
    lambda example, record, number: example(example, record, types.int64),
    lambda context, builder, signature, arguments: cgutils.pack_struct(builder, arguments[1:]),
)
def struct_like(example: Value, record: Any, number: int) -> Value:
    """Return a struct of the class of `example`, whose fields are a record and a number."""
    return type(example)(record, number)  # type: ignore[call-arg]
