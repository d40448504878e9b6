"""The events that the Abroasta engine reports."""

from enum import IntEnum

from simulator.games.abroasta.state import State
from simulator.jit.compiling import compiled
from simulator.kernel.match import UNSEEN, Event


class EventKind(IntEnum):
    """The kinds of event. docs/reference/abroasta.md says what an event's `what` and `amount` hold."""

    DEALT = 0
    REACHED = 1  # the move, and SMALLEST or LARGEST
    WAITED = 2
    WAS_FORCED = 3
    MISSED = 4  # the move
    LAID = 5  # the card type, and the pile
    FINISHED = 6
    BLOCKED = 7
    AIMED = 8  # the pile
    TOO_LATE = 9  # the pile
    TOOK = 10  # the pile
    SCORED = 11  # the pile's cards, and the penalty


@compiled
def conceal(state: State, seat: int, event: Event) -> Event:
    """Return an event as a seat observes it. Another's intent is hidden until it lands, and so is a miss's card."""
    kind = event.kind
    if event.seat == seat:
        return event
    is_intent = kind in (EventKind.REACHED, EventKind.WAITED, EventKind.WAS_FORCED, EventKind.AIMED)
    if is_intent or kind == EventKind.MISSED:
        return Event(UNSEEN if is_intent else int(kind), event.seat, 0, 0)
    return event
