import gc
import importlib
import os
import pkgutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # every core already has a test to run
gc.set_threshold(50_000)  # as in the command: compiling makes many objects and little garbage

settings.register_profile(
    "full", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("quick", settings.get_profile("full"), max_examples=20)
settings.load_profile("full")


@pytest.fixture(scope="session")
def all_modules_imported():
    """Import every module of the clone that some test imports."""
    import simulator

    names = [module.name for module in pkgutil.walk_packages(simulator.__path__, "simulator.")]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[1] / "examples/crazy-eights")
        scripts = (f"scripts.{name}" for name in ("balance_accuracy", "effect_coverage", "interval_coverage"))
        for name in [*names, "crazy_eights", *scripts]:
            importlib.import_module(name)


@pytest.fixture(autouse=True)
def same_examples_in_any_order(request, monkeypatch, tmp_path_factory):
    """Show every property test the same modules, since Hypothesis also draws from the constants of those loaded."""
    if is_hypothesis_test(request.function):
        request.getfixturevalue("all_modules_imported")
        written_by_tests = str(tmp_path_factory.getbasetemp())
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__file__", "")).startswith(written_by_tests):
                monkeypatch.delitem(sys.modules, name)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def interrupt_after(monkeypatch):
    """Ctrl-C comes after so many chunks, and a checkpoint after every chunk."""
    from simulator.execution import runner
    from simulator.execution.jobs import JobProgress

    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 0)
    add, left = JobProgress.add, [0]

    def counting_add(*arguments):
        add(*arguments)
        left[0] -= 1
        if left[0] == 0:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(JobProgress, "add", counting_add)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda chunks: left.__setitem__(0, chunks)
    signal.signal(signal.SIGINT, earlier)


@pytest.fixture
def little_work(monkeypatch):
    """Advice and reviews play a fiftieth of their usual rollouts."""
    from simulator.commands.advise.evaluator import Evaluator

    monkeypatch.setattr(Evaluator, "budget", Evaluator.budget / 50)
