"""The Parquet parts that hold a run's kept games: naming, checking, writing and merging them."""

import functools
import itertools
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simulator.storage.disk import checksum_of_file, damaged, reporting_failure, writing

SEATS_IN_A_PART = 2**19
_PARTS_IN_MEMORY = 4  # while merging: one from each time that the run was played on, as a rule


def part_name(number: int) -> str:
    """Return the file name of the part with this number, from 1."""
    return f"part-{number:08}.parquet"


def parts_in(folder: Path) -> list[Path]:
    """Return the parts in a folder of games, in order."""
    return sorted(folder.glob("part-*.parquet"))


@contextmanager
def reading(path: Path) -> Iterator[Any]:
    """Yield a part as pyarrow's ParquetFile. Whatever goes wrong in reading it is reported as damage."""
    import pyarrow.parquet

    try:
        with path.open("rb") as file, pyarrow.parquet.ParquetFile(file) as part:
            yield part
    except (OSError, ValueError, LookupError, pyarrow.ArrowException) as error:
        raise damaged(path, getattr(error, "strerror", None) or str(error).rstrip(". \n")) from None


def inspect_part(path: Path, expected: int | None) -> tuple[int, int, list[str]]:
    """Return a part's checksum, number of rows and columns. With no checksum to match, decode it all."""
    try:
        checksum = checksum_of_file(path)
    except OSError as error:
        raise damaged(path, error.strerror) from None
    if expected not in (None, checksum):
        raise damaged(path, "it has changed since it was written")
    with reading(path) as part:
        rows = part.read(use_threads=False).num_rows if expected is None else part.metadata.num_rows
        return checksum, rows, part.schema_arrow.names


def write_part(path: Path, tables: Sequence[Any]) -> None:
    """Write Arrow tables as one part. Rising numbers are stored as differences, which take almost no room."""
    import pyarrow.parquet

    table, rising = pyarrow.concat_tables(tables), dict.fromkeys(("number", "deal"), "DELTA_BINARY_PACKED")
    others = [name for name in table.column_names if name not in rising]
    with (
        writing(path) as file,
        pyarrow.parquet.ParquetWriter(file, table.schema, column_encoding=rising, use_dictionary=others) as writer,
    ):
        writer.write_table(table)


class _Span(NamedTuple):
    """Consecutive rows of one part that belong to one cell."""

    cell: int
    path: Path
    start: int
    rows: int


def first_parts(folder: Path, games: int) -> list[Path]:
    """Return the parts that hold a folder's first so many games, or raise BadInput if there are none such."""
    paths, found = [], 0
    for path in parts_in(folder):
        if found >= games:
            break
        with reading(path) as part:
            found += part.metadata.num_rows
        paths.append(path)
    if found != games:
        raise damaged(folder, f"it should hold {games:,} games, and holds {found:,}")
    return paths


def merge_parts(paths: Sequence[Path], target: Path, seats: int) -> None:
    """Fill the folder `target` anew with the games of these parts, cell by cell. The largest table has `seats`."""
    with reporting_failure(target), suppress(FileNotFoundError):
        shutil.rmtree(target)
    spans = [span for path in paths for span in _spans_of(path)]
    in_order = sorted(spans, key=lambda span: span.cell)
    if spans == in_order:
        for number, path in enumerate(paths, 1):
            with writing(target / part_name(number)) as file:
                file.write(path.read_bytes())
        return
    read, numbers, buffered = functools.lru_cache(_PARTS_IN_MEMORY)(_read), itertools.count(1), []
    for span in in_order:
        buffered.append(read(span.path).take(np.arange(span.start, span.start + span.rows)))  # a slice would pin it
        if span is in_order[-1] or sum(map(len, buffered)) * seats >= SEATS_IN_A_PART:
            write_part(target / part_name(next(numbers)), buffered)
            buffered.clear()


def _read(path: Path) -> Any:
    with reading(path) as part:
        return part.read(use_threads=False)


def _spans_of(path: Path) -> list[_Span]:
    with reading(path) as part:
        if "cell" not in part.schema_arrow.names:
            return [_Span(1, path, 0, part.metadata.num_rows)]
        cells = part.read(["cell"], use_threads=False)["cell"].to_numpy()
    edges = [0, *(np.flatnonzero(np.diff(cells)) + 1).tolist(), len(cells)]
    return [_Span(int(cells[start]), path, start, end - start) for start, end in itertools.pairwise(edges)]
