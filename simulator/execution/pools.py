"""Pools of workers: their interface, threads for compiled games, and processes for long jobs of plain Python."""

import os
import queue
import signal
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from simulator.errors import CardsimError
from simulator.execution.jobs import Lineup
from simulator.execution.threads import POLL_SECONDS, complete, in_background, start_thread
from simulator.strategies.capture import Capture, captures_of, own_functions_of
from simulator.strategies.inspection import has_side_effects
from simulator.strategies.pickling import pack, unpack
from simulator.strategies.strategy import Strategy

SECONDS_ALONE = 0.5  # a process takes about a second to start, so a short job does without

# A child has one core, so NumPy is to start no threads. Compiling grows it by more than loky would take for a leak.
_CHILD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}

_lineup_in_child: dict[str, Lineup] = {}  # the latest that this process was sent, by token


class Pool(ABC):
    """Workers that run tasks. Other hardware needs a subclass, and a branch in `Executor`."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """The number of tasks that can run at once."""

    @property
    def chunk_seconds(self) -> float:
        """The time that a chunk should take, to outweigh the cost of submitting it."""
        return 0.1

    @abstractmethod
    def submit_task(self, lineup: Lineup, function: Callable[..., object], *arguments: object) -> Any:
        """Have a worker call `function(lineup, *arguments)`, and return a task that has a method `cancel`.

        The function must be part of cardsim, and never return None.
        """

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

    def submit_task(self, lineup: Lineup, function: Callable[..., object], *arguments: object) -> Future[Any]:
        future: Future[Any] = Future()
        self._queue.put((future, partial(function, lineup, *arguments)))
        return future

    def collect(self, task: Future[Any]) -> Any:
        return task.result() if wait([task], POLL_SECONDS).done else None

    def close(self) -> None:
        for _ in range(self._workers):
            self._queue.put(None)


class ProcessPool(ThreadPool):
    """A pool of threads that hand plain Python on to as many processes, since they would share one interpreter.

    Plain Python stays on one thread of this process until the children are ready. So does a strategy that prints,
    records things in its globals, cannot be pickled or is being debugged.
    """

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._python_thread: ThreadPool | None = None
        self._python_seconds = 0.0
        self._children: Any = None
        self._first_answer: Future[object] | None = None
        self._is_closed = False
        self._first_digests: dict[Strategy, object] = {}
        self._is_pure: dict[Strategy, bool] = {}
        self._payload: tuple[str, bytes | None] = "", None  # the latest line-up's token, and its pickle

    def submit_task(self, lineup: Lineup, function: Callable[..., object], *arguments: object) -> Future[Any]:
        if not lineup.runs_python:
            return super().submit_task(lineup, function, *arguments)
        if self.slots > 1 and (payload := self._payload_for(lineup)) and self._children_are_ready():
            return super().submit_task(lineup, self._call_child, payload, function, *arguments)
        self._python_thread = self._python_thread or ThreadPool(1)
        return self._python_thread.submit_task(lineup, self._call_here, function, *arguments)

    def _call_here(self, lineup: Lineup, function: Callable[..., object], *arguments: object) -> object:
        started = time.perf_counter()
        result = function(lineup, *arguments)
        self._python_seconds += time.perf_counter() - started
        return result

    def _call_child(
        self, lineup: Lineup, payload: bytes, function: Callable[..., object], *arguments: object
    ) -> object:
        """Return the result from a child. A call that fails there is repeated here, where its failure can be shown."""
        with suppress(Exception):
            for sent in (None, payload):  # a payload can be large, so only a child that lacks it is sent it
                result = self._children.submit(_call_in_child, lineup.token, sent, function, *arguments).result()
                if result is not None:
                    return result
        return None if self._is_closed else function(lineup, *arguments)

    def _payload_for(self, lineup: Lineup) -> bytes | None:
        """Return the line-up pickled for the children, or None if it is to be played in this process."""
        strategies = {lineup.entrants[place].strategy for place in lineup.in_python}
        for strategy in strategies - self._first_digests.keys():
            self._first_digests[strategy] = _digest(strategy)
        if self._python_seconds < SECONDS_ALONE or sys.gettrace():
            return None
        for strategy in strategies - self._is_pure.keys():
            is_unchanged = _digest(strategy) == self._first_digests[strategy]
            self._is_pure[strategy] = is_unchanged and not has_side_effects(own_functions_of(strategy))
        if self._payload[0] != lineup.token:
            self._payload = lineup.token, None
            if all(self._is_pure[strategy] for strategy in strategies) and _has_pure_rules(lineup):
                with suppress(Exception):  # pickling can raise anything
                    self._payload = lineup.token, pack(lineup, type(lineup.game).__module__)
        return self._payload[1]

    def _children_are_ready(self) -> bool:
        """Return whether a child has answered yet. The first call starts them."""
        if self._first_answer is None:
            import loky  # whose children, unlike those of concurrent.futures, do not run the user's script again

            self._first_answer = Future()  # which is never done, if the system allows no processes
            environment = _CHILD_ENVIRONMENT | dict(os.environ)
            with suppress(Exception), spawning_quietly():
                self._children = loky.ProcessPoolExecutor(
                    self.slots, initializer=_start_child, initargs=(os.getpid(),), env=environment
                )
                self._first_answer = self._children.submit(os.getpid)
        return self._first_answer.done() and not self._first_answer.exception()

    def close(self) -> None:
        self._is_closed = True
        super().close()
        if self._python_thread:
            self._python_thread.close()
        if self._children:
            self._children.shutdown(kill_workers=True)


def _has_pure_rules(lineup: Lineup) -> bool:
    hooks = lineup.config.custom.functions_at() if lineup.config.custom else []
    return not any(has_side_effects(Capture(function).own_functions) for function in hooks)


def _digest(strategy: Strategy) -> object:
    try:
        return [capture.code_digest for capture in captures_of(strategy)]
    except Exception:  # it is changing its globals at this moment
        return object()


def _start_child(parent_pid: int) -> None:
    """Silence this process, and make it end with its parent, which loky does not do if the parent is killed."""
    import psutil

    def exit_with_parent() -> None:
        while (parent := psutil.Process().parent()) and parent.pid == parent_pid:
            time.sleep(1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        os.dup2(nowhere, descriptor)
    in_background(exit_with_parent)


def _call_in_child(token: str, payload: bytes | None, function: Callable[..., object], *arguments: object) -> object:
    """Return the function's result for the line-up with this token, or None if that has not been sent here."""
    if payload and token not in _lineup_in_child:
        _lineup_in_child.clear()
        _lineup_in_child[token] = unpack(payload)
    return function(_lineup_in_child[token], *arguments) if token in _lineup_in_child else None


@contextmanager
def spawning_quietly() -> Iterator[None]:
    """Make the processes that this thread starts meanwhile leave Ctrl-C to it, and print nothing at its exit."""
    from multiprocessing import resource_tracker

    # An interrupted run exits at once. The resource tracker then frees its semaphores, and need not say so.
    silent = overriding(vars(sys), warnoptions=[*sys.warnoptions, "ignore:resource_tracker"])
    with silent, overriding(os.environ, PYTHONSAFEPATH="1"):  # a user's random.py must not shadow Python's
        if os.name != "posix":
            yield
            return
        resource_tracker.ensure_running()  # first, since it unblocks SIGINT
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # which children inherit
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def overriding(mapping: MutableMapping[str, Any], **values: object) -> Iterator[None]:
    """Set these keys for a while. `mock.patch.dict` would empty the mapping under other threads when it ends."""
    earlier = {key: mapping[key] for key in values if key in mapping}
    mapping.update(values)
    try:
        yield
    finally:
        for key in values.keys() - earlier.keys():
            del mapping[key]
        mapping.update(earlier)
