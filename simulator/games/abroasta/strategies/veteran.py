"""A few rules of thumb, drawn from how `master` and `tactician` play. The study measures each by leaving it out."""

from enum import IntEnum

from simulator.games.abroasta.decisions import strategy
from simulator.games.abroasta.ranks import ACE, OPEN
from simulator.games.abroasta.view import LARGEST, WAIT, Reach, View
from simulator.kernel.bits import each, highest, lowest, only, without


class Tip(IntEnum):
    NONE = 0
    SIT = 1
    ACE = 2
    CONTEST = 3
    HIGH = 4
    YIELD = 5


def _worth_laying(view: View, ignore: Tip) -> int:
    moves = view.legal
    for move in each(view.legal):
        if ignore != Tip.SIT and not view.unseen(move):
            moves = without(moves, move)
    holds_aces = ignore != Tip.ACE and (view.copies(ACE) == 1 or view.rules.decks > 1)
    return without(moves, OPEN) if holds_aces else moves


def _most_contested(view: View, moves: int) -> int:
    most, found = 0, 0
    for move in each(moves):
        if view.unseen(move) > most:
            most, found = view.unseen(move), 0
        found |= only(move) * (view.unseen(move) == most)
    return found


@strategy
def veteran(view: View, ignore: Tip = Tip.NONE) -> Reach:
    """Follow five tips, build on the largest pile, and slap the smallest. `ignore` leaves a tip out, by its name.

    1. sit: hold back a rank that nobody else still has, unless it is your last card. Wait if you have no other move.
    2. ace: in the same way, do not open a pile with your only ace, or with any ace if there are several decks.
    3. contest: of your other moves, lay the rank of which the others still hold most.
    4. high: among those, lay the highest. Opening a pile counts as lowest.
    5. yield: when everyone waits and you must move, give up your lowest move.
    """
    moves = _worth_laying(view, ignore)
    if not moves:
        if not view.must_move and view.hand_size(view.seat) > 1:
            return WAIT
        return Reach(highest(view.legal) if ignore == Tip.YIELD else lowest(view.legal), LARGEST)
    if ignore != Tip.CONTEST:
        moves = _most_contested(view, moves)
    return Reach(lowest(moves) if ignore == Tip.HIGH else highest(moves), LARGEST)
