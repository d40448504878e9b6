"""What a game supplies so that it can be learnt, and the strategies that play by a network."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from simulator.games.game import Game, TableConfig, new_state
from simulator.inputs.text import counted, format_value
from simulator.learning.feature_buffer import FeatureBuffer
from simulator.learning.model_files import Model, read_model
from simulator.learning.network import best_move
from simulator.learning.weights import Integers, packed
from simulator.strategies.strategy import Strategy

Functions = Mapping[str, Callable[..., Any]]
MoveSelector = Callable[[FeatureBuffer, Any, int], int]  # given a sheet, a view and a blur, gives the place of a move


class Goal(IntEnum):
    """`auto` is to survive where losses matter, and otherwise to win."""

    WIN = 0
    SURVIVE = 1
    AUTO = 2


GOAL_BY = {"win": Goal.WIN, "loss": Goal.SURVIVE}


def goal_at(game: Game, config: TableConfig, goal: Goal) -> Goal:
    """Return what a player with this goal seeks at the start of a game: to win, or to survive."""
    if goal != Goal.AUTO:
        return goal
    return Goal.SURVIVE if game.losses_matter(config) else Goal.WIN


@dataclass(frozen=True)
class Hyperparameters:
    """How a game is best learnt. diary.py and descent.py, in learning/, explain the terms."""

    rate: float = 0.08  # of the rows
    head_rate: float = 0.025  # of the other weights
    rare: float = 0.02  # rows that are used more often than this take shorter steps
    stress: float = 4.0  # the weight of telling moves apart, against that of valuing positions
    trace: float = 0.6  # the lambda of lambda-returns
    temperature: float = 0.015
    whim: float = 0.02


@dataclass(frozen=True, eq=False)
class Features:
    """`deciding` makes a strategy's functions. Each fills a sheet, and makes the move that the chooser picks from it.

    Their one parameter is `goal`. A learner's reward is its share of the goal. With `points_unit`, it is instead how
    much better than the table's mean it scores in each `sheet.round`, up to that unit, which should be a clear lead.
    """

    game: str
    version: int  # raised whenever a feature changes its rows or its meaning
    rows: int
    deciding: Callable[[MoveSelector], Functions]
    _: KW_ONLY
    sparring: Mapping[str, int]  # how often a learner meets a table of each built-in strategy, or of `self`
    measured_against: Sequence[str]  # the first one gives the learning curve
    default_games: Callable[[TableConfig], int] = lambda conditions: 1_000_000
    pace: Hyperparameters = Hyperparameters()
    shelf: Sequence[Path] = ()  # the models of `master`; the first is trained on all kinds of table
    place_on_shelf: Callable[[Any, int], int] = lambda state, goal: 0  # of the one for a state's table and a goal
    practice: Callable[[TableConfig], Mapping[str, Any]] = lambda conditions: {}  # rules that differ in training
    points_unit: Callable[[TableConfig], float] | None = None
    best_at_winning: str | None = None  # a bundled network that wins more than the first does, over all tables

    def read(self, path: Path) -> Model:
        return read_model(path, self.game, self.version, self.rows)

    def model(self, conditions: TableConfig, by: str, games: int, weights: Integers) -> Model:
        table = {"players": conditions.players, "decks": conditions.decks, "rules": dict(conditions.rules)}
        return Model(self.game, self.version, table, by, games, weights)

    def shipped(self) -> np.ndarray:
        """The shelf's networks, one after another."""
        return packed(*(self.read(path).weights for path in self.shelf))

    @property
    def network_names(self) -> list[str]:
        return [path.stem for path in self.shelf]

    def common_network(self, only_to_win: bool) -> str:
        """Return the name of the bundled network that serves all tables, for winning alone or for both goals."""
        return self.best_at_winning if only_to_win and self.best_at_winning else self.network_names[0]

    def network_for(self, game: Game, config: TableConfig, goal: Goal) -> str:
        """Return the name of the bundled network with which `master` starts a game at this table."""
        return self.network_names[self.place_on_shelf(new_state(game, config), goal_at(game, config, goal))]

    def shipped_for(self, game: Game, conditions: TableConfig, goal: int) -> Model:
        return self.read(self.shelf[self.place_on_shelf(new_state(game, conditions), goal)])

    def load(self, path: Path) -> tuple[Strategy, str]:
        """The strategy in a model file, and its digest."""
        model = self.read(path)
        return self.strategy(model, path.name), model.digest

    def strategy(self, model: Model, name: str) -> Strategy:
        return TrainedStrategy(self.game, self._by_own_network[model.by], name, model=model)

    @functools.cached_property
    def _by_own_network(self) -> Mapping[str, Functions]:
        """A model seeks the goal that it was trained for."""
        made = {by: self.deciding(_choose_by_data) for by in GOAL_BY}
        for by, functions in made.items():
            next(iter(functions.values())).__defaults__ = (GOAL_BY[by],)
        return made


def _choose_by_data(buffer: FeatureBuffer, view: Any, score_noise: int) -> int:
    if not view._data:
        raise ValueError("a model file plays only from a seat of its own")
    return best_move(buffer, view._data, view, score_noise)


@dataclass(frozen=True, eq=False)
class TrainedStrategy(Strategy):
    """Plays by a model file."""

    model: Model = None  # type: ignore[assignment]

    @functools.cached_property
    def _network(self) -> np.ndarray:
        return packed(self.model.weights)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_network"}

    def data_for(self, config: TableConfig, values: Mapping[str, Any]) -> np.ndarray:
        return self._network

    def notes_for(self, config: TableConfig, values: Mapping[str, Any]) -> Sequence[str]:
        table = self.model.table
        trained = [counted(table["players"], "player")] * (table["players"] != config.players)
        trained += [counted(table["decks"], "deck")] * (table["decks"] != config.decks)
        trained += [
            f"{name}={format_value(value)}"
            for name, value in table["rules"].items()
            if name != "max_turns" and config.rules.get(name, value) != value
        ]
        trained += [f"--by {self.model.by}"] * (values["goal"] not in ("auto", GOAL_BY[self.model.by].name.lower()))
        return [f"{self.name} was trained for {', '.join(trained)}, so it may play less well here."] * bool(trained)


@dataclass(frozen=True, eq=False)
class BundledStrategy(Strategy):
    """Plays by the package's own models. `strange` says what they never met at a table."""

    untrained_settings: Callable[[TableConfig], Sequence[str]] = lambda conditions: ()

    @classmethod
    def of(
        cls,
        name: str,
        features: Features,
        choose: MoveSelector,
        untrained_settings: Callable[[TableConfig], Sequence[str]],
        doc: str,
    ) -> "BundledStrategy":
        strategy = cls(features.game, features.deciding(choose), name, untrained_settings=untrained_settings)
        strategy.main.__doc__ = doc
        return strategy

    def notes_for(self, config: TableConfig, values: Mapping[str, Any]) -> Sequence[str]:
        untrained_settings = self.untrained_settings(config)
        remedy = f"`cardsim train {self.game}`, with this table's options, makes a player for it."
        return [
            f"master was not trained with {' or '.join(untrained_settings)}, so it may play less well. {remedy}"
        ] * bool(untrained_settings)
