"""Counts of what happened. They are integers, so adding them in any order is exact."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np


class Tally:
    """Sparse arrays of counts, by name. A key is a tuple of integers, such as (entrant, score)."""

    def __init__(self) -> None:
        self._arrays: defaultdict[str, Counter[tuple[int, ...]]] = defaultdict(Counter)

    def __getitem__(self, name: str) -> Counter[tuple[int, ...]]:
        return self._arrays[name]

    def add(self, other: "Tally") -> None:
        """Add all the counts of another tally."""
        for name, counts in other._arrays.items():
            self[name].update(counts)

    def add_array(self, name: str, counts: np.ndarray, last_axis_from: int = 0) -> None:
        """Add a dense array to the counts called `name`. The keys of its last axis start at `last_axis_from`."""
        cells = np.nonzero(counts)
        keys = zip(*(axis.tolist() for axis in (*cells[:-1], cells[-1] + last_axis_from)), strict=True)
        self[name].update(dict(zip(keys, counts[cells].tolist(), strict=True)))

    def rows_of(self, name: str) -> defaultdict[int, dict[int, int]]:
        """Return counts that have two keys as a dict of dicts, in rising order."""
        rows: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for (first, second), count in sorted(self[name].items()):
            rows[first][second] = count
        return rows

    def to_json(self) -> dict[str, list[list[int]]]:
        """Return the tally as JSON holds it: by name, a list of each key followed by its count."""
        return {name: [[*key, count] for key, count in counts.items()] for name, counts in self._arrays.items()}

    @classmethod
    def from_json(cls, arrays: dict[str, Any]) -> "Tally":
        """Return the tally that `to_json` described."""
        tally = cls()
        for name, cells in arrays.items():
            tally[name].update({tuple(map(int, key)): int(count) for *key, count in cells})
        return tally
