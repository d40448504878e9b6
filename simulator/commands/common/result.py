"""What a command returns to Python: its JSON fields and tidy tables as attributes, with its plots and its report."""

import io
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from simulator.commands.common.command import command_module, find_command
from simulator.errors import BadInput, quoted, unknown
from simulator.inputs.files import path_of
from simulator.reporting.documents import Document, GameDocument, Json, Plotters, Record
from simulator.reporting.images import ImageOptions, Size, chosen, read_size
from simulator.reporting.tables import console_for
from simulator.storage.disk import damaged, reporting_failure, to_json
from simulator.storage.extension import Extension
from simulator.storage.folder import RESULT, RunFolder

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from simulator.reporting.timelines import Timeline

TidyTable: TypeAlias = "DataFrame"  # pandas is imported only when one is asked for
SkippedCells: TypeAlias = "DataFrame | list[object]"  # an empty list if there are none


class Result:
    """What a command found. Each command returns a subclass, which declares its own attributes.

    Each tidy table is an attribute, as a DataFrame, and so is each other field of the JSON, which
    docs/reference/json.md explains. A batch gives an experiment's result as `result[name]`.

    Args:
        document: The fields that `--json` prints.
    """

    document_class: ClassVar[type[Document]]

    format: int
    command: str
    version: str
    game: str | None
    engine: int | None
    seed: int | None
    timing: dict[str, Any]
    saved: str | None

    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document

    @classmethod
    def of(cls, document: Document) -> Self:
        """Return the result that wraps a typed document."""
        result = cls(document.as_json())
        result._typed = document
        return result

    @classmethod
    def of_folder(cls, folder: RunFolder) -> "Result":
        """Return the result that a finished folder holds. Paths in it name the folder where it now lies."""
        stored = folder.result()
        result_class = _result_class(stored["command"])
        try:
            result = result_class(result_class.document_class.located_in(stored, folder.path))
            for part in result._typed.parts().values():  # fields of the right types may still not fit together
                part.records(), part.text_tables(), part.headline(), part.command_line(), part.rules_in_full()
        except BadInput:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            raise damaged(folder.path / RESULT, error) from None
        return result

    @cached_property
    def _typed(self) -> Document:
        return typed_document(self.document)

    @cached_property
    def _records(self) -> dict[str, list[Record]]:
        return self._typed.records()

    @property
    def tables(self) -> "dict[str, DataFrame]":
        """Every tidy table, by the name of its CSV file."""
        return {name: getattr(self, name) for name in self._records}

    @property
    def table(self) -> "DataFrame":
        """The main table: a run's entrants, a comparison's ranking, or a sweep's row for each cell and strategy."""
        return getattr(self, self._typed.main_table)

    @property
    def notices(self) -> list[str]:
        """What is now known to be unsound in a result that an earlier version stored."""
        return self._typed.notices()

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name != "document":
            if name in self._records:
                from pandas import DataFrame

                return DataFrame(self._records[name], columns=self._typed.columns_of(name, self._records[name]))
            if name in self.document:
                return self.document[name]
        raise AttributeError(f"This result has no {name!r}. See dir(result).")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._records, *self.document]

    def __getitem__(self, name: str) -> "Result":
        """Return the result of one experiment of a batch."""
        experiments = {each["name"]: each for each in self.document.get("experiments", [])}
        if name not in experiments:
            raise KeyError(str(unknown("experiment", name, experiments)))
        return _result_class(experiments[name]["command"])(experiments[name])

    def __iter__(self) -> Iterator[str]:
        """Yield the names of a batch's experiments."""
        if "experiments" not in self.document:
            raise TypeError("Only the result of a batch has experiments to go through. See its `table` and `tables`.")
        return (each["name"] for each in self.document["experiments"])

    def __repr__(self) -> str:
        buffer = io.StringIO()
        self._typed.show(console_for(buffer, color_system=None))  # even under FORCE_COLOR, which Jupyter sets
        return buffer.getvalue()

    def _repr_html_(self) -> str:
        from simulator.reporting.pages import notebook_html

        return notebook_html(self._sections(), self.__repr__)

    def to_terminal(self) -> str:
        """Return the text that the command prints, with the colours and the width that suit standard output."""
        console = console_for()
        with console.capture() as capture:  # Rich would turn a closed pipe into a failure
            self._typed.show(console)
        return capture.get()

    def to_json(self) -> str:
        """Return the document that `--json` prints."""
        return to_json(self.document)

    def game_rows(self) -> "DataFrame":
        """Read the games that `keep_games` stored. docs/reference/run-folder.md explains the columns.

        Returns:
            A row for each game and seat, with the cell's values on the axes, and with `keep_deals` the dealt cards.
        """
        from simulator.storage.tidy_rows import tidy_rows

        if "experiments" in self.document:
            raise BadInput("A batch has no games of its own. Ask one of its experiments: result[name].game_rows().")
        return tidy_rows(self.saved, self.document.get("cells", [self.document]))

    def plots(self) -> "dict[str, Figure]":
        """Return every plot, by name."""
        return {name: draw() for name, draw in self._plotters().items()}

    def plot(self, name: str | None = None, size: Size = None) -> "Figure":
        """Draw one plot, which shows itself in a notebook.

        Args:
            name: A key of `plots()`. Default: the main plot.
            size: Its width and height, in inches or as a text such as "15x10cm". Default: as large as it needs.

        Returns:
            A matplotlib figure.
        """
        plotters = self._plotters(read_size(size))
        if name is not None and name not in plotters:
            raise BadInput(f"{unknown('plot', name, plotters)} {self._missing_plots}".strip())
        return plotters[name or next(iter(plotters))]()

    def save_plots(
        self,
        folder: str | Path | None = None,
        format: str = "png",
        *,
        only: str | Iterable[str] | None = None,
        size: Size = None,
        dpi: int | str | None = None,
    ) -> list[Path]:
        """Write plots into a subfolder `plots`.

        Args:
            folder: Where to put that subfolder. Default: the run's own folder.
            format: png, svg or pdf.
            only: The name of a plot, or several. A name may leave out the axis, as "scores" does. Default: all.
            size: Their width and height, in inches or as a text such as "15x10cm". Default: as large as each needs.
            dpi: A PNG's pixels to the inch. Default: 130.

        Returns:
            The files written.
        """
        from simulator.reporting.plots import each_drawn, save_plot

        image = ImageOptions.read(format, size, dpi)
        plotters, target = chosen(self._plotters(image.size), only, self._missing_plots), self._target(folder)
        rendered = ((name, plot.render(image.format, image.dpi)) for name, plot in each_drawn(plotters))
        return [save_plot(content, target, name, image.format) for name, content in rendered]

    def report(self, folder: str | Path | None = None) -> list[Path]:
        """Write report.html and report.md.

        Args:
            folder: Where to write them. Default: the run's own folder.

        Returns:
            The two files.
        """
        from simulator.reporting.pages import write_report

        if not self._typed.parts():
            raise BadInput(f"This {self.command} has no plots and no report.")
        return write_report(self._typed, self._sections(), self._target(folder), self._timelines())

    def _timelines(self) -> "list[Timeline]":
        """Return the games that its report shows card by card."""
        return []

    def _sections(self) -> list[tuple[GameDocument, Plotters]]:
        """Return each experiment with its plots by file name. A strategy has the same colour in all of them."""
        from simulator.reporting.plots.style import default_style, styles_for

        parts, sections = self._typed.parts(), []
        styles = styles_for(label for part in parts.values() for label in part.labels())
        for prefix, part in parts.items():
            plots = command_module(part.command, "plots")
            plotters = plots.plotters(part, styles) if plots else {}
            sections.append((part, {prefix + name: default_style()(draw) for name, draw in plotters.items()}))
        return sections

    @property
    def _missing_plots(self) -> str:
        return " ".join(dict.fromkeys(filter(None, (part.missing_plots() for part in self._typed.parts().values()))))

    def _plotters(self, size: tuple[float, float] | None = None) -> Plotters:
        from simulator.reporting.plots.fitting import drawn_at

        if not (plotters := {name: draw for _, own in self._sections() for name, draw in own.items()}):
            raise BadInput(f"This {self.command} has no plots.")
        return {name: partial(drawn_at, size, draw, name) for name, draw in plotters.items()} if size else plotters

    def _target(self, folder: str | Path | None) -> Path:
        if folder is None and self.saved is None:
            raise BadInput("This result was not saved, so name a folder to write to.")
        target = path_of(folder or self.document["saved"])
        with reporting_failure(target):
            target.mkdir(parents=True, exist_ok=True)
        return target


class GameResult(Result):
    """The result of an experiment on one game. `finding` says in plain words what was found."""

    game: str
    engine: int
    seed: int
    setup: dict[str, Any]
    sources: dict[str, Any]
    units: dict[str, str]
    finding: str


class AxisResult(GameResult):
    """The result of an experiment with a cell for each combination of its axes' values."""

    axes: list[str]
    skipped: SkippedCells

    @property
    def games(self) -> int:
        """The games of all its cells, as its first printed line gives them."""
        return self._typed.parts()[""].games_played()


class TableResult(GameResult):
    """The result of an experiment with one table config."""

    players: int
    decks: int
    rules: dict[str, Any]
    changed_rules: dict[str, Any]
    games: int


class RatesResult(TableResult):
    """What the results of `run` and `compare` share. The tables of events are there only with `events=True`."""

    summary: TidyTable
    scores: TidyTable
    lengths: TidyTable
    events: TidyTable
    entrant_events: TidyTable
    unfinished: int
    void: int
    stopped: str
    by: str
    losses_matter: bool
    notes: list[str]
    mean_length: float | None
    mean_length_low: float | None
    mean_length_high: float | None
    length_counts: dict[str, int]
    lead: dict[str, Any] | None
    leads: dict[str, dict[str, Any]]


def _result_class(command: object) -> type[Result]:
    result_class = find_command(command).result_class
    if not issubclass(result_class, Result) or result_class is Result:
        raise BadInput(f"This is the result of a {quoted(command)}, which this version of cardsim cannot show.")
    return result_class


def typed_document(fields: Json) -> Document:
    """Return JSON fields as the typed document of the command that they name."""
    return _result_class(fields["command"]).document_class.read(fields)


def result_of(document: Document) -> Result:
    """Return a typed document as a result of its command's own class."""
    return _result_class(document.command).of(document)


def stored_document(folder: RunFolder) -> Document:
    """Return the typed document that a finished folder holds."""
    return Result.of_folder(folder)._typed


def load(folder: str | Path | None = None) -> Result:
    """Open a finished run. No game is played, and no strategy's file is run.

    Args:
        folder: The run's folder. Default: the latest under results/runs.

    Returns:
        The result, of the class that its command returns.
    """
    result = Result.of_folder(run := RunFolder.existing(folder))
    waiting = f"More games are being added to this run, and are not in these figures. To finish: {run.how_to_resume}"
    for notice in [*result.notices, *[waiting] * Extension(run).holds_run]:
        print(notice, file=sys.stderr)
    return result
