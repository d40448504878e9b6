"""Writing text and tables: to a terminal of any width, without cutting a figure, and as CSV."""

import contextlib
import csv
import io
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import IO, Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from simulator.execution.console import StreamConsole
from simulator.reporting.words import wrapped

_GAP = 2  # between columns
_NARROWEST_LABEL = 14  # before figures move on to another part of the table
_LONGEST_WORD = 24  # that is kept on one line
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")

game_stream: ContextVar[IO[str] | None] = ContextVar("game_stream", default=None)


@dataclass(frozen=True)
class TextTable:
    """A table for people to read. Its first `labels` columns hold text, and the others figures."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


def console_for(file: IO[str] | None = None, **options: Any) -> Console:
    """Return a console that never takes users' text for markup."""
    return StreamConsole(file, markup=False, highlight=False, emoji=False, **options)


@contextlib.contextmanager
def drawing_on(stream: IO[str]) -> Iterator[None]:
    """Show the game of `play` on this stream, wherever other output is sent."""
    earlier = game_stream.set(stream)
    try:
        yield
    finally:
        game_stream.reset(earlier)


def say(console: Console, text: str, style: str = "") -> None:
    """Print a paragraph, broken at spaces only, so that a figure or a name stays whole."""
    lines = textwrap.wrap(text, console.width, break_on_hyphens=False, break_long_words=False)
    console.print(Text("\n".join(lines), style), soft_wrap=True)


def print_table(console: Console, table: TextTable) -> None:
    """Print a table. Labels wrap, but figures never do: columns that do not fit follow below, with the labels again."""
    columns, labels = range(len(table.columns)), list(range(table.labels))
    of_rows = [max((cell_len(row[each]) for row in table.rows), default=0) for each in columns]
    natural = [max(of_rows[each], cell_len(table.columns[each])) for each in columns]
    least = [_least_width(table, each, natural[each]) for each in columns]
    room = console.width + _GAP - sum(least[each] + _GAP for each in labels)
    say(console, table.title, "bold")
    if max((width + _GAP for width in least[table.labels :]), default=0) > room:
        return _print_as_list(console, table)
    for figures in _parts(table, least, room):
        shown = [*labels, *figures]
        widths = {each: least[each] for each in shown}
        for wanted in (of_rows, natural):  # a heading wraps before a row does
            widths = _widened(widths, wanted, console.width)
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
        for each in shown:
            header = _fitted(table.columns[each], widths[each])
            grid.add_column(header, justify="left" if each in labels else "right", overflow="fold", width=widths[each])
        for row in table.rows:
            grid.add_row(*(_fitted(row[each], widths[each]) for each in shown))
        console.print(grid, crop=False)
        console.print()
    return None


def _fitted(text: str, width: int) -> Text:
    return Text(text if cell_len(text) <= width else "\n".join(wrapped(text, width)))


def _least_width(table: TextTable, column: int, natural: int) -> int:
    def longest_word(texts: set[str]) -> int:
        words = (word for text in texts for word in wrapped(text, 1, break_long_words=False))
        return min(_LONGEST_WORD, max(map(cell_len, words), default=1))

    header, cells = table.columns[column], {row[column] for row in table.rows}
    if column < table.labels:
        return max(min(natural, _NARROWEST_LABEL), longest_word({header, *cells}))
    return max([longest_word({header}), *map(cell_len, cells)])


def _parts(table: TextTable, widths: Sequence[int], room: int) -> Iterator[list[int]]:
    """Yield the columns of figures, as many at a time as fit. An interval stays beside its figure if it can."""
    part: list[int] = []
    for column in range(table.labels, len(widths)):
        following = range(column + 1, min(column + 2, len(widths)))
        wanted = [column, *(each for each in following if "interval" in table.columns[each])]
        if part and sum(widths[each] + _GAP for each in (*part, *wanted)) > room:
            yield part
            part = []
        part.append(column)
    yield part


def _widened(widths: dict[int, int], natural: Sequence[int], whole: int) -> dict[int, int]:
    """Return the widths with the spare room shared out, a character at a time to the narrowest that wants more."""
    for _ in range(whole + _GAP - sum(width + _GAP for width in widths.values())):
        wanting = [each for each, width in widths.items() if width < natural[each]]
        if wanting:
            widths[min(wanting, key=widths.__getitem__)] += 1
    return widths


def _print_as_list(console: Console, table: TextTable) -> None:
    for row in table.rows:
        for column, cell in zip(table.columns, row, strict=True):
            say(console, f"{column}: {cell}" if column else cell)
        console.print()


def csv_text(columns: Sequence[str], records: Sequence[Mapping[str, object]]) -> str:
    """Return a tidy table as a CSV file that pandas and a spreadsheet open as it is."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_csv_cell(record[column]) for column in columns] for record in records)
    text = buffer.getvalue()
    # Without a byte-order mark, Excel takes UTF-8 for the local code page.
    return text if text.isascii() else f"\ufeff{text}"


def _csv_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA) else value
