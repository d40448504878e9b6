"""The schedule of a training run. In each round, some replicas of the network learn a batch each, and are averaged.

The batches are the same whatever the workers, and are averaged in order, so one seed gives one model.
"""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from simulator.learning.features import Hyperparameters
from simulator.learning.weights import clip_weights

_ROUNDS_WANTED = 500
_MIN_BATCH_GAMES, _MAX_BATCH_GAMES = 32, 256


@dataclass(frozen=True)
class Batch:
    """The games that one replica plays and learns from in one round. `number` counts the run's batches from 0."""

    number: int
    first_deal: int
    games: int
    hyperparameters: Hyperparameters


def with_rates_scaled(settings: Hyperparameters, factor: float) -> Hyperparameters:
    """Return the hyperparameters with both learning rates multiplied by `factor`."""
    rate, head_rate = settings.learning_rate * factor, settings.head_learning_rate * factor
    return replace(settings, learning_rate=rate, head_learning_rate=head_rate)


@dataclass(frozen=True)
class Schedule:
    """A budget of games, split into rounds. The learning rates decay linearly to 0 over them."""

    games: int
    hyperparameters: Hyperparameters
    replicas: int = 8
    batch_games: int | None = None  # by default, enough for about _ROUNDS_WANTED rounds

    @property
    def _batch_games(self) -> int:
        wanted = self.games // (self.replicas * _ROUNDS_WANTED)
        return self.batch_games or min(max(wanted, _MIN_BATCH_GAMES), _MAX_BATCH_GAMES)

    @property
    def rounds(self) -> int:
        """The number of rounds in the run."""
        return math.ceil(self.games / (self.replicas * self._batch_games))

    def games_after(self, rounds: int) -> int:
        """Return the number of games that have been played after so many rounds."""
        return min(rounds * self.replicas * self._batch_games, self.games)

    def batches(self, rounds_done: int) -> list[Batch]:
        """Return the batches of the round that follows `rounds_done` others."""
        decayed, size = with_rates_scaled(self.hyperparameters, 1 - rounds_done / self.rounds), self._batch_games
        starts = range(self.games_after(rounds_done), self.games_after(rounds_done + 1), size)
        return [Batch(played // size, played + 1, min(size, self.games - played), decayed) for played in starts]


def average(replicas: Iterable[np.ndarray], count: int) -> np.ndarray:
    """Return the clipped mean of `count` replicas' weights. It overwrites the first."""
    mean = functools.reduce(np.ndarray.__iadd__, replicas)
    mean /= count
    clip_weights(mean)
    return mean
