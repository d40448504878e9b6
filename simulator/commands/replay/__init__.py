"""The command `replay`: one game, move by move."""

from typing import Any

from simulator.commands.common.command import command
from simulator.commands.common.result import Result, TidyTable
from simulator.commands.replay.document import Replay
from simulator.commands.replay.options import ReplayOptions


class ReplayResult(Result):
    """The result of `replay`. `moves` has a row for each event, and seats count from 1."""

    document_class = Replay

    moves: TidyTable
    players: int
    decks: int
    rules: dict[str, Any]
    changed_rules: dict[str, Any]
    units: dict[str, str]
    number: int
    deal: int
    seats: list[dict[str, Any]]
    moves_complete: bool
    scores: list[int] | None
    winners: list[int]
    losers: list[int]
    length: int | None
    highlights: list[str]
    cell: int
    at: dict[str, Any]
    round: int
    html: str


@command(ReplayOptions, place=170, example="cardsim replay shiesta -s saver -s lowest --seed 1 --game 42")
def replay(options: ReplayOptions) -> ReplayResult:
    """Show one game, move by move.

    A loop is shown once. A game in rounds is summed up round by round. --json has every move, and --html writes a
    page to step through.

    Returns:
        The game's events and its outcome.
    """
    from simulator.commands.replay.recording import replay_source

    return ReplayResult.of(replay_source(options))
