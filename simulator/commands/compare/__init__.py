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
    """Which strategy is best, and could that be chance?

    Seats are drawn fairly, and each deal is played in every rotation. With no -s, the quick built-in strategies meet.

    Returns:
        The ranking, and a verdict on each pair of strategies.
    """
    from simulator.commands.compare.experiment import CompareExperiment

    return CompareResult.of(CompareExperiment.run(options))
