from pathlib import Path

import pytest

import simulator
from simulator import BadInput
from tests.helpers import cli_json, figures, write, write_strategy

STUDY = """
title = "Does saving pay?"
seed = 7
rules = { swap = true, equal = false }
margin = 0.01

[[experiment]]
name = "decks"
command = "sweep"
game = "shiesta"
strategies = ["saver", "lowest"]
players = 4
decks = "1..3"
games = "2k"
rules = { equal = true }

[[experiment]]
name = "best"
command = "compare"
game = "shiesta"
games = 400
"""


def test_each_cell_is_the_run_with_those_options():
    vary = {"2.reaction": "0.4,0.5", "leftover": ["aside"]}
    swept = simulator.sweep("abroasta", ["lowest", "lowest"], players="2,3", vary=vary, games=99, seed=1)
    assert swept.axes == ["players", "2.reaction", "leftover"]
    cell = swept.document["cells"][3]
    assert cell["at"] == {"players": 3, "2.reaction": 0.5, "leftover": "aside"}
    assert [each["strategy"] for each in cell["entrants"]] == ["lowest", "lowest #2", "lowest #3"]
    alone = simulator.run(
        "abroasta", ["lowest", "lowest:reaction=0.5"], players=3, rules={"leftover": "aside"}, games=99, seed=1
    )
    in_sweep = swept.cells[swept.cells.cell == 4]
    for column in ("spec", "win_rate", "mean_score_high"):
        assert list(in_sweep[column]) == list(alone.entrants[column])
    assert list(in_sweep.edge) == pytest.approx(list(alone.entrants.win_rate - 1 / 3))


@pytest.mark.parametrize(
    ("options", "decks"), [({}, [1, 2, 3, 4]), ({"players": 7}, [2, 3, 4, 5]), ({"decks": 3}, [3])]
)
def test_the_default_axis_is_decks(options, decks):
    cells = simulator.sweep("shiesta", games=1, **options).document["cells"]
    assert [cell["at"] for cell in cells] == [{"decks": count} for count in decks]


def test_impossible_cells_are_listed_and_the_rest_played():
    result = simulator.sweep("shiesta", players=[4, 8], decks=1, vary={"glass": "7,none"}, games=1)
    assert [cell["at"] for cell in result.document["cells"]] == [{"players": 4, "glass": "none"}]
    assert "both glass and low" in result.skipped.reason[0]
    assert "Too few cards" in result.skipped.reason[2]


def test_an_axis_named_as_a_column_of_pairs_is_kept():
    pairs = simulator.sweep("shiesta", ["saver", "lowest"], compare=True, vary={"low": [7, 9]}, games=9).pairs
    assert (list(pairs.at_low), pairs.low.dtype) == (["7", "9"], float)


def test_a_trait_as_an_axis_is_set_for_the_whole_table():
    swept = simulator.sweep("abroasta", ["lowest", "highest"], players=3, vary={"eye": [0, 0.5]}, games=50, seed=1)
    alone = simulator.run("abroasta", ["lowest:eye=0.5", "highest:eye=0.5"], players=3, games=50, seed=1)
    assert (
        swept.cells.query("eye == 0.5")[["spec", "win_rate"]].values.tolist()
        == alone.entrants[["spec", "win_rate"]].values.tolist()
    )


def test_an_axis_may_be_a_generator():
    assert list(simulator.sweep("shiesta", decks=iter([1, 3]), games=1).summary.decks) == [1, 3]


def test_a_sweep_over_presets_keeps_the_rules_given():
    write("ours.toml", "hand_size = 2")
    cells = simulator.sweep(
        "shiesta", vary=["preset=Shiesta,shithead,ours.toml"], rules=["equal=no"], games=1
    ).document["cells"]
    assert [(cell["rules"]["hand_size"], cell["rules"]["equal"]) for cell in cells] == [
        (5, False),
        (3, False),
        (2, False),
    ]


def test_each_experiment_gives_what_the_command_line_gives():
    batch = cli_json("batch", write("study.toml", STUDY), "--out", "out")
    assert (batch["title"], batch["game"], batch["seed"]) == ("Does saving pay?", None, None)
    words = (
        "sweep shiesta -s saver -s lowest --players 4 --decks 1..3 --games 2k --seed 7 --rule equal=true --rule swap=on"
    )
    alone = figures(cli_json(*words.split(), "--no-save"))
    assert figures(batch["experiments"][0]) == {"name": "decks"} | alone
    assert figures(simulator.load("out/decks")) == alone
    assert simulator.load("out")["best"].margin == 0.01


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    [
        STUDY.encode("utf-8-sig"),
        STUDY.replace("\n", "\r\n").encode("utf-16"),
        STUDY.replace("experiment]", "Experiment]")
        .replace("game =", "GAME =")
        .replace("saver", "Saver")
        .replace('"sweep', '"Sweep')
        .encode(),
        STUDY.replace('"1..3"', "[1, 2, 3]")
        .replace('"2k"', "2000")
        .replace("{ equal = true }", '["EQUAL=yes"]')
        .encode(),
    ],
    ids=["mark", "windows", "case", "values"],
)
def test_ordinary_ways_to_write_a_study_give_the_same_result(content):
    Path("other.toml").write_bytes(content)
    assert figures(simulator.batch("other.toml")) == figures(simulator.batch(write("study.toml", STUDY)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (STUDY.replace("players = 4", "players = four"), "line 11"),
        (STUDY.replace("games = 400", "gmaes = 400"), "experiment 2, 'best'.*Did you mean games"),
        (STUDY.replace('"best"', '"DECKS"'), "Another experiment"),
        (STUDY.replace("games = 400", "vary = { equal = [true] }"), "no effect"),
        (STUDY.replace('"compare"', '"run"'), "margin has no effect"),
        (STUDY.replace('command = "compare"', ""), "needs a command"),
        (STUDY.replace("games = 400", "strategies = [1, 2]"), "not a strategy"),
        ("title = 'x'", "no experiment"),
        ("#" * 1_000_001, "1 MB"),
        ("[[experiment]]\n" * 1001, "1,000"),
        ("x = " + "[" * 5000, "nested"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_study_is_refused_before_any_game(text, expected):
    with pytest.raises(BadInput, match=expected):
        simulator.batch(write("study.toml", text), out="out")
    assert not Path("out").exists()


def test_a_list_of_ranks_survives_being_merged_with_a_studys_rules():
    study = STUDY.replace("rules = { equal = true }", 'rules = { wild = [2, "joker"], jokers = 2 }')
    assert (
        simulator.batch(write("study.toml", study), games=4)["decks"].document["cells"][0]["rules"]["wild"] == "2+joker"
    )


def test_an_axis_overrides_a_studys_default():
    study = STUDY.replace("rules = { equal = true }", "vary = { equal = [true, false] }")
    assert set(simulator.batch(write("study.toml", study), games=4)["decks"].cells.equal) == {True, False}


def test_files_are_relative_to_the_study_and_are_compiled_before_any_game():
    study = write("in/study.toml", STUDY + 'strategies = ["mine.py", "saver"]')
    write_strategy("in/mine.py", "return view.nothing")
    with pytest.raises(BadInput, match="nothing"):
        simulator.batch(study, out="out")
    assert not Path("out").exists()
    write_strategy("in/mine.py", "return lay_cheapest(view)")
    simulator.batch(study, out="out")
    assert simulator.replay("out/best", game=3).length
