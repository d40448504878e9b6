"""The zones and counters of a game in one file, as a page draws them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from simulator.games.kit.narration import cards_in, names_of, words_of
from simulator.inputs.text import counted
from simulator.kernel.shown_zones import ShownZone

_MOST_OF_A_PILE = 8  # cards, from its top


def shown_zones(table: Any, view: Any) -> Iterator[ShownZone]:
    """Yield each place and counter of a `table`. Cards that the `view` of it does not show are hidden."""
    layout = table._state.layout
    for place, (name, zone, owner) in enumerate(layout.places):
        if owner is not None and owner >= table.players:
            continue
        cards, seen = names_of(cards_in(table, place)), Counter(names_of(cards_in(view, place)))
        is_cut = zone.ordered and len(cards) > _MOST_OF_A_PILE
        known, hidden = list[str](), list[str]()
        for card in cards[-_MOST_OF_A_PILE:] if is_cut else cards:
            (known if seen[card] > 0 else hidden).append(card)
            seen[card] -= 1
        note = f"the top {_MOST_OF_A_PILE} of {counted(len(cards), 'card')}" if is_cut else ""
        yield ShownZone(words_of(name), owner, tuple(known), tuple(hidden), note)
    for name, counter in layout.counters:
        for seat in range(table.players) if counter.per_seat else [None]:
            value = getattr(table, name)
            yield ShownZone(words_of(name), seat, note=str(value if seat is None else value[seat]))
