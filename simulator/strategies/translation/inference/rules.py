"""For each operation on the allowlist: which operands it may have, and from where the origins of its result come."""

import enum
import operator
from collections.abc import Iterator
from types import NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.structs import present
from simulator.kernel.bits import Members
from simulator.strategies.translation import allowlist, numerics, runtime
from simulator.strategies.translation.inference import number_rules
from simulator.strategies.translation.inference.array_rules import (
    array_being_filled,
    check_array_index,
    check_stored_in_array,
    check_writable,
    on_arrays,
)
from simulator.strategies.translation.inference.number_rules import guards_for_comparison, has_array
from simulator.strategies.translation.inference.operation import SEQUENCES, Operation, Rule, place_of
from simulator.strategies.translation.inference.python_types import (
    BIT_SETS,
    BOOLS,
    INDEXES,
    NUMBERS,
    WHOLE,
    Container,
    Origins,
    Unknown,
    Zero,
    check_fit,
    containers,
    leaves,
    name_of,
    numpy_class,
)


def rule_for(step: Operation) -> Rule | None:
    """Return the rule for an instruction, or None if its operation is not on the allowlist for such operands."""
    name = step.name
    on_array = any(map(has_array, step.operands[:1] if step.method else step.operands))
    if step.instruction.starred:  # guards see only the operands that are written out
        return None
    if isinstance(name, types.NumberClass):
        return _convert
    if isinstance(name, types.ExceptionClass):
        return lambda step: None
    if (name in allowlist.ELEMENTWISE and on_array) or (name in allowlist.ON_ARRAYS and (on_array or not step.method)):
        return on_arrays
    if step.method:
        return _method
    if step.instruction.keywords and name is not enumerate:
        return None
    if name in allowlist.COMPARISONS:
        return _compare
    if name in allowlist.ON_NUMBERS:
        return _on_numbers if all(each - {NoneType} <= NUMBERS for each in step.operands) else _on_sequences
    return _RULES.get(name) or _NUMBAS_OWN.get((getattr(name, "__module__", ""), getattr(name, "__name__", "")))


# Numbers.


def _on_numbers(step: Operation) -> None:
    operands = [each - {NoneType} for each in step.operands]
    classes = number_rules.classes_of_result(step.name, operands)
    if step.name is operator.pow and isinstance(present(step.result_kind), types.Float) and classes:
        classes.add(float)  # of a whole number to a negative power
    step.result |= {step.new_tuple([classes] * 2)} if step.name is divmod else classes
    kinds = [step.kind_of(place) for place in range(len(operands))]
    step.guard(number_rules.guards_for_numbers(step.name, operands, kinds, classes, step.result_kind))


def _convert(step: Operation) -> None:
    step.scalars(0, NUMBERS)
    step.result.add(numpy_class(step.name.instance_type))


def _compare(step: Operation) -> None:
    for one in step.operands[0]:
        for other in step.operands[1]:
            are_numpys = [isinstance(each, type) and issubclass(each, np.generic) for each in (one, other)]
            step.result.add(np.bool_ if any(are_numpys) else bool)
    step.result |= BOOLS if any(map(containers, step.operands)) else set()
    step.require_own_form()
    step.guard(guards_for_comparison(step.operands[0], step.operands[1], step.name in allowlist.ORDERINGS))


def _rounding_error(step: Operation) -> None:
    total, item, _ = step.operands
    is_float = step.kind_of(2) == types.float64
    step.result.add(float if is_float else Zero)
    if is_float:
        way = True if total | item <= {float, Zero} else False if item <= {np.float64, np.float32, np.int64} else None
        step.extras.compensates[place_of(step.function.function, step.instruction)].add(way)


# Containers.


def _copy(step: Operation) -> None:
    step.result.update(*step.operands)


def _first_operand(step: Operation) -> None:
    step.result |= step.operands[0]


def _giving(kind: type) -> Rule:
    return lambda step: step.result.add(kind)


def _truth(step: Operation) -> None:
    step.result.add(bool)
    for each in containers(step.operands[0]) if step.operands else ():
        if each.kind is np.ndarray or each.kind is Iterator or isinstance(step.kind_of(0), types.Array):
            raise Unknown(f"it tests the truth of {name_of(each)}", "Test its len(), or use .any()")
    if any(isinstance(each, enum.EnumType) for operand in step.operands for each in operand):
        raise Unknown("it tests the truth of an enum's member", "Compare it")


def _identity(step: Operation) -> None:
    step.result.add(bool)
    origins = step.operands[0] | step.operands[1]
    are_bools = origins <= {bool} and step.kind_of(0) == step.kind_of(1) == types.boolean
    if not (types.none in step.kinds or are_bools or all(isinstance(each, enum.EnumType) for each in origins)):
        raise Unknown("`is` asks whether two values are one object", "Write ==")


def _on_sequences(step: Operation) -> None:
    name, everything = step.name, set().union(*step.operands)
    if everything <= {str} and name is operator.add:
        return step.result.add(str)
    step.require_own_form()
    place = 0 if containers(step.operands[0]) else len(step.operands) - 1
    if name in allowlist.SET_OPERATORS:
        owners, added = step.owners(set), step.owners(set, place=1)
        check_fit(step.operands[1], step.kind_of(0))
    elif name is operator.add:
        owners, added = step.owners(list, tuple), step.owners(list, tuple, place=1)
        if len({each.is_tuple for each in owners + added}) > 1:
            raise Unknown("it joins a list and a tuple", "Make both lists")
    elif name is operator.mul:
        owners, added = step.owners(list, place=place), []
        step.scalars(1 - place, INDEXES)
    else:
        raise step.refuse(min(everything - NUMBERS - {NoneType}, key=name_of))
    items = set().union(*(each.contents for each in added))
    for each in owners:
        if each.is_tuple:
            if each.fields is None or any(other.fields is None for other in added):
                raise step.refuse(each)
            step.result |= {step.new_tuple([*each.fields, *(other.fields or ())]) for other in added}
        elif step.instruction.is_in_place and place == 0:
            if each.stands_for_tuple:
                raise Unknown("a tuple from a comprehension would be changed in place", "Make it a list")
            each.items |= items
            step.result.add(each)
        else:
            step.give(each.kind, each.contents | items, stands_for_tuple=each.stands_for_tuple)
    return None


def _build_sequence(kind: type) -> Rule:
    return lambda step: step.result.add(step.new_tuple(step.operands, kind))


def _build_set(step: Operation) -> None:
    _check_keys(step, step.give(set, set().union(*step.operands)).items)


def _build_map(step: Operation) -> None:
    made = step.give(dict, set().union(*step.operands[1::2]))
    made.keys.update(*step.operands[::2])
    _check_keys(step, made.keys)


def _check_keys(step: Operation, keys: Origins) -> None:
    for origin in leaves(keys) - WHOLE - {str}:
        raise Unknown(f"a key of a dict, or a member of a set, is a {name_of(origin)}", "Use whole numbers")


def _collect(kind: type) -> Rule:
    def rule(step: Operation) -> None:
        made = step.give(kind, step.items(0, in_order=kind is not set) if step.operands else set())
        _check_keys(step, made.items if kind is set else set())

    return rule


def _empty_dict(step: Operation) -> None:
    if step.operands:
        raise Unknown("dict() compiles only without arguments", "Write a comprehension")
    step.give(dict)


def _range(step: Operation) -> None:
    step.give(range, {int})
    for place in range(len(step.operands)):
        step.scalars(place, INDEXES)


def _slice(step: Operation) -> None:
    step.result.add(slice)
    for place in range(len(step.operands)):
        step.scalars(place, INDEXES)


def _iterate(step: Operation) -> None:
    step.give(Iterator, step.items(0))


def _next(step: Operation) -> None:
    step.result.update(*(each.items for each in step.owners(Iterator)))


def _zip(step: Operation) -> None:
    step.give(Iterator, {step.new_tuple([step.items(place) for place in range(len(step.operands))])})


def _enumerate(step: Operation) -> None:
    step.give(Iterator, {step.new_tuple([{int}, step.items(0)])})


def _unpack(step: Operation) -> None:
    for each in step.operands[0]:
        if isinstance(each, Container) and each.is_tuple:
            step.result.add(each)
    if any(not (isinstance(each, Container) and each.is_tuple) for each in step.operands[0] - {NoneType}):
        step.result.add(step.new_tuple([step.items(0)] * len(step.result_kind)))


def _in_any_order(step: Operation) -> None:
    sets = [each for each in containers(step.operands[0]) if each.kind is set]
    step.result |= step.operands[0] - set(sets)
    for each in sets:
        step.give(frozenset, each.items)


def _as_tuple(step: Operation) -> None:
    step.give(list, step.items(0), stands_for_tuple=True)


def _length(step: Operation) -> None:
    step.result.add(int)
    for each in step.operands[0] - {NoneType, str}:
        if each in BIT_SETS - {Members} or getattr(each, "kind", None) is Iterator:
            raise step.refuse(each)
    if str not in step.operands[0]:
        step.items(0, in_order=False)


def _contains(step: Operation) -> None:
    step.result.add(bool)
    if step.operands[0] | step.operands[1] <= {str}:
        return
    _check_search(step, step.items(0, in_order=False))
    for each in containers(step.operands[0]):
        if each.kind in (enum.EnumType, Iterator):
            raise step.refuse(each)
        if each.kind is range:
            step.scalars(1, WHOLE)


def _check_search(step: Operation, among: Origins) -> None:
    """Check that the second operand is looked for, among the items of the first, as Python does it."""
    guards_for_comparison(among, step.operands[1], is_ordering=False, is_nested=True)
    owner = step.kind_of(0)
    if isinstance(owner, types.DictType | types.Set):
        check_fit(step.operands[1], owner.key_type if isinstance(owner, types.DictType) else owner.dtype)
    if any(each.kind is list for each in containers(among)) and not isinstance(owner, types.List):
        raise Unknown("it searches a global list of lists", "Make its rows tuples")
    if containers(among) and isinstance(owner, types.Array):
        raise Unknown("it searches a long table for a row", "Use a dict")


def _index_of(step: Operation) -> None:
    step.result.add(int)
    step.owners(*SEQUENCES)
    _check_search(step, step.items(0))


def _least_or_greatest(step: Operation) -> None:
    candidates = set().union(*step.operands) if len(step.operands) > 1 else _whole_items(step)
    step.result |= candidates
    if len(step.operands) > 1:
        step.require_own_form()
    guards_for_comparison(candidates, candidates, is_ordering=True, is_nested=True)


def _whole_items(step: Operation) -> Origins:
    """Return the items for a function that is not rewritten, since the source is lost."""
    items = step.items(0, in_order=False)
    for origin in items - WHOLE:
        raise step.refuse(origin)
    return items


def _sort_key(step: Operation) -> None:
    step.result |= step.operands[0]
    step.require_own_form()
    guards_for_comparison(step.operands[0], step.operands[0], is_ordering=True, is_nested=True)


def _argsort(step: Operation) -> None:
    step.give(np.ndarray, {np.int64}, dimensions=1)
    for origin in step.items(0) - NUMBERS:
        raise step.refuse(origin)


def _get_item(step: Operation) -> None:
    if len(step.operands) == 1:  # the index is only known as a constant
        step.operands.append({slice if isinstance(step.instruction.detail, slice) else int})
        step.kinds.append(types.int64)
    index = step.instruction.detail
    index = getattr(step.kinds[1], "literal_value", None) if index is None else index
    for each in step.owners(*SEQUENCES, dict, np.ndarray):
        if each.kind is np.ndarray:
            check_array_index(step, each)
            dimensions = getattr(present(step.result_kind), "ndim", 0)
            step.result |= {step.view_of(each, dimensions)} if dimensions else each.items
        elif each.kind is dict:
            step.result |= (each.fields or [])[each.names.index(index)] if index in each.names else each.items
            _check_search(step, each.keys)
        elif each.is_tuple and each.fields is not None and isinstance(index, int | slice):
            if isinstance(index, slice):
                step.result.add(step.new_tuple(each.fields[index]))
            elif -len(each.fields) <= index < len(each.fields):
                step.result |= each.fields[index]
        elif step.operands[1] == {slice}:
            step.give(tuple if each.is_tuple else each.kind, each.contents, stands_for_tuple=each.stands_for_tuple)
        else:
            step.result |= each.contents
            step.scalars(1, INDEXES)


def _set_item(step: Operation) -> None:
    key, value = step.operands[1:]
    for each in step.owners(list, dict, np.ndarray):
        if filled := array_being_filled(step, each):
            filled.items |= {np.dtype(int if one is Zero or one in BIT_SETS else one).type for one in leaves(value)}
        elif each.kind is np.ndarray:
            check_array_index(step, each)
            check_writable(step)
            check_stored_in_array(step, value)
        elif each.kind is dict:
            _store(step, each, value, key)
        elif key == {slice}:
            _store(step, each, step.items(2))
        else:
            step.scalars(1, INDEXES)
            _store(step, each, value)


def _store(step: Operation, owner: Container, items: Origins, keys: Origins | None = None) -> None:
    owner.items |= items
    owner.keys |= keys or set()
    _check_keys(step, owner.items if owner.kind is set else owner.keys)
    held = Container(owner.kind, items, keys or set())  # so that the line that is blamed is the one that stores
    check_fit({held}, step.kind_of(0))


def _delete_item(step: Operation) -> None:
    for each in step.owners(list, dict):
        if each.kind is dict:
            _check_search(step, each.keys)
        else:
            step.scalars(1, INDEXES | {slice})


def _method(step: Operation) -> None:
    if step.instruction.keywords:
        raise Unknown(f"{step.name} does not compile with {step.instruction.keywords[0]}=")
    for each in step.owners(*allowlist.METHODS):
        kind = tuple if each.is_tuple else each.kind
        if step.name not in allowlist.METHODS[kind]:
            raise step.refuse(each)
        {dict: _dict_method, set: _set_method}.get(kind, _list_method)(step, each)
    if step.result_kind == types.none:
        step.result.add(NoneType)


def _list_method(step: Operation, owner: Container) -> None:
    if step.method in ("append", "insert", "extend"):
        _store(step, owner, step.items(1) if step.method == "extend" else step.operands[-1])
    elif step.method in ("index", "count", "remove"):
        step.result |= set() if step.method == "remove" else {int}
        _check_search(step, owner.contents)
    elif step.method == "pop":
        step.result |= owner.contents
    elif step.method == "copy":
        step.give(list, owner.contents)
    elif step.method == "sort":
        guards_for_comparison(owner.contents, owner.contents, is_ordering=True, is_nested=True)
    if step.method == "insert" or (step.method == "pop" and len(step.operands) > 1):
        step.scalars(1, INDEXES)
    if step.method in ("pop", "remove", "clear") and owner.fields:  # no item is certain to be there any more
        for held in owner.fields:
            held |= owner.contents


def _dict_method(step: Operation, owner: Container) -> None:
    if step.method in ("get", "pop", "setdefault"):
        default = step.operands[2] if len(step.operands) > 2 else {NoneType}
        step.result |= owner.items | default
        if step.method == "setdefault":
            _store(step, owner, default, step.operands[1])
        _check_search(step, owner.keys)
        if isinstance(step.kind_of(0), types.DictType):
            check_fit(default, step.kind_of(0).value_type)
    elif step.method == "copy":
        step.give(dict, owner.items).keys.update(owner.keys)
    elif step.method != "clear":
        pairs = {step.new_tuple([owner.keys, owner.items])}
        # A view of a dict can be measured, searched and run through, as a frozenset can, but not indexed.
        step.give(frozenset, {"keys": owner.keys, "values": owner.items, "items": pairs}[step.method])


def _set_method(step: Operation, owner: Container) -> None:
    if step.method in ("add", "update"):
        _store(step, owner, step.operands[1] if step.method == "add" else step.items(1, in_order=False))
    elif step.method in ("discard", "remove"):
        _check_search(step, owner.items)
    elif step.method != "clear":
        others = step.items(1, in_order=False) if len(step.operands) > 1 else set()
        check_fit(others, step.kind_of(0).dtype)
        if step.result_kind == types.boolean:
            step.result.add(bool)
        else:
            step.give(set, owner.items | others)


def _attribute(step: Operation) -> None:
    name = step.instruction.detail
    for each in step.operands[0] - {NoneType}:
        if name == "value" and each in (int, Zero):  # of a Rank, which compiled code holds as its number
            step.result.add(int)
        elif isinstance(each, Container) and name in each.names:
            step.result |= (each.fields or [])[each.names.index(name)]
        elif isinstance(each, Container) and each.kind is np.ndarray and name in allowlist.ARRAY_ATTRIBUTES:
            shape, transposed = step.new_tuple([{int}] * each.dimensions), step.view_of(each, each.dimensions)
            step.result |= {"shape": {shape}, "T": {transposed}, "dtype": set()}.get(name, {int})
        else:
            raise Unknown(f".{name} of {name_of(each)} is not among the operations that compile")
    if isinstance(step.kind_of(0), types.EnumClass):
        step.result.add(step.kind_of(0).instance_class)


def _text(step: Operation) -> None:
    step.result.add(str)
    step.scalars(0, WHOLE - BOOLS | {str})
    if isinstance(step.kind_of(0), types.Float):
        raise step.refuse(float)


def _array_from_loop(step: Operation) -> None:
    step.give(np.ndarray, dimensions=step.result_kind.ndim, filled_through=step.instruction.target)


_RULES: dict[Any, Rule] = {
    "copy": _copy,
    "attribute": _attribute,
    "build_tuple": _build_sequence(tuple),
    "build_list": _build_sequence(list),
    "build_set": _build_set,
    "build_map": _build_map,
    "getiter": _iterate,
    "iternext": _next,
    "pair_second": _giving(bool),
    "exhaust_iter": _unpack,
    operator.getitem: _get_item,
    operator.setitem: _set_item,
    operator.delitem: _delete_item,
    operator.contains: _contains,
    operator.is_: _identity,
    operator.is_not: _identity,
    operator.not_: _truth,
    bool: _truth,
    len: _length,
    range: _range,
    slice: _slice,
    iter: _iterate,
    next: _next,
    zip: _zip,
    enumerate: _enumerate,
    min: _least_or_greatest,
    max: _least_or_greatest,
    sorted: lambda step: step.give(list, _whole_items(step)),  # type: ignore[dict-item]
    list: _collect(list),
    set: _collect(set),
    dict: _empty_dict,
    str: _text,
    # What rewritten code calls.
    runtime.check_assigned: _giving(bool),
    runtime.identity: _copy,
    runtime.unwrap: _copy,
    runtime.truth: _truth,
    runtime.enum_member: _giving(int),
    runtime.iterable: _copy,
    runtime.narrowed: lambda step: step.result.update(step.operands[2]),
    runtime.index_of: _index_of,
    runtime.sorted_by: _first_operand,
    runtime.argsort: _argsort,
    runtime.widened: _copy,
    runtime.as_tuple: _as_tuple,
    runtime.sort_key: _sort_key,
    runtime.in_any_order: _in_any_order,
    numerics.rounding_error: _rounding_error,
    numerics.compensated: _first_operand,
}
# What Numba puts in place of np.array([... for ...]).
_NUMBAS_OWN: dict[tuple[str, str], Rule] = {
    ("numba.cpython.rangeobj", "length_of_iterator"): _giving(int),
    ("numba.core.inline_closurecall", "length_of_iterator"): _giving(int),
    ("numba.np.unsafe.ndarray", "empty_inferred"): _array_from_loop,
}
