"""Plain Python in other processes: the same games, faults that are still explained, and no child left behind."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from simulator.execution import pools, runner
from simulator.execution.driver import ROTATING
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.runner import Chunk, play_chunk
from simulator.execution.simulation import Fault
from simulator.games.shiesta import GAME, lay_cheapest, strategy
from simulator.games.specs import read_spec
from simulator.games.table_config import make_config
from simulator.statistics.tally import Tally
from tests.helpers import wait_for, write, write_class_strategy, write_strategy

CHUNK = Chunk(1, 5, keep_rows=True)


class Counting:
    def __init__(self):
        self.turns = 0

    def __call__(self, view):
        self.turns += 1
        return (max(view.legal), 1) if self.turns % 3 else lay_cheapest(view)


def lineup_of(*specs):
    entrants = tuple(read_spec(GAME, spec, Path()) for spec in (*specs, "saver"))
    config = make_config(GAME, len(entrants), None, {})
    return Lineup(GAME, config, entrants, ROTATING, 1, in_python=frozenset(range(len(specs))))


def workers_of(pid):
    return [each for each in psutil.Process(pid).children() if "LokyProcess" in " ".join(each.cmdline())]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def pool(monkeypatch):
    """Only its children count games."""
    monkeypatch.setattr(pools, "SECONDS_ALONE", 0)
    monkeypatch.setattr(runner, "count_games", lambda *_: Tally())
    pool = pools.ProcessPool(2)
    yield pool
    pool.close()
    assert not workers_of(os.getpid())


def from_a_child(pool, lineup):
    return wait_for(lambda: (result := pool.submit_task(lineup, play_chunk, CHUNK).result()).tally["games"] and result)


@pytest.mark.slow
def test_children_play_the_same_games_and_their_faults_and_deaths_are_survived(pool):
    write("helper.py", "import functools\n@functools.cache\ndef dislike(rank):\n    return rank % 5")
    spec = write_strategy("mine.py", "return min(view.legal, key=helper.dislike), 1", "import helper")
    lineup = lineup_of(spec, strategy(Counting))
    expected = play_chunk(lineup, CHUNK).rows[0].outcomes.tolist()
    Path("helper.py").unlink()
    assert from_a_child(pool, lineup).rows[0].outcomes.tolist() == expected

    broken = lineup_of(write_class_strategy("broken.py", "1 / 0"))
    with pytest.raises(Fault) as fault:
        pool.submit_task(broken, play_chunk, CHUNK).result()
    assert "broken.py, line 5" in str(explain_fault(broken, fault.value))

    for child in workers_of(os.getpid()):
        child.kill()
    assert pool.submit_task(lineup, play_chunk, CHUNK).result().rows[0].outcomes.tolist() == expected


def test_what_cannot_be_pickled_stays_in_this_process(pool):
    lock = threading.Lock()
    lineup = lineup_of(strategy(lambda view: lay_cheapest(view) if lock else None))
    assert len(pool.submit_task(lineup, play_chunk, CHUNK).result().rows[0]) == CHUNK.deals
    assert not workers_of(os.getpid())


@pytest.mark.slow
@pytest.mark.parametrize("way", ["ctrl-c", "kill"])
@pytest.mark.parametrize("is_starting", [True, False])
def test_a_script_needs_no_guard_and_leaves_no_child_and_no_noise(way, is_starting):
    script = f"""
        import sys
        from simulator.__main__ import main
        print("began", flush=True)
        sys.argv[1:] = "run shiesta -s {write_class_strategy("mine.py")} --games 1e9 --workers 2 --no-save".split()
        main()
    """
    write("queue.py", "raise SystemExit('a file in the working folder was imported')")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    running = subprocess.Popen([sys.executable, write("bin/script.py", script)], start_new_session=True, **pipes)
    try:
        wait_for(lambda: len(workers_of(running.pid)) == 2)
        wait_for(lambda: is_starting or all(each.num_threads() > 1 for each in workers_of(running.pid)))
        children = psutil.Process(running.pid).children()
        if way == "kill":
            running.kill()
        else:
            os.killpg(running.pid, signal.SIGINT)  # as a terminal does
        printed, said = running.communicate(timeout=120)
    finally:
        running.kill()
    wait_for(lambda: not any(map(is_alive, children)))
    assert printed.count("began") == 1
    if not (way == "kill" and is_starting):  # loky prints a traceback if a child's parent vanishes just then
        assert printed == "began\n"
        assert not [word for word in ("Traceback", "Warning", "imported") if word in said], said
