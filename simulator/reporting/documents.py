"""The base classes of documents: a command's result as typed fields, with its tables and its words.

A document's fields are those of its JSON, which docs/reference/json.md explains, and msgspec checks a stored file
against them. A field that version 1.0 did not write has a default. One that is UNSET stays out of the JSON.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from msgspec import UNSET, UnsetType, convert, to_builtins

from simulator.inputs.options import Value
from simulator.inputs.text import counted, format_value, shell_line
from simulator.reporting.tables import TextTable, print_table, say
from simulator.reporting.words import title_of
from simulator.version import FORMAT, __version__

if TYPE_CHECKING:
    from rich.console import Console

    from simulator.reporting.plots.style import Plot

Json = dict[str, Any]
Record = dict[str, Any]  # a row of a tidy table
Plotters = dict[str, Callable[[], "Plot"]]  # how to draw each plot, by file name; the main one is first

_LARGEST_SAFE_INTEGER = 2**53  # JavaScript and jq round what lies above
_CLOSING_FIELDS = ("finding", "timing", "saved")
_OFF = ("false", "none", "0")


def common_fields(command: str, game: str | None = None, engine: int | None = None, seed: int | None = None) -> Json:
    """Return the fields with which every document starts."""
    fields = {
        "format": FORMAT,
        "command": command,
        "version": __version__,
        "game": game,
        "engine": engine,
        "seed": seed,
    }
    return fields | ({"seed_text": str(seed)} if seed and seed >= _LARGEST_SAFE_INTEGER else {})


@dataclass(kw_only=True)
class Timing:
    """How long play took and how it was carried out. It is no part of the result."""

    seconds: float = 0.0
    games_per_second: float | None = None
    plain_python: list[str] = field(default_factory=list)  # the labels of the strategies that were not compiled
    checked_deals: int = 0  # those in which users' compiled strategies were compared with plain Python

    @classmethod
    def of(cls, games: int, seconds: float, plain_python: Iterable[str] = (), checked_deals: int = 0) -> Self:
        """Return the timing of so many games in so many seconds."""
        rate, labels = games / max(seconds, 1e-9), list(dict.fromkeys(plain_python))
        return cls(seconds=seconds, games_per_second=rate, plain_python=labels, checked_deals=checked_deals)


@dataclass(kw_only=True)
class Units:
    """What a game's lengths and scores are counted in."""

    length: str
    score: str


@dataclass(kw_only=True)
class Provenance:
    """What a run's games depend on: a digest of each strategy's source, and the rules of each preset."""

    strategies: dict[str, str]
    presets: dict[str, dict[str, Value]]
    replacement: str | UnsetType = UNSET  # the user's class, if one took the place of a built-in game
    files: dict[str, str] | UnsetType = UNSET  # the text of each of the user's files that define the game, by name
    game_file: str | UnsetType = UNSET  # which of those holds the game itself


@dataclass(kw_only=True)
class SeatFields:
    """Who sat in one seat. Seats count from 1."""

    seat: int
    strategy: str
    spec: str


@dataclass(kw_only=True)
class TableFields:
    """A table config. `changed_rules` are those that differ from the published game."""

    players: int
    decks: int
    rules: dict[str, Value | None]
    changed_rules: dict[str, Value | None]

    @property
    def par(self) -> float:
        """The rate of a player who is as good as the others."""
        return 1 / self.players


@dataclass(kw_only=True)
class Document:
    """A command's result as typed fields, with methods that show it."""

    format: int
    command: str
    version: str
    game: str | None
    engine: int | None
    seed: int | None
    seed_text: str | UnsetType = UNSET
    timing: Timing = field(default_factory=Timing)
    saved: str | None = None

    main_table: ClassVar[str]  # which of `records` is Result.table
    columns_when_empty: ClassVar[Mapping[str, list[str]]] = {}  # of those that may have no rows

    @classmethod
    def read(cls, fields: Json) -> Self:
        """Return the document of these JSON fields. Raise ValueError if one is missing or of the wrong type."""
        return convert(fields, cls)

    def as_json(self) -> Json:
        """Return its fields as built-in types, with the finding and the timing last."""
        fields = to_builtins(self)
        closing = {name: fields.pop(name) for name in _CLOSING_FIELDS if name in fields}
        return fields | closing

    def with_finding(self) -> Self:
        """Write its finding from its figures, if it has one, and return the document."""
        return self

    def is_complete(self) -> bool:
        """Return whether play has ended. If a person left a game, it has not, and the folder keeps its checkpoint."""
        return True

    @classmethod
    def located_in(cls, fields: Json, folder: Path) -> Json:
        """Return stored fields with the paths in them made to name this folder, which may have been moved."""
        return fields | {"saved": str(folder)}

    def notices(self) -> list[str]:
        """Return what is now known to be unsound in a result that an earlier version stored."""
        return []

    def records(self) -> dict[str, list[Record]]:
        """Return its tidy tables by name, which become CSV files and DataFrames."""
        raise NotImplementedError

    def columns_of(self, name: str, records: list[Record]) -> list[str]:
        """Return the columns of one of its tidy tables, even if that has no rows."""
        return list(records[0]) if records else self.columns_when_empty.get(name, [])

    def show(self, console: "Console") -> None:
        """Print it for people to read."""
        raise NotImplementedError

    def parts(self) -> "dict[str, GameDocument]":
        """Return the experiments that are the sections of its report, by the prefix of their plots' names."""
        return {}

    def heading(self) -> str:
        """Return the title of its report."""
        return self.command.capitalize()


@dataclass(kw_only=True)
class GameDocument(Document):
    """The document of an experiment on one game. `name` is its name in a batch."""

    game: str
    engine: int
    seed: int
    setup: dict[str, Any]
    sources: Provenance
    units: Units
    finding: str = ""
    name: str | UnsetType = UNSET

    def write_finding(self) -> str:
        """Return what was found, in a few plain sentences. They are stored as `finding`."""
        raise NotImplementedError

    def text_tables(self) -> list[TextTable]:
        """Return the tables for people to read, on the terminal and in reports. The main one is first."""
        raise NotImplementedError

    def table_configs(self) -> Sequence[TableFields]:
        """Return the table config of each of its cells."""
        raise NotImplementedError

    def games_played(self) -> int:
        """Return the games of all its cells."""
        raise NotImplementedError

    def leading_plots(self) -> list[str]:
        """Return the names of the plots that bear out its finding, best first. With none, its first plot leads."""
        return []

    def missing_plots(self) -> str:
        """Return a sentence on the plots that cannot be drawn from what an earlier version stored, if there are any."""
        return ""

    def footnote(self) -> str:
        """Return a paragraph to print after the finding, which explains it or says where to look next."""
        return ""

    def closing_lines(self) -> list[str]:
        """Return the lines to print last. They are never wrapped, so that they can be pasted."""
        return []

    def labels(self) -> list[str]:
        """Return the labels of the strategies that its plots give a colour."""
        return []

    def specs(self) -> list[str]:
        """Return the SPECs of those who played, for the set-up in a report."""
        return self.setup.get("strategies", [])

    def setup_notes(self) -> list[str]:
        """Return the notes on its set-up, for a report."""
        return []

    def axis_names(self) -> Sequence[str]:
        """Return the names of its axes."""
        return []

    def with_finding(self) -> Self:
        self.finding = self.write_finding()
        return self

    def parts(self) -> "dict[str, GameDocument]":
        return {"": self}

    def heading(self) -> str:
        return f"{self.command.capitalize()}: {self.describe_table()}"

    def describe_table(self) -> str:
        """Return the game and its table config in a few words, without what an axis varies."""
        parts = [title_of(self.game)]
        for name, noun in (("players", "player"), ("decks", "deck")):
            if name not in self.axis_names():
                sizes = sorted({getattr(table, name) for table in self.table_configs()})
                parts.append(("" if len(sizes) == 1 else f"{sizes[0]} to ") + counted(sizes[-1], noun))
        parts += [f"{self.setup['preset']} rules"] if "preset" in self.setup else []
        return ", ".join(
            parts + [f"{name}={format_value(value)}" for name, value in self.setup.get("rules", {}).items()]
        )

    def headline(self) -> str:
        """Return the first line that is printed: the table config, the games and the seed."""
        return f"{self.describe_table()}: {counted(self.games_played(), 'game')}, seed {self.seed}"

    def rule_sets(self) -> Mapping[str, Sequence[TableFields]]:
        """Return its table configs under a heading, or under one for each preset if that is an axis."""
        return {"Rules": self.table_configs()}

    def rules_in_full(self, leave_out_off: bool = False) -> dict[str, str]:
        """Return the value of every rule as one text, for each heading of `rule_sets`."""
        return {name: _rules_of(tables, leave_out_off) for name, tables in self.rule_sets().items()}

    def show(self, console: "Console") -> None:
        """Print the headline, the tables and the finding, which comes last so that it stays on the screen."""
        say(console, self.headline())
        if self.sources.presets:  # its name does not tell what a preset leaves as published
            for name, rules in self.rules_in_full(leave_out_off=True).items():
                say(console, f"{name}: {rules}", "dim")
        console.print()
        for table in self.text_tables():
            print_table(console, table)
        say(console, self.finding, "bold")
        for notice in self.notices():
            say(console, notice, "bold")
        if footnote := self.footnote():
            say(console, footnote)
        for line in self.closing_lines():
            console.print(line, soft_wrap=True)

    def strategy_words(self, specs: Sequence[str]) -> list[str]:
        """Return the words by which its command line names these strategies."""
        return [word for spec in specs for word in ("-s", spec)]

    def command_line(self) -> str:
        """Return the command that gives this result again."""
        setup = dict(self.setup)
        words = ["cardsim", self.command, self.game, *self.strategy_words(setup.pop("strategies", []))]
        for name, value in setup.pop("rules", {}).items():
            words += ["--rule", f"{name}={format_value(value)}"]
        for name, values in setup.pop("vary", {}).items():
            words += ["--vary", f"{name}={','.join(map(format_value, values))}"]
        for name, values in setup.items():
            for value in values if isinstance(values, list) else [values]:
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [format_value(value)])]
        return shell_line(words)


@dataclass(kw_only=True)
class TableDocument(TableFields, GameDocument):
    """The document of an experiment with one table config."""

    games: int

    def table_configs(self) -> Sequence[TableFields]:
        return [self]

    def games_played(self) -> int:
        return self.games


def _rules_of(tables: Sequence[TableFields], leave_out_off: bool) -> str:
    names = dict.fromkeys(name for each in tables for name in each.rules)  # a rule file brings its parameters
    values = {
        name: " or ".join(dict.fromkeys(format_value(each.rules[name]) for each in tables if name in each.rules))
        for name in names
    }
    shown = [f"{name}={value}" for name, value in values.items() if not (leave_out_off and value in _OFF)]
    return ", ".join(shown) + ("; the others are off" if len(shown) < len(values) else "")
