"""Playing deals in which users' strategies make each decision twice, as plain Python and compiled."""

import dataclasses
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np

from simulator.execution.simulation import Fault, Simulation
from simulator.games.specs import Entrant
from simulator.jit.calls import call_at_address
from simulator.jit.guards import GuardFailure
from simulator.kernel.match import MAX_ANSWER_WORDS
from simulator.statistics.tally import Rows
from simulator.strategies.capture import Capture
from simulator.strategies.plain_python import PlainDecision
from simulator.strategies.syntax import source_line


class Mismatch(Exception):
    """The strategy of this name and source plays differently when it is compiled. `reason` tells its user how."""

    def __init__(self, name: str, source_digest: str, reason: str) -> None:
        super().__init__(name, source_digest, reason)
        self.name, self.source_digest, self.reason = name, source_digest, reason


class StopDeal(BaseException):
    """Aborts a deal from within a decision."""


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
                difference = _exception_difference(plain, python, compiled)
            elif python != compiled:
                difference = f"Python gives {_shown(plain, python)}, and compiled code {_shown(plain, compiled)}"
            elif stream.state != python_chance:
                difference = "it draws other random numbers"
            else:
                difference = _memory_difference(python_memory, memory)
            stream.state, memory[:] = python_chance, python_memory
            if difference:
                self.mismatch = Mismatch(
                    entrant.name, entrant.source_digest, _mismatch_reason(plain, difference, compiled, view)
                )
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


def _exception_difference(plain: PlainDecision, python: Any, compiled: Any) -> str | None:
    if not isinstance(compiled, Exception):
        return f"Python raises {type(python).__name__}, and compiled code goes on"
    return None if isinstance(python, Exception) else f"compiled code raises {type(compiled).__name__}"


def _memory_difference(python: np.ndarray, compiled: np.ndarray) -> str | None:
    """Describe the first slot that differs by more than rounding, or return None."""
    if python.tobytes() != compiled.tobytes():
        for slot in np.flatnonzero(~np.isclose(python, compiled, rtol=1e-5, atol=1e-9, equal_nan=True)):
            return f"Python leaves {python[slot]:g} in view.memory[{slot}], and compiled code {compiled[slot]:g}"
    return None


def _shown(plain: PlainDecision, words: tuple[int, ...]) -> str:
    return plain.decision.show(plain.decision.answer(*words))


def _mismatch_reason(plain: PlainDecision, difference: str, compiled: Any, view: Any) -> str:
    """Return the notice's text: the cause and its line if a guard knows them, and otherwise the position."""
    position = "\n".join(f"  {line}" for line in str(view).splitlines())
    if not isinstance(compiled, GuardFailure):
        return (
            f"Compiled, it would play differently: {difference}, in {plain.function.__name__} at this position:\n"
            f"{position}\n"
            "Look for NumPy numbers of few bits, the order of a set, or a tie that rounding breaks."
        )
    message, *place = compiled.args
    cause, _, advice = message.partition(". ")
    if place:
        code = Capture(plain.function).functions[place[0]].__code__
        position = source_line(code.co_filename, code.co_firstlineno + place[1])
    return f"Compiled, it would play differently: {cause}.\n{position}\n{advice}."
