"""A command's options as they were given: on the command line, in Python, in a study file or in a stored set-up."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypedDict

from simulator.errors import BadInput, unknown
from simulator.inputs.options import Choice, Flag, Option
from simulator.inputs.text import listed, read_games
from simulator.usercode.strategy import Strategy

Spec = str | Path | Strategy
Number = int | float | str | None
Series = Number | Iterable[int | str]

BY = Choice(words={"win": 0, "loss": 1}, default="win")
FLAG = Flag(default=False)

_ALSO_SPELLED = {"strategy": "strategies", "rule": "rules", "experiments": "experiment"}


class Workers(TypedDict, total=False):
    """Options that change no result. `quiet` silences the notices and the progress bar."""

    workers: Number
    scheduler: str | None
    chunk_size: Number
    quiet: bool


class Playing(Workers, total=False):
    games: Number
    seed: Number
    no_jit: bool | None
    strict: bool | None
    out: str | Path | None
    no_save: bool


class BatchOptions(Playing, total=False):
    keep_games: bool | None


class TableOptions(TypedDict, total=False):
    players: Series
    decks: Series
    rules: Mapping[str, Any] | Sequence[str] | None
    preset: str | Path | None


class RunOptions(TableOptions, BatchOptions, total=False):
    precision: Number
    by: str | None
    events: bool | None


class CompareOptions(RunOptions, total=False):
    margin: Number
    until_decided: bool
    matchups: bool


class SweepOptions(CompareOptions, total=False):
    vary: Mapping[str, Any] | Sequence[str] | None
    compare: bool
    network: str | None


class Options(dict[str, Any]):
    """Unchecked values by name. One that was not given is absent, or None."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any], known: type, **arguments: object) -> Self:
        """`known` is the TypedDict of the function's keywords, and `arguments` are its other parameters."""
        takes_list = "strategies" in arguments
        named = known_options("option", keywords, [*known.__annotations__, *["strategies"] * takes_list])
        if takes_list:
            arguments["strategies"] = listed(arguments["strategies"]) + listed(named.get("strategies"))
        return cls(
            (name, list(value) if isinstance(value, Iterator) else value)
            for name, value in (named | arguments).items()
            if value is not None
        )

    def read(self, name: str, option: Option) -> Any:
        """The checked value, or else the option's default."""
        return option.default if self.get(name) is None else option.read(name, self[name])

    def flag(self, name: str) -> bool:
        return self.read(name, FLAG)

    def games(self) -> int | None:
        return None if self.get("games") is None else read_games(self["games"])

    def take_out(self) -> str | Path | None:
        if FLAG.read("no_save", self.pop("no_save", False)) and "out" in self:
            raise BadInput("--out and --no-save contradict each other. Give only one of them.")
        return self.pop("out", None)

    def take_workers(self) -> dict[str, Any]:
        """The arguments of an Executor."""
        return {name: self.pop(name) for name in Workers.__annotations__ if name in self}


def known_options(kind: str, given: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """The options under their usual names. One that is not known is an error."""
    options: dict[str, Any] = {}
    for key, value in given.items():
        name = _ALSO_SPELLED.get(key, key)
        if name not in known:
            raise unknown(kind, key, known)
        if name in options:
            raise BadInput(f"The {kind} {name} is given in two spellings. Use one.")
        options[name] = value
    return options
