"""Everything on the table, and the part of it that one seat sees."""

from ctypes import Structure, c_int64

from crazy_eights.cards import DECK, SUIT_NAMES, name_of, names_of
from simulator.games import BitSet, Match, SeatView, how_many, struct

MOST_PLAYERS = 7


class State(Structure):
    """A whole game at one moment. Hands, the stock and the pile are sets of cards."""

    _fields_ = [
        ("match", Match),
        ("hand_size", c_int64),
        ("draws", c_int64),
        ("hands", c_int64 * MOST_PLAYERS),
        ("stock", c_int64),  # a set too: each draw picks at random
        ("pile", c_int64),
        ("top", c_int64),
        ("suit", c_int64),  # the one to follow
        ("is_naming", c_int64),  # an eight has been laid, and its suit is yet to be named
        ("drawn", c_int64),  # in this turn
        ("passes", c_int64),  # in a row, since the stock ran out
        ("turn", c_int64),
    ]


@struct
class View(SeatView):
    """What one player knows. `legal` is the set of cards that they may lay, or of suits that they may name."""

    _state: State
    seat: int
    legal: BitSet

    @property
    def hand(self) -> BitSet:
        """The set of your cards."""
        return self._state.hands[self.seat]

    @property
    def pile(self) -> BitSet:
        """Every card that has been laid."""
        return self._state.pile

    @property
    def unseen(self) -> BitSet:
        """The cards in the stock and in other hands."""
        return DECK & ~self.hand & ~self.pile

    @property
    def top(self) -> int:
        """The card laid last."""
        return self._state.top

    @property
    def suit(self) -> int:
        """The suit to follow."""
        return self._state.suit

    @property
    def stock_size(self) -> int:
        """The number of cards left to draw."""
        return how_many(self._state.stock)

    def hand_size(self, seat: int) -> int:
        """Return the number of cards in the hand of `seat`."""
        if not 0 <= seat < self.players:
            raise IndexError("there is no such seat")
        return how_many(self._state.hands[seat])

    def __str__(self) -> str:
        sizes = ", ".join(str(self.hand_size(seat)) for seat in range(self.players))
        return (
            f"{name_of(self.top)} is on top, with {SUIT_NAMES[self.suit]} to follow. The stock has {self.stock_size} "
            f"cards, and the hands {sizes}.\nYou hold {' '.join(names_of(self.hand))}."
        )
