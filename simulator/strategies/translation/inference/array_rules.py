"""The rules for NumPy's operations on the allowlist: which operands they may have, and what they give."""

import operator
from types import NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.structs import present
from simulator.strategies.translation import allowlist, guards, runtime
from simulator.strategies.translation.inference import number_rules
from simulator.strategies.translation.inference.number_rules import has_array, title_of
from simulator.strategies.translation.inference.operation import Operation
from simulator.strategies.translation.inference.python_types import (
    BOOLS,
    FLOATS,
    NUMBERS,
    WHOLE,
    Container,
    Origins,
    Unknown,
    containers,
    examples_of,
    leaves,
    name_of,
    numpy_class,
)


def on_arrays(step: Operation) -> None:
    name, keywords = step.name, step.instruction.keywords
    if unknown := set(keywords) - allowlist.ARRAY_KEYWORDS:
        raise Unknown(f"{title_of(name)} does not compile with {min(unknown)}=")
    if isinstance(name, np.ufunc) and len(step.operands) != name.nin:
        raise Unknown(f"{title_of(name)} does not compile with a place for its result")
    count = len(step.positional)
    function = {runtime.dot: np.dot}.get(name, name)
    if step.instruction.is_in_place and has_array(step.operands[0]):
        _check_in_place(step)
        function = getattr(operator, f"i{name.__name__.strip('_')}")

    def run(*given: Any) -> Any:
        first, *others = [each.copy() if isinstance(each, np.ndarray) else each for each in given[:count]] or [1]
        options = dict(zip(keywords, given[count:], strict=True))
        if name in allowlist.CONSTRUCTORS and "shape" in options:
            return function(**options)
        if step.method:
            return getattr(first, step.method)(*others, **options)
        return function(first, *others, **options)

    results = number_rules.results_of(name, run, [_examples(step, place) for place in range(len(step.operands))])
    classes: Origins = set()
    for result in results:
        origins = _origins_of_result(step, result)
        classes |= leaves(origins) - {NoneType}
        step.result |= origins
    if step.instruction.is_in_place or name in allowlist.VIEWS:
        for made in containers(step.result):
            made.bases |= {base for each in containers(step.operands[0]) for base in (each, *each.bases)}
    number_rules.check_dtypes(name, classes, step.kinds, present(step.result_kind))
    _check_array_operation(step, classes)


def _examples(step: Operation, place: int) -> list[Any]:
    kind, keyword = step.kinds[place], (("",) * len(step.positional) + step.instruction.keywords)[place]
    if isinstance(kind, types.NumberClass | types.DType):
        return [numpy_class(kind.dtype)]
    if isinstance(kind, types.Function | types.StringLiteral):
        return [kind.literal_value if isinstance(kind, types.Literal) else kind.typing_key]
    examples = examples_of(step.operands[place])
    if keyword == "axis" or (place == 1 and step.name in allowlist.SUMS):
        return [0 for _ in examples]
    if step.name is runtime.dot:  # the examples of two lists differ in length
        return [np.ones((1,) * np.ndim(each), np.asarray(each).dtype) for each in examples]
    if step.name in allowlist.ELEMENTWISE or step.name is np.append or step.name not in allowlist.CONSTRUCTORS:
        return [np.asarray(each)[:1] if isinstance(each, list) else each for each in examples]
    return examples


def _origins_of_result(step: Operation, result: Any) -> Origins:
    if isinstance(result, tuple):
        return {step.new_tuple([_origins_of_result(step, each) for each in result])}
    if not isinstance(result, np.ndarray):
        return {type(result)}
    if not result.ndim:  # np.where gives it for single numbers
        return {result.dtype.type}
    made = step.new(np.ndarray, dimensions=result.ndim)
    made.items.add(result.dtype.type)
    return {made}


def _check_in_place(step: Operation) -> None:
    check_writable(step)
    memory = [{base for each in containers(side) for base in (each, *each.bases)} for side in step.operands]
    if memory[0] & memory[1]:
        raise Unknown("an array is changed by a part of itself", "Add .copy() on the right")


def check_writable(step: Operation) -> None:
    kind = step.kind_of(0)
    if not getattr(kind, "mutable", False):
        raise Unknown("compiled code cannot change a global", "Keep what changes in view.memory")
    for each in step.owners(np.ndarray):
        if len(each.items) > 1:
            raise Unknown("an array that is changed may hold whole numbers or floats", "Give it dtype=float")


def _check_array_operation(step: Operation, classes: Origins) -> None:
    name, first, given = step.name, step.kind_of(0), [leaves(each) for each in step.operands]
    others = [step.kind_of(place) for place in range(1, len(given))]
    if name in allowlist.MEANS or (name in allowlist.SUMS and classes & FLOATS):
        is_known = isinstance(first, types.Array) and guards.can_sum_in_order(first, others)
        if name in allowlist.MEANS and (others or np.float32 in classes):
            raise Unknown("only the mean of a whole array of ints or floats compiles", "Divide the sum")
        if not is_known or (first.ndim > 1 and step.has_transpose()):
            raise Unknown("NumPy's order of adding depends on how this lies in memory", "Sum one row at a time")
    if name == ".fill":
        check_writable(step)
    if name in (np.unique, np.searchsorted) and set().union(*given) & FLOATS:
        raise Unknown(f"{title_of(name)} compiles only for whole numbers")
    if name is np.arange and classes & FLOATS and set().union(*given) & FLOATS:
        raise Unknown("np.arange rounds its steps otherwise", "Multiply a range of whole numbers")
    if name is operator.pow and not classes & FLOATS and has_array(step.operands[1]):
        raise Unknown("whole numbers are raised to an array of powers", "Make the base a float")
    if name in allowlist.COMPARISONS and np.float32 in given[0] | given[1] and (given[0] | given[1]) & {int, float}:
        step.guard([number_rules.FITS_SINGLE])
    if name in (operator.add, operator.sub, operator.invert) and classes & BOOLS and len(classes) > 1:
        raise Unknown("an array may hold truth values or numbers", "Give it dtype=int")


def check_array_index(step: Operation, array: Container) -> None:
    for index in step.operands[1] - {NoneType}:
        if isinstance(index, Container) and index.kind is np.ndarray:
            is_known = index.dimensions == 1 and index.items <= WHOLE and len(index.items) == 1
        elif isinstance(index, Container):
            is_known = index.is_tuple and index.contents <= WHOLE - BOOLS | {slice, NoneType}
        else:
            is_known = index in WHOLE - BOOLS | {slice}
        if not is_known:
            raise Unknown(f"an array is indexed by {name_of(index)}", "Index it by whole numbers and slices")


def array_being_filled(step: Operation, array: Container) -> Container | None:
    """Return the array of a comprehension, if this store is Numba's own into it or into one of its rows."""
    name = step.instruction.operands[0]
    rows = (each for each in step.function.instructions if each.target == name and each.operation is operator.getitem)
    names = {name, *(each.operands[0] for each in rows)}
    return next((each for each in (array, *array.bases) if each.filled_through in names), None)


def check_stored_in_array(step: Operation, value: Origins) -> None:
    held = numpy_class(step.kind_of(0).dtype)
    for origin in leaves(value) - NUMBERS - {NoneType}:
        raise step.refuse(origin)
    if NoneType in value and held in FLOATS and step.kinds[2] == types.none:
        raise step.refuse(NoneType)
    for kind in guards.numbers_in(step.kinds[2]) if containers(value) else ():
        if not np.can_cast(numpy_class(kind), held) and held not in FLOATS:
            raise Unknown(f"{kind} values are stored in an array of {held.__name__}", "Give the arrays one dtype")
