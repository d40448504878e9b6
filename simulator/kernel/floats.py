"""Bags and sets of ranks as 14 floats, for the ranks 2 to 15. Compiled code adds each to a row as one vector."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from simulator.jit.compiling import primitive
from simulator.kernel.bags import SLOTS, Bag

_RANKS = range(2, SLOTS)
_FLOATS = ir.VectorType(ir.FloatType(), len(_RANKS))
_ROW = types.float32[::1]


def _emit_addition(context: Any, builder: Any, row: Any, start: Any, floats: Any) -> Any:
    data = context.make_array(_ROW)(context, builder, row).data
    place = builder.bitcast(builder.gep(data, [start]), _FLOATS.as_pointer())
    builder.store(builder.fadd(builder.load(place, align=4), floats), place, align=4)
    return context.get_dummy_value()


def _as_floats(builder: Any, slots: Any) -> Any:
    lanes = ir.Constant(ir.VectorType(ir.IntType(32), len(_RANKS)), list(_RANKS))
    return builder.uitofp(builder.shuffle_vector(slots, slots, lanes), _FLOATS)


def _bag_as_floats(builder: Any, bag: Any) -> Any:
    slots = builder.bitcast(bag, ir.VectorType(ir.IntType(8), SLOTS).as_pointer())
    return _as_floats(builder, builder.load(slots, align=1))


def _emit_add_bag(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    return _emit_addition(context, builder, arguments[0], arguments[1], _bag_as_floats(builder, arguments[2]))


def _emit_subtract_bag(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    return _emit_addition(
        context, builder, arguments[0], arguments[1], builder.fneg(_bag_as_floats(builder, arguments[2]))
    )


def _emit_add_set(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    slots = builder.bitcast(builder.trunc(arguments[2], ir.IntType(SLOTS)), ir.VectorType(ir.IntType(1), SLOTS))
    return _emit_addition(context, builder, arguments[0], arguments[1], _as_floats(builder, slots))


@primitive(lambda row, start, bag: types.none(_ROW, types.int64, bag), _emit_add_bag)
def add_bag(row: np.ndarray, start: int, bag: Bag) -> None:
    row[start : start + len(_RANKS)] += bag.count[_RANKS.start :]


@primitive(lambda row, start, bag: types.none(_ROW, types.int64, bag), _emit_subtract_bag)
def subtract_bag(row: np.ndarray, start: int, bag: Bag) -> None:
    row[start : start + len(_RANKS)] -= bag.count[_RANKS.start :]


@primitive(lambda row, start, ranks: types.none(_ROW, types.int64, types.int64), _emit_add_set)
def add_set(row: np.ndarray, start: int, ranks: int) -> None:
    row[start : start + len(_RANKS)] += [ranks >> rank & 1 for rank in _RANKS]
