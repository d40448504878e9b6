"""The command `run`: one line-up at one table."""

from simulator.commands.common.command import command
from simulator.commands.common.result import RatesResult, TidyTable
from simulator.commands.run.document import Run
from simulator.commands.run.options import RunOptions


class RunResult(RatesResult):
    """The result of `run`. `entrants` has a row for each strategy of the line-up, and `seats` one for each seat."""

    document_class = Run

    entrants: TidyTable
    seats: TidyTable


@command(RunOptions, place=10, example="cardsim run shiesta -s saver -s lowest --games 1M")
def run(options: RunOptions) -> RunResult:
    """Simulate one line-up of strategies.

    It reports win rates, scores, game lengths and the advantage of each seat. The last -s fills any seats that are
    left, and the line-up moves round by one seat with each game.

    Returns:
        The rates of each entrant and each seat, and the distributions of scores and lengths.
    """
    from simulator.commands.run.experiment import RunExperiment

    return RunResult.of(RunExperiment.run(options))
