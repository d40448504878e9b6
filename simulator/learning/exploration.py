"""The learner's behaviour policy: a softmax over the moves' scores, with a share of epsilon for random moves."""

import math

from simulator.jit.addresses import cast_to_record
from simulator.jit.compiling import compiled
from simulator.jit.records import copy_record
from simulator.kernel.bits import index
from simulator.kernel.chance import draw_uniform
from simulator.kernel.views import SeatView
from simulator.learning.feature_buffer import FeatureBuffer
from simulator.learning.network import SCORE_UNIT, best_move
from simulator.learning.replay_buffer import CAPACITY, ReplayBuffer, points_ahead, value_of

# An alternative that weighs less is kept only now and then, at this weight, which saves time and changes no mean.
_MIN_CONTRAST = 0.2


@cast_to_record(ReplayBuffer)
def _replay_buffer_at(address: int) -> ReplayBuffer:
    return ReplayBuffer.from_address(address)


@compiled
def explore(buffer: FeatureBuffer, view: SeatView, score_noise: int) -> int:
    """Draw a move and return its index. The decision is added to the replay buffer, which is this seat's data."""
    replay = _replay_buffer_at(view._data)
    best_score = buffer.moves[best_move(buffer, replay.network, view, 0)].score
    _set_probabilities(replay, buffer, best_score, replay.temperature * SCORE_UNIT + score_noise / 4)
    chosen = _draw_move(replay, buffer.count, 1.0)
    if replay.count < CAPACITY:
        sample = replay.samples[index(replay.count)]
        replay.count += 1
        sample.seat, sample.goal, sample.time_weight = view.seat, buffer.goal, 1.0
        if replay.points_unit:
            sample.round, sample.points = buffer.round, points_ahead(replay, view._state.match, view.seat)
        sample.value = value_of(replay, buffer.moves[chosen].score / SCORE_UNIT)
        sample.best_value = value_of(replay, best_score / SCORE_UNIT)
        copy_record(sample.position, buffer.position)
        copy_record(sample.chosen, buffer.moves[chosen].inputs)
        others, replay.probabilities[chosen] = 1 - replay.probabilities[chosen], 0.0
        sample.contrast = max(others, _MIN_CONTRAST) * (draw_uniform(replay.stream) * _MIN_CONTRAST < others)
        if sample.contrast:
            copy_record(sample.alternative, buffer.moves[_draw_move(replay, buffer.count, others)].inputs)
    return chosen


@compiled
def teach(view: SeatView, score: int) -> None:
    """Make a teacher's score the target of the move that `explore` has just made, in place of its lambda-return."""
    replay = _replay_buffer_at(view._data)
    replay.has_teacher = True
    if replay.count < CAPACITY:
        replay.samples[index(replay.count - 1)].target = value_of(replay, score / SCORE_UNIT)


@compiled
def weigh_time(view: SeatView, weight: float) -> None:
    """Multiply the cost of time of the move that `explore` has just made."""
    replay = _replay_buffer_at(view._data)
    if replay.count < CAPACITY:
        replay.samples[index(replay.count - 1)].time_weight = weight


@compiled
def _set_probabilities(replay: ReplayBuffer, buffer: FeatureBuffer, best_score: int, temperature: float) -> None:
    total = 0.0
    for place in range(buffer.count):
        replay.probabilities[index(place)] = math.exp((buffer.moves[index(place)].score - best_score) / temperature)
        total += replay.probabilities[index(place)]
    for place in range(buffer.count):
        by_softmax = replay.probabilities[index(place)] * (1 - replay.epsilon) / total
        replay.probabilities[index(place)] = by_softmax + replay.epsilon / buffer.count


@compiled
def _draw_move(replay: ReplayBuffer, count: int, total: float) -> int:
    left, place = draw_uniform(replay.stream) * total, 0
    for before in range(count - 1):
        left -= replay.probabilities[index(before)]
        place += left >= 0
    return index(place)
