import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # every core already has a test to run
gc.set_threshold(50_000)  # as in the command: compiling makes many objects and little garbage

# Hypothesis draws from the constants of whatever modules are loaded, so examples would depend on the order of tests.
providers._get_local_constants = lambda: providers._local_constants
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def interrupt_after(monkeypatch):
    """Ctrl-C comes after so many chunks, and a checkpoint after every chunk."""
    from simulator.execution import runner

    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 0)
    take, left = runner.Runner._take, [0]

    def counting_take(*arguments):
        take(*arguments)
        left[0] -= 1
        if left[0] == 0:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(runner.Runner, "_take", counting_take)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda chunks: left.__setitem__(0, chunks)
    signal.signal(signal.SIGINT, earlier)


@pytest.fixture
def little_work(monkeypatch):
    """Advice and reviews make a fiftieth of their usual guesses."""
    from simulator.commands.advise import ranking as advising
    from simulator.commands.review import reviewer as reviewing

    monkeypatch.setattr(reviewing, "SECOND", reviewing.SECOND // 50)
    monkeypatch.setattr(advising, "_WORK", advising._WORK / 50)
