"""What a game's rules can read and do, and what a strategy can read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from simulator.games.kit import handling
from simulator.games.kit.determinization import find_unseen
from simulator.games.kit.handling import TOP
from simulator.games.kit.layout import EVERYONE, NEXT_SEAT, Layout, flags_of, seers_of
from simulator.games.kit.moves import NO_CARD, Move
from simulator.games.kit.zones import ANY, REFEREE, Cards, SeatZones
from simulator.jit.compiling import compiled, compiled_as, compiled_with_arrays
from simulator.jit.protocols import whole
from simulator.jit.records import fixed
from simulator.jit.structs import taking_lists
from simulator.kernel.bits import bit, index, is_within
from simulator.kernel.chance import draw_below
from simulator.kernel.views import SeatView

_REAL_CARDS = ~1  # no card has the code 0, and a zone that is narrowed in any way shows no UNKNOWN


class _Readable:
    if TYPE_CHECKING:

        @property
        def _state(self) -> Any: ...

    @property
    def decks(self) -> int:
        """The number of decks."""
        return fixed(self._state).decks

    @property
    def max_turns(self) -> int:
        """The number of moves after which a game is left unfinished."""
        return fixed(self._state).max_turns

    @property
    def turn(self) -> int:
        """The number of moves that have been chosen in this game."""
        return self._state.turn

    def after(self, seat: int) -> int:
        """Return the seat that follows `seat`."""
        players = fixed(self._state).match.players
        following = whole(seat) + 1
        return following if is_within(following, players) else 0 if following == players else following % players


class Table(_Readable):
    """The whole state, as a game's methods see it through `self`."""

    _state: Any

    @property
    def players(self) -> int:
        """The number of seats."""
        return fixed(self._state).match.players

    @property
    def next_seat(self) -> int:
        """The seat that moves next. It may be set. It starts as 0 in `deal`, and as the following seat in `apply`."""
        return self._state.counters[NEXT_SEAT]

    def move(self, card: Move, source: Cards, target: Cards, face_up: bool = False, at: int = TOP) -> None:
        """Move a card from one zone to another.

        Args:
            card: The card. Of several copies in a pile, the highest is taken.
            source: The zone that holds it.
            target: The zone that gets it.
            face_up: Whether everybody sees it, and not only those who may look at one of the zones.
            at: Its new position, if `target` is ordered: 0 is the bottom, and -1 the top.
        """
        handling.transfer(card.code, handling.position_of(card, source), source, target, _audience(face_up), at)

    def move_at(self, position: int, source: Cards, target: Cards, face_up: bool = False, at: int = TOP) -> Move:
        """Move the card `source[position]` to `target`, and return it. `face_up` and `at` are as for `move`."""
        return _move_at(source._position(position), source, target, _audience(face_up), at)

    def move_all(self, source: Cards, target: Cards, face_up: bool = False, at: int = TOP) -> None:
        """Move all the cards of `source` to `target`, in their order. `face_up` and `at` are as for `move`."""
        if source._selected == ANY:
            handling.transfer_all(source, target, _audience(face_up), at)
            return
        for card in source:
            handling.transfer(card.code, handling.position_of(card, source), source, target, _audience(face_up), at)
            at += at >= 0

    def draw(self, source: Cards, target: Cards, count: int = 1, face_up: bool = False, at: int = TOP) -> Move:
        """Move the top cards of a pile, or random cards of any other zone, one by one.

        Args:
            source: The zone to draw from.
            target: The zone that gets the cards.
            count: How many to draw. If there are fewer, all are drawn.
            face_up: As for `move`.
            at: As for `move`.

        Returns:
            The last card drawn, or NO_CARD.
        """
        card = NO_CARD
        for _ in range(min(whole(count), len(source))):
            card = _draw(source, target, _audience(face_up), at)
        return card

    def deal_out(self, zone: SeatZones, count: int | None = None) -> None:
        """Deal `count` cards from the stock to each seat's `zone`, in turn from seat 0. Default: the whole stock."""
        _require_seat_zones(zone)
        stock, seat = self.stock, 0  # type: ignore[attr-defined]
        cards = len(stock) if count is None else whole(count) * len(zone)
        if cards > len(stock):
            raise ValueError("the stock has too few cards for this deal")
        for _ in range(cards):
            _draw(stock, zone._at(seat), 0, TOP)
            seat = seat + 1 if seat + 1 < len(zone) else 0

    def shuffle(self, zone: Cards) -> None:
        """Shuffle an ordered `zone`."""
        handling.shuffle(zone)

    def reveal(self, card: Move, zone: Cards, to: int | None = None) -> None:
        """Show a `card` in a `zone` `to` one seat, or by default to everybody."""
        seers = EVERYONE if to is None else _only_seat(self, to)
        handling.show(card.code, handling.position_of(card, zone), zone, seers)

    def reveal_at(self, position: int, zone: Cards, to: int | None = None) -> None:
        """Show the card `zone[position]` `to` one seat, or by default to everybody."""
        seers, position = EVERYONE if to is None else _only_seat(self, to), zone._position(position)
        card = zone._at(position)
        handling.show(card.code, position if zone._is_pile else handling.position_of(card, zone), zone, seers)

    def reveal_all(self, zone: Cards, to: int | None = None) -> None:
        """Show all the cards of a `zone` `to` one seat, or by default to everybody."""
        handling.show_all(zone, EVERYONE if to is None else _only_seat(self, to))

    def random_below(self, limit: int) -> int:
        """Draw a whole number from 0 to `limit` - 1, as a die does."""
        if limit < 1:
            raise ValueError("random_below needs a limit of 1 or more")
        return draw_below(self._state.match.timing, whole(limit))

    @taking_lists
    def finish(self, scores: Sequence[int]) -> None:
        """End the game once this method of the rules has returned. `scores` has a whole number for each seat."""
        state = self._state
        if len(scores) != self.players:
            raise ValueError("finish takes a list with one score for each seat")
        for seat in range(self.players):
            score = whole(scores[seat])
            if not fixed(state).lowest_score <= score <= fixed(state).highest_score:
                raise ValueError("a score is out of range. Declare all that are possible, as in scores = range(5000)")
            state.match.seats[index(seat)].score = score
        state.is_finished = True

    @property
    def _viewer(self) -> int:
        return REFEREE


@compiled_as(lambda zone: None)  # with any other zone, `deal_out` does not compile
def _require_seat_zones(zone: Any) -> None:
    if not isinstance(zone, SeatZones):
        raise TypeError("deal_out takes a zone that each seat has, such as self.hand. To fill one zone, use draw")


@compiled
def _audience(face_up: bool) -> int:
    return EVERYONE if face_up else 0


@compiled
def _only_seat(table: Table, seat: int) -> int:
    if not is_within(whole(seat), table.players):
        raise IndexError("there is no such seat: seats run from 0 to self.players - 1")
    return bit(seat)


@compiled
def _move_at(position: int, source: Cards, target: Cards, seers: int, at: int) -> Move:
    card = source._at(position)
    handling.transfer(
        card.code, position if source._is_pile else handling.position_of(card, source), source, target, seers, at
    )
    return card


@compiled
def _draw(source: Cards, target: Cards, seers: int, at: int) -> Move:
    position = len(source) - 1 if source._is_pile else draw_below(source._state.match.cards, len(source))
    return _move_at(position, source, target, seers, at)


class View(SeatView, _Readable):
    """What one seat knows. It has the game's zones, counters and rules under their own names.

    Attributes:
        seat: The seat whose view it is.
        moves: Its legal moves. It has none unless it is to move.
        unseen: The cards whose place it does not know.
    """

    _state: Any
    seat: int
    _is_deciding: int

    @property
    def _viewer(self) -> int:
        return index(self.seat)

    def __str__(self) -> str:
        layout = self._state.layout
        return "\n".join(f"{name}: {getattr(self, name)}" for name, _ in (*layout.zones, *layout.counters))


@compiled_with_arrays
def random_choice(view: View, moves: Sequence[Move]) -> Move:
    """Draw one of `moves`, such as `view.moves` or a list, from the stream of the `view`'s seat."""
    return moves[view.random_below(len(moves))]


def table_and_view(layout: Layout, sequences: tuple[Any, Any, Any], legal_moves: Any) -> tuple[Any, Any]:
    """Return a layout's struct classes of `Table` and `View`, given those that `sequence_classes` returns."""
    cards_class, _, numbers_class = sequences
    spare, cells = len(layout.places), layout.state.counters.size // 8

    def counters(self: Table) -> Any:
        return numbers_class(self._state, 0, cells, REFEREE)

    def moves(self: View) -> Any:
        return legal_moves(self._state, -self._is_deciding)

    def unseen(self: View) -> Any:
        find_unseen(self._state, self.seat)
        return cards_class(self._state, spare, 0, 0, self._viewer, _REAL_CARDS)

    table = layout.struct(Table, _counters=property(counters), **_declared_members(layout, sequences))
    view = layout.struct(View, moves=property(moves), unseen=property(unseen), **_declared_members(layout, sequences))
    return table, view


def _declared_members(layout: Layout, sequences: tuple[Any, Any, Any]) -> dict[str, property]:
    """Return a property for each zone, counter and rule. What they hold in their closures is compiled as constants."""
    cards_class, zones_class, numbers_class = sequences

    def zone(place: int, flags: int, seers: int, per_seat: bool) -> Any:
        if per_seat:
            return lambda self: zones_class(self._state, place, flags, seers, self._viewer)
        return lambda self: cards_class(self._state, place, flags, seers, self._viewer, ANY)

    def counter(cell: int, size: int, per_seat: bool) -> Any:
        if per_seat or size:
            return lambda self: numbers_class(self._state, cell, size or self.players, self._viewer)
        return lambda self: self._state.counters[cell]

    def rule(slot: int, cls: type) -> Any:
        return lambda self: cls(fixed(self._state).options[slot])

    getters = {
        **{name: zone(layout.first_place(name), flags_of(z), seers_of(z), z.per_seat) for name, z in layout.zones},
        **{name: counter(layout.cells[name].start, c.size or 0, c.per_seat) for name, c in layout.counters},
        **{name: rule(slot, cls) for slot, (name, cls) in enumerate(layout.rules)},
    }
    return {name: property(getter) for name, getter in getters.items()}
