"""Quantiles and their intervals, on made-up samples whose truth is known."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from simulator.statistics.intervals import UNKNOWN
from simulator.statistics.quantiles import pooled, quantile, quantile_estimate

POSSIBLE = (0, 10**9)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("size", [60, 333, 5000])
def test_the_interval_is_scipys(size, share):
    sample = np.random.default_rng(size).geometric(1e-4, size)
    theirs = stats.quantile_test(sample, p=share).confidence_interval(0.95)
    value = np.quantile(sample, share, method="inverted_cdf")
    assert quantile_estimate(pooled([Counter(sample)]), share, POSSIBLE, 0.05) == (value, *theirs)


@pytest.mark.parametrize(("chance", "size"), [(0.5, 10), (0.5, 400), (0.01, 25), (0.01, 400)])
def test_it_covers_the_true_percentile_despite_ties(chance, size):
    """Of 300 samples; a true 95% gives less than 91% about once in 1,000 tries."""
    samples = np.random.default_rng(1).geometric(chance, (300, size))
    found = [quantile_estimate(pooled([Counter(each)]), 0.9, POSSIBLE, 0.05) for each in samples]
    assert np.mean([low <= stats.geom.ppf(0.9, chance) <= high for _, low, high in found]) > 0.91


def test_a_tiny_sample_bounds_nothing():
    assert quantile_estimate({7: 2}, 0.5, POSSIBLE, 0.05) == (7, *POSSIBLE)
    assert quantile_estimate({}, 0.5, POSSIBLE, 0.05) == UNKNOWN


def test_counts_are_pooled_in_the_order_of_their_numbers():
    counts = pooled([{"10": 1, "9": 2}, {"-1": 1, "9": 4}])
    assert list(counts.items()) == [(-1, 1), (9, 6), (10, 1)]
    assert [quantile(counts, share) for share in (0, 0.125, 0.5, 1)] == [-1, -1, 9, 10]
