"""Playing deals in which users' strategies and rules answer each call twice, as plain Python and compiled."""

import ctypes
import dataclasses
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from simulator.execution.simulation import Fault, Simulation
from simulator.games.hooks.user_rules import UserRules
from simulator.games.specs import Entrant
from simulator.jit.calls import Callback, call_at_address
from simulator.jit.guards import GuardFailure
from simulator.kernel.hooks import HookCall
from simulator.kernel.match import MAX_ANSWER_WORDS, Match
from simulator.kernel.states import snapshot
from simulator.statistics.tally import Rows
from simulator.strategies.capture import Capture
from simulator.strategies.plain_python import PlainDecision
from simulator.strategies.syntax import source_line


class Mismatch(Exception):
    """The strategy or the rules of this name and source play differently when compiled. `reason` tells how."""

    def __init__(self, name: str, source_digest: str, reason: str) -> None:
        super().__init__(name, source_digest, reason)
        self.name, self.source_digest, self.reason = name, source_digest, reason


class StopDeal(BaseException):
    """Aborts a deal from within a decision."""


class ComparingSimulation(Simulation):
    """Plays with the entrants at `places` in plain Python, and compares their decisions with those of `compiled`.

    With `allows_guards` it is no mismatch if compiled code raises, since a run then plays that deal in Python. With
    `compares_hooks`, each call of a compiled hook in the real game is compared too.
    """

    def __init__(
        self, compiled: Simulation, places: Collection[int], allows_guards: bool = True, compares_hooks: bool = True
    ) -> None:
        lineup = compiled.lineup
        super().__init__(dataclasses.replace(lineup, in_python=lineup.in_python | set(places), specialise_from=None))
        self.mismatch: Mismatch | None = None
        self._allows_guards, self._compiled = allows_guards, compiled  # which keeps its code alive
        plain_at = {each.address: each for each in self.agents.plain_decisions}
        for place in places:
            for here, there in zip(_addresses(self, place), _addresses(compiled, place), strict=True):
                if plain := plain_at.get(here):
                    code = None if place in lineup.in_python else there
                    plain.decide = partial(self._compare, lineup.entrants[place], plain, plain.decide, code)
        if (custom := lineup.config.custom) and compares_hooks:
            self._hook_callback = Callback(partial(self._compare_hook, custom), HookCall)
            for place in self.hooks:
                self.state.match.hook_code.addresses[place] = self._hook_callback.address

    def play(self, first_deal: int, deals: int, with_details: bool = False) -> Rows:
        """Play these deals, counted from 1, or raise a Mismatch or a Fault."""
        try:
            with np.errstate(all="ignore"):  # compiled code gives no warnings
                return super().play(first_deal, deals, with_details)
        except Fault as fault:
            raise self.mismatch or fault from None

    def _compare(
        self, entrant: Entrant, plain: PlainDecision, decide: Callable[..., Any], code: int | None, *arguments: Any
    ) -> Any:
        """Return Python's answer to a decision, having compared it with that of the machine code at `code`."""
        if self.mismatch:
            raise StopDeal
        view = arguments[0]
        stream, memory = view._state.match.seats[view.seat].stream, view.memory
        chance_before, memory_before = stream.state, memory.copy()
        python = self._in_python(plain, decide, *arguments)
        if code:
            python_chance, python_memory = stream.state, memory.copy()
            stream.state, memory[:] = chance_before, memory_before
            compiled = call_at_address(code, len(python) if isinstance(python, tuple) else MAX_ANSWER_WORDS, *arguments)
            if isinstance(compiled, Exception) and self._allows_guards:
                difference = None
            elif isinstance(python, Exception) or isinstance(compiled, Exception):
                difference = _exception_difference(python, compiled)
            elif python != compiled:
                difference = f"Python gives {_shown(plain, python)}, and compiled code {_shown(plain, compiled)}"
            elif stream.state != python_chance:
                difference = "it draws other random numbers"
            else:
                difference = _memory_difference(python_memory, memory)
            stream.state, memory[:] = python_chance, python_memory
            if difference:
                reason = _mismatch_reason([plain.function], difference, compiled, str(view))
                self.mismatch = Mismatch(entrant.name, entrant.source_digest, reason)
                raise StopDeal
        if isinstance(python, Exception):
            raise python
        return python

    def _compare_hook(self, custom: UserRules, call: HookCall) -> int:
        """Return Python's answer to a call of a hook, having run its machine code on a copy of the state."""
        if self.mismatch:
            raise StopDeal
        before, twin = snapshot(self.state), snapshot(self.state)
        python = self._in_python(None, custom.call, call)
        compiled = call_at_address(self.hooks[call.hook].address, 1, dataclasses.replace(call, match=twin.match))
        if isinstance(compiled, Exception) and self._allows_guards:
            difference = None
        elif isinstance(python, Exception) or isinstance(compiled, Exception):
            difference = _exception_difference(python, compiled)
        elif python != compiled[0]:
            difference = f"Python gives {python}, and compiled code {compiled[0]}"
        else:
            difference = _state_difference(self.state, twin)
        if difference:
            functions, where = custom.functions_at(call.hook), self.lineup.game.describe(before)
            reason = _mismatch_reason(functions, difference, compiled, where)
            self.mismatch = Mismatch(custom.name, custom.digest, reason)
            raise StopDeal
        if isinstance(python, Exception):
            raise python
        return python

    def _in_python(self, plain: PlainDecision | None, decide: Callable[..., Any], *arguments: Any) -> Any:
        """Return the answer in plain Python to a decision, or without `plain` to a hook's call, or what it raised."""
        try:
            return decide(*arguments)
        except Exception as error:
            return error


def _addresses(simulation: Simulation, place: int) -> list[int]:
    agent = simulation.state.match.entrants[place].agent
    return [*agent.code, agent.observer]


def _exception_difference(python: Any, compiled: Any) -> str | None:
    if not isinstance(compiled, Exception):
        return f"Python raises {type(python).__name__}, and compiled code goes on"
    return None if isinstance(python, Exception) else f"compiled code raises {type(compiled).__name__}"


def _state_difference(python: Any, compiled: Any) -> str | None:
    """Describe how the states that a hook has left differ, or return None."""
    games = [
        (bytes(each)[ctypes.sizeof(Match) :], each.match.seat, each.match.cards.state) for each in (python, compiled)
    ]
    if games[0] != games[1]:
        return "it acts otherwise"
    for one, other in zip(python.match.custom.of[: python.match.custom.files], compiled.match.custom.of, strict=False):
        if one.stream.state != other.stream.state:
            return "it draws other random numbers"
        if difference := _memory_difference(np.asarray(one.memory), np.asarray(other.memory), "table"):
            return difference
    return None


def _memory_difference(python: np.ndarray, compiled: np.ndarray, owner: str = "view") -> str | None:
    """Describe the first slot that differs by more than rounding, or return None."""
    if python.tobytes() != compiled.tobytes():
        for slot in np.flatnonzero(~np.isclose(python, compiled, rtol=1e-5, atol=1e-9, equal_nan=True)):
            return f"Python leaves {python[slot]:g} in {owner}.memory[{slot}], and compiled code {compiled[slot]:g}"
    return None


def _shown(plain: PlainDecision, words: tuple[int, ...]) -> str:
    return plain.decision.show(plain.decision.answer(*words))


def _mismatch_reason(functions: Sequence[Any], difference: str, compiled: Any, where: str) -> str:
    """Return the notice's text: the cause and its line if a guard knows them, and otherwise the position `where`.

    `functions` are the user's that were called, all of one name. A guard's line can be found only if there is one.
    """
    position = "\n".join(f"  {line}" for line in where.splitlines())
    if not isinstance(compiled, GuardFailure):
        return (
            f"Compiled, it would play differently: {difference}, in {functions[0].__name__} at this position:\n"
            f"{position}\n"
            "Look for NumPy numbers of few bits, the order of a set, or a tie that rounding breaks."
        )
    message, *place = compiled.args
    cause, _, advice = message.partition(". ")
    if place and len(functions) == 1:
        code = Capture(functions[0]).functions[place[0]].__code__
        position = source_line(code.co_filename, code.co_firstlineno + place[1])
    return f"Compiled, it would play differently: {cause}.\n{position}\n{advice}."
