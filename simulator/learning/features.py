"""What a game supplies so that a network can learn it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from simulator.compat.learning import FEATURES_KEYWORDS, PACE_KEYWORDS, with_released_keywords
from simulator.learning.feature_buffer import FeatureBuffer
from simulator.learning.model_files import Model, read_model
from simulator.learning.players import GOAL_BY, TableSettings, TrainedStrategy, select_by_own_network
from simulator.learning.weights import Quantised, pack
from simulator.strategies.strategy import Strategy

Config = TypeVar("Config", bound=TableSettings)  # TableConfig, which lies in a higher layer

Policy = Mapping[str, Callable[..., Any]]  # a strategy's functions, by decision
MoveSelector = Callable[[FeatureBuffer, Any, int], int]  # from a buffer, a view and score noise to a move's index


@with_released_keywords(PACE_KEYWORDS)
@dataclass(frozen=True)
class Hyperparameters:
    """The settings of training for one game.

    Attributes:
        learning_rate: The initial step size for the features' rows.
        head_learning_rate: The initial step size for all other weights.
        rare_frequency: Rows that are active more often than this take shorter steps.
        contrast_weight: The loss weight of telling a position's moves apart, against that of valuing positions.
        td_lambda: The lambda of the lambda-returns.
        temperature: The temperature of the softmax over the moves' scores, in log-odds.
        epsilon: The share of moves that are made at random.
        time_cost: The share of the reward that each further decision costs, which is 1 less the discount factor.
        has_deadline: Whether all who are still in lose a game that is unfinished. Otherwise the network's own value
            stands for the rest of it.
    """

    learning_rate: float = 0.08
    head_learning_rate: float = 0.025
    rare_frequency: float = 0.02
    contrast_weight: float = 4.0
    td_lambda: float = 0.6
    temperature: float = 0.015
    epsilon: float = 0.02
    time_cost: float = 0.0
    has_deadline: bool = True


@with_released_keywords(FEATURES_KEYWORDS)
@dataclass(frozen=True, eq=False)
class Features(Generic[Config]):
    """What a network sees of one game, and how it is trained for it. A function of the table takes a `TableConfig`.

    Attributes:
        game: The game's name.
        version: A number to raise whenever a feature changes its rows or its meaning.
        rows: The number of rows that all features take.
        make_policy: Takes `select(buffer, view, score_noise)`, and returns a strategy's functions by decision. Each
            fills a feature buffer, and makes the move whose index `select` returns. Their one parameter is `goal`.
        opponent_pool: How often the learner meets a table of each built-in strategy, or of `self`.
        measured_against: The strategies that a model is measured against. The first gives the learning curve.
        default_games: Returns the default budget for a table.
        hyperparameters: The settings of training.
        bundled_models: The model files of `player`. The first is trained on all tables.
        select_model: Returns the index of the bundled model for a state's table and a goal.
        training_rules: Returns the rules that differ in training at a table, such as a lower limit on length.
        points_unit: Returns a clear lead in points at a table. The reward is then how much better than the table's
            mean a seat scores in each `buffer.round`, up to that lead. Without it, it is the seat's share of its goal.
        best_at_winning: The name of a bundled model that wins more than the first does, over all tables.
        player: The name of the built-in strategy that plays by the bundled models, if it is not the game's expert.
    """

    game: str
    version: int
    rows: int
    make_policy: Callable[[MoveSelector], Policy]
    _: KW_ONLY
    opponent_pool: Mapping[str, int]
    measured_against: Sequence[str]
    default_games: Callable[[Config], int] = lambda conditions: 1_000_000
    hyperparameters: Hyperparameters = Hyperparameters()
    bundled_models: Sequence[Path] = ()
    select_model: Callable[[Any, int], int] = lambda state, goal: 0
    training_rules: Callable[[Config], Mapping[str, Any]] = lambda conditions: {}
    points_unit: Callable[[Config], float] | None = None
    best_at_winning: str | None = None
    player: str | None = None

    def read(self, path: Path) -> Model:
        """Return the model in the file at `path`, or raise BadInput if it is not one for these features."""
        return read_model(path, self.game, {self.version: self.rows})

    def model(self, conditions: Config, by: str, games: int, weights: Quantised) -> Model:
        """Return the model with `weights`, trained for `games` games at the table `conditions`, `by` win or loss."""
        table = {"players": conditions.players, "decks": conditions.decks, "rules": dict(conditions.rules)}
        return Model(self.game, self.version, table, by, games, weights)

    def pack_bundled_models(self) -> np.ndarray:
        """Return the bundled models' networks in memory, one after another."""
        return pack(*(self.read(path).weights for path in self.bundled_models))

    @property
    def network_names(self) -> list[str]:
        """The names of the bundled models, as --network takes them."""
        return [path.stem for path in self.bundled_models]

    def common_network(self, only_to_win: bool) -> str:
        """Return the name of the bundled model that serves all tables, for both goals unless `only_to_win`."""
        return self.best_at_winning if only_to_win and self.best_at_winning else self.network_names[0]

    def load(self, path: Path) -> tuple[Strategy, str]:
        """Return the strategy in the model file at `path`, and its digest."""
        model = self.read(path)
        return self.strategy(model, path.name), model.digest

    def strategy(self, model: Model, name: str) -> Strategy:
        """Return a strategy called `name` that plays by `model`, by default for the goal that it was trained for."""
        return TrainedStrategy(self.game, self._policies[model.by], name, model=model)

    @functools.cached_property
    def _policies(self) -> Mapping[str, Policy]:
        policies = {by: self.make_policy(select_by_own_network) for by in GOAL_BY}
        for by, policy in policies.items():
            next(iter(policy.values())).__defaults__ = (GOAL_BY[by],)
        return policies


def features_of_model(path: Path, versions: Sequence[Features[Config]]) -> Features[Config]:
    """Return which of a game's versions of features the model file at `path` reads, or raise BadInput."""
    model = read_model(path, versions[0].game, {each.version: each.rows for each in versions})
    return next(each for each in versions if each.version == model.features)
