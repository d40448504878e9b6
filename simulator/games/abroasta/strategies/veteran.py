"""A few rules of thumb, drawn from how `master` and `tactician` play. The study measures each by leaving it out."""

from enum import IntEnum

from simulator.games.abroasta.decisions import strategy
from simulator.games.abroasta.ranks import ACE, OPEN
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT, Reach, View
from simulator.kernel.bits import each, highest, lowest, without


class Tip(IntEnum):
    """The rules of thumb, any one of which `ignore` leaves out."""

    NONE = 0
    SIT = 1
    ACE = 2
    HIGH = 3
    YIELD = 4
    PILE = 5


def _worth_laying(view: View, ignore: Tip) -> int:
    moves = view.legal
    for move in each(view.legal):
        if ignore != Tip.SIT and not view.unseen(move):
            moves = without(moves, move)
    holds_aces = ignore != Tip.ACE and (view.copies(ACE) == 1 or view.rules.decks > 1)
    return without(moves, OPEN) if holds_aces else moves


@strategy
def veteran(view: View, ignore: Tip = Tip.NONE) -> Reach:
    """Follow five tips, and slap the smallest pile. `ignore` leaves a tip out, by its name.

    1. sit: hold back a rank that nobody else still has, unless it is your last card. Wait if you have no other move.
    2. ace: in the same way, do not open a pile with your only ace, or with any ace if there are several decks.
    3. high: of your other moves, lay the highest. Opening a pile counts as lowest.
    4. yield: when everyone waits and you must move, give up your lowest move.
    5. pile: where a card fits several piles, build on the largest.
    """
    moves, pile = _worth_laying(view, ignore), SMALLEST if ignore == Tip.PILE else LARGEST
    if not moves:
        if not view.must_move and view.hand_size(view.seat) > 1:
            return WAIT
        return Reach(highest(view.legal) if ignore == Tip.YIELD else lowest(view.legal), pile)
    return Reach(lowest(moves) if ignore == Tip.HIGH else highest(moves), pile)
