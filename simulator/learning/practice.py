"""A lesson: some games of a learner among its opponents, and the steps that its network takes from them."""

import threading
from ctypes import addressof
from dataclasses import dataclass, replace

import numpy as np
from numba import types

from simulator.execution.checking.fallback import with_fallback
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.jit.calls import call
from simulator.jit.compiling import compiled, record_type, routine
from simulator.jit.records import copy_record
from simulator.kernel.bits import has_bit, how_many, index
from simulator.kernel.chance import bits_at, draw_below, key_of
from simulator.kernel.match import FAULT, NOBODY, UNFINISHED, Match, start_streams, winners_and_losers
from simulator.learning.descent import ROOM_LINES, USAGE_COLUMNS, learn
from simulator.learning.diary import MOST_ENTRIES, Diary, Entry, points_ahead
from simulator.learning.feature_buffer import WIDTH
from simulator.learning.features import Goal, Hyperparameters
from simulator.learning.weights import FIRST_ROW, copied

LEARNER = 0  # its place in a line-up

_ENTRIES_AT_ONCE = 2_048  # so many are shuffled together, since those of one game share their luck
_TABLES_KEPT = 256
_RETURN, _ROUND, _POINTS = range(3)

_thread = threading.local()


@dataclass(frozen=True)
class Lesson:
    """In each game the learner meets a table of one of `opponents`: places in the line-up, which may repeat."""

    opponents: tuple[int, ...]
    first_deal: int
    games: int
    pace: Hyperparameters


def warm_up() -> None:
    _practise()


def take_lesson(lineup: Lineup, lesson: Lesson, matrix: np.ndarray, network: np.ndarray) -> np.ndarray:
    """Play by `network`, and give a copy of `matrix` that has learnt from the games. Raises a Fault.

    A lesson that a user's compiled strategy breaks off is taken again with it in Python, whose meaning is the truth.
    """
    plain = replace(lineup, in_python=lineup.with_users_in_python.in_python - {LEARNER})
    return with_fallback(lambda seated: _take(seated, lesson, matrix, network), lineup, plain)


def _take(lineup: Lineup, lesson: Lesson, matrix: np.ndarray, network: np.ndarray) -> np.ndarray:
    if not hasattr(_thread, "diary"):
        _thread.diary, _thread.workers = Diary(), {}
    if lineup.token not in _thread.workers:
        _thread.workers = dict(list(_thread.workers.items())[-_TABLES_KEPT:]) | {lineup.token: Simulation(lineup)}
    diary, pace, match = _thread.diary, lesson.pace, _thread.workers[lineup.token].state.match
    match.entrants[LEARNER].agent.data = addressof(diary)
    diary.network, diary.temperature, diary.whim, diary.count = network.ctypes.data, pace.temperature, pace.whim, 0
    unit, learnt = lineup.game.features.points_unit, copied(matrix)
    diary.points_unit = unit(lineup.config) * (-1 if match.highest_wins else 1) if unit else 0
    played = _practise()(
        match,
        diary,
        lineup.game.engine_code.address,
        key_of(lineup.seed),
        lesson.first_deal,
        lesson.games,
        np.array(lesson.opponents, np.int64),
        learnt,
        np.array([pace.rate, pace.head_rate, pace.stress, pace.rare]),
        pace.trace,
    )
    if played < lesson.games:
        raise Fault(lesson.first_deal + played, [seat.entrant for seat in match.seats[: match.players]], match.at_fault)
    return learnt


@routine(
    record_type(Match),
    record_type(Diary),
    *[types.int64] * 4,
    types.int64[::1],
    types.float32[:, ::1],
    types.float64[::1],
    types.float64,
)
def _practise(
    match: Match,
    diary: Diary,
    engine: int,
    key: int,
    first_deal: int,
    games: int,
    opponents: np.ndarray,
    matrix: np.ndarray,
    rates: np.ndarray,
    trace: float,
) -> int:
    """Gives how many games were played, which is all but for a fault."""
    order, room = np.zeros(MOST_ENTRIES, np.int32), np.zeros((ROOM_LINES, WIDTH), np.float32)
    usage = np.zeros((len(matrix) - FIRST_ROW, USAGE_COLUMNS), np.float32)
    ahead = np.zeros((match.players, 3))
    diary.stream.state = bits_at(bits_at(key, first_deal), 0)
    for game in range(games):
        start_streams(match, bits_at(key, first_deal + game))
        _take_seats(match, opponents[draw_below(match.seating, len(opponents))])
        first_entry = diary.count
        length = call(engine, match, FAULT)
        if length == FAULT or match.at_fault != NOBODY:
            return game
        if diary.points_unit:
            _set_targets_by_points(diary, match, first_entry, trace, ahead)
        else:
            _set_targets_by_goal(diary, match, length, first_entry, trace, ahead)
        if diary.count >= _ENTRIES_AT_ONCE or game == games - 1:
            learn(diary, matrix, order, room, usage, rates)
    return games


@compiled
def _take_seats(match: Match, opponent: int) -> None:
    mine = draw_below(match.seating, match.players)
    for seat in range(match.players):
        entrant = match.seats[index(seat)].entrant = LEARNER if seat == mine else opponent
        copy_record(match.seats[index(seat)].agent, match.entrants[index(entrant)].agent)


@compiled
def _set_targets_by_goal(diary: Diary, match: Match, length: int, first: int, trace: float, ahead: np.ndarray) -> None:
    """To stall is no way to survive, so an unfinished game is lost by all who are not out."""
    winners, losers = winners_and_losers(match, length)
    for seat in range(match.players):
        ahead[seat, index(Goal.WIN)] = has_bit(winners, seat) / max(how_many(winners), 1)
        if length == UNFINISHED:
            ahead[seat, index(Goal.SURVIVE)] = losers != 0 and not has_bit(losers, seat)
        else:
            ahead[seat, index(Goal.SURVIVE)] = 1 - has_bit(losers, seat) / how_many(losers)
    for place in range(diary.count - 1, first - 1, -1):
        entry = diary.entries[index(place)]
        ahead[entry.seat, entry.goal] = _pass_back(entry, ahead[entry.seat, entry.goal], trace)


@compiled
def _set_targets_by_points(diary: Diary, match: Match, first: int, trace: float, ahead: np.ndarray) -> None:
    """Each round is judged by itself, by the points gained in it, up to one unit: a rout wins only one game."""
    for seat in range(match.players):
        ahead[seat, _ROUND], ahead[seat, _POINTS] = -1, points_ahead(diary, match, seat)
    for place in range(diary.count - 1, first - 1, -1):
        entry = diary.entries[index(place)]
        if entry.round != ahead[entry.seat, _ROUND]:
            ahead[entry.seat, _RETURN] = min(max(ahead[entry.seat, _POINTS] - entry.points, -1.0), 1.0)
            ahead[entry.seat, _ROUND], ahead[entry.seat, _POINTS] = entry.round, entry.points
        ahead[entry.seat, _RETURN] = _pass_back(entry, ahead[entry.seat, _RETURN], trace)


@compiled
def _pass_back(entry: Entry, target: float, trace: float) -> float:
    """Gives the target of the seat's move before: a lambda-return. What exploring gave away is not held against it."""
    entry.target = target
    return entry.best_value + trace * (entry.target - entry.value)
