"""`review`: what it finds, and that it never knows more than the player did."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator.commands.advise.evaluator import DecisionPoint, Evaluator
from simulator.commands.advise.session import Session
from simulator.commands.review.document import Mistake, Review
from simulator.commands.review.regret import RecordedChoice, Regret, RegretSummary
from simulator.commands.review.reviewer import Reviewer
from simulator.envs.stepping import DETERMINIZE, step_routine
from simulator.execution.driver import AS_GIVEN
from simulator.execution.jobs import Lineup
from simulator.games import abroasta, shiesta
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from simulator.kernel.match import reseed
from simulator.kernel.states import snapshot
from simulator.search.rollouts import PairedComparison
from tests import snapshots
from tests.helpers import cli, cli_json, figures, write_class_strategy

QUICK = {"afterwards": "saver", "players": 3, "games": 6, "guesses": 30, "seed": 1}


def lineup_of(game, players, spec):
    entrant = read_spec(game, spec, Path())
    return Lineup(game, read_config(game, players, None, None, None), (entrant,) * players, AS_GIVEN, 1)


def review_of_endgame(me, other, made, times):
    coach, lineup = shiesta.GAME.coach(), lineup_of(shiesta.GAME, 2, "saver")
    state = coach.read_position(lineup.config, {"me": me, "other": [other]})
    point = DecisionPoint(state, sorted(coach.moves(state), key=lambda move: move.text != made), [0, 1])
    reviewer = Reviewer(Evaluator(coach, lineup, "win"), 1, times, 100, 1)
    return reviewer.review(lambda game: [RecordedChoice(game, 1, point)], 5, lambda done: None)


def test_a_mistake_costs_what_is_worked_out_by_hand():
    """A king first wins 34 times in 50, and a five first 7 times."""
    summary = review_of_endgame("5 K", "?", "5", 60)
    assert summary.mean_cost.low < 27 / 50 < summary.mean_cost.high < summary.mean_cost.low + 0.04
    assert list(summary.kinds) == ["laid too low a rank"]
    assert len(summary.worst) == 5
    assert all(each.better.text == "K" and each.cost.low < 27 / 50 < each.cost.high for each in summary.worst)


def test_the_right_move_costs_nothing_though_it_often_loses():
    summary = review_of_endgame("5 K", "?", "K", 60)
    assert (summary.mean_cost.value, summary.worst) == (0, [])


def test_passing_over_going_out_is_a_mistake_even_where_the_imagined_games_forgive_it():
    assert list(review_of_endgame("A A", "4 5", "A", 3).kinds) == ["passed over going out"]
    assert not review_of_endgame("A A", "4 5", "A A", 3).kinds
    assert {each.better.text for each in review_of_endgame("5 5", "9", "5", 3).worst} == {"5 5"}


def test_noise_does_not_pass_for_a_mistake():
    """Six moves that are all as good. The highest of their noisy figures would be about 9 points ahead."""

    class Noise(Evaluator):
        def compare(self, point, key, samples, first=0):
            games = np.random.default_rng(abs(key)).integers(0, 2, (samples, len(point.moves), 3))
            return PairedComparison.of(games.astype(float), "win")

    coach, lineup = shiesta.GAME.coach(), lineup_of(shiesta.GAME, 2, "saver")
    state = coach.read_position(
        lineup.config, {"me": "4 5 6 8 9 J / 4 5 6 / ?3", "other": ["?5 / 8 9 J / ?3"], "stock": 10}
    )
    point = DecisionPoint(state, coach.moves(state)[::-1], [0, 1])
    reviewer = Reviewer(Noise(coach, lineup, "win"), 1, 400, 50, 1)
    summary = reviewer.review(lambda game: [RecordedChoice(game, 1, point)], 10, lambda done: None)
    assert (summary.mean_cost.low, summary.worst) == (0, [])
    assert summary.mean_cost.high < 0.015


@pytest.mark.slow
@pytest.mark.parametrize(("game", "spec"), [(shiesta.GAME, "saver"), (abroasta.GAME, "hoarder")])
def test_an_evaluation_is_the_same_whatever_the_hidden_cards(game, spec):
    coach, lineup = game.coach(), lineup_of(game, 3, spec)
    session, evaluator, compared = Session(coach, lineup), Evaluator(coach, lineup, "win"), 0
    session.deal(1, [0, 1, 2])
    while not session.is_over and compared < 60:
        real, otherwise = snapshot(session.state), snapshot(session.state)
        reseed(otherwise.match, 99)
        step_routine(game)(otherwise, DETERMINIZE, real.match.seat)
        point = DecisionPoint(real, coach.moves(real), [0, 1, 2])
        first, second = (evaluator.compare(replace(point, state=state), 5, 20) for state in (real, otherwise))
        assert (first.wins.tolist(), first.lengths.tolist()) == (second.wins.tolist(), second.lengths.tolist())
        assert coach.position(real) == coach.position(otherwise)
        session.let_play()
        compared += 1
    assert compared > 30


@pytest.mark.slow
@pytest.mark.usefixtures("little_work")
@pytest.mark.parametrize(("opponent", "guesses"), [("tactician", 8), ("master", 2)])
def test_the_cost_of_a_game_is_the_gap_in_real_games_and_orders_the_players(opponent, guesses):
    """The tolerance is the review's own interval, and 0.05 more: three standard errors of the real gap."""

    def win_rate(spec):
        return simulator.run("shiesta", [spec, opponent], players=3, games=1_500, seed=2).table["win_rate"][0]

    random, saver, champion = reviews = [
        simulator.review("shiesta", [spec, opponent], players=3, games=40, guesses=guesses, seed=1)
        for spec in ("random", "saver", "champion")
    ]
    assert random.cost_per_game > saver.cost_per_game > champion.cost_per_game
    assert champion.baseline == "champion without its search" and champion.document["mistakes"]
    baseline = win_rate("champion:rollouts=0,nodes=0")
    for review in (random, saver):
        assert review.cost_per_game_low - 0.05 < baseline - win_rate(review.player) < review.cost_per_game_high + 0.05
        assert review.mean_cost * review.decisions == pytest.approx(review.cost_per_game * review.games)
    if opponent == "tactician":  # against master, random has half as many choices again as saver
        assert [each.mean_cost for each in reviews] == sorted((each.mean_cost for each in reviews), reverse=True)
        assert random.mistakes["cost"].sum() == pytest.approx(random.cost_per_game, abs=0.25)


@pytest.mark.parametrize("win_rate", [0.03, 0.25])
def test_the_real_results_narrow_the_interval_and_it_still_covers(win_rate):
    """A player is 0.3 behind, and the rollouts' error in a game is 0.8. Of 400 intervals, 20 should miss."""
    chance, misses, widths = np.random.default_rng(1), 0, []
    for _ in range(400):
        summary = RegretSummary()
        for error, start, draw in zip(*chance.normal(0, [[0.8], [0.1]], (2, 60)), chance.random(60), strict=True):
            summary.add_game([Regret(None, 0, 0.3 + error, 0.64)], win_rate + 0.3 + start - (draw < win_rate))
        _, low, high = summary.cost_per_game
        misses += not low < 0.3 < high
        widths.append(high - low)
    assert misses <= 32
    assert np.mean(widths) < 0.65 * 2 * 1.96 * 0.8 / 60**0.5


@pytest.mark.usefixtures("little_work")
def test_the_baseline_itself_is_not_said_to_be_faultless():
    review = simulator.review("shiesta", ["champion:rollouts=0,nodes=0", "saver"], games=2, guesses=2, seed=1)
    assert review.cost_per_game == 0
    assert "always moved as champion without its search does, which is the baseline for costs" in review.finding


@pytest.mark.usefixtures("little_work")
def test_the_finding_explains_a_cost_above_the_total_and_a_total_that_may_be_chance():
    review = Review.read(simulator.review("shiesta", ["random", "saver"], games=1, guesses=2, seed=1).document)
    review.worst, review.mistakes = [], [Mistake(kind="laid too low a rank", times=1, cost=0.2, low=0.1, high=0.3)]
    below, above = (replace(review, cost_per_game=total).write_finding() for total in (0.1, 0.3))
    assert "can exceed the total" in below and "can exceed the total" not in above
    review.cost_per_game, review.cost_per_game_low = -0.2, -0.5
    unsure, sure = (replace(review, cost_per_game_high=high).write_finding() for high in (0.1, -0.1))
    assert "gained 20.0 points of win rate in all (-10.0 to 50.0), which may be chance." in unsure
    assert "gained 20.0 points of win rate in all (10.0 to 50.0)." in sure


def test_the_worst_are_real_moves_and_advise_agrees_with_their_cost():
    document = simulator.review("shiesta", ["random", "saver"], preset="karma", **QUICK).document
    costs = [each["cost"] for each in document["worst"]]
    assert len(costs) >= 3 and costs == sorted(costs, reverse=True)
    for worst in document["worst"][:3]:
        table = {"players": 3, "preset": "karma", "seed": 1, "game": worst["game"]}
        events = simulator.replay("shiesta", ["random", "saver"], **table).document["moves"]
        made = next(each for each in events if each["turn"] == worst["turn"])
        if worst["turn"]:
            assert made["seat"] == worst["seat"]
            assert worst["made"] == (" ".join(made["cards"]) if made["event"] == "laid" else "pick up")
        assert worst["position"] in worst["advise"]
        advice = cli_json(*shlex.split(worst["advise"])[1:], "--games", 3_000, "--seed", 1)
        behind = {each["move"]: each["behind"] for each in advice["moves"]}
        assert worst["low"] - 0.02 < behind[worst["made"]] - behind[worst["best"]] < worst["high"] + 0.02


@pytest.mark.slow
@pytest.mark.usefixtures("little_work")
@pytest.mark.parametrize(
    ("players", "preset", "rules"),
    [(2, "shithead", {}), (3, None, {"max_turns": 90}), (4, "jokers", {"stock_try": True}), (5, "ours.toml", {})],
)
def test_the_printed_command_gives_the_same_table_and_position_without_the_rules_file(players, preset, rules):
    Path("ours.toml").write_text('preset = "palace"\nreverse = "8"')
    table = {"players": players, "preset": preset, "rules": rules}
    document = simulator.review("shiesta", ["random", "lowest", "saver"][:players], **QUICK | table).document
    Path("ours.toml").unlink()
    assert document["worst"]
    for worst in document["worst"]:
        advice = cli_json(*shlex.split(worst["advise"])[1:], "--games", 1)
        assert worst["position"].startswith(advice["position"])
        assert (advice["turn"], advice["setup"].get("seat", "1")) == (worst["turn"], str(worst["seat"]))
        assert all(advice[name] == document[name] for name in ("players", "decks", "rules", "by", "afterwards"))


@pytest.mark.slow
def test_advise_agrees_with_a_review_in_which_master_reads_the_turn():
    """The tolerance of 0.1 is over four standard errors of the difference."""
    document = simulator.review("shiesta", "saver", players=2, preset="shithead", games=1, guesses=40, seed=1).document
    assert max(each["turn"] for each in document["worst"]) > 60
    for worst in document["worst"]:
        advice = cli_json(*shlex.split(worst["advise"])[1:], "--games", 1_500, "--seed", 1)
        behind = {each["move"]: each["behind"] for each in advice["moves"]}
        assert behind[worst["made"]] - behind[worst["best"]] == pytest.approx(worst["cost"], abs=0.1)


@pytest.mark.usefixtures("little_work")
def test_the_printed_command_finds_a_stored_runs_strategy_file_from_another_folder(monkeypatch):
    Path("bot.py").write_text(
        "from simulator.games.shiesta import lay_cheapest, strategy\n"
        "@strategy\ndef bot(view):\n    return lay_cheapest(view)\n"
    )
    simulator.run("shiesta", ["random", "bot.py"], players=2, games=3, seed=1, out="run")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    worst = simulator.review("../run", afterwards="saver", guesses=30).document["worst"][0]
    assert cli_json(*shlex.split(worst["advise"])[1:], "--games", 1)["against"].endswith("bot.py")


@pytest.mark.usefixtures("little_work")
def test_a_seed_gives_one_review_whatever_the_workers_and_from_a_stored_run():
    one, three = (simulator.review("shiesta", ["random", "saver"], workers=workers, **QUICK) for workers in (1, 3))
    simulator.run("shiesta", ["random", "saver"], players=3, games=6, seed=1, out="run")
    assert figures(one) == figures(three) == figures(simulator.review("run", afterwards="saver", guesses=30))
    total = sum(each["cost"] for each in one.document["mistakes"]) * one.games
    assert total == pytest.approx(one.mean_cost * one.decisions, rel=0.1)


@pytest.mark.slow
def test_in_abroasta_a_blind_slap_is_the_worst_mistake():
    document = simulator.review(
        "abroasta",
        ["random", "highest"],
        players=4,
        rules={"target": 30},
        afterwards="hoarder",
        games=8,
        guesses=16,
        seed=1,
    ).document
    assert document["worst"][0]["kind"] == "slapped too large a pile"
    assert document["worst"][0]["low"] > 0.1
    assert document["mean_cost"] > 0


@pytest.mark.slow
@pytest.mark.usefixtures("little_work")
def test_opponents_that_are_too_slow_are_replaced_by_the_expert():
    options = {"games": 1, "guesses": 2, "seed": 1, "afterwards": "saver"}
    assert simulator.review("shiesta", ["saver", "search:rollouts=1"], **options).against == "champion"
    assert simulator.review("shiesta", ["saver", "random"], **options).against == "random"


def test_snapshot_of_a_review():
    options = [word for name, value in QUICK.items() for word in (f"--{name}", value)]
    snapshots.check("review", cli("review", "shiesta", "-s", "random", "-s", "saver", *options).stdout)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("shiesta --games 1M", "at most"),
        ("shiesta --guesses 0", "guesses"),
        ("a/b", "no folder"),
        ("a/b --decks 2", "fixed"),
    ],
)
def test_bad_input_exits_2(words, cause):
    result = cli("review", *words.split())
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_stored_run_is_reviewed_with_files_from_here_and_heeds_strict(monkeypatch):
    simulator.run("shiesta", [write_class_strategy("bot.py"), "saver"], games=1, seed=1, by="loss", out="run")
    assert "--strict forbids" in cli("review", "run", "--strict").stderr
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    review = simulator.review("../run", afterwards=write_class_strategy("other.py"), guesses=2)
    assert (review.afterwards, review.by, review.timing["plain_python"]) == ("other.py", "loss", ["bot.py", "other.py"])
