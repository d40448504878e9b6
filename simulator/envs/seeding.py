"""The seed that an environment keeps from one `reset` to the next."""

import os
from typing import Any


class EnvironmentSeed:
    """An environment's seed, which passes to its copies only if the user gave it.

    Learners make their parallel environments by copying, pickling or forking one, and those must not deal alike.
    """

    def __init__(self, seed: int | None = None, *, was_drawn: bool = False) -> None:
        self._seed = seed
        self._drawn_in = os.getpid() if was_drawn else None

    @property
    def value(self) -> int | None:
        """The seed to go on dealing from, or None if a new one is to be drawn."""
        return self._seed if self._drawn_in in (None, os.getpid()) else None

    def __reduce__(self) -> tuple[Any, ...]:
        return EnvironmentSeed, (self._seed if self._drawn_in is None else None,)
