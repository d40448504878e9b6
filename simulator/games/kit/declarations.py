"""What a game's class declares: its deck, its zones and its counters."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal

from simulator.errors import BadInput, quoted
from simulator.games.kit.moves import ACES_LOW, JOKER
from simulator.inputs.options import Whole

_JOKERS, _COPIES = Whole(low=0, high=4, default=0), Whole(low=1, high=4, default=1)
_COUNTER_SIZE = Whole(low=1, high=64, default=None)


@dataclass(frozen=True)
class Deck:
    """The cards of one deck.

    Attributes:
        ranks: The ranks of each suit. An ace is 1 where it is low, and 14 where it is high.
        suits: The suits.
        jokers: The number of jokers, up to 4.
        copies: How often it holds each card, as a deck for Pinochle does twice.
    """

    ranks: Iterable[int] = ACES_LOW
    _: KW_ONLY
    suits: Iterable[int] = range(4)
    jokers: int = 0
    copies: int = 1

    def __post_init__(self) -> None:
        for name, allowed in (("ranks", range(1, JOKER)), ("suits", range(4))):
            given = getattr(self, name)
            values = set(given) if isinstance(given, Iterable) else set()
            if not values or not values <= set(allowed):
                raise BadInput(f"A deck's {name} are some of {allowed}, and not {quoted(given)}.")
            object.__setattr__(self, name, tuple(sorted(map(int, values))))
        if {1, 14} <= set(self.ranks):
            raise BadInput("A deck's aces have the rank 1 or the rank 14, and not both.")
        object.__setattr__(self, "jokers", _JOKERS.read("jokers", self.jokers))
        object.__setattr__(self, "copies", _COPIES.read("copies", self.copies))

    @property
    def codes(self) -> list[int]:
        """The code of each different card."""
        jokers = range(4 * JOKER, 4 * JOKER + self.jokers)
        return [*(4 * rank + suit for rank in self.ranks for suit in self.suits), *jokers]


class _Declaration:
    if TYPE_CHECKING:  # a game's methods get the cards or the number, and not the declaration

        def __get__(self, instance: Any, owner: type) -> Any: ...
        def __set__(self, instance: Any, value: Any) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Zone(_Declaration):
    """A place where cards lie. Everybody knows how many it holds.

    Attributes:
        per_seat: Whether each seat has one, as it has a hand.
        seen_by: Who may look at its cards: "nobody", its "owner", or "all".
        ordered: Whether it keeps its cards in order, as a pile does. Otherwise they are sorted.
        top_face_up: Whether everybody sees its top card. Such a zone is ordered.
    """

    per_seat: bool = False
    seen_by: Literal["nobody", "owner", "all"] = "nobody"
    ordered: bool = False
    top_face_up: bool = False

    def __post_init__(self) -> None:
        if self.seen_by not in ("nobody", "owner", "all"):
            raise BadInput(f'A zone is seen_by "nobody", "owner" or "all", and not by {quoted(self.seen_by)}.')
        if self.seen_by == "owner" and not self.per_seat:
            raise BadInput("Only a zone with per_seat=True has an owner.")
        object.__setattr__(self, "ordered", bool(self.ordered or self.top_face_up))


@dataclass(frozen=True, kw_only=True)
class Counter(_Declaration):
    """A whole number that everybody sees, or a row of them.

    Attributes:
        per_seat: Whether each seat has one.
        size: The length of the row, up to 64, if it is not one for each seat.
        start: The value with which each game begins.
    """

    per_seat: bool = False
    size: int | None = None
    start: int = 0

    def __post_init__(self) -> None:
        if self.size is not None:
            if self.per_seat:
                raise BadInput("A counter has per_seat=True or a size, and not both.")
            object.__setattr__(self, "size", _COUNTER_SIZE.read("size", self.size))
        if not (isinstance(self.start, int) and abs(self.start) < 2**63):
            raise BadInput(f"A counter starts at a whole number, and not at {quoted(self.start)}.")
