"""The typing rules for numbers: whether an operation gives in Numba's types what it gives in Python's.

Python and NumPy are asked, by running the operation on an example of each type.
"""

import dataclasses
import enum
import itertools
import operator
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.protocols import OrderedStruct
from simulator.jit.typed_ir import RESULT, Bounds
from simulator.strategies.translation import allowlist, guards
from simulator.strategies.translation.inference import python_types as py
from simulator.strategies.translation.inference.python_types import Container, PyTypes, Unsupported, containers

AS_DOUBLES = "Turn it into a float with float(), or the array with .astype(float)"
_WRAPS = "a NumPy number of few bits would wrap around. Turn it into an int with int(), or the array with .astype(int)"
_SINGLE = f"a float32 is compared with a number that NumPy rounds to float32 first. {AS_DOUBLES}"
FITS_SINGLE = Bounds(-np.inf, np.inf, _SINGLE, needs_single_precision=True)


def title_of(operation: Any) -> str:
    """Return what a message calls an operation."""
    name = getattr(operation, "__name__", None) or str(operation)
    module = str(getattr(operation, "__module__", "numpy" if isinstance(operation, np.ufunc) else ""))
    prefix = {"numpy": "np.", "math": "math.", "_operator": "the operator "}.get(module.split(".")[0], "")
    return prefix + name.strip("_")


def results_of(operation: Any, function: Callable[..., Any], examples: Sequence[Sequence[Any]]) -> list[Any]:
    """Return what `function` gives for each choice of examples, or raise Unsupported if it does not take one."""
    results = []
    for given in itertools.product(*examples):
        try:
            with warnings.catch_warnings(action="ignore"):
                results.append(function(*given))
        except ZeroDivisionError:  # math.log(1, 1)
            results.append(1.0)
        except Exception:
            classes = " and ".join(py.name_of(type(each)) for each in given)
            raise Unsupported(f"Python does not take {classes} for {title_of(operation)}") from None
    return results


def classes_of_result(operation: Any, operands: Sequence[PyTypes]) -> PyTypes:
    """Return the classes that an operation on single numbers may give. Of divmod, those of its two parts."""
    if operation is operator.add and all(each == {py.Zero} for each in operands):
        return {py.Zero}
    results = results_of(operation, operation, [py.examples_of(each) for each in operands])
    classes = {type(each[0] if isinstance(each, tuple) else each) for each in results}
    if operation is operator.add and all(py.Zero in each for each in operands):  # 0 + 0 is no reason to expect an int
        others = [operands[0] - {py.Zero}, operands[1]], [operands[0], operands[1] - {py.Zero}]
        return {py.Zero}.union(*(classes_of_result(operation, each) for each in others))
    return classes


def guards_for_numbers(
    operation: Any, operands: Sequence[PyTypes], nb_types: Sequence[Any], classes: PyTypes, result: Any
) -> list[Bounds]:
    """Return the guards that operands of these types call for, or raise Unsupported if none would do."""
    if np.bool_ in classes and operation in allowlist.ARITHMETIC - {operator.mul}:
        cause = "NumPy adds two of its truth values as `or`, so that True + True is True"
        raise Unsupported(cause, "Put each in int()")
    if operation is operator.invert and (
        bool in operands[0] or (np.bool_ in operands[0] and nb_types[0] != types.boolean)
    ):
        raise Unsupported("~True is -2 in Python", "Write `not`")
    if operation is round and len(operands) == 2 and (nb_types[0] != types.float64 or np.float32 in operands[0]):
        raise Unsupported("only a float is rounded to digits as Python does it", AS_DOUBLES)
    is_single = classes == {np.float32} and set(nb_types) <= {types.float32, types.boolean} and result == types.float32
    if np.float32 in classes and (not is_single or operation is operator.pow):
        raise Unsupported("NumPy would work this out in float32, and Numba in float64", AS_DOUBLES)
    if not classes <= py.NUMBERS:
        raise Unsupported(f"NumPy would work this out in {py.name_of(min(classes - py.NUMBERS, key=str))}", AS_DOUBLES)
    bounds = [Bounds(np.iinfo(each).min, np.iinfo(each).max, _WRAPS) for each in sorted(classes & py.NARROW, key=str)]
    is_held_as_float = operation in allowlist.ARITHMETIC and any(isinstance(each, types.Float) for each in nb_types)
    if is_held_as_float and all(each & py.WHOLE - {py.Zero} - py.BOOLS for each in operands):
        bounds.append(guards.EXACT)  # Python may be working on whole numbers here, and so without rounding
    return [*bounds, *(replace(each, position=RESULT) for each in bounds)]


def guards_for_comparison(left: PyTypes, right: PyTypes, is_ordering: bool, is_nested: bool = False) -> list[Bounds]:
    """Return the guards with which Numba compares these as Python does, or raise Unsupported."""
    bounds = []
    for one, other in itertools.product(left - {NoneType}, right - {NoneType}):
        if isinstance(one, Container) and isinstance(other, Container):
            _check_containers_compare(one, other, is_ordering)
        elif one in py.NUMBERS and other in py.NUMBERS:
            if np.float32 in (one, other) and {one, other} & {float, int}:
                if is_nested:
                    raise Unsupported(*_SINGLE.split(". "))
                bounds = [FITS_SINGLE]
        elif one is not other or not (one is str or (isinstance(one, enum.EnumType) and not is_ordering)):
            raise Unsupported(f"it compares {py.name_of(one)} with {py.name_of(other)}", "Compare values of one type")
    return bounds


def _check_containers_compare(one: Container, other: Container, is_ordering: bool) -> None:
    if one.cls is other.cls and issubclass(one.cls, OrderedStruct):
        is_known = True
    elif dataclasses.is_dataclass(one.cls) and one.cls is other.cls:
        options: Any = vars(one.cls).get("__dataclass_params__")
        is_known = options and (options.order if is_ordering else options.eq)
        is_known = is_known and all(each.compare for each in dataclasses.fields(one.cls))
    elif one.cls is other.cls is list:
        is_known = not py.leaves({one, other}) & py.FLOATS
    else:
        is_known = (one.is_tuple and other.is_tuple) or one.cls is other.cls is set
    if not is_known:
        cause = f"it compares {py.name_of(one)} with {py.name_of(other)}"
        raise Unsupported(cause, "Compare numbers, or tuples of them")
    if one.fields is None or other.fields is None or one.cls is list:
        guards_for_comparison(one.contents, other.contents, is_ordering, is_nested=True)
    else:
        for pair in zip(one.fields, other.fields, strict=False):
            guards_for_comparison(*pair, is_ordering, is_nested=True)


def check_dtypes(operation: Any, classes: PyTypes, nb_types: Sequence[Any], result: Any) -> None:
    """Refuse a NumPy operation unless Numba works in NumPy's dtype. `classes` are those in NumPy's result."""
    for nb_type in guards.numbers_in(result):
        held = py.numpy_class(nb_type)
        expected: PyTypes = {np.dtype(each).type for each in classes}
        if held is np.float64 and held in expected:
            expected -= {np.int64}  # whole numbers that a variable holds as floats
        is_wider = held in py.NARROW and expected == {np.int64}  # a view's count, which Python shows as an int
        if expected - {held} and not (is_wider and (operation in allowlist.CONSTRUCTORS or result == nb_type)):
            names = " or ".join(sorted(each.__name__ for each in expected))
            raise Unsupported(
                f"NumPy works out {title_of(operation)} in {names}, and Numba in {held.__name__}",
                "Give the arrays one dtype, int or float",
            )
        computes = operation in allowlist.ELEMENTWISE or operation in (np.add, np.subtract, np.multiply, np.divide)
        given = {number for each in nb_types for number in guards.numbers_in(each)}
        if computes and held in py.NARROW | {np.float32} and given - {nb_type, types.boolean}:
            raise Unsupported(f"NumPy works this out in {held.__name__}", "Give the arrays the dtype int or float")


def has_array(py_types: PyTypes) -> bool:
    """Return whether a value of these types may be an array."""
    return any(each.cls is np.ndarray for each in containers(py_types))
