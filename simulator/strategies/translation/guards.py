"""The run-time guards that an instruction needs for its Numba types. Those against overflow are in `jit/guards.py`."""

import math
import operator
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numba import types

from simulator.jit.guards import TOO_LARGE
from simulator.jit.structs import present
from simulator.jit.typed_ir import LARGEST_EXACT, RESULT, Bounds, Instruction, Instrumentation, c_power
from simulator.strategies.translation import allowlist, numerics
from simulator.strategies.translation.allowlist import ARITHMETIC, COMPARISONS, METHODS, ROUNDINGS
from simulator.strategies.translation.numerics import NOT_A_NUMBER
from simulator.strategies.translation.runtime import index_of, sort_key

INEXACT = "a number is too large to be held exactly where it goes. Keep whole numbers and floats apart"
_NO_REAL_POWER = "a power is complex, or has no finite result. Check its base first"
_NEGATIVE_POWER = "a whole number has a negative or huge power. Make the base a float, as in 2.0 ** -n"

EXACT = Bounds(-LARGEST_EXACT, LARGEST_EXACT, INEXACT, allows_infinity=True)
_EXACT_IF_WHOLE = Bounds(-LARGEST_EXACT, LARGEST_EXACT, INEXACT, among=types.Integer)
_NO_NAN = Bounds(-math.inf, math.inf, NOT_A_NUMBER, among=types.Float)
_HAS_A_NEGATIVE = Bounds(1 - 2**63, 2**63, TOO_LARGE, among=types.Integer)
_FINITE_POWER = Bounds(-sys.float_info.max, sys.float_info.max, _NO_REAL_POWER, RESULT)
_USUAL_EXPONENT = Bounds(0, 2**16, _NEGATIVE_POWER, 1)

_ALWAYS_GUARDED: dict[Any, Bounds] = {
    **dict.fromkeys([operator.neg, operator.floordiv, abs, divmod, math.gcd], _HAS_A_NEGATIVE),
    **dict.fromkeys([*ROUNDINGS, range, enumerate, slice, np.arange], _EXACT_IF_WHOLE),
    **dict.fromkeys([min, max], _NO_NAN),
}
_SEARCHES = {operator.contains, index_of, sort_key, ".index", ".count", ".remove"}
_LOOKUPS = {operator.getitem, operator.setitem, operator.delitem, operator.contains} | METHODS[dict] | METHODS[set]
_INDEXING = (operator.getitem, operator.setitem)


def guards_by_type(instruction: Instruction, nb_types: Mapping[str, Any]) -> Instrumentation:
    """Return the guards that an instruction needs, given the Numba type of each variable."""
    operation, instrumentation = instruction.operation, Instrumentation()
    operands = [present(getattr(nb_types[name], "this", nb_types[name])) for name in instruction.operands]
    if not operands:
        return instrumentation
    first, numbers = operands[0], [number for nb_type in operands for number in numbers_in(nb_type)]
    has_float = any(isinstance(nb_type, types.Float) for nb_type in numbers)
    has_array = any(isinstance(nb_type, types.Array) for nb_type in operands)
    takes_floats = operation in allowlist.MATH_ON_FLOATS or operation is float
    instrumentation.may_round = takes_floats or (operation in ARITHMETIC and has_float)
    if operation in _ALWAYS_GUARDED:
        instrumentation.bounds.append(_ALWAYS_GUARDED[operation])
    if (operation is int or operation in ROUNDINGS) and len(operands) == 1:
        instrumentation.bounds.append(Bounds(-(2**63), 2**63 - 1, TOO_LARGE, among=types.Float))
    if operation in (abs, math.gcd) and isinstance(first, types.Integer):
        instrumentation.bounds.append(Bounds(first.minval + 1, first.maxval, TOO_LARGE, 0))
    if has_float and (operation in _SEARCHES or (operation in COMPARISONS and isinstance(first, types.BaseTuple))):
        instrumentation.bounds.append(_NO_NAN)  # within a container, Python takes a NaN to equal itself
    if has_float and (operation in _SEARCHES or operation in COMPARISONS or operation in (min, max)):
        holds_whole = operation in _SEARCHES and any(isinstance(each, types.Integer) for each in numbers_in(first))
        instrumentation.bounds.append(EXACT if holds_whole else _EXACT_IF_WHOLE)
    if operation in _LOOKUPS and isinstance(first, types.DictType | types.Set):  # these convert numbers without a guard
        instrumentation.bounds += map(_range_of, set(numbers_in(first)) - {types.int64, types.boolean})
    if operation is math.pow or (operation is operator.pow and has_float and not has_array):
        instrumentation.replacement = c_power
        instrumentation.bounds.append(_FINITE_POWER)
    elif operation is operator.pow and not has_float:
        instrumentation.bounds.append(_USUAL_EXPONENT)
    elif operation is round and len(operands) == 2:
        instrumentation.replacement = numerics.round_to_digits
    elif operation == ".sort" and has_float and not has_array:
        instrumentation.checks.append(numerics.check_no_nan)
    elif isinstance(first, types.Array):
        _guard_array(operation, operands, instrumentation)
    return instrumentation


def _guard_array(operation: Any, operands: list[Any], instrumentation: Instrumentation) -> None:
    array, *others = operands
    if operation in allowlist.SUMS and isinstance(array.dtype, types.Float) and can_sum_in_order(array, others):
        instrumentation.replacement = numerics.float_sum
    elif operation in allowlist.MEANS and not others:
        instrumentation.replacement = numerics.mean
    elif operation in _INDEXING and others and isinstance(others[0], types.Array) and others[0].ndim == 1:
        instrumentation.checks.append(numerics.check_index_array)


def can_sum_in_order(array: Any, others: list[Any]) -> bool:
    """Return whether `float_sum` knows the order in which NumPy adds up this array, given these further arguments."""
    if not others:
        return array.ndim == 1 or array.layout == "C"
    return len(others) == 1 and isinstance(others[0], types.Integer) and array.ndim == 2 and array.layout == "C"


def _range_of(nb_type: Any) -> Bounds:
    is_whole = isinstance(nb_type, types.Integer)
    return Bounds(nb_type.minval, nb_type.maxval, INEXACT, among=types.Integer) if is_whole else _EXACT_IF_WHOLE


def numbers_in(nb_type: Any) -> Iterator[Any]:
    """Yield the Numba types of the numbers that a value of this type is or holds."""
    nb_type = present(nb_type)
    if isinstance(nb_type, types.Number | types.Boolean):
        yield types.unliteral(nb_type)
    elif isinstance(nb_type, types.BaseTuple):
        for item in set(nb_type):
            yield from numbers_in(item)
    elif isinstance(nb_type, types.DictType):
        yield from numbers_in(nb_type.keyvalue_type)
    elif isinstance(nb_type, types.List | types.Set | types.Array):
        yield from numbers_in(nb_type.dtype)
    elif hasattr(nb_type, "parts"):  # a constant dict
        yield from numbers_in(nb_type.parts["all_keys"])
