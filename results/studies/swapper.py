"""`lowest`, with a choice of swap."""

from enum import IntEnum

from simulator.games.shiesta import KEEP, Lay, View, dearest, lay_cheapest, strategy


class Row(IntEnum):
    DEALT = 0
    DEAREST = 1
    NO_THREES = 2


def choose_row(view: View, row: Row) -> int:
    if row == Row.DEALT:
        return KEEP
    others = view.legal & ~view.rules.attack_ranks
    return dearest(view, others if row == Row.NO_THREES and others else view.legal)


@strategy(swap=choose_row)
def swapper(view: View, row: Row = Row.DEALT) -> Lay:
    return lay_cheapest(view)
