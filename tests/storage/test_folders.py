import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import simulator
from tests.helpers import DATA, cli, cli_json, contents, figures, write


@pytest.mark.slow
def test_a_command_saves_by_default_and_plot_finds_the_latest():
    cli_json("run", "shiesta", "--games", 9)
    document = cli_json("compare", "abroasta", "--games", 9)
    folder = Path(document["saved"])
    assert folder.parent == Path("results/runs")
    assert json.loads((folder / "result.json").read_text()) == document
    assert Path(cli("plot", "--format", "SVG").stdout.split()[0]) == folder / "plots" / "win-rates.svg"


def test_python_and_no_save_write_nothing():
    assert (
        simulator.run("shiesta", games=9).saved
        is cli_json("run", "shiesta", "--games", 9, "--no-save")["saved"]
        is None
    )
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", [simulator.run, simulator.compare, simulator.sweep])
def test_a_loaded_result_and_its_csv_files_hold_the_same_tables(command):
    result = command("shiesta", games=99, seed=1, out="out")
    assert simulator.load("out").document == result.document
    assert {path.stem for path in Path("out").glob("*.csv")} == set(result.tables)
    for name, table in result.tables.items():
        pd.testing.assert_frame_equal(pd.read_csv(f"out/{name}.csv"), table)


def test_kept_games_add_up_to_the_result():
    result = simulator.run(
        "shiesta", "highest", players=3, rules={"max_turns": 200}, games=999, seed=1, out="out", keep_games=True
    )
    games = pd.read_parquet("out/games")
    assert (len(games), (~games.finished).sum()) == (999, result.unfinished)
    assert games.length.mean() == pytest.approx(result.mean_length)
    assert games.won_2.mean() == pytest.approx(result.seats.win_rate[1])
    assert games.score_1.isna().equals(~games.finished)


def cut_off(path):
    path.write_bytes(path.read_bytes()[:200])


def edit(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (cut_off, "cut off"),
        (edit(format=2), "format 2"),
        (lambda path: path.write_text("[]"), "not written by cardsim"),
        (lambda path: path.rename(path.with_name("notes.txt")), "something else|not the folder of a run"),
        (edit(entrants=None), "damaged|earlier run"),
    ],
)
@pytest.mark.parametrize("command", ["plot", "report", "resume", "replay", "run shiesta --out"])
def test_a_folder_that_cannot_be_used_is_left_alone(command, spoil, cause):
    simulator.run("shiesta", games=5, out="out")
    spoil(Path("out/result.json"))
    before, result = contents("out"), cli(*command.split(), "out")
    assert (result.exit_code, contents("out")) == (2, before)
    assert any(words in result.stderr for words in cause.split("|")), result.stderr


def test_out_on_an_earlier_run_points_to_resume_which_prints_it():
    first = cli("run", "shiesta", "--games", 5, "--out", "out")
    assert "cardsim resume out" in cli("run", "shiesta", "--out", "out").stderr
    assert cli("resume", "out").stdout == first.stdout
    assert "is a file" in cli("run", "shiesta", "--out", write("file", "")).stderr


def test_a_folder_of_format_1_opens_whole():
    shutil.copytree(DATA / "format-1" / "finished", "old")
    result = simulator.load("old")
    assert figures(result) == figures(json.loads(Path("old/result.json").read_text()))
    assert list(result.experiments.command) == ["run", "compare", "sweep"]
    assert len(pd.read_parquet("old/run/games")) == result["run"].games
    assert cli("plot", "old").exit_code == cli("report", "old").exit_code == 0
    assert result["compare"].finding in Path("old/report.html").read_text()


def test_a_users_strategy_of_format_1_is_known_again():
    shutil.copytree(DATA / "format-1" / "own", ".", dirs_exist_ok=True)
    assert simulator.load("run").length_counts == {str(simulator.replay("run").length): 1}


def test_a_checkpoint_of_format_1_resumes():
    shutil.copytree(DATA / "format-1" / "stopped", "old")
    assert figures(simulator.resume("old")) == figures(
        simulator.sweep("shiesta", decks="1,2", games=40, seed=1, compare=True)
    )
