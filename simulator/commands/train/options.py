"""The options of `train`."""

from dataclasses import dataclass

from simulator.commands.common.command import CommandOption, option, switch
from simulator.commands.common.options import (
    Count,
    ExecutorOptions,
    ExperimentOptions,
    Location,
    Number,
    Specs,
    Switch,
    check_games,
)
from simulator.inputs.options import BY, Real
from simulator.reporting.cells import By

_TIME_COST = Real(low=0, high=0.1, default=0.0)


@dataclass(kw_only=True)
class TrainOptions(ExecutorOptions, ExperimentOptions):
    """The options of `train`."""

    against: Specs = option(
        "SPEC", "Repeatable. Its opponents in training. Default: itself and the built-in ones.", is_repeatable=True
    )
    start: Location = option("MODEL", "Go on from a FILE.npz, or from a bundled network, by its player's name.")
    games: Count = option("N", "The games to train on. Default: about two minutes' worth on two cores.", check_games)
    by: CommandOption[str | None, By | None] = option(
        "win|loss", "Learn to win, or to avoid losing. Default: loss where losses matter.", BY.read
    )
    league: Switch = switch("Also meet its own past copies, and networks that are trained to exploit them.")
    time_cost: CommandOption[Number, float | None] = option(
        "SHARE",
        "The share of the reward that each decision costs, so that it does not stall. Try 0.02.",
        _TIME_COST.read,
    )
