"""The intervals of a spread and of a difference, on made-up samples whose truth is known."""

import numpy as np
import pytest

from simulator.statistics.effects import Measure, difference, spread
from simulator.statistics.intervals import Estimate


def spreads(chances, games):
    return [
        spread(list(wins / games), games, 0.05) for wins in np.random.default_rng(1).multinomial(games, chances, 500)
    ]


@pytest.mark.parametrize(("seats", "games"), [(2, 100), (4, 30), (4, 10**6), (12, 2000)])
def test_noise_is_no_advantage(seats, games):
    """Of 500 samples; a true 5% gives more than 8% about twice in 1,000 tries."""
    found = spreads([1 / seats] * seats, games)
    assert np.mean([each.low > 0 for each in found]) < 0.08
    assert np.median([each.value for each in found]) == 0
    assert all(each.low <= each.value <= each.high for each in found)


def test_a_real_advantage_is_found_and_covered():
    found = spreads([0.28, 0.25, 0.25, 0.22], 20_000)
    assert all(each.low > 0 for each in found)
    assert np.mean([each.low <= 0.06 <= each.high for each in found]) > 0.95
    assert np.mean([each.value for each in found]) == pytest.approx(0.06, abs=0.001)


def measure_of(sample):
    mean, half = sample.mean(), 1.96 * sample.std() / len(sample) ** 0.5
    return Measure(Estimate(mean, mean - half, mean + half), list((sample - mean).reshape(100, -1).sum(axis=1)))


@pytest.mark.parametrize("together", [-0.8, 0.0, 0.6])
def test_a_difference_follows_the_correlation_of_its_sides(together):
    samples = np.random.default_rng(2).multivariate_normal([1, 0], [[1, together], [together, 1]], (500, 400))
    found = [difference(measure_of(each[:, 0]), measure_of(each[:, 1])) for each in samples]
    exact = 2 * 1.96 * (2 * (1 - together) / 400) ** 0.5
    assert np.mean([each.low <= 1 <= each.high for each in found]) > 0.93
    assert exact < np.mean([each.high - each.low for each in found]) < 1.15 * exact


def test_samples_that_are_alike_still_leave_room_for_a_difference():
    measure = measure_of(np.random.default_rng(3).normal(size=400))
    value, low, high = difference(measure, measure)
    assert low < value == 0 < high
