"""The command `review`: where a person or a strategy went wrong."""

from pathlib import Path
from typing import ClassVar

from simulator.commands.common.command import command
from simulator.commands.common.result import TableResult, TidyTable
from simulator.commands.review.document import Review
from simulator.commands.review.options import ReviewOptions
from simulator.reporting.timelines import Timeline, read_timelines


class ReviewResult(TableResult):
    """The result of `review`. `worst` has a row for each of the costliest decisions, and `mistakes` for each kind."""

    document_class: ClassVar[type[Review]] = Review

    worst: TidyTable
    mistakes: TidyTable
    by: str
    player: str
    against: str
    afterwards: str
    decisions: int
    baseline: str | None
    cost_per_game: float
    cost_per_game_low: float
    cost_per_game_high: float
    mean_cost: float
    mean_cost_low: float
    mean_cost_high: float

    def _timelines(self) -> list[Timeline]:
        return read_timelines(Path(self.saved)) if self.saved else []


@command(ReviewOptions, place=70, example="cardsim review shiesta -s saver -s tactician")
def review(options: ReviewOptions) -> ReviewResult:
    """Find a player's costliest mistakes.

    Judges your moves in a played game, or those of the first -s, by what the player could know at the time.

    Returns:
        What the choices cost in a game and each, the kinds of mistake, and the costliest decisions.
    """
    from simulator.commands.review.sources import review_source

    return ReviewResult.of(review_source(options))
