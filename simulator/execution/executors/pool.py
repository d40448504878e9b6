"""Where chunks are played: the interface, and the threads of this process."""

import queue
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any

from simulator.errors import CardsimError
from simulator.execution.chunks import Chunk, play_chunk
from simulator.execution.jobs import Lineup
from simulator.execution.threads import POLL_SECONDS, _fulfil, _start_thread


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


class ThreadPool(Pool):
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
