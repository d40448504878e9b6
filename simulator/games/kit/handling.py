"""Moving, showing and shuffling cards, and what each seat then knows.

Everybody sees from which position of which place a card goes, and to which. A seat learns the card if it may look at
either place, or knew which card lay there. It then knows that card in its new place. If it does not learn the card,
it forgets the cards that this may have been. So a seat's knowledge is always true, but may be less than it could infer.
"""

from typing import Any

from simulator.games.kit import card_sets
from simulator.games.kit.events import EventKind, amount_of, report
from simulator.games.kit.layout import EVERYONE, ORDERED, TOP_FACE_UP
from simulator.games.kit.moves import Move
from simulator.games.kit.zones import ANY, CODE, SLOT_SEERS, Cards
from simulator.jit.compiling import compiled, compiled_as
from simulator.jit.protocols import whole
from simulator.jit.records import fixed
from simulator.kernel.bits import bit, each, first, has, has_bit, index, is_within, rarely
from simulator.kernel.chance import draw_below

TOP = -1


def _raise_without_names(card: Move, zone: Cards) -> None:
    raise ValueError("the card is not in that zone")


@compiled_as(_raise_without_names)
def _refuse_absent(card: Move, zone: Cards) -> None:
    name, _, owner = zone._state.layout.places[zone._place]
    raise ValueError(f"{card!r} is not in {name}{'' if owner is None else [owner]}, which holds {zone}")


@compiled
def position_of(card: Move, zone: Cards) -> int:
    """Return the highest slot of a zone's pile that holds this card, or 0 if the zone is not ordered."""
    if rarely(not has(zone._bits, card.code)):
        _refuse_absent(card, zone)
    if not zone._flags & ORDERED:
        return 0
    position = zone._record.size - 1
    while zone._pile.slots[index(position)] & CODE != card.code:
        position -= 1
    return position


@compiled
def transfer(card: int, position: int, source: Cards, target: Cards, seers: int, at: int) -> None:
    """Move a card, which in a pile lies at `position`. Those in the bit set `seers` see it, besides any who must."""
    seers |= source._seers | target._seers
    if target._flags & TOP_FACE_UP and at == TOP:
        seers = EVERYONE
    if source._flags & ORDERED:
        seers |= source._pile.slots[index(position)] >> SLOT_SEERS
    report(source._state, EventKind.MOVED, bit(card), amount_of(1, source._place, target._place, seers))
    _take(card, position, source, seers)
    _put(card, target, seers, at)
    if source._flags & TOP_FACE_UP:
        turn_up_top(source)
    if target._flags & TOP_FACE_UP:
        turn_up_top(target)


@compiled
def _take(card: int, position: int, zone: Cards, seers: int) -> None:
    """Remove a card. Only the seats in the bit set `seers` can tell which one it is."""
    place = zone._record
    card_sets.discard(place.cards, bit(card))
    place.size -= 1
    if zone._flags & ORDERED:
        slots = zone._pile.slots
        for higher in range(position, place.size):
            slots[index(higher)] = slots[index(higher + 1)]
    if zone._seers != EVERYONE:
        for seat in each(place.informed):
            if has_bit(seers, seat):
                card_sets.discard(place.known[index(seat)], bit(card))
                _know_copies_by_position(card, zone, seat)
            else:
                _know_only_positions(zone, seat)


@compiled
def _know_copies_by_position(card: int, zone: Cards, seat: int) -> None:
    """Let a seat know at least as many copies of a card in a pile as it knows the positions of."""
    place, known, placed = zone._record, zone._record.known[index(seat)], 0
    for position in range(place.size if zone._flags & ORDERED else 0):
        slot = zone._pile.slots[index(position)]
        placed += slot & CODE == card and has_bit(slot >> SLOT_SEERS, seat)
    if placed and card_sets.count(known, bit(card)) < placed:
        card_sets.add(known, bit(card))


@compiled
def _know_only_positions(zone: Cards, seat: int) -> None:
    """Leave a seat knowing only those cards of a zone whose positions it knows."""
    place, known = zone._record, zone._record.known[index(seat)]
    card_sets.clear(known)
    for position in range(place.size if zone._flags & ORDERED else 0):
        slot = zone._pile.slots[index(position)]
        if has_bit(slot >> SLOT_SEERS, seat):
            card_sets.add(known, bit(slot & CODE))
    place.informed = place.informed | bit(seat) if known.layers[0] else place.informed & ~bit(seat)


@compiled
def _put(card: int, zone: Cards, seers: int, at: int) -> None:
    place = zone._record
    if zone._flags & ORDERED:
        zone._pile.slots[index(_make_room(zone, at, 1))] = card | seers << SLOT_SEERS
    card_sets.add(place.cards, bit(card))
    place.size += 1
    for seat in each(seers & _outsiders(zone)):
        card_sets.add(place.known[index(seat)], bit(card))
        place.informed |= bit(seat)


@compiled
def _outsiders(zone: Cards) -> int:
    """Return the bit set of the seats that may not look at a zone."""
    return first(fixed(zone._state).match.players) & EVERYONE & ~zone._seers


@compiled
def _make_room(zone: Cards, at: int, count: int) -> int:
    """Open a gap for so many cards in a pile, and return its position. A negative `at` counts from the top."""
    size, slots = zone._record.size, zone._pile.slots
    if at == TOP:
        return size
    position = whole(at) + size + 1 if at < 0 else whole(at)
    if not is_within(position, size + 1):
        raise IndexError("the pile has no such position")
    for higher in range(size - 1, position - 1, -1):
        slots[index(higher + count)] = slots[index(higher)]
    return position


@compiled
def transfer_all(source: Cards, target: Cards, seers: int, at: int) -> None:
    """Move all the cards of a place to another, in their order. Whatever a seat knows of them goes along."""
    old, new, count = source._record, target._record, source._record.size
    if not count or source._place == target._place:
        return
    seers |= source._seers | target._seers
    report(source._state, EventKind.MOVED, source._bits, amount_of(count, source._place, target._place, seers))
    if target._flags & ORDERED:
        start = _make_room(target, at, count)
        for position, card in enumerate(source):
            slot = source._pile.slots[index(position)] if source._flags & ORDERED else card.code
            target._pile.slots[index(start + position)] = slot | seers << SLOT_SEERS
    for seat in each(_outsiders(target)):
        known = old.cards if has_bit(seers, seat) else old.known[index(seat)]
        if known.layers[0]:
            card_sets.add_all(new.known[index(seat)], known)
            new.informed |= bit(seat)
    card_sets.add_all(new.cards, old.cards)
    new.size += count
    empty(old)
    if target._flags & TOP_FACE_UP:
        turn_up_top(target)


@compiled
def empty(place: Any) -> None:
    """Remove a place's cards, and all knowledge of them."""
    card_sets.clear(place.cards)
    for seat in each(place.informed):
        card_sets.clear(place.known[index(seat)])
    place.size = place.informed = 0


@compiled
def show(card: int, position: int, zone: Cards, seers: int) -> None:
    """Show a card, which in a pile lies at `position`, to the seats in the bit set `seers`."""
    place = zone._record
    report(zone._state, EventKind.REVEALED, bit(card), amount_of(1, zone._place, 0, seers | zone._seers))
    if zone._flags & ORDERED:
        zone._pile.slots[index(position)] |= seers << SLOT_SEERS
    for seat in each(seers & _outsiders(zone)):
        place.known[index(seat)].layers[0] |= bit(card)
        place.informed |= bit(seat)
        _know_copies_by_position(card, zone, seat)


@compiled
def show_all(zone: Cards, seers: int) -> None:
    """Show all these cards to the seats in the bit set `seers`."""
    place, cards = zone._record, zone._bits
    if not cards:
        return
    report(zone._state, EventKind.REVEALED, cards, amount_of(len(zone), zone._place, 0, seers | zone._seers))
    for position in range(place.size if zone._flags & ORDERED else 0):
        if has_bit(cards, zone._pile.slots[index(position)] & CODE):
            zone._pile.slots[index(position)] |= seers << SLOT_SEERS
    for seat in each(seers & _outsiders(zone)):
        for layer in range(len(place.cards.layers)):
            place.known[index(seat)].layers[index(layer)] |= place.cards.layers[index(layer)] & cards
        place.informed |= bit(seat)


@compiled
def turn_up_top(zone: Cards) -> None:
    """Show everybody the top card of a pile, unless they know it."""
    top = zone._record.size - 1
    if top >= 0 and _outsiders(zone) & ~(zone._pile.slots[index(top)] >> SLOT_SEERS):
        show(zone._pile.slots[index(top)] & CODE, top, zone, EVERYONE)


@compiled
def shuffle(zone: Cards) -> None:
    """Shuffle a pile. A seat still knows the cards that it knew to be there, but not their positions."""
    if zone._selected != ANY or not zone._flags & ORDERED:
        raise ValueError("only a whole zone with ordered=True can be shuffled")
    slots, stream = zone._pile.slots, zone._state.match.cards
    report(zone._state, EventKind.SHUFFLED, 0, amount_of(zone._record.size, zone._place, 0, 0))
    for last in range(zone._record.size):
        card, other = slots[index(last)] & CODE, draw_below(stream, last + 1)
        slots[index(last)] = slots[other]
        slots[other] = card
    if zone._flags & TOP_FACE_UP:
        turn_up_top(zone)
