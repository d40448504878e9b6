"""Hands a strategy's functions to Numba so that they can be held to the allowlist, and guarded as that asks."""

from collections.abc import Mapping, Sequence
from types import CodeType
from typing import Any

from simulator.jit.guards import GuardedLower, GuardFailure
from simulator.jit.typed_ir import Instruction, Treatment, TypedFunction, lowering_pass, supervised
from simulator.kernel.bits import Members
from simulator.strategies.translation import allowlist
from simulator.strategies.translation.desugaring import rewritten
from simulator.strategies.translation.diagnostics import NotAllowed
from simulator.strategies.translation.exact_desugaring import EXACT_STAND_INS, ExactRewriter
from simulator.strategies.translation.front_end import ForNumba, Meaning
from simulator.strategies.translation.inference.data_flow import Program, hold_to_allowlist
from simulator.strategies.translation.inference.operation import Extras

_LOWERING = lowering_pass(GuardedLower)


class ExactForNumba(ForNumba):
    """`extras` are the guards that an earlier compilation of the same code has shown to be needed."""

    inexact_conversion = allowlist.INEXACT

    def __init__(self, meaning: Meaning, is_recursive: bool, extras: Extras | None = None) -> None:
        super().__init__(meaning, is_recursive)
        self._extras, self._program = extras or Extras(), Program()
        self._refusals: dict[Any, NotAllowed] = {}
        self._places: dict[Any, tuple[int, int]] = {}  # by copy: its place in the capture, and its first line

    def check(self, main: Any, argument_types: Sequence[Any]) -> Extras:
        """Compile the copy of a strategy's main function, and return the guards that it needs. Raises NotAllowed."""
        main.compile(tuple(argument_types))
        return hold_to_allowlist(self._program, self._program.originals[main.py_func])

    def function(self, copy: Any, original: Any) -> Any:
        self._places[copy] = len(self._compiled), original.__code__.co_firstlineno
        self._program.originals[copy] = original
        copy.__globals__.update(EXACT_STAND_INS)
        return super().function(copy, original)

    def recursive_call(self, function: Any) -> Any:
        wrapper = super().recursive_call(function)
        self._program.originals[wrapper.py_func] = self._program.originals[function.py_func]
        return wrapper

    def constant(self, value: Any) -> Any:
        frozen = super().constant(value)
        self._program.constants[id(frozen)] = frozen, value
        if isinstance(value, Members):
            self._program.bit_sets.add(frozen)
        return frozen

    def _rewritten(self, original: Any) -> CodeType | None:
        try:
            return rewritten(original, ExactRewriter)
        except NotAllowed as refusal:  # it counts only if the function is called, which a __repr__ is not
            self._refusals[original] = refusal
            return None

    def _guarded_compiler(self) -> type:
        return supervised(self._compiler, _LOWERING, self)

    # What the pipeline asks of its supervisor.

    def begin(self, function: Any) -> None:
        if refusal := self._refusals.get(self._program.originals[function]):
            raise refusal

    def record(self, typed: TypedFunction) -> None:
        self._program.functions.append(typed)

    def adopt(self, inner: Any, outer: Any) -> None:
        self._program.originals[inner], self._places[inner] = inner, self._places[outer]

    def treatment(self, function: Any, instruction: Instruction, kinds: Mapping[str, Any]) -> Treatment:
        treatment = allowlist.treatment_by_type(instruction, kinds)
        self._extras.add_to(treatment, function, instruction)
        return treatment

    def exception(self, function: Any, line: int, cause: str) -> tuple[type, tuple[Any, ...]]:
        place, first_line = self._places[function]
        return GuardFailure, (cause, place, line - first_line)
