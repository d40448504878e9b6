"""Shiesta's event counters. docs/reference/effect.md defines each count."""

from simulator.games.shiesta.cards import cards_held, copies_to_lay, legal_ranks, may_pick_up, may_try_stock
from simulator.games.shiesta.engine import LAY
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.state import MAX_CARDS, State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import bit, has_bit, index, lowest
from simulator.kernel.match import ASKED, NOBODY, Event, add_count, note_leaders

COUNTERS = {
    "pick_ups": "piles taken in place of a lay, or with a failed blind card",
    "cards_picked_up": "cards in the piles picked up",
    "burns": "piles burnt",
    "attacks": "attacks made",
    "blind_failures": "face-down cards that could not be laid",
    "choices": "turns with more than one legal move",
    "lead_changes": "times that a new player has the fewest cards, judged at each pile taken after the stock is gone",
    "comebacks": "wins by a player whom a pile left with the most cards, once the stock was empty",
}
PICK_UPS, CARDS_PICKED_UP, BURNS, ATTACKS, BLIND_FAILURES, CHOICES, LEAD_CHANGES, COMEBACKS = range(len(COUNTERS))

_PICKING_UP = (
    EventKind.PICKED_UP,
    EventKind.CHOSE_TO_PICK_UP,
    EventKind.FAILED_BLIND,
    EventKind.FAILED_FROM_STOCK,
    EventKind.MADE_TO_PICK_UP,
)

WERE_LAST = 0  # the slot of `match.counter_memory` for the set of seats that have been last alone


@compiled
def count(state: State, event: Event) -> None:
    """Update the counts with one event."""
    match, kind, seat = state.match, event.kind, index(event.seat)
    if kind == ASKED:
        if event.what == LAY:
            add_count(match, seat, CHOICES, has_choice(state, seat))
    elif kind in _PICKING_UP:
        add_count(match, seat, PICK_UPS, 1)
        add_count(match, seat, CARDS_PICKED_UP, event.amount)
        add_count(match, seat, BLIND_FAILURES, kind == EventKind.FAILED_BLIND)
        update_leaders(state, seat, event.amount)
    elif kind == EventKind.ATTACKED:
        add_count(match, match.seat, ATTACKS, 1)
        update_leaders(state, seat, event.amount)
    elif kind == EventKind.BURNED:
        add_count(match, seat, BURNS, 1)
    elif kind == EventKind.WENT_OUT and seat == match.winner:
        note_leaders(match, bit(seat), LEAD_CHANGES)
        add_count(match, seat, COMEBACKS, has_bit(match.counter_memory[WERE_LAST], seat))


@compiled
def has_choice(state: State, seat: int) -> bool:
    """Return whether a seat that is asked to lay has more than one legal move."""
    player = state.players[seat]
    legal = legal_ranks(state, player)
    return (
        (legal & legal - 1 != 0)
        | (copies_to_lay(state, player, index(lowest(legal))) > 1)
        | may_pick_up(state)
        | may_try_stock(state)
    )


@compiled
def update_leaders(state: State, taker: int, pile: int) -> None:
    """Record who has the fewest cards, and whether the taker alone has the most, once it has taken `pile` cards."""
    match = state.match
    if state.centre.stock_size or match.winner != NOBODY:
        return
    with_pile = cards_held(state.players[taker]) + pile
    fewest, leaders, not_ahead = MAX_CARDS, 0, 0
    for seat in range(fixed(match).players):
        held = cards_held(state.players[index(seat)]) + pile * (seat == taker)
        leaders = leaders & -(held >= fewest) | (held <= fewest) << seat
        fewest = min(fewest, held)
        not_ahead += held >= with_pile
    match.counter_memory[WERE_LAST] |= (not_ahead == 1) << taker
    note_leaders(match, leaders, LEAD_CHANGES)
