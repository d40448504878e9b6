"""`resume` with a new goal: an extended run is one run of that size, whatever stopped it on the way."""

import contextlib
import errno
import itertools
import json
import os
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator import BadInput, StorageFailed
from simulator.storage import parts
from simulator.storage.folder import RunFolder
from tests.helpers import (
    DATA,
    cli,
    cli_json,
    contents,
    deals_saved,
    figures,
    start,
    wait_for,
    write,
    write_class_strategy,
)
from tests.release import folders

PAIR = ["saver", "lowest"]
EXTENSION = Path("out/extension.partial")
COMMANDS = {
    "run": lambda **more: simulator.run("shiesta", PAIR, players=3, events=True, seed=1, **more),
    "compare": lambda **more: simulator.compare("shiesta", PAIR, players=3, matchups=True, seed=1, **more),
    "sweep": lambda **more: simulator.sweep("shiesta", PAIR, players="2..4", seed=1, **more),
    "effect": lambda **more: simulator.effect("shiesta", "saver", decks="1,2", expert="lowest", seed=1, **more),
}
each_command = pytest.mark.parametrize("play", COMMANDS.values(), ids=COMMANDS)


def assert_same_folder(folder, whole):
    assert figures(simulator.load(folder)) == figures(simulator.load(whole))
    assert {path.name for path in Path(folder).iterdir()} == {path.name for path in Path(whole).iterdir()}
    for path in Path(whole).glob("*.csv"):
        assert Path(folder, path.name).read_bytes() == path.read_bytes(), path
    if Path(whole, "games").exists():
        pd.testing.assert_frame_equal(pd.read_parquet(f"{folder}/games"), pd.read_parquet(f"{whole}/games"))


@pytest.fixture
def deals_played(monkeypatch):
    """The deals of each chunk that has been counted."""
    from simulator.execution.jobs import JobProgress

    add, deals = JobProgress.add, []
    monkeypatch.setattr(JobProgress, "add", lambda self, count, *rest: (deals.append(count), add(self, count, *rest)))
    return deals


@each_command
def test_a_finished_run_extended_twice_is_one_run_and_no_deal_is_played_twice(play, deals_played, monkeypatch):
    monkeypatch.setattr(parts, "SEATS_IN_A_PART", 500)
    play(games=400, keep_games=True, out="whole")
    in_one_run = sum(deals_played)
    play(games=100, keep_games=True, out="out")
    simulator.resume("out", games=250, workers=2, chunk_size=30)
    result = simulator.resume("out", games=400, workers=1)
    assert (result.saved, sum(deals_played)) == ("out", 2 * in_one_run)
    assert json.loads(Path("out/result.json").read_text()) == result.document
    assert_same_folder("out", "whole")


@each_command
def test_a_stopped_run_and_a_stopped_extension_take_a_new_goal(play, interrupt_after):
    play(games=300, keep_games=True, out="whole")
    interrupt_after(4)
    with pytest.raises(KeyboardInterrupt):
        play(games=90, keep_games=True, out="out", chunk_size=20)
    interrupt_after(5)
    with pytest.raises(KeyboardInterrupt) as interruption:
        simulator.resume("out", games=200, chunk_size=20)
    assert interruption.value.__notes__ == ["What was played is kept in out. To finish it: cardsim resume out"]
    simulator.resume("out", games=300)
    assert_same_folder("out", "whole")


def test_a_stopped_extension_leaves_the_run_as_it_was(interrupt_after, capsys):
    first = COMMANDS["sweep"](games=50, keep_games=True, out="out")
    before = contents("out")
    interrupt_after(3)
    with pytest.raises(KeyboardInterrupt):
        simulator.resume("out", games=200, chunk_size=20)
    assert {path: content for path, content in contents("out").items() if EXTENSION not in path.parents} == before
    assert simulator.load("out").document == first.document
    assert "cardsim resume out" in capsys.readouterr().err
    COMMANDS["sweep"](games=200, keep_games=True, out="whole")
    simulator.resume(EXTENSION)
    assert_same_folder("out", "whole")


@pytest.mark.slow
@pytest.mark.parametrize("has_tallies", [True, False])
def test_a_failure_at_any_change_on_the_disk_loses_nothing(has_tallies, monkeypatch):
    options = {"strategies": PAIR, "players": "2,3", "seed": 1, "keep_games": True, "workers": 1}
    known = [figures(simulator.sweep("shiesta", games=games, out=str(games), **options)) for games in (20, 50)]
    if not has_tallies:
        Path("20/tallies.json").unlink()
    for changes in itertools.count():
        shutil.copytree("20", "out")
        left = iter(range(changes))

        def failing(function, left=left):
            def call(*arguments, **keywords):
                if next(left, None) is None:  # and so does all that follows, as if the process were dead
                    raise OSError(errno.EIO, "Input/output error")
                return function(*arguments, **keywords)

            return call

        with monkeypatch.context() as patch:
            for name in ("fsync", "rename", "replace", "rmdir"):
                patch.setattr(os, name, failing(getattr(os, name)))
            with contextlib.suppress(StorageFailed):
                simulator.resume("out", games=50, workers=1)
        if (EXTENSION / "result.json").exists():
            with pytest.raises(BadInput, match="cardsim resume out"):
                simulator.load("out")
        else:
            size = (20, 50)[known.index(figures(simulator.load("out")))]
            pd.testing.assert_frame_equal(pd.read_parquet("out/games"), pd.read_parquet(f"{size}/games"))
        simulator.resume("out", games=50, workers=1)
        assert_same_folder("out", "50")
        shutil.rmtree("out")
        if next(left, None) is not None:
            break
    assert changes > 25


@pytest.mark.slow
def test_a_killed_extension_goes_on():
    COMMANDS["run"](games=100, keep_games=True, out="out")
    running = start("resume", "out", "--games", "1e9", "--workers", 1, "--chunk-size", 20)
    try:
        wait_for(lambda: deals_saved(EXTENSION) > 100)
        assert "in use" in cli("resume", "out").stderr
    finally:
        running.kill()
        running.communicate()
    games = deals_saved(EXTENSION) + 10
    cli_json("resume", "out", "--games", games)
    COMMANDS["run"](games=games, keep_games=True, out="whole")
    assert_same_folder("out", "whole")


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        ("run", {"precision": 0.02}),
        ("compare", {"precision": 0.015, "games": 30_000}),
        ("compare", {"precision": 0.001, "games": 2500}),
        ("sweep", {"precision": 0.03}),
        ("run", {"until_decided": True}),
        ("sweep", {"until_decided": True}),
        ("effect", {"precision": 0.2}),
    ],
)
def test_a_run_goes_on_to_a_stopping_rule(name, goal):
    COMMANDS[name](games=500, keep_games=True, out="out")
    COMMANDS[name](keep_games=True, out="whole", **goal)
    simulator.resume("out", **goal)
    assert_same_folder("out", "whole")


@pytest.mark.parametrize("has_tallies", [True, False])
def test_a_stopping_rule_never_takes_games_away(has_tallies):
    assert simulator.compare("shiesta", ["saver", "random"], until_decided=True, seed=1).games == 2000
    simulator.compare("shiesta", ["saver", "random"], games=4000, seed=1, out="out")
    if not has_tallies:
        Path("out/tallies.json").unlink()
    result = simulator.resume("out", until_decided=True)
    assert (result.games, result.stopped) == (4500, "decided")  # the next look


def test_a_fixed_size_replaces_a_stopping_rule_with_a_notice():
    COMMANDS["compare"](until_decided=True, games=60_000, out="out")
    said = cli("resume", "out", "--games", "20k").stderr
    assert "fixed beforehand" in said
    assert "--until-decided no longer applies" in said
    assert figures(simulator.load("out")) == figures(COMMANDS["compare"](games=20_000))
    assert "fixed beforehand" not in cli("resume", "out", "--precision", "0.01", "--games", "30k").stderr


CLOSE = "shiesta -s priority:order=456789JQKA2T3 -s priority:order=456789JQKAT23 --players 2 --seed 1"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["compare", "run", "sweep --decks 1,2", "compare --until-decided"])
def test_the_command_that_a_finding_prints_settles_it(command):
    printed = cli(*f"{command} {CLOSE} --games 200".split(), "--out", "my run").stdout.splitlines()[-1]
    assert printed.startswith("cardsim resume 'my run' --until-decided")
    assert ("--games" in printed) == ("--until-decided" in command)  # which stopped at its cap
    settled = cli_json(*shlex.split(printed)[1:])
    for cell in settled.get("cells", [settled]):
        assert (cell["stopped"], cell["leads"]["win"]["games_to_settle"]) == ("decided", None)
    assert "--until-decided" not in cli("resume", "my run").stdout


def test_a_lead_in_the_other_rate_takes_a_new_run():
    finding = cli_json("compare", *CLOSE.split(), "--games", 200, "--by", "loss")["finding"]
    assert "Use --until-decided" in finding
    assert "A new run with --by win --until-decided" in finding


def test_until_decided_needs_two_ways_of_playing_and_a_study_keeps_it_for_comparisons():
    assert "everyone plays the same way" in cli("run", "shiesta", "-s", "saver", "--until-decided").stderr
    experiments = 'experiment = [{ command = "run" }, { command = "sweep", decks = [1] }, { command = "compare" }]'
    batch = simulator.batch(write("study.toml", f'game = "shiesta"\ngames = 8\nuntil_decided = true\n{experiments}'))
    assert ["until_decided" in batch[name].setup for name in batch] == [False, False, True]


def test_the_goal_that_a_run_has_reached_only_prints_it():
    first = cli("run", "shiesta", "--games", 50, "--out", "out")
    before = contents("out")
    assert (cli("resume", "out", "--games", 50).stdout, contents("out")) == (first.stdout, before)


def two_experiments(second_games):
    experiments = f'{{ command = "run", games = 40 }}, {{ name = "B 2", command = "sweep", games = {second_games} }}'
    return write("study.toml", f'game = "shiesta"\nseed = 1\nexperiment = [{experiments}]')


@pytest.mark.parametrize("crashes_between", [False, True])
def test_a_batch_gets_the_figures_of_a_subfolder_that_is_extended(crashes_between):
    simulator.batch(two_experiments(90), out="whole")
    simulator.batch(two_experiments(30), out="out")
    write("out/report.html", "")
    before = Path("out/result.json").read_bytes()
    assert "cardsim report out\n" in cli("resume", "out/b-2", "--games", 90).stderr
    if crashes_between:
        Path("out/result.json").write_bytes(before)
        simulator.resume("out/b-2")
    assert simulator.load("out").finding == simulator.load("whole").finding
    assert figures(simulator.load("out")["B 2"]) == figures(simulator.load("whole")["B 2"])
    assert Path("out/experiments.csv").read_bytes() == Path("whole/experiments.csv").read_bytes()
    after = contents("out")
    assert "batch" not in cli("resume", "out/b-2").stderr and contents("out") == after


def test_a_run_beside_somebody_elses_result_is_no_part_of_a_batch():
    write("result.json", "[1, 2]")
    COMMANDS["run"](games=50, out="out")
    assert simulator.resume("out", games=60).games == 60


def test_the_checkpoint_of_an_extended_sweep_holds_no_cell_that_waits(interrupt_after):
    COMMANDS["sweep"](games=50, out="out")
    interrupt_after(1)
    with pytest.raises(KeyboardInterrupt):
        simulator.resume("out", games=100, chunk_size=10, workers=1)
    assert len(json.loads((EXTENSION / "checkpoint.json").read_text())["progress"]["under_way"]) == 1
    (start,) = EXTENSION.glob("checkpoint-start-*.json")
    start.write_text(start.read_text().replace('"deals": 50', '"deals": 51'))
    with pytest.raises(BadInput, match=f"{start.name} is damaged"):
        simulator.resume("out")


def test_an_earlier_report_is_said_to_be_out_of_date():
    COMMANDS["run"](games=50, out="out")
    write("out/report.html", "")
    assert "cardsim report out" in cli("resume", "out", "--games", 60).stderr


@pytest.mark.parametrize(
    ("name", "words", "cause"),
    [
        ("run", "--games 49", "has 50 games already"),
        ("sweep", "--games 49 --precision 0.1", "A cell of this run has 50 games"),
        ("run", "--games 1e11", "10^10"),
        ("run", "--games many", "games"),
        ("effect", "--until-decided", "takes no --until-decided"),
    ],
)
def test_a_goal_that_cannot_be_had_changes_nothing(name, words, cause):
    COMMANDS[name](games=50, keep_games=True, out="out")
    before, result = contents("out"), cli("resume", "out", *words.split())
    assert (result.exit_code, contents("out"), EXTENSION.exists()) == (2, before, False)
    assert cause in result.stderr


@pytest.mark.parametrize(("folder", "cause"), [("format-1/finished", "subfolder"), ("tuned", "no games can be added")])
def test_other_commands_are_not_extended(folder, cause):
    shutil.copytree(DATA / folder, "out")
    with pytest.raises(BadInput, match=cause):
        simulator.resume("out", games=10**6)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: write("out/tallies.json", Path("out/tallies.json").read_text().replace("[[50]]", "[[51]]")),
        lambda: shutil.copy("other/tallies.json", "out"),
        lambda: write("out/games/part-00000001.parquet", "cut off"),
    ],
)
def test_damage_is_found_before_any_game_is_added(spoil):
    COMMANDS["run"](games=50, keep_games=True, out="out")
    simulator.run("shiesta", PAIR, players=3, events=True, seed=2, games=50, out="other")
    spoil()
    before = contents("out")
    with pytest.raises(BadInput, match="damaged"):
        simulator.resume("out", games=80)
    assert contents("out") == before


@pytest.mark.parametrize(
    "folder", ["finished/run", "finished/compare", "finished/sweep", "stopped-kept", "stopped-run"]
)
def test_a_folder_of_version_1_0_is_extended(folder):
    assert "played again from deal 1" in extended_like_a_new_run(shutil.copytree(DATA / "format-1" / folder, "out"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "folder", ["finished/sweep", "stopped/sweep-1", "finished/effect", "stopped/effect-2", "finished/plain"]
)
def test_a_folder_of_version_1_1_is_extended(folder):
    folders.unpack(DATA / "release-1.1")
    assert ("played again" in extended_like_a_new_run(folder)) == folder.startswith("finished")


def extended_like_a_new_run(folder):
    """Add some games to a stored run, compare it with a new run of that size, and return the notices."""
    run = RunFolder(Path(folder))
    stored = run.result() if run.is_finished else run.checkpoint()
    setup = stored["setup"] | {"games": stored["setup"]["games"] + 24}
    said = cli("resume", folder, "--games", setup["games"]).stderr
    keeps = Path(folder, "games").exists()
    getattr(simulator, stored["command"])(stored["game"], **setup, keep_games=keeps, out="whole")
    assert_same_folder(folder, "whole")
    return said


def test_resume_keeps_strict(interrupt_after):
    spec = write_class_strategy("bot.py")
    interrupt_after(1)
    with pytest.raises(KeyboardInterrupt):
        simulator.run("shiesta", [spec, "saver"], games=20, chunk_size=5, out="out")
    checkpoint = (folder := RunFolder(Path("out"))).checkpoint()
    folder.write_checkpoint(checkpoint | {"local": checkpoint["local"] | {"strict": True}})
    for goal in ({}, {"games": 30}):
        with pytest.raises(BadInput, match="--strict forbids"):
            simulator.resume("out", **goal)
    assert deals_saved("out")
