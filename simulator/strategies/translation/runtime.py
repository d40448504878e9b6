"""The run-time library: the functions that desugared code calls, and those of `math` that Numba lacks."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from simulator.jit.compiling import ALLOCATING, OVERLOAD_OPTIONS, compiled, is_whole, primitive
from simulator.jit.guards import TOO_LARGE, GuardFailure
from simulator.jit.structs import StructType, present
from simulator.jit.user_code import emit_identity
from simulator.kernel.bits import each
from simulator.strategies.translation.numerics import compensated, rounding_error

_LARGEST = 2**63 - 1
_TIES = 'np.argsort met equal values, whose order it leaves open. Write np.argsort(..., kind="stable")'
_opaque_identity = primitive(lambda value: value(value), emit_identity)


@compiled
def check_assigned(flag: bool) -> bool:
    """Raise as Python does unless a variable's flag says that it has been assigned."""
    if not flag:
        raise UnboundLocalError
    return True


@_opaque_identity
def identity(value: Any) -> Any:
    """Return the value, through a call that Numba's rewrites cannot see through."""
    return value


@primitive(lambda value: None if value == types.none else present(value)(present(value)), emit_identity)
def unwrap(value: Any) -> Any:
    """Return a value that may be None in a type that may not. Compiled code raises if it is None."""
    return value


@_opaque_identity
def sort_key(value: Any) -> Any:
    """Mark a value by which a list is sorted, so that it is guarded."""
    return value


@_opaque_identity
def in_any_order(items: Any) -> Any:
    """Mark items whose order cannot change the result, so that they may be a set."""
    return items


def _type_widened(value: Any) -> Any:
    is_narrow = isinstance(value, types.Integer | types.Float) and value.bitwidth < 64
    wide = (types.int64 if isinstance(value, types.Integer) else types.float64) if is_narrow else value
    return wide(wide)


@primitive(_type_widened, emit_identity)
def widened(value: Any) -> Any:
    """Return a number in 64 bits. Numba's int() and float() leave one of fewer bits as it is."""
    return value


@_opaque_identity
def as_tuple(items: Any) -> Any:
    """Mark a list that Python would make a tuple, so that `+=` is not compiled as a change of it."""
    return items


def truth(value: Any) -> bool:
    """Return bool(value), also for a value that may be None."""
    return bool(value)


@overload(truth, **OVERLOAD_OPTIONS)
def _truth_by_type(value: Any) -> Callable[[Any], bool]:
    if value == types.none:
        return lambda value: False
    if isinstance(value, types.Optional):
        return lambda value: value is not None and truth(unwrap(value))
    is_always_true = isinstance(value, StructType) and not hasattr(value.python_class, "__bool__")
    return (lambda value: True) if is_always_true else (lambda value: bool(value))


@compiled
def enum_member(number: int, values: tuple[int, ...]) -> int:
    """Return the number, or raise as an IntEnum with these values does."""
    if number not in values:
        raise ValueError("that is no member of the enum")
    return number


def iterable(items: Any) -> Any:
    """Return the items in a form that `zip` and `enumerate` take, which a bit set is not."""
    return items


@overload(iterable, inline="always", strict=False)
def _items_to_zip(items: Any) -> Callable[[Any], Any]:
    return (lambda items: each(items)) if isinstance(items, types.Integer) else (lambda items: items)


def narrowed(owner: Any, method: str, items: Any) -> Any:
    """Return the items, or the part of them that the owner's method of this name picks, if it has one."""
    return items


@overload(narrowed, prefer_literal=True, **OVERLOAD_OPTIONS)
def _narrowed_by_method(owner: Any, method: Any, items: Any) -> Any:
    """Call a method such as `_only_min_cost`, which returns the part of a set that holds the least by `cost`."""
    if not isinstance(method, types.StringLiteral):
        return None
    if isinstance(items, types.Integer) and hasattr(getattr(owner, "python_class", None), method.literal_value):
        return eval(f"lambda owner, method, items: owner.{method.literal_value}(items)")
    return lambda owner, method, items: items


@register_jitable(**ALLOCATING)
def index_of(items: Any, wanted: Any) -> int:
    """Return the position of the first item that equals `wanted`."""
    for place, item in enumerate(items):
        if item == wanted:
            return place
    raise ValueError("it is not in the list")


@register_jitable(_nrt=True)
def sorted_by(items: list[Any], keys: list[Any], reverse: bool) -> list[Any]:
    """Sort the items by their keys and return them. Insertion sort is stable, and fastest for a hand of cards."""
    for last in range(1, len(items)):
        item, key, place = items[last], keys[last], last
        while place and (keys[place - 1] < key if reverse else key < keys[place - 1]):
            items[place], keys[place] = items[place - 1], keys[place - 1]
            place -= 1
        items[place], keys[place] = item, key
    return items


@register_jitable(_nrt=True)
def argsort(given: Any, is_stable: bool) -> np.ndarray:
    """Return np.argsort of the values. A guard fails at a NaN, or at a tie unless the sort is stable."""
    keys = np.asarray(given)
    order = np.empty(len(keys), np.int64)
    for last in range(len(keys)):
        place = last
        while place and keys[last] < keys[order[place - 1]]:
            order[place] = order[place - 1]
            place -= 1
        if math.isnan(keys[last]) or (place and not is_stable and keys[last] == keys[order[place - 1]]):
            raise GuardFailure(_TIES)
        order[place] = last
    return order


def dot(left: Any, right: Any) -> Any:
    """Return the product of vectors or matrices."""
    return np.dot(left, right)


@overload(dot, **OVERLOAD_OPTIONS)
def _dot_by_loops(left: Any, right: Any) -> Callable[[Any, Any], Any] | None:
    """Multiply by loops, since Numba's own product needs SciPy, and floats of one width on both sides."""
    if not all(isinstance(side, types.Array) for side in (left, right)):
        return lambda left, right: dot(np.asarray(left), np.asarray(right))
    number = np.result_type(str(left.dtype), str(right.dtype)).type

    def vectors(left: Any, right: Any) -> Any:
        _check_sizes(len(left), len(right))
        total = number(0)
        for place in range(len(left)):
            total = number(total + number(left[place]) * number(right[place]))
        return total

    def matrix_and_vector(left: Any, right: Any) -> Any:
        result = np.empty(len(left), number)
        for row in range(len(left)):
            result[row] = dot(left[row], right)
        return result

    def vector_and_matrix(left: Any, right: Any) -> Any:
        _check_sizes(len(left), len(right))
        result = np.zeros(right.shape[1], number)
        for row in range(len(left)):
            for column in range(len(result)):
                result[column] += number(left[row]) * number(right[row, column])
        return result

    def matrices(left: Any, right: Any) -> Any:
        result = np.empty((len(left), right.shape[1]), number)
        for row in range(len(left)):
            products = dot(left[row], right)
            for column in range(len(products)):
                result[row, column] = products[column]
        return result

    by_shape = {(1, 1): vectors, (2, 1): matrix_and_vector, (1, 2): vector_and_matrix, (2, 2): matrices}
    return None if 0 in (left.ndim, right.ndim) else by_shape.get((left.ndim, right.ndim))


@compiled
def _check_sizes(left: int, right: int) -> None:
    if left != right:
        raise ValueError("the shapes of a product do not fit")


@compiled
def _product(left: int, right: int) -> int:
    if left > _LARGEST // right:
        raise GuardFailure(TOO_LARGE)
    return left * right


def _comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError("math.comb needs numbers of 0 or more")
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        common = math.gcd(ways, taken + 1)
        ways = _product(ways // common, (n - taken) // ((taken + 1) // common))
    return ways


@compiled
def _perm(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError("math.perm needs numbers of 0 or more")
    ways = int(k <= n)
    for taken in range(k * ways):
        ways = _product(ways, n - taken)
    return ways


overload(math.comb, strict=False)(lambda n, k: _comb if is_whole(n) and is_whole(k) else None)
overload(math.perm, strict=False)(lambda n, k: _perm if is_whole(n) and is_whole(k) else None)
overload(math.factorial, strict=False)(lambda n: (lambda n: _perm(n, n)) if is_whole(n) else None)

# The globals that desugared code needs.
RUNTIME = {
    f"_cardsim_{function.__name__}": function
    for function in (
        *(check_assigned, identity, unwrap, truth, enum_member, iterable, narrowed, index_of, sorted_by, argsort, dot),
        *(sort_key, in_any_order, widened, as_tuple, rounding_error, compensated, np.int64, np.float64, np.bool_),
    )
}
