"""Running a strategy as plain Python, called back by a compiled engine."""

import itertools
import numbers
import sys
from collections.abc import Callable, Mapping
from typing import Any

from simulator.jit.calls import Callback
from simulator.jit.structs import field_classes
from simulator.kernel.match import Event
from simulator.kernel.states import snapshot
from simulator.strategies.strategy import OBSERVE, Decision, Strategy

_call_numbers = itertools.count(1)


class WrongAnswer(Exception):
    """A strategy returned something of the wrong type."""


class PlainDecision(Callback):
    """A callback that makes one decision of a strategy in plain Python, in games that are played on `state`.

    Attributes:
        decide: Takes a view, and for an observer an event, and returns the answer as integers. It may be wrapped.
        view: The view of the last call, kept so that a fault can be explained.
        answer: What the strategy last returned.
        asked_at: The number of the last call, counted over all such callbacks.
    """

    def __init__(self, strategy: Strategy, given: Mapping[str, Any], decision: Decision, state: Any) -> None:
        self.observes = decision.name == OBSERVE
        argument_classes = (decision.view, Event) if self.observes else (decision.view,)
        super().__init__(self._enter, *argument_classes)
        self.strategy, self.decision, self._state = strategy, decision, state
        self.function = strategy.all_functions[decision.name]
        self._arguments = strategy.arguments(decision.name, given)
        self._words = 0 if decision.answer is int else len(field_classes(decision.answer))
        self.decide: Callable[..., tuple[int, ...]] = self._decide
        self.asked_at = 0
        self.view: Any = None
        self.answer: Any = None

    def _enter(self, view: Any, *event: Event) -> tuple[int, ...]:
        self.asked_at, self.view = next(_call_numbers), view
        view._state.in_play = self._state  # a part of the view that is kept, such as its rules, needs it alive
        holders = sys.getrefcount(view)
        answer = self.decide(view, *event)
        if sys.getrefcount(view) > holders:  # the strategy has kept it, so play must not change it
            vars(view)[next(iter(vars(view)))] = snapshot(view._state)
        return answer

    def _decide(self, view: Any, *event: Event) -> tuple[int, ...]:
        answer = self.function(view, *event, *self._arguments)
        if self.observes:
            return (0,)
        self.answer = answer
        if not self._words:
            words = (answer,)
        elif isinstance(answer, self.decision.answer):
            words = tuple(vars(answer).values())
        elif isinstance(answer, tuple) and len(answer) == self._words:
            words = answer
        else:
            raise WrongAnswer
        for word in words:
            if type(word) is not int or not -(2**63) < word < 2**63:
                return tuple(map(_as_word, words))
        return words

    @property
    def move(self) -> Any:
        """The last answer, in the game's own form."""
        return self.decision.answer(*self.answer) if isinstance(self.answer, tuple) else self.answer


def _as_word(number: Any) -> int:
    is_whole = isinstance(number, numbers.Integral) or type(number).__name__ == "bool"  # NumPy's is not Integral
    if not is_whole or abs(int(number)) >= 2**63:
        raise WrongAnswer
    return int(number)
