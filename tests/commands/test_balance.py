import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import simulator
from scripts.balance_accuracy import Case, balanced, judged
from simulator import BadInput
from simulator.commands.balance.plots import pareto_front
from simulator.commands.balance.requirements import as_typed, check_requirements, notices_on
from tests import snapshots
from tests.helpers import ROOT, cli, cli_json, figures, write

AXES = {"equal": [True, False], "hand_size": [3, 5]}  # mean lengths of about 61, 53, 68 and 59
QUICK = {"vary": AXES, "expert": "lowest", "margin": 0.05, "games": 20_000, "seed": 1, "workers": 1}
ASKED = QUICK | {"require": "length=56..65", "maximize": "skill"}
WORDS = "balance shiesta --vary equal=true,false --vary hand_size=3,5 --seed 1 --workers 1"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (" Length = 60 .. 80 ", "length=60..80"),
        ("seat-advantage<=1%", "seat_advantage<=0.01"),
        ("seat advantage ≤ .01", "seat_advantage<=0.01"),
        ("skill=-0.1..", "skill>=-0.1"),
        (["length>=60", "length<90", "length=50..80"], "length=60..80"),
        ("skill=10%..100%", "skill=0.1..1"),
        ({"length": (60, 80)}, "length=60..80"),
        ({"length": [None, 80]}, "length<=80"),
        ({"length": ">=60"}, "length>=60"),
    ],
)
def test_a_requirement_is_read_as_people_type_it(given, expected):
    assert [as_typed(each) for each in check_requirements("require", given)] == [expected]


def test_a_requirement_that_no_sample_can_meet_gets_a_notice():
    given = ["unfinished<=0", "length=70..70", "skill<=0", "length_p10=40..40"]
    first, second = notices_on(check_requirements("require", given))
    assert ("unfinished is exactly 0," in first, "length is exactly 70," in second) == (True, True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--require lenght=1..2", "Did you mean length?"),
        ("--maximize fun", "Unknown measure"),
        ("--require length=80..60", "Write length=60..80"),
        ("--require length<=50 --require length>=60", "contradict"),
        ("--require length_p10>=70 --require length_p90<=60", "contradict"),
        ("--require length<=-1", "never below 0"),
        ("--require seat_advantage<=4", "as 4% or as 0.04"),
        ("--require seat_advantage<=1", "as 4% or as 0.04"),
        ("--require skill>=1", "as 4% or as 0.04"),
        ("--require length<=80%", "takes no percentage"),
        ("--require seat_advantage", "needs the quotes"),
        ("--require length=70", "has no range"),
        ("--require length<=many", "not a number"),
        ("--maximize skill --minimize length", "only one"),
        ("--maximize skill --maximize length", "one measure"),
        ("--maximize skill --expert none", "no expert"),
        ("--maximize length --games 10", "at least"),
        ("", "Say what game you want"),
    ],
)
def test_bad_input_exits_before_any_game(words, said):
    result = cli(*f"{WORDS} {words} --out out".split())
    assert (result.exit_code, Path("out").exists()) == (2, False)
    assert said in " ".join(result.stderr.split())


@pytest.mark.slow
def test_the_answer_holds_up_in_long_runs():
    case = Case({"hand_size": [3, 5], "table_size": [1, 3]}, (50, 65), 0.15, 0.04, (2_000, 20_000))
    rows = [judged(case, balanced(case, seed)) for seed in (1, 2)]
    assert [(each["meets"], each["covers"], each["bounded"]) for each in rows] == [(True, True, True)] * 2


@pytest.mark.slow
def test_snapshot_of_a_balance_with_its_files_and_plots():
    result = simulator.balance("shiesta", **ASKED, out="out")
    snapshots.check("balance", cli("resume", "out").stdout)
    first, *_, last = result.document["candidates"]
    assert (result.best, first["fresh"], last["verdict"]) == (first["at"], True, "fails")
    assert 56 <= first["measures"]["length"]["low"] < first["measures"]["length"]["high"] <= 65
    assert sum(each["games"] for each in result.document["candidates"]) + result.spreads[1]["games"] == result.games
    assert result.games <= result.budget == 20_000
    same_deals = simulator.run("shiesta", "saver", preset="out/best.toml", games=first["sample_games"], seed=1)
    assert same_deals.rules == result.first["rules"]
    assert 0 < abs(same_deals.mean_length - first["measures"]["length"]["value"]) < 4  # other deals, by 4 errors
    levers = result.levers.set_index(["measure", "axis", "value"]).loc["length"]
    assert levers.low["hand_size", 3] < 4.5 < levers.high["hand_size", 3] < 7
    assert list(result.plots()) == ["trade-off", "levers", "lengths"]
    assert "Play with" in result._repr_html_()
    assert "keeps no games" in cli("replay", "out").stderr


@pytest.mark.slow
def test_one_seed_gives_one_answer_however_it_is_played(interrupt_after):
    whole = figures(simulator.balance("shiesta", **ASKED))
    assert figures(simulator.balance("shiesta", **ASKED | {"workers": 2, "chunk_size": 100})) == whole

    short = simulator.balance("shiesta", **ASKED | {"games": 600}, out="short")
    assert (short.stopped, "budget ran out" in short.finding) == ("budget", True)
    with pytest.raises(BadInput, match="number in all"):
        simulator.resume("short", games=500)
    assert figures(simulator.resume("short", games=20_000, workers=1)) == whole
    assert Path("short/best.toml").exists()

    interrupt_after(25)
    with pytest.raises(KeyboardInterrupt):
        simulator.balance("shiesta", **ASKED, chunk_size=50, out="broken")
    assert json.loads(Path("broken/checkpoint.json").read_text())["progress"]["bytes"]
    shutil.copytree("broken", "damaged")
    Path("damaged/tallies.jsonl.gz").write_bytes(b"")
    with pytest.raises(BadInput, match="damaged"):
        simulator.resume("damaged")
    assert figures(simulator.resume("broken", workers=1)) == whole


@pytest.mark.slow
def test_if_all_fail_it_names_the_nearest_and_the_obstacle():
    words = f"{WORDS} --require length<=30 --require unfinished<=0.5 --maximize skill --games 20k --out out"
    result = cli_json(*words.split())
    assert (result["best"], result["stopped"], Path("out/best.toml").exists()) == (None, "decided", False)
    assert {(each["verdict"], each["expert_games"]) for each in result["candidates"]} == {("fails", 0)}
    assert "The nearest is equal=true, hand_size=5" in result["finding"]
    assert "in the way is length, on which 4 of 4 tables failed" in result["finding"]
    assert cli("report", "out").exit_code == 0


@pytest.mark.slow
def test_a_table_on_a_limit_is_said_to_be_too_close_to_call():
    mean = simulator.run("shiesta", "saver", rules="equal=true", games=50_000, seed=2, workers=1).mean_length
    asked = QUICK | {"vary": {"equal": [True]}, "expert": "none", "games": 10**6}
    result = simulator.balance("shiesta", **asked, require=f"length<={mean}")
    assert (result.best, result.stopped, result.games < 20_000) == (None, "decided", True)
    assert "too close to call" in result.finding


@pytest.mark.slow
def test_events_are_whole_after_a_resume():
    asked = QUICK | {"expert": "none", "require": "pick_ups_per_turn<=0.5", "minimize": "pick_ups", "margin": 0.02}
    simulator.balance("shiesta", **asked | {"games": 600}, out="out")
    assert figures(simulator.resume("out", games=20_000, workers=1)) == figures(simulator.balance("shiesta", **asked))


@pytest.mark.slow
def test_a_slow_expert_gets_a_wider_margin_and_a_notice_of_the_time():
    result = cli(*f"{WORDS} --maximize skill --games 300 --json --no-save".split())
    assert (json.loads(result.stdout)["expert"], json.loads(result.stdout)["margin"]) == ("champion", 0.02)
    assert re.search(r"up to about \d+ minutes?, .* --expert tactician is much faster", " ".join(result.stderr.split()))


@pytest.mark.slow
def test_requirements_hold_at_a_table_of_each_strategy():
    asked = QUICK | {"require": "length<=60", "expert": "none"}
    assert simulator.balance("shiesta", "saver", **asked).best
    first = simulator.balance("shiesta", ["saver", "highest"], **asked).document["candidates"][0]
    saver, highest = (each["length"] for each in first["by_strategy"])
    assert (first["verdict"], first["measures"]["length"]) == ("fails", highest)
    assert saver["high"] < highest["low"]


@pytest.mark.slow
def test_a_table_whose_games_do_not_finish_cannot_win_by_its_short_ones():
    result = simulator.balance("shiesta", **QUICK | {"vary": {"max_turns": [45, 5000]}}, minimize="length")
    assert (result.best, list(result.candidates.verdict)) == ({"max_turns": 5000}, ["meets", "fails"])


@pytest.mark.slow
def test_best_toml_carries_its_sizes_and_rule_files_when_moved():
    Path("mine").mkdir()
    write("mine/limits.py", "MOST = 100")
    rule = (
        '"""The opener."""\nfrom limits import MOST\ndef starter(table, usual, seat: int = 0):\n    return seat % MOST'
    )
    write("mine/opens.py", rule)
    options = {"vary": {"opens.seat": [1]}, "rules": "custom=mine/opens.py", "players": "3,30"}
    result = simulator.balance("shiesta", **QUICK | options, decks=2, require="length<=1000", out="out")
    assert (result.best, len(result.skipped)) == ({"players": 3, "opens.seat": 1}, 1)
    shutil.rmtree("mine")
    Path("out").rename("moved")
    run = simulator.run("shiesta", "saver", preset="moved/best.toml", games=10)
    assert (run.players, run.decks, run.rules["opens.seat"]) == (3, 2, 1)


@pytest.mark.slow
def test_a_large_space_is_searched_alike_each_time():
    axes = {"hand_size": range(1, 10), "table_size": range(4), "max_turns": range(1000, 1060)}
    asked = QUICK | {"vary": axes, "expert": "none", "minimize": "length", "games": 60_000}
    result = simulator.balance("shiesta", **asked, out="out")
    assert (result.searched, result.combinations, result.games <= 60_000) == (True, 2160, True)
    assert (result.best["hand_size"], result.best["table_size"]) in [(1, 0), (9, 0), (9, 1)]
    assert result.levers.query("axis == 'hand_size'").difference.notna().all()
    assert figures(simulator.resume("out", games=60_001))["candidates"] == figures(result)["candidates"]


@pytest.mark.slow
def test_it_stands_in_a_study_with_a_game_in_one_file():
    game = (ROOT / "examples/games/crazy_eights.py").as_posix()
    table = f"game = '{game}'\nplayers = '2,4'\nexpert = 'mcts:iterations=5'"
    table += "\nrequire = ['unfinished<=0.4']\nmaximize = 'length'"
    study = write("study.toml", f"[[experiment]]\ncommand = 'balance'\n{table}\ngames = 3000\nseed = 1")
    assert simulator.batch(study, out="out")["experiment-1"].best in ({"players": 2}, {"players": 4})
    assert simulator.run(game, "random", preset="out/experiment-1/best.toml", games=10).games == 10


def test_the_front_is_what_nothing_beats_in_both():
    merits = np.array([[0, 3], [1, 1], [2, 2], [2, 0], [3, -1]])
    assert pareto_front(merits).tolist() == [True, False, True, False, True]
