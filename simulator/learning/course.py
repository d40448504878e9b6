"""A course of training, in rounds. In each, SHARDS copies of the network take a lesson each, and are then averaged.

The shards are the same whatever the workers, and are added in order, so one seed gives one model.
"""

import functools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from simulator.errors import StrategyFailed
from simulator.execution.driver import AS_GIVEN
from simulator.execution.executors.pool import Pool
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant, read_spec
from simulator.kernel.match import NOBODY
from simulator.learning.diary import explore
from simulator.learning.features import GOAL_BY, Hyperparameters
from simulator.learning.practice import Lesson, take_lesson
from simulator.learning.weights import keep_in_range, packed, to_integers
from simulator.strategies.strategy import Strategy

SHARDS = 8

_ROUNDS_WANTED = 500
_LEAST_GAMES, _MOST_GAMES = 32, 256  # in a lesson


@dataclass(frozen=True)
class Subject:
    """A table to practise at, and whom the learner meets there: see `Lesson`."""

    lineup: Lineup
    opponents: tuple[int, ...]


def subject(
    game: Game,
    config: TableConfig,
    by: str,
    seed: int,
    against: Sequence[Entrant] = (),
    in_python: Collection[Entrant] = (),
    sparring: Mapping[str, int] | None = None,
) -> Subject:
    """Without `against`, the learner meets itself and the built-in strategies, as `sparring` or the game says."""
    entrants = [_entrant(game, _learner(game)).with_values({"goal": GOAL_BY[by].name.lower()}), *against]
    often = [0] + [1] * len(against)
    if not against:
        others = dict(sparring or game.features.sparring)
        often = [others.pop("self", 0), *others.values()]
        entrants += [_entrant(game, name) for name in others]
    config = replace(config, rules={**config.rules, **game.features.practice(config)})
    plain = frozenset(place for place, each in enumerate(entrants) if each in in_python)
    lineup = Lineup(game, config, tuple(entrants), AS_GIVEN, seed, by, plain)
    return Subject(lineup, tuple(place for place, times in enumerate(often) for _ in range(times)))


@functools.cache
def _learner(game: Game) -> Strategy:
    return Strategy(game.name, game.features.deciding(explore), "learner")


@functools.cache
def _entrant(game: Game, spec: str | Strategy) -> Entrant:
    return read_spec(game, spec, Path())


@dataclass(frozen=True)
class Course:
    """`games` games, shared among the subjects in turn."""

    subjects: Sequence[Subject]
    games: int
    pace: Hyperparameters

    def slowed(self, factor: float) -> "Course":
        """The same with shorter steps."""
        pace = replace(self.pace, rate=self.pace.rate * factor, head_rate=self.pace.head_rate * factor)
        return replace(self, pace=pace)

    @property
    def _lesson_games(self) -> int:
        return min(max(self.games // (SHARDS * _ROUNDS_WANTED), _LEAST_GAMES), _MOST_GAMES)

    @property
    def rounds(self) -> int:
        return math.ceil(self.games / (SHARDS * self._lesson_games))

    def games_after(self, rounds: int) -> int:
        return min(rounds * SHARDS * self._lesson_games, self.games)

    def after_round(self, done: int, matrix: np.ndarray, pool: Pool) -> np.ndarray:
        """The network after one more round than `done`. Steps shrink to nothing over the course."""
        pace, size = self.slowed(1 - done / self.rounds).pace, self._lesson_games
        network, tickets = packed(to_integers(matrix)), []
        try:
            for played in range(self.games_after(done), self.games_after(done + 1), size):
                each = self.subjects[played // size % len(self.subjects)]
                lesson = Lesson(each.opponents, played + 1, min(size, self.games - played), pace)
                tickets.append((each.lineup, pool.submit_task(each.lineup, take_lesson, lesson, matrix, network)))
            mean = functools.reduce(np.ndarray.__iadd__, (_learnt(pool, *each) for each in tickets))
        finally:
            for _, ticket in tickets:
                ticket.cancel()
        mean /= len(tickets)
        keep_in_range(mean)
        return mean


def _learnt(pool: Pool, lineup: Lineup, ticket: Any) -> np.ndarray:
    try:
        while (matrix := pool.collect(ticket)) is None:
            pass
    except Fault as fault:
        where = f"in game {fault.deal:,} of the training"
        if fault.seat == NOBODY:
            raise StrategyFailed(f"The engine of {lineup.game.name} raised an exception, {where}.") from None
        raise StrategyFailed(
            f"The strategy {lineup.entrants[fault.order[fault.seat]].as_typed} raised an error or made an illegal "
            f"move, {where}. `cardsim run` with it, at this table, says on which line such a fault lies."
        ) from None
    return np.require(matrix, requirements="W")
