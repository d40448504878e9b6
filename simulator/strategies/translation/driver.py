"""From a strategy's function to an address that an engine can call."""

import functools
import secrets
from collections.abc import Callable
from typing import Any

from numba import typeof, types
from numba.extending import overload

from simulator.jit.cache import Sources, digest_of, require_jit
from simulator.jit.code_digest import digest_of_code, refuse_changed_code
from simulator.jit.compiling import Routine, is_whole, wrong_type
from simulator.jit.structs import is_declared, numba_type, present
from simulator.kernel.bits import index
from simulator.kernel.match import Event
from simulator.strategies.capture import Capture
from simulator.strategies.strategy import OBSERVE, Decision, Strategy, leading_arguments, parameter_names
from simulator.strategies.translation.diagnostics import CompileError, explain_refusal
from simulator.strategies.translation.exact_front_end import ExactForNumba
from simulator.strategies.translation.front_end import ForNumba, Meaning

_FRONT_END = Sources("strategies/**/*.py")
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
    front_end = ExactForNumba if is_users and not release else ForNumba
    # A capture knows cardsim's own compiled functions and classes only by name.
    reached = [decision.view, decision.answer, Event, *filter(is_declared, capture.constants)]
    code = capture.code_digest, digest_of_code(*reached), _FRONT_END.digest
    digest = digest_of(decision.name, arguments, code, meaning.name, front_end.__name__)
    if digest in _routines:
        return _routines[digest]
    require_jit()
    refuse_changed_code(*reached)

    given = [*map(numba_type, [decision.view, Event] if decision.name == OBSERVE else [decision.view])]
    parameters = [
        typeof(strategy.parameters[name].compiled_type()) for name in parameter_names(decision.name, function)
    ]

    def compile_with(adapter: ForNumba, meaning: Meaning) -> Routine:
        salt = digest_of(digest, meaning.name)
        # Copying also binds the symbols of large arrays, which stored code needs as much as new code.
        copy = Capture(function, adapter, salt).function

        def build() -> Any:
            decide = copy
            if isinstance(adapter, ExactForNumba):
                extras = adapter.check(copy, [*given, *parameters])
                if extras.change_the_code:  # a helper is compiled before the origins of its arguments are known
                    again = ExactForNumba(meaning, capture.is_recursive, extras)
                    decide = Capture(function, again, f"again{salt}").function
            namespace = {"__name__": __name__, "index": index, "decide": decide, "checked": _answer_check(decision)}
            exec(_ADAPTER.format(leading=", ".join(leading_arguments(decision.name)), arguments=arguments), namespace)
            return namespace["adapter"]

        # Numba links recursive calls while it compiles, and cannot link them again in stored code.
        stored_as = secrets.token_hex() if capture.is_recursive else digest
        return Routine(build, numba_type(decision.answer)(*given), stored_as, no_cpython_wrapper=True)

    adapter = front_end(meaning, capture.is_recursive)
    try:
        _routines[digest] = compile_with(adapter, meaning)
    except Exception as error:  # Numba refuses code with many kinds of exception
        refusal: CompileError = explain_refusal(error, capture.functions, decision.view)
        if refusal.would_differ or not adapter.has_rewritten:
            raise refusal from None
        try:
            _routines[digest] = compile_with(front_end(Meaning.UNREWRITTEN, capture.is_recursive), Meaning.UNREWRITTEN)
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
