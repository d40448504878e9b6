"""The events of a game in one file, what a seat observes of them, and their counts."""

from enum import IntEnum
from typing import Any

from simulator.games.kit.layout import EVERYONE
from simulator.games.kit.moves import CARD_PART, KIND_BITS, has_part, without_card
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.jit.structs import struct
from simulator.kernel.bits import has_bit, how_many, index, rarely
from simulator.kernel.match import ASKED, NOBODY, Event, add_count, tell

STOCK = 0  # its place
FORCED_TURNS, CARDS_DRAWN, FIRST_KIND = range(3)  # the counters of `--events`

_SEERS_SHIFT = 40


class EventKind(IntEnum):
    """The kinds of event. Of CHOSE, `what` is a move's code. Of the others it is a bit set of cards' codes."""

    CHOSE = 0
    DEALT = 1
    MOVED = 2
    REVEALED = 3
    SHUFFLED = 4


@struct
class Handling:
    """The `amount` of an event about cards: how many they are, their places, and the seats that see them."""

    amount: int

    @property
    def count(self) -> int:
        """The number of cards."""
        return self.amount & 0xFFFF

    @property
    def source(self) -> int:
        """The place where they lie."""
        return self.amount >> 16 & 0xFFF

    @property
    def target(self) -> int:
        """The place to which they go."""
        return self.amount >> 28 & 0xFFF

    @property
    def seers(self) -> int:
        """The bit set of the seats that see them."""
        return self.amount >> _SEERS_SHIFT


@compiled
def amount_of(count: int, source: int, target: int, seers: int) -> int:
    """Return the `amount` that a `Handling` reads."""
    return count | source << 16 | target << 28 | (seers & EVERYONE) << _SEERS_SHIFT


@compiled
def report(state: Any, kind: int, cards: int, amount: int) -> None:
    """Tell what happens to some cards, as a deed of the seat at turn if one of their places is its own.

    The deal is told only once it is complete.
    """
    if rarely(fixed(state).match.listener) and state.turn:
        handled, seat = Handling(amount), state.match.seat
        is_own = seat == state.places[handled.source].owner or seat == state.places[handled.target].owner
        tell(state.match, kind, seat if is_own else NOBODY, cards, amount)


@compiled
def conceal(state: Any, seat: int, event: Event) -> Event:
    """Return an event as a seat observes it: without the cards that it does not see."""
    if event.kind == EventKind.CHOSE:
        is_secret = event.seat != seat and has_part(event.what, CARD_PART)
        return Event(event.kind, event.seat, without_card(event.what), 0) if is_secret else event
    sees = has_bit(Handling(event.amount).seers, seat)
    return Event(event.kind, event.seat, event.what if sees else 0, event.amount & (1 << _SEERS_SHIFT) - 1)


def counting(kinds: tuple[int, ...]) -> Any:
    """Return the `count` of a game that counts the moves of these kinds."""

    def count(state: Any, event: Event) -> None:
        if event.kind == ASKED:
            legal = 0
            for word in range(len(state.legal)):
                legal += how_many(state.legal[index(word)])
            add_count(state.match, event.seat, FORCED_TURNS, legal == 1)
        elif event.kind == EventKind.MOVED and Handling(event.amount).source == STOCK:
            taker = state.places[Handling(event.amount).target].owner
            add_count(
                state.match, state.match.seat if taker == NOBODY else taker, CARDS_DRAWN, Handling(event.amount).count
            )
        elif event.kind == EventKind.CHOSE:
            for position, kind in enumerate(kinds):
                add_count(state.match, event.seat, FIRST_KIND + position, event.what & KIND_BITS == kind)

    return count
