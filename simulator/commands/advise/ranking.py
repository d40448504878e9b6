"""Every move of one position, ranked."""

from collections.abc import Callable

from simulator.commands.advise.evaluator import SECOND, DecisionPoint, Evaluator
from simulator.execution.threads import interruptibly
from simulator.kernel.chance import bits_at
from simulator.search.comparison import PairedComparison

_WORK = 2 * SECOND
_LEAST_GUESSES, _MOST_GUESSES = 20, 100_000


def weigh(
    evaluator: Evaluator,
    point: DecisionPoint,
    key: int,
    guesses: int | None,
    workers: int,
    show: Callable[[int, int], None],
) -> PairedComparison:
    """Without a number of guesses, it makes as many as a fixed amount of work allows. `show` takes done and total."""
    work = interruptibly(lambda: evaluator.work(point, bits_at(key, 1), _WORK))
    affordable = int(float(f"{_WORK / work / len(point.moves):.2g}"))
    total = guesses or min(max(affordable, _LEAST_GUESSES), _MOST_GUESSES)
    return evaluator.play_on_threads(point, bits_at(key, 2), total, work, workers, lambda done: show(done, total))
