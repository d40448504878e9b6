import itertools
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import simulator
from scripts.interval_coverage import measure_coverage
from simulator.statistics import intervals
from simulator.statistics.deal_sums import OWN_PRODUCTS, SCORE, add_deal_sums
from simulator.statistics.tally import Rows, Tally


def test_wilson_gives_the_textbook_interval():
    assert intervals.wilson(0.3, 10, 0.05)[1:] == pytest.approx((0.1078, 0.6032), abs=1e-4)


@pytest.mark.parametrize(("freedom", "quantile"), [(1, 12.706), (2, 4.303), (3, 3.182), (5, 2.571), (30, 2.042)])
def test_students_quantiles(freedom, quantile):
    assert intervals.student_quantile(0.05, freedom) == pytest.approx(quantile, rel=2e-3)


@pytest.mark.parametrize("alpha", [0.05, 1e-3, 1e-5])
def test_students_quantiles_hold_at_any_size_and_far_in_the_tail(alpha):
    for freedom in (*range(1, 120), 10**4, 10**9):
        exact = pytest.approx(stats.t.isf(alpha / 2, freedom), rel=3e-3 if freedom < 50 else 1e-5)
        assert intervals.student_quantile(alpha, freedom) == exact


@given(st.floats(0, 1), st.integers(1, 10**15), st.floats(0, 0.25))
def test_a_rates_interval_is_never_empty_and_never_leaves_0_to_1(rate, trials, variance):
    for value, low, high in (
        intervals.wilson(rate, trials, 0.05),
        intervals.clustered_rate(rate, variance, trials, 1, 0.05),
    ):
        assert 0 <= low <= value <= high <= 1
        assert low < high


def test_the_looks_spend_the_error_once():
    assert 0.0499 < sum(map(intervals.alpha_at_look, range(100_000))) < 0.05


def test_sums_of_squares_do_not_overflow():
    games, score = 64 * 64, 27_000
    seated = np.tile(np.arange(64, dtype=np.int8) // 63, (games, 1))
    scores, outcomes = np.full((games, 64), score, np.int32), np.ones((games, 3), np.int64)
    rows, tally = replace(Rows.blank(games, 64), seated=seated, scores=scores, outcomes=outcomes), Tally()
    for _ in range(20):
        add_deal_sums(tally, rows, 2, "win")
    assert tally["own"][0, OWN_PRODUCTS.index((SCORE, SCORE))] == 20 * 64 * (63 * 64 * score) ** 2


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 5])
def test_a_comparison_agrees_with_the_delta_method_done_on_its_rows(players):
    specs = ["hoarder", "lowest", "random"]
    result = simulator.compare("abroasta", specs, players=players, games=20_000, seed=1, out="out", keep_games=True)
    games = pd.read_parquet("out/games")
    seats = pd.wide_to_long(games, ["strategy", "score", "won"], "number", "seat", sep="_").reset_index()
    seats["share"] = seats.won / seats.groupby("number").won.transform("sum")
    by_deal = seats.groupby(["deal", "strategy"], observed=True)
    wins, played, scores = (
        table.unstack(fill_value=0) for table in (by_deal.share.sum(), by_deal.size(), by_deal.score.sum())
    )

    def influence(top):
        return (top - played * top.sum() / played.sum()) / played.sum()

    for row in result.ranking.itertuples():
        assert row.win_rate == pytest.approx(wins[row.strategy].sum() / row.seats_played)
        for name, top in (("win_rate", wins), ("mean_score", scores)):
            half = 1.96 * math.sqrt((influence(top)[row.strategy] ** 2).sum())
            assert (getattr(row, f"{name}_high") - getattr(row, f"{name}_low")) / 2 == pytest.approx(half, rel=2e-3)
    for pair in result.pairs.itertuples():
        error = math.sqrt(((influence(wins)[pair.a] - influence(wins)[pair.b]) ** 2).sum())
        assert pair.high - pair.difference == pytest.approx(2.394 * error, rel=1e-3)


@pytest.mark.slow
def test_coverage():
    """With 250 seeds the standard error of a coverage is 1.4 points. Each may miss 95% by three of those."""
    for row in measure_coverage(seeds=250, long_run=3_000_000, quick=True):
        assert row.coverage > 0.95 - 0.042, row
        assert row.is_conservative or row.coverage < 0.95 + 0.042, row


def test_neighbouring_seeds_give_unrelated_games():
    lengths = []
    for seed in (1, 2, 3):
        simulator.run("shiesta", games=20_000, seed=seed, out=str(seed), keep_games=True)
        lengths.append(pd.read_parquet(f"{seed}/games").length)
    for one, other in itertools.combinations(lengths, 2):
        for shift in (-1, 0, 1):
            assert abs(one.corr(other.shift(shift))) < 4.5 / math.sqrt(20_000)
