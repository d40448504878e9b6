"""A strategy's decision made in plain Python, for a compiled engine that cannot tell the difference."""

import dataclasses
import itertools
import numbers
from collections.abc import Mapping
from typing import Any

from simulator.compiler.calls import Callback
from simulator.usercode.strategy import Decision, Strategy

_ticks = itertools.count(1)


class WrongAnswer(Exception):
    """A strategy returned something of the wrong type."""


class PlainDecision(Callback):
    """It keeps its last question and answer, so that a fault can be explained."""

    def __init__(self, strategy: Strategy, given: Mapping[str, Any], decision: Decision) -> None:
        super().__init__(self._decide, decision.view)
        self.decision = decision
        self.function = strategy.functions[decision.name]
        self._arguments = strategy.arguments(decision.name, given)
        self.asked_at = 0
        self.view: Any = None
        self.answer: Any = None

    def _decide(self, view: Any) -> Any:
        self.asked_at, self.view = next(_ticks), view
        self.answer = self.function(view, *self._arguments)
        is_struct = self.decision.answer is not int and isinstance(self.answer, self.decision.answer)
        fields = dataclasses.astuple(self.answer) if is_struct else [self.answer]
        if is_struct == (self.decision.answer is int) or not all(map(_fits_a_word, fields)):
            raise WrongAnswer
        return self.answer


def _fits_a_word(number: Any) -> bool:
    is_whole = isinstance(number, numbers.Integral) or type(number).__name__ == "bool"  # NumPy's is not Integral
    return is_whole and abs(int(number)) < 2**63
