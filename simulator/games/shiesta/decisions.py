"""The two questions that Shiesta puts to a strategy, and the decorator that makes one."""

from collections.abc import Callable
from typing import Any, overload

from simulator.games.shiesta.ranks import NAMES, names_of
from simulator.games.shiesta.view import KEEP, PICK_UP, Lay, View
from simulator.kernel.bits import each
from simulator.usercode.strategy import Decision, Strategy


def _legal_lays(view: View) -> str:
    lays = [f"{NAMES[rank]} (up to {view.copies(rank)})" for rank in each(view.legal)]
    return ", ".join([*lays, "PICK_UP"] if view.may_pick_up else lays)


def _show_lay(move: Lay) -> str:
    return "PICK_UP" if move == PICK_UP else f"Lay({move.rank}, {move.count})"


DECISIONS = (
    Decision("lay", View, Lay, "Lay(rank, count) or PICK_UP", _legal_lays, _show_lay),
    Decision(
        "swap",
        View,
        int,
        "a rank or KEEP",
        lambda view: ", ".join([*names_of(each(view.legal)), "KEEP"]),
        lambda rank: "KEEP" if rank == KEEP else f"rank {rank}",
    ),
)

Function = Callable[..., Any]


@overload
def strategy(lay: Function, /) -> Strategy: ...
@overload
def strategy(*, swap: Function | None = None) -> Callable[[Function], Strategy]: ...
def strategy(lay: Function | None = None, /, *, swap: Function | None = None) -> Any:
    """Make a Shiesta strategy of a function that takes a view and returns a Lay.

    `swap` is asked for the face-up row, one rank at a time. Without it the cards stay as dealt.
    """

    def make(function: Function) -> Strategy:
        return Strategy("shiesta", {"lay": function} | ({"swap": swap} if swap else {}))

    return make(lay) if lay else make
