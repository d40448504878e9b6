"""The replay buffer: the learner's decisions, and the lambda-returns that become their targets after each game."""

import math
from ctypes import Structure, c_double, c_float, c_int32, c_int64

import numpy as np

from simulator.jit.compiling import compiled
from simulator.kernel.bits import bit, has_bit, how_many, index
from simulator.kernel.chance import Stream
from simulator.kernel.match import UNFINISHED, Match, winners_and_losers
from simulator.learning.feature_buffer import MAX_CANDIDATES, ActiveFeatures
from simulator.learning.players import Goal

CAPACITY = 8_192

# The columns of `returns`, which has a row for each seat. Where the reward is the goal, they go by `Goal` instead.
_RETURN, _ROUND, _POINTS, RETURN_COLUMNS = range(4)


class Sample(Structure):
    """One decision of the learner."""

    _fields_ = [
        ("position", ActiveFeatures),
        ("chosen", ActiveFeatures),
        ("alternative", ActiveFeatures),  # another move, drawn from the same policy
        ("contrast", c_float),  # the weight of the alternative: in the mean, the probability of making another move
        ("value", c_float),  # of the chosen move, as the network then saw it
        ("best_value", c_float),
        ("target", c_float),
        ("time_weight", c_float),  # the decision's cost of time, as a multiple of the usual one
        ("points", c_float),  # `points_ahead` at that moment
        ("round", c_int32),
        ("seat", c_int32),
        ("goal", c_int32),
    ]


class ReplayBuffer(Structure):
    """The samples since the last epoch, and the settings of the policy that collects them."""

    _fields_ = [
        ("network", c_int64),  # the address of the packed network that plays
        ("temperature", c_double),
        ("epsilon", c_double),
        ("points_unit", c_double),  # 0 where the goal itself is the reward; negative where the highest score wins
        ("has_teacher", c_int64),  # whether the policy has set the targets itself, by distillation
        ("stream", Stream),
        ("count", c_int64),
        ("probabilities", c_double * MAX_CANDIDATES),  # of the current decision's moves
        ("samples", Sample * CAPACITY),
    ]


@compiled
def value_of(replay: ReplayBuffer, score: float) -> float:
    """Return the expected reward for a score: its sigmoid, or for unbounded points the sigmoid's slope at 0."""
    return score / 4 if replay.points_unit else 1 / (1 + math.exp(-score))


@compiled
def points_ahead(replay: ReplayBuffer, match: Match, seat: int) -> float:
    """Return how far a seat's score is better than the table's mean, in the unit of points."""
    total = 0
    for other in range(match.players):
        total += match.seats[index(other)].score
    return (total / match.players - match.seats[index(seat)].score) / replay.points_unit


@compiled
def set_targets_by_goal(
    replay: ReplayBuffer,
    match: Match,
    length: int,
    first: int,
    td_lambda: float,
    time_cost: float,
    has_deadline: bool,
    returns: np.ndarray,
) -> None:
    """Set the targets from sample `first` on, where the reward is a seat's discounted share of its goal."""
    winners, losers = winners_and_losers(match, length)
    for seat in range(match.players):
        returns[seat, index(Goal.WIN)] = has_bit(winners, seat) / max(how_many(winners), 1)
        if length == UNFINISHED:  # to stall is no way to survive, so all who are not out have lost
            returns[seat, index(Goal.SURVIVE)] = losers != 0 and not has_bit(losers, seat)
        else:
            returns[seat, index(Goal.SURVIVE)] = 1 - has_bit(losers, seat) / how_many(losers)
    is_cut_short = length == UNFINISHED and not has_deadline
    open_seats = (losers or -1) * is_cut_short  # those that are still in, until their last sample is reached
    for place in range(replay.count - 1, first - 1, -1):
        sample = replay.samples[index(place)]
        if has_bit(open_seats, sample.seat):
            returns[sample.seat, sample.goal] = sample.value
            open_seats ^= bit(sample.seat)
        discount = 1 - time_cost * sample.time_weight
        returns[sample.seat, sample.goal] = discount * _back_up(sample, returns[sample.seat, sample.goal], td_lambda)


@compiled
def set_targets_by_points(
    replay: ReplayBuffer, match: Match, first: int, td_lambda: float, returns: np.ndarray
) -> None:
    """Set the targets from sample `first` on, where each round is an episode whose reward is the points gained."""
    for seat in range(match.players):
        returns[seat, _ROUND], returns[seat, _POINTS] = -1, points_ahead(replay, match, seat)
    for place in range(replay.count - 1, first - 1, -1):
        sample = replay.samples[index(place)]
        if sample.round != returns[sample.seat, _ROUND]:  # the reward is clipped, since a rout wins only one game
            returns[sample.seat, _RETURN] = min(max(returns[sample.seat, _POINTS] - sample.points, -1.0), 1.0)
            returns[sample.seat, _ROUND], returns[sample.seat, _POINTS] = sample.round, sample.points
        returns[sample.seat, _RETURN] = _back_up(sample, returns[sample.seat, _RETURN], td_lambda)


@compiled
def _back_up(sample: Sample, target: float, td_lambda: float) -> float:
    """Set a sample's target, and return the lambda-return of the seat's move before, less the cost of exploring."""
    sample.target = target
    return sample.best_value + td_lambda * (sample.target - sample.value)
