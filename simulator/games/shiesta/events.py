"""The events that the Shiesta engine reports. An event's `what` is a rank, and its `amount` a number of cards."""

from enum import IntEnum

from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.state import State
from simulator.jit.compiling import compiled
from simulator.kernel.match import UNSEEN, Event


class EventKind(IntEnum):
    """The kinds of event. A pile is reported before it is taken or burnt, with its size as `amount`."""

    DEALT = 0
    SWAPPED = 1
    LAID = 2
    LAID_BLIND = 3
    FAILED_BLIND = 4
    PICKED_UP = 5
    CHOSE_TO_PICK_UP = 6
    DREW = 7
    ATTACKED = 8  # its seat is the victim's
    BURNED = 9
    REVERSED = 10
    SKIPPED = 11
    WENT_OUT = 12
    LAID_FROM_STOCK = 13
    FAILED_FROM_STOCK = 14
    TOOK_FACE_UP = 15
    GOES_AGAIN = 16
    # Only custom rules cause these.
    MADE_TO_PICK_UP = 17
    GAVE = 18
    RECEIVED = 19  # it follows GAVE
    SWAPPED_HANDS = 20  # one for each of the two seats, with the size of its new hand
    DISCARDED = 21
    PLAYS_NEXT = 22


@compiled
def conceal(state: State, seat: int, event: Event) -> Event:
    """Return an event as a seat observes it.

    The rank that another seat draws, gives or receives is hidden, and so is whether it swapped.
    """
    is_anothers = event.seat != seat
    if is_anothers and event.kind == EventKind.SWAPPED:
        return Event(UNSEEN, event.seat, NO_RANK, 0)
    if is_anothers and event.kind in (EventKind.DREW, EventKind.GAVE, EventKind.RECEIVED):
        return Event(event.kind, event.seat, NO_RANK, event.amount)
    return event
