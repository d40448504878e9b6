"""From a strategy's function to an address that an engine can call."""

import functools
import secrets
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import overload

from simulator.compiler.cache import Sources, digest_of, require_jit
from simulator.compiler.code_digest import digest_of_code, refuse_changed_code
from simulator.compiler.compiling import Routine, is_whole, wrong_type
from simulator.compiler.structs import is_declared, numba_type, present
from simulator.kernel.bits import index
from simulator.kernel.match import Event
from simulator.usercode.capture import Capture
from simulator.usercode.compile_errors import Refusal, explain_refusal
from simulator.usercode.strategy import OBSERVE, Decision, Strategy, leading_arguments, parameter_names
from simulator.usercode.user_helpers import ForNumba, Meaning

_FRONT_END = Sources("usercode/*.py")
_routines: dict[str, Routine] = {}

_ADAPTER = """
def adapter({leading}):
    match = view._state.match
    parameters = match.entrants[index(match.seats[index(view.seat)].entrant)].parameters
    return checked(decide({leading}, {arguments}))
"""


def compile_decision(strategy: Strategy, decision: Decision, game_digest: str, release: str = "") -> Routine:
    """The machine code with which `strategy` makes `decision`, or observes. Raises a Refusal if there can be none.

    The code reads its parameters from its seat's entrant. `release` names an older release whose meaning it keeps.
    """
    function = strategy.all_functions[decision.name]
    slots = list(strategy.parameters)
    arguments = ", ".join(
        f"{strategy.parameters[name].compiled_type.__name__}(parameters[{slots.index(name)}])"
        for name in parameter_names(decision.name, function)
    )
    capture = Capture(function)
    is_users = bool(capture.own_functions)
    meaning = Meaning.PYTHON if is_users and release != "1.0" else Meaning.RELEASED
    # A capture knows cardsim's own compiled functions and classes only by name.
    reached = [decision.view, decision.answer, Event, *filter(is_declared, capture.constants)]
    code = capture.code_digest, digest_of_code(*reached), _FRONT_END.digest
    digest = digest_of(decision.name, arguments, code, meaning.name)
    if digest in _routines:
        return _routines[digest]
    require_jit()
    refuse_changed_code(*reached)

    def compile_with(adapter: ForNumba, salt: str) -> Routine:
        # Copying also binds the symbols of large arrays, which stored code needs as much as new code.
        decide = Capture(function, adapter, salt).function
        namespace = {"__name__": __name__, "index": index, "decide": decide, "checked": _answer_check(decision)}
        exec(_ADAPTER.format(leading=", ".join(leading_arguments(decision.name)), arguments=arguments), namespace)
        given = [decision.view, Event] if decision.name == OBSERVE else [decision.view]
        signature = numba_type(decision.answer)(*map(numba_type, given))
        # Numba links recursive calls while it compiles, and cannot link them again in stored code.
        stored_as = secrets.token_hex() if capture.is_recursive else digest
        return Routine(lambda: namespace["adapter"], signature, stored_as, no_cpython_wrapper=True)

    adapter = ForNumba(meaning, capture.is_recursive)
    try:
        _routines[digest] = compile_with(adapter, digest)
    except Exception as error:  # Numba refuses code with many kinds of exception
        refusal: Refusal = explain_refusal(error, capture.functions, decision.view)
        if refusal.would_differ or not adapter.has_rewritten:
            raise refusal from None
        try:
            _routines[digest] = compile_with(ForNumba(Meaning.UNREWRITTEN, capture.is_recursive), f"plain{digest}")
        except Exception:
            raise refusal from None
    return _routines[digest]


@functools.cache
def _answer_check(decision: Decision) -> Callable[[Any], Any]:
    """A function that passes an answer on, and fails to compile if its type is wrong."""

    def checked(answer: Any) -> Any:
        return answer

    @overload(checked, inline="always", strict=False)
    def check_type(answer: Any) -> Any:
        if decision.name == OBSERVE:
            return lambda answer: 0
        kind, wanted = present(answer), numba_type(decision.answer)  # None raises when it is returned
        if not (is_whole(kind) if wanted == types.int64 else kind == wanted or wanted.is_spelt_by(kind)):
            raise wrong_type(f"it must return {decision.wanted}", kind)
        return checked

    return checked
