"""Whether Numba is compiling for cardsim. Its registries serve the whole process, so our extensions ask this."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

is_compiling: ContextVar[bool] = ContextVar("is_compiling", default=False)


@contextlib.contextmanager
def compiling() -> Iterator[None]:
    """Turn on, for this thread, the extensions that give Numba's own types a further meaning."""
    token = is_compiling.set(True)
    try:
        yield
    finally:
        is_compiling.reset(token)


def scoped(choose: Callable[..., Any]) -> Callable[..., Any]:
    """Return the function of an overload, changed so that it offers nothing unless cardsim is compiling."""
    return functools.wraps(choose)(lambda *types: choose(*types) if is_compiling.get() else None)
