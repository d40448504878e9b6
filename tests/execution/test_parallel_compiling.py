"""While the engine compiles, a child process puts the other routines in the cache."""

import os
import subprocess
import sys

import pytest

from simulator.execution.threads import usable_cores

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


def cold_start(before=""):
    command, environment = (
        [sys.executable, "-c", COMPARE.format(before=before)],
        os.environ | {"NUMBA_CACHE_DIR": "new"},
    )
    return subprocess.check_output(command, text=True, env=environment).split()


def test_only_the_engine_is_compiled_here():
    assert cold_start() == ["1", "[]"]


def test_all_is_compiled_here_if_no_child_can_start():
    compiled, children = cold_start(before="sys.executable = 'missing'")
    assert (int(compiled) > 3, children) == (True, "[]")
