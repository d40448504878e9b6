"""Drawing afresh the cards that one seat does not know. The result never depends on where they truly lay."""

from typing import Any

from simulator.games.kit import card_sets
from simulator.games.kit.zones import ANY, CODE, SLOT_SEERS
from simulator.jit.compiling import compiled
from simulator.jit.records import copy_record, fixed
from simulator.kernel.bits import bit, each, has_bit, index
from simulator.kernel.chance import Stream, draw_below


@compiled
def known_in(place: Any, seat: int) -> Any:
    """Return the set of the cards that a seat knows to lie in a place."""
    return place.cards if has_bit(place.seers, seat) else place.known[index(seat)]


@compiled
def find_unseen(state: Any, seat: int) -> Any:
    """Return the set of the cards whose place a seat does not know. It lies in the state's working space."""
    spare = len(state.places) - 1
    unseen = state.places[spare].known[index(seat)]
    copy_record(unseen, fixed(state).lookups.deck)
    for number in range(spare):
        card_sets.discard_all(unseen, known_in(state.places[index(number)], seat))
    return unseen


@compiled
def _draw_code(stream: Stream, codes: Any, left: int) -> int:
    """Return one of the first `left` codes at random, and move the last of those into its position."""
    chosen = draw_below(stream, left)
    code = codes[chosen]
    codes[chosen] = codes[index(left - 1)]
    return code


@compiled
def redraw(state: Any, seat: int, codes: Any) -> None:
    """Share the unseen cards among the places at random, and arrange each pile. `codes` is working space.

    Other seats go on knowing only cards that this seat knows too.
    """
    left = card_sets.write_codes(find_unseen(state, seat), ANY, codes)
    for number in range(len(state.places) - 1):
        place = state.places[index(number)]
        if place.size and not has_bit(place.seers, seat):
            known = place.known[index(seat)]
            copy_record(place.cards, known)
            for _ in range(place.size - card_sets.count(known, ANY)):
                card_sets.add(place.cards, bit(_draw_code(state.match.cards, codes, left)))
                left -= 1
            for other in each(place.informed):
                card_sets.intersect(place.known[index(other)], known)
    for number in range(len(state.piles)):
        place = state.places[index(number)]
        if place.size and not has_bit(place.seers, seat):
            _rearrange(state, place, state.piles[index(number)].slots, seat, codes)


@compiled
def _rearrange(state: Any, place: Any, slots: Any, seat: int, codes: Any) -> None:
    """Put a pile's cards in a random order, but for those whose positions the seat knows."""
    loose = state.places[len(state.places) - 1].cards
    copy_record(loose, place.cards)
    for position in range(place.size):
        if has_bit(slots[index(position)] >> SLOT_SEERS, seat):
            card_sets.discard(loose, bit(slots[index(position)] & CODE))
    left = card_sets.write_codes(loose, ANY, codes)
    for position in range(place.size):
        if not has_bit(slots[index(position)] >> SLOT_SEERS, seat):
            slots[index(position)] = _draw_code(state.match.cards, codes, left)
            left -= 1
