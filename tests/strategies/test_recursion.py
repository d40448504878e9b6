"""Runaway recursion in compiled code is a fault on every thread, and never ends the process."""

import subprocess
import sys

import pytest

from tests.helpers import write, write_strategy

ASKING = """
    from concurrent.futures import ThreadPoolExecutor

    import simulator

    def ask(depth):
        state = simulator.new_game("shiesta", players=3, seed=1)
        while state.decision != "lay":
            state.apply(state.ask("saver"))
        try:
            return state.ask(f"deep.py:depth={depth}") == state.ask("lowest")
        except simulator.StrategyFailed as failure:
            return "RecursionError" in str(failure) and "fault"

    print(ask(-1), ask(200), *ThreadPoolExecutor(1).map(ask, [-1, 200]))
"""


@pytest.mark.slow
def test_it_is_a_fault_on_the_main_thread_and_on_others():
    dive = "def dive(left, a): return 0 if left == 0 else (dive(left - 1, a) * 3 + a) % 1000"
    body = "view.memory[0] = dive(depth, view.seat)\nreturn lay_cheapest(view)"
    write_strategy("deep.py", body, dive, parameters=", depth=0")
    done = subprocess.run([sys.executable, write("ask.py", ASKING)], capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout.split()) == (0, ["fault", "True"] * 2), done.stderr
