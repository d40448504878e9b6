"""Compiled sums, rounding and checks that follow Python and NumPy to the last digit, where Numba's own do not."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from simulator.jit.compiling import ALLOCATING, OVERLOAD_OPTIONS, compiled
from simulator.jit.guards import GuardFailure

_BLOCK, _LANES = 128, 8  # NumPy adds a block of up to 128 numbers in 8 running sums
_POWERS_OF_TEN = np.array([float(10**digits) for digits in range(16)])

NOT_A_NUMBER = "a NaN is compared, and has no order. Look for 0 * inf or inf - inf"
_HALFWAY = "round() met a number that is halfway, or has too many digits. Compare the number as it is"


@register_jitable(_nrt=True)
def _block_sum(numbers: np.ndarray, start: int, end: int, total: Any) -> Any:
    if end - start >= _LANES:
        a, b, c, d = numbers[start], numbers[start + 1], numbers[start + 2], numbers[start + 3]
        e, f, g, h = numbers[start + 4], numbers[start + 5], numbers[start + 6], numbers[start + 7]
        start += _LANES
        while start + _LANES <= end:
            a, b, c, d = a + numbers[start], b + numbers[start + 1], c + numbers[start + 2], d + numbers[start + 3]
            e, f, g, h = e + numbers[start + 4], f + numbers[start + 5], g + numbers[start + 6], h + numbers[start + 7]
            start += _LANES
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for place in range(start, end):
        total += numbers[place]
    return total


@register_jitable(_nrt=True)
def _pairwise_sum(numbers: np.ndarray) -> Any:
    """Return the sum in NumPy's order: halve the row until a part is one block. Stored code cannot recurse."""
    zero = numbers.dtype.type(0)
    if len(numbers) <= _BLOCK:
        return _block_sum(numbers, 0, len(numbers), zero)
    ends, left_sums, has_left = np.empty(64, np.int64), np.empty(64, numbers.dtype), 0
    start, depth = 0, 0
    ends[0] = len(numbers)
    while True:
        while ends[depth] - start > _BLOCK:
            ends[depth + 1] = start + (ends[depth] - start) // (2 * _LANES) * _LANES
            depth += 1
        total, start = _block_sum(numbers, start, ends[depth], zero), ends[depth]
        while has_left >> depth & 1:
            total = left_sums[depth] + total
            has_left ^= 1 << depth
            depth -= 1
        if depth == 0:
            return total
        left_sums[depth], ends[depth] = total, ends[depth - 1]
        has_left |= 1 << depth


def float_sum(numbers: Any, axis: Any = None) -> Any:
    """Return the sum of an array of floats in C order, or those along one axis of a matrix."""
    return np.sum(numbers, axis)


@overload(float_sum, **OVERLOAD_OPTIONS)
def _float_sum_by_shape(numbers: Any, axis: Any = None) -> Callable[..., Any]:
    def along(numbers: Any, axis: Any = None) -> Any:
        rows, columns = numbers.shape
        if not -2 <= axis < 2:
            raise ValueError("there is no such axis")
        sums = np.zeros(rows if axis & 1 else columns, numbers.dtype)
        if not axis & 1 and columns == 1:
            sums[0] = _pairwise_sum(numbers[:, 0])
            return sums
        for row in range(rows):
            if axis & 1:
                sums[row] = _pairwise_sum(numbers[row])
            else:
                for column in range(columns):
                    sums[column] += numbers[row, column]
        return sums

    if numbers.ndim == 1:
        return lambda numbers, axis=None: _pairwise_sum(numbers)
    return along if isinstance(axis, types.Integer) else lambda numbers, axis=None: _pairwise_sum(numbers.ravel())


def mean(numbers: Any) -> Any:
    """Return the mean of an array of doubles, or of whole numbers."""
    return np.mean(numbers)


@overload(mean, **OVERLOAD_OPTIONS)
def _mean_by_type(numbers: Any) -> Callable[..., Any]:
    if numbers.dtype == types.float64:
        return lambda numbers: float_sum(numbers) / numbers.size
    return lambda numbers: float_sum(numbers.astype(np.float64)) / numbers.size


@compiled
def round_to_digits(number: float, digits: int) -> float:
    """Return round(number, digits). Only at a half can the rounding of the product hide on which side it lies."""
    if not 0 <= digits < len(_POWERS_OF_TEN):
        raise GuardFailure(_HALFWAY)
    scaled = number * _POWERS_OF_TEN[digits]
    whole = np.rint(scaled)
    if not abs(scaled) < 2.0**51 or abs(scaled - whole) == 0.5:
        raise GuardFailure(_HALFWAY)
    return whole / _POWERS_OF_TEN[digits]


def rounding_error(total: Any, item: Any, new_total: Any) -> Any:
    """Return what `total + item` lost to rounding. From Python 3.12, `sum` adds these up too (Neumaier's method)."""
    return (total - new_total) + item if abs(total) >= abs(item) else (item - new_total) + total


@overload(rounding_error, **OVERLOAD_OPTIONS)
def _rounding_error_by_type(total: Any, item: Any, new_total: Any) -> Callable[..., Any]:
    return rounding_error if new_total == types.float64 else lambda total, item, new_total: 0


@compiled
def no_rounding_error(total: Any, item: Any, new_total: Any) -> float:
    """Stand for `rounding_error` where the items are NumPy's numbers, which `sum` adds plainly."""
    return 0.0


def compensated(total: Any, error: Any) -> Any:
    """Return a sum with its rounding errors added back."""
    return total + error if error and math.isfinite(error) else total


@overload(compensated, **OVERLOAD_OPTIONS)
def _compensated_by_type(total: Any, error: Any) -> Callable[..., Any]:
    return compensated if total == types.float64 else lambda total, error: total


@register_jitable(**ALLOCATING)
def check_no_nan(items: Any) -> None:
    """Stop if a list that is to be sorted holds a NaN."""
    for item in items:
        if item != item:
            raise GuardFailure(NOT_A_NUMBER)


def check_index_array(array: Any, indexes: Any, value: Any = None) -> None:
    """Raise as NumPy does if a mask or an array of indexes does not fit the array, which Numba does not test."""


@overload(check_index_array, **OVERLOAD_OPTIONS)
def _check_by_type(array: Any, indexes: Any, value: Any = None) -> Callable[..., None]:
    def check_mask(array: Any, indexes: Any, value: Any = None) -> None:
        if len(indexes) != len(array):
            raise IndexError("the mask has another length than the array")

    def check_indexes(array: Any, indexes: Any, value: Any = None) -> None:
        for each in indexes:
            if not -len(array) <= each < len(array):
                raise IndexError("an index is out of bounds")

    return check_mask if indexes.dtype == types.boolean else check_indexes
