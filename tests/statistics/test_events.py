"""The tally of events, against NumPy on the same rows."""

import numpy as np
import pytest

from simulator.errors import CardsimError
from simulator.statistics.estimates import event_means, mean_count
from simulator.statistics.event_sums import BATCHES, FIRST_WON, GAMES, LENGTHS, PLAYED, add_event_sums
from simulator.statistics.tally import LENGTH, WINNERS, Rows, Tally


def random_rows(games, players, entrants, most):
    random, rows = np.random.default_rng(1), Rows.blank(games, players, with_details=True)
    rows.seated[:] = random.integers(entrants, size=rows.seated.shape)
    if entrants == players:
        rows.seated[:] = random.random(rows.seated.shape).argsort()
    rows.outcomes[:] = random.integers(5, size=rows.outcomes.shape)
    rows.details[:] = random.integers(most, size=rows.details.shape)
    return rows


@pytest.mark.parametrize(("games_per_deal", "most"), [(1, 9), (1, 10**8), (3, 9), (3, 10**8)])
@pytest.mark.parametrize("entrant", [None, 0, 1])
def test_means_and_variances_go_by_deal_over_finished_games(games_per_deal, most, entrant):
    entrants = 3 if games_per_deal == 1 else 2
    rows, tally = random_rows(6000, 3, entrants, most), Tally()
    add_event_sums(tally, rows, entrants, 1, games_per_deal)
    finished = rows.outcomes[:, LENGTH] > 0
    seats = finished[:, None] & ((rows.seated == entrant) | (entrant is None))
    top = (rows.details[:, :, 1] * seats).reshape(-1, 3 * games_per_deal).sum(axis=1)
    bottom = (finished if entrant is None else seats.sum(axis=1)).reshape(-1, games_per_deal).sum(axis=1)
    mean = top.sum() / bottom.sum()
    half = 1.96 * np.sqrt(((top - mean * bottom) ** 2).sum()) / bottom.sum()
    found = event_means(tally, 0.05, ["first", "second"], entrants, entrant)["second"]
    assert found.value == pytest.approx(mean)
    assert (found.high - found.low) / 2 == pytest.approx(half, rel=0.005)


def test_batches_go_by_the_number_of_the_deal():
    rows, tally = random_rows(950, 3, 3, 9), Tally()
    add_event_sums(tally, rows, 3, 31, 1)
    own = (31 + np.arange(950)) % BATCHES == 7
    finished = own & (rows.outcomes[:, LENGTH] > 0)
    first_won = (rows.outcomes[:, WINNERS] >> rows.seated.argmin(axis=1) & 1)[own]
    expected = [rows.details[finished, :, 1], finished, own, rows.outcomes[own, LENGTH], first_won]
    columns = (1, PLAYED, GAMES, LENGTHS, FIRST_WON)
    assert [tally["batches"][7, column] for column in columns] == [each.sum() for each in expected]


def test_without_a_finished_game_nothing_is_known():
    assert event_means(Tally(), 0.05, ["burns"], 2) == {"burns": (None, None, None)}


@pytest.mark.slow
@pytest.mark.parametrize("mean", [0.002, 0.02, 0.5, 20])
def test_intervals_cover_rare_and_skewed_counts(mean):
    """Of 4,000 samples; a true 95% gives less than 93.5% once in 100,000 tries."""
    samples = np.random.default_rng(2).geometric(1 / (1 + mean), size=(4000, 200)) - 1
    found = [mean_count(each.mean(), each.var() / 200, 200, 0.05) for each in samples]
    assert np.mean([each.low <= mean <= each.high for each in found]) > 0.935


def test_a_negative_count_is_refused():
    rows = random_rows(1, 2, 2, 9)
    rows.details[0, 1, 0] = -1
    with pytest.raises(CardsimError, match="below 0"):
        add_event_sums(Tally(), rows, 2, 1, 1)
