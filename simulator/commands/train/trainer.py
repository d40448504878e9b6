"""The wiring of a training run: its line-ups, and playing each round's batches on a pool of workers."""

import functools
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from simulator.compat.names import PLUG_IN_RELEASE
from simulator.errors import StrategyFailed
from simulator.execution.checking.fallback import with_fallback
from simulator.execution.driver import AS_GIVEN
from simulator.execution.jobs import Lineup
from simulator.execution.pools import Pool
from simulator.execution.simulation import Fault, Simulation
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant, read_spec
from simulator.jit.shared_data import aligned_copy
from simulator.kernel.hooks import HookFailed
from simulator.kernel.match import A_HOOK, NOBODY
from simulator.learning.exploration import explore
from simulator.learning.players import GOAL_BY
from simulator.learning.replay_buffer import ReplayBuffer
from simulator.learning.schedule import Batch, Schedule, average
from simulator.learning.self_play import LEARNER, train_on_batch
from simulator.learning.weights import pack, quantise
from simulator.strategies.strategy import Strategy

_SIMULATIONS_KEPT = 256  # by each thread

_thread = threading.local()


@dataclass(frozen=True)
class TrainingTable:
    """A table to train at. `opponent_pool` lists each of the line-up's entrants as often as the learner meets it."""

    lineup: Lineup
    opponent_pool: tuple[int, ...]


def training_table(
    game: Game,
    config: TableConfig,
    by: str,
    seed: int,
    against: Sequence[Entrant] = (),
    in_python: Collection[Entrant] = (),
    opponent_pool: Mapping[str, int] | None = None,
) -> TrainingTable:
    """Return the table at which the learner meets `against`, or else `opponent_pool`, or else the game's own pool."""
    learner = _entrant(game, _learner(game)).as_released(PLUG_IN_RELEASE)
    entrants = [learner.with_values({"goal": GOAL_BY[by].name.lower()}), *against]
    frequencies = [0] + [1] * len(against)
    if not against:
        others = dict(opponent_pool or game.features.opponent_pool)
        frequencies = [others.pop("self", 0), *others.values()]
        entrants += [_entrant(game, name) for name in others]
    config = replace(config, rules={**config.rules, **game.features.training_rules(config)})
    plain = frozenset(place for place, each in enumerate(entrants) if each in in_python)
    lineup = Lineup(game, config, tuple(entrants), AS_GIVEN, seed, by, plain)
    return TrainingTable(lineup, tuple(place for place, times in enumerate(frequencies) for _ in range(times)))


@functools.cache
def _learner(game: Game) -> Strategy:
    return Strategy(game.name, game.features.make_policy(explore), "learner")


@functools.cache
def _entrant(game: Game, spec: str | Strategy) -> Entrant:
    return read_spec(game, spec, Path())


@dataclass(frozen=True)
class Trainer:
    """A training run, whose batches go to the tables in turn."""

    tables: Sequence[TrainingTable]
    schedule: Schedule

    def train_round(self, rounds_done: int, weights: np.ndarray, pool: Pool) -> np.ndarray:
        """Return the weights after the round that follows `rounds_done` others."""
        network, tasks = pack(quantise(weights)), []
        try:
            for batch in self.schedule.batches(rounds_done):
                table = self.tables[batch.number % len(self.tables)]
                task = pool.submit_task(table.lineup, train_replica, table.opponent_pool, batch, weights, network)
                tasks.append((table.lineup, task))
            return average((_collect(pool, *each) for each in tasks), len(tasks))
        finally:
            for _, task in tasks:
                task.cancel()


def _collect(pool: Pool, lineup: Lineup, task: Any) -> np.ndarray:
    try:
        while (weights := pool.collect(task)) is None:
            pass
    except Fault as fault:
        where = f"in game {fault.deal:,} of the training"
        if fault.seat == NOBODY:
            raise StrategyFailed(f"The engine of {lineup.game.name} raised an exception, {where}.") from None
        raise StrategyFailed(
            f"The strategy {lineup.entrants[fault.order[fault.seat]].as_typed} raised an error or made an illegal "
            f"move, {where}. `cardsim run` with it, at this table, says on which line such a fault lies."
        ) from None
    return np.require(weights, requirements="W")


def train_replica(
    lineup: Lineup, opponent_pool: Sequence[int], batch: Batch, weights: np.ndarray, network: np.ndarray
) -> np.ndarray:
    """Play a batch by `network` on this worker, and return a copy of `weights` that is trained on it.

    If users' compiled code fails, the batch is played again in plain Python. If that fails, raise Fault or HookFailed.
    """

    def attempt(seated: Lineup) -> np.ndarray:
        match, trained = _simulation_of(seated).state.match, aligned_copy(weights)
        engine, points_unit = seated.game.engine_code.address, seated.game.features.points_unit
        unit = points_unit(seated.config) if points_unit else 0
        played = train_on_batch(
            match, engine, seated.seed, batch, opponent_pool, unit, _thread.replay, network, trained
        )
        if played < batch.games:
            if match.at_fault == A_HOOK:
                raise HookFailed
            order = [seat.entrant for seat in match.seats[: match.players]]
            raise Fault(batch.first_deal + played, order, match.at_fault)
        return trained

    plain = lineup.with_users_in_python
    return with_fallback(attempt, lineup, replace(plain, in_python=plain.in_python - {LEARNER}))


def _simulation_of(lineup: Lineup) -> Simulation:
    """Return this thread's simulation of a line-up. The first call also gives the thread its replay buffer."""
    if not hasattr(_thread, "replay"):
        _thread.replay, _thread.simulations = ReplayBuffer(), {}
    if lineup.token not in _thread.simulations:
        kept = dict(list(_thread.simulations.items())[-_SIMULATIONS_KEPT:])
        _thread.simulations = kept | {lineup.token: Simulation(lineup)}
    return _thread.simulations[lineup.token]
