"""The command `advise`: what to play in one position."""

from simulator.commands.advise.document import Advice
from simulator.commands.advise.options import AdviseOptions
from simulator.commands.common.command import command
from simulator.commands.common.result import TableResult, TidyTable


class AdviseResult(TableResult):
    """The result of `advise`. `moves` has a row for each legal move, best first."""

    document_class = Advice

    moves: TidyTable
    by: str
    against: str
    afterwards: str
    instruction: str
    forced: bool
    position: str
    turn: int | None
    summary: str
    why: list[str]


@command(
    AdviseOptions,
    place=50,
    example='cardsim advise shiesta --preset shithead --pile "5 8" --stock 4 \\\n'
    '  --me "4 9 9 K / 2 10 A / ?3" --other "J Q ? / 5 6 8 / ?3"',
)
def advise(options: AdviseOptions) -> AdviseResult:
    """Recommend a move in a given position.

    It tries every legal move in imagined games, in which the cards that you cannot see are dealt afresh, and proves
    a win or a loss by force where it can. Write ? for a card that you do not know, and ?5 for five.

    Returns:
        Every legal move, with its estimated win and loss rates, what is proved of it, and the turns that follow.
    """
    from simulator.commands.advise.advising import advise_on

    return AdviseResult.of(advise_on(options))
