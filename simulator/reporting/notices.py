"""Notices that a comparison of cells measures something other than its axes.

A game's code is slow to import, so it is imported only for a result that may need a notice.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from simulator.compat.names import BUNDLED_PLAYERS
from simulator.errors import BadInput
from simulator.inputs.options import Value
from simulator.reporting.documents import TableFields
from simulator.reporting.words import cell_name, joined

At = Mapping[str, Value]


def network_change(game_name: str, cells: Sequence[tuple[At, Mapping[str, str]]]) -> list[str]:
    """Return a notice if a player changes network. A cell is its place on the axes, and its networks by player."""
    first_use: defaultdict[str, dict[str, At]] = defaultdict(dict)
    for at, networks in cells:
        for player, network in networks.items():
            first_use[player].setdefault(network, at)
    for player, uses in first_use.items():
        if len(uses) > 1:
            where = joined([f"{network} at {cell_name(at)}" for network, at in uses.items()])
            return [
                f"{_selecting_player(game_name) or player} changes its network between cells ({where}), "
                "so part of a change between them may come from that. Give --network same to hold it to one."
            ]
    return []


def _selecting_player(game_name: str) -> str | None:
    from simulator.games.bundled import selecting_player
    from simulator.games.registry import find_game

    try:
        return selecting_player(find_game(game_name))
    except BadInput:  # a plug-in that is not installed
        return None


def stored_networks(game_name: str, table: TableFields, specs: Mapping[str, str]) -> dict[str, str]:
    """Return the networks that these players chose at a table of a result that version 1.1 stored."""
    chosen = {label: spec for label, spec in specs.items() if spec.partition(":")[0] in BUNDLED_PLAYERS}
    if not chosen:
        return {}
    from simulator.games.bundled import bundled_goals, bundled_model
    from simulator.games.registry import find_game
    from simulator.games.specs import read_spec
    from simulator.games.table_config import make_config

    try:
        game = find_game(game_name)
        config = make_config(game, table.players, table.decks, dict(table.rules))  # type: ignore[arg-type]
        goals = {label: bundled_goals(read_spec(game, spec, Path())) for label, spec in chosen.items()}
    except BadInput:  # a plug-in that is not installed, or a user's own strategy of that name
        return {}
    return {label: bundled_model(game, config, goal).stem for label in goals for goal in goals[label]}


def idle_decks(game_name: str, cells: Sequence[tuple[At, TableFields, float | None]]) -> list[str]:
    """Return a notice if the game ignores a deck count that is an axis. A cell is its place, table and mean length."""
    lengths: defaultdict[str, set[float | None]] = defaultdict(set)
    for at, _, length in cells:
        lengths[cell_name({axis: value for axis, value in at.items() if axis != "decks"})].add(length)
    if len(lengths) == len(cells) or any(len(each) > 1 for each in lengths.values()):
        return []
    from simulator.games.game import TableConfig
    from simulator.games.registry import find_game
    from simulator.games.table_config import ignores_decks

    try:
        game = find_game(game_name)
    except BadInput:
        return []
    if not all(ignores_decks(game, TableConfig(table.players, table.decks, table.rules)) for _, table, _ in cells):
        return []
    return [f"{game_name} ignores the deck count, so this result says nothing about decks."]
