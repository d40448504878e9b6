"""Plain Python on every core. Threads would share one interpreter, so long jobs of it get processes."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import IO, Any

from simulator.execution.executors.pool import ThreadPool
from simulator.execution.jobs import Lineup
from simulator.execution.threads import in_background
from simulator.strategies.capture import captures_of
from simulator.strategies.inspection import has_side_effects
from simulator.strategies.pickling import pack, unpack

SECONDS_ALONE = 0.5  # a process takes about a second to start, so a short job does without

_START = "import sys, pickle; sys.path = pickle.loads(pickle.load(sys.stdin.buffer)); from {} import serve; serve()"


@dataclass(frozen=True)
class _Errand:
    future: Future[Any]
    lineup: Lineup
    parcel: bytes  # the line-up, packed
    task: Callable[..., object]
    arguments: tuple[object, ...]


class ProcessPool(ThreadPool):
    """Compiled games are played on threads. Plain Python is played on one more, and in `workers` - 1 processes.

    A strategy that prints, or records things in its globals, stays on that one thread, where its user can see it.
    """

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._here: ThreadPool | None = None
        self._travelling: queue.SimpleQueue[_Errand | None] = queue.SimpleQueue()
        self._children: list[_Child] = []
        self._seconds_played = 0.0
        self._digests: dict[Any, object] = {}  # by strategy, before it played
        self._travels: dict[Any, bool] = {}
        self._parcel: tuple[str, bytes | None] = "", None

    def submit_task(self, lineup: Lineup, task: Callable[..., object], *arguments: object) -> Future[Any]:
        if not lineup.in_python:
            return super().submit_task(lineup, task, *arguments)
        parcel = self._parcel_for(lineup) if self.slots > 1 else None
        if parcel is None:
            self._here = self._here or ThreadPool(1)
            return self._here.submit_task(lineup, self._timed, task, *arguments)
        if not self._children:
            self._children = [_Child() for _ in range(self.slots - 1)]
            servers = ThreadPool(self.slots)
            for child in [None, *self._children]:
                servers.submit_task(lineup, self._serve, child)
            servers.close()
        errand = _Errand(Future(), lineup, parcel, task, arguments)
        self._travelling.put(errand)
        return errand.future

    def _timed(self, lineup: Lineup, task: Callable[..., object], *arguments: object) -> object:
        started = time.perf_counter()
        result = task(lineup, *arguments)
        self._seconds_played += time.perf_counter() - started
        return result

    def _parcel_for(self, lineup: Lineup) -> bytes | None:
        strategies = {lineup.entrants[place].strategy for place in lineup.in_python}
        for strategy in strategies - self._digests.keys():
            self._digests[strategy] = _digest(strategy)
        if self._seconds_played < SECONDS_ALONE or sys.gettrace():
            return None
        for strategy in strategies - self._travels.keys():
            self._travels[strategy] = not has_side_effects(strategy) and _digest(strategy) == self._digests[strategy]
        if self._parcel[0] != lineup.token:
            self._parcel = lineup.token, None
            if all(self._travels[strategy] for strategy in strategies):
                with contextlib.suppress(Exception):  # what cannot be pickled stays here
                    self._parcel = lineup.token, pack(lineup, type(lineup.game).__module__)
        return self._parcel[1]

    def _serve(self, _: Lineup, child: "_Child | None") -> None:
        if child and not child.start():
            return
        while errand := self._travelling.get():
            if errand.future.set_running_or_notify_cancel():
                try:
                    result = child.run(errand) if child else None
                    if result is None:
                        result = errand.task(errand.lineup, *errand.arguments)
                    errand.future.set_result(result)
                except BaseException as error:
                    errand.future.set_exception(error)

    def close(self) -> None:
        super().close()
        if self._here:
            self._here.close()
        for _ in range(len(self._children) + 1):
            self._travelling.put(None)
        for child in self._children:
            child.stop()


def _digest(strategy: Any) -> object:
    try:
        return [capture.code_digest for capture in captures_of(strategy)]
    except Exception:  # it is changing its globals at this moment
        return object()


class _Child:
    """A process that runs tasks. One that goes wrong there is run again here, where its failure can be shown."""

    def __init__(self) -> None:
        self._process: Any = None
        self._parcel: bytes | None = None
        with contextlib.suppress(OSError):
            # One core each, so NumPy is to start no threads of its own.
            environment = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", **os.environ}
            command = [sys.executable, "-P", "-c", _START.format(__name__)]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, start_new_session=True
            )

    def start(self) -> bool:
        """Wait until it is ready. Gives whether it is."""
        return bool(self._ask(sys.path))

    def run(self, errand: _Errand) -> object:
        is_known, self._parcel = errand.parcel is self._parcel, errand.parcel
        return self._ask((None if is_known else errand.parcel, errand.task, errand.arguments))

    def _ask(self, question: object) -> Any:
        try:
            _send(question, self._process.stdin)
            return _receive(self._process.stdout)
        except Exception:
            return None

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            for pipe in (self._process.stdin, self._process.stdout):
                with contextlib.suppress(OSError):
                    pipe.close()


def _send(message: object, pipe: IO[bytes]) -> None:
    """It is pickled twice, so that one which cannot be written or read leaves no half of itself in the pipe."""
    pickle.dump(pickle.dumps(message), pipe)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return pickle.loads(pickle.load(pipe))


def serve() -> None:
    """The life of a child process."""
    questions, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    parent = os.getppid()

    def die_with_parent() -> None:  # even if a strategy loops for ever
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(0)

    in_background(die_with_parent)
    answer: object = True
    lineup: Any = None
    while True:
        _send(answer, answers)
        parcel, task, arguments = _receive(questions)
        try:
            if parcel:
                lineup = None
                lineup = unpack(parcel)
            answer = task(lineup, *arguments)
        except Exception:
            answer = None
