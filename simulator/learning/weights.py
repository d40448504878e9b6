"""A network's weights: one float matrix during training, and quantised to integers for play."""

from collections.abc import Mapping
from ctypes import sizeof
from typing import Any

import numpy as np

from simulator.jit.shared_data import aligned_zeros
from simulator.learning.feature_buffer import WIDTH
from simulator.learning.network import HIDDEN, ROW_UNIT, SCORE_UNIT, WEIGHT_UNIT, Header, packed_rows

Quantised = Mapping[str, np.ndarray]

# The rows of the float matrix, which is WIDTH wide. The hidden units' weights come first, and the features' last.
HIDDEN_BIAS, OUTPUT, OUTPUT_BIAS, BIAS, FIRST_ROW = range(HIDDEN, HIDDEN + 5)

# For each tensor: its slice of the matrix, its integer type, what stands for 1.0, and a limit that rules out overflow.
_TENSORS: dict[str, tuple[Any, type, int, int]] = {
    "rows": (np.s_[FIRST_ROW:], np.int8, ROW_UNIT, 127),
    "bias": (np.s_[BIAS], np.int16, ROW_UNIT, 16 * ROW_UNIT),
    "hidden": (np.s_[:HIDDEN], np.int16, WEIGHT_UNIT, 4 * WEIGHT_UNIT),
    "hidden_bias": (np.s_[HIDDEN_BIAS, :HIDDEN], np.int32, ROW_UNIT * WEIGHT_UNIT, 16 * ROW_UNIT * WEIGHT_UNIT),
    "output": (np.s_[OUTPUT, :HIDDEN], np.int32, WEIGHT_UNIT, 4 * WEIGHT_UNIT),
    "output_bias": (np.s_[OUTPUT_BIAS, :1], np.int32, SCORE_UNIT, 16 * SCORE_UNIT),
}
TENSOR_NAMES = tuple(_TENSORS)


def _zero_weights(rows: int) -> np.ndarray:
    return aligned_zeros((FIRST_ROW + rows, WIDTH), np.float32)


def initial_weights(rows: int, seed: int, width: int = WIDTH) -> np.ndarray:
    """Return small random weights for a network with so many feature rows, and so many units in its accumulator."""
    random, weights = np.random.default_rng(seed), _zero_weights(rows)
    for name, deviation in (("rows", 0.005), ("hidden", 0.2), ("output", 0.2)):
        tensor = weights[_TENSORS[name][0]]
        tensor[:] = random.normal(0, deviation, tensor.shape)
    weights[BIAS] = weights[HIDDEN_BIAS, :HIDDEN] = 0.1
    weights[BIAS:, width:] = 0  # a unit that is never active gets no gradient
    return weights


def clip_weights(weights: np.ndarray) -> None:
    """Clip each weight, in place, to the range that quantisation allows."""
    for where, _, unit, limit in _TENSORS.values():
        np.clip(weights[where], -limit / unit, limit / unit, out=weights[where])


def quantise(weights: np.ndarray) -> Quantised:
    """Return the float matrix as integer tensors, by name."""
    return {name: np.rint(weights[where] * unit).astype(dtype) for name, (where, dtype, unit, _) in _TENSORS.items()}


def dequantise(tensors: Quantised, more_rows: int = 0) -> np.ndarray:
    """Return integer tensors as the float matrix, followed by so many rows of zeros for further features."""
    weights = _zero_weights(len(tensors["rows"]) + more_rows)
    for name, (where, _, unit, _) in _TENSORS.items():
        weights[where][: len(tensors[name])] = tensors[name] / unit
    return weights


def are_valid(tensors: Quantised, rows: int) -> bool:
    """Return whether every tensor is there, with the shape, the type and the range that machine code relies on."""
    template = _zero_weights(rows)
    return all(
        (tensor := tensors.get(name)) is not None
        and tensor.shape == template[where].shape
        and tensor.dtype == dtype
        and -limit <= int(tensor.min()) <= int(tensor.max()) <= limit
        for name, (where, dtype, _, limit) in _TENSORS.items()
    )


def packed_size(rows: int) -> int:
    """Return the bytes that `pack` takes for one network with so many feature rows."""
    return sizeof(Header) + rows * WIDTH


def pack(*networks: Quantised) -> np.ndarray:
    """Return these networks in the memory layout that `score_moves` reads, one after another."""
    memory = aligned_zeros((len(networks) * packed_size(len(networks[0]["rows"])),), np.uint8)
    for tensors, block in zip(networks, memory.reshape(len(networks), -1), strict=True):
        header = Header.from_buffer(block.data)
        np.frombuffer(header.hidden, np.int16)[:] = tensors["hidden"].reshape(HIDDEN, -1, 2).swapaxes(0, 1).ravel()
        header.hidden_bias[:], header.output[:] = tensors["hidden_bias"].tolist(), tensors["output"].tolist()
        header.bias[:], header.output_bias = tensors["bias"].tolist(), int(tensors["output_bias"][0])
        block[sizeof(Header) :] = packed_rows(tensors["rows"])
    return memory
