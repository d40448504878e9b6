"""The simple strategies that others are measured against."""

from typing import Any

from simulator.games.shiesta.decisions import strategy
from simulator.games.shiesta.ranks import CHEAP_FIRST, ORDER_PLACES, OrderOption
from simulator.games.shiesta.view import KEEP, Lay, View, cheapest, dearest
from simulator.kernel import bits

_ORDER: Any = OrderOption(default="cheap", meaning="The ranks, most readily laid first.")


def lay_usual(view: View, rank: int) -> Lay:
    """Return the lay of `rank` that baselines make in `view`: every copy of a ranked card, or one of a free card."""
    return Lay(rank, 1 + (view.copies(rank) - 1) * bits.has(view.rules.ranked, rank))


def lay_cheapest(view: View) -> Lay:
    """Return the move of `lowest` and `saver` in `view`: the usual lay of the cheapest legal rank."""
    return lay_usual(view, cheapest(view, view.legal))


def save_dearest(view: View) -> int:
    """Return the rank that `saver` puts face up next in `view`: the dearest that it holds."""
    return dearest(view, view.legal)


@strategy
def random(view: View) -> Lay:
    """Lay any legal rank, and any number of its copies, by chance."""
    rank = view.random_member(view.legal)
    return Lay(rank, 1 + view.random_below(view.copies(rank)))


@strategy
def lowest(view: View) -> Lay:
    """Lay the cheapest legal rank: ranked cards upward, then wild, glass, burn and attack."""
    return lay_cheapest(view)


@strategy
def highest(view: View) -> Lay:
    """Lay the highest legal ranked card, and a free card only when there is none."""
    ranked, otherwise = view.legal & view.rules.ranked, cheapest(view, view.legal)
    return lay_usual(view, max(bits.highest(ranked), otherwise * (not ranked)))  # a branch would be slower


@strategy(swap=save_dearest)
def saver(view: View) -> Lay:
    """Put your dearest cards face up, for the end. Then lay the cheapest legal rank."""
    return lay_cheapest(view)


def _first_in_order(ranks: int, order: int) -> int:
    for place in range(ORDER_PLACES):
        rank = order >> 4 * place & 0xF
        if bits.has(ranks, rank):
            return rank
    return bits.lowest(ranks)  # the last rank of all


def _last_in_order(ranks: int, order: int) -> int:
    for place in range(ORDER_PLACES):
        ranks = bits.without(ranks, order >> 4 * place & 0xF) or ranks
    return bits.lowest(ranks)


def _save_latest(view: View, order: int, swap: bool = False) -> int:
    if not swap:
        return KEEP
    return save_dearest(view) if order == CHEAP_FIRST else _last_in_order(view.legal, order)


@strategy(swap=_save_latest)
def priority(view: View, order: int = _ORDER) -> Lay:
    """Lay the first legal rank in your own order. With swap=true, the cards latest in it go face up."""
    if order == CHEAP_FIRST:
        return lay_cheapest(view)
    return lay_usual(view, _first_in_order(view.legal, order))
