"""The document of `diff`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from simulator.commands.diff.figures import RATES
from simulator.inputs.text import counted, format_value, shell_line
from simulator.reporting.documents import GameDocument, Record, TableFields
from simulator.reporting.tables import TextTable
from simulator.reporting.words import MISSING, cell_name, decimals_for_change, joined, title_of
from simulator.statistics.intervals import Estimate

SOURCE_OF = "source of "  # starts the key of a strategy or a file whose text has changed

# These settings choose the sample or the wording of a result, and not the games' chances.
_INCIDENTAL = ("games", "precision", "until_decided", "seed", "by", "margin", "events", "matchups")
_SEARCHES = ("tune", "train")  # in which those also shape the player that is measured
_FIGURES = ("A", "B", "change", "95% interval")
_MOST_ROWS = 40  # in the table of changes; beyond that it has only the clearest
_MOST_IN_A_SENTENCE = 3
_MOST_SETTINGS = 5


@dataclass
class RunFields:
    """One of the two runs that are compared."""

    folder: str
    command: str
    seed: int
    games: int


@dataclass
class SetupDifference:
    """A setting with its value in each run. It is a list where cells differ, and None where a run has none."""

    key: str
    a: Any
    b: Any

    @property
    def is_incidental(self) -> bool:
        """Whether it leaves the true rates and means as they are."""
        return self.key in _INCIDENTAL

    @property
    def texts(self) -> list[str]:
        """Its two values in words."""
        values = ([each] if not isinstance(each, list) else each for each in (self.a, self.b))
        return [", ".join("not set" if value is None else format_value(value) for value in each) for each in values]


@dataclass
class Change:
    """How one figure differs between the runs. `strategy` is its label in A, and None for the length of a game."""

    at: dict[str, Any]
    strategy: str | None
    strategy_b: str | None
    measure: str
    a: float | None
    b: float | None
    difference: float | None
    low: float | None
    high: float | None
    verdict: str

    @property
    def estimate(self) -> Estimate:
        """The difference with its interval."""
        return Estimate(self.difference, self.low, self.high)

    @property
    def is_decided(self) -> bool:
        """Whether its interval excludes zero."""
        return self.verdict != "undecided"

    @property
    def scale(self) -> int:
        """What its figures are multiplied by to be shown: a rate is in percent."""
        return 100 if self.measure in RATES else 1

    @property
    def name(self) -> str:
        """Whose figure it is, in words."""
        if self.strategy is None:
            return "the game"
        return self.strategy if self.strategy == self.strategy_b else f"{self.strategy} -> {self.strategy_b}"

    def texts(self) -> dict[str, str]:
        """Return its figures as text, by the headings of their columns."""
        if self.a is None or self.b is None or self.low is None or self.high is None:
            return dict.fromkeys(_FIGURES, MISSING)
        a, b, low, high = (self.scale * each for each in (self.a, self.b, self.low, self.high))
        form, unit = f"z,.{decimals_for_change(low, high)}f", "%" * (self.measure in RATES)
        texts = f"{a:{form}}{unit}", f"{b:{form}}{unit}", f"{b - a:+{form}}", f"{low:{form}} to {high:{form}}"
        return dict(zip(_FIGURES, texts, strict=True))

    def row(self, figures: Sequence[str]) -> list[str]:
        """Return it as a row of the text table, with the figures under these headings."""
        where = [MISSING if value is None else format_value(value) for value in self.at.values()]
        texts = self.texts()
        return [*where, self.name, self.measure.replace("_", " "), *(texts[each] for each in figures), self.verdict]


@dataclass(kw_only=True)
class Diff(GameDocument):
    """The document of `diff`. Its `engine`, `seed` and `sources` are those of A, and `notes` say what limits it."""

    runs: list[RunFields]
    axes: list[str]
    setup: list[SetupDifference]  # type: ignore[assignment]
    changes: list[Change]
    notes: list[str]

    main_table = "changes"
    columns_when_empty = {"changes": [field.name for field in fields(Change)][1:]}

    def unit_of(self, measure: str) -> str:
        """Return what a change in this measure is counted in."""
        return {"mean_score": self.units.score, "mean_length": self.units.length}.get(measure, "points")

    def clearest(self) -> list[Change]:
        """Return the decided changes, starting with the one that lies most half-widths from zero."""
        decided = (each for each in self.changes if each.is_decided)
        return sorted(decided, key=lambda each: (each.estimate.half_width or 0) / abs(each.difference or 1))

    def records(self) -> dict[str, list[Record]]:
        own = self.columns_when_empty["changes"]
        rows = [
            {f"at_{axis}" if axis in own else axis: value for axis, value in each.at.items()}
            | {name: getattr(each, name) for name in own}
            for each in self.changes
        ]
        return {"changes": rows}

    def heading(self) -> str:
        return f"Diff: {title_of(self.game)}, {self.runs[0].folder} and {self.runs[1].folder}"

    def headline(self) -> str:
        a, b = (f"{each.folder} ({counted(each.games, 'game')})" for each in self.runs)
        return f"{title_of(self.game)}, {self.runs[0].command}: A is {a}, and B is {b}"

    def command_line(self) -> str:
        return shell_line(["cardsim", "diff", *(each.folder for each in self.runs)])

    def rule_sets(self) -> Mapping[str, Sequence[TableFields]]:
        return {}

    def labels(self) -> list[str]:
        return list(dict.fromkeys(each.name for each in self.changes if each.strategy))

    def specs(self) -> list[str]:
        return self.labels()

    def text_tables(self) -> list[TextTable]:
        settings = [[each.key, *each.texts] for each in self.setup] or [["nothing", "", ""]]
        tables = [TextTable("What differs in the set-ups", ["setting", "A", "B"], settings, 3)]
        title, shown = "What that changed, as B less A", self.changes
        if len(shown) > _MOST_ROWS:
            clearest = set(map(id, self.clearest()[:_MOST_ROWS]))
            shown = [each for each in shown if id(each) in clearest]
            title += f": the {len(shown)} clearest of {len(self.changes):,} figures (--json has all)"
        figures = _FIGURES[2:] if self.axes else _FIGURES  # beside axes, the values would not fit a page
        columns, rows = [*self.axes, "whose", "measure", *figures, "verdict"], [each.row(figures) for each in shown]
        return [*tables, TextTable(title, columns, rows, len(self.axes) + 2)] if rows else tables

    def footnote(self) -> str:
        sentences = ["A change in a rate is in points. All intervals hold together."]
        if self.runs[0].seed == self.runs[1].seed:
            sentences.append("The runs share their seed, and so their deals, for which the intervals are made wider.")
        return " ".join(sentences) if self.changes else ""

    def write_finding(self) -> str:
        causes = [each for each in self.setup if not each.is_incidental or self.runs[0].command in _SEARCHES]
        return " ".join([self._on_setups(causes), *self._on_changes(causes), *self.notes])

    def _on_setups(self, causes: Sequence[SetupDifference]) -> str:
        if not causes:
            keys = joined([each.key for each in self.setup])
            return f"The set-ups differ only in {keys}." if keys else "The set-ups are the same."
        named = [
            each.key if each.key.startswith(SOURCE_OF) else "{} ({} in A; {} in B)".format(each.key, *each.texts)
            for each in causes[:_MOST_SETTINGS]
        ]
        more = [counted(len(causes) - len(named), "more setting")] * (len(causes) > len(named))
        return f"The set-ups differ in {joined(named + more)}."

    def _on_changes(self, causes: Sequence[SetupDifference]) -> Iterator[str]:
        if not self.changes:
            yield "They have no cell in common, so no figure can be compared."
        elif not (clearest := self.clearest()):
            yield "No figure clearly changes. The intervals show how large a change could hide."
        else:
            first_of_each = {each.measure: each for each in reversed(clearest)}
            told = [each for each in clearest if each is first_of_each[each.measure]][:_MOST_IN_A_SENTENCE]
            yield f"In B, {joined([self._in_words(each) for each in told])}."
            if len(clearest) > len(told):
                yield f"In all, {len(clearest):,} of {len(self.changes):,} figures clearly change."
            causes = [each for each in causes if each.key != "preset"]  # it acts through rules, which are listed too
            if not causes:
                yield "Nothing that shapes the games differs, so that is chance, as in up to one diff of twenty."
            elif len(causes) > 1:
                yield "These runs cannot show which of the settings did that."

    def _in_words(self, change: Change) -> str:
        size = change.texts()["change"].lstrip("+-")
        where = f" at {cell_name(change.at)}" if change.at else ""
        whose = f" of {change.strategy}" if change.strategy else ""
        measure, unit = change.measure.replace("_", " "), self.unit_of(change.measure)
        if change.strategy != change.strategy_b:
            return f"the {measure} of {change.strategy_b}{where} is {change.verdict} than that{whose} by {size} {unit}"
        return f"the {measure}{whose}{where} is {change.verdict} by {size} {unit}"
