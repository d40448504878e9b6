"""The tally of a chunk's rows.

Its counts are `games` (), `lengths` (length), `scores` (entrant, score), `seats_played` (entrant), and `wins`,
`losses`, `seat_wins` and `seat_losses`, each by (who, the number who tied). A comparison adds the sums of deal_sums.py.
"""

import numpy as np
from numba import types
from numpy import ndarray

from simulator.jit.compiling import routine
from simulator.kernel.bits import each, how_many, index
from simulator.statistics.rows import LENGTH, LOSERS, WINNERS, Rows
from simulator.statistics.tally import Tally

ROW_TYPES = types.int8[:, ::1], types.int32[:, ::1], types.int64[:, ::1]

_VECTOR, _MATRIX = types.int64[::1], types.int64[:, ::1]


def count_games(rows: Rows, entrants: int) -> Tally:
    """Return a tally of these rows, with every count that `run` reports."""
    players = rows.seated.shape[1]
    least, most = int(rows.scores.min()), int(rows.scores.max())
    arrays = {
        "lengths": np.zeros(int(rows.outcomes[:, LENGTH].max()) + 1, np.int64),
        "seats_played": np.zeros(entrants, np.int64),
        "scores": np.zeros((entrants, most - least + 1), np.int64),
        "wins": np.zeros((entrants, players + 1), np.int64),
        "losses": np.zeros((entrants, players + 1), np.int64),
        "seat_wins": np.zeros((players, players + 1), np.int64),
        "seat_losses": np.zeros((players, players + 1), np.int64),
    }
    count_rows()(rows.seated, rows.scores, rows.outcomes, least, *arrays.values())
    tally = Tally()
    tally["games"][()] = len(rows)
    for name, counts in arrays.items():
        tally.add_array(name, counts, least if name == "scores" else 0)
    return tally


@routine(*ROW_TYPES, types.int64, _VECTOR, _VECTOR, _MATRIX, _MATRIX, _MATRIX, _MATRIX, _MATRIX)
def count_rows(
    seated: ndarray,
    scores: ndarray,
    outcomes: ndarray,
    least_score: int,
    lengths: ndarray,
    seats_played: ndarray,
    score_counts: ndarray,
    wins: ndarray,
    losses: ndarray,
    seat_wins: ndarray,
    seat_losses: ndarray,
) -> int:
    """Count the games of the first three arrays into the others, whose scores start at `least_score`."""
    for row in range(len(outcomes)):
        game = index(row)
        length, winners, losers = outcomes[game, LENGTH], outcomes[game, WINNERS], outcomes[game, LOSERS]
        lengths[index(length)] += length > 0
        for seat in range(seated.shape[1]):
            entrant = index(seated[game, index(seat)])
            seats_played[entrant] += 1
            score_counts[entrant, index(scores[game, index(seat)] - least_score)] += length > 0
        for seat in each(winners):
            wins[index(seated[game, seat]), how_many(winners)] += 1
            seat_wins[seat, how_many(winners)] += 1
        for seat in each(losers):
            losses[index(seated[game, seat]), how_many(losers)] += 1
            seat_losses[seat, how_many(losers)] += 1
    return 0
