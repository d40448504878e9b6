"""A row for each game, and the tally of such rows. Its counts are integers, so adding them in any order is exact.

The counts are `games` (), `lengths` (length), `scores` (entrant, score), `seats_played` (entrant), and `wins`,
`losses`, `seat_wins` and `seat_losses`, each by (who, the number who tied). A comparison adds the sums of deal_sums.py.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types
from numpy import ndarray

from simulator.jit.compiling import routine
from simulator.kernel.bits import each, how_many, index

# The columns of `outcomes`. Winners and losers are bit sets of seats. An unfinished game has a length of 0,
# and neither winners nor losers unless its rules give them, as playing out does.
LENGTH, WINNERS, LOSERS = 0, 1, 2

# The last column of `details`: the order of going out, from 1, or 0. The game's counters come before it.
PLACE = 12


@dataclass(frozen=True)
class Rows:
    """The results of some games, in arrays whose first axis is the game."""

    seated: np.ndarray  # by game and seat: the entrant
    scores: np.ndarray  # by game and seat
    outcomes: np.ndarray
    details: np.ndarray  # by game and seat; empty unless details were asked for

    @classmethod
    def blank(cls, games: int, players: int, with_details: bool = False) -> "Rows":
        """Return unset rows for an engine to fill."""
        shape = games, players
        details = np.empty((games * with_details, players, PLACE + 1), np.int32)
        return cls(np.empty(shape, np.int8), np.empty(shape, np.int32), np.empty((games, 3), np.int64), details)

    def __len__(self) -> int:
        return len(self.outcomes)

    def head(self, games: int) -> "Rows":
        """Return the first rows, without copying them."""
        return Rows(self.seated[:games], self.scores[:games], self.outcomes[:games], self.details[:games])


class Tally:
    """Sparse arrays of counts, by name. A key is a tuple of integers, such as (entrant, score)."""

    def __init__(self) -> None:
        self._arrays: defaultdict[str, Counter[tuple[int, ...]]] = defaultdict(Counter)

    def __getitem__(self, name: str) -> Counter[tuple[int, ...]]:
        return self._arrays[name]

    def add(self, other: "Tally") -> None:
        """Add all the counts of another tally."""
        for name, counts in other._arrays.items():
            self[name].update(counts)

    def add_array(self, name: str, counts: np.ndarray, last_axis_from: int = 0) -> None:
        """Add a dense array to the counts called `name`. The keys of its last axis start at `last_axis_from`."""
        cells = np.nonzero(counts)
        keys = zip(*(axis.tolist() for axis in (*cells[:-1], cells[-1] + last_axis_from)), strict=True)
        self[name].update(dict(zip(keys, counts[cells].tolist(), strict=True)))

    def rows_of(self, name: str) -> defaultdict[int, dict[int, int]]:
        """Return counts that have two keys as a dict of dicts, in rising order."""
        rows: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for (first, second), count in sorted(self[name].items()):
            rows[first][second] = count
        return rows

    def to_json(self) -> dict[str, list[list[int]]]:
        """Return the tally as JSON holds it: by name, a list of each key followed by its count."""
        return {name: [[*key, count] for key, count in counts.items()] for name, counts in self._arrays.items()}

    @classmethod
    def from_json(cls, arrays: dict[str, Any]) -> "Tally":
        """Return the tally that `to_json` described."""
        tally = cls()
        for name, cells in arrays.items():
            tally[name].update({tuple(map(int, key)): int(count) for *key, count in cells})
        return tally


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
