"""A table's hooks as machine code: for each hook one routine, which calls the function of every file that has it."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from numba import types
from numba.extending import overload

from simulator.games.hooks.custom_rules import CustomRules, HookFunction
from simulator.games.hooks.declaration import Hook
from simulator.games.hooks.rule_file import in_words_for_rules
from simulator.games.hooks.tables import whole
from simulator.games.hooks.tabulation import tabulate
from simulator.games.hooks.user_rules import UserRules
from simulator.jit.cache import Sources
from simulator.jit.compiling import OVERLOAD_OPTIONS, Routine, record_type
from simulator.jit.records import fixed
from simulator.jit.structs import present
from simulator.kernel.match import HookCode
from simulator.strategies.capture import Capture
from simulator.strategies.translation.driver import compile_routine
from simulator.strategies.translation.front_end import Passes

_SOURCES = Sources("games/hooks/machine_code.py")

# It takes the fields of a `HookCall`. A match and its state have one address.
_ADAPTER = """
def adapter(state, hook, seat, rank, number, usual):
    parameters = fixed(state).match.custom.parameters
{calls}
    return usual
"""
_CALL = """
    view = look(state, seat)
    usual = checked(function_{place}(table({fields}, {place}), {arguments}))
"""
_CHECK_LIMITS = """
    if not limits(state)[0] <= usual <= limits(state)[1]:
        raise ValueError
"""
_SETTLE = """
    if settle(state, seat):
        return usual
"""


def install_hooks(custom: UserRules | None, state: Any) -> dict[int, Routine]:
    """Give a fresh state the machine code of its hooks, unless they run as plain Python. Return it by hook."""
    if custom is None or custom.in_python:
        return {}
    state.match.hook_code = _code_for(custom, bytes(state))
    return compile_hooks(custom)


@functools.lru_cache(maxsize=16)
def _code_for(custom: UserRules, fresh_state: bytes) -> HookCode:
    code = HookCode()
    for place, routine in compile_hooks(custom).items():
        code.addresses[place] = routine.address
        if isinstance(custom, CustomRules) and custom.hooks.points[place].answer is bool:
            tabulate(custom, place, custom.hooks.state.from_buffer_copy(fresh_state), code)
    return code


@functools.singledispatch
def compile_hooks(custom: UserRules) -> dict[int, Routine]:
    """Return the routine of each hook that the rules have, by its position. Raise CompileError if one has none."""
    raise NotImplementedError


@compile_hooks.register(CustomRules)
@functools.lru_cache(maxsize=64)
def _compile_files(custom: CustomRules) -> dict[int, Routine]:
    with in_words_for_rules():
        return {place: _compile(custom, custom.hooks.points[place], each) for place, each in custom.functions.items()}


def _compile(custom: CustomRules, hook: Hook, functions: Sequence[HookFunction]) -> Routine:
    hooks, fields = custom.hooks, ", ".join(f"view.{name}" for name in hook.view_fields)
    calls, text = [], ""
    for each in functions:
        passed = [*hook.passed, *((f"parameters[{slot}]", cls) for slot, cls in each.parameters)]
        calls.append((Capture(each.function), [hook.table, *(cls for _, cls in passed)]))
        arguments = ", ".join(f"{cls.__name__}({value})" for value, cls in passed)
        text += _CALL.format(place=each.place, fields=fields, arguments=arguments)
        text += _CHECK_LIMITS if hook.limits else _SETTLE if hook.settle else ""
    own = {"look": hooks.look, "table": hook.table, "limits": hook.limits, "settle": hook.settle}

    def adapter(*dispatchers: Any) -> Callable[..., Any]:
        namespace: dict[str, Any] = {"__name__": __name__, "fixed": fixed, "checked": _answer_check(hook.answer), **own}
        namespace |= {f"function_{each.place}": one for each, one in zip(functions, dispatchers, strict=True)}
        exec(_ADAPTER.format(calls=text), namespace)
        return namespace["adapter"]

    signature = types.int64(record_type(hooks.state), *[types.int64] * 5)
    passes = Passes(actions=tuple(hooks.actions), setters=tuple(hooks.setters))
    return compile_routine(
        calls, adapter, signature, [text, _SOURCES.digest, hook.answer, whole, *own.values()], passes
    )


@functools.cache
def _answer_check(wanted: type | None) -> Callable[[Any], int]:
    """Return a function for compiled code that turns an answer into an integer, or raises if it is of another class.

    The deal is then played again in plain Python, which says what is wrong.
    """

    def checked(answer: Any) -> int:
        raise NotImplementedError

    def nothing(answer: Any) -> int:
        return 0 if answer is None else whole(math.nan)

    def number(answer: Any) -> int:
        return whole(math.nan) if answer is None else whole(answer + 0)

    @overload(checked, **OVERLOAD_OPTIONS)
    def by_type(answer: Any) -> Callable[[Any], int]:
        if wanted is None:
            return nothing
        fits = isinstance(
            present(answer), types.Boolean if wanted is bool else types.Boolean | types.Integer | types.Float
        )
        return number if fits else lambda answer: whole(math.nan)

    return checked
