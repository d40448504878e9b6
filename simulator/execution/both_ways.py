"""Playing a strategy's first decisions both compiled and as plain Python, to see whether they agree.

The sample is bounded by work, never by the clock, so it is the same on every machine.
"""

import ctypes
import dataclasses
import io
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout, suppress
from functools import partial
from typing import Any

import numpy as np

from simulator.compiler.compiling import Routine
from simulator.execution.worker import Fault, Worker
from simulator.kernel.match import MAX_ANSWER_WORDS
from simulator.usercode.capture import Capture, captures_of
from simulator.usercode.compile_errors import source_line
from simulator.usercode.plain_python import PlainDecision
from simulator.usercode.stand_ins import LeavesPython

MOST_DEALS = 100
_WORK = 1_200_000  # in lines of Python; about a third of a second
_WORK_A_DECISION = 300  # what it costs to compare one
_BYTES_A_LINE = 2_000  # a decision may run through all its arrays in one line
_MOST_A_DEAL = 1_500  # so that a game that loops does not take it all


class _Enough(BaseException):
    """Breaks off a deal."""


class _RaisedRecord(ctypes.Structure):
    """How Numba reports an exception: as a pickle of its class, arguments and place."""

    _fields_ = [("pickle", ctypes.c_void_p), ("size", ctypes.c_int32)]


class Sample:
    """Some deals on a worker whose entrants are one strategy, in plain Python. `routines` are by decision.

    `difference` tells of the first in which the routines disagree. `failed` is the first decision that raised.
    """

    def __init__(self, worker: Worker, routines: Mapping[str, Routine]) -> None:
        self.difference: str | None = None
        self.failed: tuple[PlainDecision, Exception] | None = None
        self.decisions = self._before_deal = 0
        self._work_left = _WORK
        strategy = worker.lineup.entrants[0].strategy
        arrays = {id(each): each for c in captures_of(strategy) for each in c.constants if isinstance(each, np.ndarray)}
        array_bytes = sum(each.nbytes for each in arrays.values()) + 8 * 8 * strategy.memory
        self._work_a_decision = _WORK_A_DECISION + array_bytes // _BYTES_A_LINE
        for plain in worker.agents.plain_decisions:
            plain.decide = partial(self._compare, plain, plain.decide, routines.get(plain.decision.name))
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            for deal in range(1, MOST_DEALS + 1):
                if self._work_left > 0 and not self.difference:
                    self._before_deal = self.decisions
                    with suppress(Fault):
                        worker.play(deal, 1)

    def _count_line(self, frame: Any, event: str, argument: Any) -> Any:
        self._work_left -= 1
        if self._work_left <= 0:
            raise _Enough
        return self._count_line

    def _compare(
        self, plain: PlainDecision, decide: Callable[..., Any], routine: Routine | None, view: Any, *event: Any
    ) -> Any:
        self._work_left -= self._work_a_decision
        if self._work_left <= 0 or self.difference or self.decisions - self._before_deal > _MOST_A_DEAL:
            raise _Enough
        stream, memory = view._state.match.seats[view.seat].stream, view.memory
        chance_before, memory_before = stream.state, memory.copy()
        python = self._in_python(decide, view, *event)
        self.decisions += 1
        if routine:
            python_chance, python_memory = stream.state, memory.copy()
            stream.state, memory[:] = chance_before, memory_before
            compiled = _call(routine, len(python) if isinstance(python, tuple) else MAX_ANSWER_WORDS, view, *event)
            if isinstance(python, Exception) or isinstance(compiled, Exception):
                how = _failed_alone(plain, python, compiled)
            elif python != compiled:
                how = f"Python gives {_shown(plain, python)}, and compiled code {_shown(plain, compiled)}"
            elif stream.state != python_chance:
                how = "it draws other random numbers"
            else:
                how = _other_memory(python_memory, memory)
            stream.state, memory[:] = python_chance, python_memory
            if how:
                self.difference = _told(plain, how, compiled, view)
                raise _Enough
        if isinstance(python, Exception):
            self.failed = self.failed or (plain, python)
            raise python
        return python

    def _in_python(self, decide: Callable[..., Any], *arguments: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(self._count_line)
        try:
            answer = decide(*arguments)
        except Exception as error:
            answer = error
        finally:
            sys.settrace(tracer)
        if self._work_left <= 0:  # the strategy may have caught _Enough
            raise _Enough
        return answer


def _call(routine: Routine, size: int, *structs: Any) -> tuple[int, ...] | Exception:
    """A routine's answer in whole numbers, or what it raised."""
    fields = [getattr(each, field.name) for each in structs for field in dataclasses.fields(each)]
    words = [each if isinstance(each, int) else ctypes.addressof(each) for each in fields]
    answer, raised = (ctypes.c_int64 * MAX_ANSWER_WORDS)(), ctypes.POINTER(_RaisedRecord)()
    function = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * len(words))
    if function(routine.address)(answer, ctypes.byref(raised), *words) == 0:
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
    if not isinstance(compiled, LeavesPython):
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
