"""A few random deals in plain Python, which find the mistakes in a game's rules that would give wrong numbers."""

import inspect
import itertools
import random
from collections import Counter
from typing import Any

from simulator.errors import BadInput
from simulator.games.kit.determinization import redraw
from simulator.games.kit.engine import APPLY, MOVES
from simulator.games.kit.moves import CARD_PART, NUMBER_PART, UNKNOWN, Move, has_part
from simulator.games.kit.narration import cards_in
from simulator.games.steps import Steps
from simulator.kernel.hooks import HookFailed
from simulator.kernel.match import OVER, start_streams
from simulator.kernel.states import snapshot
from simulator.strategies.capture import Capture
from simulator.strategies.digests import content_of
from simulator.strategies.syntax import source_line

_DEALS, _MOVES = 5, 400  # it ends at either
_REDRAWN_SHARE = 0.1
_PICKS = 24  # too many for a random draw to match the chosen position each time


def refuse_broken_rules(methods: Any, steps: Steps, state: Any) -> None:
    """Raise BadInput if the rules fail, give away hidden cards, or keep anything outside the state."""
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
            _refuse_sorted_positions(methods, steps, state, legal)
            step.apply(state, chance.choice(legal))
            moves += 1


def _refuse_hidden_cards(methods: Any, view: Any) -> None:
    """Raise BadInput if a view's moves name unseen cards, and would be others if those lay elsewhere."""
    state, moves, unseen = view._state, view.moves, list(view.unseen)
    redraw(state, view.seat, state.layout.buffer().numbers)
    lost = set(moves) - set(methods.list_moves(methods.table_of(state), view.seat))
    if named := [move for move in lost if (move.is_card or has_part(move.code, CARD_PART)) and move.card in unseen]:
        raise BadInput(
            f"The moves of a seat give away cards that it cannot see, such as {min(named).card}.\n"
            f"{_first_line(methods, MOVES)}\n"
            "Check the zone's seen_by. A face-down card is chosen by its position in a pile, and moved by move_at."
        )


def _refuse_sorted_positions(methods: Any, steps: Steps, state: Any, legal: list[Move]) -> None:
    """Raise BadInput if the number of a move always picks the card in that position of a hidden, sorted zone."""
    numbered = (move for move in legal if has_part(move.code, NUMBER_PART))
    for _, group in itertools.groupby(numbered, lambda move: move.kind):
        moves = list(group)
        numbers = {move.number for move in moves}
        suspects = {name for name, zone in state.layout.zones if not zone.ordered} if len(numbers) > 1 else set()
        for pick in range(_PICKS):
            if suspects:
                move, copy = moves[pick * len(moves) // _PICKS], snapshot(state)
                start_streams(copy.match, pick)
                steps.decisions[0].apply(copy, move)
                suspects &= _zones_picked_from(methods, steps, (state, copy), move.number - min(numbers))
        for name in sorted(suspects):
            raise BadInput(
                f"A move's number picks a face-down card of {name}, which is sorted, so a seat can aim high or low.\n"
                f"{_first_line(methods, APPLY)}\n"
                f"Declare {name} with ordered=True, or take a random card with draw."
            )


def _zones_picked_from(methods: Any, steps: Steps, states: tuple[Any, Any], position: int) -> set[str]:
    """Return the zones, hidden from the seat at turn, whose card in this position alone a move takes or shows to it."""
    seat, names = states[0].match.seat, set()
    tables, views = [methods.table_of(each) for each in states], [steps.onlook(each, seat) for each in states]
    for place, (name, zone, owner) in enumerate(states[0].layout.places):
        if not zone.ordered and (owner or 0) < tables[0].players and UNKNOWN in cards_in(views[0], place):
            before, after, knew, knows = (list(cards_in(each, place)) for each in (*tables, *views))
            picked = Counter(before) - Counter(after) or Counter(knows) - Counter(knew)
            if len(set(before)) > 1 and list(picked.elements()) == before[position : position + 1] != []:
                names.add(name)
    return names


def _first_line(methods: Any, hook: int) -> str:
    code = methods.rewritten[hook].functions[0].__code__
    return source_line(code.co_filename, code.co_firstlineno)
