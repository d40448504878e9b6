"""The loop that seats entrants, plays deal after deal of any game, and writes a row for each game."""

from typing import Any

from numba import types
from numpy import ndarray

from simulator.jit.calls import call
from simulator.jit.compiling import compiled, record_type, routine
from simulator.jit.records import copy_record, fixed
from simulator.kernel.bits import index, rarely
from simulator.kernel.chance import bits_at, draw_below
from simulator.kernel.match import FAULT, MAX_COUNTERS, NOBODY, Match, start_streams, winners_and_losers
from simulator.statistics.tally import LENGTH, LOSERS, PLACE, WINNERS

# How entrants are seated.
ROTATING = 0  # one game a deal; the line-up moves on one seat with each
BALANCED = 1  # a random balanced seating for each deal, played in every rotation
AS_GIVEN = 2  # one game a deal; entrant N sits in seat N

_ROWS = types.int8[:, ::1], types.int32[:, ::1], types.int64[:, ::1], types.int32[:, :, ::1]
_ARGUMENTS = record_type(Match), *[types.int64] * 5, types.int8[::1], *_ROWS


@routine(*_ARGUMENTS)
def play_deals(
    match: Match,
    engine: int,
    key: int,
    first_deal: int,
    seating: int,
    entrants: int,
    lineup: ndarray,
    seated: ndarray,
    scores: ndarray,
    outcomes: ndarray,
    details: ndarray,
) -> int:
    """Fill the rows of `seated`, `scores` and `outcomes`, and any of `details`. Return how many were filled.

    A fault ends it early. `lineup` starts as 0, 1, 2..., with an element for each seat and each entrant.
    """
    players, deal = fixed(match).players, first_deal
    rotation = first_rotation(seating, deal, players)
    for game in range(len(outcomes)):
        start_streams(match, bits_at(key, deal))
        if seating == BALANCED and rotation == 0:
            draw_seating(match, entrants, lineup)
        _take_seats(match, lineup, rotation, seated[index(game)])
        length = call(fixed(match).linked.engine or engine, match, FAULT)
        if rarely(length == FAULT or match.at_fault != NOBODY):
            return game
        _record(match, length, scores[index(game)], outcomes[index(game)])
        if rarely(len(details)):
            _record_details(match, details[index(game)])
        if seating != AS_GIVEN:
            rotation = rotation + 1 if rotation + 1 < players else 0
        deal += seating != BALANCED or rotation == 0
    return len(outcomes)


@routine(types.int64, record_type(Match), types.Tuple(_ARGUMENTS[1:]))
def play_deals_at(address: int, match: Match, others: tuple[Any, ...]) -> int:
    """Call the specialised `play_deals` at this address."""
    return call(address, (match, others), 0)


@compiled
def first_rotation(seating: int, deal: int, players: int) -> int:
    """Return by how many seats the line-up is rotated in a deal's first game."""
    return (deal - 1) % players if seating == ROTATING else 0


@compiled
def draw_seating(match: Match, entrants: int, lineup: ndarray) -> None:
    """Fill `lineup` with a seating drawn uniformly from those in which seat counts differ by one at most.

    Every choice of who gets the extra seats has equally many seatings, so two shuffles suffice.
    """
    for entrant in range(entrants):
        lineup[index(entrant)] = entrant
    _shuffle(match, lineup, entrants)
    for seat in range(entrants, fixed(match).players):
        lineup[index(seat)] = lineup[index(seat - entrants)]
    _shuffle(match, lineup, fixed(match).players)


@compiled
def _shuffle(match: Match, items: ndarray, count: int) -> None:
    for last in range(1, count):
        other = draw_below(match.seating, last + 1)
        items[index(last)], items[other] = items[other], items[index(last)]


@compiled
def _take_seats(match: Match, lineup: ndarray, rotation: int, seated: ndarray) -> None:
    place = rotation
    for seat in range(fixed(match).players):
        entrant = index(lineup[index(place)])
        seated[index(seat)] = match.seats[index(seat)].entrant = entrant
        copy_record(match.seats[index(seat)].agent, match.entrants[entrant].agent)
        place = place + 1 if place + 1 < fixed(match).players else 0


@compiled
def _record(match: Match, length: int, scores: ndarray, outcome: ndarray) -> None:
    for seat in range(fixed(match).players):
        scores[index(seat)] = match.seats[index(seat)].score
    outcome[LENGTH] = length
    outcome[WINNERS], outcome[LOSERS] = winners_and_losers(match, length)


@compiled
def _record_details(match: Match, details: ndarray) -> None:
    for seat in range(fixed(match).players):
        details[index(seat), PLACE] = match.seats[index(seat)].place
        for counter in range(MAX_COUNTERS):
            details[index(seat), counter] = match.counts[index(seat)].of[counter]
