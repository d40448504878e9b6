"""The strategies that play by a network, and the goals that they seek."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Protocol

import numpy as np

from simulator.inputs.text import counted, format_value
from simulator.kernel.views import SeatView
from simulator.learning.feature_buffer import FeatureBuffer
from simulator.learning.model_files import Model
from simulator.learning.network import best_move
from simulator.learning.weights import pack
from simulator.strategies.strategy import Strategy


class Goal(IntEnum):
    """What a network plays for: to `WIN`, or to `SURVIVE` and not lose. `AUTO` survives only where losses matter."""

    WIN = 0
    SURVIVE = 1
    AUTO = 2


GOAL_BY = {"win": Goal.WIN, "loss": Goal.SURVIVE}


class TableSettings(Protocol):
    """What this package reads of a `TableConfig`."""

    @property
    def players(self) -> int:
        """The number of players."""

    @property
    def decks(self) -> int:
        """The number of decks."""

    @property
    def rules(self) -> Mapping[str, Any]:
        """The value of each rule."""


def select_by_own_network(buffer: FeatureBuffer, view: SeatView, score_noise: int) -> int:
    """Return the index of the best move, by the network that is this seat's data."""
    if not view._data:
        raise ValueError("a model file plays only from a seat of its own")
    return best_move(buffer, view._data, view, score_noise)


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedStrategy(Strategy):
    """A strategy that plays by a model file."""

    model: Model

    @functools.cached_property
    def _network(self) -> np.ndarray:
        return pack(self.model.weights)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_network"}

    def data_for(self, conditions: TableSettings, values: Mapping[str, Any]) -> np.ndarray:
        return self._network

    def notes_for(self, conditions: TableSettings, values: Mapping[str, Any]) -> Sequence[str]:
        table = self.model.table
        sizes = ("player", table["players"], conditions.players), ("deck", table["decks"], conditions.decks)
        trained = [counted(then, noun) for noun, then, now in sizes if then != now]
        trained += [
            f"{name}={format_value(value)}"
            for name, value in table["rules"].items()
            if name != "max_turns" and conditions.rules.get(name, value) != value
        ]
        if values["goal"] not in ("auto", GOAL_BY[self.model.by].name.lower()):
            trained.append(f"--by {self.model.by}")
        return [f"{self.name} was trained for {', '.join(trained)}, so it may play less well here."] if trained else []


@dataclass(frozen=True, eq=False, kw_only=True)
class BundledStrategy(Strategy):
    """A strategy that plays by its game's bundled models.

    Attributes:
        untrained_settings: Takes a table config, and names those of its settings that the models never met in training.
        only_network: The name of the one network by which it plays everywhere, or None if it selects one by the table.
        rollout_defaults: The parameters that have another default in advice's rollouts, where speed matters more.
    """

    untrained_settings: Callable[[Any], Sequence[str]]
    only_network: str | None = None
    rollout_defaults: Mapping[str, Any] = field(default_factory=dict)

    def notes_for(self, conditions: TableSettings, values: Mapping[str, Any]) -> Sequence[str]:
        if not (settings := self.untrained_settings(conditions)):
            return []
        remedy = f"`cardsim train {self.game}`, with this table's options, makes a player for it."
        return [f"{self.name} was not trained with {' or '.join(settings)}, so it may play less well. {remedy}"]
