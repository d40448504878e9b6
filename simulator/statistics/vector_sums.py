"""Adding up a row of counters at once, in vector instructions. The Python bodies say what each operation means."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numpy import ndarray

from simulator.jit.compiling import Function, primitive
from simulator.kernel.match import MAX_COUNTERS

_WORDS = ir.VectorType(ir.IntType(64), MAX_COUNTERS)


def _adding(term: Callable[[Any, Any], Any]) -> Callable[[Function], Function]:
    """`term` gets the counts as a vector, and gives what is added to the sums."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        rows = zip(signature.args, arguments, strict=True)
        starts = [context.make_array(kind)(context, builder, row).data for kind, row in rows]
        into, counts = (builder.bitcast(at, ir.VectorType(at.type.pointee, MAX_COUNTERS).as_pointer()) for at in starts)
        added = term(builder, builder.zext(builder.load(counts, align=4), _WORDS))
        builder.store(builder.add(builder.load(into, align=8), added), into, align=8)
        return context.get_dummy_value()

    return primitive(lambda sums, counts: types.none(sums, counts), emit)


@_adding(lambda builder, counts: counts)
def add_counts(sums: ndarray, counts: ndarray) -> None:
    sums[:MAX_COUNTERS] += counts[:MAX_COUNTERS]


@_adding(lambda builder, counts: builder.mul(counts, counts))
def add_squares(sums: ndarray, counts: ndarray) -> None:
    sums[:MAX_COUNTERS] += counts[:MAX_COUNTERS].astype(sums.dtype) ** 2
