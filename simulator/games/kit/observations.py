"""Observations and action numbers of a game in one file. docs/reference/kit.md describes them.

Seats run from the viewer onward. A zone gives its size, the known copies of each card, and if it is ordered the depth
of each card whose position is known.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from simulator.games.encoding import LARGEST_VALUE, Encoding
from simulator.games.kit.determinization import known_in
from simulator.games.kit.layout import ORDERED
from simulator.games.kit.moves import CARDS, Move
from simulator.games.kit.zones import CODE, SLOT_SEERS
from simulator.games.steps import Steps
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import each, has_bit, index


@compiled
def nth_of(span: Any, view: Any, distance: int) -> int:
    """Return a place of a zone or a cell of a counter. Those that each seat has are counted from the viewer's."""
    return index(span.first + (distance if span.length else (view.seat + distance) % view.players))


@compiled
def _width(place: Any) -> int:
    return 1 + CARDS * (2 if place.flags & ORDERED else 1)


@compiled
def _length(view: Any) -> int:
    state, lookups, length = view._state, fixed(view._state).lookups, view.players
    for zone in range(len(lookups.zones)):
        span = lookups.zones[index(zone)]
        length += (span.length or view.players) * _width(state.places[index(span.first)])
    for counter in range(lookups.counter_count):
        length += 2 * (lookups.counters[index(counter)].length or view.players)
    return length


@compiled
def _observe(view: Any, row: np.ndarray) -> None:
    state, lookups, start = view._state, fixed(view._state).lookups, view.players
    row[index(view.seat)] = 1
    for zone in range(len(lookups.zones)):
        span = lookups.zones[index(zone)]
        for distance in range(span.length or view.players):
            number = nth_of(span, view, distance)
            _observe_place(state, number, view.seat, row, start)
            start += _width(state.places[number])
    for counter in range(lookups.counter_count):
        span = lookups.counters[index(counter)]
        for distance in range(span.length or view.players):
            value = max(-LARGEST_VALUE, min(state.counters[nth_of(span, view, distance)], LARGEST_VALUE))
            row[index(start + (value < 0))] = abs(value)
            start += 2


@compiled
def _observe_place(state: Any, number: int, seat: int, row: np.ndarray, start: int) -> None:
    place = state.places[index(number)]
    row[index(start)], layers = place.size, known_in(place, seat).layers
    for layer in range(len(layers)):
        for card in each(layers[index(layer)]):
            row[index(start + 1 + card)] += 1
    for position in range(place.size if place.flags & ORDERED else 0):
        slot = state.piles[index(number)].slots[index(position)]
        if has_bit(slot >> SLOT_SEERS | place.seers, seat):
            row[index(start + 1 + CARDS + (slot & CODE))] = place.size - position


def _upper_bounds(state: Any) -> list[int]:
    layout, players = state.layout, state.match.players
    copies = layout.deck.copies * state.decks
    cards = len(layout.deck.codes) * copies
    bounds = [1] * players
    for _, zone in layout.zones:
        bounds += [cards, *[copies] * CARDS, *[cards] * CARDS * zone.ordered] * (players if zone.per_seat else 1)
    cells = sum(players if counter.per_seat else counter.size or 1 for _, counter in layout.counters)
    return bounds + [LARGEST_VALUE] * 2 * cells


@compiled
def _mask(view: Any, mask: np.ndarray) -> None:
    legal = view._state.legal
    for word in range(len(legal)):
        for action in each(legal[index(word)]):
            mask[index(64 * word + action)] = True


def encoding_for(steps: Steps, actions: int, move_of: Callable[[int], Move]) -> Encoding:
    """Return the encoding of a game with so many actions, whose moves the compiled function `move_of` gives."""

    def sizes(view: Any) -> tuple[int, int]:
        return _length(view), actions

    def checked_move_of(action: int) -> Move:
        return move_of(action) if 0 <= action < actions else Move(-1)

    name = steps.decisions[0].name
    return Encoding(
        steps,
        sizes=steps.compiled(sizes),
        observe={name: _observe},
        move_of={name: steps.compiled(checked_move_of)},
        mask={name: _mask},
        upper_bounds=_upper_bounds,
    )
