"""A row for each game, streamed to Parquet parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from simulator.statistics.rows import LENGTH, LOSERS, PLACE, WINNERS, Rows
from simulator.storage.checksums import checksum_of_file
from simulator.storage.disk import damaged, reporting_failure, writing
from simulator.storage.folder import GAMES

MAX_KEPT_GAMES = 10**10
_SEATS_IN_A_PART = 2**19


@dataclass(frozen=True)
class KeptJob:
    """A job whose games are kept. `cell` is None outside a sweep, and `counters` are the events that it counts."""

    labels: Sequence[str]
    players: int
    games_per_deal: int
    cell: int | None
    counters: Sequence[str] = ()


class GameRows:
    """Every part has the same columns, so that they open as one table. Seats that a cell lacks are null."""

    def __init__(self, folder: Path, sources: Mapping[int, KeptJob]) -> None:
        import pyarrow.parquet  # noqa: F401 - if it cannot be had, that is found before play

        self.parts: dict[str, int] = {}  # the checksum of each, by name
        self._folder, self._sources = folder / GAMES, sources
        self._labels = list(dict.fromkeys(label for source in sources.values() for label in source.labels))
        self._seats = max(source.players for source in sources.values())
        self._waiting: list[tuple[KeptJob, int, Rows]] = []
        self._has_strays = False
        self._columns: Sequence[str] = ()  # of the parts that were there already; those of version 1.0 have fewer

    def restore(self, names: Sequence[str], checksums: Sequence[int] | None, games: int) -> None:
        """Go on after these parts, which must hold so many games. Later ones hold games that will be played again."""
        if list(names) != [_part_name(number + 1) for number in range(len(names))]:
            raise ValueError("its list of parts has gaps")
        self.parts, self._columns, found = {}, (), 0
        for place, name in enumerate(names):
            expected = None if checksums is None else checksums[place]
            self.parts[name], rows, self._columns = _examine(self._folder / name, expected)
            found += rows
        if found != games:
            raise ValueError(f"its tallies hold {games:,} games, and the parts that it names hold {found:,}")
        self._has_strays = True

    def add(self, job: int, first_game: int, rows: Rows) -> None:
        if sum(len(waiting) for _, _, waiting in self._waiting) * self._seats >= _SEATS_IN_A_PART:
            self.flush()
        self._waiting.append((self._sources[job], first_game, rows))

    def flush(self) -> None:
        """Write the rows that are waiting as one part."""
        if self._has_strays:
            self._remove_strays()
        if not self._waiting:
            return
        import pyarrow.parquet

        name = _part_name(len(self.parts) + 1)
        table = pyarrow.concat_tables(self._table(*waiting) for waiting in self._waiting)
        with (
            writing(self._folder / name) as file,
            pyarrow.parquet.ParquetWriter(file, table.schema, **_encodings(table.schema)) as writer,
        ):
            writer.write_table(table)
        with reporting_failure(self._folder / name):
            self.parts[name] = checksum_of_file(self._folder / name)
        self._waiting.clear()

    def _remove_strays(self) -> None:
        with reporting_failure(self._folder):
            for path in (*self._folder.glob("part-*.parquet"), *self._folder.glob(".part-*")):
                if path.name not in self.parts:
                    path.unlink()
        self._has_strays = False

    def _table(self, source: KeptJob, first_game: int, rows: Rows) -> Any:
        import pyarrow

        numbers = np.arange(first_game, first_game + len(rows))
        unfinished = rows.outcomes[:, LENGTH] == 0
        columns = {} if source.cell is None else {"cell": pyarrow.array(np.full(len(rows), source.cell, np.int32))}
        columns |= {
            "number": pyarrow.array(numbers),
            "deal": pyarrow.array((numbers - 1) // source.games_per_deal + 1),
            "finished": pyarrow.array(~unfinished),
            "length": pyarrow.array(rows.outcomes[:, LENGTH].astype(np.int32), mask=unfinished),
        }
        codes, labels = (
            np.array([self._labels.index(label) for label in source.labels], np.int16),
            pyarrow.array([label.encode(errors="backslashreplace").decode() for label in self._labels]),
        )
        for seat in range(self._seats):
            absent = np.full(len(rows), seat >= source.players)
            place = min(seat, source.players - 1)
            seated = pyarrow.array(codes[rows.seated[:, place]], mask=absent)
            columns[f"strategy_{seat + 1}"] = pyarrow.DictionaryArray.from_arrays(seated, labels)
            columns[f"score_{seat + 1}"] = pyarrow.array(rows.scores[:, place].copy(), mask=absent | unfinished)
            columns[f"won_{seat + 1}"] = pyarrow.array(rows.outcomes[:, WINNERS] >> seat & 1 == 1)
        columns |= {name: column for name, column in self._details(source, rows).items() if name not in columns}
        return pyarrow.table({name: columns[name] for name in self._columns or columns})

    def _details(self, source: KeptJob, rows: Rows) -> dict[str, Any]:
        """Who lost, the order of going out, and any events: those of the whole game, then each seat's."""
        import pyarrow

        columns = {
            name: pyarrow.array(rows.details[:, :, counter].sum(axis=1)) for counter, name in enumerate(source.counters)
        }
        for seat in range(self._seats):
            absent, own = np.full(len(rows), seat >= source.players), rows.details[:, min(seat, source.players - 1)]
            places = own[:, PLACE].astype(np.int8)
            columns[f"lost_{seat + 1}"] = pyarrow.array(rows.outcomes[:, LOSERS] >> seat & 1 == 1)
            columns[f"place_{seat + 1}"] = pyarrow.array(places, mask=absent | (places == 0))
            for counter, name in enumerate(source.counters):
                columns[f"{name}_{seat + 1}"] = pyarrow.array(own[:, counter].copy(), mask=absent)
        return columns


def _part_name(number: int) -> str:
    return f"part-{number:08}.parquet"


def _examine(path: Path, expected: int | None) -> tuple[int, int, list[str]]:
    """A part's checksum, number of rows and columns. One of version 1.0 has no checksum to meet, so it is decoded."""
    import pyarrow.parquet

    try:
        checksum = checksum_of_file(path)
        if expected not in (None, checksum):
            raise ValueError("it has changed since it was written")
        with path.open("rb") as file, pyarrow.parquet.ParquetFile(file) as part:
            rows = part.read(use_threads=False).num_rows if expected is None else part.metadata.num_rows
            return checksum, rows, part.schema_arrow.names
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        raise damaged(path, getattr(error, "strerror", None) or str(error).rstrip(". \n")) from None


def _encodings(schema: Any) -> dict[str, Any]:
    """Rising numbers take almost no room as differences."""
    rising = dict.fromkeys(("number", "deal"), "DELTA_BINARY_PACKED")
    return {"column_encoding": rising, "use_dictionary": [name for name in schema.names if name not in rising]}
