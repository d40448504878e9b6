"""A row for each game, streamed to Parquet parts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from simulator.statistics.tally import LENGTH, LOSERS, PLACE, WINNERS, Rows
from simulator.storage.disk import checksum_of_file, reporting_failure
from simulator.storage.extension import Extension
from simulator.storage.folder import GAMES, RunFolder
from simulator.storage.parts import (
    SEATS_IN_A_PART,
    first_parts,
    inspect_part,
    merge_parts,
    part_name,
    parts_in,
    reading,
    write_part,
)

MAX_KEPT_GAMES = 10**10
DEALT = "dealt_"  # starts the name of a column of dealt cards


@dataclass(frozen=True)
class KeptJob:
    """A job whose games are kept. `cell` is None outside a sweep, and `counters` are the events that it counts.

    If deals are kept too, `dealt_cards` takes their numbers, and returns each kind of card's count by deal and seat.
    """

    labels: Sequence[str]
    players: int
    games_per_deal: int
    cell: int | None
    counters: Sequence[str] = ()
    dealt_cards: Callable[[np.ndarray], Mapping[str, np.ndarray]] | None = None


class GameRows:
    """Writes kept games in Parquet parts that all have the same columns. Seats that a cell lacks are null."""

    def __init__(self, folder: Path, jobs: Mapping[int, KeptJob]) -> None:
        import pyarrow.parquet  # noqa: F401 - if it cannot be had, that is found before play

        self.parts: dict[str, int] = {}  # the checksum of each, by name
        self._folder, self._jobs = folder / GAMES, jobs
        self._labels = list(dict.fromkeys(label for job in jobs.values() for label in job.labels))
        self._seats = max(job.players for job in jobs.values())
        self._buffered: list[tuple[KeptJob, int, Rows]] = []
        self._has_stale_parts = False
        self._columns: Sequence[str] = ()  # a resumed run keeps those of its first parts

    def restore(self, names: Sequence[str], checksums: Sequence[int | None], games: int) -> None:
        """Go on after these parts, or raise unless they hold `games` games. Later parts will be removed."""
        if list(names) != [part_name(number + 1) for number in range(len(names))]:
            raise ValueError("its list of parts has gaps")
        self.parts, self._columns, found = {}, (), 0
        for place, name in enumerate(names):
            self.parts[name], rows, self._columns = inspect_part(self._folder / name, checksums[place])
            found += rows
        if found != games:
            raise ValueError(f"its tallies hold {games:,} games, and the parts that it names hold {found:,}")
        self._has_stale_parts = True

    def add(self, job: int, first_game: int, rows: Rows) -> None:
        """Buffer the next rows of the job with this index. Games count from 1."""
        if sum(len(buffered) for _, _, buffered in self._buffered) * self._seats >= SEATS_IN_A_PART:
            self.flush()
        self._buffered.append((self._jobs[job], first_game, rows))

    def flush(self) -> None:
        """Write the buffered rows as one part."""
        if self._has_stale_parts:
            self._remove_stale_parts()
        if not self._buffered:
            return
        name = part_name(len(self.parts) + 1)
        write_part(self._folder / name, [self._arrow_table(*buffered) for buffered in self._buffered])
        with reporting_failure(self._folder / name):
            self.parts[name] = checksum_of_file(self._folder / name)
        self._buffered.clear()

    def merge(self, extension: Extension, earlier_games: int) -> None:
        """Put the run's first so many games together with these, as one unbroken run would have stored them."""
        earlier = first_parts(extension.home / GAMES, earlier_games)
        merge_parts([*earlier, *(self._folder / name for name in self.parts)], extension.all_games, self._seats)

    def _remove_stale_parts(self) -> None:
        with reporting_failure(self._folder):
            for path in (*parts_in(self._folder), *self._folder.glob(".part-*")):
                if path.name not in self.parts:
                    path.unlink()
        self._has_stale_parts = False

    def _arrow_table(self, job: KeptJob, first_game: int, rows: Rows) -> Any:
        import pyarrow

        numbers = np.arange(first_game, first_game + len(rows))
        deals = (numbers - 1) // job.games_per_deal + 1
        unfinished = rows.outcomes[:, LENGTH] == 0
        columns = {} if job.cell is None else {"cell": pyarrow.array(np.full(len(rows), job.cell, np.int32))}
        columns |= {
            "number": pyarrow.array(numbers),
            "deal": pyarrow.array(deals),
            "finished": pyarrow.array(~unfinished),
            "length": pyarrow.array(rows.outcomes[:, LENGTH].astype(np.int32), mask=unfinished),
        }
        codes = np.array([self._labels.index(label) for label in job.labels], np.int16)
        labels = pyarrow.array([label.encode(errors="backslashreplace").decode() for label in self._labels])
        for seat in range(self._seats):
            absent = np.full(len(rows), seat >= job.players)
            place = min(seat, job.players - 1)
            seated = pyarrow.array(codes[rows.seated[:, place]], mask=absent)
            columns[f"strategy_{seat + 1}"] = pyarrow.DictionaryArray.from_arrays(seated, labels)
            columns[f"score_{seat + 1}"] = pyarrow.array(rows.scores[:, place].copy(), mask=absent | unfinished)
            columns[f"won_{seat + 1}"] = pyarrow.array(rows.outcomes[:, WINNERS] >> seat & 1 == 1)
        columns |= {name: column for name, column in self._details(job, rows).items() if name not in columns}
        for name, counts in (job.dealt_cards(deals) if job.dealt_cards else {}).items():
            for seat in range(self._seats):
                own = pyarrow.array(counts[:, seat].copy()) if seat < job.players else pyarrow.nulls(len(rows), "int16")
                columns[f"{DEALT}{name}_{seat + 1}"] = own
        return pyarrow.table({name: columns[name] for name in self._columns or columns})

    def _details(self, job: KeptJob, rows: Rows) -> dict[str, Any]:
        """Return the columns of who lost, the order of going out, and any events, in all and by seat."""
        import pyarrow

        columns = {
            name: pyarrow.array(rows.details[:, :, counter].sum(axis=1)) for counter, name in enumerate(job.counters)
        }
        for seat in range(self._seats):
            absent, own = np.full(len(rows), seat >= job.players), rows.details[:, min(seat, job.players - 1)]
            places = own[:, PLACE].astype(np.int8)
            columns[f"lost_{seat + 1}"] = pyarrow.array(rows.outcomes[:, LOSERS] >> seat & 1 == 1)
            columns[f"place_{seat + 1}"] = pyarrow.array(places, mask=absent | (places == 0))
            for counter, name in enumerate(job.counters):
                columns[f"{name}_{seat + 1}"] = pyarrow.array(own[:, counter].copy(), mask=absent)
        return columns


def kept_options(folder: RunFolder) -> dict[str, bool]:
    """Return the values of `keep_games` and `keep_deals` that fit the games in a finished folder."""
    columns = []
    for path in parts_in(folder.path / GAMES)[:1]:
        with reading(path) as part:
            columns = part.schema_arrow.names
    return {"keep_games": bool(columns), "keep_deals": any(name.startswith(DEALT) for name in columns)}
