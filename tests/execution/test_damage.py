"""What was stored is checked before it is used: checkpoints, kept games and machine code."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator.execution import runner
from simulator.storage import disk
from tests.helpers import DATA, cli, contents, figures

PART = "games/part-00000001.parquet"
JOBS = "checkpoint-jobs.jsonl"
TABLES = {"strategies": ["saver", "lowest"], "players": 4, "decks": "1,2", "games": 40, "seed": 1, "keep_games": True}


@pytest.fixture(params=["now", "1.0"])
def stopped(request, interrupt_after):
    """A comparison in two cells, stopped in the second."""
    if request.param == "1.0":
        return shutil.copytree(DATA / "format-1" / "stopped-kept", Path("out"))
    interrupt_after(7)
    with pytest.raises(KeyboardInterrupt):
        simulator.sweep("shiesta", compare=True, chunk_size=8, out="out", **TABLES)
    return Path("out")


def edited(change):
    def spoil(path):
        document = json.loads(path.read_text())
        change(document)
        path.write_text(json.dumps(document))

    return spoil


def under_way(document):
    return document["progress"]["under_way"][0]


def cut_off(path):
    path.write_bytes(path.read_bytes()[:-30])


DAMAGE = {
    "part cut off": (PART, cut_off),
    "part gone": (PART, Path.unlink),
    "jobs cut off": (JOBS, cut_off),
    "jobs gone": (JOBS, Path.unlink),
    "jobs changed": (JOBS, lambda path: path.write_text(path.read_text().replace("[[40]]", "[[44]]"))),
    "tally emptied": ("checkpoint.json", edited(lambda saved: under_way(saved)["tally"].clear())),
    "wins emptied": ("checkpoint.json", edited(lambda saved: under_way(saved)["tally"]["wins"].clear())),
    "sums emptied": ("checkpoint.json", edited(lambda saved: under_way(saved)["tally"]["own"].clear())),
    "deals": ("checkpoint.json", edited(lambda saved: under_way(saved).update(deals=1))),
    "called finished": ("checkpoint.json", edited(lambda saved: under_way(saved).update(stopped="games"))),
    "players": ("checkpoint.json", edited(lambda saved: saved["setup"].update(players=3))),
    "games": ("checkpoint.json", edited(lambda saved: saved["setup"].update(games=80))),
    "seed": ("checkpoint.json", edited(lambda saved: saved["setup"].update(seed=2))),
    "no comparison": ("checkpoint.json", edited(lambda saved: saved["setup"].pop("compare"))),
    "cell dropped": ("checkpoint.json", edited(lambda saved: saved["setup"]["vary"]["decks"].pop())),
    "part dropped": ("checkpoint.json", edited(lambda saved: saved["progress"]["parts"].pop())),
}


@pytest.mark.parametrize(("name", "spoil"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_refused_by_name_and_left_alone(stopped, name, spoil):
    spoil(stopped / name)
    (stopped / ".lock").touch()
    before, result = contents(stopped), cli("resume", stopped)
    assert (result.exit_code, contents(stopped)) == (2, before)
    assert name in result.stderr
    assert "damaged" in result.stderr


@pytest.mark.slow
def test_an_undamaged_folder_resumes_even_if_reformatted(stopped):
    edited(lambda saved: None)(stopped / "checkpoint.json")
    whole = simulator.sweep("shiesta", compare=True, out="whole", **TABLES)
    columns = list(pd.read_parquet(stopped / PART).columns)  # a folder keeps those that it began with
    assert figures(simulator.resume(stopped)) == figures(whole)
    pd.testing.assert_frame_equal(pd.read_parquet("out/games"), pd.read_parquet("whole/games", columns=columns))


@pytest.mark.parametrize("stopped", ["now"], indirect=True)
def test_checksums_notice_what_counts_cannot(stopped):
    shutil.copytree(stopped, "twin")
    edited(lambda saved: saved["setup"].update(rules={"equal": True}))(stopped / "checkpoint.json")
    Path("twin", PART).write_bytes(Path("twin/games/part-00000002.parquet").read_bytes())
    for folder in (stopped, "twin"):
        assert "has changed since it was written" in cli("resume", folder).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "again"),
    [("stopped-loops", {"compare": True}, 80), ("stopped-run", {"keep_games": True}, 96)],
)
def test_what_version_1_0_counted_too_little_of_is_played_again(name, options, again, interrupt_after, capsys):
    shutil.copytree(DATA / "format-1" / name, "out")
    interrupt_after(1)
    with pytest.raises(KeyboardInterrupt):
        simulator.resume("out", chunk_size=4)
    assert f"{again} games are played again" in capsys.readouterr().err
    table = {"preset": "shithead", "vary": {"play_out": [True, False], "decks": [1, 2]}, "games": 40, "seed": 1}
    whole = simulator.sweep("shiesta", ["saver", "highest"], players=4, out="whole", **table, **options)
    assert figures(simulator.resume("out")) == figures(whole)
    if "keep_games" in options:
        pd.testing.assert_frame_equal(pd.read_parquet("out/games"), pd.read_parquet("whole/games"))


@pytest.mark.parametrize(("refusals", "patience"), [(3, 60), (10**6, 0)], ids=["briefly", "throughout"])
def test_a_reader_that_holds_the_checkpoint_on_windows_stops_nothing(refusals, patience, monkeypatch):
    left = iter(range(refusals))

    def refusing(operation):
        def refuse(path, *targets, **options):
            target = Path(*targets or [path])
            if target.name == "checkpoint.json" and target.exists() and next(left, None) is not None:
                error = PermissionError(13, "Access is denied")
                error.winerror = 5
                raise error
            return operation(path, *targets, **options)

        return refuse

    monkeypatch.setattr(Path, "replace", refusing(Path.replace))
    monkeypatch.setattr(Path, "unlink", refusing(Path.unlink))
    monkeypatch.setattr(disk, "PATIENCE_SECONDS", patience)
    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 0)
    simulator.run("shiesta", games=30, seed=1, chunk_size=10, out="out")
    assert next(left, None) != 0
    assert figures(simulator.resume("out")) == figures(simulator.run("shiesta", games=30, seed=1))
