"""Playing deals in which users' strategies make each decision twice, as plain Python and compiled."""

import ctypes
import dataclasses
import pickle
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np

from simulator.execution.simulation import Fault, Simulation
from simulator.games.specs import Entrant
from simulator.jit.guards import GuardFailure
from simulator.kernel.match import MAX_ANSWER_WORDS
from simulator.statistics.rows import Rows
from simulator.strategies.capture import Capture
from simulator.strategies.plain_python import PlainDecision
from simulator.strategies.syntax import source_line

_Answer = ctypes.c_int64 * MAX_ANSWER_WORDS


class Mismatch(Exception):
    """The strategy of this name and source plays otherwise when it is compiled, as `reason` tells its user."""

    def __init__(self, name: str, source_digest: str, reason: str) -> None:
        super().__init__(name, source_digest, reason)
        self.name, self.source_digest, self.reason = name, source_digest, reason


class StopDeal(BaseException):
    """Breaks off a deal from within a decision."""


class _RaisedRecord(ctypes.Structure):
    """How Numba reports an exception: as a pickle of its class, arguments and place."""

    _fields_ = [("pickle", ctypes.c_void_p), ("size", ctypes.c_int32)]


class ComparingSimulation(Simulation):
    """Plays with the entrants at `places` in plain Python, and compares their decisions with those of `compiled`.

    With `allows_guards` it is no mismatch if compiled code raises, since a run then plays that deal in Python.
    """

    def __init__(self, compiled: Simulation, places: Collection[int], allows_guards: bool = True) -> None:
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

    def play(self, first_deal: int, deals: int, with_details: bool = False) -> Rows:
        """Play these deals, counted from 1, or raise a Mismatch or a Fault."""
        try:
            with np.errstate(all="ignore"):  # compiled code gives no warnings
                return super().play(first_deal, deals, with_details)
        except Fault as fault:
            raise self.mismatch or fault from None

    def _compare(
        self, entrant: Entrant, plain: PlainDecision, decide: Callable[..., Any], code: int | None, *question: Any
    ) -> Any:
        """Return Python's answer to a view and any event, having held that of the code at this address against it."""
        if self.mismatch:
            raise StopDeal
        view = question[0]
        stream, memory = view._state.match.seats[view.seat].stream, view.memory
        chance_before, memory_before = stream.state, memory.copy()
        python = self._in_python(plain, decide, *question)
        if code:
            python_chance, python_memory = stream.state, memory.copy()
            stream.state, memory[:] = chance_before, memory_before
            compiled = _call(code, len(python) if isinstance(python, tuple) else MAX_ANSWER_WORDS, *question)
            if isinstance(compiled, Exception) and self._allows_guards:
                how = None
            elif isinstance(python, Exception) or isinstance(compiled, Exception):
                how = _failed_alone(plain, python, compiled)
            elif python != compiled:
                how = f"Python gives {_shown(plain, python)}, and compiled code {_shown(plain, compiled)}"
            elif stream.state != python_chance:
                how = "it draws other random numbers"
            else:
                how = _other_memory(python_memory, memory)
            stream.state, memory[:] = python_chance, python_memory
            if how:
                self.mismatch = Mismatch(entrant.name, entrant.source_digest, _told(plain, how, compiled, view))
                raise StopDeal
        if isinstance(python, Exception):
            raise python
        return python

    def _in_python(self, plain: PlainDecision, decide: Callable[..., Any], *arguments: Any) -> Any:
        """Return the answer in plain Python, or what it raised."""
        try:
            return decide(*arguments)
        except Exception as error:
            return error


def _addresses(simulation: Simulation, place: int) -> list[int]:
    agent = simulation.state.match.entrants[place].agent
    return [*agent.code, agent.observer]


@cache
def _field_names(struct: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(struct)]


@cache
def _function_at(address: int, words: int) -> Callable[..., int]:
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * words)(address)


def _call(address: int, size: int, *structs: Any) -> tuple[int, ...] | Exception:
    """Return a compiled decision's answer in whole numbers, or what it raised."""
    fields = [getattr(each, name) for each in structs for name in _field_names(each.__class__)]
    words = [each if isinstance(each, int) else ctypes.addressof(each) for each in fields]
    answer, raised = _Answer(), ctypes.POINTER(_RaisedRecord)()
    if _function_at(address, len(words))(answer, ctypes.byref(raised), *words) == 0:
        return tuple(answer[:size])
    with suppress(Exception):  # not every exception leaves a record that can be read
        kind, arguments, _ = pickle.loads(ctypes.string_at(raised.contents.pickle, raised.contents.size))
        return kind(*arguments)
    return RuntimeError()


def _failed_alone(plain: PlainDecision, python: Any, compiled: Any) -> str | None:
    if not isinstance(compiled, Exception):
        return f"Python raises {type(python).__name__}, and compiled code goes on"
    return None if isinstance(python, Exception) else f"compiled code raises {type(compiled).__name__}"


def _other_memory(python: np.ndarray, compiled: np.ndarray) -> str | None:
    """Sums may be rounded differently, which matters only if it changes a move."""
    if python.tobytes() != compiled.tobytes():
        for slot in np.flatnonzero(~np.isclose(python, compiled, rtol=1e-5, atol=1e-9, equal_nan=True)):
            return f"Python leaves {python[slot]:g} in view.memory[{slot}], and compiled code {compiled[slot]:g}"
    return None


def _shown(plain: PlainDecision, words: tuple[int, ...]) -> str:
    return plain.decision.show(plain.decision.answer(*words))


def _told(plain: PlainDecision, how: str, compiled: Any, view: Any) -> str:
    """The cause and its line if a guard knows them, and otherwise the position."""
    position = "\n".join(f"  {line}" for line in str(view).splitlines())
    if not isinstance(compiled, GuardFailure):
        return (
            f"Compiled, it would play differently: {how}, in {plain.function.__name__} at this position:\n{position}\n"
            "Look for NumPy numbers of few bits, the order of a set, or a tie that rounding breaks."
        )
    message, *place = compiled.args
    cause, _, advice = message.partition(". ")
    if place:
        code = Capture(plain.function).functions[place[0]].__code__
        position = source_line(code.co_filename, code.co_firstlineno + place[1])
    return f"Compiled, it would play differently: {cause}.\n{position}\n{advice}."
