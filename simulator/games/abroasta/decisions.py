"""The two questions that Abroasta puts to a strategy, and the decorator that makes one."""

from collections.abc import Callable
from typing import Any, overload

from simulator.games.abroasta.ranks import MOVE_NAMES
from simulator.games.abroasta.view import WAIT, Reach, SlapView, View
from simulator.kernel.bits import each
from simulator.usercode.strategy import Decision, Strategy


def _legal_reaches(view: View) -> str:
    moves = ", ".join(MOVE_NAMES[move] for move in each(view.legal))
    return f"{moves}, for SMALLEST or LARGEST; {'not WAIT, since view.must_move' if view.must_move else 'or WAIT'}"


def _show_reach(reach: Reach) -> str:
    return "WAIT" if reach == WAIT else f"Reach({reach.move}, {reach.pile})"


DECISIONS = (
    Decision("reach", View, Reach, "Reach(move, pile) or WAIT", _legal_reaches, _show_reach),
    Decision("slap", SlapView, int, "a pile's number", lambda view: f"0 to {view.piles - 1}", "pile {}".format),
)

Function = Callable[..., Any]


@overload
def strategy(reach: Function, /) -> Strategy: ...
@overload
def strategy(*, slap: Function | None = None) -> Callable[[Function], Strategy]: ...
def strategy(reach: Function | None = None, /, *, slap: Function | None = None) -> Any:
    """Make an Abroasta strategy of a function that takes a view and returns a Reach.

    `slap` is asked which free pile to aim at. Without it the player aims at the one that looks smallest.
    """

    def make(function: Function) -> Strategy:
        return Strategy("abroasta", {"reach": function} | ({"slap": slap} if slap else {}))

    return make(reach) if reach else make
