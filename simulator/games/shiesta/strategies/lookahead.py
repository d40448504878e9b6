"""What one seat knows of a position, and a line of play from it, for features that look ahead.

Chances are in fixed point: CERTAIN stands for 1. The bundled networks were trained on this model of play, so its
simplifications must stay. `lines.py` plays many lines at once.
"""

from ctypes import Structure, c_int32, c_int64

import numpy as np

from simulator.games.shiesta.cards import seats_skipped, top_after
from simulator.games.shiesta.strategies.roles import list_roles
from simulator.games.shiesta.view import PICK_UP, TRY_STOCK, View, cheapest
from simulator.jit.compiling import compiled
from simulator.jit.marks import needs_history
from simulator.jit.records import copy_record, fixed, on_stack
from simulator.kernel.bags import Bag, copies, pairs_in, put, put_all, ranks_in, size_of, take, take_all
from simulator.kernel.bits import has_bit, index, rarely

CERTAIN = 256
RING = 7  # the seats that a line can reach: mine, and three on either side

ME, NEXT, PREVIOUS, OTHER = range(4)  # who a seat is to me
SWAPPED = -1  # in place of a count: the card goes into the face-up row

SHARES = 32
# By the number of unknown cards, and by the share of unseen cards that are no answer: the chance that none is one.
ALL_MISS = np.array([[CERTAIN * share**cards // SHARES**cards for share in range(SHARES + 1)] for cards in range(8)])


class Holding(Structure):
    """What is known of a seat's cards. `zone` is the set of known ranks that it now plays from."""

    _fields_ = [(name, c_int32) for name in ("zone", "pairs", "unknown", "row", "face_down", "cards", "seat", "who")]


class Ring(Structure):
    """The seats that a line can reach, in the direction of play, starting with mine."""

    _fields_ = [("places", Holding * RING)]


class Line(Structure):
    """A predicted line of play, and the position that it starts from."""

    _fields_ = [
        ("unseen", Bag),
        ("hand", Bag),  # these two are mine, after the move
        ("row", Bag),
        ("roles", Bag),  # see roles.py
        ("unseen_size", c_int64),
        ("per_unseen", c_int64),  # SHARES / unseen_size, with 16 bits after the point
        ("seats", c_int64),
        ("place", c_int64),  # whose turn it is
        ("step", c_int64),  # added to `place`, modulo `seats`, to pass the turn
        ("top", c_int64),
        ("chance", c_int64),  # that the line goes on: CERTAIN, or 0 after an attack or once someone is out
        # The rings come last, so that the compiler knows that a write to one leaves the fields above as they were.
        ("before", Ring),
        ("now", Ring),
    ]


@on_stack(Line)
def new_line() -> Line:
    """Return an uninitialised line on the stack."""
    return Line()


@compiled
def init_line(line: Line, view: View) -> None:
    """Fill in the position from which every move's line starts."""
    needs_history()
    _count_unseen(line, view)
    list_roles(line.roles, view.rules)
    line.seats, seat = min(view.still_in, RING), view.seat
    for place in range(line.seats):
        if place == RING // 2 + 1 and view.still_in > RING:
            seat = view.before(view.before(view.before(view.seat)))
        holding, player = line.before.places[index(place)], view._state.players[index(seat)]
        _set_holding(
            holding, player.seen, player.face_up, view.hand_size(seat) - size_of(player.seen), player.face_down_size
        )
        holding.seat, holding.who = seat, place if place <= NEXT else PREVIOUS if place == line.seats - 1 else OTHER
        seat = view.after(seat)


@compiled
def _count_unseen(line: Line, view: View) -> None:
    state = view._state
    copy_record(line.unseen, state.rules.deck)
    take_all(line.unseen, state.centre.pile)
    take_all(line.unseen, state.centre.gone)
    for seat in range(view.players):
        player, is_mine = state.players[index(seat)], seat == view.seat
        take_all(line.unseen, player.hand if is_mine else player.seen)
        take_all(line.unseen, player.row if is_mine and view.turn == 0 else player.face_up)
    line.unseen_size = size_of(line.unseen)
    line.per_unseen = (SHARES << 16) // max(line.unseen_size, 1)


@compiled
def _set_holding(holding: Holding, hand: Bag, row: Bag, unknown: int, face_down: int) -> None:
    """Set a holding from a seat's known cards, and from its numbers of unknown and face-down ones."""
    holding.zone, holding.pairs, holding.unknown = ranks_in(hand), pairs_in(hand), unknown
    holding.row, holding.face_down = ranks_in(row), face_down
    holding.cards = size_of(hand) + unknown + size_of(row) + face_down


@compiled
def set_cards_after(line: Line, view: View, rank: int, count: int) -> None:
    """Set `line.hand` and `line.row` to my cards after this move, before I draw."""
    me = view._state.players[index(view.seat)]
    copy_record(line.hand, me.hand)
    copy_record(line.row, me.row if count == SWAPPED else me.face_up)
    if count == SWAPPED:
        take(line.hand, rank, 1)
        put(line.row, rank, 1)
    elif count:
        take(line.row, rank, max(count - copies(line.hand, rank), 0))
        take(line.hand, rank, count)
    elif rank == PICK_UP.rank:
        put_all(line.hand, view._state.centre.pile)
        if view.rules.face_up_pickup and not view.hand:
            put(line.hand, cheapest(view, ranks_in(line.row)), 1)
            take(line.row, cheapest(view, ranks_in(line.row)), 1)


@compiled
def start_with_move(line: Line, view: View, rank: int, count: int) -> int:
    """Start a line of play with this move, and return how many cards of one rank then lie on top."""
    rules = view.rules
    set_cards_after(line, view, rank, count)
    drawn = max(min(view.stock_size, rules.hand_size - size_of(line.hand)), 0) if count > 0 else 0
    copy_record(line.now, line.before)
    _set_holding(line.now.places[0], line.hand, line.row, drawn, line.before.places[0].face_down)
    line.place, line.step, line.top, line.chance = 0, 1, view.top, CERTAIN
    if count > 0:
        run = view.run(rank) + count
        apply_lay(line, view, rank, count, rules.four_burns and run >= 4 and not has_bit(rules.attack_ranks, rank))
        return run if line.top else 0
    if rank == PICK_UP.rank:
        line.top = 0
        pass_turn(line, 1)
    elif rank == TRY_STOCK.rank:
        line.now.places[0].zone, line.now.places[0].unknown = 0, 1
    return 0


@compiled
def pass_turn(line: Line, times: int) -> None:
    """Move the turn on by so many seats."""
    line.place += line.step * times
    line.place -= line.seats * (line.place >= line.seats)
    if rarely(times > 1):
        line.place %= line.seats


@compiled
def apply_lay(line: Line, view: View, rank: int, count: int, makes_four: bool) -> None:
    """Apply the effect of a lay by the seat at turn. Unlike in the engine, a card that burns never reverses play."""
    holding, rules = line.now.places[index(line.place)], fixed(view._state).rules
    if not holding.zone | holding.unknown | holding.row | holding.face_down:
        line.chance = 0
    with_effect = rules.reversing | rules.attack_ranks | rules.burn_ranks | rules.skip_ranks | rules.again_ranks
    if not makes_four | has_bit(with_effect, rank):
        line.top = top_after(rules, line.top, rank)
        pass_turn(line, 1)
        return
    if makes_four or has_bit(rules.burn_ranks, rank):
        line.top = 0
        pass_turn(line, 1 - (rules.burn_again | has_bit(rules.again_ranks, rank) & (not makes_four)))
        return
    if has_bit(rules.reversing, rank):
        line.step = line.seats - line.step
    if has_bit(rules.attack_ranks, rank):
        pass_turn(line, 1)
        line.top = line.chance = 0
        return
    line.top = top_after(rules, line.top, rank)
    skipped = has_bit(rules.skip_ranks, rank) * seats_skipped(rules, count)
    pass_turn(line, 1 + skipped - has_bit(rules.again_ranks, rank))
