"""What is counted in a game of Shiesta. docs/reference/events.md defines each count."""

from simulator.compiler.compiling import compiled
from simulator.compiler.records import fixed
from simulator.games.shiesta.cards import cards_held, copies_to_lay, legal_ranks
from simulator.games.shiesta.engine import LAY
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.state import MAX_CARDS, State
from simulator.kernel.bits import bit, has_bit, index, lowest, rarely
from simulator.kernel.counts import add_count, note_leaders
from simulator.kernel.match import ASKED, Event

COUNTERS = {
    "pick_ups": "piles taken in place of a lay, or with a failed blind card",
    "cards_picked_up": "cards in the piles picked up",
    "burns": "piles burnt",
    "attacks": "attacks made",
    "blind_failures": "face-down cards that could not be laid",
    "choices": "turns with more than one legal move",
    "lead_changes": "times that a new player alone holds the fewest cards, once the stock is empty",
    "comebacks": "wins by a player whom a pile left with the most cards, once the stock was empty",
}
PICK_UPS, CARDS_PICKED_UP, BURNS, ATTACKS, BLIND_FAILURES, CHOICES, LEAD_CHANGES, COMEBACKS = range(len(COUNTERS))

# Notes: the fewest cards that anyone holds, the set of seats that hold so few, and the set that have been last.
FEWEST, IN_FRONT, WERE_LAST = 0, 1, 2


@compiled
def count(state: State, event: Event) -> None:
    match, kind, seat = state.match, event.kind, index(event.seat)
    if kind == ASKED:
        if event.what == LAY:
            add_count(match, seat, CHOICES, has_choice(state, seat))
    elif kind in (EventKind.LAID, EventKind.LAID_BLIND, EventKind.LAID_FROM_STOCK):
        if not state.centre.stock_size:
            follow_lead(state, seat, cards_held(state.players[seat]))
    elif kind in (EventKind.PICKED_UP, EventKind.CHOSE_TO_PICK_UP, EventKind.FAILED_BLIND, EventKind.FAILED_FROM_STOCK):
        add_count(match, seat, PICK_UPS, 1)
        add_count(match, seat, CARDS_PICKED_UP, event.amount)
        add_count(match, seat, BLIND_FAILURES, kind == EventKind.FAILED_BLIND)
        fall_back(state, seat, event.amount)
    elif kind == EventKind.ATTACKED:
        add_count(match, match.seat, ATTACKS, 1)
        fall_back(state, seat, event.amount)
    elif kind == EventKind.BURNED:
        add_count(match, seat, BURNS, 1)
    elif kind == EventKind.WENT_OUT and seat == match.winner:
        add_count(match, seat, COMEBACKS, has_bit(match.counting_notes[WERE_LAST], seat))


@compiled
def has_choice(state: State, seat: int) -> bool:
    rules, centre, player = fixed(state).rules, state.centre, state.players[seat]
    legal = legal_ranks(state, player)
    return (
        (legal & legal - 1 != 0)
        | (copies_to_lay(state, player, index(lowest(legal))) > 1)
        | (rules.voluntary_pickup and centre.run > 0)
        | (rules.stock_try and centre.stock_size > 0 and centre.turn > centre.forced_turn)
    )


@compiled
def fall_back(state: State, seat: int, pile: int) -> None:
    """A seat is about to take a pile of so many cards."""
    if state.centre.stock_size:
        return
    notes, held = state.match.counting_notes, cards_held(state.players[seat]) + pile
    most_of_others = 0
    for other in range(fixed(state).match.players):
        most_of_others = max(most_of_others, cards_held(state.players[index(other)]) * (other != seat))
    notes[WERE_LAST] |= bit(seat) * (held > most_of_others)
    follow_lead(state, seat, held)


@compiled
def follow_lead(state: State, seat: int, held: int) -> None:
    """One seat now holds so many cards. The others need counting only if that leaves nobody in front."""
    notes = state.match.counting_notes
    fewest, in_front = joined(notes[FEWEST], notes[IN_FRONT] & ~bit(seat), seat, held)
    if rarely(not in_front):
        fewest = MAX_CARDS
        for other in range(fixed(state).match.players):
            cards = held if other == seat else cards_held(state.players[index(other)])
            fewest, in_front = joined(fewest, in_front, other, cards)
    notes[FEWEST], notes[IN_FRONT] = fewest, in_front
    note_leaders(state.match, in_front, LEAD_CHANGES)


@compiled
def joined(fewest: int, in_front: int, seat: int, held: int) -> tuple[int, int]:
    """The fewest cards, and who holds so few, with one more seat taken into account."""
    return min(fewest, held), in_front * (held >= fewest) | bit(seat) * (held <= fewest)
