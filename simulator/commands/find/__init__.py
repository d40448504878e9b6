"""The command `find`: notable games of a stored run."""

from simulator.commands.common.command import command
from simulator.commands.common.result import Result, TidyTable
from simulator.commands.find.document import Found
from simulator.commands.find.options import FindOptions


class FindResult(Result):
    """The result of `find`. `found` has a row for each game, with the command that replays it."""

    document_class = Found

    found: TidyTable
    units: dict[str, str]
    folder: str
    question: str
    label: str | None
    games: int


@command(FindOptions, place=180, example="cardsim find --longest 5")
def find(options: FindOptions) -> FindResult:
    """Find notable games in a stored run.

    It plays the run's games again, so it needs no --keep-games, and prints the replay command of each game found.

    Returns:
        The games that were found.
    """
    from simulator.commands.find.search import find_games

    return FindResult.of(find_games(options))
