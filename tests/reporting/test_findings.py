"""A finding says what was measured, and no more."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator.commands.common.result import typed_document
from simulator.commands.replay.document import closing_cycle
from tests.helpers import DATA, cli, write


def test_games_to_settle_allows_for_the_floor_shrinking_faster():
    def compared(games):
        return simulator.compare("shiesta", ["lowest", "priority"], games=games, seed=1)

    few = compared(200)
    assert few.lead["games_to_settle"] == 1600
    assert "0.00" not in few.finding
    assert (compared(1600).lead["verdict"], compared(1400).lead["verdict"]) == ("even", "undecided")


def test_a_played_out_table_speaks_of_losses_first():
    result = simulator.run("shiesta", ["saver", "lowest"], players=3, preset="shithead", games=5000, seed=1)
    losses = result.entrants.loss_rate
    gap = (losses[1] + losses[2]) / 2 - losses[0]
    assert result.finding.startswith(
        f"saver loses less often than lowest (the mean of its 2 copies), by {100 * gap:.2f} "
    )
    assert (result.by, result.leads["loss"]["difference"]) == ("win", pytest.approx(gap))


@pytest.mark.slow
@pytest.mark.parametrize("command", [simulator.run, simulator.compare, simulator.sweep])
@pytest.mark.parametrize("specs", [["lowest", "saver", "saver"], ["saver"] * 3])
def test_no_clone_is_named_as_the_best(command, specs):
    for seed in range(5):
        finding = command("shiesta", specs, games=300, seed=seed).finding
        assert "#" not in finding
        assert ("lowest" in finding and "saver" in finding) == ("lowest" in specs)


@pytest.mark.parametrize("command", [simulator.run, simulator.compare])
def test_the_interval_of_a_pooled_lead_is_that_of_the_kept_games(command):
    specs = ["saver", "lowest", "lowest"]
    result = command("shiesta", specs, players=3, games=6000, seed=1, out="out", keep_games=True)
    games = pd.read_parquet("out/games")
    gaps = sum(
        games[f"won_{seat}"] * games[f"strategy_{seat}"].eq("saver").map({True: 1, False: -0.5}) for seat in (1, 2, 3)
    )
    by_deal, lead = gaps.groupby(games.deal).mean(), result.leads["win"]
    assert lead["difference"] == pytest.approx(by_deal.mean())
    assert lead["high"] - lead["difference"] == pytest.approx(1.96 * by_deal.sem(), rel=0.002)


def test_a_comparisons_leads_do_not_depend_on_the_measure_that_it_ranks_by():
    by_win, by_loss = (
        simulator.compare("shiesta", preset="karma", by=by, games=2000, seed=1) for by in ("win", "loss")
    )
    assert by_win.leads == by_loss.leads == {"win": by_win.lead, "loss": by_loss.lead}


def test_only_the_default_comparison_ends_with_the_stronger_strategies():
    default, chosen = (simulator.compare("shiesta", specs, games=4) for specs in (None, ["saver", "lowest"]))
    assert "stronger: master, planner and champion." in repr(default).splitlines()[-1]
    assert (len(default.ranking), chosen.stronger, "master" in repr(chosen)) == (5, [], False)


def test_seats_have_loss_rates():
    result = simulator.run("abroasta", players=3, games=60, seed=1, by="loss", out="out", keep_games=True)
    scores = pd.read_parquet("out/games").filter(like="score_").astype(int)
    lost = scores.eq(scores.max(axis=1), axis=0)
    assert list(result.seats.loss_rate) == pytest.approx(list(lost.div(lost.sum(axis=1), axis=0).mean()))
    assert result.losses_matter


@pytest.mark.parametrize("play_out", [True, False])
def test_unfinished_games_are_told_with_what_becomes_of_them(play_out):
    options = {"players": 3, "rules": {"play_out": play_out, "max_turns": 300}, "games": 300, "seed": 1}
    run, sweep = (
        simulator.run("shiesta", "highest", **options),
        simulator.sweep("shiesta", "highest", decks="1,2", **options),
    )
    assert run.void == (0 if play_out else run.unfinished)
    assert f"{run.unfinished / run.games:.2%} of games never finished" in run.finding
    assert f"{sweep.summary.unfinished.max() / 300:.2%} of games never finished" in sweep.finding
    assert ("count for nobody" in run.finding) == ("count for nobody" in sweep.finding) == (not play_out)


def test_a_tuning_is_judged_by_the_measure_that_it_lowers():
    tuned = typed_document(json.loads((DATA / "tuned" / "result.json").read_text()))
    assert tuned.best.loss_rate > tuned.start.loss_rate  # since more of its games finish
    assert "That is a gain" in tuned.write_finding()
    assert tuned.write_finding() == tuned.finding


def with_matchups(rates):
    """A comparison of three at two seats, in which each pair's matchups are made up."""
    document = simulator.compare(
        "shiesta", ["saver", "lowest", "random"], players=2, matchups=True, games=10, seed=1
    ).document
    for each in document["matchups"]:
        one, other = each["strategy"], each["against"]
        rate = rates.get((one, other)) or 1 - rates[other, one]
        each |= {
            "games": 10_000,
            "unfinished": 0,
            "void": 0,
            "win_rate": rate,
            "win_rate_low": rate - 0.01,
            "win_rate_high": rate + 0.01,
        }
    return typed_document(document)


@pytest.mark.parametrize(("last", "is_circle"), [(0.55, True), (0.505, False), (0.45, False)])
def test_a_circle_is_told_only_if_every_step_is_beyond_chance(last, is_circle):
    compared = with_matchups({("saver", "lowest"): 0.7, ("lowest", "random"): 0.6, ("random", "saver"): last})
    steps = set(re.findall(r"\w+ beats \w+", compared.write_finding()))
    assert steps == ({"saver beats lowest", "lowest beats random", "random beats saver"} if is_circle else set())
    worst = [(each.strategy, each.against) for each in compared.worst_matchups()]
    assert worst == [("saver", "random"), ("random", "lowest"), ("lowest", "saver")]
    assert compared.text_tables()[0].title.startswith("Each strategy's worst matchup")


@pytest.mark.parametrize(("rate", "is_close"), [(0.505, True), (0.55, False)])
def test_holding_up_best_by_a_hair_is_called_that(rate, is_close):
    finding = with_matchups(
        {("saver", "lowest"): rate, ("lowest", "random"): 0.9, ("saver", "random"): 0.9}
    ).write_finding()
    assert "saver holds up best" in finding
    assert ("the worst of lowest has an overlapping interval" in finding) == is_close


@pytest.mark.parametrize(
    ("items", "cycle"),
    [
        ("xyabcabcabca", (2, 3)),
        ("aaaa", (0, 1)),
        ("xaabaabaabaa", (1, 3)),
        ("abcabcab", None),
        ("abababc", None),
        ("", None),
    ],
)
def test_the_closing_cycle(items, cycle):
    assert closing_cycle(items) == cycle


@pytest.mark.slow
def test_a_loop_is_printed_once_and_kept_whole():
    replays = (
        simulator.replay("shiesta", "highest", players=3, preset="shithead", seed=1, game=game) for game in range(1, 99)
    )
    looped = next(each for each in replays if each.length is None and each.winners)
    text, moves = repr(looped), looped.moves
    start, period = map(int, re.search(r"At turn (\d+), the game enters a cycle of (\d+) turns", text).groups())
    move_lines = moves.groupby("turn").text.agg(" ".join)
    assert list(move_lines.loc[start : 5000 - period]) == list(move_lines.loc[start + period :])
    assert f"turn {start + period} " not in text
    assert f"the win goes to seat {looped.winners[0]} " in text


@pytest.mark.slow
def test_a_report_gives_each_presets_rules_and_leads_with_one_table_and_a_few_plots():
    result = simulator.sweep("shiesta", vary={"preset": "shithead,palace"}, decks="1,2", games=20, seed=1, out="out")
    result.report()
    page = Path("out/report.md").read_text(encoding="utf-8").replace("\\", "")
    assert re.findall(r"^(\*\*|### |!\[)", page, re.M)[:7] == ["**", "### ", *["!["] * 4, "### "]
    for cell in result.document["cells"]:
        line = re.search(rf"Rules of {cell['at']['preset']}: (.*)", page)[1]
        assert all(f"{rule}={str(cell['rules'][rule]).lower()}" in line for rule in ("low", "glass", "low_reverses"))


def test_a_seed_too_large_for_a_double_is_also_text():
    document = simulator.run("shiesta", games=1, seed=2**53 + 1).document
    assert (document["seed"], document["seed_text"]) == (2**53 + 1, "9007199254740993")


def test_a_batch_lists_its_experiments():
    study = write("study.toml", "game = 'shiesta'\ncommand = 'run'\nexperiment = [{name = 'a'}, {name = 'b'}]")
    result = simulator.batch(study, games=1)
    assert (list(result), "a" in result, "c" in result) == (["a", "b"], True, False)
    with pytest.raises(TypeError, match="batch"):
        list(result["a"])


@pytest.mark.slow
def test_a_report_shows_its_progress(monkeypatch):
    shown = []
    monkeypatch.setattr("simulator.execution.status.StatusDisplay.show_steps", lambda _, *step: shown.append(step))
    simulator.run("shiesta", games=9, out="out")
    assert cli("report", "out").exit_code == 0
    assert shown == [(done, 4, "plots") for done in range(4)]
