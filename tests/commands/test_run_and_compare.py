import itertools
import math
from collections import Counter

import pandas as pd
import pytest

import simulator
from tests.helpers import figures

CLOSE = ["priority:order=456789JQKA2T3", "priority:order=456789JQKAT23"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "game", "options"),
    [
        (simulator.run, "shiesta", {"games": 1500}),
        (simulator.run, "abroasta", {"precision": 0.02}),
        (simulator.compare, "shiesta", {"until_decided": True, "games": 9000, "players": 3}),
        (simulator.sweep, "abroasta", {"games": 150, "compare": True, "matchups": True, "decks": "1,2"}),
    ],
)
def test_workers_and_chunks_change_nothing(command, game, options):
    ways = [{"workers": 1}, {"workers": 2, "chunk_size": 13}, {"workers": 7, "chunk_size": 100_000}]
    first, *others = (figures(command(game, ["random", "lowest", "highest"], seed=3, **options, **way)) for way in ways)
    assert others == [first, first]


def test_the_last_strategy_fills_the_table_and_the_line_up_rotates():
    result = simulator.run("shiesta", ["saver", "lowest"], players=3, games=4, out="out", keep_games=True)
    assert list(result.entrants.strategy) == ["saver", "lowest", "lowest #2"]
    assert list(pd.read_parquet("out/games").strategy_1) == ["saver", "lowest", "lowest #2", "saver"]


@pytest.mark.parametrize(("specs", "players"), [(None, 4), ("saver", 4), (["saver", "lowest"], 2), (["saver"] * 3, 3)])
def test_the_default_table(specs, players):
    assert simulator.run("shiesta", specs, games=1).players == players


def test_one_game_has_honest_intervals():
    result = simulator.run("shiesta", games=1, seed=1)
    table = result.entrants
    assert (table.win_rate_high - table.win_rate_low > 0.7).all()
    assert (table.mean_score_low == 0).all()
    assert (table.mean_score_high == 51).all()


@pytest.mark.slow
@pytest.mark.parametrize("command", [simulator.run, simulator.compare, simulator.sweep])
def test_a_set_up_in_which_no_game_finishes_says_so(command):
    result = command("shiesta", rules={"max_turns": 3}, games=20, out="out")
    assert result.finding.startswith("No game finished")
    assert result.table.mean_score.isna().all()
    assert (result.table.win_rate_high > 0).all()
    assert all(path.exists() for path in result.report())


def test_the_order_of_the_strategies_changes_nothing():
    orders = [["saver", "lowest", "saver", "random"], ["random", "saver", "saver", "lowest"]]
    first, second = (simulator.compare("shiesta", order, games=2000, seed=1, matchups=True) for order in orders)
    assert figures(first) == figures(second)
    assert set(first.ranking.strategy) == {"saver", "saver #2", "lowest", "random"}


@pytest.mark.slow
@pytest.mark.parametrize(("entrants", "players", "seatings"), [(2, 3, 6), (2, 4, 6), (3, 4, 36), (4, 2, 12), (3, 3, 6)])
def test_seatings_are_uniform_over_the_balanced_ones_and_played_in_every_rotation(entrants, players, seatings):
    deals = 7200
    simulator.compare(
        "shiesta", ["lowest"] * entrants, players=players, games=deals * players - 1, seed=1, out="out", keep_games=True
    )
    rows = pd.read_parquet("out/games").filter(like="strategy_").astype(str).to_numpy().tolist()
    assert len(rows) == deals * players
    assert all(rows[game] == rows[game - 1][1:] + rows[game - 1][:1] for game in range(len(rows)) if game % players)
    counts = Counter(map(tuple, rows[::players]))
    assert len(counts) == seatings
    assert all(abs(count - deals / seatings) < 4.5 * math.sqrt(deals / seatings) for count in counts.values())


@pytest.mark.slow
def test_a_comparison_is_the_mean_of_runs_over_all_orders():
    specs, games = ["saver", "lowest", "highest", "random"], 50_000
    orders = [(specs[0], *rest) for rest in itertools.permutations(specs[1:])]
    runs = pd.concat(
        simulator.run("shiesta", order, games=games, seed=seed).entrants for seed, order in enumerate(orders)
    )
    compared = simulator.compare("shiesta", specs, games=6 * games, seed=9).ranking.set_index("strategy").win_rate
    assert (runs.groupby("strategy").win_rate.mean() - compared).abs().max() < 4.5 * math.sqrt(0.25 * 2 / (6 * games))


def test_a_strategy_that_never_sat_has_no_rate():
    result = simulator.compare("shiesta", players=2, games=1, seed=1).document
    assert [each["win_rate"] for each in result["ranking"][2:]] == [None] * 3
    assert {pair["verdict"] for pair in result["pairs"]} == {"undecided"}


def test_shared_deals_narrow_the_interval_of_a_close_pair():
    result = simulator.compare("shiesta", CLOSE, games=100_000, seed=1)
    independent = 1.96 * math.sqrt(0.25 / result.games)  # each game moves the difference by a half, either way
    assert result.lead["high"] - result.lead["difference"] < 0.75 * independent


@pytest.mark.parametrize("game", ["shiesta", "abroasta"])
@pytest.mark.parametrize("players", [2, 3, 4, 7])
@pytest.mark.parametrize(("specs", "verdict"), [(["tactician", "random"], "better"), (["lowest", "lowest"], "even")])
def test_plain_cases_are_decided_quickly(game, players, specs, verdict):
    result = simulator.compare(game, specs, players=players, until_decided=True, seed=1)
    assert (result.stopped, result.lead["verdict"]) == ("decided", verdict)
    assert result.games <= 100_000


def test_a_few_deals_without_a_difference_are_not_even():
    lead = simulator.compare("shiesta", ["saver", "saver"], games=400, seed=1).lead
    assert (lead["difference"], lead["verdict"]) == (0, "undecided")
    assert lead["games_to_settle"] > 400


def test_precision_stops_when_every_rate_is_narrow_enough_and_a_cap_is_said():
    result = simulator.run("shiesta", precision=0.005, seed=1)
    rates = pd.concat([result.entrants, result.seats])
    assert result.stopped == "precision"
    assert 0.005 / 1.3 < max(rates.win_rate_high - rates.win_rate) <= 0.005
    capped = simulator.compare("shiesta", CLOSE, until_decided=True, margin=1e-5, games=3001, seed=1)
    assert (capped.stopped, capped.games) == ("cap", 3004)
    assert "cap" in capped.finding
    assert "would settle it" in capped.finding


def test_both_ways_of_stopping_must_hold():
    both = simulator.compare("shiesta", ["saver", "random"], until_decided=True, precision=0.003, seed=1)
    assert both.games > simulator.compare("shiesta", ["saver", "random"], until_decided=True, seed=1).games


def test_by_loss_ranks_the_lowest_loss_rate_first():
    result = simulator.compare("shiesta", preset="shithead", by="loss", games=20_000, seed=1)
    losses = result.ranking.set_index("strategy").loss_rate
    assert losses.is_monotonic_increasing
    assert [pair.difference for pair in result.pairs.itertuples()] == pytest.approx(
        [losses[pair.b] - losses[pair.a] for pair in result.pairs.itertuples()]
    )


def test_a_matchup_is_a_run_of_a_tenth_of_the_games():
    matchups = simulator.compare("shiesta", ["saver", "random"], games=5000, seed=1, matchups=True).matchups
    alone = simulator.run("shiesta", ["saver", "random"], players=4, games=500, seed=1)
    assert matchups.set_index(["strategy", "against"]).win_rate["saver", "random"] == alone.entrants.win_rate[0]


def test_an_unknown_keyword_is_named():
    with pytest.raises(simulator.BadInput, match="Did you mean games"):
        simulator.run("shiesta", gamez=5)


@pytest.mark.parametrize(("command", "entrants"), [(simulator.run, "entrants"), (simulator.compare, "ranking")])
def test_events_are_the_means_of_the_kept_games_and_change_nothing_else(command, entrants):
    options = {"players": 3, "rules": {"max_turns": 90}, "games": 300, "seed": 1}
    counted = command("shiesta", ["saver", "highest"], events=True, keep_games=True, out="out", **options)
    games = pd.read_parquet("out/games").query("finished")
    assert 0 < len(games) < 300
    for name, whole in counted.document["events"].items():
        assert whole["mean_low"] <= whole["mean"] == pytest.approx(games[name].mean())
        for each in counted.document[entrants]:
            seats = (games[f"{name}_{seat}"][games[f"strategy_{seat}"] == each["strategy"]] for seat in (1, 2, 3))
            assert each["events"][name]["mean"] == pytest.approx(pd.concat(seats).mean())
    assert counted.table.equals(command("shiesta", ["saver", "highest"], **options).table)
    assert simulator.load("out").entrant_events.equals(counted.entrant_events)


def test_events_without_a_finished_game_have_no_means():
    result = simulator.sweep("shiesta", vary={"max_turns": [2, 500]}, events=True, games=9, seed=1, out="out")
    assert list(result.events.groupby("cell")["mean"].count()) == [0, 8]
    assert result.plot("burns-by-max_turns").render("png")
