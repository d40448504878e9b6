"""Abroasta's state machine, with its two decisions, and its `@strategy` decorator."""

import numpy as np

from simulator.games.abroasta.determinization import determinize, perceive
from simulator.games.abroasta.engine import (
    advance,
    aim,
    look_at_race,
    look_at_slap,
    may_aim,
    may_reach,
    onlook,
    reset,
    start_reach,
)
from simulator.games.abroasta.events import conceal
from simulator.games.abroasta.ranks import MOVE_NAMES
from simulator.games.abroasta.state import State
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT, Reach, SlapView, View, smallest_looking
from simulator.games.steps import Step, Steps
from simulator.jit.compiling import compiled
from simulator.kernel.bits import each, index
from simulator.search.moves import append_pair
from simulator.strategies.decorator import strategy_for

_EVERY_REACH = (*(Reach(move, pile) for move in range(len(MOVE_NAMES)) for pile in (SMALLEST, LARGEST)), WAIT)


def _legal_reaches(view: View) -> str:
    moves = ", ".join(MOVE_NAMES[move] for move in each(view.legal))
    return f"{moves}, for SMALLEST or LARGEST; {'not WAIT, since view.must_move' if view.must_move else 'or WAIT'}"


@compiled
def _list_reaches(view: View, moves: np.ndarray) -> int:
    listed = 0 if view.must_move else append_pair(moves, 0, WAIT.move, WAIT.pile)
    for move in each(view.legal):
        for pile in (SMALLEST, LARGEST):
            listed = append_pair(moves, listed, move, pile)
    return listed


@compiled
def _list_piles(view: SlapView, moves: np.ndarray) -> int:
    for pile in range(view.piles):
        moves[index(pile)] = pile
    return view.piles


STEPS = Steps(
    State,
    [
        Step(
            "reach",
            View,
            Reach,
            "Reach(move, pile) or WAIT",
            _legal_reaches,
            lambda reach: "WAIT" if reach == WAIT else f"Reach({reach.move}, {reach.pile})",
            look=look_at_race,
            is_legal=may_reach,
            apply=start_reach,
            moves=lambda view: _EVERY_REACH,
            list_moves=_list_reaches,
        ),
        Step(
            "slap",
            SlapView,
            int,
            "a pile's number",
            lambda view: f"0 to {view.piles - 1}",
            "pile {}".format,
            look=look_at_slap,
            is_legal=may_aim,
            apply=aim,
            moves=lambda view: range(view.players),
            usual=smallest_looking,
            list_moves=_list_piles,
        ),
    ],
    reset=reset,
    advance=advance,
    determinize=determinize,
    onlook=onlook,
    conceal=conceal,
    perceive=perceive,
    hot_fields=("match.seat", "progress.to_ask"),
)

strategy = strategy_for("abroasta", ["reach", "slap"])
