"""A sample of deals, played apart from any run, in which each decision is compared with plain Python's.

It is bounded by counted work, never by the clock, so it is the same on every machine.
"""

import io
import sys
import warnings
from collections.abc import Callable, Collection
from contextlib import redirect_stdout, suppress
from typing import Any

import numpy as np

from simulator.execution.checking.comparison import ComparingSimulation, Mismatch, StopDeal
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.strategies.capture import captures_of
from simulator.strategies.plain_python import PlainDecision
from simulator.strategies.strategy import Strategy

# Work is counted in lines of Python. These figures decide which strategies a run of version 1.1 had compiled.
FULL_WORK = 1_200_000  # about a third of a second
_MOST_DEALS = 100
_WORK_A_DECISION = 300  # what it costs to compare one
_BYTES_A_LINE = 2_000  # a decision may run through all its arrays in one line
_MOST_DECISIONS_A_DEAL = 1_500  # so that a game that loops does not take it all

_WORK_A_ROLLOUT = 50  # of a built-in player that searches


class Sample(ComparingSimulation):
    """Making one plays the line-up's first deals, until they show a `mismatch` or have cost `work`.

    `failed` is the first decision at which Python raised. `deals` counts those that were compared to their end.
    """

    def __init__(
        self, lineup: Lineup, places: Collection[int], work: int = FULL_WORK, allows_guards: bool = False
    ) -> None:
        super().__init__(Simulation(lineup), places, allows_guards)
        self.failed: tuple[PlainDecision, Exception] | None = None
        self.deals = self.decisions = self.work = self._before_deal = self._rollouts = 0
        self._most_work = work
        strategies = {lineup.entrants[place].strategy for place in places}
        self._work_a_decision = {each: _WORK_A_DECISION + _array_bytes(each) // _BYTES_A_LINE for each in strategies}
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            for deal in range(1, _MOST_DEALS + 1):
                if self.work + _WORK_A_ROLLOUT * self._rollouts < work and not self.mismatch:
                    self._play_one(deal, has_rivals=len(places) < len(lineup.entrants))

    def _play_one(self, deal: int, has_rivals: bool) -> None:
        self._before_deal = self.decisions
        with suppress(Fault, Mismatch):
            self.play(deal, 1)
            self.deals += self.decisions > self._before_deal
        self._rollouts = self.state.scratch_states[0].match.games_begun * has_rivals

    def _count_line(self, frame: Any, event: str, argument: Any) -> Any:
        self.work += 1
        if self.work >= self._most_work:
            raise StopDeal
        return self._count_line

    def _in_python(self, plain: PlainDecision, decide: Callable[..., Any], *arguments: Any) -> Any:
        self.work += self._work_a_decision[plain.strategy]
        if self.work >= self._most_work or self.decisions - self._before_deal > _MOST_DECISIONS_A_DEAL:
            raise StopDeal
        tracer = sys.gettrace()
        sys.settrace(self._count_line)
        try:
            answer = decide(*arguments)
        except Exception as error:
            answer = error
        finally:
            sys.settrace(tracer)
        if self.work >= self._most_work:  # the strategy may have caught StopDeal
            raise StopDeal
        self.decisions += 1
        if isinstance(answer, Exception):
            self.failed = self.failed or (plain, answer)
        return answer


def _array_bytes(strategy: Strategy) -> int:
    arrays = {id(each): each for c in captures_of(strategy) for each in c.constants if isinstance(each, np.ndarray)}
    return sum(each.nbytes for each in arrays.values()) + 8 * 8 * strategy.memory
