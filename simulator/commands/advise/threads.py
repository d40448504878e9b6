"""A lazy parallel map on daemon threads.

ThreadPoolExecutor would submit every item at once, and wait at exit for a strategy that loops for ever.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import TypeVar

from simulator.execution.threads import in_background, wait_for

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_AHEAD = 8  # tasks that may be finished early, while a long one holds up the results


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Generator[Result, None, None]:
    """Yield `work(item)` for each item in order, with so many `workers` running at once.

    The calling thread only waits, so Ctrl-C reaches it. Work that has not started by then is dropped.
    """
    slots, stopped = threading.Semaphore(workers), threading.Event()
    pending: deque[Future[Result]] = deque()

    def run_in_slot(item: Item) -> Result:
        with slots:
            if stopped.is_set():
                raise CancelledError
            return work(item)

    try:
        for item in items:
            pending.append(in_background(partial(run_in_slot, item)))
            if len(pending) >= workers + _MOST_AHEAD:
                yield wait_for(pending.popleft())
        while pending:
            yield wait_for(pending.popleft())
    finally:
        stopped.set()
