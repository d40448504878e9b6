"""Streams of random numbers, from Wang Yi's wyrand generator, and the draws made from them."""

import hashlib
import math
from ctypes import Structure, c_int64

import numpy as np

from simulator.jit.compiling import compiled
from simulator.kernel.bits import high_product, how_many, index, nth, rarely, signed, wrapping_add, wrapping_multiply

_STEP = signed(0xA0761D6478BD642F)
_SCRAMBLE = signed(0xE7037ED1A0B428DB)
_FRACTION_BITS = 2**53 - 1


class Stream(Structure):
    """A stream of random numbers."""

    _fields_ = [("state", c_int64)]


def key_of(seed: int) -> int:
    """Return the state that a seed stands for. Hashing makes neighbouring seeds unrelated."""
    return int.from_bytes(hashlib.blake2b(str(seed).encode(), digest_size=8).digest(), "little", signed=True)


@compiled
def bits_at(state: int, steps: int) -> int:
    """Return the 64 bits that a stream in this state gives at its `steps`-th draw."""
    state = wrapping_add(state, wrapping_multiply(steps, _STEP))
    return high_product(state, state ^ _SCRAMBLE) ^ wrapping_multiply(state, state ^ _SCRAMBLE)


@compiled
def next_bits(stream: Stream) -> int:
    """Draw 64 random bits from `stream`."""
    stream.state = wrapping_add(stream.state, _STEP)
    return bits_at(stream.state, 0)


@compiled
def draw_below(stream: Stream, limit: int) -> int:
    """Draw a whole number from 0 to `limit` - 1 from `stream`. No value is favoured by more than `limit` in 2^64."""
    return index(high_product(next_bits(stream), limit))


@compiled
def draw_member(stream: Stream, members: int) -> int:
    """Draw one of the bit set `members` from `stream`, each with the same chance."""
    return nth(members, draw_below(stream, how_many(members)))


@compiled
def draw_uniform(stream: Stream) -> float:
    """Draw a number from 0 up to, but not including, 1 from `stream`."""
    return (next_bits(stream) & _FRACTION_BITS) * 2.0**-53


@compiled
def draw_normal(stream: Stream) -> float:
    """Draw a standard normal number from `stream`, by the Box-Muller transform."""
    radius = math.sqrt(2 * draw_exponential(stream))
    return radius * math.cos(2 * math.pi * draw_uniform(stream))


def _ziggurat_edges() -> list[float]:
    """Return the right edges of 256 strips of equal area under exp(-x), lowest first (Marsaglia and Tsang, 2000)."""
    tail = 7.69711747013104972
    area = (tail + 1) * math.exp(-tail)
    edges = [tail + 1, tail]
    for _ in range(254):
        edges.append(-math.log(area / edges[-1] + math.exp(-edges[-1])))
    return [*edges, 0.0]


_EDGES = np.array(_ziggurat_edges())
_HEIGHTS = np.exp(-_EDGES)


@compiled
def draw_exponential(stream: Stream) -> float:
    """Draw a standard exponential number from `stream`, by the ziggurat method, which needs no logarithm."""
    beyond = 0.0
    while True:
        bits = next_bits(stream)
        strip = bits & 0xFF
        x = (bits >> 11 & _FRACTION_BITS) * 2.0**-53 * _EDGES[strip]
        if not rarely(x >= _EDGES[strip + 1]):
            return beyond + x
        if strip == 0:
            beyond += _EDGES[1]  # the tail is the same distribution again, shifted
        elif _HEIGHTS[strip] + draw_uniform(stream) * (_HEIGHTS[strip + 1] - _HEIGHTS[strip]) < math.exp(-x):
            return beyond + x
