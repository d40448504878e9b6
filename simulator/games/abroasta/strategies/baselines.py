"""The simple strategies that others are measured against."""

from simulator.games.abroasta.decisions import strategy
from simulator.games.abroasta.ranks import ACE, OPEN
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT, Reach, SlapView, View
from simulator.kernel import bits


def _any_pile(view: SlapView) -> int:
    return view.random_below(view.piles)


@strategy(slap=_any_pile)
def random(view: View) -> Reach:
    """Make any legal move, on any pile, and slap any pile, by chance."""
    return Reach(view.random_member(view.legal), view.random_below(2))


@strategy
def lowest(view: View) -> Reach:
    """Open if you can, or else lay your lowest legal rank, on the smallest pile."""
    return Reach(bits.lowest(view.legal), SMALLEST)


@strategy
def highest(view: View) -> Reach:
    """Lay your highest legal rank, on the largest pile. Open only when there is nothing else."""
    return Reach(bits.highest(view.legal), LARGEST)


@strategy
def hoarder(view: View) -> Reach:
    """Play as highest, but hold back your only ace for as long as you may, unless it is your last card."""
    only_opens = view.legal == bits.only(OPEN)
    if only_opens & (not view.must_move) & (view.copies(ACE) == 1) & (view.hand_size(view.seat) > 1):  # one branch
        return WAIT
    return Reach(bits.highest(view.legal), LARGEST)
