"""What the user reads: snapshots of it, its figures against the JSON's, and narrow terminals."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator.inputs.text import _for_windows
from tests import snapshots
from tests.helpers import DATA, cli, cli_json, write

PLAYED = {
    "run": "run shiesta -s saver -s lowest --players 3 --games 3000",
    "run-played-out": "run shiesta -s saver -s highest --players 4 --preset shithead --games 600",
    "run-all-alike": "run abroasta -s lowest --players 3 --games 300",
    "compare": "compare abroasta -s hoarder -s highest -s lowest --games 2000",
    "compare-matchups": "compare shiesta -s saver -s lowest -s highest --preset shithead --matchups --games 2k",
    "run-events": "run abroasta -s highest:reaction=0.7 -s highest --players 4 --games 300 --events",
    "sweep-events": "sweep shiesta -s saver --decks 1,2 --games 300 --events",
    "sweep": "sweep shiesta -s saver -s lowest --players 3,8 --decks 1,2 --games 500",
    "sweep-compare": "sweep shiesta -s saver -s highest --compare --vary preset=shiesta,shithead --games 400",
    "sweep-all-alike": "sweep shiesta --preset shithead -s saver --vary burn_again=true,false --games 1000",
    "replay-shiesta": "replay shiesta -s saver -s lowest --preset karma --players 3",
    "replay-loop": "replay shiesta -s highest --players 3 --game 1",
    "replay-abroasta": "replay abroasta -s hoarder -s highest --rule target=40",
    "replay-round": "replay abroasta -s hoarder -s highest --rule target=40 --round 2",
}
STUDY = """
title = "Two tables"
seed = 1
game = "shiesta"
strategies = ["saver", "lowest"]
games = 200
experiment = [{ name = "first", command = "run" }, { name = "second", command = "compare" }]
"""


@pytest.fixture(autouse=True)
def in_80_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def printed(command):
    result = cli(*command.split())
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("name", PLAYED)
def test_snapshot_of_a_command_that_plays(name):
    snapshots.check(name, printed(f"{PLAYED[name]} --seed 1 --no-save"))


def test_snapshot_of_a_batch_with_its_plots_and_report():
    played = printed(f"batch {write('study.toml', STUDY)} --out out")
    assert printed("resume out") == played
    snapshots.check("batch", played)
    snapshots.check("report", printed("report out"))
    snapshots.check("plot", printed("plot out/first --format svg"))
    snapshots.check("report.md", Path("out/report.md").read_text("utf-8").replace(simulator.__version__, "VERSION"))


def test_snapshot_of_a_tuning():
    shutil.copytree(DATA / "tuned", "tuned")  # stored, since a search's path depends on the processor
    snapshots.check("tune", printed("resume tuned"))


@pytest.mark.parametrize("command", ["rules abroasta", "strategies abroasta", "new shiesta mine.py"])
def test_snapshot_of_a_command_that_plays_nothing(command):
    snapshots.check(command.split()[0], printed(command))


def table_under(title, text):
    """The rows of a printed table, each by its columns' names."""
    header, _, *rows = text.partition(title)[2].partition("\n\n")[0].splitlines()[1:]
    columns = re.split(r"\s{2,}", header.strip())
    return [dict(zip(columns, re.split(r"\s{2,}", row.strip()), strict=True)) for row in rows]


@pytest.mark.parametrize("name", ["run", "run-played-out"])
def test_printed_figures_are_those_of_the_json(name):
    command = f"{PLAYED[name]} --seed 2 --no-save"
    text, document = printed(command), cli_json(*command.split())
    for row, entrant in zip(table_under("Strategies", text), document["entrants"], strict=True):
        assert row["strategy"] == entrant["strategy"]
        assert (row["wins"], row["losses"]) == (f"{entrant['win_rate']:.2%}", f"{entrant['loss_rate']:.2%}")
    assert [row["wins"] for row in table_under("Seats", text)] == [
        f"{each['win_rate']:.2%}" for each in document["seats"]
    ]
    counts = document["length_counts"]
    lengths, (row,) = np.repeat([*map(int, counts)], [*counts.values()]), table_under("Length", text)
    for column, part in {"least": 0, "10%": 0.1, "median": 0.5, "90%": 0.9, "99%": 0.99, "most": 1}.items():
        assert row[column] == f"{np.quantile(lengths, part, method='inverted_cdf'):,}"


@pytest.mark.parametrize("name", ["run", "compare-matchups", "sweep"])
def test_a_narrow_terminal_loses_no_figure(name, monkeypatch):
    def figures_at(width):
        monkeypatch.setenv("COLUMNS", str(width))
        text = printed("resume out")
        assert max(len(line) for line in text.splitlines() if not line.startswith("cardsim ")) <= width  # pasted
        return set(re.findall(r"\d[\d,.]*\d%?", text))

    printed(f"{PLAYED[name]} --seed 1 --out out")
    wide = figures_at(200)
    assert len(wide) > 40
    for width in (79, 60, 50, 41, 33, 24):
        assert figures_at(width) == wide


@pytest.mark.parametrize("name", ["COLUMNS", "LINES"])
def test_an_odd_terminal_size_is_ignored_or_brought_within_bounds(name, monkeypatch):
    def shown_at(size):
        monkeypatch.setenv(name, size)
        return printed("resume out")

    printed(f"{PLAYED['run']} --seed 1 --out out")
    unset = shown_at("")
    assert "95% interval" in unset
    for size in ("0", "00", "-5", "wide", "1.5", "\N{SUPERSCRIPT TWO}"):
        assert shown_at(size) == unset
    assert shown_at("1") == shown_at("20")
    assert shown_at("9" * 30) == shown_at("1000")


def test_a_preset_shows_the_rules_that_it_inherits():
    text = printed("run shiesta --preset shithead --rule low=7 --rule glass=3 --games 1 --no-save")
    assert "low_reverses=true" in text.partition("\n\n")[0]


def test_a_command_is_quoted_for_windows():
    line = ["-s", r"my files\a.py:x=1,y=2", r"C:\runs\x", "a,b", "new dir\\"]
    assert " ".join(map(_for_windows, line)) == r'-s "my files\a.py:x=1,y=2" C:\runs\x "a,b" "new dir\\"'
