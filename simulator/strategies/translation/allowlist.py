"""The operations that users' code may compile, each known to mean what it means in Python, given its guards.

Whatever is not listed here runs as plain Python. `inference/` checks code against this list.
"""

import math
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.kernel import bits
from simulator.strategies.translation.runtime import dot


def _members(module: Any, names: str) -> frozenset[Any]:
    return frozenset(getattr(module, name) for name in names.split())


def _methods(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


# On single numbers. Python itself says of which class the result is, and Numba's type must be able to hold that.
ARITHMETIC = _members(operator, "add sub mul truediv floordiv mod pow neg pos") | {abs, divmod}
BITWISE = _members(operator, "and_ or_ xor invert lshift rshift")
ORDERINGS = _members(operator, "lt le gt ge")
COMPARISONS = ORDERINGS | {operator.eq, operator.ne}
MATH_ON_FLOATS = _members(
    math,
    "sqrt exp expm1 log log2 log10 log1p pow fabs sin cos tan asin acos atan sinh cosh tanh erf erfc "
    "isnan isinf isfinite",
)
ROUNDINGS = _members(math, "floor ceil trunc") | {round}
ON_NUMBERS = (
    ARITHMETIC | BITWISE | MATH_ON_FLOATS | ROUNDINGS | _members(math, "gcd comb perm factorial") | {int, float}
)

# On arrays. NumPy itself says of which dtype the result is, and Numba's must be the same.
ELEMENTWISE = (ARITHMETIC | BITWISE | COMPARISONS) - {divmod, operator.lshift, operator.rshift}
SUMS = {np.sum, ".sum"}
MEANS = {np.mean, ".mean"}
VIEWS = {np.asarray, np.reshape, np.ravel, np.transpose} | _methods("reshape ravel transpose")
# NumPy leaves the last digit of these to the processor, so that plain Python too varies from one machine to the next.
ROUNDED_BY_PROCESSOR = _members(np, "exp log log2 log10 log1p tanh sin cos") | {dot}
CONSTRUCTORS = _members(np, "array asarray zeros ones full empty zeros_like ones_like full_like empty_like arange eye")
ON_ARRAYS = (
    _members(
        np, "add subtract multiply divide negative abs square sqrt sign floor ceil rint maximum minimum clip where"
    )
    | _members(np, "logical_and logical_or logical_not isnan isinf isfinite")
    | _members(np, "min max amin amax argmin argmax any all prod cumsum cumprod count_nonzero nonzero flatnonzero")
    | _members(np, "copy concatenate append sort bincount diff outer roll repeat unique searchsorted")
    | _methods("min max argmin argmax any all prod cumsum cumprod nonzero copy flatten astype clip sort fill item")
    | SUMS
    | MEANS
    | VIEWS
    | ROUNDED_BY_PROCESSOR
    | CONSTRUCTORS
)
ARRAY_KEYWORDS = {"axis", "dtype", "shape", "fill_value", "minlength"}
ARRAY_ATTRIBUTES = {"shape", "size", "ndim", "dtype", "T"}

# On containers, by the class that they have in Python. A set has no order, so nothing here can see one.
METHODS: Mapping[type, frozenset[str]] = {
    list: _methods("append extend insert pop remove count index copy clear reverse sort"),
    tuple: _methods("index"),
    dict: _methods("get keys values items pop setdefault copy clear"),
    set: _methods("add discard remove update copy clear union intersection difference issubset issuperset isdisjoint"),
}
SET_OPERATORS = _members(operator, "and_ or_ xor sub")

# Those of cardsim's functions whose result serves `for`, `in` and `len`, although it is annotated as an int.
GIVE_BIT_SETS = _members(bits, "only without above below first as_set")
