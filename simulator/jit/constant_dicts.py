"""A dict that compiled code can read, and cannot change."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import typeof, types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    overload_method,
    register_model,
    type_callable,
    typeof_impl,
)

from simulator.jit.compiling import OVERLOAD_OPTIONS

_DENSE_KEYS = range(4096)
_PARTS = ("all_keys", "all_values", "places", "named")


@dataclass(frozen=True)
class ConstantDict:
    """A dict's keys and values, in forms that Numba can hold as constants."""

    all_keys: Any
    all_values: Any
    places: np.ndarray | None  # by key, if the keys are small whole numbers: its place, or -1
    named: tuple[Any, ...]  # if the keys are names: the values, each in its own type

    @classmethod
    def of(cls, keys: Sequence[Any], values: Sequence[Any], unified: Any) -> "ConstantDict":
        """Return the dict of these keys and values. `unified` holds the values in one type, where they have one."""
        if all(type(key) is int and key in _DENSE_KEYS for key in keys):
            places = np.full(max(keys) + 1, -1, np.int16)
            places[list(keys)] = range(len(keys))
            return cls(np.array(keys), unified, places, ())
        are_names = all(isinstance(key, str) for key in keys)
        are_numbers = all(isinstance(key, int | float) for key in keys)
        return cls(np.array(keys) if are_numbers else tuple(keys), unified, None, tuple(values) if are_names else ())


class _DictType(types.Type):
    def __init__(self, value: ConstantDict) -> None:
        self.parts = {name: typeof(getattr(value, name)) for name in _PARTS}
        self.names = value.all_keys if value.named else ()
        super().__init__(f"constant dict{(*self.parts.values(), *self.names)}")


typeof_impl.register(ConstantDict)(lambda value, context: _DictType(value))
register_model(_DictType)(lambda manager, nb_type: models.StructModel(manager, nb_type, list(nb_type.parts.items())))
for _part in _PARTS:
    make_attribute_wrapper(_DictType, _part, _part)


@lower_constant(_DictType)
def _constant(context: Any, builder: Any, nb_type: _DictType, value: ConstantDict) -> Any:
    parts = [context.get_constant_generic(builder, part, getattr(value, name)) for name, part in nb_type.parts.items()]
    return cgutils.pack_struct(builder, parts)


def _place(mapping: Any, key: Any) -> int:
    raise TypeError("Only compiled code reads a ConstantDict.")


@overload(_place, **OVERLOAD_OPTIONS)
def _find_place(mapping: _DictType, key: Any) -> Any:
    def look_up(mapping: Any, key: Any) -> int:
        return np.int64(mapping.places[key]) if 0 <= key < len(mapping.places) else -1  # type: ignore[return-value]

    def search(mapping: Any, key: Any) -> int:
        for place in range(len(mapping.all_keys)):
            if mapping.all_keys[place] == key:
                return place
        return -1

    return look_up if mapping.parts["places"] != types.none and isinstance(key, types.Integer) else search


@overload(operator.getitem, prefer_literal=True, **OVERLOAD_OPTIONS)
def _value_at(mapping: Any, key: Any) -> Any:
    if not isinstance(mapping, _DictType) or isinstance(key, types.Optional):
        return None
    if getattr(key, "literal_value", None) in mapping.names:
        known = mapping.names.index(key.literal_value)
        return lambda mapping, key: mapping.named[known]

    def value_at(mapping: Any, key: Any) -> Any:
        place = _place(mapping, key)
        if place < 0:
            raise KeyError
        return mapping.all_values[place]

    return value_at


@overload_method(_DictType, "get", **OVERLOAD_OPTIONS)
def _get(mapping: Any, key: Any, default: Any = None) -> Any:
    def get(mapping: Any, key: Any, default: Any = None) -> Any:
        place = _place(mapping, key)
        return mapping.all_values[place] if place >= 0 else default

    return get


overload(operator.contains, **OVERLOAD_OPTIONS)(
    lambda mapping, key: (lambda mapping, key: _place(mapping, key) >= 0) if isinstance(mapping, _DictType) else None
)
overload(len, **OVERLOAD_OPTIONS)(
    lambda mapping: (lambda mapping: len(mapping.all_keys)) if isinstance(mapping, _DictType) else None
)
overload_method(_DictType, "keys", **OVERLOAD_OPTIONS)(lambda mapping: lambda mapping: mapping.all_keys)
overload_method(_DictType, "values", **OVERLOAD_OPTIONS)(lambda mapping: lambda mapping: mapping.all_values)
overload_method(_DictType, "items", **OVERLOAD_OPTIONS)(
    lambda mapping: (
        lambda mapping: [(mapping.all_keys[at], mapping.all_values[at]) for at in range(len(mapping.all_keys))]
    )
)
type_callable("getiter")(
    lambda context: lambda mapping: mapping.parts["all_keys"].iterator_type if isinstance(mapping, _DictType) else None
)


@lower_builtin("getiter", _DictType)
def _iterate(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    iterate = context.get_function("getiter", signature.return_type(signature.args[0].parts["all_keys"]))
    return iterate(builder, [builder.extract_value(arguments[0], 0)])
