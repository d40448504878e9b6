"""Cards and other moves. Each is one `Move`, whose number holds its kind and its parts."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.errors import BadInput, quoted, unknown
from simulator.jit.compiling import compiled
from simulator.jit.protocols import CallableStruct, OrderedStruct, for_instances_of, whole
from simulator.jit.structs import struct
from simulator.kernel.bits import index, is_within

CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
NO_SUIT = -1
JACK, QUEEN, KING, JOKER = 11, 12, 13, 15
ACES_LOW, ACES_HIGH = range(1, 14), range(2, 15)

CARDS = 64  # a card's code is 4 * rank + suit, so that any cards are a bit set, in the order of their ranks
MAX_SEATS = 16

RANK_NAMES = ("", "A", *map(str, range(2, 11)), "J", "Q", "K", "A", "JK")
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades", "none")


@dataclass(frozen=True)
class Part:
    """Where a move's code holds one of its parts: `value - values.start`, from the bit `shift` up."""

    shift: int
    values: range


PARTS = {
    "card": Part(0, range(CARDS)),
    "rank": Part(2, range(16)),
    "suit": Part(6, range(NO_SUIT, 4)),
    "seat": Part(10, range(MAX_SEATS)),
    "count": Part(14, range(256)),
    "number": Part(22, range(1024)),
}
CARD_PART, _, SUIT_PART, SEAT_PART, _, NUMBER_PART = range(1, 1 + len(PARTS))
_MAX_PARTS = 3
_ORDER_SHIFT, _NAME_SHIFT = 32, 41  # a kind is which parts it takes, in three bits each, and a hash of its declaration
KIND_BITS = -1 << _ORDER_SHIFT

# What an argument of a call may be besides a number, as values that no part has.
_A_CARD, _ABSENT = 2**40, -(2**40)
# By a part's number, in which 0 is none: its shift, its least value as an argument, and its number of values.
_ARGUMENTS = np.array(
    [(0, _ABSENT, 1)]
    + [(part.shift, part.values.start + _A_CARD * (name == "card"), len(part.values)) for name, part in PARTS.items()]
)


@struct
class Move(OrderedStruct, CallableStruct):
    """A card, which as a move means playing it, or a move of a kind that `move_kind` declared.

    Cards are ordered by rank, and then by suit. A kind with parts makes its moves when it is called with them.

    Attributes:
        code: The number that stands for it, as in an event's `what`.
    """

    code: int

    @property
    def rank(self) -> int:
        """The rank of a card, or the part `rank`. It is 0 if the move has none."""
        return self.code >> 2 & 15

    @property
    def suit(self) -> int:
        """The suit of a card, or the part `suit`. It is NO_SUIT for a joker, and if the move has none."""
        return self.code & 3 if self.code < 4 * JOKER else (self.code >> 6 & 7) + NO_SUIT

    @property
    def seat(self) -> int:
        """The part `seat`."""
        return self.code >> 10 & 15

    @property
    def count(self) -> int:
        """The part `count`."""
        return self.code >> 14 & 255

    @property
    def number(self) -> int:
        """The part `number`."""
        return self.code >> 22 & 1023

    @property
    def card(self) -> "Move":
        """The part `card`. Of a card, it is that card."""
        return Move(self.code & CARDS - 1)

    @property
    def kind(self) -> "Move":
        """The kind that `move_kind` returned, to compare with."""
        return Move(self.code & KIND_BITS)

    @property
    def is_card(self) -> bool:
        """Whether it is a card."""
        return is_within(self.code, CARDS)

    def _key(self) -> int:
        return self.code

    def _call(self, first: Any, second: Any = _ABSENT, third: Any = _ABSENT) -> "Move":
        return Move(_with_parts(self.code, _as_argument(first), _as_argument(second), _as_argument(third)))

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={value!r}" for name, value in parts_of(self).items())
        return f"{name_of(self)}({parts})" if parts else name_of(self)

    def __str__(self) -> str:
        return " ".join([name_of(self), *(_in_words(name, value) for name, value in parts_of(self).items())])


# What a view shows in place of a card that its seat does not know, and what is drawn from an empty zone.
UNKNOWN, NO_CARD = Move(2**9), Move(2**9 + 1)


@for_instances_of(Move, lambda card: card.code + _A_CARD)
def _as_argument(number: Any) -> int:
    return whole(number)


@compiled
def _with_parts(kind: int, first: int, second: int, third: int) -> int:
    """Return the code of the move of this kind whose parts have these values."""
    order = kind >> _ORDER_SHIFT
    parts = _part_code(order & 7, first) | _part_code(order >> 3 & 7, second) | _part_code(order >> 6 & 7, third)
    # A move with a card shows that card's suit as its own, as it does the rank.
    if has_part(kind, CARD_PART) and not has_part(kind, SUIT_PART):
        parts |= Move(parts & CARDS - 1).suit - NO_SUIT << 6
    return kind & KIND_BITS | parts


@compiled
def has_part(code: int, part: int) -> bool:
    """Return whether the move of this code has the part of this number."""
    order = code >> _ORDER_SHIFT
    return order & 7 == part or order >> 3 & 7 == part or order >> 6 & 7 == part


@compiled
def without_card(code: int) -> int:
    """Return the code of a move with the part `card`, less all that tells which card that is."""
    return code & ~(CARDS - 1) & (-1 if has_part(code, SUIT_PART) else ~(7 << 6))


@compiled
def _part_code(part: int, argument: int) -> int:
    value = argument - int(_ARGUMENTS[index(part), 1])
    if not is_within(value, int(_ARGUMENTS[index(part), 2])):
        raise ValueError("a move takes the parts that its kind declares, in that order, and each within its range")
    return value << int(_ARGUMENTS[index(part), 0])


@compiled
def card_of(rank: int, suit: int) -> Move:
    """Return the card of this `rank` and `suit`."""
    if not (0 < rank < JOKER and 0 <= suit < 4):
        raise ValueError("a card has a rank from 1 to 14, and a suit from 0 to 3")
    return Move(4 * whole(rank) + whole(suit))


@dataclass(frozen=True)
class Kind:
    """A declared kind of move. `parts` has the values of each part, or None where they follow from the game."""

    name: str
    parts: Mapping[str, range | None]


KINDS: dict[int, Kind] = {}  # all that have been declared, by code


def move_kind(name: str, *parts: str, **ranges: range) -> Move:
    """Declare a kind of move other than playing a card, as in `ASK = move_kind("ask", "seat", "rank")`.

    Args:
        name: The word by which players know it.
        *parts: Those of "card", "rank", "suit" and "seat" that a move of this kind names.
        **ranges: Further parts with their values, as in `number=range(14)`. `count` and `number` must be given so.

    Returns:
        The move itself if it has no parts. Otherwise it is called with them, in their order here, to make one.
    """
    if not (isinstance(name, str) and name.isidentifier()):
        raise BadInput(f'A kind of move is named by one word, such as "draw", and not by {quoted(name)}.')
    declared: dict[str, range | None] = dict.fromkeys(parts) | ranges
    for part, values in declared.items():
        if part not in PARTS:
            raise unknown("part", part, PARTS, " of a move")
        allowed = PARTS[part].values
        fits = isinstance(values, range) and values.step == 1 and values and {values[0], values[-1]} <= {*allowed}
        if not fits and (values is not None or part in ("count", "number")):
            raise BadInput(f"Give the values of {part} as in {part}=range(1, 4), without a step and within {allowed}.")
    if len(declared) != len(parts) + len(ranges) or len(declared) > _MAX_PARTS or {"card", "rank"} <= declared.keys():
        raise BadInput(f"A move has up to {_MAX_PARTS} different parts, and not both a card and a rank.")
    kind = Kind(name.lower(), declared)
    order = sum(list(PARTS).index(part) + 1 << 3 * position for position, part in enumerate(declared))
    code = (zlib.crc32(repr(kind).encode()) % (2**22 - 1) + 1) << _NAME_SHIFT | order << _ORDER_SHIFT
    if KINDS.setdefault(code, kind) != kind:
        raise BadInput(f"By chance {name} has the code of the move {KINDS[code].name}. Give it another name.")
    return Move(code)


PASS = move_kind("pass")


def name_of(move: Move) -> str:
    """Return the name of a card, such as 10H, or of a move's kind."""
    if move.is_card and move.rank:
        return RANK_NAMES[move.rank] + ("1234" if move.rank == JOKER else "CDHS")[move.code & 3]
    if kind := KINDS.get(move.code & KIND_BITS):
        return kind.name
    return {UNKNOWN: "?", Move(0): "?", NO_CARD: "NO_CARD"}.get(move, f"Move({move.code})")


def _in_words(part: str, value: Any) -> str:
    """Return a move's part as a player types it, for whom seats count from 1."""
    match part:
        case "suit":
            return SUIT_NAMES[min(value, 4)]
        case "rank":
            return f"rank {RANK_NAMES[value]}"
        case "seat" | "count":
            return f"{part} {value + (part == 'seat')}"
    return str(value)


def parts_of(move: Move) -> dict[str, Any]:
    """Return a move's parts by name. A card has none."""
    kind = KINDS.get(move.code & KIND_BITS)
    return {name: getattr(move, name) for name in kind.parts} if kind else {}
