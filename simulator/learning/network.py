"""The quantised network that scores each move. Its integer arithmetic gives the same result on every processor.

As in NNUE, the rows of the active features are summed in an accumulator of WIDTH units. These feed HIDDEN units, and
those feed the score: the log-odds of reaching the goal. Both layers end in a ReLU that is clipped at CEILING.
"""

from ctypes import Structure, c_int8, c_int16, c_int32, c_uint8, sizeof

import numpy as np

from simulator.jit.compiling import compiled
from simulator.jit.records import on_stack
from simulator.jit.simd.nnue import BYTE_OFFSET, accumulation, activation, forward_pass
from simulator.kernel.bits import index
from simulator.kernel.views import SeatView
from simulator.learning.feature_buffer import MAX_CANDIDATES, WIDTH, Accumulator, ActiveFeatures, FeatureBuffer

HIDDEN = 32
CEILING = 8

# The integers that stand for 1.0.
ROW_UNIT = 2**8
WEIGHT_UNIT = 2**10
SCORE_UNIT = WEIGHT_UNIT * WEIGHT_UNIT


class Header(Structure):
    """The start of a network in memory. Its rows follow, a byte for each weight, so that each is one cache line."""

    _fields_ = [
        ("hidden", c_int16 * (WIDTH * HIDDEN)),  # by pair of inputs, then by unit: the order of a multiply-add
        ("bias", c_int16 * WIDTH),
        ("hidden_bias", c_int32 * HIDDEN),
        ("output", c_int16 * HIDDEN),
        ("output_bias", c_int32),
        ("padding", c_int8 * 60),
    ]


class Activations(Structure):
    """The first layer's output for each candidate move."""

    _fields_ = [("moves", Accumulator * MAX_CANDIDATES)]


@on_stack(Activations)
def _new_activations() -> Activations:
    return Activations()


def packed_rows(rows: np.ndarray) -> np.ndarray:
    """Return the bytes of these rows of 8-bit weights, in the layout that jit/simd/nnue.py describes."""
    low, high = np.hsplit((rows.astype(np.int16) + BYTE_OFFSET).astype(np.uint16), 2)
    return np.ravel(low | high << 8).view(np.uint8)


def _sum_of_rows(network: int, features: ActiveFeatures) -> np.ndarray:
    rows = features.rows[: features.size]
    memory = (c_uint8 * (WIDTH * (max(rows, default=0) + 1))).from_address(network + sizeof(Header))
    words = np.frombuffer(memoryview(memory), np.uint16).reshape(-1, WIDTH // 2)[rows].astype(np.int64)
    return (np.hstack([words & 0xFF, words >> 8]) - BYTE_OFFSET).sum(axis=0)


@accumulation(Header)
def _refresh_accumulator(network: int, features: ActiveFeatures, accumulator: Accumulator) -> None:
    accumulator.values[:] = (_sum_of_rows(network, features) + np.array(Header.from_address(network).bias)).tolist()


@activation(Header, CEILING * ROW_UNIT)
def _activate(network: int, features: ActiveFeatures, accumulator: Accumulator, activations: Accumulator) -> None:
    total = _sum_of_rows(network, features) + np.array(accumulator.values)
    activations.values[:] = np.clip(total, 0, CEILING * ROW_UNIT).tolist()


@forward_pass(Header, HIDDEN, CEILING * WEIGHT_UNIT, ROW_UNIT)
def _evaluate(network: int, activations: Accumulator) -> int:
    header, pairs = Header.from_address(network), np.array(activations.values, np.int64).reshape(-1, 2)
    weights = np.frombuffer(header.hidden, np.int16).reshape(-1, HIDDEN, 2)
    hidden = np.einsum("pi,pui->u", pairs, weights) + np.array(header.hidden_bias)
    return int(np.clip(hidden // ROW_UNIT, 0, CEILING * WEIGHT_UNIT) @ np.array(header.output)) + header.output_bias


@compiled
def score_moves(buffer: FeatureBuffer, network: int) -> None:
    """Set the score of every candidate move, by the network at this address."""
    _refresh_accumulator(network, buffer.position, buffer.accumulator)
    activations = _new_activations()
    # Each layer has a loop of its own, so that the processor works on the next move while this one's sums arrive.
    for place in range(buffer.count):
        _activate(network, buffer.moves[index(place)].inputs, buffer.accumulator, activations.moves[index(place)])
    for place in range(buffer.count):
        buffer.moves[index(place)].score = _evaluate(network, activations.moves[index(place)])


@compiled
def best_move(buffer: FeatureBuffer, network: int, view: SeatView, score_noise: int) -> int:
    """Score the moves by the network at this address, and return `best_with_noise`."""
    score_moves(buffer, network)
    return best_with_noise(buffer, view, score_noise)


@compiled
def best_with_noise(buffer: FeatureBuffer, view: SeatView, score_noise: int) -> int:
    """Return the index of the move that scores best, after each has gained a random amount below `score_noise`."""
    best, best_score = 0, -(2**62)
    for place in range(buffer.count):
        score = buffer.moves[index(place)].score + (view.random_below(score_noise) if score_noise > 0 else 0)
        best, best_score = place if score > best_score else best, max(score, best_score)
    return index(best)
