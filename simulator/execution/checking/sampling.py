"""Samples: deals played apart from any run, in which each compiled decision is compared with plain Python's.

A sample is bounded by counted work, never by the clock, so it is the same on every machine. Its outcome is cached
until the code, its data, its parameters or the table change.
"""

import functools
import io
import json
import sys
import warnings
from collections.abc import Callable, Collection, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numba
import numpy as np

from simulator.errors import BadInput
from simulator.execution.checking.comparison import ComparingSimulation, Mismatch, StopDeal
from simulator.execution.driver import AS_GIVEN
from simulator.execution.faults import users_line
from simulator.execution.jobs import Lineup, baseline_lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.games.agents import decisions_of
from simulator.games.game import Game, TableConfig
from simulator.games.hooks.machine_code import compile_hooks
from simulator.games.hooks.user_rules import UserRules
from simulator.games.specs import Entrant
from simulator.jit.cache import cached_text, digest_of, package_digest
from simulator.strategies.capture import Capture, captures_of
from simulator.strategies.inspection import refuse_length_of_hand
from simulator.strategies.plain_python import PlainDecision, WrongAnswer
from simulator.strategies.strategy import Strategy
from simulator.strategies.translation.diagnostics import CompileError
from simulator.strategies.translation.driver import compile_decision

# Work is counted in lines of Python. These figures decide which strategies a run of version 1.1 had compiled.
FULL_WORK = 1_200_000  # about a third of a second
_MOST_DEALS = 100
_WORK_A_DECISION = 300  # what it costs to compare one
_BYTES_A_LINE = 2_000  # a decision may run through all its arrays in one line
_MOST_DECISIONS_A_DEAL = 1_500  # so that a game that loops does not take it all

_WORK_A_ROLLOUT = 50  # of a built-in player that searches

_SELF_PLAY_SEED = 0  # not the run's, so that one check serves every run
_OBJECTS = "It is made of a class or an object.\nA function that keeps what it knows in view.memory can be compiled."


outcomes_in_memory: dict[str, str] = {}  # as JSON, by key; they serve also where no cache can be written


class Sample(ComparingSimulation):
    """A line-up's first deals, played on construction until they show a `mismatch` or have cost `work`.

    `failed` is the first decision at which Python raised. `deals` counts those that were compared to their end.
    Without `places`, it is the table's hooks that are compared.
    """

    def __init__(
        self, lineup: Lineup, places: Collection[int], work: int = FULL_WORK, allows_guards: bool = False
    ) -> None:
        super().__init__(Simulation(lineup), places, allows_guards, compares_hooks=not places)
        self.failed: tuple[PlainDecision, Exception] | None = None
        self.deals = self.decisions = self.work = self._before_deal = self._rollouts = 0
        self._most_work = work
        strategies = {lineup.entrants[place].strategy for place in places}
        self._work_a_decision = {each: _WORK_A_DECISION + _array_bytes(each) // _BYTES_A_LINE for each in strategies}
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            for deal in range(1, _MOST_DEALS + 1):
                if self.work + _WORK_A_ROLLOUT * self._rollouts < work and not self.mismatch:
                    self._play_one(deal, has_opponents=len(places) < len(lineup.entrants))

    def _play_one(self, deal: int, has_opponents: bool) -> None:
        self._before_deal = self.decisions
        with suppress(Fault, Mismatch):
            self.play(deal, 1)
            self.deals += self.decisions > self._before_deal
        self._rollouts = self.state.scratch_states[0].match.games_begun * has_opponents

    def _count_line(self, frame: Any, event: str, argument: Any) -> Any:
        self.work += 1
        if self.work >= self._most_work:
            raise StopDeal
        return self._count_line

    def _in_python(self, plain: PlainDecision | None, decide: Callable[..., Any], *arguments: Any) -> Any:
        self.work += self._work_a_decision[plain.strategy] if plain else _WORK_A_DECISION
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
        if plain and isinstance(answer, Exception):
            self.failed = self.failed or (plain, answer)
        return answer


def _array_bytes(strategy: Strategy) -> int:
    arrays = {id(each): each for c in captures_of(strategy) for each in c.constants if isinstance(each, np.ndarray)}
    return sum(each.nbytes for each in arrays.values()) + 8 * 8 * strategy.memory


def reason_not_to_compile(game: Game, config: TableConfig, entrant: Entrant) -> str:
    """Return why the entrant does not compile, or differs from Python against itself, or else ""."""
    lineup = Lineup(game, config, (entrant,) * config.players, AS_GIVEN, _SELF_PLAY_SEED)
    return cached_outcome([lineup], "self-play", partial(_check_by_self_play, lineup))


def reason_not_to_compile_rules(game: Game, config: TableConfig) -> str:
    """Return why the table's rule files do not compile, or differ from Python among baselines, or else ""."""
    assert config.custom
    custom = replace(config.custom, in_python=False)
    lineup = baseline_lineup(game, replace(config, custom=custom), _SELF_PLAY_SEED)

    def check() -> str:
        custom.refuse_if_broken(config)
        try:
            compile_hooks(custom)
        except CompileError as refusal:
            if refusal.is_wrong:
                raise
            return str(refusal)
        mismatch = Sample(lineup, ()).mismatch
        return mismatch.reason if mismatch else ""

    return cached_outcome([lineup], "rules", check)


def _check_by_self_play(lineup: Lineup) -> str:
    game, entrant = lineup.game, lineup.entrants[0]
    strategy = entrant.strategy
    refuse_length_of_hand(strategy, game.on_length_of_hand)
    if strategy.bots:
        return _OBJECTS
    try:
        for decision in decisions_of(game, strategy):
            compile_decision(strategy, decision, entrant.release)
    except CompileError as refusal:
        if refusal.is_wrong:
            raise
        if refusal.is_suspect:  # other strategies are not run here, since they may record their games
            _refuse_if_broken(lineup, refusal)
        return str(refusal)
    mismatch = Sample(lineup, range(len(lineup.entrants))).mismatch
    return mismatch.reason if mismatch else ""


def _refuse_if_broken(lineup: Lineup, refusal: CompileError) -> None:
    """Raise BadInput if plain Python fails on the same mistake, as a compiled language would."""
    everyone = frozenset(range(len(lineup.entrants)))
    if failed := Sample(replace(lineup, in_python=everyone), everyone).failed:
        plain, error = failed
        if isinstance(error, WrongAnswer):
            raise refusal
        if isinstance(error, NameError | AttributeError):
            raise BadInput(f"It raises {type(error).__name__}: {error}.\n{users_line(plain, error)}")


def cached_outcome(lineups: Sequence[Lineup], method: object, check: Callable[[], Any]) -> Any:
    """Return the result of `check` for these line-ups, through JSON. `method` tells different checks apart."""
    code_of = functools.cache(_code_of)
    tables = [
        (
            (lineup.game.digest, lineup.config.players, lineup.config.decks, lineup.seating),
            sorted(lineup.config.rules.items()),
            (custom.digest, _code_of_rules(custom)) if (custom := lineup.config.custom) else (),
            [(each.source_digest, each.spec, each.release) for each in lineup.entrants],
            [code_of(each.strategy) for each in lineup.entrants if not each.is_built_in],
        )
        for lineup in lineups
    ]
    key = digest_of(tables, method, package_digest(), numba.__version__, np.__version__, sys.version)
    if key not in outcomes_in_memory:
        outcomes_in_memory[key] = cached_text(f"checked_{key}", lambda: json.dumps(check()))
    return json.loads(outcomes_in_memory[key])


def _code_of_rules(custom: UserRules) -> list[str]:
    return [Capture(function).code_digest for function in custom.functions_at()]


def _code_of(strategy: Strategy) -> str:
    """Return a digest of the code and of its place, which a notice names."""
    return digest_of(
        *(
            (each.code_digest, [(f.__code__.co_filename, f.__code__.co_firstlineno) for f in each.own_functions])
            for each in captures_of(strategy)
        )
    )
