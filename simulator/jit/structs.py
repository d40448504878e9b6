"""Small read-only classes that mean the same in Python and in compiled code: views, moves and events."""

import dataclasses
import functools
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar, dataclass_transform, get_args, get_origin

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_cast, lower_constant
from numba.core.typeconv import Conversion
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

from simulator.jit.compiling import INLINED, Function, is_known, is_whole, record_type, wrong_type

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

    def accepts_tuple(self, other: Any) -> bool:
        """Return whether `other` is a tuple with a whole number for each field, as (rank, count) is for a move."""
        fields = self.fields.values()
        return (
            isinstance(other, types.BaseTuple)
            and len(other) == len(fields)
            and all(type_ == types.int64 and is_whole(present(item)) for type_, item in zip(fields, other, strict=True))
        )

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self.accepts_tuple(other) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.accepts_tuple(other) else None


def present(type_: Any) -> Any:
    """Return a Numba type without its `Optional`. Converting a value to that raises if the value is None."""
    return type_.type if isinstance(type_, types.Optional) else type_


@lower_cast(types.BaseTuple, StructType)
def _from_tuple(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    items = zip(cgutils.unpack_tuple(builder, value, len(source)), source, strict=True)
    return cgutils.pack_struct(builder, [context.cast(builder, item, type_, types.int64) for item, type_ in items])


class _StructModel(models.StructModel):
    """A data model that returns a struct as it is held. Numba's own would copy the records that it points to."""

    def get_return_type(self) -> Any:
        return self.get_value_type()

    def as_return(self, builder: Any, value: Any) -> Any:
        return value

    def from_return(self, builder: Any, value: Any) -> Any:
        return value


def numba_type(python_class: type) -> Any:
    """Return Numba's type for a struct class, or for `int`."""
    return types.int64 if python_class is int else _type_of_class[python_class]


def is_declared(value: Any) -> bool:
    """Return whether a value is a compiled function, a struct class or a struct."""
    type_ = value if isinstance(value, type) else type(value)
    return type_ in _type_of_class or (inspect.isfunction(value) and is_known(value))


@dataclass_transform(frozen_default=True)
def struct(python_class: type[Class]) -> type[Class]:
    """Return `python_class` as a frozen dataclass whose fields, properties and methods also work in compiled code.

    A field is an integer or a record. Python shows a field or a result that is `Annotated[int, Class]` as a `Class`.
    """
    python_class = dataclasses.dataclass(frozen=True)(python_class)
    fields = {name: _field_type(type_) for name, type_ in field_classes(python_class).items()}
    type_class = type(f"{python_class.__name__}Type", (getattr(python_class, "__numba_type__", StructType),), {})
    struct_type = _type_of_class[python_class] = type_class(python_class, fields)

    typeof_impl.register(python_class)(lambda value, context: struct_type)
    members = [(f"field_{name}", type_) for name, type_ in fields.items()]  # Numba keeps a leading _ for itself
    register_model(type_class)(lambda manager, type_: _StructModel(manager, type_, members))
    for name in fields:
        make_attribute_wrapper(type_class, f"field_{name}", name)
    if "_table" in fields:  # what plug-in games for version 1.0 call a view's state
        python_class._state = property(lambda view: view._table)  # type: ignore[attr-defined]
    _add_constructor(struct_type)
    _add_members(struct_type)
    _adapt_for_python(python_class)
    if all(type_ == types.int64 for type_ in fields.values()):
        _add_value_behaviour(struct_type)
    return python_class


def field_classes(python_class: Any) -> dict[str, Any]:
    """Return the class of each field of a struct, by name."""
    return {field.name: int if _shown_as(field.type) else field.type for field in dataclasses.fields(python_class)}


def _shown_as(annotation: Any) -> Any:
    return get_args(annotation)[1] if get_origin(annotation) is Annotated else None


def _result_shown_as(function: Any) -> Any:
    return _shown_as(function.__annotations__.get("return"))


def _adapt_for_python(python_class: Any) -> None:
    """Convert `Annotated` members to their classes. The new __init__ is also twice as fast as a frozen dataclass's."""
    classes = {field.name: _shown_as(field.type) for field in dataclasses.fields(python_class)}
    namespace = {f"shown_{name}": type_ for name, type_ in classes.items()}
    steps = (f"own[{name!r}] = " + (f"shown_{name}({name})" if type_ else name) for name, type_ in classes.items())
    exec(f"def __init__(self, {', '.join(classes)}): own = self.__dict__; {'; '.join(steps)}", namespace)
    namespace["__init__"].__defaults__ = python_class.__init__.__defaults__
    python_class.__init__ = functools.wraps(python_class.__init__)(namespace["__init__"])
    for name, member in inspect.getmembers(python_class):
        if isinstance(member, property) and member.fget and _result_shown_as(member.fget):
            setattr(python_class, name, property(_converting(member.fget)))
        elif inspect.isfunction(member) and _result_shown_as(member):
            setattr(python_class, name, _converting(member))


def _converting(function: Any) -> Callable[..., Any]:
    function, type_ = inspect.unwrap(function), _result_shown_as(function)
    converting = functools.wraps(function)(lambda *arguments, **keywords: type_(function(*arguments, **keywords)))
    converting.__annotations__ = function.__annotations__  # from Python 3.14, `wraps` drops those that were assigned
    return converting


def _field_type(python_class: Any) -> Any:
    return types.int64 if issubclass(python_class, int) else record_type(python_class)


def _add_constructor(struct_type: StructType) -> None:
    field_types = list(struct_type.fields.values())
    python_signature = inspect.signature(struct_type.python_class)

    def type_call(*arguments: Any, **keywords: Any) -> Any:
        given = python_signature.bind(*arguments, **keywords).arguments
        for name, type_ in given.items():
            if struct_type.fields[name] == types.int64 and not is_whole(present(type_)):
                raise wrong_type(f"the {name} of a {struct_type.python_class.__name__} must be a whole number", type_)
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
            overload_attribute(type(struct_type), name, jit_options=options, strict=False)(_overload_with(member.fget))
        elif inspect.isfunction(member) and not name.startswith("__"):
            options = INLINED | {"_nrt": hasattr(member, "takes_lists")}
            overload_method(type(struct_type), name, jit_options=options, strict=False)(_overload_with(member))


def taking_lists(method: Function) -> Function:
    """Mark a method of a struct that may be given a list, for which it needs Numba's runtime."""
    method.takes_lists = True  # type: ignore[attr-defined]
    return method


def _overload_with(function: Callable[..., Any]) -> Callable[..., Any]:
    function = inspect.unwrap(function) if _result_shown_as(function) else function

    @functools.wraps(function)
    def choose(*arguments: Any, **keywords: Any) -> Any:
        # After a refusal, Numba tries again with the types that the arguments have when they are not None.
        return None if any(isinstance(type_, types.Optional) for type_ in arguments) else function

    return choose


def _add_value_behaviour(struct_type: StructType) -> None:
    """Let a struct of integers be a constant, and be compared."""

    @lower_constant(type(struct_type))
    def constant(context: Any, builder: Any, type_: Any, value: Any) -> Any:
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


def showing(field: str, *names: str, kind: Any = None) -> Callable[[type[Class]], type[Class]]:
    """Return a class decorator that adds read-only properties for fields of a record that the class holds.

    Args:
        field: The path from an instance to the record, such as "_state.rules".
        *names: The record's fields to show, each under its own name.
        kind: The annotation of the properties, such as `BitSet`.
    """

    def add_properties(python_class: type[Class]) -> type[Class]:
        for name in names:
            getter = eval(f"lambda self: self.{field}.{name}", {"__name__": python_class.__module__})
            getter.__qualname__ = f"{python_class.__qualname__}.{name}"
            getter.__annotations__["return"] = kind
            setattr(python_class, name, property(getter))
        return python_class

    return add_properties
