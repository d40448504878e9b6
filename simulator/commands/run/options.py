"""The options of `run`."""

from dataclasses import dataclass

from simulator.commands.common.command import CommandOption, reworded
from simulator.commands.common.options import PLAYERS_BY_LINEUP, RateOptions, Series


@dataclass(kw_only=True)
class RunOptions(RateOptions):
    """The options of `run`."""

    players: CommandOption[Series, Series] = reworded(RateOptions, "players", PLAYERS_BY_LINEUP)
