"""Which of a game's bundled networks a strategy plays by, at one table and across several."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from simulator.games.game import Game, TableConfig, new_state
from simulator.games.specs import Entrant
from simulator.learning.features import Features
from simulator.learning.players import BundledStrategy, Goal
from simulator.strategies.capture import captures_of
from simulator.strategies.strategy import Strategy


def bundled_players(game: Game) -> dict[str, Features[TableConfig]]:
    """Return the features of each strategy that has bundled models, by its name. `game.features` come first."""
    return {name: each for each in game.all_features if each.bundled_models and (name := each.player or game.expert)}


def selecting_player(game: Game) -> str | None:
    """Return the name of the strategy that selects among the models of `game.features`, if there are any."""
    return next(iter(bundled_players(game)), None)


def is_expert(game: Game, entrant: Entrant) -> bool:
    """Return whether an entrant is the game's expert, or another strategy that has bundled models."""
    return entrant.name == game.expert or entrant.name in bundled_players(game)


def network_names(game: Game) -> list[str]:
    """Return the names of the bundled networks among which a strategy selects by the table."""
    return game.features.network_names if game.features else []


def goal_at(game: Game, config: TableConfig, goal: Goal) -> Goal:
    """Return what a player with this goal seeks at the start of a game: to win, or to survive."""
    if goal != Goal.AUTO:
        return goal
    return Goal.SURVIVE if game.losses_matter(config) else Goal.WIN


def bundled_model(game: Game, config: TableConfig, goal: Goal, features: Features[TableConfig] | None = None) -> Path:
    """Return the bundled model, by default of the game's `features`, with which a player with this goal starts here."""
    features = features or game.features
    return features.bundled_models[features.select_model(new_state(game, config), goal_at(game, config, goal))]


def bundled_goals(entrant: Entrant) -> list[Goal]:
    """Return the goals with which an entrant selects a bundled network, itself or through a strategy that it calls."""
    if _selects_network(entrant.strategy):
        return [Goal[str(entrant.values["goal"]).upper()]]
    if entrant.is_built_in:
        return []
    called = (each for capture in captures_of(entrant.strategy) for each in capture.strategies)
    return [Goal.AUTO] if any(map(_selects_network, called)) else []


def _selects_network(strategy: Strategy) -> bool:
    return isinstance(strategy, BundledStrategy) and not strategy.only_network


def networks_at(game: Game, config: TableConfig, entrants: Iterable[Entrant]) -> dict[str, str]:
    """Return, by label, the network with which each entrant starts a game. Those that use none are left out."""
    networks = {}
    for entrant in entrants:
        if isinstance(entrant.strategy, BundledStrategy) and entrant.strategy.only_network:
            networks[entrant.label] = entrant.strategy.only_network
        for goal in bundled_goals(entrant):
            networks[entrant.label] = bundled_model(game, config, goal).stem
    return networks


def labels_that_change_network(networks_by_table: Iterable[Mapping[str, str]]) -> list[str]:
    """Return the labels of the players whose network is not the same at all these tables."""
    used: defaultdict[str, set[str]] = defaultdict(set)
    for networks in networks_by_table:
        for label, network in networks.items():
            used[label].add(network)
    return [label for label, networks in used.items() if len(networks) > 1]
