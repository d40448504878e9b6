"""Each primitive has a Python body and machine code, which must agree."""

import math

import numba
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from simulator.kernel import bags, bits, chance
from simulator.kernel.bags import Bag
from simulator.kernel.chance import Stream

words = st.integers(-(2**63), 2**63 - 1)
counts = st.lists(st.integers(0, 60), min_size=16, max_size=16)


def set_facts(members, member):
    total = 0
    for each in bits.each(members):
        total += each
    return (
        bits.lowest(members),
        bits.highest(members),
        bits.how_many(members),
        total,
        int(bits.has(members, member)) + 0,
        bits.without(members, member),
        bits.above(members, member),
        bits.below(members, member),
        bits.only(member),
        len(bits.as_set(members)),
        int(member in bits.as_set(members)) + 0,
    )


def bag_steps(bag, other, rank, count):
    bags.put(bag, rank, count)
    bags.put_each(bag, 0xC35A >> count, count)
    bags.take(other, rank, count)
    bags.take_all(bag, other)
    bags.put_all(other, bag)
    return (
        bags.ranks_in(bag),
        bags.size_of(other),
        bags.copies(other, rank),
        bags.pairs_in(bag),
        bags.count_in(other, 0x5A5A),
    )


def add_floats(row, bag, other, ranks):
    bags.add_bag(row, 1, bag)
    bags.add_bag(row, 2, other)
    bags.add_set(row, 0, ranks)


def draws(stream):
    return (
        chance.draw_below(stream, 832),
        chance.draw_uniform(stream),
        chance.draw_exponential(stream),
        chance.draw_member(stream, 0b101100),
    )


def exponentials_and_normals(stream, count):
    values = np.empty((2, count))
    for place in range(count):
        values[0, place], values[1, place] = chance.draw_exponential(stream), chance.draw_normal(stream)
    return values


compiled = {
    function: numba.njit(function) for function in (set_facts, bag_steps, add_floats, draws, exponentials_and_normals)
}


def as_record(record):
    return np.frombuffer(bytearray(record), np.dtype(type(record)))[0]


@given(words, st.integers(-70, 140) | words)
@example(-1, 64)
@example(-1, -1)
@example(-1, 63)
@example(-1, 2**63 - 1)
@example(-1, -(2**63))
@example(1 << 5, 69)
def test_bit_sets(members, member):
    plain = [place for place in range(64) if members >> place & 1]
    as_word = lambda places: bits.signed(sum(1 << place for place in places))  # noqa: E731
    expected = (
        min(plain, default=64),
        max(plain, default=-1),
        len(plain),
        sum(plain),
        member in plain,
        as_word(place for place in plain if place != member),
        as_word(place for place in plain if place > member),
        as_word(place for place in plain if place < member),
        as_word(place for place in range(64) if place == member),
        len(plain),
        member in plain,
    )
    assert compiled[set_facts](members, member) == expected
    assert set_facts(members, member) == set_facts(np.int64(members), np.int64(member)) == expected


def test_the_set_functions_take_their_own_values_for_the_empty_set():
    assert bits.above(0b110, bits.highest(0)) == bits.below(0b110, bits.lowest(0)) == 0b110
    assert (bits.above(0b110, 10**30), bits.below(0b110, 10**30), bits.has(-1, 10**30)) == (0, 0b110, False)


@given(counts, counts, st.integers(0, 15), st.integers(0, 4))
def test_bags(first, second, rank, count):
    plain = Bag(tuple(first)), Bag(tuple(second))
    records = [as_record(bag) for bag in plain]
    assert compiled[bag_steps](*records, rank, count) == bag_steps(*plain, rank, count)
    assert [record["count"].tolist() for record in records] == [bag.count[:] for bag in plain]


@given(counts, counts, words)
def test_floats(first, second, ranks):
    plain, (one, other) = (Bag(tuple(first)), Bag(tuple(second))), np.ones((2, 18), np.float32)
    add_floats(one, *plain, ranks)
    compiled[add_floats](other, *map(as_record, plain), ranks)
    assert one.tolist() == other.tolist()


@given(words)
def test_draws(state):
    assert compiled[draws](as_record(Stream(state))) == draws(Stream(state))


def test_exponential_and_normal_draws_have_their_distributions():
    count = 2_000_000
    exponential, normal = compiled[exponentials_and_normals](as_record(Stream(1)), count)
    cases = [(exponential, x, math.exp(-x)) for x in (0.01, 0.1, 0.5, 1, 2, 4, 7, 8, 10)]
    cases += [(normal, x, math.erfc(x / math.sqrt(2)) / 2) for x in (-3, -1, 0, 0.5, 2)]
    for values, x, beyond in cases:
        assert (values > x).mean() == pytest.approx(beyond, abs=4.5 * math.sqrt(beyond * (1 - beyond) / count))
