import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simulator
from scripts.effect_coverage import CASES, coverage
from simulator.commands.common.result import typed_document
from simulator.commands.effect.figures import spaced
from tests import snapshots
from tests.helpers import cli, cli_json, figures, write, write_class_strategy, write_strategy

SMALL = {"expert": "tactician", "games": 300, "seed": 1}
BURNING = {"preset": "shithead", "vary": {"burn_again": [True, False]}}


@pytest.mark.slow
def test_its_measures_are_those_of_runs_on_the_same_seed():
    result = simulator.effect("shiesta", **BURNING, **SMALL | {"games": 30_000})
    table = {"preset": "shithead", "rules": {"burn_again": False}, "players": 4, "seed": 1}
    clones = simulator.run("shiesta", "saver", games=30_000, events=True, **table).document
    expert = simulator.run("shiesta", ["tactician", "saver"], games=10_000, **table).document
    first, second = ({name: each["value"] for name, each in cell["measures"].items()} for cell in result.cells)
    losses = [seat["loss_rate"] for seat in clones["seats"]]
    lengths = np.repeat([*map(int, clones["length_counts"])], [*clones["length_counts"].values()])
    assert result.cells[1]["length_counts"] == clones["length_counts"]
    assert result.cells[1]["score_counts"] == sum(
        (Counter(each["score_counts"]) for each in clones["entrants"]), Counter()
    )
    assert second == {
        **{f"length_p{rank}": np.percentile(lengths, rank, method="inverted_cdf") for rank in (10, 90)},
        **{f"{name}_per_turn": pytest.approx(each["mean"] / lengths.mean()) for name, each in clones["events"].items()},
        "length": clones["mean_length"],
        "unfinished": clones["unfinished"] / 30_000,
        "seat_advantage": pytest.approx(max(losses) - min(losses), abs=0.003),
        "skill": expert["entrants"][0]["win_rate"] - 0.25,
        **{name: each["mean"] for name, each in clones["events"].items()},
    }
    effects = result.effects.set_index("measure")
    withheld = result.cells[1]["withheld"]
    assert set(withheld) <= {"choices_per_turn"}  # it changes less than a few endless games could explain
    assert effects.difference.drop(withheld).to_dict() == {
        name: second[name] - first[name] for name in first if name not in withheld
    }
    assert list(effects.verdict[["length", "burns", "attacks"]]) == ["higher", "lower", "undecided"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("effect", "shiesta --preset shithead --vary burn_again=true,false --games 20k"),
        ("effect-players", "shiesta -s highest --players 2,3,40 --decks 1 --rule max_turns=300 --games 2k"),
        ("effect-decks", "abroasta --decks 1..5 --games 300"),
        ("effect-one-cell", "abroasta --decks 2 --games 100"),
    ],
)
def test_snapshot(name, words, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    snapshots.check(name, cli("effect", *words.split(), "--expert", "tactician", "--seed", 1, "--no-save").stdout)


def test_the_finding_speaks_of_rates_and_of_the_spread_of_lengths():
    result = simulator.effect("shiesta", decks="1,3", **SMALL | {"games": 2000})
    before, after = ({name: each["value"] for name, each in cell["measures"].items()} for cell in result.cells)
    fewer = 1 - after["pick_ups_per_turn"] / before["pick_ups_per_turn"]
    assert f"Per turn, there are {fewer:.0%} fewer pick ups" in result.finding
    assert f"{after['length_p10']} to {after['length_p90']} turns, against {before['length_p10']} to" in result.finding
    assert "times as many" not in result.finding


def test_five_axes_print_a_row_a_cell(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    axes = dict.fromkeys(["equal", "burn_again", "swap", "four_burns", "burn_on_low"], "true,false")
    lines = str(simulator.effect("shiesta", vary=axes, **SMALL | {"games": 20})).splitlines()
    assert sum(bool(re.match(r"((true|false),? +){5}", line)) for line in lines) == 32
    assert len(lines) < 70


@pytest.mark.slow
def test_precision_stops_once_the_changes_are_known_well_enough(interrupt_after):
    options = BURNING | {"expert": "tactician", "precision": 0.06, "seed": 1}
    result = simulator.effect("shiesta", **options)
    changes = result.effects.set_index("measure")
    reach = np.maximum(changes.high - changes.difference, changes.difference - changes.low)
    assert 0.02 < reach[["skill", "seat_advantage", "unfinished"]].max() <= 0.06
    assert reach["length"] <= 0.06 * result.cells[0]["measures"]["length"]["value"]
    assert [cell["stopped"] for cell in result.cells] == ["precision"] * 2
    interrupt_after(8)
    with pytest.raises(KeyboardInterrupt):
        simulator.effect("shiesta", **options, out="out", chunk_size=900)
    assert figures(simulator.resume("out")) == figures(result)


def test_a_cap_that_comes_before_the_precision_is_said():
    result = simulator.effect("shiesta", **BURNING, **SMALL, precision="0.1%")
    assert [(cell["stopped"], cell["games"], cell["expert_games"]) for cell in result.cells] == [("cap", 300, 300)] * 2
    assert "stopped at the cap in 2 cells" in result.finding


def test_a_rule_that_changes_no_game_has_no_effect():
    result = simulator.effect("shiesta", vary={"voluntary_pickup": [False, True]}, **SMALL | {"expert": "saver"})
    assert list(result.effects.query("difference != 0 or verdict != 'undecided'").measure) == [
        "choices",
        "choices_per_turn",
    ]
    assert "there is no clear change in length, fairness or the reward for skill" in result.finding


def test_the_edge_of_an_expert_below_par_is_not_called_skill():
    result = simulator.effect("shiesta", players=[2, 5], **SMALL | {"expert": "random"})
    assert list(result.effects.query("measure == 'skill'").verdict) == ["higher"]
    assert "players=2; players=5, random wins less often than par against saver" in result.finding
    assert "game of skill" not in result.finding
    assert "reward for skill" not in result.finding


def test_without_an_axis_it_is_the_deck_count_and_the_expert_is_champion():
    document = cli_json("effect", "shiesta", "--games", 20, "--no-save")
    assert [cell["at"] for cell in document["cells"]] == [{"decks": decks} for decks in (1, 2, 3, 4)]
    assert (document["strategy"], document["expert"]) == ("saver", "champion")


def test_it_says_when_the_expert_was_not_trained_for_the_rules():
    usual, strange = (
        simulator.effect("shiesta", vary={"hand_size": sizes}, games=20, seed=1).finding for sizes in ([5, 3], [5, 20])
    )
    assert "not trained" not in usual
    assert "champion was not trained for hand_size=20" in strange


def test_the_expert_plays_to_win_even_where_losses_matter():
    table = {"preset": "shithead", "players": 4, "decks": 1, "games": 500, "seed": 1}
    runs = (simulator.run("shiesta", [spec, "saver"], **table) for spec in ("champion:goal=win", "champion"))
    to_win, to_survive = (run.entrants.win_rate[0] - 0.25 for run in runs)
    assert simulator.effect("shiesta", **table).cells[0]["measures"]["skill"]["value"] == to_win != to_survive


def test_no_jit_is_for_a_users_expert_and_leaves_the_others_compiled():
    expert = write_strategy("mine.py", "return built_in.lowest(view)")
    document = cli_json("effect", "shiesta", "--expert", expert, "--decks", 1, "--games", 5, "--no-jit", "--no-save")
    assert document["timing"]["plain_python"] == ["mine.py"]


def test_a_trait_on_an_axis_is_the_experts_too():
    result = simulator.effect("abroasta", "tactician", vary={"reaction": [1, 0.2]}, **SMALL)
    skill = result.measures.query("measure == 'skill'")
    assert (skill.low < 0).all()
    assert (skill.high > 0).all()


@pytest.mark.slow
@pytest.mark.parametrize("limits", [[1, 300], [300, 1], [1, 2]])
def test_a_cell_in_which_no_game_finishes(limits):
    result = simulator.effect("shiesta", vary={"max_turns": limits}, out="out", **SMALL)
    length = result.document["effects"][0]
    assert (length["measure"], length["difference"], length["verdict"]) == ("length", None, "undecided")
    assert "100.0% of games never finished" in result.finding
    assert "no clear change in length" not in result.finding
    assert result.plot().render("svg")


@pytest.mark.slow
def test_it_resumes_reports_and_replays(interrupt_after):
    whole = simulator.effect("shiesta", **BURNING, **SMALL, keep_games=True, out="whole")
    interrupt_after(8)
    with pytest.raises(KeyboardInterrupt):
        simulator.effect("shiesta", **BURNING, **SMALL, keep_games=True, out="out", chunk_size=41)
    assert figures(simulator.resume("out")) == figures(whole) == figures(simulator.load("whole"))
    again = typed_document(whole.document).command_line().split()[1:]
    assert figures(cli_json(*again, "--no-save")) == figures(whole)
    assert cli("report", "out").exit_code == 0
    assert "Comebacks: wins by a player" in Path("out/report.md").read_text(encoding="utf-8")
    assert Path("out/plots/effects.png").exists()

    games = pd.read_parquet("out/games").query("cell == 2")
    assert games.burns.mean() == pytest.approx(whole.cells[1]["measures"]["burns"]["value"])
    assert games.burns.equals(games.filter(like="burns_").sum(axis=1))
    row, replay = games.iloc[6], simulator.replay("out", cell=2, game=7).document
    assert [seat for seat in range(1, 5) if row[f"lost_{seat}"]] == replay["losers"]
    gone_out = [move["seat"] for move in replay["moves"] if move["event"] == "went_out"]
    assert [row[f"place_{seat}"] for seat in gone_out] == [1, 2, 3]
    assert pd.isna(row[f"place_{replay['losers'][0]}"])


def test_the_plot_shows_each_change_and_whether_it_is_decided():
    result = simulator.effect("shiesta", **BURNING, **SMALL | {"games": 3000})
    effects = result.effects.set_index("measure")
    first, names = result.cells[0]["measures"], {spaced(name): name for name in effects.index}
    for axes, is_relative in zip(result.plot().axes, (True, False, True), strict=True):
        marks = [line for line in axes.lines if line.get_marker() != "None"]
        ending = " per turn" * ("per turn" in axes.get_xlabel())
        rows = [names[label.get_text() + ending] for label in axes.get_yticklabels()]
        for name, mark in zip([name for name in rows if name not in result.cells[1]["withheld"]], marks, strict=True):
            whole = first[name]["value"] if is_relative else 1
            assert mark.get_xdata()[0] == pytest.approx(100 * effects.difference[name] / whole)
            assert (mark.get_markerfacecolor() == "white") == (effects.verdict[name] == "undecided")


@pytest.mark.parametrize("decks", ["1,3", "1,12"])
def test_the_ticks_reach_as_far_as_the_changes(decks):
    plot = simulator.effect("shiesta", decks=decks, **SMALL).plot()
    plot.draw_without_rendering()
    for axes in plot.axes:
        (left, right), marks = axes.get_xlim(), [x for line in axes.lines for x in line.get_xdata()]
        ticks = [tick for tick in axes.get_xticks() if left <= tick <= right]
        assert len(ticks) >= 4
        assert max(map(abs, ticks)) > 0.4 * max(map(abs, marks))


def test_it_stands_in_a_study_and_the_rule_low_keeps_its_column():
    study = """
        seed = 1
        [[experiment]]
        name = "low"
        command = "effect"
        game = "shiesta"
        expert = "tactician"
        games = 300
        vary = { low = ["7", "none"] }
    """
    result = simulator.batch(write("study.toml", study), out="out")["low"]
    assert (
        figures(result)["effects"] == figures(simulator.effect("shiesta", vary={"low": "7,none"}, **SMALL))["effects"]
    )
    assert set(pd.read_csv("out/low/effects.csv").at_low) == {"none"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("shiesta -s saver -s lowest", "Give one -s"),
        ("shiesta --expert tacticain", "tactician"),
        ("abroasta --expert tactician:eye=0.2 --vary eye=0,1", "also fixed by --expert"),
    ],
)
def test_bad_input(words, message):
    result = cli("effect", *words.split())
    assert (result.exit_code, Path("results").exists()) == (2, False)
    assert message in result.stderr


@pytest.mark.slow
def test_all_intervals_cover_together_at_a_fair_table():
    """Of 60 seeds; a true 95% gives less than 85% about once in 1,000 tries."""
    assert coverage(next(case for case in CASES if case.is_fair), seeds=60, longer=400) >= 0.85


def test_an_expert_in_plain_python_gets_a_hundredth_of_the_usual_games(monkeypatch):
    monkeypatch.setattr("simulator.games.shiesta.game.Shiesta.default_games", 2_000)
    result = simulator.effect("shiesta", expert=write_class_strategy("bot.py"), decks=1, seed=1, out="out")
    assert (result.cells[0]["games"], result.timing["plain_python"]) == (20, ["bot.py"])
    assert "holds an effect" in cli("review", "out").stderr
