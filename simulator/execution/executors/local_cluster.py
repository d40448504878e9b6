"""A Dask cluster on this machine."""

import contextlib
import logging
import os
import signal
import sys
from collections.abc import Iterator
from multiprocessing import resource_tracker
from typing import Any


def start_local_cluster(workers: int) -> Any:
    """Call it on a thread of its own."""
    from distributed import LocalCluster

    if os.name == "posix":
        # An interrupted run exits at once. The tracker then tidies up after it, and need not say so.
        with _changed(sys, warnoptions=[*sys.warnoptions, "ignore:resource_tracker"]):
            resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # workers inherit this, and leave Ctrl-C to us
    # Workers are sent all the code that they need, so they must not run the caller's script again to find it.
    with _changed(sys.modules["__main__"], __file__=None, __spec__=None):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )


@contextlib.contextmanager
def _changed(owner: object, **attributes: object) -> Iterator[None]:
    earlier = {name: vars(owner)[name] for name in attributes if name in vars(owner)}
    vars(owner).update({name: attributes[name] for name in earlier})
    try:
        yield
    finally:
        vars(owner).update(earlier)
