"""What `--keep-deals` counts in a game in one file: the ranks and the suits in each zone that a seat has."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simulator.games.kit import card_sets
from simulator.games.kit.layout import Layout
from simulator.games.kit.moves import RANK_NAMES, SUIT_NAMES
from simulator.games.kit.zones import rank_set, suit_set
from simulator.kernel.bits import index, signed


def _columns(layout: Layout) -> dict[str, tuple[int, int]]:
    """Return, by each column's name, its zone's first place and the bit set of the cards that it counts."""
    ranks = {RANK_NAMES[code // 4]: signed(rank_set(code // 4)) for code in layout.deck.codes}
    groups = ranks | {SUIT_NAMES[suit]: suit_set(suit) for suit in layout.deck.suits}
    zones = [name for name, zone in layout.zones if zone.per_seat]
    return {f"{zone}_{name}": (layout.first_place(zone), cards) for zone in zones for name, cards in groups.items()}


def dealt_cards(layout: Layout) -> list[str]:
    """Return the `dealt_cards` of a game of this layout."""
    return list(_columns(layout))


def counting_dealt(layout: Layout, reset: Callable[[Any], None]) -> Callable[[Any, np.ndarray], None]:
    """Return the `count_dealt` of a game of this layout, which is dealt by `reset`."""
    columns = np.array(list(_columns(layout).values()), np.int64).reshape(-1, 2)

    def count_dealt(state: Any, counts: np.ndarray) -> None:
        reset(state)
        for seat in range(state.match.players):
            for column in range(len(columns)):
                place = state.places[index(columns[index(column), 0] + seat)]
                counts[index(seat), index(column)] = card_sets.count(place.cards, columns[index(column), 1])

    return layout.compiled(count_dealt)
