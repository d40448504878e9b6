"""Cards without order or suit: how many there are of each rank from 0 to 15, up to 127.

A bag is sixteen bytes, and compiled code treats it as one vector. The Python bodies say what each operation means.
"""

from collections.abc import Callable, Sequence
from ctypes import Structure, addressof, c_int8
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from simulator.jit.compiling import Function, compiled, primitive, record_type
from simulator.jit.records import emit_scratch
from simulator.kernel.bits import index

SLOTS = 16

_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, SLOTS)
_NO_CARDS = ir.Constant(_VECTOR, None)


class Bag(Structure):
    _fields_ = [("count", c_int8 * SLOTS)]


def _load(builder: Any, bag: Any) -> Any:
    return builder.load(builder.bitcast(bag, _VECTOR.as_pointer()), align=1)


def _cards(builder: Any, rank: Any, count: Any) -> Any:
    """A bag of `count` cards of one rank, in a single load: a window onto a strip in which counts lie a bag apart."""
    name, module = "cards_by_count", builder.module
    if name not in module.globals:
        strip = bytearray(b"".join(bytes(SLOTS - 1) + bytes([each]) for each in range(128)) + bytes(SLOTS))
        constant = ir.GlobalVariable(module, ir.ArrayType(_BYTE, len(strip)), name)
        constant.initializer, constant.global_constant = ir.Constant(constant.value_type, strip), True
        constant.linkage, constant.align = "linkonce_odr", 64
    start = builder.sub(builder.add(builder.mul(count, _WORD(SLOTS)), _WORD(SLOTS - 1)), rank)
    return _load(builder, builder.gep(module.globals[name], [_WORD(0), start], inbounds=True))


def _less(builder: Any, held: Any, removed: Any) -> Any:
    return builder.select(builder.icmp_unsigned(">", held, removed), builder.sub(held, removed), _NO_CARDS)


def _operation(emit: Callable[..., Any], changes_bag: bool) -> Callable[[Function], Function]:
    """`emit` gets each bag as a vector. What it gives is the first bag's new content, or else the result."""
    bag_type = record_type(Bag)

    def lower(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        pairs = zip(signature.args, arguments, strict=True)
        result = emit(builder, *(_load(builder, value) if kind == bag_type else value for kind, value in pairs))
        if not changes_bag:
            return result
        builder.store(result, builder.bitcast(arguments[0], _VECTOR.as_pointer()), align=1)
        return context.get_dummy_value()

    result_type = types.none if changes_bag else types.int64
    return primitive(lambda *kinds: result_type(*(kind if kind == bag_type else types.int64 for kind in kinds)), lower)


@compiled
def copies(bag: Bag, rank: int) -> int:
    return index(bag.count[index(rank)])


def _emit_ranks(builder: Any, bag: Any) -> Any:
    return builder.zext(builder.bitcast(builder.icmp_signed("!=", bag, _NO_CARDS), ir.IntType(SLOTS)), _WORD)


@_operation(_emit_ranks, changes_bag=False)
def ranks_in(bag: Bag) -> int:
    """The set of ranks present."""
    return sum(1 << rank for rank, count in enumerate(bag.count) if count)


def _emit_size(builder: Any, bag: Any) -> Any:
    wide = ir.VectorType(ir.IntType(32), SLOTS)
    kind = ir.FunctionType(wide.element, [wide])
    add_up = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.add.v{SLOTS}i32")
    return builder.zext(builder.call(add_up, [builder.zext(bag, wide)]), _WORD)


@_operation(_emit_size, changes_bag=False)
def size_of(bag: Bag) -> int:
    return sum(bag.count)


@_operation(lambda builder, bag, rank, count: builder.add(bag, _cards(builder, rank, count)), changes_bag=True)
def put(bag: Bag, rank: int, count: int) -> None:
    bag.count[rank] += count


@_operation(lambda builder, bag, rank, count: _less(builder, bag, _cards(builder, rank, count)), changes_bag=True)
def take(bag: Bag, rank: int, count: int) -> None:
    """Remove this many cards of a rank, or as many as there are."""
    bag.count[rank] = max(0, bag.count[rank] - count)


@_operation(lambda builder, bag, more: builder.add(bag, more), changes_bag=True)
def put_all(bag: Bag, more: Bag) -> None:
    bag.count[:] = [held + added for held, added in zip(bag.count, more.count, strict=True)]


@_operation(_less, changes_bag=True)
def take_all(bag: Bag, fewer: Bag) -> None:
    """Remove these cards, as far as they are there."""
    bag.count[:] = [max(0, held - removed) for held, removed in zip(bag.count, fewer.count, strict=True)]


@_operation(lambda builder, bag, source: source, changes_bag=True)
def copy_bag(bag: Bag, source: Bag) -> None:
    bag.count[:] = source.count


@_operation(lambda builder, bag: _NO_CARDS, changes_bag=True)
def empty(bag: Bag) -> None:
    bag.count[:] = [0] * SLOTS


@primitive(*emit_scratch(Bag))
def _unset_bag() -> Bag:
    return Bag()


@compiled
def new_bag() -> Bag:
    """An empty bag that lasts until its caller returns. Unlike one in a state, it can stay in a register."""
    bag = _unset_bag()
    empty(bag)
    return bag


def _emit_pairs(builder: Any, bag: Any) -> Any:
    return _emit_ranks(builder, _less(builder, bag, ir.Constant(_VECTOR, [1] * SLOTS)))


@_operation(_emit_pairs, changes_bag=False)
def pairs_in(bag: Bag) -> int:
    """The set of ranks with two copies or more."""
    return sum(1 << rank for rank, count in enumerate(bag.count) if count > 1)


def _emit_count_in(builder: Any, bag: Any, ranks: Any) -> Any:
    is_counted = builder.bitcast(builder.trunc(ranks, ir.IntType(SLOTS)), ir.VectorType(ir.IntType(1), SLOTS))
    return _emit_size(builder, builder.select(is_counted, bag, _NO_CARDS))


@_operation(_emit_count_in, changes_bag=False)
def count_in(bag: Bag, ranks: int) -> int:
    """The cards whose rank is in this set."""
    return sum(count for rank, count in enumerate(bag.count) if ranks >> rank & 1)


def _emit_offset(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    bag, offset = arguments
    return builder.bitcast(builder.gep(builder.bitcast(bag, _BYTE.as_pointer()), [offset], inbounds=True), bag.type)


@primitive(lambda bag, offset: bag(bag, types.int64), _emit_offset)
def bag_at(bag: Bag, offset: int) -> Bag:
    """The bag that lies so many bytes after this one, in the same record."""
    return Bag.from_address(addressof(bag) + offset)
