"""Starting worker processes that stay silent when this one is interrupted."""

import os
import signal
import sys
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any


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
