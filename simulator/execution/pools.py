"""Where chunks are played: the interface, and the threads of this process."""

import contextvars
import os
import queue
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from simulator.errors import CardsimError
from simulator.execution.chunks import Chunk, play_chunk
from simulator.execution.jobs import Lineup

Result = TypeVar("Result")

POLL_SECONDS = 0.05


class Pool(ABC):
    """Workers. A ticket stands for a task that was submitted, and has a `cancel` method."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many chunks can be played at once."""

    @property
    @abstractmethod
    def chunk_seconds(self) -> float:
        """How long a chunk should take."""

    def submit(self, lineup: Lineup, chunk: Chunk) -> Any:
        return self.submit_task(lineup, play_chunk, chunk)

    @abstractmethod
    def submit_task(self, lineup: Lineup, task: Callable[..., object], *arguments: object) -> Any:
        """Have a worker call `task(lineup, *arguments)`, a function of this package that never gives None."""

    @abstractmethod
    def collect(self, ticket: Any) -> Any:
        """The task's result, or None if it does not come within a moment."""

    @abstractmethod
    def close(self) -> None: ...

    def warm_up(self, lineups: Sequence[Lineup]) -> None:  # noqa: B027 - threads share this process's code
        """Have the workers compile what they will need, so that it is not timed as play."""


class Threads(Pool):
    """Daemon threads. The standard executor would wait at exit for a strategy that loops for ever.

    If the system allows fewer than were asked for, those play: the result is the same.
    """

    def __init__(self, workers: int) -> None:
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        self._workers = 0
        while self._workers < workers and _start_thread(self._work):
            self._workers += 1
        if not self._workers:
            raise CardsimError("The system refuses to start a thread. Raise its limit on processes or on memory.")

    def _work(self) -> None:
        while task := self._tasks.get():
            _fulfil(*task)

    @property
    def slots(self) -> int:
        return self._workers

    @property
    def chunk_seconds(self) -> float:
        return 0.05

    def submit_task(self, lineup: Lineup, task: Callable[..., object], *arguments: object) -> Future[Any]:
        future: Future[Any] = Future()
        self._tasks.put((future, lambda: task(lineup, *arguments)))
        return future

    def collect(self, ticket: Future[Any]) -> Any:
        return ticket.result() if wait([ticket], POLL_SECONDS).done else None

    def close(self) -> None:
        for _ in range(self._workers):
            self._tasks.put(None)


def _start_thread(work: Callable[[], None]) -> bool:
    """The thread inherits this one's context, and its debugger. Gives whether the system allowed it."""
    context, debugger = contextvars.copy_context(), sys.gettrace()

    def run() -> None:
        if debugger:
            sys.settrace(debugger)
        context.run(work)

    try:
        threading.Thread(target=run, daemon=True).start()
    except RuntimeError:
        return False
    return True


def _fulfil(future: Future[Result], work: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Start the work on another thread, or do it now if the system allows none."""
    future: Future[Result] = Future()
    if not _start_thread(lambda: _fulfil(future, work)):
        _fulfil(future, work)
    return future


def interruptibly(work: Callable[[], Result]) -> Result:
    """Do the work on another thread, so that this one hears Ctrl-C even while machine code runs."""
    future = in_background(work)
    while not wait([future], POLL_SECONDS).done:
        pass
    return future.result()


def usable_cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
