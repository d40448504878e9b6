"""The command `play`: a person against strategies, in the terminal."""

from typing import Any

from simulator.commands.common.command import command
from simulator.commands.common.result import TidyTable
from simulator.commands.play.document import Played
from simulator.commands.play.options import PlayOptions
from simulator.commands.review import ReviewResult
from simulator.reporting.timelines import Timeline


class PlayResult(ReviewResult):
    """The result of `play`. You are in seat 1, and `moves` are yours."""

    document_class = Played

    moves: TidyTable
    seats: list[dict[str, Any]]
    is_over: bool
    scores: list[int] | None
    winners: list[int]
    losers: list[int]
    length: int | None
    undone: list[dict[str, Any]]

    def _timelines(self) -> list[Timeline]:
        if (stored := super()._timelines()) or not self.saved:
            return stored
        from simulator.commands.play.unrecorded import timelines_by_replay

        return timelines_by_replay(self.saved)


@command(PlayOptions, place=60, example="cardsim play shiesta --preset shithead --players 3")
def play(options: PlayOptions) -> PlayResult:
    """Play against the computer in the terminal.

    Type the cards to lay, such as 9 9, or type pick up, hint, undo, help or quit. Enter makes the move shown in
    brackets. If you quit, the command resume continues the game.

    Returns:
        The outcome, your moves, and a review of them if the game is over.
    """
    from simulator.commands.play.experiment import PlayExperiment

    return PlayResult.of(PlayExperiment.run(options))
