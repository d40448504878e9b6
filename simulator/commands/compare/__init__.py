"""The command `compare`: strategies ranked in fair seatings."""

from simulator.commands.common.command import command
from simulator.commands.common.result import RatesResult, TidyTable
from simulator.commands.compare.document import Comparison
from simulator.commands.compare.options import CompareOptions


class CompareResult(RatesResult):
    """The result of `compare`.

    `ranking` has a row for each strategy, best first, and `pairs` one for each difference. `matchups` is there only
    with `matchups=True`.
    """

    document_class = Comparison

    ranking: TidyTable
    pairs: TidyTable
    matchups: TidyTable
    margin: float
    stronger: list[str]


@command(CompareOptions, place=20, example="cardsim compare abroasta -s hoarder -s highest --until-decided")
def compare(options: CompareOptions) -> CompareResult:
    """Rank strategies, with confidence intervals.

    The seating is drawn at random for each deal, which is then played in every rotation. Without -s, it compares the
    fast built-in strategies.

    Returns:
        The ranking, and a verdict on each pair of strategies.
    """
    from simulator.commands.compare.experiment import CompareExperiment

    return CompareResult.of(CompareExperiment.run(options))
