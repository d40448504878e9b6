import subprocess
import sys
from pathlib import Path

import pytest

from simulator import __version__
from simulator.cli import app
from simulator.jit import cache
from tests.helpers import cli, cli_json, start

BAD_INPUT = {
    "run shiest": ["shiest", "Did you mean shiesta"],
    "run shiesta -s savr": ["savr", "Did you mean saver"],
    "run shiesta -s hoarder": ["hoarder", "abroasta"],
    "run shiesta -s priority:ordr=1": ["ordr", "order"],
    "run shiesta -s priority:order=234": ["234", "13 ranks"],
    "run shiesta -s saver:reaction=1": ["reaction"],
    "run abroasta -s lowest:reaction=0": ["0.01 to 60"],
    "run shiesta --rule equl=true": ["equl", "equal"],
    "run shiesta --rule equal": ["KEY=VALUE"],
    "run shiesta --rule hand_size=21": ["21", "1 to 20"],
    "run shiesta --rule target=5": ["target", "abroasta"],
    "run abroasta --rule reaction=1": ["-s hoarder:reaction"],
    "run shiesta --rule equal=true --rule equal=no": ["true", "false"],
    "run shiesta --rule glass=7": ["glass", "low"],
    "run shiesta --preset shithaed": ["shithaed", "shithead"],
    "run abroasta --preset shithead": ["shiesta", "abroasta"],
    "run shiesta --players 6 --decks 1": ["66", "52", "--decks 2"],
    "run shiesta --players 64 --rule hand_size=20": ["832"],
    "run abroasta --players 5 --decks 1": ["--decks 2"],
    "run shiesta --players 65": ["2 to 64"],
    "run shiesta --players 3..5": ["sweep"],
    "run shiesta -s saver -s saver -s saver --players 2": ["3 strategies", "2 seats"],
    "run shiesta --games 0": ["10^15"],
    "run shiesta --games 1.5": ["1.5"],
    "run shiesta --games 1e30": ["1e30"],
    "run shiesta --games 1 --games=2": ["twice"],
    "run shiesta --seed -1": ["-1"],
    "run shiesta --workers 0": ["workers"],
    "run shiesta --out x --no-save": ["--no-save"],
    "run shiesta --keep-games --no-save": ["--keep-games"],
    "run shiesta --keep-games --games 1e12": ["10^10"],
    "run shiesta --workers 2 --scheduler tcp://127.0.0.1:1": ["--workers"],
    "compare shiesta -s saver": ["two or more"],
    "compare shiesta --precision 0": ["precision"],
    "compare shiesta --margin 0": ["margin"],
    "compare shiesta --by score": ["win or loss"],
    "sweep shiesta --decks 4..1": ["reversed"],
    "sweep shiesta --decks 1..": ["whole number"],
    "sweep shiesta --decks 1..17": ["17"],
    "sweep shiesta --vary equal=": ["empty"],
    "sweep shiesta --vary colour=1,2": ["colour"],
    "sweep abroasta -s tactician --vary king=0,1": ["1.king"],
    "sweep abroasta -s lowest:eye=1 --vary eye=1,2": ["fixed", "lowest:eye=1"],
    "sweep abroasta --vary eye=1,2 --vary 2.eye=1,2": ["whole table", "2.eye"],
    "sweep abroasta --vary 3.eye=1,2": ["3.eye"],
    "sweep abroasta -s lowest:eye=1 --vary 1.eye=1,2": ["fixed"],
    "sweep shiesta --vary equal=true,false --rule equal=true": ["--rule"],
    "sweep shiesta --players 20,30 --decks 1": ["No cell"],
    "sweep shiesta --vary max_turns=1..5001 --decks 1,2": ["10,002"],
    "sweep shiesta --vary max_turns=1..999999999999": ["10,000"],
    "sweep shiesta --matchups": ["--compare"],
    "tune shiesta saver": ["nothing to tune"],
    "tune shiesta search": ["nothing to tune"],
    "tune shiesta --games 5": ["at least"],
    "replay shiesta --game 1 --deal 1": ["--deal"],
    "replay shiesta --cell 1": ["--cell"],
    "replay shiesta --game 0": ["game"],
    "replay shiest": ["shiesta"],
    "batch nowhere.toml": ["nowhere.toml"],
    "resume nowhere": ["nowhere"],
    "plot": ["no run"],
    "rules chess": ["chess"],
    "batch ~nobody-at-all/x.toml": ["no file"],
    "run shiesta --preset ~nobody-at-all/x.toml": ["no file"],
    "sweep shiesta --decks 1-3": ["1..3"],
    "run shiesta -s saver,lowest": ["its own -s"],
    "run shiesta --rule equal=true,swap=false": ["on its own"],
    "new shiesta mine": ["mine.py"],
}


@pytest.mark.parametrize(("words", "expected"), BAD_INPUT.items(), ids=BAD_INPUT)
def test_bad_input_is_named_before_anything_is_compiled_or_written(words, expected, monkeypatch):
    monkeypatch.setattr("simulator.execution.simulation.Simulation.__init__", None)
    monkeypatch.setattr(cache, "load_or_compile", None)
    result = cli(*words.split(), "--json")
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1), result.stderr
    assert all(each in result.stderr for each in expected), result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", [each.name for each in app.registered_commands])
def test_every_help_has_an_example(command):
    assert f"cardsim {command} " in cli(command, "--help").stdout.partition("Example:")[2]


def test_help_and_version_do_not_import_numba():
    for words in (["--help"], ["run", "--help"], ["--version"]):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "simulator", *words], capture_output=True, text=True
        )
        assert (done.returncode, "numba" in done.stderr, "typer" in done.stderr) == (0, False, True)
    assert done.stdout == f"cardsim {__version__}\n"


@pytest.mark.slow
def test_a_reader_that_leaves_early_is_no_failure():
    running = start("run", "shiesta", "--games", 9, "--no-save")
    running.stdout.close()
    assert running.wait() == 0


def with_interval(*names):
    return {name + end for name in names for end in ("", "_low", "_high")}


@pytest.mark.slow
def test_the_documents_keep_their_contract():
    common = {"format", "command", "version", "game", "engine", "seed", "timing", "saved"}
    table = {"players", "decks", "rules", "games", "unfinished", "stopped"} | with_interval("mean_length")
    entrant = {"strategy", "spec", "score_counts"} | with_interval("win_rate", "loss_rate", "mean_score")
    run, compare, sweep = (
        cli_json(*words.split(), "shiesta", "--games", 8, "--no-save")
        for words in ("run", "compare --matchups", "sweep")
    )
    assert run.keys() >= common | table | {"length_counts"}
    assert run["entrants"][0].keys() >= entrant
    assert run["seats"][0].keys() >= with_interval("win_rate")
    assert (run["rules"]["burn"], run["rules"]["glass"], run["rules"]["max_turns"], run["rules"]["swap"]) == (
        "10",
        "none",
        5000,
        True,
    )
    assert compare.keys() >= common | table | {"by"}
    assert compare["ranking"][0].keys() >= entrant | {"seats_played"}
    assert compare["pairs"][0].keys() == {"a", "b", "difference", "low", "high", "verdict"}
    assert compare["matchups"][0].keys() >= {"strategy", "against"} | with_interval("win_rate")
    assert sweep.keys() >= common | {"axes", "skipped"}
    assert sweep["cells"][0].keys() >= table | {"at", "entrants", "seats"}
    assert cli_json("replay", "abroasta").keys() >= common | {"number", "deal", "moves", "scores", "winners", "length"}
    assert cli_json("rules", "shiesta").keys() >= common
    assert sum(each["game"] in ("shiesta", "abroasta") for each in cli_json("strategies")["strategies"]) == 20


@pytest.mark.parametrize(
    "words",
    [
        "run shiesta -s priority:order=345689JQK27AT,swap=true --preset shithead --games 99",
        "compare shiesta -s priority:order=345689JQK27AT,swap=true -s priority:swap=true --matchups --games 99",
        "sweep abroasta --players 2,8 --decks 1,2 --vary reaction_floor=0,0.5 --games 9",
        "strategies",
        "rules shiesta",
    ],
)
def test_output_fits_80_columns_and_cuts_nothing(words, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli(*words.split()).stdout
    assert 0 < max(map(len, printed.splitlines())) <= 80
    assert "…" not in printed
    assert "\x1b" not in printed


def test_rules_lists_presets_with_what_they_change():
    printed = cli("rules", "Shiesta").stdout
    assert all(words in printed for words in ("shithead", "palace", "karma", "glass=7", "1 to 20"))
