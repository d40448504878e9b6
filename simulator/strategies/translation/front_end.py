"""The front end: it applies the passes to a function and to all that it refers to, and hands the result to Numba."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

import numpy as np

from simulator.jit.guards import GuardFailure, guarded
from simulator.jit.recursion import with_depth_guard
from simulator.jit.typed_ir import Instruction, Instrumentation, TypedFunction, instrumented
from simulator.jit.user_code import base_pipeline, jitted
from simulator.kernel.bits import Members
from simulator.strategies.capture import Adapter, Capture
from simulator.strategies.digests import is_cardsims
from simulator.strategies.syntax import Scope, code_of, tree_of
from simulator.strategies.translation import guards
from simulator.strategies.translation.constants import Constants, as_data, as_number
from simulator.strategies.translation.definite_assignment import guard_unassigned_reads
from simulator.strategies.translation.desugaring import Desugarer
from simulator.strategies.translation.diagnostics import NotAllowed
from simulator.strategies.translation.evaluation_order import check_evaluation_order
from simulator.strategies.translation.inference.data_flow import Program, infer_and_check
from simulator.strategies.translation.inference.operation import InferredGuards
from simulator.strategies.translation.runtime import RUNTIME
from simulator.strategies.translation.setters import SetterCalls
from simulator.strategies.translation.strict_desugaring import StrictDesugarer


@dataclass(frozen=True)
class Passes:
    """Which passes are applied to users' functions. Without any, code means what Numba makes of it."""

    desugaring: bool = True
    guards: bool = True  # those against overflow, and read-only constants
    allowlist: bool = True
    actions: tuple[str, ...] = ()  # the methods of the function's arguments that change the game
    setters: tuple[str, ...] = ()  # their properties that may be set


class FrontEnd(Adapter):
    """Translates one function. It also serves as the `Instrumenter` of Numba's pipeline."""

    inexact_conversion = guards.INEXACT

    def __init__(self, passes: Passes, is_recursive: bool = False, inferred: InferredGuards | None = None) -> None:
        self._passes, self._is_recursive, self._inferred = passes, is_recursive, inferred or InferredGuards()
        self._dispatchers: dict[Any, Any] = {}  # by original function
        self._constants = Constants(self._dispatchers.__getitem__)
        self._program = Program()
        self._refusals: dict[Any, NotAllowed] = {}
        self._places: dict[Any, tuple[int, int]] = {}  # by copy: its place in the capture, and its first line
        self.has_desugared = False

    def translate(self, function: Callable[..., Any], salt: str) -> Callable[[Sequence[Any]], Any]:
        """Apply the passes that need no types, and return a function that applies the others.

        That takes the Numba types of the arguments, and returns a dispatcher or raises NotAllowed.
        `salt` makes the names of the compiled functions unique.
        """
        dispatcher = Capture(function, self, salt).function

        def check(argument_types: Sequence[Any]) -> Any:
            if self._passes.allowlist:
                dispatcher.compile(tuple(argument_types))
                inferred = infer_and_check(self._program, function)
                if inferred.change_the_code:  # a helper is compiled before its arguments' classes are known
                    again = FrontEnd(self._passes, self._is_recursive, inferred)
                    return Capture(function, again, f"again{salt}").function
            return dispatcher

        return check

    def _desugared(self, function: Any) -> CodeType | None:
        """Return the function's code after the passes on its syntax tree, or None if its source is lost."""
        if (tree := tree_of(function.__code__)) is None:
            return None
        guard_unassigned_reads(tree)
        scope = Scope(function, tree, self._passes.actions)
        try:
            if self._passes.allowlist:
                check_evaluation_order(scope, tree)
            SetterCalls(self._passes.setters).visit(tree)
            (StrictDesugarer if self._passes.allowlist else Desugarer)(scope, tree).generic_visit(tree)
        except NotAllowed as refusal:  # it counts only if the function is called, which a __repr__ is not
            self._refusals[function] = refusal
            return None
        code = code_of(tree, function.__code__)
        return code if code.co_freevars == function.__code__.co_freevars else None

    def adapt_function(self, copy: Any, original: Any) -> Any:
        self._places[copy] = len(self._dispatchers), original.__code__.co_firstlineno
        self._program.originals[copy] = original
        pipeline = base_pipeline(self._is_recursive)
        if self._passes.guards and not is_cardsims(original):
            pipeline = instrumented(pipeline, self) if self._passes.allowlist else guarded(pipeline)
            if self._passes.desugaring and (code := self._desugared(original)):
                copy.__code__ = code
                copy.__globals__.update(RUNTIME)
                names = code.co_names + code.co_varnames
                self.has_desugared |= any(name.startswith(("_cardsim", "_loop")) for name in names)
        self._dispatchers[original] = jitted(copy, pipeline)
        return self._dispatchers[original]

    def adapt_recursive_call(self, function: Any) -> Any:
        wrapper = jitted(with_depth_guard(function), base_pipeline(is_recursive=True))
        self._program.originals[wrapper.py_func] = self._program.originals[function.py_func]
        return wrapper

    def adapt_constant(self, value: Any) -> Any:
        if not self._passes.guards:
            return as_data(value) if isinstance(value, np.ndarray) else as_number(value)
        if self._passes.allowlist and isinstance(value, int) and not isinstance(value, enum.IntEnum | Members):
            return value  # as a plain number, a Flag would hide its class from type inference
        frozen = self._constants.frozen(value)
        self._program.constants[id(frozen)] = frozen, value
        if isinstance(value, Members):
            self._program.bit_sets.add(frozen)
        return frozen

    def begin(self, function: Any) -> None:
        """Raise NotAllowed if a function that Numba is about to compile has been refused."""
        if refusal := self._refusals.get(self._program.originals[function]):
            raise refusal

    def record(self, typed: TypedFunction) -> None:
        """Keep a function's typed instructions for type inference."""
        self._program.functions.append(typed)

    def adopt(self, inner: Any, outer: Any) -> None:
        """Treat a function that is defined in `outer`, and is not inlined, as users' code too."""
        self._program.originals[inner], self._places[inner] = inner, self._places[outer]

    def instrumentation(self, function: Any, instruction: Instruction, nb_types: Mapping[str, Any]) -> Instrumentation:
        """Return the guards of an instruction, given the Numba types of the function's variables."""
        instrumentation = guards.guards_by_type(instruction, nb_types)
        self._inferred.add_to(instrumentation, function, instruction)
        return instrumentation

    def exception(self, function: Any, line: int, cause: str) -> tuple[type, tuple[Any, ...]]:
        """Return the class and the arguments of the exception that a guard on this line raises."""
        place, first_line = self._places[function]
        return GuardFailure, (cause, place, line - first_line)
