"""The options of `play`."""

from dataclasses import KW_ONLY, dataclass

from simulator.commands.common.command import CommandOption, reworded
from simulator.commands.common.options import EvaluatorOptions, ExperimentOptions, Series, Specs, strategies_option


@dataclass
class PlayOptions(ExperimentOptions, EvaluatorOptions):
    """The options of `play`."""

    strategies: Specs = strategies_option(
        "Repeatable. Your opponents. The last fills any seats that are left. Default: the game's expert."
    )
    _: KW_ONLY
    players: CommandOption[Series, Series] = reworded(
        ExperimentOptions, "players", "The number of players, including you. Default: 4, or you and each of several -s."
    )
