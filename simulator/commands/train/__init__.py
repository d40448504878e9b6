"""The command `train`: a network for one table."""

from simulator.commands.common.command import command
from simulator.commands.common.result import TableResult, TidyTable
from simulator.commands.train.document import Training
from simulator.commands.train.options import TrainOptions


class TrainResult(TableResult):
    """The result of `train`.

    Attributes:
        results: The model's rates in one seat against a table of each rival.
        curve: Its rates against `curve_against` after each tenth of the training.
        model: The trained player's SPEC: a file in `out`, or else a temporary one. It is None under `no_save`.
        by: `win` if it sought the win, or `loss` if it avoided the loss.
        curve_against: The SPEC of the first rival.
        expert: The bundled player that `start` takes, if the game has one.
    """

    document_class = Training

    results: TidyTable
    curve: TidyTable
    model: str | None
    by: str
    curve_against: str
    expert: str | None


@command(TrainOptions, place=80, example="cardsim train shiesta --preset karma --players 4 --by loss")
def train(options: TrainOptions) -> TrainResult:
    """Train a neural network to play your rules.

    The network is saved as model.npz, which any command takes as a strategy after -s.

    Returns:
        The model's path, its rates against each rival, and its learning curve.
    """
    from simulator.commands.train.experiment import TrainExperiment

    return TrainResult.of(TrainExperiment.run(options))
