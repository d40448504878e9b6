"""The typing rules for NumPy's operations on the allowlist."""

import operator
from types import NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.structs import present
from simulator.strategies.translation import allowlist, guards, runtime
from simulator.strategies.translation.inference import number_rules
from simulator.strategies.translation.inference import python_types as py
from simulator.strategies.translation.inference.number_rules import has_array, title_of
from simulator.strategies.translation.inference.operation import Operation
from simulator.strategies.translation.inference.python_types import Container, PyTypes, Unsupported, containers


def on_arrays(op: Operation) -> None:
    """Infer the result of a NumPy operation by running it on examples, and check Numba's types against it."""
    name, keywords = op.name, op.instruction.keywords
    if unknown := set(keywords) - allowlist.ARRAY_KEYWORDS:
        raise Unsupported(f"{title_of(name)} does not compile with {min(unknown)}=")
    if isinstance(name, np.ufunc) and len(op.operands) != name.nin:
        raise Unsupported(f"{title_of(name)} does not compile with a place for its result")
    count = len(op.positional)
    function = {runtime.dot: np.dot}.get(name, name)
    if op.instruction.is_in_place and has_array(op.operands[0]):
        _check_in_place(op)
        function = getattr(operator, f"i{name.__name__.strip('_')}")

    def run(*given: Any) -> Any:
        first, *others = [each.copy() if isinstance(each, np.ndarray) else each for each in given[:count]] or [1]
        options = dict(zip(keywords, given[count:], strict=True))
        if name in allowlist.CONSTRUCTORS and "shape" in options:
            return function(**options)
        if op.method:
            return getattr(first, op.method)(*others, **options)
        return function(first, *others, **options)

    results = number_rules.results_of(name, run, [_examples(op, place) for place in range(len(op.operands))])
    classes: PyTypes = set()
    for result in results:
        py_types = _py_types_of_result(op, result)
        classes |= py.leaves(py_types) - {NoneType}
        op.result |= py_types
    if op.instruction.is_in_place or name in allowlist.VIEWS:
        for made in containers(op.result):
            made.bases |= {base for each in containers(op.operands[0]) for base in (each, *each.bases)}
    number_rules.check_dtypes(name, classes, op.nb_types, present(op.result_nb_type))
    _check_array_operation(op, classes)


def _examples(op: Operation, place: int) -> list[Any]:
    nb_type, keyword = op.nb_types[place], (("",) * len(op.positional) + op.instruction.keywords)[place]
    if isinstance(nb_type, types.NumberClass | types.DType):
        return [py.numpy_class(nb_type.dtype)]
    if isinstance(nb_type, types.Function | types.StringLiteral):
        return [nb_type.literal_value if isinstance(nb_type, types.Literal) else nb_type.typing_key]
    examples = py.examples_of(op.operands[place])
    if keyword == "axis" or (place == 1 and op.name in allowlist.SUMS):
        return [0 for _ in examples]
    if op.name is runtime.dot:  # the examples of two lists differ in length
        return [np.ones((1,) * np.ndim(each), np.asarray(each).dtype) for each in examples]
    if op.name in allowlist.ELEMENTWISE or op.name is np.append or op.name not in allowlist.CONSTRUCTORS:
        return [np.asarray(each)[:1] if isinstance(each, list) else each for each in examples]
    return examples


def _py_types_of_result(op: Operation, result: Any) -> PyTypes:
    if isinstance(result, tuple):
        return {op.new_tuple([_py_types_of_result(op, each) for each in result])}
    if not isinstance(result, np.ndarray):
        return {type(result)}
    if not result.ndim:  # np.where gives it for single numbers
        return {result.dtype.type}
    made = op.new(np.ndarray, dimensions=result.ndim)
    made.items.add(result.dtype.type)
    return {made}


def _check_in_place(op: Operation) -> None:
    check_writable(op)
    memory = [{base for each in containers(side) for base in (each, *each.bases)} for side in op.operands]
    if memory[0] & memory[1]:
        raise Unsupported("an array is changed by a part of itself", "Add .copy() on the right")


def check_writable(op: Operation) -> None:
    """Refuse a change of an array that is global, or whose dtype varies."""
    nb_type = op.nb_type_of(0)
    if not getattr(nb_type, "mutable", False):
        raise Unsupported("compiled code cannot change a global", "Keep what changes in view.memory")
    for each in op.owners(np.ndarray):
        if len(each.items) > 1:
            raise Unsupported("an array that is changed may hold whole numbers or floats", "Give it dtype=float")


def _check_array_operation(op: Operation, classes: PyTypes) -> None:
    name, first, given = op.name, op.nb_type_of(0), [py.leaves(each) for each in op.operands]
    others = [op.nb_type_of(place) for place in range(1, len(given))]
    if name in allowlist.MEANS or (name in allowlist.SUMS and classes & py.FLOATS):
        is_known = isinstance(first, types.Array) and guards.can_sum_in_order(first, others)
        if name in allowlist.MEANS and (others or np.float32 in classes):
            raise Unsupported("only the mean of a whole array of ints or floats compiles", "Divide the sum")
        if not is_known or (first.ndim > 1 and op.has_transpose()):
            raise Unsupported("NumPy's order of adding depends on how this lies in memory", "Sum one row at a time")
    if name in (np.ravel, ".ravel") and getattr(first, "layout", "C") != "C":
        raise Unsupported("NumPy's ravel may share memory where Numba's makes a copy", "Write .flatten()")
    if name == ".fill":
        check_writable(op)
    if name in (np.unique, np.searchsorted) and set().union(*given) & py.FLOATS:
        raise Unsupported(f"{title_of(name)} compiles only for whole numbers")
    if name is np.arange and classes & py.FLOATS and set().union(*given) & py.FLOATS:
        raise Unsupported("np.arange rounds its steps otherwise", "Multiply a range of whole numbers")
    if name is operator.pow and not classes & py.FLOATS and has_array(op.operands[1]):
        raise Unsupported("whole numbers are raised to an array of powers", "Make the base a float")
    if name in allowlist.COMPARISONS and np.float32 in given[0] | given[1] and (given[0] | given[1]) & {int, float}:
        op.guard([number_rules.FITS_SINGLE])
    if name in (operator.add, operator.sub, operator.invert) and classes & py.BOOLS and len(classes) > 1:
        raise Unsupported("an array may hold truth values or numbers", "Give it dtype=int")


def check_array_index(op: Operation, array: Container) -> None:
    """Refuse an index other than integers, slices, or one vector of integers or truth values."""
    for index in op.operands[1] - {NoneType}:
        if isinstance(index, Container) and index.cls is np.ndarray:
            is_known = index.dimensions == 1 and index.items <= py.WHOLE and len(index.items) == 1
        elif isinstance(index, Container):
            is_known = index.is_tuple and index.contents <= py.WHOLE - py.BOOLS | {slice, NoneType}
        else:
            is_known = index in py.WHOLE - py.BOOLS | {slice}
        if not is_known:
            raise Unsupported(f"an array is indexed by {py.name_of(index)}", "Index it by whole numbers and slices")


def array_being_filled(op: Operation, array: Container) -> Container | None:
    """Return the array of a comprehension, if this store is Numba's own into it or into one of its rows."""
    name = op.instruction.operands[0]
    rows = (each for each in op.function.instructions if each.target == name and each.operation is operator.getitem)
    names = {name, *(each.operands[0] for each in rows)}
    return next((each for each in (array, *array.bases) if each.filled_through in names), None)


def check_stored_in_array(op: Operation, value: PyTypes) -> None:
    """Refuse a value that Numba would store in the array otherwise than NumPy does."""
    held = py.numpy_class(op.nb_type_of(0).dtype)
    for py_type in py.leaves(value) - py.NUMBERS - {NoneType}:
        raise op.refuse(py_type)
    if NoneType in value and held in py.FLOATS and op.nb_types[2] == types.none:
        raise op.refuse(NoneType)
    for nb_type in guards.numbers_in(op.nb_types[2]) if containers(value) else ():
        if not np.can_cast(py.numpy_class(nb_type), held) and held not in py.FLOATS:
            cause = f"{nb_type} values are stored in an array of {held.__name__}"
            raise Unsupported(cause, "Give the arrays one dtype")
