"""Work shared among threads, whose results come in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from typing import TypeVar

from simulator.execution.threads import POLL_SECONDS, in_background

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 8  # tasks that may be finished early, while a long one holds up the results


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """The calling thread only waits, so it hears Ctrl-C. What has not been started by then never is."""
    places, stopped = threading.Semaphore(workers), threading.Event()
    pending: deque[Future[Result]] = deque()

    def in_turn(item: Item) -> Result:
        with places:
            if stopped.is_set():
                raise CancelledError
            return work(item)

    def oldest() -> Result:
        while not wait([pending[0]], POLL_SECONDS).done:
            pass
        return pending.popleft().result()

    try:
        for item in items:
            pending.append(in_background(partial(in_turn, item)))
            if len(pending) >= workers + _AHEAD:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        stopped.set()
