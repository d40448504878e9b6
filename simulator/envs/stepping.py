"""Taking one step of a game from Python, and asking a strategy for its move there."""

import copy
import functools
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numba import types

from simulator.errors import StrategyFailed
from simulator.execution.checking.differential import DifferentialCheck, plain_python_entrants
from simulator.execution.checking.fallback import with_fallback
from simulator.execution.driver import AS_GIVEN
from simulator.execution.faults import what_it_did
from simulator.execution.jobs import Lineup
from simulator.games.agents import Agents
from simulator.games.game import Game, TableConfig, new_state, steps_of
from simulator.games.hooks.machine_code import install_hooks
from simulator.games.specs import Entrant
from simulator.games.steps import Step
from simulator.jit.compiling import Routine
from simulator.jit.records import load_words
from simulator.kernel.match import NOBODY
from simulator.kernel.states import allocate_buffers, copy_game, snapshot

DEAL, APPLY, ASK, DETERMINIZE, INFER = range(5)


@functools.cache
def step_routine(game: Game) -> Routine:
    """Return the machine code that carries out one request: `routine(state, request, number)`.

    DEAL and APPLY play on to the next decision. APPLY makes the move of `number` words in `match.answer`, and ASK
    puts the strategy's move there. DETERMINIZE keeps what seat `number` knows, and INFER also what the others have
    shown that they lack. The routine returns 0 if the move is illegal or the strategy raised, and otherwise 1.
    """
    steps = steps_of(game)
    reset, advance, apply, ask, determinize = steps.reset, steps.advance, steps.apply, steps.ask, steps.determinize
    determinize_inferring = steps.determinize_inferring

    def build() -> Callable[..., int]:
        def step(state: Any, request: int, number: int) -> int:
            if request == ASK:
                return int(ask(state, state.match.decision, 0))
            if request == DETERMINIZE:
                determinize(state, number)
                return 1
            if request == INFER:
                determinize_inferring(state, number)
                return 1
            if request == DEAL:
                reset(state)
            elif not apply(state, state.match.decision, number):
                return 0
            state.match.decision = advance(state)
            return 1

        return step

    return game.routine("step", build, types.int64, types.int64)


def take_step(game: Game, state: Any, words: tuple[int, ...]) -> bool:
    """Make the move that these words encode, or deal if there are none. Return whether it was legal."""
    state.match.answer[: len(words)] = words
    return bool(step_routine(game)(state, APPLY if words else DEAL, len(words)))


def with_compiled_rules(game: Game, config: TableConfig) -> TableConfig:
    """Return the table config after the differential check of its rule files, and print any notice."""
    check = DifferentialCheck(game, [])
    config = check.config(config)
    check.announce(functools.partial(print, file=sys.stderr))
    return config


@dataclass(frozen=True)
class Answer:
    """A strategy's move, the state just after it was asked, and the instances of its class, if it is one."""

    move: Any
    state: Any
    objects: list[Any] | None


class Policy:
    """One strategy at one table. It answers on a state of its own, so that the caller's stays plain data."""

    def __init__(self, game: Game, config: TableConfig, entrant: Entrant, in_python: bool = False) -> None:
        self._game, self._config, self.entrant, self._lock = game, config, entrant, threading.Lock()
        notify = functools.partial(print, file=sys.stderr)
        in_python = in_python or bool(plain_python_entrants(game, config, [entrant], notify=notify))
        self._plain_lineup = Lineup(game, config, (entrant,), AS_GIVEN, seed=0, in_python=frozenset([0]))
        self._lineup = self._plain_lineup
        if not in_python:
            self._lineup = replace(self._lineup, config=with_compiled_rules(game, config), in_python=frozenset())
        self._state = new_state(game, config)
        install_hooks(self._lineup.config.custom, self._state)
        self._agents = Agents(game, config, self._state, [entrant], self._lineup.in_python)
        self._agent = self._state.match.entrants[0].agent
        allocate_buffers(self._state, self._agent.memory_size)

    @property
    def observes(self) -> bool:
        """Whether the strategy has a function that observes events."""
        return bool(self._agent.observer)

    @functools.cached_property
    def _plain(self) -> "Policy":
        return Policy(self._game, self._config, self.entrant, in_python=True)

    def ask(
        self, start: Any, seat: int, moves_since: Sequence[tuple[int, ...]] = (), objects: list[Any] | None = None
    ) -> Answer:
        """Return the strategy's answer for a seat.

        Args:
            start: The state to begin from, which is left unchanged.
            seat: The seat that is to decide once `moves_since` are made.
            moves_since: The moves from `start` to now, whose events an observing strategy is shown.
            objects: The instances of a strategy that is a class, from this seat's last Answer.
        """

        def attempt(lineup: Lineup) -> Answer:
            return (self if lineup is self._lineup else self._plain)._ask(start, seat, moves_since, objects)

        # Even a built-in strategy is asked again in plain Python, which can say what is wrong.
        return with_fallback(attempt, self._lineup, self._plain_lineup)

    def _ask(self, start: Any, seat: int, moves_since: Sequence[tuple[int, ...]], objects: list[Any] | None) -> Answer:
        with self._lock:
            state, match, bots = self._state, self._state.match, self.entrant.strategy.bots
            copy_game(state, start)
            self._take_seat(seat)
            match.seats[seat].bot = 0
            if objects:
                bots.install(match.seats[seat], copy.deepcopy(objects))
            for plain in self._agents.plain_decisions:
                plain.error = None
            for words in moves_since:
                take_step(self._game, state, words)
            step = steps_of(self._game).decisions[match.decision]
            if match.at_fault == NOBODY and step_routine(self._game)(state, ASK, 0):
                objects = bots and bots.of(match.seats[seat])
                return Answer(load_words(match.answer, step.example), snapshot(state), objects)
            raise self._explain(step) if self._lineup.in_python else StrategyFailed("Its compiled code failed.")

    def _take_seat(self, seat: int) -> None:
        match = self._state.match
        for place in match.seats[: match.players]:
            place.agent.observer = 0
        place, traits = match.seats[seat], match.seats[seat].agent.traits[:]
        place.agent, place.entrant = self._agent, 0
        place.agent.traits[:] = traits
        match.is_observed = self.observes
        match.listener = self._game.listener_code.address if self.observes else 0

    def _explain(self, step: Step) -> StrategyFailed:
        who = f"The strategy {self.entrant.as_typed}"
        plain = {each.decision.name: each for each in self._agents.plain_decisions}
        asked = next((each for each in plain.values() if each.error), plain.get(step.name))
        if asked is None:
            return StrategyFailed(f"{who} has no function for the decision {step.name}.")
        if isinstance(asked.error, KeyboardInterrupt):
            raise asked.error
        failure = StrategyFailed(f"{who} {what_it_did(asked)}\n{self._game.fault_hint(self._config)}".rstrip())
        failure.__cause__ = asked.error
        return failure
