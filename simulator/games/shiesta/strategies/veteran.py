"""A few rules of thumb on top of `saver`, drawn from how `master` plays. The study measures each by leaving it out."""

from enum import IntEnum

from simulator.games.shiesta.decisions import strategy
from simulator.games.shiesta.ranks import NO_RANK, Rank
from simulator.games.shiesta.view import Lay, View, cheapest, dearest
from simulator.kernel.bits import above, each, has, how_many, without

_SHORT_STOCK = 5  # cards for each player
_GUESSED_STEP = 4  # ranks above the top, for a rival of whom nothing is known
_WORTH_A_LEAD = 3  # places in cheap-first order
_FURTHEST = 8  # lays thought ahead
_CAUGHT, _NEITHER, _LEADS = -1, 0, 1


class Tip(IntEnum):
    """The rules of thumb, any one of which `ignore` leaves out."""

    NONE = 0
    THREES = 1
    SINGLES = 2
    TOGETHER = 3
    FORESEE = 4
    AIM = 5
    TWOS = 6
    FOURS = 7


def _next(view: View, seat: int, is_forward: bool) -> int:
    return view.after(seat) if is_forward else view.before(seat)


def _answer(view: View, seat: int, top: int) -> int:
    """Return the rank that a rival is expected to lay on this top, or NO_RANK."""
    known = view.seen_ranks(seat) if view.hand_size(seat) else view.face_up_ranks(seat)
    return cheapest(view, view.legal_on(top) & (known or above(view.rules.normal, top + _GUESSED_STEP - 1)))


def _outcome(view: View, top: int, kept: int) -> int:
    """Predict one round of replies to your lay. Return _CAUGHT if you take the pile, and _LEADS if you lead next."""
    rules, me = view.rules, view.seat
    seat, is_forward = me, True
    for _ in range(_FURTHEST):
        is_forward ^= (has(rules.low_ranks, top) and rules.low_reverses) or has(rules.reverse_ranks, top)
        seat = _next(view, seat, is_forward)
        if has(rules.skip_ranks, top):
            seat = _next(view, seat, is_forward)
        is_attacked = has(rules.attack_ranks, top)
        if seat == me:
            return _CAUGHT if is_attacked or not kept & view.legal_on(top) else _NEITHER
        top = NO_RANK if is_attacked else _answer(view, seat, top)
        if top == NO_RANK:
            return _LEADS if _next(view, seat, is_forward) == me else _NEITHER
        if has(rules.free & ~rules.attack_ranks, top):
            break
    return _NEITHER


def _think_ahead(view: View, mine: int, foresees: bool, aims: bool) -> int:
    safe, leading = 0, 0
    for rank in each(view.legal & view.rules.ranked):
        outcome = _outcome(view, rank, without(mine, rank) or view.face_up_ranks(view.seat) or view.rules.ranks)
        safe |= (outcome != _CAUGHT) << rank
        leading |= (outcome == _LEADS) << rank
    usual, aimed = cheapest(view, safe if foresees and safe else view.legal), cheapest(view, leading)
    return aimed if aims and leading and view.cost(aimed) - view.cost(usual) <= _WORTH_A_LEAD else usual


def _making_four(view: View) -> int:
    for rank in each(view.legal & ~view.rules.attack_ranks):
        if view.copies(rank) + view.run(rank) >= 4:
            return rank
    return NO_RANK


def _keep_threes(view: View, ignore: Tip) -> int:
    others = view.legal & ~view.rules.attack_ranks
    keeps = ignore != Tip.THREES and view.stock_size < _SHORT_STOCK * view.players
    return dearest(view, others if keeps and others else view.legal)


@strategy(swap=_keep_threes)
def veteran(view: View, ignore: Tip = Tip.NONE) -> Lay:
    """Play as saver, with a few tips that a person can follow. `ignore` leaves one out, by its name.

    1. threes: if the stock starts with under five cards for each player, keep attack cards in hand at the swap.
    2. singles: lay queens, kings and aces one at a time, until the stock is gone and you hold nothing cheaper.
    3. together: from then on lay all copies of your cheapest rank, even of a free card.
    4. aim: for each ranked card, go round the table in your head. A rival lays the cheapest card that fits, of those
       that you know, or else picks up. If you know none, they lay four ranks higher, or pick up if that is not legal.
       Go up to three ranks higher than you would, to make the player before you pick up, so that you lead.
    5. foresee: unless the game is played out, pass over a card that would come back as a top that no other rank of
       yours can follow.
    6. twos: if the game is played out and the stock is gone, lay a wild card in place of an ace.
    7. fours: where four of a kind burn the pile, make four whenever you can.
    """
    rules, is_late = view.rules, view.stock_size == 0
    if rules.four_burns and ignore != Tip.FOURS and _making_four(view):
        return Lay(_making_four(view), view.copies(_making_four(view)))
    mine, rank = view.hand or view.face_up_ranks(view.seat), cheapest(view, view.legal)
    if how_many(view.legal & rules.ranked) > 1:
        rank = _think_ahead(view, mine, ignore != Tip.FORESEE and not rules.play_out, ignore != Tip.AIM)
    wild = view.legal & rules.wild_ranks
    if rules.play_out and is_late and ignore != Tip.TWOS and rank == Rank.ACE and wild:
        rank = cheapest(view, wild)
    is_last = is_late and rank == cheapest(view, mine)
    if has(rules.free, rank):
        lays_all = is_last and ignore != Tip.TOGETHER
    else:
        lays_all = is_last or rank < Rank.QUEEN or ignore == Tip.SINGLES
    return Lay(rank, view.copies(rank) if lays_all else 1)
