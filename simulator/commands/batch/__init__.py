"""The command `batch`: the experiments of a study file, one after another."""

from simulator.commands.batch.document import Batch
from simulator.commands.batch.options import BatchOptions
from simulator.commands.common.command import command
from simulator.commands.common.result import Result, TidyTable


class BatchResult(Result):
    """The result of `batch`. `experiments` has a row for each, and `result[name]` is that one's own result."""

    document_class = Batch

    experiments: TidyTable
    title: str
    finding: str


@command(BatchOptions, place=100, example="cardsim batch examples/decks.toml --out results/runs/decks")
def batch(options: BatchOptions) -> BatchResult:
    """Run the experiments of a study file.

    Options that are given here override the file's.

    Returns:
        The results of all the experiments.
    """
    from simulator.commands.batch.experiment import run_study

    return BatchResult.of(run_study(options))
