"""How an engine calls the hooks of a table's rule files, from compiled code or from plain Python.

A state names its rule files by a key. Where it holds no machine code for a hook, the call goes to the plain Python
that this process has under that key, so that any copy of a state plays the right game.
"""

import threading
from collections.abc import Callable
from typing import Any

from simulator.errors import StrategyFailed
from simulator.jit.addresses import bound_address
from simulator.jit.calls import Callback, attempt
from simulator.jit.compiling import compiled, compiled_as
from simulator.jit.records import fixed
from simulator.jit.structs import struct
from simulator.kernel.bits import bit, each, has_bit, index, rarely
from simulator.kernel.match import A_HOOK, Match

_FAILED_COMPILED = "A custom rule failed in compiled code. `cardsim run` at this table says on which line."

_thread = threading.local()  # `failure`: the message of the last Python hook that failed in a call from compiled code


@struct
class HookCall:
    """A call of one hook. Each hook takes only some of the last four fields.

    Attributes:
        match: The `match` of the state in which it is called.
        hook: The hook's position among its game's.
        seat: The seat concerned.
        rank: The rank concerned.
        number: A count of cards, or a pile's top.
        usual: The answer of the table's options.
    """

    match: Match
    hook: int
    seat: int
    rank: int
    number: int
    usual: int


plain_hooks: dict[int, Callable[[HookCall], int]] = {}  # by `match.custom.key`


class HookFailed(StrategyFailed):
    """A hook of a rule file raised an exception, or gave a wrong answer.

    Compiled code cannot carry a Python hook's message. So without one, it takes the last from this thread.
    """

    def __init__(self, message: str = "") -> None:
        super().__init__(message or getattr(_thread, "failure", _FAILED_COMPILED))


def _call_in_python(call: HookCall) -> int:
    if (hooks := plain_hooks.get(call.match.custom.key)) is None:
        raise HookFailed("This state has custom rules that this process has not loaded. Make a game with them first.")
    return hooks(call)


def _call_back(call: HookCall) -> int:
    try:
        return _call_in_python(call)
    except (HookFailed, KeyboardInterrupt) as failure:
        _thread.failure = str(failure) or "A custom rule was interrupted."
        raise


_callback = Callback(_call_back, HookCall)
_callback_address = bound_address("plain_hooks", _callback.address)


@compiled
def has_hook(state: Any, hook: int) -> bool:
    """Return whether a rule file of this table has the hook. In specialised code the answer is a constant."""
    return rarely(has_bit(fixed(state).match.custom.hooks, hook))


def _call_by_address(state: Any, hook: int, seat: int, rank: int, number: int, usual: int) -> int:
    match = state.match
    code = fixed(match).linked.hooks[hook] or match.hook_code.addresses[hook] or _callback_address()
    returned, answer = attempt(code, HookCall(match, hook, seat, rank, number, usual), 0)
    if rarely(not returned):
        match.at_fault = A_HOOK
        if code == _callback_address():
            raise HookFailed
        raise HookFailed(_FAILED_COMPILED)
    return answer


@compiled_as(_call_by_address)
def call_hook(state: Any, hook: int, seat: int, rank: int, number: int, usual: int) -> int:
    """Call a hook in each rule file that has it, and return the last answer. `HookCall` describes the arguments."""
    return _call_in_python(HookCall(state.match, hook, seat, rank, number, usual))


@compiled
def ranks_allowed(state: Any, hook: int, seat: int, top: int, ranks: int, usual: int) -> int:
    """Return those of a set of ranks that a hook lets go on `top`, where the options allow the set `usual`."""
    code = fixed(state).match.hook_code
    answers = code.answers[index(top)]
    allowed = ranks & (usual & answers.if_usual | ~usual & answers.otherwise)
    if not code.knows_all_answers:
        for rank in each(ranks & ~answers.known):
            allowed |= bit(rank) * call_hook(state, hook, seat, rank, top, usual >> rank & 1)
    return allowed
