"""Background threads and deferred signals, with which Ctrl-C is heard promptly and loses no work."""

import contextvars
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

Result = TypeVar("Result")

POLL_SECONDS = 0.05


def usable_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_thread(work: Callable[[], None]) -> bool:
    """Start a daemon thread with this one's context and debugger. Return whether the system allowed it."""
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


def complete(future: Future[Result], work: Callable[[], Result]) -> None:
    """Do the work, unless the future was cancelled, and put its result or its exception in the future."""
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Start the work on another thread, or do it now if the system allows none."""
    future: Future[Result] = Future()
    if not start_thread(lambda: complete(future, work)):
        complete(future, work)
    return future


def interruptibly(work: Callable[[], Result]) -> Result:
    """Return the result of work done on another thread, so that this one hears Ctrl-C while machine code runs."""
    return wait_for(in_background(work))


def wait_for(future: Future[Result]) -> Result:
    """Return the future's result, waiting in short steps so that Ctrl-C is heard."""
    while not wait([future], POLL_SECONDS).done:
        pass
    return future.result()


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Collect SIGINT and SIGTERM in the yielded list, and raise the first of them on leaving."""
    caught: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield caught
        return
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    handlers = {number: handler for number, handler in handlers.items() if handler not in (signal.SIG_IGN, None)}
    for number in handlers:
        signal.signal(number, lambda received, frame: caught.append(received))
    try:
        yield caught
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
    if caught:  # a handler of the caller's let it pass, but play has stopped all the same
        raise KeyboardInterrupt
