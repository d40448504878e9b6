"""The options of `replay`."""

import os
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from simulator.commands.common.command import CommandOption, Scope, argument, option, reworded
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
from simulator.errors import BadInput
from simulator.inputs.files import path_of


def _check_page(name: str, given: object) -> Path:
    path = path_of(str(given))
    if path.suffix.lower() not in (".html", ".htm") or os.path.isdir(path):  # noqa: PTH112 - takes any text
        raise BadInput(f"--{name} takes a file whose name ends in .html, such as game.html.")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise BadInput(f"There is no folder {path.parent} to write the page in.")
    return path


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
    html: CommandOption[str | Path | None, Path | None] = option(
        "FILE", "Write a page that shows the cards, and print only the outcome.", _check_page, scope=Scope.OUTPUT
    )
