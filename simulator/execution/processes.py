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
from typing import Any

from simulator.execution.chunks import Chunk, Played, play_chunk
from simulator.execution.jobs import Lineup
from simulator.execution.pools import Threads, in_background
from simulator.usercode.capture import captures_of
from simulator.usercode.inspection import reaches_outside
from simulator.usercode.shipping import pack, unpack

SECONDS_ALONE = 0.5  # a process takes about a second to start, so a short job does without

_Task = tuple[Future[Played], Lineup, Chunk, bytes | None]
_START = "import sys, pickle; sys.path = pickle.load(sys.stdin.buffer); from {} import serve; serve()"


class ThreadsAndProcesses(Threads):
    """Compiled games are played on threads. Plain Python is played on one more, and in `workers` - 1 processes.

    A strategy that prints, or records things in its globals, stays on that one thread, where its user can see it.
    """

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._here = Threads(1)
        self._travelling: queue.SimpleQueue[_Task | None] = queue.SimpleQueue()
        self._children: list[_Child] = []
        self._seconds_played = 0.0
        self._digests: dict[Any, object] = {}  # by strategy, before it played
        self._travels: dict[Any, bool] = {}
        self._parcel: tuple[str, bytes | None] = "", None

    def submit(self, lineup: Lineup, chunk: Chunk) -> Future[Played]:
        if not lineup.in_python:
            return super().submit(lineup, chunk)
        parcel = self._parcel_for(lineup) if self.slots > 1 else None
        if parcel is None:
            future = self._here.submit(lineup, chunk)
            future.add_done_callback(self._note_time)
            return future
        if not self._children:
            self._children = [_Child() for _ in range(self.slots - 1)]
            in_background(lambda: self._serve(lambda lineup, chunk, parcel: play_chunk(lineup, chunk)))
            for child in self._children:
                in_background(lambda child=child: child.start() and self._serve(child.play))  # type: ignore[misc]
        future = Future()
        self._travelling.put((future, lineup, chunk, parcel))
        return future

    def _note_time(self, future: Future[Played]) -> None:
        if not future.cancelled() and not future.exception():
            self._seconds_played += future.result().seconds

    def _parcel_for(self, lineup: Lineup) -> bytes | None:
        strategies = {lineup.entrants[place].strategy for place in lineup.in_python}
        for strategy in strategies - self._digests.keys():
            self._digests[strategy] = _digest(strategy)
        if self._seconds_played < SECONDS_ALONE or sys.gettrace():
            return None
        for strategy in strategies - self._travels.keys():
            self._travels[strategy] = not reaches_outside(strategy) and _digest(strategy) == self._digests[strategy]
        if self._parcel[0] != lineup.token:
            self._parcel = lineup.token, None
            if all(self._travels[strategy] for strategy in strategies):
                with contextlib.suppress(Exception):  # what cannot be pickled stays here
                    self._parcel = lineup.token, pack(lineup, type(lineup.game).__module__)
        return self._parcel[1]

    def _serve(self, play: Callable[[Lineup, Chunk, Any], Played | None]) -> None:
        while task := self._travelling.get():
            future, lineup, chunk, parcel = task
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(play(lineup, chunk, parcel) or play_chunk(lineup, chunk))
                except BaseException as error:
                    future.set_exception(error)

    def close(self) -> None:
        super().close()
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
    """A process that plays chunks. Whatever goes wrong there, the chunk is played here instead, and shows it here."""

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

    def play(self, lineup: Lineup, chunk: Chunk, parcel: bytes) -> Played | None:
        is_known, self._parcel = parcel is self._parcel, parcel
        return self._ask((None if is_known else parcel, chunk))

    def _ask(self, question: object) -> Any:
        try:
            pickle.dump(question, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except Exception:
            return None

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            for pipe in (self._process.stdin, self._process.stdout):
                with contextlib.suppress(OSError):
                    pipe.close()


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
        pickle.dump(answer, answers)
        answers.flush()
        parcel, chunk = pickle.load(questions)
        try:
            if parcel:
                lineup = None
                lineup = unpack(parcel)
            answer = play_chunk(lineup, chunk)
        except Exception:
            answer = None
