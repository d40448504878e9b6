"""The sums of each seat's counters, for a tally. Only finished games count, and a deal's games are first added up.

`events` holds, by (entrant or whole game, moment, counter), what a ratio's variance needs. The whole game comes
after the last entrant. Where a deal is one game, `batches` holds totals by its number modulo BATCHES, which show how
far two jobs on the same deals move together.
"""

import numpy as np
from numba import types
from numpy import ndarray

from simulator.errors import CardsimError
from simulator.jit.compiling import compiled, routine
from simulator.jit.simd import byte_vectors
from simulator.kernel.bits import each, has_bit, index, only
from simulator.kernel.match import MAX_COUNTERS
from simulator.statistics.tally import LENGTH, PLACE, WINNERS, Rows, Tally

BATCHES = 100

# After the counters comes what they are divided by: finished games, or an entrant's seats in them.
PLAYED = PLACE
# The second key of `events`: the sum of a count, of its square, and of its product with PLAYED.
TOTAL, SQUARES, BY_PLAYED = range(3)
# The further columns of `batches`. The last is the games that the first entrant won, alone or not.
GAMES, LENGTHS, FIRST_WON = range(PLAYED + 1, PLAYED + 4)


def add_event_sums(tally: Tally, rows: Rows, entrants: int, first_deal: int, per_deal: int) -> None:
    """Add the counters of these rows to a tally. Where a deal is one game, each entrant must have one seat in it."""
    highest = int(rows.details.view(np.uint32).max())  # read without its sign, a negative count is the highest
    if highest >= 2**31:
        raise CardsimError("One of the game's counters ended a game below 0. A counter may only count upward.")
    largest = max(1, highest) * rows.seated.shape[1] * per_deal
    games_at_once = per_deal * max(1, 2**62 // largest**2)  # so that no sum of squares overflows
    for start in range(0, len(rows), games_at_once):
        part = slice(start, start + games_at_once)
        scratch = np.zeros((entrants + 1, PLAYED + 1), np.int64)
        sums = np.zeros((entrants + 1, BY_PLAYED + 1, PLAYED + 1), np.int64)
        batches = np.zeros((BATCHES, FIRST_WON + 1), np.int64)
        numbers = first_deal + start // per_deal, per_deal
        sum_events()(rows.seated[part], rows.outcomes[part], rows.details[part], *numbers, scratch, sums, batches)
        if per_deal == 1:
            sums[:, BY_PLAYED], sums[:, SQUARES, PLAYED] = sums[:, TOTAL], sums[:, TOTAL, PLAYED]
            tally.add_array("batches", batches)
        tally.add_array("events", sums)


_MATRIX = types.int64[:, ::1]


@routine(
    types.int8[:, ::1], _MATRIX, types.int32[:, :, ::1], *[types.int64] * 2, _MATRIX, types.int64[:, :, ::1], _MATRIX
)
def sum_events(
    seated: ndarray,
    outcomes: ndarray,
    details: ndarray,
    first_deal: int,
    per_deal: int,
    deal: ndarray,
    sums: ndarray,
    batches: ndarray,
) -> int:
    """Add the counters of some games to `sums` and `batches`. `deal` is a buffer of zeros for one deal's totals."""
    if per_deal == 1:
        _sum_games(seated, outcomes, details, first_deal, deal[0], sums, batches)
    else:
        _sum_deals(seated, outcomes, details, per_deal, deal, sums)
    return 0


@compiled
def _sum_games(
    seated: ndarray, outcomes: ndarray, details: ndarray, first: int, in_game: ndarray, sums: ndarray, batches: ndarray
) -> None:
    """Add up games that are each a deal. Products with PLAYED, which is then always 1, are left out."""
    whole = index(len(sums) - 1)
    for row in range(len(outcomes)):
        game, batch = index(row), index((first + row) % BATCHES)
        is_finished = outcomes[game, LENGTH] > 0
        batches[batch, GAMES] += 1
        batches[batch, PLAYED] += is_finished
        batches[batch, LENGTHS] += outcomes[game, LENGTH]
        sums[whole, TOTAL, PLAYED] += is_finished
        for seat in range(seated.shape[1]):
            entrant = index(seated[game, index(seat)])
            sums[entrant, TOTAL, PLAYED] += is_finished
            batches[batch, FIRST_WON] += (entrant == 0) & has_bit(outcomes[game, WINNERS], seat)
            if is_finished:
                counts = details[game, index(seat)]
                _add_counts(sums[entrant, TOTAL], counts)
                _add_squares(sums[entrant, SQUARES], counts)
                _add_counts(in_game, counts)
        _add_counts(sums[whole, TOTAL], in_game)
        _add_squares(sums[whole, SQUARES], in_game)
        _add_counts(batches[batch], in_game)
        for counter in range(PLAYED):
            in_game[counter] = 0


@compiled
def _sum_deals(
    seated: ndarray, outcomes: ndarray, details: ndarray, per_deal: int, deal: ndarray, sums: ndarray
) -> None:
    whole = index(len(deal) - 1)
    for start in range(0, len(outcomes), per_deal):
        present = 0
        for row in range(start, start + per_deal):
            game = index(row)
            if outcomes[game, LENGTH]:
                deal[whole, PLAYED] += 1
                for seat in range(seated.shape[1]):
                    entrant = index(seated[game, index(seat)])
                    present |= only(entrant)
                    deal[entrant, PLAYED] += 1
                    _add_counts(deal[entrant], details[game, index(seat)])
        for entrant in each(present):
            _add_counts(deal[whole], deal[entrant])
            _move_into_sums(deal, entrant, sums)
        _move_into_sums(deal, whole, sums)


@byte_vectors.add_to_sums(MAX_COUNTERS)
def _add_counts(sums: ndarray, counts: ndarray) -> None:
    sums[:MAX_COUNTERS] += counts[:MAX_COUNTERS]


@byte_vectors.add_to_sums(MAX_COUNTERS, square=True)
def _add_squares(sums: ndarray, counts: ndarray) -> None:
    sums[:MAX_COUNTERS] += counts[:MAX_COUNTERS].astype(sums.dtype) ** 2


@compiled
def _move_into_sums(deal: ndarray, who: int, sums: ndarray) -> None:
    played = deal[who, PLAYED]
    for column in range(PLAYED + 1):
        count, deal[who, column] = deal[who, column], 0
        sums[who, TOTAL, column] += count
        sums[who, SQUARES, column] += count * count
        sums[who, BY_PLAYED, column] += count * played
