"""Real processes, stopped in every way, and resumed."""

import errno
import json
import os
import signal
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator import BadInput, StorageFailed
from simulator.games import find_game
from simulator.games.shiesta import Lay, between, lay_cheapest, lowest, strategy
from tests.helpers import cli, contents, deals_saved, figures, process, start, wait_for, write, write_strategy

ENDLESS = ["--games", "1e12", "--workers", 1, "--out", "out"]


def stop_early(interrupt_after, *specs, **options):
    interrupt_after(2)
    with pytest.raises(KeyboardInterrupt):
        simulator.run("shiesta", list(specs), games=100, seed=1, chunk_size=10, out="out", **options)


@pytest.mark.slow
def test_three_kills_lose_no_game_and_play_none_twice():
    # The strategy waits while a file exists, so that the run cannot finish before it is killed.
    body = "if os.path.exists('slow'):\n    time.sleep(0.001)\nreturn lay_cheapest(view)"
    specs = ["-s", write_strategy("mine.py", body, "import os, time"), "-s", "saver"]
    words = ["run", "shiesta", *specs, "--games", 2000, "--seed", 1, "--no-jit", "--keep-games"]
    Path("slow").touch()
    for command in ([*words, "--out", "broken"], ["resume", "broken"], ["resume", "broken"]):
        before, running = deals_saved("broken"), start(*command)
        wait_for(lambda before=before: deals_saved("broken") > before)
        running.kill()
        running.communicate()
    Path("slow").unlink()
    Path("broken/games/part-00000099.parquet").write_text("written just before the kill")
    assert cli("resume", "broken").exit_code == cli(*words, "--out", "whole").exit_code == 0
    assert figures(simulator.load("broken")) == figures(simulator.load("whole"))
    pd.testing.assert_frame_equal(pd.read_parquet("broken/games"), pd.read_parquet("whole/games"))
    assert sorted(os.listdir("broken")) == sorted(os.listdir("whole"))  # noqa: PTH208


@pytest.mark.slow
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_keeps_what_was_played_and_nobody_else_may_write(number, code):
    running = start("compare", "shiesta", *ENDLESS, "--json")
    try:
        wait_for(lambda: deals_saved("out"))
        assert "in use" in cli("resume", "out").stderr
        running.send_signal(number)
        printed, said = running.communicate(timeout=60)
    finally:
        running.kill()
    assert (running.returncode, printed) == (code, "")
    assert "cardsim resume out" in said
    for command in ("plot", "report"):
        assert "cardsim resume out" in cli(command, "out").stderr


@pytest.mark.slow
@pytest.mark.parametrize("way", [[], ["--no-jit"]])
def test_ctrl_c_stops_a_strategy_that_loops_for_ever(way):
    write_strategy("mine.py", "while view.random() < 2:\n    pass\nreturn lay_cheapest(view)")
    running = start("run", "shiesta", "-s", "mine.py", *ENDLESS, *way)
    try:
        checkpoint = wait_for(lambda: Path("out/checkpoint.json").exists() and Path("out/checkpoint.json"))
        wait_for(lambda: json.loads(checkpoint.read_text())["progress"]["seconds"])
        running.send_signal(signal.SIGINT)
        running.communicate(timeout=60)
    finally:
        running.kill()
    assert running.returncode == 130


@pytest.mark.slow
@pytest.mark.parametrize(
    "play",
    [
        lambda **where: simulator.compare(
            "shiesta", ["saver", "lowest"], precision=0.012, matchups=True, games=9000, seed=1, **where
        ),
        lambda **where: simulator.sweep("abroasta", players="2..4", games=900, seed=1, **where),
        lambda **where: simulator.batch("study.toml", **where),
    ],
    ids=["compare", "sweep", "batch"],
)
def test_every_command_resumes_to_the_same_result(play, interrupt_after):
    write("ours.toml", "equal = true")
    experiment = '[[experiment]]\ncommand = "sweep"\n'
    write("study.toml", f'game = "shiesta"\nseed = 1\ngames = 500\npreset = "ours.toml"\n{experiment * 2}')
    whole = play(out="whole", keep_games=True)
    interrupt_after(2)
    with pytest.raises(KeyboardInterrupt):
        play(out="out", keep_games=True, chunk_size=200)
    Path("study.toml").unlink()
    Path("ours.toml").unlink()
    while not Path("out/result.json").exists():
        interrupt_after(5)
        try:
            simulator.resume("out", chunk_size=200)
        except KeyboardInterrupt as interruption:
            assert interruption.__notes__ == ["What was played is kept in out. To finish it: cardsim resume out"]
    assert figures(simulator.resume("out")) == figures(whole)
    for games in Path("whole").rglob("games"):
        pd.testing.assert_frame_equal(pd.read_parquet("out" / games.relative_to("whole")), pd.read_parquet(games))


@pytest.mark.slow
@pytest.mark.parametrize("writes", [1, 2, 3, 6, 11, 12, 14, 16])
def test_a_full_disk_loses_nothing(writes, interrupt_after, monkeypatch):
    options = {"games": 50, "seed": 1, "chunk_size": 10, "keep_games": True}
    left, sync = iter(range(writes)), os.fsync

    def sync_until_full(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync_until_full)
        with pytest.raises(StorageFailed, match="No space left"):
            simulator.run("shiesta", out="out", **options)
    assert figures(simulator.resume("out")) == figures(simulator.run("shiesta", out="whole", **options))
    assert list(pd.read_parquet("out/games").number) == list(range(1, 51))


@pytest.mark.slow
def test_resume_refuses_a_changed_helper_and_works_from_another_folder(interrupt_after, monkeypatch):
    write("helper.py", "COUNT = 1")
    stop_early(
        interrupt_after, write_strategy("mine.py", "return Lay(lowest(view.legal), COUNT)", "from helper import *")
    )
    write("helper.py", "COUNT = 2")
    before = contents("out")
    with pytest.raises(BadInput, match=r"source of the strategy mine\.py has changed"):
        simulator.resume("out")
    assert contents("out") == before
    write("helper.py", "COUNT = 1")
    assert process("resume", ".", cwd="out").returncode == 0


def test_resume_refuses_another_engine(interrupt_after, monkeypatch):
    stop_early(interrupt_after)
    monkeypatch.setattr(type(find_game("shiesta")), "engine", 2)
    with pytest.raises(BadInput, match="version 1 of the shiesta engine"):
        simulator.resume("out")


def test_a_strategy_object_must_be_given_again(interrupt_after):
    @strategy
    def mine(view):
        return lay_cheapest(view)

    stop_early(interrupt_after, mine)
    with pytest.raises(BadInput, match="strategies=\\[mine\\]"):
        simulator.resume("out")
    assert simulator.resume("out", [mine]).games == 100


def made(count, default=0):
    @strategy
    def mine(view, extra=between(0, 1, default=default)):
        return Lay(lowest(view.legal), min(count + extra, view.copies(lowest(view.legal))))

    return mine


@pytest.mark.slow
def test_objects_of_one_name_are_told_apart(interrupt_after):
    whole = simulator.run("shiesta", [made(1), made(4)], games=100, seed=1)
    assert list(whole.entrants.strategy) == ["mine", "mine_2"]
    stop_early(interrupt_after, made(1), made(4))
    with pytest.raises(BadInput, match="has changed"):
        simulator.resume("out", [made(1, default=1), made(4)])
    assert figures(simulator.resume("out", [made(4), made(1)])) == figures(whole)


def test_a_file_is_found_again_in_a_folder_with_an_odd_name(interrupt_after, monkeypatch):
    stop_early(interrupt_after, write_strategy("my.pyfiles/mine.py", "return lay_cheapest(view)"))
    monkeypatch.chdir("out")
    assert simulator.resume(".").games == 100


def test_ctrl_c_in_a_tuning_tells_the_best_so_far(interrupt_after):
    interrupt_after(30)
    with pytest.raises(KeyboardInterrupt) as interruption:
        simulator.tune("shiesta", games=200_000, chunk_size=10_000, seed=1, out="out")
    assert "tactician:trap=" in interruption.value.__notes__[0]
    assert not Path("out").exists()
