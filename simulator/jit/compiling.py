"""The three ways in which Python becomes machine code here.

A compiled function is inlined into its callers. A primitive is replaced by LLVM instructions. A routine has machine
code and an address of its own, and is kept in the cache.
"""

import ctypes
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numba import from_dtype, njit, types
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, infer, infer_global
from numba.extending import lower_builtin, overload, register_jitable

from simulator.jit import cache
from simulator.jit.code_digest import definitions, digest_of_code, refuse_changed_code
from simulator.jit.pipelines import PartCompiler, RoutineCompiler, ScalarPartCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime nothing is allocated, so no reference is ever counted.
INLINED = {
    "forceinline": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": PartCompiler,
}
ALLOCATING = INLINED | {"_nrt": True}
OVERLOAD_OPTIONS: dict[str, Any] = {"jit_options": ALLOCATING, "strict": False}
_ROUTINE = {"no_cfunc_wrapper": True, "pipeline_class": RoutineCompiler}

WRONG_TYPE_MARK = ", but this is "  # marks the messages of `wrong_type` among those of Numba


def compiled(function: Function) -> Function:
    """Let compiled code call `function`, inlined, and return it. From Python it stays a plain function."""
    is_ours = function.__code__.co_filename.startswith(str(cache.PACKAGE) + os.sep)  # a plug-in's may use all of Numba
    register_jitable(**INLINED | {"pipeline_class": ScalarPartCompiler if is_ours else PartCompiler})(function)
    return _declared(function, function)


def compiled_with_arrays(function: Function) -> Function:
    """Declare `function` as `compiled` does, but with Numba's runtime, so that it may make or return an array."""
    register_jitable(**ALLOCATING)(function)
    return _declared(function, function, "allocates")


def compiled_as(implementation: Callable[..., Any], allocates: bool = False) -> Callable[[Function], Function]:
    """Return a decorator that compiles `implementation` for calls of a function. Python still runs its body."""

    def register(function: Function) -> Function:
        overload(function, jit_options=INLINED | {"_nrt": allocates}, strict=False)(lambda *arguments: implementation)
        return _declared(function, implementation, allocates)

    return register


def _declared(function: Function, *definition: Any) -> Function:
    """Record what Numba was told to compile for calls of `function`."""
    definitions[function] = definition
    return function


def is_known(function: Callable[..., Any]) -> bool:
    """Return whether Numba has been told how to compile calls of `function`."""
    return function in definitions


def primitive(signature_for: Callable[..., Any], emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """Return a decorator that replaces calls of a function, in compiled code, by LLVM instructions.

    Args:
        signature_for: Takes the types of the arguments, and returns a signature, or None to refuse them.
        emit: Takes Numba's context, LLVM's builder, the signature and the arguments, and returns the result.
    """

    def register(function: Function) -> Function:
        @infer
        class Template(AbstractTemplate):
            key = function

            def generic(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
                fits = not keywords and len(arguments) == function.__code__.co_argcount
                return signature_for(*arguments) if fits else None

        infer_global(function, types.Function(Template))
        lower_builtin(function, types.VarArg(types.Any))(emit)
        return _declared(function, signature_for, emit)

    return register


def wrong_type(expected: str, found: Any) -> Exception:
    """Return an error that stops the compiler, and tells the user what was expected and which type was `found`."""
    return TypingError(f"{expected}{WRONG_TYPE_MARK}{found}")


def is_whole(numba_type: Any) -> bool:
    """Return whether values of this type are whole numbers. Numba would silently truncate a float to one."""
    return isinstance(numba_type, types.Integer | types.IntEnumMember | types.Boolean)


def integer_primitive(emit: Callable[..., Any], result: Any = types.int64) -> Callable[[Function], Function]:
    """Return a decorator for a primitive on 64-bit integers. `emit` takes LLVM's builder and the arguments."""
    return primitive(
        lambda *arguments: result(*[types.int64] * len(arguments)) if all(map(is_whole, arguments)) else None,
        lambda context, builder, signature, arguments: emit(builder, *arguments),
    )


@functools.cache
def record_type(record: type[ctypes.Structure]) -> Any:
    """Return Numba's type for a record, which compiled code passes as a bare pointer."""
    return from_dtype(np.dtype(record))


class Routine:
    """A function in machine code, loaded from the cache or compiled at once.

    `digest` must cover all that the code depends on, apart from the compiler itself.
    """

    def __init__(self, build: Callable[[], Callable[..., Any]], signature: Any, digest: str, **options: Any) -> None:
        def compile_now(name: str) -> Any:
            function = build()
            # Numba derives the linker's symbol from this name. Equal names would run the wrong code.
            function.__qualname__ = name
            return njit(signature, **options | _ROUTINE)(function).overloads[signature.args]

        self.digest = digest
        self._result = cache.load_or_compile(digest, compile_now)
        self.address: int = self._result.library.get_pointer_to_function(self.symbol)

    @property
    def symbol(self) -> str:
        """The name of its function in `module`."""
        return self._result.fndesc.llvm_func_name

    @property
    def module(self) -> Any:
        """Its LLVM IR, with all that it calls."""
        return self._result.library._get_module_for_linking()

    def __call__(self, *arguments: Any) -> Any:
        """Call it from Python. The arguments must have the signature's types, which are not checked."""
        return self._result.entry_point(
            *(
                np.frombuffer(memoryview(each), np.uint8) if isinstance(each, ctypes.Structure) else each
                for each in arguments
            )
        )


def routine_of(function: Callable[..., Any], signature: Any, **options: Any) -> Routine:
    """Load or compile a function that calls only declared functions. `options` are Numba's."""
    roots = function, signature, options | {"pipeline_class": None}  # the cache's key covers the pipelines

    def build() -> Callable[..., Any]:
        refuse_changed_code(*roots)  # or new code would be stored under the digest of the old
        return function

    return Routine(build, signature, digest_of_code(*roots), **options)


def routine(*argument_types: Any) -> Callable[[Callable[..., int]], Callable[[], Routine]]:
    """Return a decorator for a function that Python calls without the GIL. Call the result to get its Routine."""

    def declare(function: Callable[..., int]) -> Callable[[], Routine]:
        signature = types.int64(*argument_types)
        return functools.cache(lambda: routine_of(function, signature, nogil=True, error_model="numpy"))

    return declare
