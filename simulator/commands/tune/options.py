"""The options of `tune`."""

from dataclasses import KW_ONLY, dataclass

from simulator.commands.common.command import CommandOption, argument, option, reworded
from simulator.commands.common.options import Count, ExecutorOptions, ExperimentOptions, RateOptions, Spec
from simulator.reporting.cells import By


@dataclass
class TuneOptions(ExecutorOptions, ExperimentOptions):
    """The options of `tune`."""

    strategy: Spec = argument(
        "SPEC", "The strategy to tune. Default: the first built-in one with parameters.", is_required=False
    )
    _: KW_ONLY
    against: Spec = option("SPEC", "Who fills the other seats. Default: the best baseline.")
    games: Count = reworded(
        RateOptions, "games", "The most games to play in all. Default: ten times the game's usual number."
    )
    by: CommandOption[str | None, By] = reworded(
        RateOptions, "by", "Raise the win rate (default), or lower the loss rate."
    )
