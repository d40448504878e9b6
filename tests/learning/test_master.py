"""The bundled players. Each claim of strength holds at the far end of its 95% interval, on a fixed seed."""

from dataclasses import replace
from pathlib import Path

import pytest

import simulator
from simulator.execution.driver import ROTATING
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.games import Goal, find_game
from simulator.games.game import new_state
from simulator.games.specs import read_spec
from simulator.games.table_config import make_config
from tests.helpers import cli, write_strategy

pytestmark = pytest.mark.slow

SHIESTA = find_game("shiesta")


def among(spec, rival, game="shiesta", games=2_000, **table):
    result = simulator.run(game, [spec, rival], games=games, seed=1, **table)
    return result.table.iloc[0], result


@pytest.mark.parametrize(
    ("game", "players", "rival", "floor"),
    [
        ("shiesta", 3, "saver", 0.50),
        ("shiesta", 3, "tactician", 0.45),
        ("shiesta", 2, "tactician", 0.65),
        ("shiesta", 4, "tactician", 0.31),
        ("abroasta", 4, "highest", 0.40),
    ],
)
def test_master_is_strong(game, players, rival, floor):
    master, result = among("master", rival, game, players=players)
    assert master.win_rate_low > floor
    assert result.unfinished < 0.02 * result.games


@pytest.mark.parametrize(("game", "games"), [("shiesta", 200), ("abroasta", 1_000)])
@pytest.mark.parametrize(("players", "decks"), [(2, 3), (3, 3), (6, 2)])
def test_master_is_above_par_with_more_decks(game, games, players, decks):
    master, _ = among("master", "tactician", game, games * players, players=players, decks=decks)
    assert master.win_rate_low > 1 / players


@pytest.mark.parametrize("preset", SHIESTA.presets)
def test_master_seldom_loses_under_any_preset(preset):
    master, result = among("master", "tactician", players=4, preset=preset)
    assert master.loss_rate_high < 0.2
    assert result.unfinished < 0.02 * result.games


def test_the_goal_is_followed_and_by_default_is_to_survive_where_losses_matter():
    usual, survive, win = (
        among(spec, "tactician", games=20_000, players=4, preset="shithead")[0]
        for spec in ("master", "master:goal=survive", "master:goal=win")
    )
    assert (usual.win_rate, usual.loss_rate) == (survive.win_rate, survive.loss_rate)
    assert win.loss_rate_low > survive.loss_rate_high


def test_two_masters_break_their_loops():
    """Under 1% reach the limit of turns."""
    assert among("master", "master", games=1_000, players=2)[1].unfinished < 10


def test_a_specialist_plays_only_the_published_rules():
    def model(players=3, decks=1, goal=Goal.WIN, **rules):
        state = new_state(SHIESTA, make_config(SHIESTA, players, decks, rules))
        return SHIESTA.features.bundled_models[SHIESTA.features.select_model(state, goal)].stem

    assert [model(players) for players in (2, 3, 4)] == ["published-2", "published-3", "published-4"]
    assert model(2, decks=3) == "published-2"
    assert model(5) == model(decks=2) == "published-large"
    assert model(goal=Goal.SURVIVE) == "general"
    assert model(glass="8") == model(jokers=2) == "house"
    assert model(play_out=True, goal=Goal.SURVIVE) == "played-out"
    flags = {name: not option.default for name, option in SHIESTA.rules.items() if isinstance(option.default, bool)}
    harmless = {name for name, value in flags.items() if model(**{name: value}) != "house"}
    assert harmless == {"swap_seen", "skip_each", "four_through_glass"}


@pytest.mark.parametrize(
    ("name", "spec", "rules"),
    [
        ("shiesta", "master", {}),
        ("shiesta", "master", {"stock_try": True, "voluntary_pickup": True, "jokers": 2, "four_burns": True}),
        ("shiesta", "planner:rollouts=1,turns=1", {"hand_size": 2, "table_size": 1, "without": "4+5+6+8+9+J"}),
        ("abroasta", "master", {"target": 1}),
    ],
)
def test_machine_code_and_pythons_integers_play_the_same_games(name, spec, rules):
    game = find_game(name)
    entrants = tuple(read_spec(game, each, Path()) for each in (spec, "tactician", "tactician"))
    lineup = Lineup(game, make_config(game, 3, None, rules), entrants, ROTATING, 1)
    compiled, plain = (Simulation(replace(lineup, in_python=frozenset(places))).play(1, 3) for places in ([], [0]))
    assert (plain.scores.tolist(), plain.outcomes.tolist()) == (compiled.scores.tolist(), compiled.outcomes.tolist())


def test_another_strategy_can_call_master():
    caller = write_strategy("caller.py", "return built_in.master(view)")
    table = {"games": 200, "players": 3, "rules": {"swap": False}}
    own, built_in = (among(spec, "saver", **table)[1] for spec in (caller, "master"))
    assert (own.length_counts, own.document["timing"]["plain_python"]) == (built_in.length_counts, [])


def test_master_says_when_a_table_is_far_from_its_training():
    def notice(*table):
        return cli("run", "shiesta", "-s", "master", "-s", "saver", "--games", 20, "--no-save", *table).stderr

    assert "master was not trained with more than 8 players" in notice("--players", 12)
    assert "cardsim train shiesta" in notice("--rule", "hand_size=12")
    assert "trained" not in notice("--preset", "jokers", "--players", 6, "--decks", 3)


def test_the_bundled_models_are_small():
    games = map(find_game, ("shiesta", "abroasta"))
    paths = [path for game in games for features in game.all_features for path in features.bundled_models]
    assert sum(path.stat().st_size for path in paths) < 3_000_000
