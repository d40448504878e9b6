"""Small read-only classes that mean the same in Python and in compiled code: views, moves and events."""

import dataclasses
import functools
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, dataclass_transform

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.core.typing import signature
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload_attribute,
    overload_method,
    register_model,
    type_callable,
    typeof_impl,
)

from simulator.compiler.compiling import INLINED, is_whole, record_type, wrong_type

Class = TypeVar("Class")

_type_of_class: dict[type, "StructType"] = {}


class StructType(types.Type):
    """Numba's type for a struct. Each field fits a register, so a struct is passed in registers."""

    def __init__(self, python_class: type, fields: dict[str, Any]) -> None:
        self.python_class = python_class
        self.fields = fields
        super().__init__(f"{python_class.__module__}.{python_class.__name__}")

    def __reduce__(self) -> tuple[Any, ...]:
        return numba_type, (self.python_class,)


class _StructModel(models.StructModel):
    """Returned as it is held. Numba's own model would copy the records that it points to."""

    def get_return_type(self) -> Any:
        return self.get_value_type()

    def as_return(self, builder: Any, value: Any) -> Any:
        return value

    def from_return(self, builder: Any, value: Any) -> Any:
        return value


def numba_type(python_class: type) -> Any:
    """Numba's type for a struct class, or for `int`."""
    return types.int64 if python_class is int else _type_of_class[python_class]


@dataclass_transform(frozen_default=True)
def struct(python_class: type[Class]) -> type[Class]:
    """Make a frozen dataclass whose fields, properties and methods also work in compiled code.

    A field is an integer or a record.
    """
    python_class = dataclasses.dataclass(frozen=True)(python_class)
    fields = {name: _field_type(kind) for name, kind in field_classes(python_class).items()}
    type_class = type(f"{python_class.__name__}Type", (StructType,), {})
    struct_type = _type_of_class[python_class] = type_class(python_class, fields)

    typeof_impl.register(python_class)(lambda value, context: struct_type)
    members = [(f"field_{name}", kind) for name, kind in fields.items()]  # Numba keeps a leading _ for itself
    register_model(type_class)(lambda manager, kind: _StructModel(manager, kind, members))
    for name in fields:
        make_attribute_wrapper(type_class, f"field_{name}", name)
    if "_table" in fields:  # the first release's name for a view's state
        python_class._state = property(lambda view: view._table)  # type: ignore[attr-defined]
    _add_constructor(struct_type)
    _add_members(struct_type)
    if all(kind == types.int64 for kind in fields.values()):
        _add_value_behaviour(struct_type)
    return python_class


def field_classes(python_class: Any) -> dict[str, Any]:
    """The class of each field of a struct, by name."""
    return {field.name: field.type for field in dataclasses.fields(python_class)}


def _field_type(python_class: Any) -> Any:
    return types.int64 if issubclass(python_class, int) else record_type(python_class)


def _add_constructor(struct_type: StructType) -> None:
    field_types = list(struct_type.fields.values())
    python_signature = inspect.signature(struct_type.python_class)

    def type_call(*arguments: Any, **keywords: Any) -> Any:
        given = python_signature.bind(*arguments, **keywords).arguments
        for name, kind in given.items():
            if struct_type.fields[name] == types.int64 and not is_whole(kind):
                raise wrong_type(f"the {name} of a {struct_type.python_class.__name__} must be a whole number", kind)
        return signature(struct_type, *field_types)

    type_call.__signature__ = python_signature  # type: ignore[attr-defined]
    type_callable(struct_type.python_class)(lambda context: type_call)
    lower_builtin(struct_type.python_class, *[types.Any] * len(field_types))(
        lambda context, builder, call, values: cgutils.pack_struct(builder, values)
    )


def _add_members(struct_type: StructType) -> None:
    for name, member in inspect.getmembers(struct_type.python_class):
        if isinstance(member, property) and member.fget:
            # Numba returns an array only with its runtime on. An array inside a record still has nothing to count.
            options = INLINED | {"_nrt": member.fget.__annotations__.get("return") is np.ndarray}
            overload_attribute(type(struct_type), name, jit_options=options, strict=False)(_giving(member.fget))
        elif inspect.isfunction(member) and not name.startswith("__"):
            overload_method(type(struct_type), name, jit_options=INLINED, strict=False)(_giving(member))


def _giving(function: Callable[..., Any]) -> Callable[..., Any]:
    return functools.wraps(function)(lambda *arguments, **keywords: function)


def _add_value_behaviour(struct_type: StructType) -> None:
    """Let a struct of integers be a constant, and be compared."""

    @lower_constant(type(struct_type))
    def constant(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        numbers = [context.get_constant(types.int64, int(number)) for number in dataclasses.astuple(value)]
        return cgutils.pack_struct(builder, numbers)

    def emit_equal(context: Any, builder: Any, call: Any, pair: Sequence[Any]) -> Any:
        left, right = (cgutils.unpack_tuple(builder, value, len(struct_type.fields)) for value in pair)
        same = (builder.icmp_signed("==", one, other) for one, other in zip(left, right, strict=True))
        return functools.reduce(builder.and_, same)

    for comparison, emit in (
        (operator.eq, emit_equal),
        (operator.ne, lambda context, builder, call, pair: builder.not_(emit_equal(context, builder, call, pair))),
    ):
        type_callable(comparison)(lambda context: lambda a, b: types.boolean if a == b == struct_type else None)
        lower_builtin(comparison, type(struct_type), type(struct_type))(emit)


def showing(field: str, *names: str) -> Callable[[type[Class]], type[Class]]:
    """Give a class a read-only property for each of `names` in the record that it holds in `field`."""

    def add_properties(python_class: type[Class]) -> type[Class]:
        for name in names:
            getter = eval(f"lambda self: self.{field}.{name}", {"__name__": python_class.__module__})
            getter.__qualname__ = f"{python_class.__qualname__}.{name}"
            setattr(python_class, name, property(getter))
        return python_class

    return add_properties
