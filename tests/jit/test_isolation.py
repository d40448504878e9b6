"""cardsim's extensions of Numba only add to what compiles, and change no other code in the process."""

import math

import numba
import numpy as np
import pytest
from numba import types
from numba.core.base import BaseContext
from numba.core.cpu import CPUContext

import simulator.strategies.translation.driver  # noqa: F401 (it registers every extension)
from simulator.jit.compiling import Routine
from simulator.jit.shared_data import shared, symbol_of

SIGNATURE = types.int64(types.int64)
SQUARES = shared(np.arange(1000) ** 2)


def summing(number):
    total = 0
    for member in number:
        total += member
    return total


EXTENSIONS = {
    "for": (summing, 3),
    "len": (lambda number: len(number), 2),
    "in": (lambda number: 2 in number, 1),
    "value": (lambda number: number.value, 6),
    "factorial": (lambda number: math.factorial(number), 720),
}


@pytest.mark.parametrize("name", EXTENSIONS)
def test_a_users_own_jitted_helper_may_use_what_a_strategy_may(name):
    function, expected = EXTENSIONS[name]
    assert numba.njit(SIGNATURE)(function)(6) == expected


def test_only_our_code_reads_a_shared_array_by_its_symbol():
    ours = Routine(lambda: lambda number: SQUARES[number], SIGNATURE, symbol_of(SQUARES))
    theirs = numba.njit(SIGNATURE)(lambda number: SQUARES[number])
    assert ours(12) == theirs(12) == 144
    assert symbol_of(SQUARES) in str(ours.module)
    assert symbol_of(SQUARES) not in theirs.inspect_llvm(SIGNATURE.args)
    assert CPUContext.make_constant_array is BaseContext.make_constant_array
