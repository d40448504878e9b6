"""Checkpoints of version 1.0, which have no checksums and whose tallies count less than today's."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Protocol

PLAYED_AGAIN = "cardsim 1.0 counted less than is now needed, so {games:,} games are played again."
# Before version 1.2 a finished folder kept no tallies, and those in a checkpoint of 1.0 are not whole enough to extend.
NO_TALLIES = "This folder lacks the tallies to go on from, as older ones do, so its games are played again from deal 1."


class _Tally(Protocol):
    def __getitem__(self, name: str) -> Counter[tuple[int, ...]]: ...


def lacks_checksums(checkpoint: Mapping[str, Any]) -> bool:
    """Return whether version 1.0 wrote this checkpoint."""
    return "checksum" not in checkpoint


def with_unknown_checksums(progress: dict[str, Any]) -> dict[str, Any]:
    """Return a checkpoint's progress with None for each checksum that it lacks."""
    return {"finished_checksum": None, "part_checksums": [None] * len(progress["parts"])} | progress


def check_tally(tally: _Tally, players: int, entrants: int, is_balanced: bool) -> None:
    """Raise ValueError unless the counts agree with each other. This stands in for a checksum."""
    games, finished = tally["games"].total(), tally["lengths"].total()
    if tally["seats_played"].total() != games * players:
        raise ValueError(f"a tally is not that of {players} players")
    by_entrant = (key[0] for name in ("seats_played", "scores", "wins", "losses") for key in tally[name])
    if not all(0 <= entrant < entrants for entrant in by_entrant):
        raise ValueError(f"a tally is not that of {entrants} strategies")
    decided = _games_in(tally, "wins")
    has_deal_sums = tally["own"] and tally["crossed"] and (tally["deal_lengths"] or not finished)
    if not (
        finished <= decided <= games
        and decided == _games_in(tally, "losses") == _games_in(tally, "seat_wins")
        and tally["scores"].total() == finished * players
        and (has_deal_sums or not (games and is_balanced))
    ):
        raise ValueError("a tally's counts do not add up")


def is_outdated(tally: _Tally, is_balanced: bool, losses_matter: bool) -> bool:
    """Return whether a tally lacks something that a result now needs.

    It has no losses by seat, which a comparison does not show, and no winner or loser of any unfinished game.
    """
    if not is_balanced and tally["losses"] and not tally["seat_losses"]:
        return True
    return losses_matter and _games_in(tally, "losses") < tally["games"].total()


def _games_in(tally: _Tally, name: str) -> Fraction:
    """Return the number of games in a count of wins or losses, where those who tie share a game."""
    return sum((Fraction(count, tied) for (_, tied), count in tally[name].items()), Fraction())
