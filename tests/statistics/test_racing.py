"""The race and the levers, on made-up tables whose true measures are known."""

import itertools
import math

import numpy as np
import pytest

from simulator.statistics.criteria import Criteria, Objective, Requirement
from simulator.statistics.effects import Measure
from simulator.statistics.intervals import Estimate, normal_quantile
from simulator.statistics.levers import Observation, main_effects
from simulator.statistics.racing import ALIKE, EXPERT, Candidate, Confirmation, Race

FIRST = {ALIKE: 256, EXPERT: 256}
CRITERIA = Criteria((Requirement("length", 60, 80),), Objective("skill", "maximize"), 0.01)


def measuring(truth, seed):
    """Return normal measurements of tables with this true length and skill. Each look adds to the one before."""
    generator, sums = np.random.default_rng(seed), {}

    def look(table, sample, deals, alpha):
        name, mean, spread = ("length", truth[table][0], 30) if sample == ALIKE else ("skill", truth[table][1], 0.45)
        earlier, total = sums.get((table, sample), (0, 0.0))
        total += generator.normal(mean * (deals - earlier), spread * math.sqrt(deals - earlier))
        sums[table, sample] = deals, total
        value, half = total / deals, normal_quantile(alpha) * spread / math.sqrt(deals)
        residuals = generator.normal(size=10).tolist()  # they mark a mean; different tables are uncorrelated
        return [{name: Measure(Estimate(value, value - half, value + half), residuals)}]

    return lambda requests: [look(*each) for each in requests]


def raced(truth, seed, criteria=CRITERIA, budget=10**8):
    race = Race(list(truth), criteria, 1, FIRST)
    race.run(measuring(truth, seed), budget)
    return race


def test_the_best_is_found_and_no_verdict_is_wrong():
    # Skill rises with length, so the most tempting tables are those that just fail.
    truth = {(place,): (40.5 + place, place / 500) for place in range(60)}
    for seed in range(20):
        race = raced(truth, seed)
        confirmation = Confirmation(race, race.finalists(3), FIRST)
        confirmation.run(measuring(truth, seed + 100), 10**8)
        best = confirmation.ranking()[0]
        _, low, high = best.measured("skill")[0].estimate
        assert (race.is_finished, best.verdict) == (True, "meets")
        assert (
            truth[best.table][1] >= truth[39,][1] - confirmation.regret_bound() >= truth[39,][1] - 3 * CRITERIA.margin
        )
        assert low <= truth[best.table][1] <= high <= low + 2 * CRITERIA.margin
        for each in race.candidates:
            assert each.verdict in ("undecided", "meets" if 60 <= truth[each.table][0] <= 80 else "fails")


def test_the_true_best_is_seldom_set_aside_among_many_near_ties():
    # Every other table trails by just over the margin, so any of them as the leader is an error.
    truth = {(place,): (70, 0.1 + 0.0101 * (place == 7)) for place in range(12)}
    assert sum(raced(truth, seed).ranking()[0].table != (7,) for seed in range(60)) <= 3  # 5% are allowed


def test_games_go_to_the_tables_that_matter():
    truth = {("fails",): (120, 0.3), ("trails",): (70, -0.2), ("near",): (70, 0.09), ("best",): (70, 0.1)}
    deals = {each.table[0]: each.deals[EXPERT] for each in raced(truth, 1).candidates}
    assert deals["fails"] == FIRST[EXPERT]
    assert min(deals["near"], deals["best"]) >= 16 * deals["trails"]


def test_the_expert_never_plays_if_every_table_fails_at_once():
    race = raced({(1,): (150, 0), (2,): (120, 0)}, 1)
    assert (race.games, [each.table for each in race.ranking()]) == (2 * FIRST[ALIKE], [(2,), (1,)])


def test_a_table_on_the_limit_is_left_as_a_rival():
    truth = {("edge",): (80, 0.2), ("inside",): (70, 0.1)}
    race = raced(truth, 1)
    assert (race.is_finished, race.ranking()[0].table) == (True, ("inside",))
    confirmation = Confirmation(race, race.finalists(3), FIRST)
    confirmation.run(measuring(truth, 2), 10**8)
    assert [each.table for each in confirmation.rivals()] == [("edge",)]
    assert 0.1 <= confirmation.regret_bound() <= 0.1 + 4 * CRITERIA.margin


def test_a_table_on_the_limit_does_not_spend_the_budget_when_no_other_meets():
    race = raced({("edge",): (80, 0.2), ("fails",): (120, 0.1)}, 1)
    assert (race.is_finished, race.ranking()[0].verdict, race.games < 10**6) == (True, "undecided", True)


def test_a_range_narrower_than_the_margin_can_be_met():
    criteria = Criteria((Requirement("length", 70, 71),), None, 0.05)
    assert raced({(1,): (70.5, 0)}, 1, criteria).ranking()[0].verdict == "meets"


def test_the_nearest_is_judged_by_every_requirement_that_it_seems_to_miss():
    criteria = Criteria((Requirement("length", 60, 80), Requirement("skill", 0.1, None)), None, 0.01)
    clear, unclear = Candidate(("clear",)), Candidate(("unclear",))
    for each, length, skill in ((clear, 90, 0.12), (unclear, 85, 0.02)):
        each.add(ALIKE, 1, [{"length": Measure(Estimate(length, length - 1, length + 1))}], criteria)
        each.add(EXPERT, 1, [{"skill": Measure(Estimate(skill, skill - 0.1, skill + 0.1))}], criteria)
    assert [clear.shortfall(criteria), unclear.shortfall(criteria)] == pytest.approx([10 / 80, 5 / 80 + 0.8])


def test_the_budget_is_kept():
    race = raced({(1,): (80, 0.1), (2,): (60, 0.1)}, 1, budget=50_000)
    assert not race.is_finished
    assert 20_000 < race.games == sum(sum(each.deals.values()) for each in race.candidates) <= 50_000


def test_it_can_minimize():
    criteria = Criteria(CRITERIA.requirements, Objective("length", "minimize"), 0.01)
    assert raced({(n,): (n, 0) for n in (50, 64, 70, 90)}, 1, criteria).ranking()[0].table == (64,)


def observed(tables, generator):
    """Return observations of 2a + b + ab/10, in which all tables share part of each batch's noise."""
    shared = generator.normal(size=100)
    for a, b in tables:
        batches = 2 * a + b + a * b / 10 + (1 + a) * 3 * shared + generator.normal(size=100)
        yield Observation((a, b), (batches.mean(), 0, 0), (batches - batches.mean()) / 100)


@pytest.mark.parametrize("is_sample", [False, True])
def test_a_levers_interval_covers_its_truth(is_sample):
    generator, covered = np.random.default_rng(1), 0
    for _ in range(200):
        listed = itertools.product(range(2), range(0, 9, 4))
        tables = generator.integers([2, 9], size=(40, 2)).tolist() if is_sample else listed
        _, low, high = main_effects(list(observed(tables, generator)), 0, 10**6, 0.05, is_sample)[1]
        covered += low <= 1.2 <= high
    assert 182 <= covered <= 198  # 190 are expected, with a standard error of 3


def test_a_table_that_cannot_be_played_does_not_leak_into_a_lever():
    exact = [Observation((a, b), (b, b - 1, b + 1), np.array([])) for a, b in [(0, 0), (1, 0), (0, 100)]]
    assert main_effects(exact, 0, 100, 0.05, is_sample=False) == {0: (0, -1, 1), 1: (0, -1, 1)}
