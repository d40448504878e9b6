"""What must hold in every game, at random set-ups."""

import copy
import random
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator.execution.simulation import Simulation
from simulator.games import Strategy
from simulator.games.specs import read_spec
from tests.games.hidden import ALL_THERE, with_the_unknown_changed
from tests.games.setups import LEARNED, SPECS, compiled_answer, everything_shown, lineups
from tests.helpers import examples

GAMES = pytest.mark.parametrize("name", ["shiesta", "abroasta"])


@pytest.mark.slow
@GAMES
@given(data=st.data())
def test_no_card_is_made_or_lost(name, data):
    simulation, checks = Simulation(data.draw(lineups(name))), []
    simulation.watch(lambda table, event: checks.append(ALL_THERE[name](table)))
    simulation.play(1, 1)
    assert checks
    assert all(checks)


@pytest.mark.slow
@GAMES
@given(data=st.data())
def test_wins_and_losses_add_up(name, data):
    lineup = data.draw(lineups(name))
    table = lineup.config
    specs = [each.as_typed for each in lineup.entrants]
    result = simulator.run(name, specs, decks=table.decks, rules=table.rules, games=40, seed=lineup.seed, quiet=True)
    finished = result.games - result.unfinished
    won, lost = (sum(row[rate] for row in result.document["entrants"]) * 40 for rate in ("win_rate", "loss_rate"))
    assert sum(row["win_rate"] for row in result.document["seats"]) * 40 == pytest.approx(won)
    if table.rules.get("play_out"):  # an unfinished game has a loss to give, and a win if anyone is out
        assert lost == pytest.approx(40)
        assert won == pytest.approx(round(won))
        assert finished <= round(won) <= 40
    else:
        assert (won, lost) == pytest.approx((finished, finished))
    assert all(sum(each["score_counts"].values()) == finished for each in result.document["entrants"])
    assert sum(result.length_counts.values()) == finished


@pytest.mark.slow
@GAMES
@examples(25)
@given(data=st.data())
def test_no_view_shows_hidden_cards_and_no_strategy_uses_them(name, data):
    lineup = data.draw(lineups(name))
    game, chance, views = lineup.game, random.Random(lineup.seed), []

    def spying(decision, answer):
        def spy(view):
            views.append((decision, copy.deepcopy(view)))
            return answer(view)

        return spy

    first, second = game.decisions
    usual_second = (lambda view: view.random_member(view.legal)) if name == "shiesta" else (lambda view: 0)
    functions = {first.name: spying(first, game.strategy("random")), second.name: spying(second, usual_second)}
    spy = replace(lineup.entrants[0], strategy=Strategy(name, functions), options=game.traits, given={})
    seated = (*lineup.entrants[1:], spy)
    Simulation(replace(lineup, entrants=seated, in_python=frozenset([len(seated) - 1]))).play(1, 1)

    built_in = [read_spec(game, spec, Path()) for spec in SPECS[name] + LEARNED[name]]
    assert {each.strategy for each in built_in} == set(game.strategies)
    for decision, view in views[:2] + views[-1:] + chance.sample(views, min(3, len(views))):
        changed = with_the_unknown_changed(name, view, chance)
        assert everything_shown(changed) == everything_shown(view)
        for each in built_in:
            if decision.name in each.strategy.functions:
                assert compiled_answer(each, decision, changed) == compiled_answer(each, decision, view)


@pytest.mark.slow
@GAMES
@examples(10)
@given(data=st.data())
def test_plain_python_plays_the_same_games(name, data):
    lineup = data.draw(lineups(name))
    compiled = Simulation(lineup).play(1, 1)
    plain = Simulation(replace(lineup, in_python=frozenset(range(lineup.config.players)))).play(1, 1)
    assert (plain.scores.tolist(), plain.outcomes.tolist()) == (compiled.scores.tolist(), compiled.outcomes.tolist())


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("shiesta", {"players": 64, "decks": 16}),
        ("shiesta", {"players": 2, "decks": 16, "rules": {"hand_size": 20, "table_size": 10}}),
        ("shiesta", {"players": 64, "preset": "shithead"}),
        ("abroasta", {"players": 64, "decks": 16, "rules": {"penalty": 1000}}),
        ("abroasta", {"players": 2, "decks": 16, "rules": {"target": 10_000}}),
    ],
)
@pytest.mark.parametrize("command", [simulator.run, simulator.compare])
def test_the_limits_work(command, game, options):
    result = command(game, ["tactician", "random"], games=64, seed=1, **options)
    table = result.table
    assert result.unfinished < result.games
    assert (table.win_rate * table.get("seats_played", result.games)).sum() == pytest.approx(64 - result.unfinished)
    assert ((table.mean_score_low >= 0) & (table.mean_score_low <= table.mean_score)).all()


@GAMES
def test_the_cards_do_not_depend_on_the_strategies(name):
    def cards(specs):
        moves = simulator.replay(name, specs, players=3, seed=5, deal=9).document["moves"]
        dealt = [move["hand"] + move.get("face_down", []) for move in moves if move["event"] == "dealt"]
        return dealt[:9], [move["cards"] for move in moves if move["event"] == "drew"][:15]

    assert cards(["random"]) == cards(["tactician", "lowest"])


@pytest.mark.parametrize(
    ("name", "specs", "options", "lengths"),
    [
        ("shiesta", SPECS["shiesta"], {}, [65123, 6592, 3196, 5646, 3815, 2824, 7454, 3849]),
        ("shiesta", SPECS["shiesta"], {"preset": "palace"}, [93565, 459, 96, 2241, 21, 6, 2990, 24]),
        ("abroasta", SPECS["abroasta"], {}, [3300, 50865, 45902, 13900, 43172, 44715]),
    ],
)
def test_a_seeds_games_stay_the_same_within_an_engine_version(name, specs, options, lengths):
    """If this fails, raise the game's `engine`, and record the new totals."""
    released = [spec for spec in specs if spec != "veteran"]
    result = simulator.run(name, released, games=500, seed=1, **options)
    totals = [result.length_counts] + [each["score_counts"] for each in result.document["entrants"]]
    assert result.engine == 1
    assert [sum(int(value) * count for value, count in counts.items()) for counts in totals] == lengths
