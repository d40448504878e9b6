"""A network's weights: as floats while it learns, and as the integers with which it plays."""

from collections.abc import Mapping
from ctypes import sizeof
from typing import Any

import numpy as np

from simulator.learning.feature_buffer import WIDTH
from simulator.learning.network import HIDDEN, ROW_UNIT, SCORE_UNIT, WEIGHT_UNIT, Head

Integers = Mapping[str, np.ndarray]

# While a network learns it is one matrix, WIDTH wide. These are its lines.
HIDDEN_BIAS, OUTPUT, OUTPUT_BIAS, BIAS, FIRST_ROW = range(HIDDEN, HIDDEN + 5)

# For each part: its place in the matrix, its integer type, what stands for 1, and a limit that rules out overflow.
_PARTS: dict[str, tuple[Any, type, int, int]] = {
    "rows": (np.s_[FIRST_ROW:], np.int8, ROW_UNIT, 127),
    "bias": (np.s_[BIAS], np.int16, ROW_UNIT, 16 * ROW_UNIT),
    "hidden": (np.s_[:HIDDEN], np.int16, WEIGHT_UNIT, 4 * WEIGHT_UNIT),
    "hidden_bias": (np.s_[HIDDEN_BIAS, :HIDDEN], np.int32, ROW_UNIT * WEIGHT_UNIT, 16 * ROW_UNIT * WEIGHT_UNIT),
    "output": (np.s_[OUTPUT, :HIDDEN], np.int32, WEIGHT_UNIT, 4 * WEIGHT_UNIT),
    "output_bias": (np.s_[OUTPUT_BIAS, :1], np.int32, SCORE_UNIT, 16 * SCORE_UNIT),
}
PART_NAMES = tuple(_PARTS)
_CACHE_LINE = 64


def aligned(size: int) -> np.ndarray:
    """So many bytes of zeros, which start on a cache line."""
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size]


def blank(rows: int) -> np.ndarray:
    return aligned((FIRST_ROW + rows) * WIDTH * 4).view(np.float32).reshape(-1, WIDTH)


def copied(matrix: np.ndarray) -> np.ndarray:
    copy = blank(len(matrix) - FIRST_ROW)
    copy[:] = matrix
    return copy


def untrained(rows: int, seed: int) -> np.ndarray:
    """Small random weights."""
    random, matrix = np.random.default_rng(seed), blank(rows)
    for name, spread in (("rows", 0.005), ("hidden", 0.2), ("output", 0.2)):
        part = matrix[_PARTS[name][0]]
        part[:] = random.normal(0, spread, part.shape)
    matrix[BIAS] = matrix[HIDDEN_BIAS, :HIDDEN] = 0.1
    return matrix


def keep_in_range(matrix: np.ndarray) -> None:
    """Cut each weight to what its integer can hold."""
    for place, _, unit, most in _PARTS.values():
        np.clip(matrix[place], -most / unit, most / unit, out=matrix[place])


def to_integers(matrix: np.ndarray) -> Integers:
    return {name: np.rint(matrix[place] * unit).astype(kind) for name, (place, kind, unit, _) in _PARTS.items()}


def to_floats(integers: Integers) -> np.ndarray:
    matrix = blank(len(integers["rows"]))
    for name, (place, _, unit, _) in _PARTS.items():
        matrix[place] = integers[name] / unit
    return matrix


def are_sound(integers: Integers, rows: int) -> bool:
    """Whether every part has the shape, the type and the range that machine code relies on."""
    shapes = blank(rows)
    return all(
        (part := integers[name]).shape == shapes[place].shape
        and part.dtype == kind
        and -most <= int(part.min()) <= int(part.max()) <= most
        for name, (place, kind, _, most) in _PARTS.items()
    )


def packed_size(rows: int) -> int:
    return sizeof(Head) + rows * WIDTH


def packed(*networks: Integers) -> np.ndarray:
    """These networks as `score_moves` reads them, one after another."""
    memory = aligned(len(networks) * packed_size(len(networks[0]["rows"])))
    for integers, room in zip(networks, memory.reshape(len(networks), -1), strict=True):
        head = Head.from_buffer(room.data)
        np.frombuffer(head.hidden, np.int16)[:] = integers["hidden"].reshape(HIDDEN, -1, 2).swapaxes(0, 1).ravel()
        head.hidden_bias[:], head.output[:] = integers["hidden_bias"].tolist(), integers["output"].tolist()
        head.bias[:], head.output_bias = integers["bias"].tolist(), int(integers["output_bias"][0])
        room[sizeof(Head) :] = integers["rows"].view(np.uint8).ravel()
    return memory
