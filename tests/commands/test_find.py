import shlex
import shutil
import tracemalloc

import pandas as pd
import pytest

import simulator
from tests import snapshots
from tests.helpers import DATA, cli, cli_json, contents, deals_saved, write_class_strategy

TABLE = {"strategies": ["highest", "saver", "highest"], "rules": {"max_turns": 150}, "games": 600, "seed": 1}
PLAYS = {
    "run": lambda: simulator.run("shiesta", keep_games=True, out="my run", **TABLE),
    "compare": lambda: simulator.compare("shiesta", players=3, matchups=True, keep_games=True, out="my run", **TABLE),
    "sweep": lambda: simulator.sweep("shiesta", players="3,4", keep_games=True, out="my run", **TABLE),
}


@pytest.mark.slow
@pytest.mark.parametrize("play", PLAYS.values(), ids=PLAYS)
def test_it_finds_what_the_kept_games_show(play):
    play()
    games, before = pd.read_parquet("my run/games"), contents("my run")
    seats = range(1, len(games.filter(like="lost_").columns) + 1)
    lost = sum(games[f"lost_{seat}"] & (games[f"strategy_{seat}"] == "highest #2") for seat in seats) > 0
    for question, expected in [
        ({"longest": 30}, games[games.finished].sort_values("length", ascending=False, kind="stable")[:30]),
        ({"shortest": 30}, games[games.finished].sort_values("length", kind="stable")[:30]),
        ({"unfinished": 1000}, games[~games.finished]),
        ({"lost_by": "highest #2"}, games[lost][:10]),
        ({"lost_by": "highest #2", "limit": 300}, games[lost][:300]),
    ]:
        found = simulator.find("my run", chunk_size=70, **question).found
        columns = [name for name in ("cell", "number", "deal") if name in games]
        assert found[columns].to_numpy().tolist() == expected[columns].to_numpy().tolist()
        last = found.iloc[-1]
        replay = cli_json(*shlex.split(last.replay)[1:])
        assert [replay[key] for key in ("winners", "losers")] == [last.winners, last.losers]
        assert (replay["length"], [seat["strategy"] for seat in replay["seats"]]) == (last.length, last.strategies)
    assert contents("my run") == before


def test_snapshot(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    PLAYS["sweep"]()
    asked = ["--longest 3", "--unfinished 1 --cell 2", "--lost-by saver --limit 2"]
    snapshots.check("find", "\n".join(cli("find", "my run", *words.split()).stdout for words in asked))


def test_finding_nothing_is_an_answer():
    cli("run", "abroasta", "--games", 20)
    assert "there is none that never finished" in " ".join(cli("find", "--unfinished", 3).stdout.split())
    assert cli_json("find", "--unfinished", 3)["found"] == []


def test_a_run_that_stopped_early_or_was_stopped_is_searched_as_far_as_it_went(interrupt_after):
    early = simulator.compare("shiesta", ["saver", "highest"], until_decided=True, seed=1, out="early")
    assert simulator.find("early", longest=1).games == early.games
    interrupt_after(3)
    with pytest.raises(KeyboardInterrupt):
        simulator.run("shiesta", games="1B", chunk_size=10, seed=1, out="stopped")
    assert len(simulator.find("stopped", shortest=1000).found) == deals_saved("stopped") == 30


def test_a_folder_of_version_1_0():
    shutil.copytree(DATA / "format-1" / "finished", "old")
    longest = max(map(int, simulator.load("old/run").length_counts))
    assert list(simulator.find("old/run", longest=1).found.length) == [longest]
    assert "one of its experiments" in cli("find", "old", "--longest", 1).stderr


@pytest.mark.slow
def test_it_holds_no_more_for_more_games():
    peaks = []
    for games in (20_000, 100_000):
        simulator.run("shiesta", ["saver", "highest"], games=games, seed=1, out=f"run-{games}")
        tracemalloc.start()
        simulator.find(f"run-{games}", longest=5, workers=1, chunk_size=2000)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Give one of"),
        ("--longest 1 --shortest 1", "Give one of"),
        ("--longest 0", "longest"),
        ("--longest 1 --limit 2", "--limit goes with --lost-by"),
        ("--lost-by savr", "saver"),
        ("--longest 1 --cell 2", "not a sweep"),
    ],
)
def test_bad_input(words, message):
    simulator.run("shiesta", "saver", games=5, out="out")
    result = cli("find", "out", *words.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_it_tells_of_plain_python_and_heeds_strict():
    simulator.run("shiesta", [write_class_strategy("bot.py"), "saver"], games=3, seed=1, out="out")
    assert cli_json("find", "out", "--longest", 1, "--no-save")["timing"]["plain_python"] == ["bot.py"]
    refused = cli("find", "out", "--longest", 1, "--strict")
    assert refused.exit_code == 2
    assert "--strict forbids" in refused.stderr
