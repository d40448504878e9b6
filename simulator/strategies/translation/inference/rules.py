"""The typing rules: which operands each operation on the allowlist may have, and the types of its result."""

import enum
import operator
from collections.abc import Iterator
from types import NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.protocols import StructSequence
from simulator.jit.structs import present
from simulator.kernel.bits import Members
from simulator.strategies.translation import allowlist, numerics, runtime
from simulator.strategies.translation.inference import array_rules, number_rules
from simulator.strategies.translation.inference import python_types as py
from simulator.strategies.translation.inference.number_rules import guards_for_comparison, has_array
from simulator.strategies.translation.inference.operation import SEQUENCES, Operation, Rule, place_of
from simulator.strategies.translation.inference.python_types import Container, PyTypes, Unsupported, containers


def rule_for(op: Operation) -> Rule | None:
    """Return the rule for an instruction, or None if its operation is not on the allowlist for such operands."""
    name = op.name
    on_array = any(map(has_array, op.operands[:1] if op.method else op.operands))
    if op.instruction.starred:  # guards see only the operands that are written out
        return None
    if isinstance(name, types.NumberClass):
        return _convert
    if isinstance(name, types.ExceptionClass):
        return lambda op: None
    if (name in allowlist.ELEMENTWISE and on_array) or (name in allowlist.ON_ARRAYS and (on_array or not op.method)):
        return array_rules.on_arrays
    if op.method:
        return _method
    if op.instruction.keywords and name is not enumerate:
        return None
    if name in allowlist.COMPARISONS:
        return _compare
    if name in allowlist.ON_NUMBERS:
        return _on_numbers if all(each - {NoneType} <= py.NUMBERS for each in op.operands) else _on_sequences
    return _RULES.get(name)


# Numbers.


def _on_numbers(op: Operation) -> None:
    operands = [each - {NoneType} for each in op.operands]
    classes = number_rules.classes_of_result(op.name, operands)
    if op.name is operator.pow and isinstance(present(op.result_nb_type), types.Float) and classes:
        classes.add(float)  # of a whole number to a negative power
    op.result |= {op.new_tuple([classes] * 2)} if op.name is divmod else classes
    nb_types = [op.nb_type_of(place) for place in range(len(operands))]
    op.guard(number_rules.guards_for_numbers(op.name, operands, nb_types, classes, op.result_nb_type))


def _convert(op: Operation) -> None:
    op.require_scalars(0, py.NUMBERS)
    op.result.add(py.numpy_class(op.name.instance_type))


def _compare(op: Operation) -> None:
    for one in op.operands[0]:
        for other in op.operands[1]:
            are_numpys = [isinstance(each, type) and issubclass(each, np.generic) for each in (one, other)]
            op.result.add(np.bool_ if any(are_numpys) else bool)
    op.result |= py.BOOLS if any(map(containers, op.operands)) else set()
    op.refuse_read_only_form()
    op.guard(guards_for_comparison(op.operands[0], op.operands[1], op.name in allowlist.ORDERINGS))


def _rounding_error(op: Operation) -> None:
    total, item, _ = op.operands
    is_float = op.nb_type_of(2) == types.float64
    op.result.add(float if is_float else py.Zero)
    if is_float:
        compensates = op.inferred.compensates[place_of(op.function.function, op.instruction)]
        if total | item <= {float, py.Zero}:
            compensates.add(True)
        else:
            compensates.add(False if item <= {np.float64, np.float32, np.int64} else None)


# Containers.


def _copy(op: Operation) -> None:
    op.result.update(*op.operands)


def _first_operand(op: Operation) -> None:
    op.result |= op.operands[0]


def _giving(cls: type) -> Rule:
    return lambda op: op.result.add(cls)


def _truth(op: Operation) -> None:
    op.result.add(bool)
    for each in containers(op.operands[0]) if op.operands else ():
        if each.cls is np.ndarray or each.cls is Iterator or isinstance(op.nb_type_of(0), types.Array):
            raise Unsupported(f"it tests the truth of {py.name_of(each)}", "Test its len(), or use .any()")
    if any(isinstance(each, enum.EnumType) for operand in op.operands for each in operand):
        raise Unsupported("it tests the truth of an enum's member", "Compare it")


def _identity(op: Operation) -> None:
    op.result.add(bool)
    py_types = op.operands[0] | op.operands[1]
    are_bools = py_types <= {bool} and op.nb_type_of(0) == op.nb_type_of(1) == types.boolean
    if not (types.none in op.nb_types or are_bools or all(isinstance(each, enum.EnumType) for each in py_types)):
        raise Unsupported("`is` asks whether two values are one object", "Write ==")


def _on_sequences(op: Operation) -> None:
    name, everything = op.name, set().union(*op.operands)
    if everything <= {str} and name is operator.add:
        return op.result.add(str)
    op.refuse_read_only_form()
    place = 0 if containers(op.operands[0]) else len(op.operands) - 1
    if name in allowlist.SET_OPERATORS:
        owners, added = op.owners(set), op.owners(set, place=1)
        py.check_fit(op.operands[1], op.nb_type_of(0))
    elif name is operator.add:
        owners, added = op.owners(list, tuple), op.owners(list, tuple, place=1)
        if len({each.is_tuple for each in owners + added}) > 1:
            raise Unsupported("it joins a list and a tuple", "Make both lists")
    elif name is operator.mul:
        owners, added = op.owners(list, place=place), []
        op.require_scalars(1 - place, py.INDEXES)
    else:
        raise op.refuse(min(everything - py.NUMBERS - {NoneType}, key=py.name_of))
    items = set().union(*(each.contents for each in added))
    for each in owners:
        if each.is_tuple:
            if each.fields is None or any(other.fields is None for other in added):
                raise op.refuse(each)
            op.result |= {op.new_tuple([*each.fields, *(other.fields or ())]) for other in added}
        elif op.instruction.is_in_place and place == 0:
            if each.stands_for_tuple:
                raise Unsupported("a tuple from a comprehension would be changed in place", "Make it a list")
            each.items |= items
            op.result.add(each)
        else:
            op.give(each.cls, each.contents | items, stands_for_tuple=each.stands_for_tuple)
    return None


def _build_sequence(cls: type) -> Rule:
    return lambda op: op.result.add(op.new_tuple(op.operands, cls))


def _build_set(op: Operation) -> None:
    _check_keys(op, op.give(set, set().union(*op.operands)).items)


def _build_map(op: Operation) -> None:
    made = op.give(dict, set().union(*op.operands[1::2]))
    made.keys.update(*op.operands[::2])
    _check_keys(op, made.keys)


def _check_keys(op: Operation, keys: PyTypes) -> None:
    for py_type in py.leaves(keys) - py.WHOLE - {str}:
        raise Unsupported(f"a key of a dict, or a member of a set, is a {py.name_of(py_type)}", "Use whole numbers")


def _collect(cls: type) -> Rule:
    def rule(op: Operation) -> None:
        made = op.give(cls, op.items(0, in_order=cls is not set) if op.operands else set())
        _check_keys(op, made.items if cls is set else set())

    return rule


def _empty_dict(op: Operation) -> None:
    if op.operands:
        raise Unsupported("dict() compiles only without arguments", "Write a comprehension")
    op.give(dict)


def _range(op: Operation) -> None:
    op.give(range, {int})
    for place in range(len(op.operands)):
        op.require_scalars(place, py.INDEXES)


def _slice(op: Operation) -> None:
    op.result.add(slice)
    for place in range(len(op.operands)):
        op.require_scalars(place, py.INDEXES)


def _iterate(op: Operation) -> None:
    op.give(Iterator, op.items(0))


def _next(op: Operation) -> None:
    op.result.update(*(each.items for each in op.owners(Iterator)))


def _zip(op: Operation) -> None:
    op.give(Iterator, {op.new_tuple([op.items(place) for place in range(len(op.operands))])})


def _enumerate(op: Operation) -> None:
    op.give(Iterator, {op.new_tuple([{int}, op.items(0)])})


def _unpack(op: Operation) -> None:
    for each in op.operands[0]:
        if isinstance(each, Container) and each.is_tuple:
            op.result.add(each)
    if any(not (isinstance(each, Container) and each.is_tuple) for each in op.operands[0] - {NoneType}):
        op.result.add(op.new_tuple([op.items(0)] * len(op.result_nb_type)))


def _in_any_order(op: Operation) -> None:
    sets = [each for each in containers(op.operands[0]) if each.cls is set]
    op.result |= op.operands[0] - set(sets)
    for each in sets:
        op.give(frozenset, each.items)


def _as_tuple(op: Operation) -> None:
    op.give(list, op.items(0), stands_for_tuple=True)


def _length(op: Operation) -> None:
    op.result.add(int)
    for each in op.operands[0] - {NoneType, str}:
        if each in py.BIT_SETS - {Members} or getattr(each, "cls", None) is Iterator:
            raise op.refuse(each)
    if str not in op.operands[0]:
        op.items(0, in_order=False)


def _contains(op: Operation) -> None:
    op.result.add(bool)
    if op.operands[0] | op.operands[1] <= {str}:
        return
    _check_search(op, op.items(0, in_order=False))
    for each in containers(op.operands[0]):
        if each.cls in (enum.EnumType, Iterator):
            raise op.refuse(each)
        if each.cls is range:
            op.require_scalars(1, py.WHOLE)


def _check_search(op: Operation, among: PyTypes) -> None:
    """Check that the second operand is looked for, among the items of the first, as Python does it."""
    guards_for_comparison(among, op.operands[1], is_ordering=False, is_nested=True)
    owner = op.nb_type_of(0)
    if isinstance(owner, types.DictType | types.Set):
        py.check_fit(op.operands[1], owner.key_type if isinstance(owner, types.DictType) else owner.dtype)
    if any(each.cls is list for each in containers(among)) and not isinstance(owner, types.List):
        raise Unsupported("it searches a global list of lists", "Make its rows tuples")
    if containers(among) and isinstance(owner, types.Array):
        raise Unsupported("it searches a long global list for a row", "Use a dict")


def _index_of(op: Operation) -> None:
    op.result.add(int)
    op.owners(*SEQUENCES)
    _check_search(op, op.items(0))


def _least_or_greatest(op: Operation) -> None:
    candidates = set().union(*op.operands) if len(op.operands) > 1 else _whole_items(op)
    op.result |= candidates
    if len(op.operands) > 1:
        op.refuse_read_only_form()
    guards_for_comparison(candidates, candidates, is_ordering=True, is_nested=True)


def _whole_items(op: Operation) -> PyTypes:
    """Return the integer items given to a built-in that was not desugared, since the source is lost."""
    items = op.items(0, in_order=False)
    for py_type in items - py.WHOLE:
        raise op.refuse(py_type)
    return items


def _sort_key(op: Operation) -> None:
    op.result |= op.operands[0]
    op.refuse_read_only_form()
    guards_for_comparison(op.operands[0], op.operands[0], is_ordering=True, is_nested=True)


def _argsort(op: Operation) -> None:
    op.give(np.ndarray, {np.int64}, dimensions=1)
    for py_type in op.items(0) - py.NUMBERS:
        raise op.refuse(py_type)


def _get_item(op: Operation) -> None:
    if len(op.operands) == 1:  # the index is only known as a constant
        op.operands.append({slice if isinstance(op.instruction.detail, slice) else int})
        op.nb_types.append(types.int64)
    index = op.instruction.detail
    index = getattr(op.nb_types[1], "literal_value", None) if index is None else index
    for each in op.owners(*SEQUENCES, dict, np.ndarray):
        if each.cls is np.ndarray:
            array_rules.check_array_index(op, each)
            dimensions = getattr(present(op.result_nb_type), "ndim", 0)
            op.result |= {op.view_of(each, dimensions)} if dimensions else each.items
        elif each.cls is dict:
            op.result |= (each.fields or [])[each.names.index(index)] if index in each.names else each.items
            _check_search(op, each.keys)
        elif each.is_tuple and each.fields is not None and isinstance(index, int | slice):
            if isinstance(index, slice):
                op.result.add(op.new_tuple(each.fields[index]))
            elif -len(each.fields) <= index < len(each.fields):
                op.result |= each.fields[index]
        elif op.operands[1] == {slice}:
            cls = tuple if each.is_tuple else list if issubclass(each.cls, StructSequence) else each.cls
            op.give(cls, each.contents, stands_for_tuple=each.stands_for_tuple)
        else:
            op.result |= each.contents
            op.require_scalars(1, py.INDEXES)


def _set_item(op: Operation) -> None:
    key, value = op.operands[1:]
    for each in op.owners(list, dict, np.ndarray, StructSequence):
        if filled := array_rules.array_being_filled(op, each):
            classes = (int if one is py.Zero or one in py.BIT_SETS else one for one in py.leaves(value))
            filled.items |= {np.dtype(cls).type for cls in classes}
        elif each.cls is np.ndarray:
            array_rules.check_array_index(op, each)
            array_rules.check_writable(op)
            array_rules.check_stored_in_array(op, value)
        elif each.cls is dict:
            _store(op, each, value, key)
        elif issubclass(each.cls, StructSequence):  # it converts what it is given
            op.require_scalars(2, py.INDEXES)
        elif key == {slice}:
            _store(op, each, op.items(2))
        else:
            op.require_scalars(1, py.INDEXES)
            _store(op, each, value)


def _store(op: Operation, owner: Container, items: PyTypes, keys: PyTypes | None = None) -> None:
    owner.items |= items
    owner.keys |= keys or set()
    _check_keys(op, owner.items if owner.cls is set else owner.keys)
    held = Container(owner.cls, items, keys or set())  # so that the line that is blamed is the one that stores
    py.check_fit({held}, op.nb_type_of(0))


def _delete_item(op: Operation) -> None:
    for each in op.owners(list, dict):
        if each.cls is dict:
            _check_search(op, each.keys)
        else:
            op.require_scalars(1, py.INDEXES | {slice})


def _method(op: Operation) -> None:
    if op.instruction.keywords:
        raise Unsupported(f"{op.name} does not compile with {op.instruction.keywords[0]}=")
    for each in op.owners(*allowlist.METHODS):
        cls = tuple if each.is_tuple else each.cls
        if op.name not in allowlist.METHODS[cls]:
            raise op.refuse(each)
        {dict: _dict_method, set: _set_method}.get(cls, _list_method)(op, each)
    if op.result_nb_type == types.none:
        op.result.add(NoneType)


def _list_method(op: Operation, owner: Container) -> None:
    if op.method in ("append", "insert", "extend"):
        _store(op, owner, op.items(1) if op.method == "extend" else op.operands[-1])
    elif op.method in ("index", "count", "remove"):
        op.result |= set() if op.method == "remove" else {int}
        _check_search(op, owner.contents)
    elif op.method == "pop":
        op.result |= owner.contents
    elif op.method == "copy":
        op.give(list, owner.contents)
    elif op.method == "sort":
        guards_for_comparison(owner.contents, owner.contents, is_ordering=True, is_nested=True)
    if op.method == "insert" or (op.method == "pop" and len(op.operands) > 1):
        op.require_scalars(1, py.INDEXES)
    if op.method in ("pop", "remove", "clear") and owner.fields:  # no item is certain to be there any more
        for held in owner.fields:
            held |= owner.contents


def _dict_method(op: Operation, owner: Container) -> None:
    if op.method in ("get", "pop", "setdefault"):
        default = op.operands[2] if len(op.operands) > 2 else {NoneType}
        op.result |= owner.items | default
        if op.method == "setdefault":
            _store(op, owner, default, op.operands[1])
        _check_search(op, owner.keys)
        if isinstance(op.nb_type_of(0), types.DictType):
            py.check_fit(default, op.nb_type_of(0).value_type)
    elif op.method == "copy":
        op.give(dict, owner.items).keys.update(owner.keys)
    elif op.method != "clear":
        pairs = {op.new_tuple([owner.keys, owner.items])}
        # A view of a dict can be measured, searched and run through, as a frozenset can, but not indexed.
        op.give(frozenset, {"keys": owner.keys, "values": owner.items, "items": pairs}[op.method])


def _set_method(op: Operation, owner: Container) -> None:
    if op.method in ("add", "update"):
        _store(op, owner, op.operands[1] if op.method == "add" else op.items(1, in_order=False))
    elif op.method in ("discard", "remove"):
        _check_search(op, owner.items)
    elif op.method != "clear":
        others = op.items(1, in_order=False) if len(op.operands) > 1 else set()
        py.check_fit(others, op.nb_type_of(0).dtype)
        if op.result_nb_type == types.boolean:
            op.result.add(bool)
        else:
            op.give(set, owner.items | others)


def _attribute(op: Operation) -> None:
    name = op.instruction.detail
    for each in op.operands[0] - {NoneType}:
        if name == "value" and each in (int, py.Zero):  # of a Rank, which compiled code holds as its number
            op.result.add(int)
        elif isinstance(each, Container) and name in each.names:
            op.result |= (each.fields or [])[each.names.index(name)]
        elif isinstance(each, Container) and each.cls is np.ndarray and name in allowlist.ARRAY_ATTRIBUTES:
            shape, transposed = op.new_tuple([{int}] * each.dimensions), op.view_of(each, each.dimensions)
            op.result |= {"shape": {shape}, "T": {transposed}, "dtype": set()}.get(name, {int})
        else:
            raise Unsupported(f".{name} of {py.name_of(each)} is not among the operations that compile")
    if isinstance(op.nb_type_of(0), types.EnumClass):
        op.result.add(op.nb_type_of(0).instance_class)


def _text(op: Operation) -> None:
    op.result.add(str)
    op.require_scalars(0, py.WHOLE - py.BOOLS | {str})
    if isinstance(op.nb_type_of(0), types.Float):
        raise op.refuse(float)


def _array_from_loop(op: Operation) -> None:
    op.give(np.ndarray, dimensions=op.result_nb_type.ndim, filled_through=op.instruction.target)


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
    "length_of_iterator": _giving(int),
    "array_from_loop": _array_from_loop,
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
    sorted: lambda op: op.give(list, _whole_items(op)),  # type: ignore[dict-item]
    list: _collect(list),
    set: _collect(set),
    dict: _empty_dict,
    str: _text,
    # What desugared code calls.
    runtime.check_assigned: _giving(bool),
    runtime.identity: _copy,
    runtime.unwrap: _copy,
    runtime.truth: _truth,
    runtime.enum_member: _giving(int),
    runtime.iterable: _copy,
    runtime.narrowed: lambda op: op.result.update(op.operands[2]),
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
