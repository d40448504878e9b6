"""Abroasta's state machine, with its two decisions, and its `@strategy` decorator."""

from simulator.games.abroasta.determinization import determinize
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
from simulator.kernel.bits import each
from simulator.strategies.decorator import strategy_for

_EVERY_REACH = (*(Reach(move, pile) for move in range(len(MOVE_NAMES)) for pile in (SMALLEST, LARGEST)), WAIT)


def _legal_reaches(view: View) -> str:
    moves = ", ".join(MOVE_NAMES[move] for move in each(view.legal))
    return f"{moves}, for SMALLEST or LARGEST; {'not WAIT, since view.must_move' if view.must_move else 'or WAIT'}"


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
        ),
    ],
    reset=reset,
    advance=advance,
    determinize=determinize,
    onlook=onlook,
    conceal=conceal,
)

strategy = strategy_for("abroasta", ["reach", "slap"])
