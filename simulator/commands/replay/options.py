"""The options of `replay`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from simulator.commands.common.command import CommandOption, argument, option, reworded
from simulator.commands.common.options import (
    PLAYERS_BY_LINEUP,
    SPECS_HELP,
    NoJitOption,
    Number,
    QuietOption,
    Series,
    SetupOptions,
    Specs,
    strategies_option,
)


@dataclass
class ReplayOptions(QuietOption, NoJitOption, SetupOptions):
    """The options of `replay`."""

    source: CommandOption[str | Path, str | Path] = argument("GAME|DIR", "A game, or the folder of a run.")
    strategies: Specs = strategies_option(SPECS_HELP)
    _: KW_ONLY
    players: CommandOption[Series, Series] = reworded(SetupOptions, "players", PLAYERS_BY_LINEUP)
    game: CommandOption[Number, Number] = option("K", "The game's number. Default: 1.")
    deal: CommandOption[Number, Number] = option("D", "Play this deal with the -s seated in the order given.")
    cell: CommandOption[Number, Number] = option("N", "The cell of a stored sweep. Default: 1.")
    round: CommandOption[Number, Number] = option("N", "Show this round in full, in a game that has rounds.")
