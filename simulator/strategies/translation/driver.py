"""The compiler's driver: from a strategy's function to machine code that an engine can call, cached by digest."""

import functools
import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from numba import typeof, types
from numba.extending import overload

from simulator.compat.releases import PASSES_BY_RELEASE
from simulator.jit.cache import Sources, digest_of, require_jit
from simulator.jit.code_digest import digest_of_code, refuse_changed_code
from simulator.jit.compiling import Routine, is_whole, wrong_type
from simulator.jit.structs import is_declared, numba_type, present
from simulator.kernel.bits import index
from simulator.kernel.match import Event
from simulator.strategies.capture import Capture
from simulator.strategies.strategy import OBSERVE, Decision, Strategy, leading_arguments, parameter_names
from simulator.strategies.translation.diagnostics import explain_refusal
from simulator.strategies.translation.front_end import FrontEnd, Passes

_PASSES = Sources(
    "strategies/translation/**/*.py",
    *(f"strategies/{name}.py" for name in ("capture", "digests", "strategy", "syntax")),
)
_FOR_BUILT_IN_CODE = Passes(desugaring=False, guards=False, allowlist=False)  # tests compare it with its Python
_routines: dict[str, Routine] = {}

_ADAPTER = """
def adapter({leading}):
    match = view._state.match
    parameters = match.entrants[index(match.seats[index(view.seat)].entrant)].parameters
    return checked(decide({leading}, {arguments}))
"""


def compile_decision(strategy: Strategy, decision: Decision, game_digest: str, release: str = "") -> Routine:
    """Return the machine code with which `strategy` makes `decision`, or observes. Raise CompileError if it has none.

    The code reads its parameters from its seat's entrant. `release` names an older release whose meaning it keeps.
    """
    function, slots = strategy.all_functions[decision.name], list(strategy.parameters)
    classes = {name: strategy.parameters[name].compiled_type for name in parameter_names(decision.name, function)}
    arguments = ", ".join(f"{cls.__name__}(parameters[{slots.index(name)}])" for name, cls in classes.items())
    capture = Capture(function)
    passes = Passes(**PASSES_BY_RELEASE.get(release, {})) if capture.own_functions else _FOR_BUILT_IN_CODE
    # A capture knows cardsim's own compiled functions and classes only by name.
    reached = [decision.view, decision.answer, Event, *filter(is_declared, capture.constants)]
    digest = digest_of(decision.name, arguments, capture.code_digest, digest_of_code(*reached), _PASSES.digest, passes)
    if digest in _routines:
        return _routines[digest]
    require_jit()
    refuse_changed_code(*reached)
    leading_types = [*map(numba_type, [decision.view, Event] if decision.name == OBSERVE else [decision.view])]

    def compile_with(front_end: FrontEnd, salt: str) -> Routine:
        check = front_end.translate(function, salt)  # it also binds the large arrays, which cached code needs too

        def build() -> Any:
            decide = check([*leading_types, *(typeof(cls()) for cls in classes.values())])
            namespace = {"__name__": __name__, "index": index, "decide": decide, "checked": _answer_check(decision)}
            exec(_ADAPTER.format(leading=", ".join(leading_arguments(decision.name)), arguments=arguments), namespace)
            return namespace["adapter"]

        # Numba links recursive calls while it compiles, and cannot link them again in cached code.
        cache_key = secrets.token_hex() if capture.is_recursive else digest
        return Routine(build, numba_type(decision.answer)(*leading_types), cache_key, no_cpython_wrapper=True)

    front_end = FrontEnd(passes, capture.is_recursive)
    try:
        _routines[digest] = compile_with(front_end, digest)
    except Exception as error:  # Numba refuses code with many classes of exception
        refusal = explain_refusal(error, capture.functions, decision.view)
        if refusal.would_differ or not front_end.has_desugared:
            raise refusal from None
        try:  # Numba takes some rare code only as it was written
            front_end = FrontEnd(replace(passes, desugaring=False), capture.is_recursive)
            _routines[digest] = compile_with(front_end, f"plain{digest}")
        except Exception:
            raise refusal from None
    return _routines[digest]


@functools.cache
def _answer_check(decision: Decision) -> Callable[[Any], Any]:
    """Return an identity function that fails to compile if its argument cannot be the decision's answer."""

    def checked(answer: Any) -> Any:
        return answer

    @overload(checked, inline="always", strict=False)
    def check_type(answer: Any) -> Any:
        if decision.name == OBSERVE:
            return lambda answer: 0
        nb_type, wanted = present(answer), numba_type(decision.answer)  # None raises when it is returned
        if not (is_whole(nb_type) if wanted == types.int64 else nb_type == wanted or wanted.accepts_tuple(nb_type)):
            raise wrong_type(f"it must return {decision.wanted}", nb_type)
        return checked

    return checked
