"""What the Abroasta engine reports to a watcher."""

from enum import IntEnum


class EventKind(IntEnum):
    """Beside each, what the event's `what` and `amount` hold."""

    DEALT = 0
    REACHED = 1  # the move, and SMALLEST or LARGEST
    WAITED = 2
    WAS_FORCED = 3
    MISSED = 4  # the move
    LAID = 5  # the kind of card, and the pile
    FINISHED = 6
    BLOCKED = 7
    AIMED = 8  # the pile
    TOO_LATE = 9  # the pile
    TOOK = 10  # the pile
    SCORED = 11  # the pile's cards, and the penalty
