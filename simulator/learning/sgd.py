"""Stochastic gradient descent on the replay buffer.

Each move's value is moved towards its target. That alone spends the network on how good a position is, which no choice
depends on. So the error also moves the value of an alternative move the other way. In the mean, this is the gradient of
the error's variance among the moves of one position: the contrastive loss.

Each layer's inputs are centred, and rare rows take longer steps. Otherwise the features that are nearly always active
would all push one way, and the steps would have to be too short for the rest. Centring changes every row at every step,
so that dense update is summed as a drift, and is taken off the rows at the end of the epoch.
"""

from typing import Any

import numpy as np

from simulator.jit.compiling import compiled
from simulator.jit.simd.float_vectors import (
    Vector,
    add_scaled,
    clipped_relu,
    clipped_relu_backward,
    dot,
    load,
    store,
    unclipped_lanes,
    zeros,
)
from simulator.kernel.bits import each, index
from simulator.kernel.chance import draw_below
from simulator.learning.feature_buffer import ActiveFeatures
from simulator.learning.network import CEILING, HIDDEN
from simulator.learning.replay_buffer import ReplayBuffer, Sample, value_of
from simulator.learning.weights import BIAS, FIRST_ROW, HIDDEN_BIAS, OUTPUT, OUTPUT_BIAS

# The rows of `scratch`, and the columns of `usage`, which has a row for each feature row.
_HIDDEN_UNITS, _MEAN_INPUTS, _DRIFT, SCRATCH_ROWS = range(4)
_STEP_SCALE, _DRIFT_SHARE, USAGE_COLUMNS = range(3)

# The order of the hyperparameters in `settings`.
SETTINGS = "learning_rate", "head_learning_rate", "contrast_weight", "rare_frequency"

_MOVING_AVERAGE_RATE = 1 / 64
_LARGE_INPUT = 16  # as a squared norm. Larger inputs get shorter steps, which could otherwise diverge.


@compiled
def train_epoch(
    replay: ReplayBuffer,
    weights: np.ndarray,
    order: np.ndarray,
    scratch: np.ndarray,
    usage: np.ndarray,
    settings: np.ndarray,
) -> None:
    """Take a step for each sample, in random order, and empty the replay buffer. `order` to `usage` are workspace."""
    for place in range(replay.count):
        other = draw_below(replay.stream, place + 1)
        order[index(place)] = order[other]
        order[other] = place
    mean_share = _measure_usage(replay, usage, settings[3])
    store(scratch, _DRIFT, zeros())
    for place in range(replay.count):
        sample = replay.samples[index(order[index(place)])]
        _step(replay, sample, weights, scratch, usage, mean_share, settings[0], settings[1], settings[2])
    for row in range(len(usage)):
        share = usage[row, _DRIFT_SHARE]
        if share > 0:
            _add_to_row(weights, FIRST_ROW + row, -share, load(scratch, _DRIFT))
    replay.count = 0


@compiled
def _add_to_row(matrix: np.ndarray, row: int, factor: float, vector: Vector) -> None:
    store(matrix, row, add_scaled(load(matrix, row), factor, vector))


@compiled
def _measure_usage(replay: ReplayBuffer, usage: np.ndarray, rare_frequency: float) -> float:
    """Set each row's step scale and its share of the drift. Return the samples' mean sum of their rows' shares."""
    for row in range(len(usage)):
        usage[row, _DRIFT_SHARE] = 0
    for place in range(replay.count):
        sample = replay.samples[index(place)]
        for features in (sample.position, sample.chosen):
            for feature in range(features.size):
                usage[features.rows[index(feature)], _DRIFT_SHARE] += 1
    mean_share = 0.0
    for row in range(len(usage)):
        frequency = usage[row, _DRIFT_SHARE] / max(replay.count, 1)
        usage[row, _STEP_SCALE] = np.sqrt(rare_frequency / (rare_frequency + frequency))
        usage[row, _DRIFT_SHARE] = frequency * usage[row, _STEP_SCALE]
        mean_share += frequency * usage[row, _DRIFT_SHARE]
    return mean_share


@compiled
def _step(
    replay: ReplayBuffer,
    sample: Sample,
    weights: np.ndarray,
    scratch: np.ndarray,
    usage: np.ndarray,
    mean_share: float,
    rate: float,
    head_rate: float,
    contrast_weight: float,
) -> None:
    position, position_share = _accumulate(weights, scratch, usage, sample.position, load(weights, BIAS))
    accumulator, share = _accumulate(weights, scratch, usage, sample.chosen, position)
    inputs = clipped_relu(accumulator, CEILING)
    _add_to_row(scratch, _MEAN_INPUTS, _MOVING_AVERAGE_RATE, add_scaled(inputs, -1.0, load(scratch, _MEAN_INPUTS)))
    error = sample.target - value_of(replay, _forward(weights, scratch, inputs))
    contrast = contrast_weight * sample.contrast * error
    gradient = total_gradient = _backward(weights, scratch, inputs, error + contrast, head_rate)
    bias = add_scaled(load(weights, BIAS), head_rate - rate * (position_share + share - mean_share), gradient)
    if sample.contrast:
        accumulator, share = _accumulate(weights, scratch, usage, sample.alternative, position)
        inputs = clipped_relu(accumulator, CEILING)
        _forward(weights, scratch, inputs)
        other_gradient = _backward(weights, scratch, inputs, -contrast, head_rate)
        bias = add_scaled(bias, head_rate - rate * (position_share + share - mean_share), other_gradient)
        _update_rows(weights, usage, sample.alternative, add_scaled(zeros(), rate, other_gradient))
        total_gradient = add_scaled(gradient, 1.0, other_gradient)
    store(weights, BIAS, bias)
    _add_to_row(scratch, _DRIFT, rate, total_gradient)
    _update_rows(weights, usage, sample.position, add_scaled(zeros(), rate, total_gradient))
    _update_rows(weights, usage, sample.chosen, add_scaled(zeros(), rate, gradient))


@compiled
def _accumulate(
    weights: np.ndarray, scratch: np.ndarray, usage: np.ndarray, features: ActiveFeatures, total: Vector
) -> tuple[Vector, float]:
    """Return the total with these features' rows added, and their share of the drift."""
    share: Any = np.float32(0)
    for place in range(features.size):
        row = features.rows[index(place)]
        total = add_scaled(total, 1.0, load(weights, FIRST_ROW + row))
        share += usage[row, _DRIFT_SHARE]
    return add_scaled(total, -share, load(scratch, _DRIFT)), share


@compiled
def _update_rows(weights: np.ndarray, usage: np.ndarray, features: ActiveFeatures, step: Vector) -> None:
    for place in range(features.size):
        row = features.rows[index(place)]
        _add_to_row(weights, FIRST_ROW + row, usage[row, _STEP_SCALE], step)


@compiled
def _forward(weights: np.ndarray, scratch: np.ndarray, inputs: Vector) -> float:
    """Return the score for the first layer's activations, and leave the hidden units in `scratch`."""
    for unit in range(HIDDEN):
        scratch[_HIDDEN_UNITS, unit] = dot(load(weights, unit), inputs)
    hidden = clipped_relu(add_scaled(load(scratch, _HIDDEN_UNITS), 1.0, load(weights, HIDDEN_BIAS)), CEILING)
    store(scratch, _HIDDEN_UNITS, hidden)
    return dot(hidden, load(weights, OUTPUT)) + weights[OUTPUT_BIAS, 0]


@compiled
def _backward(weights: np.ndarray, scratch: np.ndarray, inputs: Vector, error: float, rate: float) -> Vector:
    """Update the layers above the first, and return the loss's negative gradient at the accumulator."""
    hidden, centred = load(scratch, _HIDDEN_UNITS), add_scaled(inputs, -1.0, load(scratch, _MEAN_INPUTS))
    rate /= 1 + (dot(centred, centred) + dot(hidden, hidden)) / _LARGE_INPUT
    gradient, bias_rate = zeros(), rate * (1 - dot(centred, load(scratch, _MEAN_INPUTS)))
    for unit in each(unclipped_lanes(hidden, CEILING)):
        unit_error, unit_weights = error * weights[OUTPUT, unit], load(weights, unit)
        gradient = add_scaled(gradient, unit_error, unit_weights)
        store(weights, unit, add_scaled(unit_weights, rate * unit_error, centred))
        weights[HIDDEN_BIAS, unit] += bias_rate * unit_error
    _add_to_row(weights, OUTPUT, rate * error, hidden)
    weights[OUTPUT_BIAS, 0] += rate * error
    return clipped_relu_backward(inputs, CEILING, gradient)
