"""What the Shiesta engine reports to a watcher. An event's `what` is a rank, and its `amount` a number of cards."""

from enum import IntEnum


class EventKind(IntEnum):
    DEALT = 0
    SWAPPED = 1
    LAID = 2
    LAID_BLIND = 3
    FAILED_BLIND = 4
    PICKED_UP = 5
    CHOSE_TO_PICK_UP = 6
    DREW = 7
    ATTACKED = 8
    BURNED = 9
    REVERSED = 10
    SKIPPED = 11
    WENT_OUT = 12
