"""The pool of a Dask cluster."""

import contextlib
import functools
import logging
import pickle
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from typing import Any

from simulator.errors import BadInput, CardsimError, ClusterFailed, quoted
from simulator.execution.jobs import Lineup
from simulator.execution.pools import Pool, overriding, spawning_quietly
from simulator.execution.runner import warm_up
from simulator.execution.simulation import Fault
from simulator.execution.threads import POLL_SECONDS, in_background
from simulator.jit.cache import package_digest
from simulator.strategies.pickling import pack, unpack
from simulator.version import __version__

CONNECT_SECONDS = 6
_TASKS_A_SECOND = 100  # far below what a scheduler can take
_RECOUNT_SECONDS = 2
_CLOSING_SECONDS = 30

# This is sent as text: the worker may lack cardsim, and bytecode would crash another version of Python.
_REMOTE_SOURCE = """
import importlib, sys

python, version, digest = ours
if sys.version_info[:2] != python:
    raise ImportError("it runs Python %d.%d, and this is %d.%d. Use the same on all." % (sys.version_info[:2] + python))
theirs = importlib.import_module("simulator").__version__
if theirs != version:
    raise ImportError(f"it has cardsim {theirs}, and this is {version}. Install the same version on all.")
module = importlib.import_module("simulator.execution.cluster")
if module.package_digest() != digest:
    raise ImportError(f"its cardsim {version} has other source code than this one. Install the same on all.")
answer = getattr(module, name)(*arguments)
"""


def require_dask() -> None:
    """Raise BadInput unless Dask is installed."""
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise BadInput('--scheduler needs Dask. In a clone of cardsim, run: pip install ".[cluster]"') from None


class DaskPool(Pool):
    """The workers of the scheduler at `address`, or if that is `local`, `workers` processes on this machine."""

    def __init__(self, address: str, workers: int, notify: Callable[[str], None]) -> None:
        from distributed import Client

        for name in ("distributed", "distributed.client", "tornado", "asyncio"):  # failures are reported in our words
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._address, self._local = address, None
        self._payloads: dict[str, bytes] = {}
        self._slots, self._counted_at = 0, 0.0
        if address == "local":
            try:
                self._local = _start_local_cluster(workers)
            except (OSError, RuntimeError) as error:
                raise ClusterFailed(f"A local cluster cannot be started: {error}") from None
        try:
            self._client = Client(self._local or address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            cause = "nothing answers there" if isinstance(error, OSError) else str(error)
            raise BadInput(
                f"Cannot reach a Dask scheduler at {quoted(address)}: {cause}. "
                "Give an address such as tcp://HOST:8786, or local."
            ) from None
        if not self._client.nthreads():
            notify("The cluster has no workers yet. Waiting for one.")

    def warm_up(self, lineups: Sequence[Lineup]) -> None:
        with self._translating_errors(BadInput):
            payloads = [self._payload(lineup) for lineup in lineups]
            for answer in self._client.run(_remote_call("warm_up_worker", payloads), on_error="return").values():
                if isinstance(answer, Exception) and not isinstance(answer, OSError):  # that is a worker that died
                    raise answer

    @property
    def slots(self) -> int:
        """The workers' threads. Workers come and go, so they are counted again now and then, in the background."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._counted_at = time.monotonic()
            wait([in_background(self._count_slots)], POLL_SECONDS if self._slots else 1)
        return max(1, self._slots)

    def _count_slots(self) -> None:
        with contextlib.suppress(Exception):  # a lost scheduler is reported by `collect`
            self._slots = sum(self._client.nthreads().values())

    @property
    def chunk_seconds(self) -> float:
        return max(0.5, self.slots / _TASKS_A_SECOND)

    def submit_task(self, lineup: Lineup, function: Callable[..., object], *arguments: object) -> Any:
        with self._translating_errors(ClusterFailed):
            call = _remote_call("run_task", self._payload(lineup), pickle.dumps((function, arguments)))
            return DaskTask(self._client.submit(call, key=f"cardsim-{uuid.uuid4()}"))

    def collect(self, task: Any) -> Any:
        with self._translating_errors(ClusterFailed):
            if self._client.status != "running":
                raise ConnectionError
            return task.result()

    def _payload(self, lineup: Lineup) -> bytes:
        """Return the line-up pickled with its strategies' code, so that workers need no files."""
        if lineup.token not in self._payloads:
            self._payloads = {lineup.token: pack(lineup, type(lineup.game).__module__)}
        return self._payloads[lineup.token]

    @contextlib.contextmanager
    def _translating_errors(self, if_unusable: type[CardsimError]) -> Iterator[None]:
        try:
            yield
        except (Fault, CardsimError):
            raise
        except ImportError as error:
            raise if_unusable(f"A worker of the cluster cannot be used: {error}") from None
        except Exception as error:
            if self._client.status != "running" or isinstance(error, OSError) or "scheduler" in str(error):
                raise ClusterFailed(f"The scheduler at {self._address} was lost.") from None
            raise ClusterFailed(f"The cluster failed: {type(error).__name__}: {error}") from None

    def close(self) -> None:
        def close_both() -> None:
            with contextlib.suppress(Exception):
                self._client.close()
                if self._local:
                    self._local.close()

        # A lost scheduler or Ctrl-C must not hold up the exit. But Dask complains of a cluster left half closed.
        has_time = self._local and not isinstance(sys.exception(), KeyboardInterrupt)
        wait([in_background(close_both)], _CLOSING_SECONDS if has_time else 1)


class DaskTask:
    """A Dask future whose result can be polled."""

    def __init__(self, future: Any) -> None:
        self.future = future
        self._fetching: Future[bytes] | None = None

    def result(self) -> Any:
        """Return the result, or None for now. Even a finished task can be late, if its worker has died since."""
        self._fetching = self._fetching or in_background(self.future.result)
        return pickle.loads(self._fetching.result()) if wait([self._fetching], POLL_SECONDS).done else None

    def cancel(self) -> None:
        """Let the scheduler forget the task."""
        self.future.release()


def _start_local_cluster(workers: int) -> Any:
    from distributed import LocalCluster

    # Workers are sent all the code that they need, so they must not run the caller's script again to find it.
    with spawning_quietly(), overriding(vars(sys.modules["__main__"]), __file__=None, __spec__=None):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )


def _remote_call(name: str, *arguments: Any) -> Callable[[], Any]:
    """Return a call of this module's function `name`, which first checks that the worker can be used."""
    scope = {"ours": (sys.version_info[:2], __version__, package_digest()), "name": name, "arguments": arguments}
    return functools.partial(eval, "exec(source, scope) or scope['answer']", {"source": _REMOTE_SOURCE, "scope": scope})


_unpacked = functools.lru_cache(maxsize=8)(unpack)


def warm_up_worker(payloads: Sequence[bytes]) -> None:
    """On a worker, compile what these pickled line-ups need."""
    for payload in payloads:
        warm_up(_unpacked(payload))


def run_task(payload: bytes, call: bytes) -> bytes:
    """On a worker, call a pickled function on a pickled line-up, and return the pickled result."""
    function, arguments = pickle.loads(call)
    return pickle.dumps(function(_unpacked(payload), *arguments))
