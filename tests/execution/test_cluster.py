"""Clusters of the tests' own, on the loopback address."""

import os
import pickle
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client

import simulator
from simulator.execution.cluster import DaskTask
from tests.helpers import COMMAND, ROOT, cli, deals_saved, figures, process, start, wait_for, write, write_strategy

pytestmark = pytest.mark.slow


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


class Cluster:
    def __init__(self):
        self.address, self.processes = free_address(), []
        self.scheduler = self.dask("scheduler", "--port", self.address.split(":")[-1])

    def dask(self, *words):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        Path("elsewhere").mkdir(exist_ok=True)
        command = [sys.executable, "-m", "dask", *words, *local]
        self.processes.append(subprocess.Popen(command, cwd="elsewhere", stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_worker(self):
        return self.dask("worker", self.address, "--nthreads", "1", "--no-nanny")

    def client(self):
        client = Client(self.address, timeout=120, set_as_default=False)
        client.wait_for_workers(1)
        return client


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    for each in cluster.processes:
        each.kill()
        each.wait()


def test_a_local_cluster_gives_what_threads_give():
    write("helper.py", "def one():\n    return 1")
    write_strategy("mine.py", "return Lay(lowest(view.legal), helper.one())", "import helper")
    words = [
        "sweep",
        "shiesta",
        "-s",
        "mine.py",
        "-s",
        "saver",
        "--compare",
        "--until-decided",
        "--seed",
        1,
        "--keep-games",
    ]
    done = process(*words, "--scheduler", "local", "--workers", 2, "--out", "cluster")
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    cli(*words, "--out", "threads")
    assert figures(simulator.load("cluster")) == figures(simulator.load("threads"))
    pd.testing.assert_frame_equal(pd.read_parquet("cluster/games"), pd.read_parquet("threads/games"))


def test_a_game_in_one_file_and_its_tree_search_travel_to_the_workers():
    write("hearts.py", (ROOT / "examples/games/hearts.py").read_text(encoding="utf-8"))
    words = ["run", "hearts.py", "-s", "mcts:iterations=20", "-s", "random", "--games", 100, "--seed", 1]
    cli(*words, "--out", "threads")
    done = process(*words, "--scheduler", "local", "--workers", 1, "--out", "cluster")
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    assert figures(simulator.load("cluster")) == figures(simulator.load("threads"))


def test_a_local_cluster_needs_no_guard_and_ends_quietly_on_ctrl_c():
    write(
        "script.py", "import simulator\nprint(simulator.run('shiesta', games=99, scheduler='local', workers=1).games)"
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "99\n"
    words = ["run", "shiesta", "--games", "1e12", "--scheduler", "local", "--workers", "1", "--out", "out"]
    running = subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        wait_for(lambda: deals_saved("out"))
        os.killpg(running.pid, signal.SIGINT)  # as a terminal does
        said = running.communicate(timeout=60)[1]
    finally:
        running.kill()
    assert (running.returncode, said.splitlines()[-2], said.count("\n") < 4) == (130, "Stopped.", True), said


def test_workers_come_and_go_and_a_lost_scheduler_is_resumed(cluster):
    # The strategy dawdles only in the workers' folder, so that the run lasts on the cluster and not after it.
    body = "if os.getcwd().endswith('elsewhere'):\n    time.sleep(0.001)\nreturn lay_cheapest(view)"
    words = ["run", "shiesta", "-s", write_strategy("mine.py", body, "import os, time"), "-s", "saver"]
    words += ["--games", 3000, "--seed", 1, "--no-jit"]
    first = cluster.add_worker()
    cluster.client().close()
    running = start(*words, "--scheduler", cluster.address, "--out", "out", "--json")
    try:
        wait_for(lambda: deals_saved("out"))
        first.kill()
        cluster.add_worker()
        before = deals_saved("out")
        wait_for(lambda: deals_saved("out") > before + 150)
        cluster.scheduler.kill()
        printed, said = running.communicate(timeout=120)
    finally:
        running.kill()
    assert (running.returncode, printed) == (1, "")
    assert "was lost" in said
    assert "Traceback" not in said
    cli(*words, "--out", "whole")
    assert figures(simulator.resume("out")) == figures(simulator.load("whole"))


def test_faults_come_back_and_a_worker_of_another_version_is_refused(cluster):
    cluster.add_worker()
    with cluster.client() as client:
        with pytest.raises(simulator.StrategyFailed, match="illegal move"):
            simulator.run("shiesta", write_strategy("mine.py", "return Lay(1, 1)"), scheduler=cluster.address)
        tunings = (simulator.tune("shiesta", games=500, seed=1, scheduler=each) for each in (cluster.address, None))
        assert figures(next(tunings)) == figures(next(tunings))
        client.run(exec, "import simulator; simulator.__version__ = '0.1'")
    with pytest.raises(simulator.BadInput, match=r"cardsim 0\.1"):
        simulator.run("shiesta", scheduler=cluster.address, out="out")
    assert not Path("out").exists()


def test_a_worker_on_another_python_is_refused_before_any_bytecode_reaches_it(cluster):
    worker = cluster.add_worker()
    with cluster.client() as client:
        client.run(exec, "import sys; sys.version_info = (3, 99, 0, 'final', 0)")
    with pytest.raises(simulator.BadInput, match=r"runs Python 3\.99"):
        simulator.run("shiesta", scheduler=cluster.address, out="out")
    assert (worker.poll(), Path("out").exists()) == (None, False)


def test_a_worker_that_dies_while_warming_up_is_passed_over(cluster):
    def die_at_the_warm_up():
        import os

        from simulator.execution import cluster

        cluster.warm_up_worker = lambda payloads: os._exit(1)

    doomed = cluster.add_worker()
    with cluster.client() as client:
        client.run(die_at_the_warm_up)
        cluster.add_worker()
        client.wait_for_workers(2)
    assert simulator.run("shiesta", games=99, scheduler=cluster.address).games == 99
    assert doomed.wait(60) == 1


def test_waiting_for_a_result_that_died_with_its_worker_can_be_interrupted(cluster):
    worker = cluster.add_worker()
    with cluster.client() as client:
        task = DaskTask(client.submit(pickle.dumps, "played"))
        wait_for(task.future.done)
        worker.kill()
        assert task.result() is None  # so the runner gets to look at its signals
        cluster.add_worker()
        assert wait_for(task.result) == "played"


def test_an_address_where_nothing_listens_is_named(monkeypatch):
    monkeypatch.setattr("simulator.execution.cluster.CONNECT_SECONDS", 0.5)
    with pytest.raises(simulator.BadInput, match="nothing answers"):
        simulator.run("shiesta", scheduler=free_address())


def test_without_dask_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(simulator.BadInput, match=r"pip install .*cluster"):
        simulator.run("shiesta", scheduler="local")
