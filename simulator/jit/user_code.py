"""Numba's dispatchers for the functions and methods in users' code."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from numba import njit, typeof, types
from numba.core.compiler import Compiler
from numba.extending import is_jitted, models, overload_attribute, overload_method, register_model, typeof_impl

from simulator.jit.compiling import OVERLOAD_OPTIONS
from simulator.jit.pipelines import PartCompiler

_OPTIONS_WITHOUT_EFFECT = {"nopython", "nogil", "inline", "forceinline", "boundscheck"}


def is_plainly_jitted(value: Any) -> bool:
    """Return whether a value is a function under an @njit whose options do not affect its meaning."""
    return (
        is_jitted(value)
        and value._can_compile
        and not value.locals
        and value.targetoptions.keys() <= _OPTIONS_WITHOUT_EFFECT
    )


def base_pipeline(is_recursive: bool) -> type:
    """Return the pipeline for a function that only compiled code calls. A recursive call needs code of its own."""
    return Compiler if is_recursive else PartCompiler


def jitted(function: Callable[..., Any], pipeline: type) -> Any:
    """Return a dispatcher that compiles `function`, with bounds checks, to be inlined in its callers."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": pipeline}
    return njit(function, boundscheck=True, forceinline=True, **options)


def add_methods(named_tuple: Any, members: Mapping[str, Any], dispatcher_of: Callable[[Any], Any]) -> None:
    """Give a named tuple these methods and properties in compiled code, where each calls its dispatcher."""

    def calling(method: Any) -> Callable[..., Any]:
        @functools.wraps(method)
        def choose(*argument_types: Any) -> Callable[..., Any]:
            names = ", ".join(f"argument{place}" for place in range(len(argument_types)))
            return eval(f"lambda {names}: function({names})", {"function": dispatcher_of(method)})

        return choose

    type_class = type(f"{named_tuple.__name__}Type", (types.NamedTuple,), {})
    register_model(type_class)(models.TupleModel)
    typeof_impl.register(named_tuple)(lambda value, context: type_class([*map(typeof, value)], named_tuple))
    for name, member in members.items():
        declare = overload_attribute if isinstance(member, property) else overload_method
        declare(type_class, name, **OVERLOAD_OPTIONS)(calling(getattr(member, "fget", member)))


@overload_attribute(types.Integer, "value", strict=False)
def _value_of_member(number: Any) -> Callable[[int], int]:
    """Compile `Rank.KING.value`, although compiled code holds a member of an IntEnum as a plain number."""
    return lambda number: number


def emit_identity(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit a primitive that returns its one argument, with a new reference to it."""
    if context.enable_nrt:
        context.nrt.incref(builder, signature.return_type, arguments[0])
    return arguments[0]
