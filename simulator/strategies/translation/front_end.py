"""How the functions and constants that a strategy refers to are handed to Numba."""

import enum
from collections.abc import Callable
from types import CodeType
from typing import Any

import numpy as np
from numba import njit, types
from numba.core.compiler import Compiler
from numba.extending import overload_attribute

from simulator.jit import guards
from simulator.jit.pipelines import PartCompiler
from simulator.jit.recursion import with_depth_guard
from simulator.strategies.capture import Adapter
from simulator.strategies.digests import is_cardsims
from simulator.strategies.translation.constants import Constants, as_data, as_number
from simulator.strategies.translation.desugaring import Rewriter, rewritten
from simulator.strategies.translation.runtime import STAND_INS


class Meaning(enum.Enum):
    """How a user's code is compiled."""

    PYTHON = "rewritten and guarded"
    UNREWRITTEN = "guarded"  # for the rare code that Numba takes only as it stands
    RELEASED = "as version 1.0 did, whose stored runs must play again as they were played"


class ForNumba(Adapter):
    """By itself it compiles as versions 1.0 and 1.1 did. `ExactForNumba` adds the allowlist."""

    def __init__(self, meaning: Meaning, is_recursive: bool) -> None:
        self._compiler = Compiler if is_recursive else PartCompiler  # a recursive call needs code of its own
        self._meaning = meaning
        self._compiled: dict[Any, Any] = {}
        self._constants = Constants(self._compiled.__getitem__)
        self.has_rewritten = False

    def function(self, copy: Any, original: Any) -> Any:
        is_guarded = self._meaning is not Meaning.RELEASED and not is_cardsims(original)
        if is_guarded and self._meaning is Meaning.PYTHON and (code := self._rewritten(original)):
            copy.__code__ = code
            copy.__globals__.update(STAND_INS)
            self.has_rewritten |= any(
                name.startswith(("_cardsim", "_loop")) for name in code.co_names + code.co_varnames
            )
        self._compiled[original] = _jitted(copy, self._guarded_compiler() if is_guarded else self._compiler)
        return self._compiled[original]

    def _rewritten(self, original: Any) -> CodeType | None:
        return rewritten(original, Rewriter)

    def _guarded_compiler(self) -> type:
        return guards.guarded(self._compiler)

    def recursive_call(self, function: Any) -> Any:
        """Machine code that overflows its stack would end the process, so it raises as Python does."""
        return _jitted(with_depth_guard(function), Compiler)

    def constant(self, value: Any) -> Any:
        if self._meaning is not Meaning.RELEASED:
            return self._constants.frozen(value)
        return as_data(value) if isinstance(value, np.ndarray) else as_number(value)


def _jitted(function: Callable[..., Any], compiler: type) -> Any:
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": compiler}
    return njit(function, boundscheck=True, forceinline=True, **options)


@overload_attribute(types.Integer, "value", strict=False)
def _value_of_former_member(number: Any) -> Callable[[int], int]:
    """`Rank.KING.value` still compiles, though `as_number` has made the member a plain number."""
    return lambda number: number
