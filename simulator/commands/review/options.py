"""The options of `review`."""

from dataclasses import KW_ONLY, dataclass

from simulator.commands.common.command import CommandOption, Scope, argument, option, reworded
from simulator.commands.common.options import (
    AFTERWARDS_HELP,
    PLAYERS_BY_LINEUP,
    SPECS_HELP,
    Count,
    EvaluatorOptions,
    Location,
    NoJitOption,
    Series,
    Spec,
    Specs,
    check_games,
    strategies_option,
)
from simulator.errors import BadInput
from simulator.inputs.options import Whole

DEFAULT_GAMES, MOST_GAMES = 200, 100_000


def _check_games(name: str, given: object) -> int:
    if (games := check_games(name, given)) > MOST_GAMES:
        raise BadInput(f"A review takes {MOST_GAMES:,} games at most, since it tries each move of each many times.")
    return games


@dataclass
class ReviewOptions(NoJitOption, EvaluatorOptions):
    """The options of `review`."""

    source: Location = argument(
        "GAME|DIR", "A game, or a folder from play or run. Default: the latest.", is_required=False
    )
    strategies: Specs = strategies_option(SPECS_HELP)
    _: KW_ONLY
    players: CommandOption[Series, Series] = reworded(EvaluatorOptions, "players", PLAYERS_BY_LINEUP)
    games: Count = option("N", f"The games to review. Default: {DEFAULT_GAMES}.", _check_games)
    guesses: Count = option(
        "N",
        "Imagined games for each move; more find smaller mistakes. Default: set by work.",
        Whole(low=2, high=10_000, default=None).read,
    )
    afterwards: Spec = option("SPEC", AFTERWARDS_HELP)
    out: Location = option(
        "DIR", "Save the review there, with the cards that its report shows. Default: nowhere.", scope=Scope.OUTPUT
    )
