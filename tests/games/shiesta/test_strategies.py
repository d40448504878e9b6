import random

import pytest

import simulator
from simulator.games.shiesta import GAME, KEEP, PICK_UP, Holding, Lay, Rank, lay_cheapest, position, rollout
from tests.games.shiesta.mixtures import mixture
from tests.helpers import figures, write_strategy


@pytest.mark.parametrize(
    ("name", "hand", "pile", "expected"),
    [
        ("lowest", "2 5 5 K", "", Lay(5, 2)),
        ("lowest", "3 10 2 2 4", "K", Lay(2, 1)),
        ("lowest", "3 10", "K", Lay(10, 1)),
        ("highest", "3 5 K K", "", Lay(Rank.KING, 2)),
        ("highest", "3 2 5", "K", Lay(2, 1)),
        ("saver", "9 Q", "8", Lay(9, 1)),
    ],
)
def test_baselines(name, hand, pile, expected):
    assert GAME.strategy(name)(position(hand, pile=pile)) == expected


def test_priority_follows_its_order():
    priority = GAME.strategy("priority")
    assert priority(position("4 9 9 A"), order="9A45678JQK2T3") == Lay(9, 2)
    swapping = position("4 9 A", face_up="3 5 6", swapping=True)
    assert priority.decide("swap", swapping) == KEEP
    assert priority.decide("swap", swapping, swap=True) == Rank.THREE
    assert priority.decide("swap", swapping, swap=True, order="23456789TJQKA") == Rank.ACE


def test_priority_in_cheap_first_order_is_saver():
    specs = ["saver", "priority:swap=true", "priority:order=456789jqka2103,swap=yes"]
    scores = [figures(simulator.run("shiesta", spec, games=300, seed=1))["length_counts"] for spec in specs]
    assert scores[0] == scores[1] == scores[2]


def test_tactician_avoids_a_card_that_comes_back_too_high():
    others = [Holding("6 Q 4", seen="6 Q 4"), Holding("K 4 4", seen="K 4 4")]
    assert GAME.strategy("tactician")(position("5 Q 8", others=others)).rank == Rank.QUEEN


def test_a_rollout_plays_a_certain_ending_exactly():
    view = position("9 A", others=[Holding("K", seen="K")])
    assert rollout(view, Lay(9, 1), lay_cheapest, 0) == (0, 1)
    assert rollout(view, Lay(Rank.ACE, 1), lay_cheapest, 0) == (1, 0)
    assert GAME.strategy("search")(view, rollouts=1) == Lay(Rank.ACE, 1)


def test_a_rollout_that_does_not_finish_is_lost():
    view = position("4 5 6", rules={"max_turns": 2})
    assert rollout(view, Lay(4, 1), lay_cheapest, 0) == (0, 1)


def test_search_picks_up_where_laying_would_lose():
    rules = {"voluntary_pickup": True}
    view = position("9 2", pile="K", others=[Holding("J K", seen="J K")], rules=rules)
    assert GAME.strategy("search")(view, rollouts=1) == PICK_UP


def first_rate(specs, rate="win_rate", **options):
    return [each[rate] for each in simulator.run("shiesta", specs, seed=1, **options).document["entrants"]]


def test_tactician_beats_two_savers():
    assert first_rate(["tactician", "saver"], players=3, games=200_000)[0] > 0.385  # the standard error is 0.001


@pytest.mark.slow
def test_search_beats_two_savers():
    assert first_rate(["search", "saver"], players=3, games=3_000)[0] > 0.62 - 2 * 0.009  # two standard errors


@pytest.mark.slow
def test_search_survives_shithead():
    mine, *theirs = first_rate(["search:goal=survive", "saver"], "loss_rate", preset="shithead", players=4, games=800)
    assert mine < sum(theirs) / 3 / 2


@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 4, 5])
@pytest.mark.parametrize("decks", [1, 2])
def test_tactician_is_ahead_of_every_baseline(players, decks):
    lead = simulator.compare("shiesta", players=players, decks=decks, games=100_000, seed=1).lead
    assert (lead["a"], lead["verdict"]) == ("tactician", "better")


@pytest.mark.parametrize("seed", range(12))
def test_the_released_strategies_play_under_any_rules(seed):
    specs = ["random", "lowest", "highest", "saver", "priority:order=AKQJT98765432", "tactician", "search:rollouts=2"]
    result = simulator.run("shiesta", specs, rules=mixture(random.Random(seed)), games=14, seed=1)
    assert result.games == 14


@pytest.mark.parametrize(
    "body",
    [
        "return lay_usual(view, lowest(view.legal & ALL_RANKS))",
        "worth = (0, 0, 9, 9, 1, 1, 2, 2, 3, 3, 9, 4, 5, 6, 7)\n"
        "return Lay(highest(view.legal), min(1, worth[highest(view.legal)]))",
    ],
)
def test_a_strategy_that_spells_out_13_ranks_is_told_of_the_joker(body):
    mine = write_strategy("mine.py", body)
    assert simulator.run("shiesta", mine, games=200, seed=1).games == 200
    with pytest.raises(simulator.StrategyFailed, match="jokers, a 14th rank"):
        simulator.run("shiesta", mine, rules={"jokers": 2}, games=200, seed=1)
