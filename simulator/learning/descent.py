"""Learning from a diary, by stochastic gradient descent.

Each move's value is moved towards its target. That alone spends the network on how good a position is, which no choice
depends on. So the error also moves the value of a rival move the other way. In the mean, this is the gradient of the
error's variance among the moves of one position: of how wrongly they are told apart.

Steps are taken as if each layer's inputs had a mean of 0, and are longer for rare rows. Otherwise the features that are
nearly always there would all push one way, and the steps would have to be too short for the rest. Centring changes
every row at every step, so that change is summed as a *drift*, and is taken off the rows at the end.
"""

from typing import Any

import numpy as np

from simulator.jit.compiling import compiled
from simulator.kernel.bits import each, index
from simulator.kernel.chance import draw_below
from simulator.learning.diary import Diary, Entry, value_of
from simulator.learning.feature_buffer import ActiveFeatures
from simulator.learning.lanes import Lanes, cut_off, dot, line, plus, set_line, uncut, where_uncut, zeros
from simulator.learning.network import HIDDEN
from simulator.learning.weights import BIAS, FIRST_ROW, HIDDEN_BIAS, OUTPUT, OUTPUT_BIAS

# The lines of `room`, and the columns of `usage`.
_HIDDEN_UNITS, _MEAN_UNITS, _DRIFT, ROOM_LINES = range(4)
_STRIDE, _DRIFT_SHARE, USAGE_COLUMNS = range(3)

_MEAN_UPDATE = 1 / 64
_LARGE_INPUT = 16  # as a squared length. Larger ones get shorter steps, which could otherwise run away.


@compiled
def learn(
    diary: Diary, matrix: np.ndarray, order: np.ndarray, room: np.ndarray, usage: np.ndarray, rates: np.ndarray
) -> None:
    """Take a step for each entry, in random order, and empty the diary. The arrays after the matrix are to work in."""
    for place in range(diary.count):
        other = draw_below(diary.stream, place + 1)
        order[index(place)] = order[other]
        order[other] = place
    usual_share = _measure_usage(diary, usage, rates[3])
    set_line(room, _DRIFT, zeros())
    for place in range(diary.count):
        entry = diary.entries[index(order[index(place)])]
        _step(diary, entry, matrix, room, usage, usual_share, rates[0], rates[1], rates[2])
    for row in range(len(usage)):
        share = usage[row, _DRIFT_SHARE]
        if share > 0:
            set_line(matrix, FIRST_ROW + row, plus(line(matrix, FIRST_ROW + row), -share, line(room, _DRIFT)))
    diary.count = 0


@compiled
def _measure_usage(diary: Diary, usage: np.ndarray, rare: float) -> float:
    """Set each row's stride and its share of the drift. Gives the mean, over the entries, of their rows' shares."""
    for row in range(len(usage)):
        usage[row, _DRIFT_SHARE] = 0
    for place in range(diary.count):
        entry = diary.entries[index(place)]
        for inputs in (entry.position, entry.made):
            for feature in range(inputs.size):
                usage[inputs.rows[index(feature)], _DRIFT_SHARE] += 1
    usual_share = 0.0
    for row in range(len(usage)):
        frequency = usage[row, _DRIFT_SHARE] / max(diary.count, 1)
        usage[row, _STRIDE] = np.sqrt(rare / (rare + frequency))
        usage[row, _DRIFT_SHARE] = frequency * usage[row, _STRIDE]
        usual_share += frequency * usage[row, _DRIFT_SHARE]
    return usual_share


@compiled
def _step(
    diary: Diary,
    entry: Entry,
    matrix: np.ndarray,
    room: np.ndarray,
    usage: np.ndarray,
    usual_share: float,
    rate: float,
    head_rate: float,
    stress: float,
) -> None:
    position, position_share = _with_rows(matrix, room, usage, entry.position, line(matrix, BIAS))
    sums, made_share = _with_rows(matrix, room, usage, entry.made, position)
    units = cut_off(sums)
    set_line(room, _MEAN_UNITS, plus(line(room, _MEAN_UNITS), _MEAN_UPDATE, plus(units, -1.0, line(room, _MEAN_UNITS))))
    error = entry.target - value_of(diary, _score(matrix, room, units))
    contrast = stress * entry.contrast * error
    slope = both = _descend(matrix, room, units, error + contrast, head_rate)
    bias = plus(line(matrix, BIAS), head_rate - rate * (position_share + made_share - usual_share), slope)
    if entry.contrast:
        sums, rival_share = _with_rows(matrix, room, usage, entry.rival, position)
        _score(matrix, room, cut_off(sums))
        rival_slope = _descend(matrix, room, cut_off(sums), -contrast, head_rate)
        bias = plus(bias, head_rate - rate * (position_share + rival_share - usual_share), rival_slope)
        _move_rows(matrix, usage, entry.rival, plus(zeros(), rate, rival_slope))
        both = plus(slope, 1.0, rival_slope)
    set_line(matrix, BIAS, bias)
    set_line(room, _DRIFT, plus(line(room, _DRIFT), rate, both))
    _move_rows(matrix, usage, entry.position, plus(zeros(), rate, both))
    _move_rows(matrix, usage, entry.made, plus(zeros(), rate, slope))


@compiled
def _with_rows(
    matrix: np.ndarray, room: np.ndarray, usage: np.ndarray, inputs: ActiveFeatures, total: Lanes
) -> tuple[Lanes, float]:
    """The total with these rows added, and their share of the drift."""
    share: Any = np.float32(0)
    for place in range(inputs.size):
        row = inputs.rows[index(place)]
        total = plus(total, 1.0, line(matrix, FIRST_ROW + row))
        share += usage[row, _DRIFT_SHARE]
    return plus(total, -share, line(room, _DRIFT)), share


@compiled
def _move_rows(matrix: np.ndarray, usage: np.ndarray, inputs: ActiveFeatures, step: Lanes) -> None:
    for place in range(inputs.size):
        row = inputs.rows[index(place)]
        set_line(matrix, FIRST_ROW + row, plus(line(matrix, FIRST_ROW + row), usage[row, _STRIDE], step))


@compiled
def _score(matrix: np.ndarray, room: np.ndarray, units: Lanes) -> float:
    """The log-odds. The hidden units are left in the room."""
    for unit in range(HIDDEN):
        room[_HIDDEN_UNITS, unit] = dot(line(matrix, unit), units)
    hidden = cut_off(plus(line(room, _HIDDEN_UNITS), 1.0, line(matrix, HIDDEN_BIAS)))
    set_line(room, _HIDDEN_UNITS, hidden)
    return dot(hidden, line(matrix, OUTPUT)) + matrix[OUTPUT_BIAS, 0]


@compiled
def _descend(matrix: np.ndarray, room: np.ndarray, units: Lanes, error: float, rate: float) -> Lanes:
    """Move the weights above the first layer. Gives the way in which that layer's sums should move."""
    hidden, centred = line(room, _HIDDEN_UNITS), plus(units, -1.0, line(room, _MEAN_UNITS))
    rate /= 1 + (dot(centred, centred) + dot(hidden, hidden)) / _LARGE_INPUT
    slope, bias_rate = zeros(), rate * (1 - dot(centred, line(room, _MEAN_UNITS)))
    for unit in each(uncut(hidden)):
        share, weights = error * matrix[OUTPUT, unit], line(matrix, unit)
        slope = plus(slope, share, weights)
        set_line(matrix, unit, plus(weights, rate * share, centred))
        matrix[HIDDEN_BIAS, unit] += bias_rate * share
    set_line(matrix, OUTPUT, plus(line(matrix, OUTPUT), rate * error, hidden))
    matrix[OUTPUT_BIAS, 0] += rate * error
    return where_uncut(units, slope)
