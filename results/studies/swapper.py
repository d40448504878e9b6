"""`veteran`, with a choice of swap."""

from enum import IntEnum

from simulator.games.shiesta import KEEP, Lay, View, built_in, dearest, highest, strategy

PAIR_BONUS = 2  # places in the order of `view.cost`
LAST_PLACED = 0  # a slot of `view.memory`


class Row(IntEnum):
    """What goes face up."""

    DEALT = 0
    HIGHEST = 1
    SPECIAL = 2
    PAIRS = 3


def choose_row(view: View, row: Row) -> int:
    """Return the next rank to put face up."""
    if row == Row.DEALT:
        return KEEP
    if row == Row.HIGHEST:
        return highest(view.legal & view.rules.ranked or view.legal)
    if row == Row.SPECIAL:
        return dearest(view, view.legal)

    def worth(rank: int) -> int:
        return view.cost(rank) + PAIR_BONUS * (view.copies(rank) > 1 or rank == view.memory[LAST_PLACED])

    chosen = max(view.legal, key=worth)
    view.memory[LAST_PLACED] = chosen
    return chosen


@strategy(swap=choose_row)
def by_rule(view: View, row: Row = Row.DEALT) -> Lay:
    """Swap by a rule that a person can follow, and then play as veteran."""
    return built_in.veteran(view)


@strategy(swap=built_in.champion)
def as_champion(view: View) -> Lay:
    """Swap as champion, and then play as veteran."""
    return built_in.veteran(view)
