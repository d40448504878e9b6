"""How a learner chooses its moves, and the diary in which it writes them down."""

import math
from ctypes import Structure, c_double, c_float, c_int32, c_int64
from typing import Any

from simulator.jit.compiling import compiled, primitive, record_type
from simulator.jit.records import copy_record
from simulator.kernel.bits import index
from simulator.kernel.chance import Stream, draw_uniform
from simulator.kernel.match import Match
from simulator.learning.feature_buffer import MOST_MOVES, ActiveFeatures, FeatureBuffer
from simulator.learning.network import SCORE_UNIT, best_move

MOST_ENTRIES = 8_192

# A contrast that weighs less is kept only now and then, at this weight, which saves time and changes no mean.
_LEAST_CONTRAST = 0.2


class Entry(Structure):
    """One decision. `rival` is another move that might have been made, and `contrast` the chance of making another."""

    _fields_ = [
        ("position", ActiveFeatures),
        ("made", ActiveFeatures),
        ("rival", ActiveFeatures),
        ("contrast", c_float),
        ("value", c_float),  # of the move made, as the network then saw it
        ("best_value", c_float),
        ("target", c_float),  # what `value` should have been, judged after the game
        ("points", c_float),  # ahead so far
        ("round", c_int32),
        ("seat", c_int32),
        ("goal", c_int32),
    ]


class Diary(Structure):
    _fields_ = [
        ("network", c_int64),  # the address of the one that plays
        ("temperature", c_double),  # a move that is this many log-odds worse is made e times less often
        ("whim", c_double),  # the share of moves that are made at random
        ("points_unit", c_double),  # 0 where the goal itself is the reward; negative where the highest score wins
        ("stream", Stream),
        ("count", c_int64),
        ("chances", c_double * MOST_MOVES),
        ("entries", Entry * MOST_ENTRIES),
    ]


@primitive(
    lambda address: record_type(Diary)(address),
    lambda context, builder, call, arguments: builder.inttoptr(arguments[0], context.get_value_type(call.return_type)),
)
def _diary_at(address: int) -> Diary:
    return Diary.from_address(address)


@compiled
def value_of(diary: Diary, score: float) -> float:
    """A chance, from its log-odds. Points are not bounded as chances are, so they have only the same slope."""
    return score / 4 if diary.points_unit else 1 / (1 + math.exp(-score))


@compiled
def points_ahead(diary: Diary, match: Match, seat: int) -> float:
    """How far a seat's score is better than the table's mean, in the diary's unit."""
    total = 0
    for other in range(match.players):
        total += match.seats[index(other)].score
    return (total / match.players - match.seats[index(seat)].score) / diary.points_unit


@compiled
def explore(buffer: FeatureBuffer, view: Any, score_noise: int) -> int:
    """Choose a move, mostly a good one, and write it into the diary that is this seat's data."""
    diary = _diary_at(view._data)
    best_score = buffer.moves[best_move(buffer, diary.network, view, 0)].score
    _weigh_moves(diary, buffer, best_score, diary.temperature * SCORE_UNIT + score_noise / 4)
    made = _draw_move(diary, buffer.count, 1.0)
    if diary.count < MOST_ENTRIES:
        entry = diary.entries[index(diary.count)]
        diary.count += 1
        entry.seat, entry.goal = view.seat, buffer.goal
        if diary.points_unit:
            entry.round, entry.points = buffer.round, points_ahead(diary, view._state.match, view.seat)
        entry.value = value_of(diary, buffer.moves[made].score / SCORE_UNIT)
        entry.best_value = value_of(diary, best_score / SCORE_UNIT)
        copy_record(entry.position, buffer.position)
        copy_record(entry.made, buffer.moves[made].inputs)
        others, diary.chances[made] = 1 - diary.chances[made], 0.0
        entry.contrast = max(others, _LEAST_CONTRAST) * (draw_uniform(diary.stream) * _LEAST_CONTRAST < others)
        if entry.contrast:
            copy_record(entry.rival, buffer.moves[_draw_move(diary, buffer.count, others)].inputs)
    return made


@compiled
def _weigh_moves(diary: Diary, buffer: FeatureBuffer, best_score: int, temperature: float) -> None:
    total = 0.0
    for place in range(buffer.count):
        diary.chances[index(place)] = math.exp((buffer.moves[index(place)].score - best_score) / temperature)
        total += diary.chances[index(place)]
    for place in range(buffer.count):
        diary.chances[index(place)] = diary.chances[index(place)] * (1 - diary.whim) / total + diary.whim / buffer.count


@compiled
def _draw_move(diary: Diary, count: int, total: float) -> int:
    left, place = draw_uniform(diary.stream) * total, 0
    for before in range(count - 1):
        left -= diary.chances[index(before)]
        place += left >= 0
    return index(place)
