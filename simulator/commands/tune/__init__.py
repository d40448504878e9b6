"""The command `tune`: a search for a strategy's best parameters."""

from typing import TYPE_CHECKING, Any

from simulator.commands.common.command import command
from simulator.commands.common.result import TableResult
from simulator.commands.tune.document import Tuned
from simulator.commands.tune.options import TuneOptions

if TYPE_CHECKING:
    from pandas import DataFrame


class TuneResult(TableResult):
    """The result of `tune`. `best["strategy"]` is the SPEC that was found, and `tuning` compares it with the start."""

    document_class = Tuned

    tuning: "DataFrame"
    generations: "DataFrame"
    by: str
    against: str
    tuned: list[str]
    start: dict[str, Any]
    best: dict[str, Any]


@command(TuneOptions, place=200, example="cardsim tune abroasta tactician --against highest")
def tune(options: TuneOptions) -> TuneResult:
    """Find a strategy's best parameters.

    Those declared with between(...) are searched, unless the SPEC fixes them.

    Returns:
        The best parameters found, measured on fresh deals beside those that it started from.
    """
    from simulator.commands.tune.experiment import TuneExperiment

    return TuneResult.of(TuneExperiment.run(options))
