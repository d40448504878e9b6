"""Shiesta's state machine, with its two decisions, and its `@strategy` decorator."""

import numpy as np

from simulator.games.shiesta.deal import deal, keep, look_at_swap, may_place, place_face_up
from simulator.games.shiesta.determinization import determinize, determinize_inferring
from simulator.games.shiesta.engine import advance, look_at_turn, make_move, may_lay, onlook
from simulator.games.shiesta.events import conceal
from simulator.games.shiesta.ranks import NAMES, names_of
from simulator.games.shiesta.state import State
from simulator.games.shiesta.view import KEEP, PICK_UP, TRY_STOCK, Lay, View
from simulator.games.steps import Step, Steps
from simulator.jit.compiling import compiled
from simulator.kernel.bits import each, index
from simulator.search.moves import append_pair
from simulator.strategies.decorator import strategy_for

_NAMED_MOVES = {PICK_UP: "PICK_UP", TRY_STOCK: "TRY_STOCK"}


def _every_lay(view: View) -> list[Lay]:
    lays = [Lay(rank, count + 1) for rank in each(view.rules.ranks) for count in range(view.in_deck(rank))]
    return [*lays, *_NAMED_MOVES]


def _legal_lays(view: View) -> str:
    lays = [f"{NAMES[rank]} (up to {view.copies(rank)})" for rank in each(view.legal)]
    return ", ".join([*lays, *(name for move, name in _NAMED_MOVES.items() if may_lay(view, move))])


@compiled
def _list_lays(view: View, moves: np.ndarray) -> int:
    listed = 0
    for rank in each(view.legal):
        for count in range(1, view.copies(rank) + 1):
            listed = append_pair(moves, listed, rank, count)
    if view.may_pick_up:
        listed = append_pair(moves, listed, PICK_UP.rank, PICK_UP.count)
    return append_pair(moves, listed, TRY_STOCK.rank, TRY_STOCK.count) if view.may_try_stock else listed


@compiled
def _list_swaps(view: View, moves: np.ndarray) -> int:
    moves[0], listed = KEEP, 1
    for rank in each(view.legal):
        moves[index(listed)], listed = rank, listed + 1
    return listed


STEPS = Steps(
    State,
    [
        Step(
            "lay",
            View,
            Lay,
            "Lay(rank, count) or PICK_UP",
            _legal_lays,
            lambda move: _NAMED_MOVES.get(move, f"Lay({move.rank}, {move.count})"),
            look=look_at_turn,
            is_legal=may_lay,
            apply=make_move,
            moves=_every_lay,
            list_moves=_list_lays,
        ),
        Step(
            "swap",
            View,
            int,
            "a rank or KEEP",
            lambda view: ", ".join([*names_of(each(view.legal)), "KEEP"]),
            lambda rank: "KEEP" if rank == KEEP else f"rank {rank}",
            look=look_at_swap,
            is_legal=may_place,
            apply=place_face_up,
            moves=lambda view: [*each(view.rules.ranks), KEEP],
            usual=keep,
            list_moves=_list_swaps,
        ),
    ],
    reset=deal,
    advance=advance,
    determinize=determinize,
    determinize_inferring=determinize_inferring,
    onlook=onlook,
    conceal=conceal,
    hot_fields=("match.seat", "centre.allowed", "centre.following", "centre.direction"),
)

strategy = strategy_for("shiesta", ["lay", "swap"])
