"""A few random deals in plain Python, which find the mistakes in a game's rules that would give wrong numbers."""

import inspect
import random
from typing import Any

from simulator.errors import BadInput
from simulator.games.kit.determinization import redraw
from simulator.games.kit.engine import MOVES
from simulator.games.kit.moves import CARD_PART, has_part
from simulator.games.steps import Steps
from simulator.kernel.hooks import HookFailed
from simulator.kernel.match import OVER, start_streams
from simulator.kernel.states import snapshot
from simulator.strategies.capture import Capture
from simulator.strategies.digests import content_of
from simulator.strategies.syntax import source_line

_DEALS, _MOVES = 5, 400  # it ends at either
_REDRAWN_SHARE = 0.1


def refuse_broken_rules(methods: Any, steps: Steps, state: Any) -> None:
    """Raise BadInput if the rules fail, offer a seat cards that it cannot see, or keep anything outside the state."""
    before = _outside_the_state(methods)
    try:
        _play(methods, steps, state)
    except HookFailed as failure:
        raise BadInput(str(failure).removeprefix(methods.name).replace(" fails", "It fails", 1)) from None
    if _outside_the_state(methods) != before:
        raise BadInput(
            "It changes a global or a constant of its class, which would pass from one game to the next. "
            "Keep all that changes in zones and counters."
        )


def _outside_the_state(methods: Any) -> list[str]:
    members = methods.declared.members.values()
    return [Capture(each).code_digest if inspect.isfunction(each) else content_of(each) for each in members]


def _play(methods: Any, steps: Steps, state: Any) -> None:
    chance, (step,), moves = random.Random(0), steps.decisions, 0
    for deal in range(_DEALS):
        start_streams(state.match, deal)
        steps.reset(state)
        while moves < _MOVES and steps.advance(state) != OVER:
            legal = step.legal_moves(step.look(state))
            if not state.turn or chance.random() < _REDRAWN_SHARE:
                _refuse_hidden_cards(methods, step.look(snapshot(state)))
            step.apply(state, chance.choice(legal))
            moves += 1


def _refuse_hidden_cards(methods: Any, view: Any) -> None:
    """Raise BadInput if a view's moves name unseen cards, and would be others if those lay elsewhere."""
    state, moves, unseen = view._state, view.moves, list(view.unseen)
    redraw(state, view.seat, state.layout.buffer().numbers)
    lost = set(moves) - set(methods.list_moves(methods.table_of(state), view.seat))
    if named := [move for move in lost if (move.is_card or has_part(move.code, CARD_PART)) and move.card in unseen]:
        code = methods.rewritten[MOVES].functions[0].__code__
        raise BadInput(
            f"The moves of a seat give away cards that it cannot see, such as {min(named).card}.\n"
            f"{source_line(code.co_filename, code.co_firstlineno)}\n"
            "Check the zone's seen_by. A face-down card is chosen by its position, and moved by move_at."
        )
