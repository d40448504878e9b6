"""A result, as Python sees it."""

import io
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulator.errors import BadInput, unknown
from simulator.inputs.files import path_of
from simulator.inputs.options import Choice
from simulator.reporting.documents import Document, Drawings, Record, kind_of, read_document
from simulator.reporting.tables import console_for
from simulator.storage.disk import damaged, reporting_failure, to_json
from simulator.storage.folder import RESULT, RunFolder

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

IMAGE_FORMAT = Choice(words={"png": 0, "svg": 1}, default="png")


class Result:
    """What a command found.

    Each tidy table is an attribute, as a DataFrame: `entrants`, `ranking`, `pairs`, `cells` and so on. So is each other
    field of the JSON `document`: `games`, `seed`, `finding`. A batch gives an experiment's result as `result[name]`.
    """

    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document

    @classmethod
    def of(cls, document: Document) -> "Result":
        result = cls(document.as_json())
        result._typed = document
        return result

    @classmethod
    def of_folder(cls, folder: RunFolder) -> "Result":
        """Its document is the stored one, with the folder as it is named now."""
        stored = folder.result()
        try:
            result = cls(kind_of(stored["command"]).located_in(stored, folder.path))
            for part in result._typed.parts().values():  # fields of the right types may still not fit together
                part.records(), part.tables(), part.headline(), part.command_line(), part.rules_in_full()
        except BadInput:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            raise damaged(folder.path / RESULT, error) from None
        return result

    @cached_property
    def _typed(self) -> Document:
        return read_document(self.document)

    @cached_property
    def _records(self) -> dict[str, list[Record]]:
        return self._typed.records()

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Every tidy table, by the name of its CSV file."""
        return {name: getattr(self, name) for name in self._records}

    @property
    def table(self) -> "pd.DataFrame":
        """The main table: a run's entrants, a comparison's ranking, or a sweep's row for each cell and strategy."""
        return getattr(self, self._typed.main_table)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name != "document":
            if name in self._records:
                import pandas as pd

                return pd.DataFrame(self._records[name], columns=self._typed.columns_of(name, self._records[name]))
            if name in self.document:
                return self.document[name]
        raise AttributeError(f"This result has no {name!r}. See dir(result).")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._records, *self.document]

    def __getitem__(self, name: str) -> "Result":
        experiments = {each["name"]: each for each in self.document.get("experiments", [])}
        if name not in experiments:
            raise KeyError(str(unknown("experiment", name, experiments)))
        return Result(experiments[name])

    def __iter__(self) -> Iterator[str]:
        """The names of a batch's experiments."""
        if "experiments" not in self.document:
            raise TypeError("Only the result of a batch has experiments to go through. See its `table` and `tables`.")
        return (each["name"] for each in self.document["experiments"])

    def __repr__(self) -> str:
        buffer = io.StringIO()
        self._typed.show(console_for(buffer, color_system=None))  # even under FORCE_COLOR, which Jupyter sets
        return buffer.getvalue()

    @property
    def notices(self) -> list[str]:
        """What is now known to be unsound in a result that an earlier version stored."""
        return self._typed.notices()

    def to_json(self) -> str:
        """The document, as `--json` prints it."""
        return to_json(self.document)

    def plots(self) -> "dict[str, Figure]":
        """Every plot, by name."""
        return {name: draw() for name, draw in self._drawings().items()}

    def plot(self, name: str | None = None) -> "Figure":
        """The main plot, or the one of this name. It shows itself in a notebook."""
        drawings = self._drawings()
        if name is not None and name not in drawings:
            raise unknown("plot", name, drawings)
        return drawings[name or next(iter(drawings))]()

    def save_plots(self, folder: str | Path | None = None, format: str = "png") -> list[Path]:
        """Write every plot into `plots/`, under the run's own folder unless another is given."""
        from simulator.reporting.plots import each_drawn, save_plot

        kind, drawings = IMAGE_FORMAT.read("format", format), self._drawings()
        target = self._target(folder)
        return [save_plot(plot.render(kind), target, name, kind) for name, plot in each_drawn(drawings)]

    def report(self, folder: str | Path | None = None) -> list[Path]:
        """Write report.html and report.md, in the run's own folder unless another is given."""
        from simulator.reporting.pages import write_report

        if not self._typed.parts():
            raise BadInput(f"This {self._typed.command} has no plots and no report.")
        return write_report(self._typed, self._target(folder))

    def _drawings(self) -> Drawings:
        from simulator.reporting.plots import drawings_of

        if not (drawings := drawings_of(self._typed)):
            raise BadInput(f"This {self._typed.command} has no plots.")
        return drawings

    def _target(self, folder: str | Path | None) -> Path:
        if folder is None and self.document["saved"] is None:
            raise BadInput("This result was not saved, so name a folder to write to.")
        target = path_of(folder or self.document["saved"])
        with reporting_failure(target):
            target.mkdir(parents=True, exist_ok=True)
        return target


def document_in(folder: RunFolder) -> Document:
    """The typed result of a finished run."""
    return Result.of_folder(folder)._typed


def load(folder: str | Path | None = None) -> Result:
    """The result stored in a run's folder, or else the latest under results/runs."""
    result = Result.of_folder(RunFolder.existing(folder))
    for notice in result.notices:
        print(notice, file=sys.stderr)
    return result
