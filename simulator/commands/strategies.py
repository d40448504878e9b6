"""The command `strategies`: the built-in strategies of each game."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from simulator.commands.common.command import Options, argument, command
from simulator.commands.common.listing import Listing, option_fields, option_lines, paragraph
from simulator.commands.common.options import Text

if TYPE_CHECKING:
    from simulator.games import Game


@dataclass
class StrategiesOptions(Options):
    """The options of `strategies`."""

    game: Text = argument("GAME", "The game whose strategies to list. Default: all games.", is_required=False)


@command(StrategiesOptions, place=140, example="cardsim strategies shiesta")
def strategies(options: StrategiesOptions) -> Listing:
    """List the built-in strategies.

    Each comes with its description and its parameters.
    """
    from simulator.games.registry import find_game, usable_games

    games = usable_games() if options.game is None else [find_game(options.game)]
    entries = [
        {
            "game": game.name,
            "name": strategy.name,
            "description": strategy.description,
            "parameters": option_fields({**strategy.parameters, **game.traits}),
            "is_expert": strategy.name == game.expert,
        }
        for game in games
        for strategy in game.all_strategies
    ]
    about = {} if options.game is None else {"game": games[0].name, "engine": games[0].engine}
    return Listing("strategies", [line for game in games for line in _lines(game)], about | {"strategies": entries})


def _lines(game: "Game") -> Iterator[str]:
    yield f"Strategies for {game.name}. Set parameters as -s NAME:KEY=VALUE,KEY=VALUE\n"
    for strategy in game.all_strategies:
        yield f"{strategy.name}  (the game's expert)" if strategy.name == game.expert else strategy.name
        for text in strategy.description.split("\n\n"):
            yield from paragraph(text, 4)
        yield from (*option_lines(strategy.parameters, 4), "")
    if game.traits:
        yield from ("With any strategy", *option_lines(game.traits, 4), "")
