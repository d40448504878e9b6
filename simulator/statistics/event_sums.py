"""From the counts of each seat to a tally. Only finished games count, and a deal's games are first added up.

`events` holds, by (entrant or whole game, counter), the sums that a ratio's variance needs. The whole game comes after
the last entrant. `batches` holds totals by the deal's number modulo BATCHES, which show how far two jobs on the same
deals move together.
"""

import numpy as np
from numba import types
from numpy import ndarray

from simulator.compiler.compiling import compiled, routine
from simulator.kernel.bits import each, has_bit, index, only
from simulator.statistics.rows import LENGTH, PLACE, WINNERS, Rows
from simulator.statistics.tally import Tally

BATCHES = 100

# After the counters comes what they are divided by: finished games, or an entrant's seats in them.
PLAYED = PLACE
# The second key of `events`: the sum of a count, of its square, and of its product with PLAYED.
TOTAL, SQUARES, BY_PLAYED = range(3)
# The further columns of `batches`. The last is the games that the first entrant won, alone or not.
GAMES, LENGTHS, FIRST_WON = range(PLAYED + 1, PLAYED + 4)


def add_event_sums(tally: Tally, rows: Rows, entrants: int, first_deal: int, games_per_deal: int) -> None:
    largest = max(1, int(rows.details.max())) * rows.seated.shape[1] * games_per_deal
    games_at_once = games_per_deal * max(1, 2**62 // largest**2)  # so that no sum of squares overflows
    for start in range(0, len(rows), games_at_once):
        part = slice(start, start + games_at_once)
        room = np.zeros((entrants + 1, PLAYED + 1), np.int64)
        sums = np.zeros((entrants + 1, BY_PLAYED + 1, PLAYED + 1), np.int64)
        batches = np.zeros((BATCHES, FIRST_WON + 1), np.int64)
        deals = first_deal + start // games_per_deal, games_per_deal
        sum_events()(rows.seated[part], rows.outcomes[part], rows.details[part], *deals, room, sums, batches)
        tally.add_array("events", sums)
        tally.add_array("batches", batches)


_GRID = types.int64[:, ::1]


@routine(
    types.int8[:, ::1], _GRID, types.int32[:, :, ::1], types.int64, types.int64, _GRID, types.int64[:, :, ::1], _GRID
)
def sum_events(
    seated: ndarray,
    outcomes: ndarray,
    details: ndarray,
    first_deal: int,
    games_per_deal: int,
    deal: ndarray,
    sums: ndarray,
    batches: ndarray,
) -> int:
    whole = index(len(deal) - 1)
    for number in range(len(outcomes) // games_per_deal):
        batch, present = index((first_deal + number) % BATCHES), 0
        for row in range(number * games_per_deal, (number + 1) * games_per_deal):
            game = index(row)
            batches[batch, GAMES] += 1
            batches[batch, LENGTHS] += outcomes[game, LENGTH]
            deal[whole, PLAYED] += outcomes[game, LENGTH] > 0
            for seat in range(seated.shape[1]):
                entrant = index(seated[game, index(seat)])
                batches[batch, FIRST_WON] += (entrant == 0) & has_bit(outcomes[game, WINNERS], seat)
                if outcomes[game, LENGTH]:
                    present |= only(entrant)
                    deal[entrant, PLAYED] += 1
                    for counter in range(PLAYED):
                        deal[entrant, counter] += details[game, index(seat), counter]
                        deal[whole, counter] += details[game, index(seat), counter]
        for column in range(PLAYED + 1):
            batches[batch, column] += deal[whole, column]
        for entrant in each(present):
            _move_into_sums(deal, entrant, sums)
        _move_into_sums(deal, whole, sums)
    return 0


@compiled
def _move_into_sums(deal: ndarray, who: int, sums: ndarray) -> None:
    played = deal[who, PLAYED]
    for column in range(PLAYED + 1):
        count, deal[who, column] = deal[who, column], 0
        sums[who, TOTAL, column] += count
        sums[who, SQUARES, column] += count * count
        sums[who, BY_PLAYED, column] += count * played
