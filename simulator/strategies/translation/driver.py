"""The compiler's driver: from a strategy's function to machine code that an engine can call, cached by digest."""

import functools
import secrets
from collections.abc import Callable, Sequence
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


def compile_decision(strategy: Strategy, decision: Decision, release: str = "") -> Routine:
    """Return the machine code with which `strategy` makes `decision`, or observes. Raise CompileError if it has none.

    The code reads its parameters from its seat's entrant. `release` names an older release whose meaning it keeps.
    """
    function, slots = strategy.all_functions[decision.name], list(strategy.parameters)
    classes = {name: strategy.parameters[name].compiled_type for name in parameter_names(decision.name, function)}
    arguments = ", ".join(f"{cls.__name__}(parameters[{slots.index(name)}])" for name, cls in classes.items())
    capture = Capture(function)
    passes = Passes(**PASSES_BY_RELEASE.get(release, {})) if capture.own_functions else _FOR_BUILT_IN_CODE
    leading = [decision.view, Event] if decision.name == OBSERVE else [decision.view]
    text = _ADAPTER.format(leading=", ".join(leading_arguments(decision.name)), arguments=arguments)

    def adapter(decide: Any) -> Callable[..., Any]:
        namespace: dict[str, Any] = {"__name__": __name__, "index": index, "checked": _answer_check(decision)}
        exec(text, namespace := namespace | {"decide": decide})
        return namespace["adapter"]

    signature = numba_type(decision.answer)(*map(numba_type, leading))
    calls = [(capture, [*leading, *classes.values()])]
    return compile_routine(calls, adapter, signature, [decision.name, text, *leading, decision.answer], passes)


def compile_routine(
    calls: Sequence[tuple[Capture, Sequence[type]]],
    adapter: Callable[..., Callable[..., Any]],
    signature: Any,
    parts: Sequence[Any],
    passes: Passes,
) -> Routine:
    """Return the machine code of an adapter around some users' functions. Raise CompileError if there is none.

    Args:
        calls: The capture of each function, with the classes of its arguments. The first is a struct, such as a view.
        adapter: Takes the dispatcher of each function, and returns the function that calls them.
        signature: Numba's signature of that.
        parts: All else that the adapter's code depends on: texts, and cardsim's own functions and classes.
        passes: The passes to apply.
    """
    captures = [capture for capture, _ in calls]
    # A capture knows cardsim's own compiled functions and classes only by name.
    reached = [*parts, *(each for capture in captures for each in capture.constants if is_declared(each))]
    digest = digest_of([each.code_digest for each in captures], digest_of_code(*reached), _PASSES.digest, passes)
    if digest in _routines:
        return _routines[digest]
    require_jit()
    refuse_changed_code(*reached)

    def compile_with(front_ends: list[FrontEnd], salt: str) -> Routine:
        checks = [  # translating also binds the large arrays, which cached code needs too
            front_end.translate(capture.functions[0], f"{salt}{number}")
            for number, (front_end, capture) in enumerate(zip(front_ends, captures, strict=True))
        ]

        def build() -> Callable[..., Any]:
            return adapter(
                *(check([*map(_type_of, classes)]) for check, (_, classes) in zip(checks, calls, strict=True))
            )

        # Numba links recursive calls while it compiles, and cannot link them again in cached code.
        cache_key = secrets.token_hex() if any(each.is_recursive for each in captures) else digest
        return Routine(build, signature, cache_key, no_cpython_wrapper=True)

    front_ends = [FrontEnd(passes, each.is_recursive) for each in captures]
    try:
        _routines[digest] = compile_with(front_ends, digest)
    except Exception as error:  # Numba refuses code with many classes of exception
        refusal = explain_refusal(error, [each for capture in captures for each in capture.functions], calls[0][1][0])
        if refusal.would_differ or not any(each.has_desugared for each in front_ends):
            raise refusal from None
        try:  # Numba takes some rare code only as it was written
            front_ends = [FrontEnd(replace(passes, desugaring=False), each.is_recursive) for each in captures]
            _routines[digest] = compile_with(front_ends, f"plain{digest}")
        except Exception:
            raise refusal from None
    return _routines[digest]


def _type_of(cls: type) -> Any:
    return numba_type(cls) if is_declared(cls) else typeof(cls())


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
