"""Every move of one position, ranked."""

from collections.abc import Callable

from simulator.execution.threads import interruptibly
from simulator.kernel.chance import bits_at
from simulator.search.judge import SECOND, Judge, Question
from simulator.search.outcomes import Outcomes

_WORK = 2 * SECOND
_LEAST_GUESSES, _MOST_GUESSES = 20, 100_000


def weigh(
    judge: Judge, question: Question, key: int, guesses: int | None, workers: int, show: Callable[[int, int], None]
) -> Outcomes:
    """Without a number of guesses, it makes as many as a fixed amount of work allows. `show` takes done and total."""
    work = interruptibly(lambda: judge.work(question, bits_at(key, 1), _WORK))
    affordable = int(float(f"{_WORK / work / len(question.moves):.2g}"))
    total = guesses or min(max(affordable, _LEAST_GUESSES), _MOST_GUESSES)
    return judge.play_on_threads(question, bits_at(key, 2), total, work, workers, lambda done: show(done, total))
