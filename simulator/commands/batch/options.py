"""The options of `batch`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from simulator.commands.common.command import CommandOption, argument, reworded
from simulator.commands.common.options import (
    Count,
    ExecutorOptions,
    GridOptions,
    KeepGamesOption,
    NoJitOption,
    OutputOptions,
    StrictOption,
)

_OVERRIDES = "Use this value in every experiment, in place of the file's."


@dataclass
class BatchOptions(OutputOptions, ExecutorOptions, KeepGamesOption, NoJitOption, StrictOption):
    """The options of `batch`."""

    study: CommandOption[str | Path, str | Path] = argument("STUDY.toml", "A study file.")
    _: KW_ONLY
    games: Count = reworded(GridOptions, "games", _OVERRIDES)
    seed: Count = reworded(GridOptions, "seed", _OVERRIDES)
