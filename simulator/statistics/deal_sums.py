"""Sums of squares and products over deals, which give the cluster-robust variances of a comparison.

The rotations of one deal are not independent, so each deal is a cluster, and is first added up entrant by entrant.
"""

import numpy as np
from numba import types
from numpy import ndarray

from simulator.jit.compiling import compiled, routine
from simulator.kernel.bits import each, how_many, index, only
from simulator.statistics.tally import LENGTH, LOSERS, ROW_TYPES, WINNERS, Rows, Tally

SHARE = 2**16  # a whole win or loss

# What is added up for an entrant in a deal. Each rate is a ratio of two of them.
WON, LOST, SEATS, SCORE, FINISHED_SEATS, PRESENT = range(6)
# The tally's `own` holds the products of these pairs for each entrant. `crossed` holds, for two entrants, those of
# the measure that ranks them, of the other measure and of SEATS. `deal_lengths` holds those of a deal's length and
# its finished games.
OWN_PRODUCTS = (
    (WON, WON),
    (WON, SEATS),
    (LOST, LOST),
    (LOST, SEATS),
    (SEATS, SEATS),
    (SCORE, SCORE),
    (SCORE, FINISHED_SEATS),
    (FINISHED_SEATS, FINISHED_SEATS),
    (WON, PRESENT),
    (LOST, PRESENT),
    (PRESENT, PRESENT),
)
MEASURE_BY_MEASURE, MEASURE_BY_SEATS, SEATS_BY_SEATS, OTHER_BY_OTHER, OTHER_BY_SEATS = range(5)

MEASURES = {"win": WON, "loss": LOST}


def add_deal_sums(tally: Tally, rows: Rows, entrants: int, by: str) -> None:
    """Add the sums of these whole deals to a tally. `by` is the measure that ranks the entrants, "win" or "loss"."""
    players = rows.seated.shape[1]
    extreme_score = max(-int(rows.scores.min()), int(rows.scores.max()))
    largest = players * max(SHARE, players * extreme_score, int(rows.outcomes[:, LENGTH].max()))
    games_at_once = players * max(1, 2**62 // largest**2)  # so that no sum of squares overflows
    tally["crossed_both"][()] += len(rows)  # version 1.0 crossed games by the ranking measure only
    for start in range(0, len(rows), games_at_once):
        part = slice(start, start + games_at_once)
        arrays = {
            "own": np.zeros((entrants, len(OWN_PRODUCTS)), np.int64),
            "crossed": np.zeros((entrants, entrants, OTHER_BY_SEATS + 1), np.int64),
            "deal_lengths": np.zeros(3, np.int64),
        }
        scratch = np.zeros((entrants, PRESENT + 1), np.int64)
        sum_deals()(rows.seated[part], rows.scores[part], rows.outcomes[part], MEASURES[by], scratch, *arrays.values())
        for name, sums in arrays.items():
            tally.add_array(name, sums)


@routine(*ROW_TYPES, types.int64, types.int64[:, ::1], types.int64[:, ::1], types.int64[:, :, ::1], types.int64[::1])
def sum_deals(
    seated: ndarray,
    scores: ndarray,
    outcomes: ndarray,
    measure: int,
    deal: ndarray,
    own: ndarray,
    crossed: ndarray,
    deal_lengths: ndarray,
) -> int:
    """Add each deal's products to the last three arrays. `deal` is a buffer of zeros for one deal's totals."""
    players = seated.shape[1]
    for start in range(0, len(outcomes), players):
        present = length = finished = 0
        for game in range(start, start + players):
            present |= _add_game(deal, seated[index(game)], scores[index(game)], outcomes[index(game)])
            length += outcomes[index(game), LENGTH]
            finished += outcomes[index(game), LENGTH] > 0
        deal_lengths[0] += length * length
        deal_lengths[1] += length * finished
        deal_lengths[2] += finished * finished
        _add_products(deal, present, index(measure), own, crossed)
        for entrant in each(present):
            for column in range(PRESENT):
                deal[entrant, column] = 0
    return 0


@compiled
def _add_game(deal: ndarray, seated: ndarray, scores: ndarray, outcome: ndarray) -> int:
    """Add one game to its deal's totals, and return the bit set of the entrants who played."""
    present, finished = 0, outcome[LENGTH] > 0
    for seat in range(len(seated)):
        entrant = index(seated[index(seat)])
        present |= only(entrant)
        deal[entrant, SEATS] += 1
        deal[entrant, FINISHED_SEATS] += finished
        deal[entrant, SCORE] += scores[index(seat)] * finished
    for column, seats in ((WON, outcome[WINNERS]), (LOST, outcome[LOSERS])):
        for seat in each(seats):
            deal[index(seated[seat]), column] += _SHARES[how_many(seats)]
    return present


_SHARES = np.array([0, *(round(SHARE / tied) for tied in range(1, 65))])


@compiled
def _add_products(deal: ndarray, present: int, measure: int, own: ndarray, crossed: ndarray) -> None:
    second = index(WON + LOST - measure)
    for one in each(present):
        deal[one, PRESENT] = 1
        for product in range(len(OWN_PRODUCTS)):
            left, right = OWN_PRODUCTS[product]
            own[one, product] += deal[one, left] * deal[one, right]
        for other in each(present ^ only(one)):
            crossed[one, other, MEASURE_BY_MEASURE] += deal[one, measure] * deal[other, measure]
            crossed[one, other, MEASURE_BY_SEATS] += deal[one, measure] * deal[other, SEATS]
            crossed[one, other, SEATS_BY_SEATS] += deal[one, SEATS] * deal[other, SEATS]
            crossed[one, other, OTHER_BY_OTHER] += deal[one, second] * deal[other, second]
            crossed[one, other, OTHER_BY_SEATS] += deal[one, second] * deal[other, SEATS]
