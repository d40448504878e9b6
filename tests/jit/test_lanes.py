"""Lanes mean the same in Python, in machine code, and lane by lane in plain integers."""

import operator
import os
import subprocess
import sys
from ctypes import Structure

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import types

from simulator.jit.compiling import record_type, routine_of
from simulator.jit.simd import lanes
from simulator.jit.simd.lanes import LANES, Lanes
from tests.helpers import ROOT

OPERATORS = [
    getattr(operator, name) for name in ("add", "sub", "mul", "and_", "or_", "eq", "ne", "lt", "le", "gt", "ge")
]
RESULTS = 30

numbers = st.integers(-(2**15), 2**15 - 1) | st.integers(-2, 17) | st.sampled_from([-(2**15), 2**15 - 1])
vectors = st.lists(numbers, min_size=LANES, max_size=LANES)


class Operands(Structure):
    _fields_ = [("left", Lanes), ("right", Lanes), ("results", Lanes * RESULTS)]


def work_out(record, number):
    a, b = record.left, record.right
    plain = a + b, a - b, a * b, a & b, a | b, a == b, a != b, a < b, a <= b, a > b, a >= b
    shifts = a << b, a >> b, ~a, -a, number - a, number >> a, number < a
    choices = lanes.where(a > 0, b, number), lanes.minimum(a, b), lanes.maximum(a, number), lanes.high_products(a, b)
    bits = lanes.bit_counts(a), lanes.lowest_bits(a), lanes.highest_bits(a), lanes.look_up(a, b)
    across = lanes.repeated(lanes.union(a & b)), lanes.lane_numbers() + lanes.any_lane(a == b)
    last = lanes.quotients(a & 255, 2 + number % 254), b + 0
    results = plain + shifts + choices + bits + across + last
    for place in range(RESULTS):
        record.results[place][:] = results[place]
    lanes.copy_where(a & 1, record.results[RESULTS - 1], a)


def expected(left, right, number, lane):
    a, b = left[lane], right[lane]
    bits = [place for place in range(16) if a >> place & 1]
    return [
        *(operation(a, b) for operation in OPERATORS),
        *(a << b % 16, a % 2**16 >> b % 16, ~a, -a, number - a, number % 2**16 >> a % 16, number < a),
        *(b if a > 0 else number, min(a, b), max(a, number), (a % 2**16) * (b % 2**16) >> 16),
        *(len(bits), min(bits, default=16), max(bits, default=-1), left[b % LANES]),
        *(int(np.bitwise_or.reduce(np.bitwise_and(left, right))), lane + any(map(operator.eq, left, right))),
        *(a % 256 // (2 + number % 254), a if a & 1 else b),
    ]


@pytest.fixture(scope="module")
def machine_code():
    return routine_of(work_out, types.none(record_type(Operands), types.int64))


@given(vectors, vectors, numbers)
def test_each_operation(machine_code, left, right, number):
    wanted = np.array([expected(left, right, number, lane) for lane in range(LANES)]).T.astype(np.int16)
    for function in (work_out, machine_code):
        record = Operands(Lanes(tuple(left)), Lanes(tuple(right)))
        function(record, number)
        assert [each.values[:] for each in record.results] == wanted.tolist()


def test_lanes_have_no_truth_value():
    with pytest.raises(TypeError, match="any_lane"):
        bool(lanes.lane_numbers() > 3)


@pytest.mark.slow
def test_each_operation_on_a_processor_without_wide_vectors():
    command = [sys.executable, "-m", "pytest", "-n", "0", f"{__file__}::test_each_operation"]
    baseline = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    result = subprocess.run(command, cwd=ROOT, env=baseline, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
