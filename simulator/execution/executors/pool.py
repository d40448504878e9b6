"""The interface of every place where games can be played, and the pool of threads."""

import queue
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, Protocol

from simulator.errors import CardsimError
from simulator.execution.jobs import Lineup
from simulator.execution.threads import POLL_SECONDS, complete, start_thread


class Task(Protocol):
    """A call that was submitted to a pool."""

    def cancel(self) -> object:
        """Say that the result is not needed."""


class Pool(ABC):
    """Workers that run tasks. Another kind of hardware needs a subclass, and a branch in `Executor`."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """The number of tasks that can run at once."""

    @property
    @abstractmethod
    def chunk_seconds(self) -> float:
        """The time that a chunk should take, to outweigh the cost of submitting it."""

    @abstractmethod
    def submit_task(self, lineup: Lineup, function: Callable[..., object], *arguments: object) -> Task:
        """Have a worker call `function(lineup, *arguments)`, which is part of cardsim and never returns None."""

    @abstractmethod
    def collect(self, task: Any) -> Any:
        """Return a task's result, or None if it does not come within POLL_SECONDS."""

    @abstractmethod
    def close(self) -> None:
        """Dismiss the workers, without waiting for their tasks."""

    def warm_up(self, lineups: Sequence[Lineup]) -> None:  # noqa: B027 - threads share this process's code
        """Have the workers compile what these line-ups need, so that it is not timed as play."""


class ThreadPool(Pool):
    """A pool of daemon threads, or of fewer than `workers` if the system allows no more.

    ThreadPoolExecutor does not serve, since at exit it waits even for a strategy that loops for ever.
    """

    def __init__(self, workers: int) -> None:
        self._queue: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        self._workers = 0
        while self._workers < workers and start_thread(self._work):
            self._workers += 1
        if not self._workers:
            raise CardsimError("The system refuses to start a thread. Raise its limit on processes or on memory.")

    def _work(self) -> None:
        while item := self._queue.get():
            complete(*item)

    @property
    def slots(self) -> int:
        return self._workers

    @property
    def chunk_seconds(self) -> float:
        return 0.05

    def submit_task(self, lineup: Lineup, function: Callable[..., object], *arguments: object) -> Future[Any]:
        future: Future[Any] = Future()
        self._queue.put((future, partial(function, lineup, *arguments)))
        return future

    def collect(self, task: Future[Any]) -> Any:
        return task.result() if wait([task], POLL_SECONDS).done else None

    def close(self) -> None:
        for _ in range(self._workers):
            self._queue.put(None)
