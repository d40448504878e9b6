"""The command `sweep`: a run or a comparison in each cell of some axes."""

from typing import TYPE_CHECKING, Any

from simulator.commands.common.command import command
from simulator.commands.common.result import GameResult
from simulator.commands.sweep.document import Sweep
from simulator.commands.sweep.options import SweepOptions

if TYPE_CHECKING:
    from pandas import DataFrame


class SweepResult(GameResult):
    """The result of `sweep`.

    `cells` has a row for each cell and strategy. The other tables are those of a run or a comparison, with a column
    for each axis.
    """

    document_class = Sweep

    cells: "DataFrame"
    summary: "DataFrame"
    scores: "DataFrame"
    lengths: "DataFrame"
    seats: "DataFrame"
    pairs: "DataFrame"
    matchups: "DataFrame"
    events: "DataFrame"
    entrant_events: "DataFrame"
    axes: list[str]
    skipped: "DataFrame | list[Any]"


@command(SweepOptions, place=30, example="cardsim sweep shiesta -s saver -s lowest --players 3..5 --decks 1..4")
def sweep(options: SweepOptions) -> SweepResult:
    """What do decks, players, rules or parameters change?

    Several axes give their product. With none, the axis is four deck counts.

    Returns:
        The figures of each cell.
    """
    from simulator.commands.sweep.experiment import SweepExperiment

    return SweepResult.of(SweepExperiment.run(options))
