"""The command `sweep`: a run or a comparison in each cell of some axes."""

from simulator.commands.common.command import command
from simulator.commands.common.result import AxisResult, TidyTable
from simulator.commands.sweep.document import Sweep
from simulator.commands.sweep.options import SweepOptions


class SweepResult(AxisResult):
    """The result of `sweep`.

    `cells` has a row for each cell and strategy. The other tables are those of a run or a comparison, with a column
    for each axis.
    """

    document_class = Sweep

    cells: TidyTable
    summary: TidyTable
    scores: TidyTable
    lengths: TidyTable
    seats: TidyTable
    pairs: TidyTable
    matchups: TidyTable
    events: TidyTable
    entrant_events: TidyTable


@command(SweepOptions, place=30, example="cardsim sweep shiesta -s saver -s lowest --players 3..5 --decks 1..4")
def sweep(options: SweepOptions) -> SweepResult:
    """Repeat a run over a range of settings.

    Each setting that is varied is an axis: the decks, the players, a rule or a strategy's parameter. Every combination
    of the axes' values is a cell. Without an axis, it tries four deck counts.

    Returns:
        The figures of each cell.
    """
    from simulator.commands.sweep.experiment import SweepExperiment

    return SweepResult.of(SweepExperiment.run(options))
