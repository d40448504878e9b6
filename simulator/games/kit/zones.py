"""The sequences through which rules and strategies read a state: the cards of a zone, and rows of counters."""

from collections.abc import Iterator
from typing import Any

from simulator.games.kit import card_sets
from simulator.games.kit.layout import ORDERED, SEEN_BY_OWNER, Layout
from simulator.games.kit.moves import JOKER, UNKNOWN, Move
from simulator.jit.compiling import compiled
from simulator.jit.protocols import StructSequence, whole
from simulator.jit.records import fixed
from simulator.kernel.bits import bit, first, has, has_bit, index, is_within, only

REFEREE = -1  # the viewer who sees every card: the game's rules
ANY = -1  # the bit set of all cards
CODE, SLOT_SEERS = 255, 8  # the mask of the card in a pile's slot, and the shift of the seats that know it there

_LOWEST_SUIT = sum(1 << 4 * rank for rank in range(JOKER))


@compiled
def rank_set(rank: int) -> int:
    """Return the bit set of the cards of a rank."""
    return only(4 * rank) | only(4 * rank + 1) | only(4 * rank + 2) | only(4 * rank + 3) if 0 < rank <= JOKER else 0


@compiled
def suit_set(suit: int) -> int:
    """Return the bit set of the cards of a suit."""
    return _LOWEST_SUIT << suit if is_within(suit, 4) else 0


class Cards(StructSequence[Move]):
    """The cards of a zone, as a sequence that follows the game. A pile runs from the bottom up, and others are sorted.

    In a view, each card that the seat does not know is UNKNOWN.
    """

    _state: Any
    _place: int
    _flags: int
    _seers: int
    _viewer: int
    _selected: int  # the bit set of the cards that it is narrowed to

    @property
    def top(self) -> Move:
        """The last card, which in a pile is the top one."""
        return self._at(self._position(-1))

    def has(self, rank: int, suit: int) -> bool:
        """Return whether it holds the card of this `rank` and `suit`."""
        return 0 < rank < JOKER and is_within(suit, 4) and has_bit(self._bits, 4 * whole(rank) + whole(suit))

    def count(self, card: Move) -> int:
        """Return how many copies of a `card` it holds."""
        return card_sets.count(self._seen, self._selected & only(card.code))

    def of_rank(self, rank: int) -> Any:
        """Return its cards of this `rank`."""
        return self._narrowed(rank_set(whole(rank)))

    def of_suit(self, suit: int) -> Any:
        """Return its cards of this `suit`, from the lowest up."""
        return self._narrowed(suit_set(whole(suit)))

    @property
    def _record(self) -> Any:
        return self._state.places[index(self._place)]

    @property
    def _pile(self) -> Any:
        return self._state.piles[index(self._place)]

    @property
    def _is_pile(self) -> bool:
        return self._flags & ORDERED != 0 and self._selected == ANY

    @property
    def _is_open(self) -> bool:
        return self._viewer == REFEREE or has_bit(self._seers, self._viewer)

    @property
    def _seen(self) -> Any:
        """The set of the cards that the viewer knows to lie here."""
        return self._record.cards if self._is_open else self._record.known[index(self._viewer)]

    @property
    def _bits(self) -> int:
        return self._seen.layers[0] & self._selected

    def _code_at(self, position: int) -> int:
        slot = self._pile.slots[index(position)]
        return slot & CODE if self._is_open or has_bit(slot >> SLOT_SEERS, self._viewer) else UNKNOWN.code

    def _size(self) -> int:
        return self._record.size if self._selected == ANY else card_sets.count(self._seen, self._selected)

    def _has_any(self) -> bool:
        return self._record.size > 0 if self._selected == ANY else self._bits != 0

    def _holds(self, wanted: Move) -> bool:
        if wanted == UNKNOWN:
            return self._size() > card_sets.count(self._seen, self._selected)
        return has(self._bits, wanted.code)

    def _at(self, position: int) -> Move:
        if self._is_pile:
            return Move(self._code_at(position))
        for card in self:
            if position == 0:
                return card
            position -= 1
        return UNKNOWN

    def _numbers(self, buffer: Any) -> tuple[int, int]:
        size = self._size()
        if self._is_pile:
            for position in range(size):
                buffer.numbers[index(position)] = self._code_at(position)
            return 0, size
        if self._is_open and not card_sets.has_copies(self._seen, self._selected):
            return self._bits, 0
        for position in range(card_sets.write_codes(self._seen, self._selected, buffer.numbers), size):
            buffer.numbers[index(position)] = UNKNOWN.code
        return 0, size

    def _item(self, number: int) -> Move:
        return Move(number)

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self))}]"

    def __reversed__(self) -> Iterator[Move]:
        return reversed(list(self))

    def __contains__(self, wanted: object) -> bool:
        return isinstance(wanted, Move) and self._holds(wanted)


class SeatZones(StructSequence[Any]):
    """A zone that each seat has, as a sequence of their `Cards`."""

    _state: Any
    _place: int
    _flags: int
    _seers: int
    _viewer: int

    def _size(self) -> int:
        return fixed(self._state).match.players

    def _at(self, position: int) -> Any:
        return self._item(position)

    def _numbers(self, buffer: Any) -> tuple[int, int]:
        return first(self._size()), 0

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self))}]"

    def __contains__(self, wanted: object) -> bool:
        return self.__getattr__("cards")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        zone = self._state.layout.places[self._place][0]
        raise AttributeError(f"each seat has its own {zone}, so say whose, as in {zone}[seat]")


class Numbers(StructSequence[int]):
    """A row of counters, as a sequence that follows the game."""

    _state: Any
    _first: int
    _length: int
    _viewer: int

    def _size(self) -> int:
        return self._length

    def _at(self, position: int) -> int:
        return self._state.counters[index(self._first + position)]

    def _put(self, position: int, value: int) -> None:
        if self._viewer != REFEREE:
            raise TypeError("a strategy cannot change a counter")
        self._state.counters[index(self._first + position)] = _fitting(value)

    def _numbers(self, buffer: Any) -> tuple[int, int]:
        return first(self._length), 0

    def _item(self, number: int) -> int:
        return self._at(number)

    def __str__(self) -> str:
        return str(list(self))


@compiled
def _fitting(value: int) -> int:
    if whole(value) >> 63 not in (0, -1):
        raise OverflowError("a counter holds 64 bits at most")
    return whole(value)


def sequence_classes(layout: Layout) -> tuple[Any, Any, Any]:
    """Return the struct classes of `Cards`, `SeatZones` and `Numbers` for a layout's state."""

    def narrowed(self: Cards, cards: int) -> Any:
        return cards_class(self._state, self._place, self._flags, self._seers, self._viewer, self._selected & cards)

    def of_seat(self: SeatZones, seat: int) -> Any:
        seers = bit(seat) if self._flags & SEEN_BY_OWNER else self._seers
        return cards_class(self._state, self._place + seat, self._flags, seers, self._viewer, ANY)

    cards_class = of_seat.__annotations__["return"] = layout.struct(Cards, _Buffer=layout.buffer, _narrowed=narrowed)
    zones_class = layout.struct(SeatZones, _Buffer=layout.buffer, _item=of_seat)
    return cards_class, zones_class, layout.struct(Numbers, _Buffer=layout.buffer)
