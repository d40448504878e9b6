"""Shiesta's observations and action numbers. docs/reference/environments.md gives the layout."""

import numpy as np

from simulator.games.encoding import Encoding
from simulator.games.shiesta.cards import zone_of
from simulator.games.shiesta.decisions import STEPS
from simulator.games.shiesta.ranks import RANKS
from simulator.games.shiesta.state import State
from simulator.games.shiesta.view import KEEP, PICK_UP, TRY_STOCK, Lay, View
from simulator.jit.compiling import compiled
from simulator.jit.marks import needs_history
from simulator.jit.records import fixed
from simulator.kernel.bags import add_bag, add_set, copy_bag, new_bag, take_all
from simulator.kernel.bits import bit, each, index, rarely

_LOWEST, _RANKS = RANKS[0], len(RANKS)

# Where each part of an observation starts.
LEGAL, COPIES, HAND, TOP, PILE, RUN, GONE, UNSEEN, TABLE = range(0, 9 * _RANKS, _RANKS)
SEATS = TABLE + 6
FACE_UP, SEEN, HAND_SIZE, FACE_DOWN_SIZE, SEAT_SIZE = 0, _RANKS, 2 * _RANKS, 2 * _RANKS + 1, 2 * _RANKS + 2

# An action is 16 * count + rank, with a count of 0 in the swap. These three have no rank.
PICKING_UP, TRYING_THE_STOCK, KEEPING = 0, 1, 16


@compiled
def sizes(view: View) -> tuple[int, int]:
    """Return an observation's length and the number of actions."""
    return SEATS + SEAT_SIZE * view.players, 16 * (4 * view.rules.decks + 1)


@compiled
def observe(view: View, row: np.ndarray) -> None:
    """Write a view's observation into a row of zeros. It reads whole bags, for speed."""
    needs_history()
    state = view._state
    centre, me = state.centre, state.players[index(view.seat)]
    add_set(row, LEGAL, view.legal)
    add_bag(row, COPIES, zone_of(me))
    if rarely(fixed(state).rules.hand_with_face_up):
        for rank in each(view.hand):
            row[index(COPIES + rank - _LOWEST)] = view.copies(rank)
    add_set(row, HAND, view.hand)
    add_set(row, TOP, bit(view.top))
    add_bag(row, PILE, centre.pile)
    if centre.run:
        row[index(RUN + centre.run_rank - _LOWEST)] = centre.run
    add_bag(row, GONE, centre.gone)
    row[TABLE] = view.turn == 0
    row[TABLE + 1] = view.turn
    row[TABLE + 2] = view.stock_size
    row[TABLE + 3] = view.pile_size
    row[TABLE + 4] = view.direction < 0
    row[TABLE + 5] = view.still_in

    unseen = new_bag()
    copy_bag(unseen, fixed(state).rules.deck)
    take_all(unseen, centre.pile)
    take_all(unseen, centre.gone)
    take_all(unseen, me.hand)
    take_all(unseen, me.face_up if view.turn else me.row)
    seat = view.seat
    for distance in range(view.players):
        player, start = state.players[index(seat)], SEATS + SEAT_SIZE * distance
        add_bag(row, start + FACE_UP, player.face_up)
        add_bag(row, start + SEEN, player.seen)
        row[index(start + HAND_SIZE)] = view.hand_size(seat)
        row[index(start + FACE_DOWN_SIZE)] = view.face_down_size(seat)
        if distance:
            take_all(unseen, player.face_up)
            take_all(unseen, player.seen)
        seat += view.direction
        seat += view.players * ((seat < 0) - (seat == view.players))
    add_bag(row, UNSEEN, unseen)


def upper_bounds(state: State) -> list[int]:
    """Return the most that each value of an observation can be at this table."""
    rules, players = state.rules, state.match.players
    flags, in_deck = [1] * _RANKS, [rules.deck.count[rank] for rank in RANKS]
    by_rank = [*flags, *in_deck, *flags, *flags, *in_deck * 4]  # from LEGAL to UNSEEN
    stock = rules.cards - players * (rules.hand_dealt + 2 * rules.table_size)
    face_up = [min(count, rules.table_size) for count in in_deck]
    seat = [*face_up, *in_deck, rules.cards, rules.table_size]
    return [*by_rank, 1, rules.max_turns, stock, rules.cards, 1, players, *seat * players]


@compiled
def mask_lays(view: View, mask: np.ndarray) -> None:
    """Set the flags of a turn's legal actions."""
    mask[PICKING_UP], mask[TRYING_THE_STOCK] = view.may_pick_up, view.may_try_stock
    for rank in each(view.legal):
        for count in range(1, view.copies(rank) + 1):
            mask[index(16 * count + rank)] = True


@compiled
def lay_of(action: int) -> Lay:
    """Return the move that the number `action` stands for in play."""
    if action == PICKING_UP:
        return PICK_UP
    return TRY_STOCK if action == TRYING_THE_STOCK else Lay(int(action) % 16, int(action) // 16)


@compiled
def swap_of(action: int) -> int:
    """Return the rank, or KEEP, that the number `action` stands for in the swap."""
    return KEEP if action == KEEPING else int(action)


ENCODING = Encoding(
    STEPS,
    sizes=sizes,
    observe={"lay": observe, "swap": observe},
    move_of={"lay": lay_of, "swap": swap_of},
    mask={"lay": mask_lays},
    upper_bounds=upper_bounds,
)
observation, action_mask = ENCODING.observation, ENCODING.action_mask
