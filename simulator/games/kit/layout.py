"""A game's layout: where its zones, counters and rules lie in the state, and the number of each action.

Games of one layout share their classes and all machine code but that of their rules.
"""

import functools
import itertools
import math
import sys
import types
from collections.abc import Callable
from ctypes import Structure, c_double, c_int16, c_int32, c_int64
from dataclasses import dataclass
from typing import Any

from simulator.games.kit.declarations import Counter, Deck, Zone
from simulator.games.kit.moves import CARDS, KINDS, MAX_SEATS, PARTS, Move
from simulator.jit.cache import digest_of
from simulator.jit.compiling import Function, compiled
from simulator.jit.protocols import StructSequence
from simulator.jit.structs import struct
from simulator.kernel.match import Match

EVERYONE = 2**MAX_SEATS - 1  # as a bit set of seats
ORDERED, TOP_FACE_UP, SEEN_BY_OWNER = 1, 2, 4  # a zone's flags
NEXT_SEAT = 0  # the first of the state's counters


class Span(Structure):
    """The places of one zone, or the cells of one counter. The `length` of one that each seat has is 0."""

    _fields_ = [("first", c_int64), ("length", c_int64)]


@dataclass(frozen=True)
class Layout:
    """All of a game's declarations that shape its state. A place is one seat's zone, or a shared one.

    Attributes:
        zones: Each zone with its name, the stock first.
        counters: Each counter with its name.
        rules: Each rule option's name, and the class of its value.
        kinds: The code of each kind of move.
        seats: The most players.
        decks: The most decks.
    """

    deck: Deck
    zones: tuple[tuple[str, Zone], ...]
    counters: tuple[tuple[str, Counter], ...]
    rules: tuple[tuple[str, type], ...]
    kinds: tuple[int, ...]
    seats: int
    decks: int

    @functools.cached_property
    def places(self) -> list[tuple[str, Zone, int | None]]:
        """The name, the zone and the owner of each place. The ordered ones come first, and have a pile each."""
        zones = sorted(self.zones, key=lambda named: not named[1].ordered)
        return [(name, zone, seat) for name, zone in zones for seat in (range(self.seats) if zone.per_seat else [None])]

    def first_place(self, name: str) -> int:
        """Return the number of the first place of the zone of this name."""
        return [each for each, _, _ in self.places].index(name)

    @functools.cached_property
    def cells(self) -> dict[str, range]:
        """The cells of each counter, by its name."""
        sizes = [self.seats if counter.per_seat else counter.size or 1 for _, counter in self.counters]
        edges = itertools.pairwise(itertools.accumulate(sizes, initial=NEXT_SEAT + 1))
        return {name: range(*ends) for (name, _), ends in zip(self.counters, edges, strict=True)}

    @functools.cached_property
    def assignable(self) -> dict[str, int]:
        """The cell of each single number to which the rules may assign, by its name."""
        single = (name for name, counter in self.counters if not (counter.per_seat or counter.size))
        return {"next_seat": NEXT_SEAT} | {name: self.cells[name].start for name in single}

    def values_of(self, kind: int) -> dict[str, range]:
        """Return the values that each part of a kind of move may have in this game. A card is given by its code."""
        lowest, highest = min(self.deck.codes), max(self.deck.codes)
        usual = {
            "card": range(lowest, highest + 1),
            "rank": range(lowest // 4, highest // 4 + 1),
            "suit": range(4),
            "seat": range(self.seats),
        }
        return {name: values or usual[name] for name, values in KINDS[kind].parts.items()}

    @property
    def action_count(self) -> int:
        """The number of actions."""
        return CARDS + sum(math.prod(map(len, self.values_of(kind).values())) for kind in self.kinds)

    @functools.cached_property
    def actions(self) -> list[Move]:
        """The move of each action. A card's action is its code."""
        moves = [Move(code) for code in range(CARDS)]
        for kind in self.kinds:
            parts = (map(Move, each) if name == "card" else each for name, each in self.values_of(kind).items())
            moves += [Move(kind)(*values) if values else Move(kind) for values in itertools.product(*parts)]
        return moves

    def strides_of(self, kind: int) -> list[int]:
        """Return by how much each of PARTS raises the action of a move of this kind."""
        sizes = {name: len(values) for name, values in self.values_of(kind).items()}
        strides = {name: math.prod(list(sizes.values())[position + 1 :]) for position, name in enumerate(sizes)}
        return [strides.get(name, 0) for name in PARTS]

    @property
    def capacity(self) -> int:
        """The most cards that a game has."""
        return len(self.deck.codes) * self.deck.copies * self.decks

    @functools.cached_property
    def buffer(self) -> Any:
        """The class of a record with room for the codes of all cards, or for all actions."""
        return self._record("Buffer", numbers=c_int16 * max(self.capacity, self.action_count, CARDS))

    @functools.cached_property
    def state(self) -> Any:
        """The class of the state."""
        card_set = self._record("CardSet", layers=c_int64 * (self.deck.copies * self.decks))
        place = self._record(
            "Place",
            size=c_int64,
            flags=c_int16,
            owner=c_int16,
            seers=c_int32,  # the seats that may look at its cards
            informed=c_int64,  # those of the other seats that may know some of them
            cards=card_set,
            known=card_set * self.seats,  # the cards that each of those knows to lie here
        )
        # A slot holds a card's code, and above it the seats that know which card lies in that position.
        pile = self._record("Pile", slots=c_int32 * (self.capacity + self.capacity % 2))
        cells = max((each.stop for each in self.cells.values()), default=NEXT_SEAT + 1)
        lookups = self._record(
            "Lookups",
            deck=card_set,
            starts=c_int64 * cells,
            zones=Span * len(self.zones),
            counters=Span * max(1, len(self.counters)),
            counter_count=c_int64,
        )
        state = self._record(
            "State",
            match=Match,
            decks=c_int64,
            max_turns=c_int64,
            lowest_score=c_int64,
            highest_score=c_int64,
            options=c_double * max(1, len(self.rules)),
            turn=c_int64,
            is_finished=c_int32,
            is_imagined=c_int32,  # whether hidden cards have been redrawn
            counters=c_int64 * cells,
            legal=c_int64 * math.ceil(self.action_count / 64),  # the bit set of the waiting seat's actions
            places=place * (len(self.places) + 1),  # the last is working space
            piles=pile * sum(zone.ordered for _, zone, _ in self.places),
            lookups=lookups,
        )
        state.layout = self
        return state

    def struct(self, base: type, **members: Any) -> Any:
        """Return a struct class with the fields that `base` annotates, of which `_state` is this layout's state."""
        fields = {name: self.state if name == "_state" else int for name in base.__annotations__}
        for name, member in members.items():
            if isinstance(function := getattr(member, "fget", member), types.FunctionType):
                self._rename(function, f"{base.__name__}_{name}")
        namespace = {"__annotations__": fields, "__repr__": base.__str__, "__doc__": base.__doc__, **members}
        if issubclass(base, StructSequence):
            namespace["__eq__"] = _has_same_items
        return struct(self._define(base.__name__, base, namespace))

    def compiled(self, function: Function) -> Function:
        """Return a function that was made for this layout, compiled."""
        self._rename(function, function.__name__.strip("<>"))
        return compiled(function)

    def _rename(self, function: Any, name: str) -> None:
        """Give a closure a name of its own, since Numba names machine code after the function."""
        function.__qualname__ = f"{self._module.__name__}_{name}".replace(".", "_")

    def _record(self, name: str, **fields: Any) -> Any:
        return self._define(name, Structure, {"_fields_": list(fields.items())})

    def _define(self, name: str, base: type, namespace: dict[str, Any]) -> Any:
        cls = type(base)(name, (base,), {"__module__": self._module.__name__, **namespace})
        setattr(self._module, name, cls)
        return cls

    @functools.cached_property
    def _module(self) -> types.ModuleType:
        """The home of this layout's classes, where pickles and cached machine code find them by name."""
        name = f"{__name__}_{digest_of(self)}"
        return sys.modules.setdefault(name, types.ModuleType(name))


def _has_same_items(sequence: Any, other: object) -> bool:
    """Return whether a sequence equals another one or a list, as `hand == []` asks."""
    return isinstance(other, list | StructSequence) and list(sequence) == list(other)


def flags_of(zone: Zone) -> int:
    """Return a zone's flags."""
    return ORDERED * zone.ordered | TOP_FACE_UP * bool(zone.top_face_up) | SEEN_BY_OWNER * (zone.seen_by == "owner")


def seers_of(zone: Zone, owner: int | None = None) -> int:
    """Return the bit set of the seats that may look at a zone's cards."""
    return EVERYONE if zone.seen_by == "all" else 1 << owner if zone.seen_by == "owner" and owner is not None else 0


interned: Callable[[Layout], Layout] = functools.cache(lambda layout: layout)  # equal layouts must share their classes
