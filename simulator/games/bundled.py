"""Which of a game's bundled networks a strategy plays by, at one table and across several."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from simulator.games.game import Game, TableConfig, new_state
from simulator.games.specs import Entrant
from simulator.learning.players import BundledStrategy, Goal
from simulator.strategies.capture import captures_of


def network_names(game: Game) -> list[str]:
    """Return the names of the game's bundled networks."""
    return game.features.network_names if game.features else []


def goal_at(game: Game, config: TableConfig, goal: Goal) -> Goal:
    """Return what a player with this goal seeks at the start of a game: to win, or to survive."""
    if goal != Goal.AUTO:
        return goal
    return Goal.SURVIVE if game.losses_matter(config) else Goal.WIN


def bundled_model(game: Game, config: TableConfig, goal: Goal) -> Path:
    """Return the bundled model file with which a player with this goal starts a game at this table."""
    features = game.features
    return features.bundled_models[features.select_model(new_state(game, config), goal_at(game, config, goal))]


def bundled_goals(entrant: Entrant) -> list[Goal]:
    """Return the goals with which an entrant asks the bundled networks, itself or through a strategy that it calls."""
    if isinstance(entrant.strategy, BundledStrategy):
        return [Goal[str(entrant.values["goal"]).upper()]]
    if entrant.is_built_in:
        return []
    called = (each for capture in captures_of(entrant.strategy) for each in capture.strategies)
    return [Goal.AUTO] if any(isinstance(each, BundledStrategy) for each in called) else []


def networks_at(game: Game, config: TableConfig, entrants: Iterable[Entrant]) -> dict[str, str]:
    """Return, by label, the network with which each entrant starts a game. Those that use none are left out."""
    return {
        entrant.label: bundled_model(game, config, goal).stem for entrant in entrants for goal in bundled_goals(entrant)
    }


def labels_that_change_network(networks_by_table: Iterable[Mapping[str, str]]) -> list[str]:
    """Return the labels of the players whose network is not the same at all these tables."""
    used: defaultdict[str, set[str]] = defaultdict(set)
    for networks in networks_by_table:
        for label, network in networks.items():
            used[label].add(network)
    return [label for label, networks in used.items() if len(networks) > 1]
