"""From a strategy's function to an address that an engine can call."""

import functools
import secrets
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import overload

from simulator.compiler.cache import digest_of
from simulator.compiler.compiling import Routine, is_whole, wrong_type
from simulator.compiler.structs import numba_type
from simulator.errors import BadInput
from simulator.kernel.bits import index
from simulator.usercode.capture import Capture
from simulator.usercode.compile_errors import explain_refusal
from simulator.usercode.strategy import Decision, Strategy, parameter_names
from simulator.usercode.user_helpers import ForNumba

_routines: dict[str, Routine] = {}

_ADAPTER = """
def adapter(view):
    match = view._state.match
    parameters = match.entrants[index(match.seats[index(view.seat)].entrant)].parameters
    return checked(decide(view, {arguments}))
"""


def compile_decision(strategy: Strategy, decision: Decision, game_digest: str) -> Routine:
    """The machine code with which `strategy` makes `decision`. It reads its parameters from its seat's entrant."""
    function = strategy.functions[decision.name]
    slots = list(strategy.parameters)
    arguments = ", ".join(
        f"{strategy.parameters[name].compiled_type.__name__}(parameters[{slots.index(name)}])"
        for name in parameter_names(decision.name, function)
    )
    capture = Capture(function)
    digest = digest_of(game_digest, decision.name, arguments, capture.code_digest)

    def build() -> Callable[..., Any]:
        decide = Capture(function, ForNumba(), digest).function
        namespace = {"__name__": __name__, "index": index, "decide": decide, "checked": _answer_check(decision)}
        exec(_ADAPTER.format(arguments=arguments), namespace)
        return namespace["adapter"]

    if digest not in _routines:
        signature = numba_type(decision.answer)(numba_type(decision.view))
        # Numba links recursive calls while it compiles, and cannot link them again in stored code.
        stored_as = secrets.token_hex() if capture.is_recursive else digest
        try:
            _routines[digest] = Routine(build, signature, stored_as, no_cpython_wrapper=True)
        except Exception as error:  # Numba refuses code with many kinds of exception
            raise BadInput(explain_refusal(error, capture.functions, decision.view)) from None
    return _routines[digest]


@functools.cache
def _answer_check(decision: Decision) -> Callable[[Any], Any]:
    """A function that passes an answer on, and fails to compile if its type is wrong."""

    def checked(answer: Any) -> Any:
        return answer

    @overload(checked, inline="always")
    def check_type(answer: Any) -> Any:
        kind = answer.type if isinstance(answer, types.Optional) else answer  # None raises when it is returned
        if not (is_whole(kind) if decision.answer is int else kind == numba_type(decision.answer)):
            raise wrong_type(f"it must return {decision.wanted}", kind)
        return checked

    return checked
