"""The command `train`: a network for one table."""

from typing import TYPE_CHECKING

from simulator.commands.common.command import command
from simulator.commands.common.result import TableResult
from simulator.commands.train.document import Training
from simulator.commands.train.options import TrainOptions

if TYPE_CHECKING:
    from pandas import DataFrame


class TrainResult(TableResult):
    """The result of `train`. `model` is the trained player's SPEC: a file in `out`, or else a temporary one."""

    document_class = Training

    results: "DataFrame"
    curve: "DataFrame"
    model: str | None
    by: str
    curve_against: str
    expert: str | None


@command(TrainOptions, place=80, example="cardsim train shiesta --preset karma --players 4 --by loss")
def train(options: TrainOptions) -> TrainResult:
    """How well can our rules be played?

    Trains a small network for this table. Its model.npz is a strategy, to name after -s.

    Returns:
        The model's path, its rates against each rival, and its learning curve.
    """
    from simulator.commands.train.experiment import TrainExperiment

    return TrainResult.of(TrainExperiment.run(options))
