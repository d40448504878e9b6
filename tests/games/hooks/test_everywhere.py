"""A rule file holds in every command and environment: each gives the results of the option that the file restates."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import simulator
from simulator.commands.advise.evaluator import Evaluator
from simulator.errors import GameBrokenOff, StrategyFailed
from simulator.execution import pools
from tests.helpers import process, write
from tests.released import typing_in

pytestmark = pytest.mark.slow

EIGHT_SKIPS = """
    'An 8 skips.'

    def after_lay(table, seat, rank, count, fails_from=9999):
        if rank == 8 and 1 // (table.turn < fails_from):
            table.skip()
"""
POSITION = {
    "me": "8 9 / / ?",
    "other": ["?1 / / ?", "?2 / / ?"],
    "pile": "5",
    "against": "saver",
    "afterwards": "saver",
}


@pytest.fixture
def hooked():
    return {"custom": write("eights.py", EIGHT_SKIPS)}


def test_advice(hooked):
    options = POSITION | {"games": 200, "seed": 1, "workers": 1}
    moves = [simulator.advise("shiesta", rules=each, **options).document["moves"] for each in (hooked, {"skip": 8}, {})]
    assert moves[0] == moves[1] != moves[2]
    with pytest.raises(StrategyFailed, match=r"eights\.py, line 4") as failure:
        simulator.advise("shiesta", rules=hooked | {"eights.fails_from": 0}, **options)
    replayed = process(*str(failure.value).partition("To see the game: cardsim ")[2].split())
    assert (replayed.returncode, "lays 8" in replayed.stdout, "line 4" in replayed.stderr) == (1, True, True)


def test_a_search_imagines_the_rule(hooked):
    options = {"players": 3, "games": 20, "seed": 1, "workers": 1}
    runs = [
        simulator.run("shiesta", ["search:rollouts=3", "saver"], rules=each, **options)
        for each in (hooked, {"skip": 8})
    ]
    assert runs[0].length_counts == runs[1].length_counts

    states = [simulator.new_game("shiesta", rules=each, seed=1) for each in (hooked, {"skip": 8})]
    while not states[0].is_over:
        events = [state.apply(state.ask("search:rollouts=3")) for state in states]
        assert events[0] == events[1]


def test_review_and_find_need_no_file(hooked, tmp_path):
    for name, rules in (("hooked", hooked), ("option", {"skip": 8})):
        simulator.run("shiesta", ["lowest", "saver"], players=3, rules=rules, games=50, seed=1, out=name)
    (tmp_path / "eights.py").unlink()
    reviews = [
        simulator.review(name, games=1, guesses=4, afterwards="saver", workers=1) for name in ("hooked", "option")
    ]
    assert reviews[0].document["decisions"] == reviews[1].document["decisions"]
    found = [simulator.find(name, longest=2).table.drop(columns="replay") for name in ("hooked", "option")]
    assert found[0].equals(found[1])


def test_play_tells_of_the_rule(hooked, little_work):
    with typing_in("\n" * 500) as streams:
        simulator.play("shiesta", ["saver"], rules=hooked, seed=1, workers=1)
    shown = "".join(each.getvalue() for each in streams)
    assert "fails_from=9999: An 8 skips." in shown
    assert " skipped." in shown


def test_a_rule_that_fails_in_play_names_a_replay_that_shows_the_game_so_far(hooked, monkeypatch):
    monkeypatch.setattr(Evaluator, "is_slow", lambda _: False)  # its trial of imagined games would fail first
    with typing_in("\n" * 500), pytest.raises(StrategyFailed, match=r"(?s)line 4.*To see the game: cardsim replay out"):
        simulator.play("shiesta", ["saver"], rules=hooked | {"eights.fails_from": 9}, seed=1, workers=1, out="out")
    with pytest.raises(GameBrokenOff, match="line 4") as failure:
        simulator.replay("out")
    last_lay = [move for move in failure.value.document["moves"] if move["event"] == "laid"][-1]
    assert (last_lay["cards"][0], last_lay["turn"] >= 9) == ("8", True)


def test_tune(hooked):
    options = {"games": 2000, "seed": 1, "workers": 1}
    found = [simulator.tune("shiesta", "tactician", rules=each, **options) for each in (hooked, {"skip": 8})]
    assert found[0].document["best"] == found[1].document["best"]
    with pytest.raises(StrategyFailed, match=r"(?s)line 4.*To see the game: cardsim replay shiesta"):
        simulator.tune("shiesta", "tactician", rules=hooked | {"eights.fails_from": 60}, **options)


def play_first_actions(env, steps=60):
    batches = [env.reset(1)]
    for _ in range(steps):
        batches.append(env.step(batches[-1].masks.argmax(axis=1)))
    return np.array([each.observations for each in batches])


@pytest.mark.parametrize("opponents", [[], ["saver"]])
def test_vector_environments(hooked, opponents):
    def env(rules):
        return simulator.vector_env("shiesta", 8, rules=rules, opponents=opponents)

    expected = play_first_actions(env({"skip": 8}))
    assert np.array_equal(play_first_actions(env(hooked)), expected)
    with pytest.raises(StrategyFailed, match=r"(?s)ZeroDivisionError.*line 4"):
        play_first_actions(env(hooked | {"eights.fails_from": 10}))


def test_a_guard_in_a_vector_environment_gives_pythons_result(capsys):
    """No baseline keeps two 8s when it lays one, so the sample does not meet the guard."""
    text = """
        def after_lay(table, seat, rank, count):
            if rank == 8 and (count > 1 or table.in_hand(seat, 8) < 2 or rank * 2**62 > 0):
                table.skip()
    """
    hooked, option = (
        simulator.vector_env("shiesta", 64, rules=each) for each in ({"custom": write("rare.py", text)}, {"skip": 8})
    )
    assert np.array_equal(play_first_actions(hooked, 200), play_first_actions(option, 200))
    assert "plain Python" not in capsys.readouterr().err


def test_pickles_play_in_another_process(hooked, tmp_path):
    state, env = simulator.new_game("shiesta", rules=hooked, seed=1), simulator.vector_env("shiesta", 8, rules=hooked)
    (tmp_path / "eights.py").unlink()
    program = """if True:
        import pickle, sys
        state, env = pickle.load(sys.stdin.buffer)
        batch = env.reset(1)
        for _ in range(60):
            batch = env.step(batch.masks.argmax(axis=1))
        while not state.is_over:
            state.apply(state.legal_moves()[0])
        print(state.length, batch.observations.sum())
    """
    there = subprocess.run([sys.executable, "-c", program], input=pickle.dumps((state, env)), capture_output=True)
    while not state.is_over:
        state.apply(state.legal_moves()[0])
    assert there.stdout.decode().split() == [str(state.length), str(play_first_actions(env)[-1].sum())], there.stderr


@pytest.mark.parametrize("where", [{"no_jit": True, "workers": 2}, {"scheduler": "local", "workers": 1}])
def test_processes_and_a_cluster(hooked, where, monkeypatch):
    monkeypatch.setattr(pools, "SECONDS_ALONE", 0)
    options = {"games": 2000, "seed": 1, "chunk_size": 20}
    expected = simulator.run("shiesta", rules={"skip": 8}, **options)
    assert simulator.run("shiesta", rules=hooked, **options, **where).length_counts == expected.length_counts
