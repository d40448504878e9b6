"""A lookahead along the likeliest line of play after a move: everyone lays their cheapest reply while they have one.

It reads only what the seat knows. A rival's unknown cards reply by chance, in fixed point: CERTAIN stands for 1. The
bundled networks were trained on these predictions, so their simplifications must stay.
"""

from ctypes import Structure, c_int32, c_int64

import numpy as np

from simulator.games.shiesta.cards import seats_skipped, top_after
from simulator.games.shiesta.strategies.roles import list_roles
from simulator.games.shiesta.view import View, cheapest
from simulator.jit.compiling import compiled
from simulator.jit.marks import needs_history
from simulator.jit.records import copy_record, fixed, on_stack
from simulator.kernel.bags import SLOTS, Bag, count_in, pairs_in, ranks_in, size_of, take_all
from simulator.kernel.bits import bit, has_bit, index, lowest, rarely, within

CERTAIN = 256
RING = 7  # the seats that a line can reach: mine, and three on either side

# A line's outcomes: it ends with the pile going to one of these, or with someone going out.
ME, NEXT, PREVIOUS, OTHER, I_GO_OUT, RIVAL_GOES_OUT = range(6)
_OUTCOME_BITS = 10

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
        ("roles", Bag),  # for `role_of`
        ("legal_costs", c_int64),  # the set of the costs of the ranks that I may choose
        ("unseen_size", c_int64),
        ("per_unseen", c_int64),  # SHARES / unseen_size, with 16 bits after the point
        ("seats", c_int64),
        ("place", c_int64),  # whose turn it is
        ("step", c_int64),  # added to `place`, modulo `seats`, to pass the turn
        ("top", c_int64),
        ("chance", c_int64),  # that the line gets this far
        ("outcomes", c_int64),  # the chance of each outcome, in _OUTCOME_BITS bits each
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
    line.legal_costs = 0
    for rank in range(SLOTS):  # over all slots, so that it becomes vector instructions
        line.legal_costs |= bit(view.cost(rank)) * has_bit(view.legal, rank)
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
def start_line(line: Line, view: View, drawn: int) -> None:
    """Start a line at my turn, with my cards as `line.hand` and `line.row` have them."""
    copy_record(line.now, line.before)
    _set_holding(line.now.places[0], line.hand, line.row, drawn, line.before.places[0].face_down)
    line.place, line.step, line.top, line.chance, line.outcomes = 0, 1, view.top, CERTAIN, 0


@compiled
def chance_of(line: Line, outcome: int) -> int:
    """Return the chance that a line has this outcome."""
    return line.outcomes >> _OUTCOME_BITS * outcome & (1 << _OUTCOME_BITS) - 1


@compiled
def _end(line: Line, outcome: int, chance: int) -> None:
    line.outcomes += chance << _OUTCOME_BITS * outcome
    line.chance -= chance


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
        _end(line, RIVAL_GOES_OUT if line.place else I_GO_OUT, line.chance)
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
        _end(line, line.now.places[index(line.place)].who, line.chance)
        line.top = 0
        return
    line.top = top_after(rules, line.top, rank)
    skipped = has_bit(rules.skip_ranks, rank) * seats_skipped(rules, count)
    pass_turn(line, 1 + skipped - has_bit(rules.again_ranks, rank))


@compiled
def predict_reply(line: Line, view: View) -> tuple[int, int]:
    """Play the next seat's likeliest reply. Return the chance that it has none, and the reply's rank or 0."""
    holding, answers = line.now.places[index(line.place)], view.legal_on(within(line.top, SLOTS))
    if not holding.zone | holding.unknown:
        is_blind = holding.row == 0
        holding.zone, holding.row, holding.pairs = holding.row, 0, 0
        holding.unknown, holding.face_down = is_blind, holding.face_down - is_blind
    if holding.zone & answers:
        stuck, rank = 0, cheapest(view, holding.zone & answers)
        spare = holding.pairs & view.rules.free & bit(rank)
        holding.zone, holding.pairs = holding.zone & ~bit(rank) | spare, holding.pairs & ~bit(rank)
        holding.unknown += (view.stock_size > 0) & (holding.cards <= view.rules.hand_size + 2 * view.rules.table_size)
    else:
        share = (line.unseen_size - count_in(line.unseen, answers)) * line.per_unseen + 2**15 >> 16
        stuck = ALL_MISS[index(min(holding.unknown, 7)), index(share)]
        _end(line, holding.who, line.chance * stuck // CERTAIN)
        if not line.chance:
            return stuck, 0
        possible = answers & ranks_in(line.unseen)
        ranked = possible & view.rules.ranked
        dearer = ranked & ranked - 1
        rank = lowest(dearer) if dearer and holding.unknown < 5 else cheapest(view, possible)
        holding.unknown -= view.stock_size == 0
    apply_lay(line, view, rank, 1, False)
    return stuck, rank
