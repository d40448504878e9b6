"""`diff`: what differs between two runs, and changes that chance alone seldom gives."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import simulator
from scripts import diff_errors
from simulator.statistics import intervals
from tests import snapshots
from tests.helpers import DATA, cli, cli_json, write, write_strategy
from tests.release import folders

PAIR = ["saver", "lowest"]


def differences(result):
    return {each["key"]: (each["a"], each["b"]) for each in result.setup}


def test_a_preset_is_no_cause_beside_the_one_rule_that_it_changes():
    simulator.run("shiesta", PAIR, games=2000, seed=1, out="a")
    simulator.run("shiesta", PAIR, preset=write("ours.toml", "table_size = 1"), games=2000, seed=2, out="b")
    finding = simulator.diff("a", "b").finding
    assert "table_size (3 in A; 1 in B)" in finding
    assert "mean length is lower" in finding
    assert "cannot show" not in finding


def test_a_change_is_b_less_a_with_a_verdict():
    a = simulator.run("shiesta", PAIR, players=3, games=4000, seed=1, out="a")
    b = simulator.run("shiesta", ["random", "lowest"], players=3, rules={"equal": True}, games=5000, seed=2, out="b")
    document = cli_json("diff", "a", "b")
    assert document["setup"] == [
        {"key": "strategies", "a": PAIR, "b": ["random", "lowest"]},
        {"key": "equal", "a": False, "b": True},
        {"key": "seed", "a": 1, "b": 2},
        {"key": "games", "a": 4000, "b": 5000},
    ]
    first, *_, last = changes = document["changes"]
    assert (first["at"], first["strategy"], first["strategy_b"], first["verdict"]) == ({}, "saver", "random", "lower")
    assert (first["a"], first["b"]) == (a.entrants.win_rate[0], b.entrants.win_rate[0])
    assert (last["strategy"], last["a"], last["b"]) == (None, a.mean_length, b.mean_length)
    assert [each["measure"] for each in changes] == ["win_rate", "loss_rate", "mean_score"] * 3 + ["mean_length"]
    for each in changes:
        assert each["low"] < each["difference"] == each["b"] - each["a"] < each["high"]
    variance = first["a"] * (1 - first["a"]) / 4000 + first["b"] * (1 - first["b"]) / 5000
    wald = intervals.normal_quantile(0.05 / 10) * math.sqrt(variance)
    assert (first["high"] - first["low"]) / 2 == pytest.approx(wald, rel=0.01)
    assert (document["saved"], Path("results").exists()) == (None, False)


def test_snapshot_of_the_text(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    simulator.compare("shiesta", PAIR, players=3, games=6000, seed=1, out="a")
    simulator.compare("shiesta", PAIR, players=3, rules={"equal": True}, games=6000, seed=2, out="b")
    snapshots.check("diff", cli("diff", "a", "b").stdout)


def test_the_finding_says_when_a_change_can_only_be_chance():
    stored = json.loads((DATA / "format-1/finished/run/result.json").read_text())
    longer = {key: stored[key] + 1000 for key in ("mean_length", "mean_length_low", "mean_length_high")}
    write("a/result.json", json.dumps(stored))
    write("b/result.json", json.dumps(stored | longer | {"seed": 9, "setup": stored["setup"] | {"seed": 9}}))
    finding = simulator.diff("a", "b").finding
    assert finding.startswith("The set-ups differ only in seed. In B, the mean length is higher by 1,000")
    assert "that is chance" in finding


def test_a_run_does_not_differ_from_itself():
    simulator.run("shiesta", games=1, out="a")
    result = simulator.diff("a", "a")
    assert (result.setup, set(result.changes.difference), set(result.changes.verdict)) == ([], {0}, {"undecided"})
    assert result.finding.startswith("The set-ups are the same. No figure clearly changes.")


def test_strategies_are_matched_by_label_before_place():
    simulator.run("shiesta", ["saver", "lowest", "random"], games=20, out="a")
    simulator.run("shiesta", ["highest", "saver", "lowest", "lowest"], games=20, out="b")
    result = simulator.diff("a", "b")
    matched = dict(result.changes.dropna(subset="strategy")[["strategy", "strategy_b"]].to_numpy())
    assert matched == {"saver": "saver", "lowest": "lowest", "random": "highest"}
    assert "counterpart: lowest #2" in result.finding
    assert "par" in result.finding


def test_cells_are_matched_by_their_values():
    a = simulator.sweep("shiesta", PAIR, players=3, decks="1,2", games=50, seed=1, out="a")
    b = simulator.sweep("shiesta", PAIR, players="2,3", decks="2,3", games=50, seed=1, out="b")
    result = simulator.diff("a", "b")
    assert differences(result) == {"players": (3, [2, 3]), "decks": ([1, 2], [2, 3])}
    (length,) = result.changes[result.changes.measure == "mean_length"].itertuples()
    assert (length.decks, length.players) == (2, 3)
    assert (length.a, length.b) == (a.summary.mean_length[1], b.summary.mean_length[2])
    assert "4 cells that only one of them played" in result.finding
    simulator.sweep("shiesta", PAIR, players=3, decks="4,5", games=5, out="c")
    assert "no cell in common" in cli("diff", "a", "c", "--out", "none").stdout


def test_an_effect_gives_its_lengths_and_its_experts_win_rates():
    options = {"expert": "saver", "decks": "1,2", "games": 2000}
    a = simulator.effect("shiesta", "lowest", seed=1, out="a", **options)
    simulator.effect("shiesta", "lowest", seed=2, rules={"play_out": True}, out="b", **options)
    changes = simulator.diff("a", "b").changes
    assert list(changes.measure) == ["win_rate", "mean_length"] * 2
    assert changes.a[0] == pytest.approx(0.25 + a.cells[0]["measures"]["skill"]["value"])
    assert list(changes.verdict[1::2]) == ["higher"] * 2


def test_a_changed_file_is_named_and_not_run():
    for folder, move in (("a", "lay_cheapest(view)"), ("b", "Lay(highest(view.legal), 1)")):
        simulator.run(
            "shiesta", [write_strategy("mine.py", f"return {move}"), "saver"], games=9, seed=1, no_jit=True, out=folder
        )
    Path("mine.py").write_text("raise SystemExit(3)")
    program = "import simulator, sys; print(simulator.diff('a', 'b').finding); assert 'numba' not in sys.modules"
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "differ in source of mine.py." in said


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        ("old/run", "old/sweep", "old/run is from run, and old/sweep is from sweep"),
        ("old/run", "other", "same game"),
        ("old", "old", "subfolder"),
        ("old/run", "nowhere", "no folder nowhere"),
        ("stopped", "old/sweep", "cardsim resume stopped"),
    ],
)
def test_folders_that_cannot_be_compared_are_refused(a, b, cause):
    shutil.copytree(DATA / "format-1" / "finished", "old")
    shutil.copytree(DATA / "format-1" / "stopped", "stopped")
    stored = json.loads(Path("old/run/result.json").read_text())
    Path(shutil.copytree("old/run", "other"), "result.json").write_text(json.dumps(stored | {"game": "eights"}))
    result = cli("diff", a, b)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_folder_of_version_1_0_differs_from_its_rerun_only_in_version():
    old = simulator.load(shutil.copytree(DATA / "format-1" / "finished" / "sweep", "old"))
    simulator.sweep(old.game, **old.setup, out="new")
    result = simulator.diff("old", "new")
    assert (list(differences(result)), set(result.changes.difference)) == (["version"], {0})


@pytest.mark.parametrize("name", ["effect", "tune", "train", "precise"])
def test_folders_of_version_1_1_are_compared(name):
    folders.unpack(DATA / "release-1.1")
    assert set(simulator.diff(f"finished/{name}", f"finished/{name}").changes.difference) == {0}


@pytest.mark.slow
def test_a_saved_diff_has_its_plot_and_opens_again():
    simulator.sweep("shiesta", PAIR, decks="1,2", games=500, seed=1, out="a")
    simulator.sweep("shiesta", ["random", "lowest"], decks="1,2", games=500, seed=2, out="b")
    document = cli_json("diff", "a", "b", "--out", "out")
    result = simulator.load("out")
    assert (result.document, Path("out/plots/changes.png").exists()) == (document, True)
    assert len(pd.read_csv("out/changes.csv")) == len(result.changes) == 14
    drawn = sorted(line.get_xdata()[0] for axes in result.plot().axes for line, *_ in axes.containers)
    scales = result.changes.measure.str.endswith("rate").map({True: 100, False: 1})
    assert drawn == pytest.approx(sorted(result.changes.difference * scales))
    assert "What differs in the set-ups" in result.report()[0].read_text()


@pytest.mark.parametrize(("rate", "trials"), [(0, 20), (0.25, 1000), (0.9, 50), (1, 7)])
def test_a_widened_rate_is_wilsons_at_the_new_level(rate, trials):
    widened = intervals.widened_rate(intervals.wilson(rate, trials, 0.05), 0.05, 0.001)
    assert widened == pytest.approx(intervals.wilson(rate, trials, 0.001))


@pytest.mark.slow
@pytest.mark.parametrize("case", ["sweep", "seats swapped, one seed"])
def test_chance_alone_seldom_shows_a_change(case):
    assert diff_errors.false_alarms(case, 60) <= 7  # at 5%, more has a chance of 1%
