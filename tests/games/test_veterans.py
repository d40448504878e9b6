"""Each tip does what its description says, `ignore` leaves it out, and together they beat `tactician`."""

import pytest

import simulator
from simulator.games import abroasta, shiesta
from simulator.games.abroasta import LARGEST, OPEN, SMALLEST, WAIT, Reach
from simulator.games.shiesta import Holding, Lay, Rank

pytestmark = pytest.mark.slow


def known(*hands):
    return [Holding(hand, seen=hand) for hand in hands]


@pytest.mark.parametrize(
    ("tip", "hand", "table", "followed", "ignored"),
    [
        ("singles", "4 K K", {"pile": "Q"}, Lay(Rank.KING, 1), Lay(Rank.KING, 2)),
        ("together", "2 2 10", {"pile": "Q"}, Lay(2, 2), Lay(2, 1)),
        ("aim", "5 8 A", {"others": known("6 J", "4 9")}, Lay(8, 1), Lay(5, 1)),
        ("foresee", "5 K", {"others": known("6 4", "A 4")}, Lay(Rank.KING, 1), Lay(5, 1)),
        ("twos", "2 4 A", {"pile": "K", "preset": "shithead"}, Lay(2, 1), Lay(Rank.ACE, 1)),
        ("fours", "4 K K K K", {"preset": "shithead"}, Lay(Rank.KING, 4), Lay(4, 1)),
    ],
)
def test_a_tip_of_shiesta(tip, hand, table, followed, ignored):
    veteran, view = shiesta.built_in.veteran, shiesta.position(hand, **table)
    assert (veteran(view), veteran(view, ignore=tip)) == (followed, ignored)


def test_threes_stay_in_hand_where_the_stock_is_short():
    veteran, view = shiesta.built_in.veteran, shiesta.position("3 9 A", face_up="4 5 6", swapping=True)
    assert (veteran.decide("swap", view), veteran.decide("swap", view, ignore="threes")) == (Rank.ACE, 3)


@pytest.mark.parametrize(
    ("tip", "hand", "table", "followed", "ignored"),
    [
        ("sit", "6 6 6 6 K", {"piles": [("S", 5)]}, None, 6),
        ("ace", "AD K", {"piles": [("S", 5)]}, None, OPEN),
        ("high", "3 6 6", {"piles": [("S", 5), ("H", 2)]}, 6, 3),
        ("yield", "3 3 3 6 6 6 6", {"piles": [("S", 5), ("H", 2)], "must_move": True}, 3, 6),
    ],
)
def test_a_tip_of_abroasta(tip, hand, table, followed, ignored):
    veteran, view = abroasta.built_in.veteran, abroasta.position(hand, others=["9", "J", "Q"], **table)
    expected = [WAIT if move is None else Reach(move, LARGEST) for move in (followed, ignored)]
    assert [veteran(view), veteran(view, ignore=tip)] == expected


def test_in_abroasta_it_builds_on_the_largest_pile():
    veteran, view = abroasta.built_in.veteran, abroasta.position("3 6", others=["9", "J", "Q"], piles=[("S", 5)])
    assert (veteran(view), veteran(view, ignore="pile")) == (Reach(6, LARGEST), Reach(6, SMALLEST))


@pytest.mark.parametrize(("game", "games"), [("shiesta", 40_000), ("abroasta", 10_000)])
def test_veteran_beats_three_tacticians(game, games):
    result = simulator.run(game, ["veteran", "tactician"], players=4, games=games, seed=1)
    assert result.entrants.win_rate_low[0] > 0.26


def test_veteran_comes_last_less_often_than_three_tacticians():
    result = simulator.run("shiesta", ["veteran", "tactician"], players=4, preset="shithead", games=40_000, seed=1)
    assert result.entrants.loss_rate_high[0] < 0.245
