"""The command `tune`: a search for a strategy's best parameters."""

from typing import Any

from simulator.commands.common.command import command
from simulator.commands.common.result import TableResult, TidyTable
from simulator.commands.tune.document import Tuned
from simulator.commands.tune.options import TuneOptions


class TuneResult(TableResult):
    """The result of `tune`. `best["strategy"]` is the SPEC that was found, and `tuning` compares it with the start."""

    document_class = Tuned

    tuning: TidyTable
    generations: TidyTable
    by: str
    against: str
    tuned: list[str]
    start: dict[str, Any]
    best: dict[str, Any]


@command(TuneOptions, place=200, example="cardsim tune abroasta tactician --against highest")
def tune(options: TuneOptions) -> TuneResult:
    """Find a strategy's best parameters.

    It searches the parameters that are declared with between(...), except those that the SPEC sets.

    Returns:
        The best parameters found, measured on fresh deals beside those that it started from.
    """
    from simulator.commands.tune.experiment import TuneExperiment

    return TuneResult.of(TuneExperiment.run(options))
