"""While the engine compiles, a child process puts the other routines in the cache."""

import os

import pytest

from simulator.execution.threads import usable_cores
from tests.helpers import python

pytestmark = [pytest.mark.slow, pytest.mark.skipif(usable_cores() < 2, reason="it needs a second core")]

# It prints how many routines this process compiled, and the children that it has left.
COMPARE = """
import psutil, simulator, sys
from simulator.jit import cache

compiled, load_or_compile = [], cache.load_or_compile
cache.load_or_compile = lambda digest, make: load_or_compile(digest, lambda name: compiled.append(name) or make(name))
{before}
simulator.compare("abroasta", ["hoarder", "lowest"], games=60, quiet=True)
print(len(compiled), psutil.Process().children())
"""


def test_only_the_engine_is_compiled_here():
    done = python(COMPARE.format(before=""), env=os.environ | {"NUMBA_CACHE_DIR": "cache"})
    assert done.stdout == "1 []\n"


def test_all_is_compiled_here_if_no_child_can_start():
    done = python(COMPARE.format(before="sys.executable = 'missing'"), env=os.environ | {"NUMBA_CACHE_DIR": "cache"})
    compiled, children = done.stdout.split()
    assert (int(compiled) > 3, children) == (True, "[]")
