"""A lesson: some games of a learner among its opponents, and the steps that its network takes from them."""

import threading
from ctypes import addressof
from dataclasses import dataclass

import numpy as np
from numba import types

from simulator.compiler.calls import call
from simulator.compiler.compiling import compiled, record_type, routine
from simulator.compiler.records import copy_record
from simulator.execution.jobs import Lineup
from simulator.execution.worker import Fault, Worker
from simulator.games.features import Goal, Pace
from simulator.kernel.bits import has_bit, how_many, index
from simulator.kernel.chance import bits_at, draw_below, key_of
from simulator.kernel.match import FAULT, NOBODY, UNFINISHED, Match, start_streams, winners_and_losers
from simulator.learning.descent import ROOM_LINES, USAGE_COLUMNS, learn
from simulator.learning.diary import MOST_ENTRIES, Diary
from simulator.networks.sheets import WIDTH
from simulator.networks.weights import FIRST_ROW, copied

LEARNER = 0  # its place in a line-up

_ENTRIES_AT_ONCE = 2_048  # so many are shuffled together, since those of one game share their luck
_TABLES_KEPT = 256

_thread = threading.local()


@dataclass(frozen=True)
class Lesson:
    """In each game the learner meets a table of one of `opponents`: places in the line-up, which may repeat."""

    opponents: tuple[int, ...]
    first_deal: int
    games: int
    pace: Pace


def warm_up() -> None:
    _practise()


def take_lesson(lineup: Lineup, lesson: Lesson, matrix: np.ndarray, network: np.ndarray) -> np.ndarray:
    """Play by `network`, and give a copy of `matrix` that has learnt from the games. Raises a Fault."""
    if not hasattr(_thread, "diary"):
        _thread.diary, _thread.workers = Diary(), {}
    if lineup.token not in _thread.workers:
        _thread.workers = dict(list(_thread.workers.items())[-_TABLES_KEPT:]) | {lineup.token: Worker(lineup)}
    diary, pace, match = _thread.diary, lesson.pace, _thread.workers[lineup.token].state.match
    match.entrants[LEARNER].agent.data = addressof(diary)
    diary.network, diary.temperature, diary.whim, diary.count = network.ctypes.data, pace.temperature, pace.whim, 0
    at_stake, learnt = lineup.game.features.points_at_stake, copied(matrix)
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
        float(at_stake(lineup.conditions)) if at_stake else 0.0,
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
    at_stake: float,
) -> int:
    """Gives how many games were played, which is all but for a fault."""
    order, room = np.zeros(MOST_ENTRIES, np.int32), np.zeros((ROOM_LINES, WIDTH), np.float32)
    usage = np.zeros((len(matrix) - FIRST_ROW, USAGE_COLUMNS), np.float32)
    ahead = np.zeros((match.players, 2))
    diary.stream.state = bits_at(bits_at(key, first_deal), 0)
    for game in range(games):
        start_streams(match, bits_at(key, first_deal + game))
        _take_seats(match, opponents[draw_below(match.seating, len(opponents))])
        first_entry = diary.count
        length = call(engine, match, FAULT)
        if length == FAULT or match.at_fault != NOBODY:
            return game
        _reward(match, length, at_stake, ahead)
        _set_targets(diary, first_entry, trace, ahead)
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
def _reward(match: Match, length: int, at_stake: float, rewards: np.ndarray) -> None:
    """By seat and goal. To stall is no way to survive, so an unfinished game is lost by all who have not finished."""
    (winners, losers), total = winners_and_losers(match, length), 0
    for seat in range(match.players):
        total += match.seats[index(seat)].score
    for seat in range(match.players):
        if at_stake:
            rewards[seat, Goal.WIN] = 0.5 + (total / match.players - match.seats[index(seat)].score) / at_stake
            rewards[seat, Goal.SURVIVE] = rewards[seat, Goal.WIN]
            continue
        rewards[seat, Goal.WIN] = has_bit(winners, seat) / max(how_many(winners), 1)
        if length == UNFINISHED:
            rewards[seat, Goal.SURVIVE] = losers != 0 and not has_bit(losers, seat)
        else:
            rewards[seat, Goal.SURVIVE] = 1 - has_bit(losers, seat) / how_many(losers)


@compiled
def _set_targets(diary: Diary, first_entry: int, trace: float, ahead: np.ndarray) -> None:
    """Lambda-returns, from the end backwards. What an exploring move gave away is not held against earlier ones."""
    for place in range(diary.count - 1, first_entry - 1, -1):
        entry = diary.entries[index(place)]
        entry.target = ahead[entry.seat, entry.goal]
        ahead[entry.seat, entry.goal] = entry.best_value + trace * (entry.target - entry.value)
