"""`champion`. Each claim of strength holds at the far end of its 95% interval, on a fixed seed."""

from dataclasses import replace
from pathlib import Path

import pytest

import simulator
from simulator.execution.driver import ROTATING
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.games import find_game
from simulator.games.specs import read_spec
from simulator.games.table_config import make_config
from tests.helpers import cli, write

pytestmark = pytest.mark.slow

SHIESTA = find_game("shiesta")
NETWORK_ALONE = "champion:rollouts=0,nodes=0"
SMALL = {"hand_size": 2, "table_size": 1, "without": "4+5+6+8+9+J"}


def among(spec, rival, games=2_000, **table):
    return simulator.run("shiesta", [spec, rival], games=games, seed=1, **table).table.iloc[0]


def games_of(specs, rules, deals, **changes):
    entrants = tuple(read_spec(SHIESTA, each, Path()) for each in specs)
    lineup = Lineup(SHIESTA, make_config(SHIESTA, len(specs), None, rules), entrants, ROTATING, 1)
    rows = Simulation(replace(lineup, **changes)).play(1, deals)
    return rows.scores.tolist(), rows.outcomes.tolist()


@pytest.mark.parametrize(
    ("players", "rival", "games", "floor"),
    [(3, "tactician", 3_000, 0.48), (4, "veteran", 8_000, 0.33), (3, "master", 6_000, 0.37), (2, "master", 400, 0.55)],
)
def test_it_is_strong(players, rival, games, floor):
    assert among("champion", rival, games, players=players).win_rate_low > floor


def test_it_seldom_loses_where_losses_matter():
    assert among("champion", "tactician", 3_000, players=4, preset="shithead").loss_rate_high < 0.145


def test_its_searches_gain_on_its_network_alone():
    assert among("champion", NETWORK_ALONE, 1_000, players=3).win_rate_low > 1 / 3


@pytest.mark.parametrize("players", range(2, 6))
@pytest.mark.parametrize("preset", [None, *SHIESTA.presets])
def test_a_table_of_it_does_not_stall(preset, players):
    """The longest table averages 130 turns, which is over 3 standard errors below the limit."""
    result = simulator.run("shiesta", "champion", preset=preset, players=players, games=400, seed=1)
    assert result.mean_length <= 140
    assert result.unfinished / 400 < 0.005


@pytest.mark.parametrize("rules", [SMALL, SMALL | {"stock_try": True, "voluntary_pickup": True, "play_out": True}])
def test_machine_code_and_pythons_integers_play_the_same_games(rules):
    specs = "champion:nodes=40", "tactician"
    assert games_of(specs, rules, 4, in_python=frozenset([0])) == games_of(specs, rules, 4)


def test_machine_code_and_pythons_integers_agree_at_a_crowded_table():
    specs, rules = (NETWORK_ALONE, *["tactician"] * 4), {"four_burns": True, "play_out": True}
    assert games_of(specs, rules, 3, in_python=frozenset([0])) == games_of(specs, rules, 3)


def test_specialised_code_keeps_what_the_others_have_shown():
    specs = "champion", "saver", "saver"
    assert games_of(specs, {}, 100, specialise_from=1) == games_of(specs, {}, 100)


@pytest.mark.parametrize("answer", ["True", "False", "usual != (rank == 9)"])
def test_it_plays_legally_under_any_rule_of_laying(answer):
    rule = write("rule.py", f'"""A rule."""\n\n\ndef may_lay(table, seat, rank, usual):\n    return {answer}\n')
    result = simulator.run("shiesta", "champion", rules={"custom": rule, "max_turns": 200}, games=30, seed=1)
    assert (result.unfinished == 30) == (answer == "False")


def test_it_is_the_expert_with_one_network_and_enters_no_default_comparison():
    effect = simulator.effect("shiesta", vary={"preset": ["shiesta", "shithead"]}, games=60, seed=1)
    assert effect.expert == "champion"
    assert [cell["networks"] for cell in effect.cells] == [{"expert": "champion"}] * 2
    assert "champion" not in set(simulator.compare("shiesta", games=12, seed=1).table.strategy)
    refused = cli("effect", "shiesta", "--network", "house")
    assert (refused.exit_code, "no effect" in refused.stderr) == (2, True)


def test_in_advice_it_plays_by_its_network_alone_unless_told_otherwise():
    def moves(spec):
        position = {"me": "4 9 9 K / 2 10 A / ?3", "other": ["5 J Q / 5 6 8 / ?3"], "games": 40, "seed": 1}
        advice = simulator.advise("shiesta", afterwards=spec, against=spec, **position)
        return advice.afterwards, [(move["move"], move["win_rate"]) for move in advice.document["moves"]]

    name, by_default = moves(None)
    assert (name, by_default) == ("champion", moves(NETWORK_ALONE)[1])
    assert by_default != moves("champion:rollouts=2")[1]


def test_training_can_go_on_from_it_and_gives_a_model_file_of_its_kind():
    trained = simulator.train("shiesta", players=3, start="champion", against="tactician", games=300, seed=1)
    assert among(trained.model, "tactician", players=3).win_rate_low > 0.4
