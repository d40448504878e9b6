"""The wiring of a training run: its line-ups, and playing each round's batches on a pool of workers."""

import functools
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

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
from simulator.learning.features import Features, MoveSelector
from simulator.learning.players import GOAL_BY, select_by_own_network
from simulator.learning.replay_buffer import ReplayBuffer
from simulator.learning.schedule import Batch, Schedule, average, with_rates_scaled
from simulator.learning.self_play import LEAGUE, LEARNER, train_on_batch
from simulator.learning.weights import pack, quantise
from simulator.strategies.strategy import Strategy

FINE_TUNING_RATE = 0.5  # for a trained network, since full learning rates would undo what it has learnt

_SIMULATIONS_KEPT = 256  # by each thread
_LEAGUE_SIZE = 8  # the latest networks
_EXPLOITER_SHARE = 100  # an exploiter's budget is that of the run, divided by this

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
    opponent_pool: Mapping[str | Strategy, int] | None = None,
    features: Features[TableConfig] | None = None,
    has_league: bool = False,
    learner: MoveSelector = explore,
) -> TrainingTable:
    """Return the table at which the learner meets `against`, or else `opponent_pool`, or else its features' pool.

    `features` are by default the game's. A league, if there is one, is met in a fifth of the games.
    """
    features = features or game.features
    entrants = [_player(game, features, learner, by), *against]
    frequencies = [0] + [1] * len(against)
    if not against:
        others: dict[Any, int] = {**(opponent_pool or features.opponent_pool)}
        frequencies = [others.pop("self", 0), *others.values()]
        entrants += [_entrant(game, name) for name in others]
    if has_league:
        entrants.insert(LEAGUE, _player(game, features, select_by_own_network, by))
        frequencies = [4 * times for times in frequencies]
        frequencies.insert(LEAGUE, sum(frequencies) // 4)
    config = replace(config, rules={**config.rules, **features.training_rules(config)})
    plain = frozenset(place for place, each in enumerate(entrants) if each in in_python)
    lineup = Lineup(game, config, tuple(entrants), AS_GIVEN, seed, by, plain)
    return TrainingTable(lineup, tuple(place for place, times in enumerate(frequencies) for _ in range(times)))


@functools.cache
def _player(game: Game, features: Features[TableConfig], select: MoveSelector, by: str) -> Entrant:
    entrant = read_spec(game, Strategy(game.name, features.make_policy(select), "learner"), Path())
    return entrant.as_released(PLUG_IN_RELEASE).with_values({"goal": GOAL_BY[by].name.lower()})


@functools.cache
def _entrant(game: Game, spec: str | Strategy) -> Entrant:
    return read_spec(game, spec, Path())


@dataclass(frozen=True)
class Trainer:
    """A training run.

    Attributes:
        tables: The tables to train at, all with the same opponent pool.
        schedule: The budget and the hyperparameters.
        mixes_tables: Whether the deals of a batch go to the tables in turn, and not whole batches. Only so can the
            network learn from the rules, since training ignores a feature that is the same throughout an epoch.
        league: The packed networks that the learner meets at a table with a league, which needs at least one.
    """

    tables: Sequence[TrainingTable]
    schedule: Schedule
    mixes_tables: bool = False
    league: Sequence[np.ndarray] = ()

    def train(self, weights: np.ndarray, pool: Pool, rounds: range | None = None) -> np.ndarray:
        """Return the weights after these rounds, by default all."""
        for done in range(self.schedule.rounds) if rounds is None else rounds:
            weights = self.train_round(done, weights, pool)
        return weights

    def with_league_grown(self, weights: np.ndarray, pool: Pool) -> Self:
        """Return the trainer whose league has gained this network, and an exploiter that is trained against it."""
        games = max(self.schedule.games // _EXPLOITER_SHARE, 1)
        settings = with_rates_scaled(self.schedule.hyperparameters, FINE_TUNING_RATE)
        victim = pack(quantise(weights))
        against_victim = replace(
            self,
            tables=[replace(table, opponent_pool=(LEAGUE,)) for table in self.tables],
            schedule=replace(self.schedule, games=games, hyperparameters=settings),
            league=[victim],
        )
        exploiter = pack(quantise(against_victim.train(weights, pool)))
        return replace(self, league=[*self.league, victim, exploiter][-_LEAGUE_SIZE:])

    def train_round(self, rounds_done: int, weights: np.ndarray, pool: Pool) -> np.ndarray:
        """Return the weights after the round that follows `rounds_done` others."""
        network, tasks = pack(quantise(weights)), []
        try:
            for batch in self.schedule.batches(rounds_done):
                table = self.tables[batch.number % len(self.tables)]
                others = [each.lineup for each in self.tables if self.mixes_tables and each is not table]
                arguments = others, table.opponent_pool, batch, weights, network, self.league
                tasks.append((table.lineup, pool.submit_task(table.lineup, train_replica, *arguments)))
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
    lineup: Lineup,
    others: Sequence[Lineup],
    opponent_pool: Sequence[int],
    batch: Batch,
    weights: np.ndarray,
    network: np.ndarray,
    league: Sequence[np.ndarray],
) -> np.ndarray:
    """Play a batch by `network` on this worker, and return a copy of `weights` that is trained on it.

    The deals go to `lineup` and the `others` in turn.
    If users' compiled code fails, the batch is played again in plain Python. If that fails, raise Fault or HookFailed.
    """

    def attempt(seated: Lineup) -> np.ndarray:
        simulations, trained = [_simulation_of(each) for each in (seated, *others)], aligned_copy(weights)
        matches = [each.state.match for each in simulations]
        engine, points_unit = seated.game.engine_code.address, seated.game.features.points_unit
        unit = points_unit(seated.config) if points_unit else 0
        played = train_on_batch(
            matches, engine, seated.seed, batch, opponent_pool, unit, _thread.replay, network, league, trained
        )
        if played < batch.games:
            match = matches[(batch.first_deal + played) % len(matches)]
            if match.at_fault == A_HOOK:
                raise HookFailed
            order = [seat.entrant for seat in match.seats[: match.players]]
            raise Fault(batch.first_deal + played, order, match.at_fault)
        return trained

    plain = lineup.with_users_in_python
    return with_fallback(
        attempt, lineup, replace(plain, in_python=plain.in_python - ({LEARNER, LEAGUE} if league else {LEARNER}))
    )


def _simulation_of(lineup: Lineup) -> Simulation:
    """Return this thread's simulation of a line-up. The first call also gives the thread its replay buffer."""
    if not hasattr(_thread, "replay"):
        _thread.replay, _thread.simulations = ReplayBuffer(), {}
    if lineup.token not in _thread.simulations:
        kept = dict(list(_thread.simulations.items())[-_SIMULATIONS_KEPT:])
        _thread.simulations = kept | {lineup.token: Simulation(lineup)}
    return _thread.simulations[lineup.token]
