"""Reading kept games as one tidy DataFrame, with a row for each game and seat.

Its columns are allocated once and filled a part at a time, so reading takes little more memory than the frame.
"""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from simulator.errors import BadInput
from simulator.storage.disk import damaged
from simulator.storage.folder import GAMES
from simulator.storage.parts import parts_in, reading

_OF_THE_GAME = ("cell", "number", "deal", "finished", "length")
_NULLABLE = ("length", "score", "place")
_SHARES = {"won": "win_share", "lost": "loss_share"}
_LEADING = ("number", "deal", "seat", "strategy")


def tidy_rows(saved: str | None, cells: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Return the kept games in the folder `saved`, or raise BadInput if there are none.

    `cells` are those of the result, each with its `games`, `players` and any `at`. Later games, which an extension
    has added since the result was read, are left out.
    """
    paths = parts_in(Path(saved, GAMES)) if saved else []
    if not paths:
        raise BadInput("This result has no kept games. Play it with --keep-games, or keep_games=True and out=.")
    games, players = (np.array([0, *(cell[name] for cell in cells)]) for name in ("games", "players"))
    frame = _Frame(int(games @ players))
    for path in paths:
        with reading(path) as part:
            frame.add(part.read(use_threads=False), games, players)
    if frame.filled != frame.size:
        raise damaged(paths[0].parent, f"it should hold {frame.size:,} seats' rows, and holds {frame.filled:,}")
    columns, leading = frame.columns(), {}
    if "cell" in columns:
        leading["cell"] = numbers = columns.pop("cell")
        for axis in cells[0]["at"]:
            name = f"at_{axis}" if axis in (*columns, "cell") else axis
            leading[name] = _axis([cell["at"][axis] for cell in cells], numbers)
    return pd.DataFrame(leading | {name: columns[name] for name in _LEADING} | columns, copy=False)


def _axis(values: Sequence[Any], cell_numbers: np.ndarray) -> Any:
    """Return the column of an axis with these values by cell. It is categorical unless all are numbers or truths."""
    by_cell = pd.Series(values)
    if not pd.api.types.is_numeric_dtype(by_cell):
        return pd.Categorical(values, list(dict.fromkeys(values)))[cell_numbers - 1]
    return by_cell.to_numpy()[cell_numbers - 1]


class _Frame:
    """The columns of a tidy frame of `size` rows, of which the first `filled` are set."""

    def __init__(self, size: int) -> None:
        self.size, self.filled = size, 0
        self._values: dict[str, np.ndarray] = {}
        self._nulls: dict[str, np.ndarray] = {}
        self._labels: dict[str, int] = {}  # the code of each strategy

    def add(self, table: Any, games: np.ndarray, players: np.ndarray) -> None:
        """Add the seats of a part's games. `games` and `players` are those of each cell, by its number."""
        names = set(table.column_names)
        seats = list(itertools.takewhile(lambda seat: f"strategy_{seat}" in names, itertools.count(1)))
        cell = table["cell"].to_numpy() if "cell" in names else np.ones(len(table), int)
        is_wanted = (table["number"].to_numpy() <= games[cell])[:, None] & (seats <= players[cell][:, None])
        rows = slice(self.filled, self.filled + int(is_wanted.sum()))

        def put(target: dict[str, np.ndarray], name: str, by_seat: np.ndarray) -> None:
            if name not in target:
                target[name] = np.empty(self.size, by_seat.dtype)
            target[name][rows] = np.broadcast_to(by_seat, is_wanted.shape)[is_wanted]

        put(self._values, "seat", np.array(seats, np.int8))
        of_seats = [name.removesuffix("_1") for name in table.column_names if name.endswith("_1")]
        sources = {name: [name] for name in _OF_THE_GAME if name in names}
        sources |= {name: own for name in of_seats if names.issuperset(own := [f"{name}_{seat}" for seat in seats])}
        for name, own in sources.items():
            values = np.column_stack([self._to_numpy(table[each]) for each in own])
            put(self._values, name, values)
            if name in _NULLABLE:
                put(self._nulls, name, np.column_stack([table[each].is_null().to_numpy() for each in own]))
            if name in _SHARES:
                put(self._values, _SHARES[name], values / np.maximum(1, values.sum(axis=1, keepdims=True)))
        self.filled = rows.stop

    def _to_numpy(self, column: Any) -> np.ndarray:
        """Return a column of a part with 0 for null. Strategies become their codes."""

        if not pyarrow.types.is_dictionary(column.type):
            return (column.fill_null(0) if column.null_count else column).to_numpy()
        labelled = column.combine_chunks()
        codes = [self._labels.setdefault(label, len(self._labels)) for label in labelled.dictionary.to_pylist()]
        return np.array(codes or [0], np.int16)[labelled.indices.fill_null(0).to_numpy()]

    def columns(self) -> dict[str, Any]:
        """Return its columns as pandas takes them."""
        columns: dict[str, Any] = dict(self._values)
        columns |= {name: pd.arrays.IntegerArray(columns[name], nulls) for name, nulls in self._nulls.items()}
        return columns | {"strategy": pd.Categorical.from_codes(columns["strategy"], pd.Index(self._labels))}
