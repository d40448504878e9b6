"""The options of `train`."""

from dataclasses import dataclass

from simulator.commands.common.command import CommandOption, option
from simulator.commands.common.options import (
    BY,
    Count,
    ExecutorOptions,
    ExperimentOptions,
    Location,
    Specs,
    check_games,
)
from simulator.reporting.cells import By


@dataclass(kw_only=True)
class TrainOptions(ExecutorOptions, ExperimentOptions):
    """The options of `train`."""

    against: Specs = option(
        "SPEC", "Repeatable. Its opponents in training. Default: itself and the built-in ones.", is_repeatable=True
    )
    start: Location = option("MODEL", "Go on from a FILE.npz, or from the game's expert, by its name.")
    games: Count = option("N", "The budget. Default: about two minutes of two cores.", check_games)
    by: CommandOption[str | None, By | None] = option(
        "win|loss", "Seek the win, or avoid the loss. Default: loss where losses matter.", BY.read
    )
