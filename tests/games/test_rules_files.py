"""Rules as people give them: in lists, in files that start from presets, and wrongly."""

from pathlib import Path

import pytest

import simulator
from simulator.games.shiesta import Rank
from simulator.games.table_config import MAX_CHAIN
from tests.helpers import cli, cli_json, figures, write


def rules_of(**table):
    return simulator.new_game("shiesta", seed=1, **table).config.rules


@pytest.mark.parametrize(
    "given",
    ["2+joker", "Joker + 2", "two,X", "2 joker", [2, "joker"], ("joker", "2", 2), {Rank.JOKER, Rank.TWO}, ["2+joker"]],
)
def test_a_role_takes_several_ranks_however_they_are_written(given):
    assert rules_of(rules={"wild": given})["wild"] == "2+joker"


@pytest.mark.parametrize("given", ["none", "None", None, []])
def test_a_role_may_have_no_rank(given):
    assert rules_of(rules={"wild": given})["wild"] == "none"


@pytest.mark.parametrize(
    "text",
    [
        'preset = "shithead"\nwild = [2, "joker"]\nskip = []',
        'Preset = " Shithead"\n[Rules]\nWILD = "2+joker"\nskip = "none"',
        '[rules]\npreset = "shithead"\nwild = ["X", "two"]\nskip = "none"',
        'preset = "shithead"\nskip = "none"\nrules = ["wild=2+joker"]',
        'preset = "shithead"\nrules = {wild = [2, "joker"], skip = "none"}',
    ],
)
def test_a_file_may_start_from_a_preset(text):
    expected = rules_of(preset="shithead", rules={"wild": "2+joker", "skip": "none"})
    assert rules_of(preset=write("ours.toml", text)) == expected


def test_a_file_is_found_from_the_one_that_names_it_and_the_nearest_rule_wins():
    write("club/base/all.toml", 'preset = "karma"\njokers = 1\nhand_size = 4\ntable_size = 2')
    write("club/base/only.toml", 'preset = "all.toml"')
    write("all.toml", "jokers = 4")
    ours = write("club/ours.toml", 'preset = "base/only.toml"\nhand_size = 6\ntable_size = 1')
    expected = rules_of(preset="karma", rules={"jokers": 1, "hand_size": 6, "table_size": 0})
    assert rules_of(preset=ours, rules={"table_size": 0}) == expected


@pytest.mark.slow
def test_a_stored_run_needs_neither_file_again():
    files = write("base.toml", 'jokers = 2\nattack = [3, "joker"]'), write("ours.toml", 'preset = "base.toml"')
    simulator.run("shiesta", preset="ours.toml", rules={"low": [7, 9]}, games=10, seed=1, out="saved")
    for file in files:
        Path(file).unlink()
    rules = cli_json("replay", "saved")["rules"]
    assert (rules["jokers"], rules["attack"], rules["low"]) == (2, "3+joker", "7+9")


def test_lists_serve_in_study_files_and_on_axes():
    write("studies/ours.toml", 'preset = "karma"')
    study = """
        game = "shiesta"
        games = 20
        seed = 1
        rules = {wild = [2, "joker"], jokers = 1}
        [[experiment]]
        name = "lists"
        command = "sweep"
        preset = "ours.toml"
        rules = {glass = [7, 8]}
        vary = {skip = [[], [5, 9], "J+Q"]}
    """
    cli_json("batch", write("studies/study.toml", study), "--out", "saved")
    (folder,) = Path("saved").glob("*lists*")
    words = "--preset karma --rule wild=2+joker --rule jokers=1 --rule glass=7+8 --vary skip=none,9+5,J+Q"
    typed = cli_json("sweep", "shiesta", *words.split(), "--games", 20, "--seed", 1)
    assert [cell["at"]["skip"] for cell in typed["cells"]] == ["none", "5+9", "J+Q"]
    assert figures(simulator.load(folder))["cells"] == figures(typed)["cells"]


def assert_refused(words, *named):
    for command in ("rules", "run"):
        result = cli(command, "shiesta", *words.split())
        assert (result.exit_code, result.stdout) == (2, "")
        assert [name for name in named if name not in " ".join(result.stderr.split())] == []


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("--rule low=joker", ["joker", "low"]),
        ("--rule skip=8+joker --rule jokers=2", ["joker", "skip"]),
        ("--rule again=8+9 --rule skip=5+9", ["9", "again", "skip"]),
        ("--preset shithead --rule again=8", ["8", "again", "skip"]),
        ("--rule wild=2+J --rule glass=8+J", ["J", "wild", "glass"]),
        ("--rule wild=joker --rule burn=joker", ["joker", "wild", "burn"]),
        ("--rule without=2+3+4+5+6+7+8+9+10+J+Q+K", ["without", "1 rank", "2"]),
        ("--rule without=4+5+6+8 --decks 1", ["44", "36", "without 4+5+6+8"]),
        ("--rule without=2+3+4+5+6+7+8+9+10+J+Q --players 20", ["220", "128"]),
        ("--rule jokers=5", ["jokers", "0 to 4"]),
        ("--rule wild=2+none", ["wild", "2+none"]),
        ("--rule wild=2+", ["wild", "joined by +"]),
        ("--rule burn_up_to=joker", ["burn_up_to", "joker"]),
    ],
)
def test_rules_that_conflict_are_refused_with_both_sides(words, named):
    assert_refused(words, *named)


@pytest.mark.parametrize(
    ("ours", "other", "named"),
    [
        ('preset = "other.toml"', 'preset = "ours.toml"', ["circle", "ours.toml", "other.toml"]),
        ('preset = "other.toml"', 'preset = "./other.toml"', ["circle", "other.toml starts from other.toml"]),
        ('preset = "other.toml"', "equl = true", ["ours.toml", "other.toml", "Did you mean equal"]),
        ('preset = "other.toml"', "", ["other.toml", "no rules"]),
        ('preset = "gone.toml"', "", ["ours.toml", "no file", "gone.toml"]),
        ('preset = "shitehead"', "", ["ours.toml", "Did you mean shithead"]),
        ('preset = ["karma", "palace"]', "", ["ours.toml", "one preset"]),
        ('preset = "karma"\n[rules]\npreset = "palace"', "", ["ours.toml", "one preset"]),
        ("jokers = 1\n[rules]\njokers = 2", "", ["jokers", "twice"]),
        ('preset = "other.toml"\nglass = [7, 8]', 'skip = [8]\nlow = "none"', ["8", "glass", "skip"]),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(ours, other, named):
    write("other.toml", other)
    assert_refused(f"--preset {write('ours.toml', ours)}", *named)


def test_a_chain_of_files_has_a_limit():
    for number in range(MAX_CHAIN):
        write(f"{number}.toml", f'preset = "{number + 1}.toml"')
    write(f"{MAX_CHAIN}.toml", "jokers = 1")
    assert rules_of(preset="1.toml")["jokers"] == 1
    assert_refused("--preset 0.toml", f"At most {MAX_CHAIN}")
