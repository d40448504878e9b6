"""The state machine of every game of one layout. It calls a game's own methods as hooks."""

import functools
from typing import Any

import numpy as np

from simulator.games.kit import card_sets, handling
from simulator.games.kit.determinization import redraw
from simulator.games.kit.events import STOCK, EventKind, amount_of, conceal
from simulator.games.kit.layout import NEXT_SEAT, Layout
from simulator.games.kit.move_sets import move_set_functions
from simulator.games.kit.moves import Move
from simulator.games.kit.observations import encoding_for
from simulator.games.kit.table import table_and_view
from simulator.games.kit.zones import ANY, sequence_classes
from simulator.games.steps import Step, Steps
from simulator.jit.compiling import compiled, compiled_as
from simulator.jit.records import copy_record, fixed, on_stack
from simulator.kernel.bits import index, rarely
from simulator.kernel.hooks import HookFailed, call_hook
from simulator.kernel.match import NOBODY, UNFINISHED, decide, finish, tell

DECISION = "move"
HOOKS = DEAL, MOVES, APPLY = range(3)

_MOST_REDRAWS = 200


def _call_compiled(state: Any, hook: int, number: int) -> bool:
    try:
        call_hook(state, hook, 0, 0, number, 0)
    except Exception:  # Numba can neither name a class here, nor raise the same exception again
        if not state.is_imagined:
            raise HookFailed  # noqa: B904
        state.match.at_fault = NOBODY
        return False
    return True


@compiled_as(_call_compiled)
def _call(state: Any, hook: int, number: int) -> bool:
    """Call one of the game's methods. `number` is the move to apply, or whether to pass over seats without a move.

    Return False if it fails in a determinization, which may be a position that the rules need not provide for.
    """
    try:
        call_hook(state, hook, 0, 0, number, 0)
    except HookFailed:
        if not state.is_imagined:
            raise
        return False
    return True


@compiled
def _restock(table: Any) -> None:
    """Put all cards into the stock, shuffled, and set the counters to their starting values."""
    state, lookups = table._state, fixed(table._state).lookups
    for number in range(len(state.places) - 1):
        handling.empty(state.places[index(number)])
    for cell in range(len(state.counters)):
        state.counters[index(cell)] = lookups.starts[index(cell)]
    state.turn = state.is_finished = state.is_imagined = state.match.seat = 0
    copy_record(state.places[STOCK].cards, lookups.deck)
    state.places[STOCK].size = card_sets.write_codes(lookups.deck, ANY, state.piles[STOCK].slots)
    handling.shuffle(table.stock)


@compiled
def _tell_deal(state: Any) -> None:
    for number in range(len(state.places) - 1):
        place = state.places[index(number)]
        if place.size:
            amount = amount_of(place.size, number, 0, place.seers)
            tell(state.match, EventKind.DEALT, place.owner, place.cards.layers[0], amount)


@compiled
def _advance(state: Any) -> int:
    if rarely(state.is_finished):
        return finish(state.match, max(state.turn, 1))
    if rarely(state.turn >= fixed(state).max_turns or not _call(state, MOVES, 1)):
        return finish(state.match, UNFINISHED)
    return decide(state.match, state.match.seat, 0)


@compiled
def _apply(state: Any, move: Move) -> None:
    seat = state.match.seat
    state.turn += 1
    state.counters[NEXT_SEAT] = seat + 1 if seat + 1 < fixed(state).match.players else 0
    if not move.is_card:
        tell(state.match, EventKind.CHOSE, seat, move.code, 0)
    if rarely(not _call(state, APPLY, move.code)):
        state.turn, state.is_finished = fixed(state).max_turns, False


@compiled
def _is_legal(view: Any, move: Move) -> bool:
    return move in view.moves


@compiled
def _list_moves(view: Any, codes: np.ndarray) -> int:
    count = 0
    for move in view.moves:
        codes[index(count)] = move.code
        count += 1
    return count


@compiled
def random_move(view: Any) -> Move:
    """Draw one of a view's legal moves."""
    moves = view.moves
    return moves._at(view.random_below(len(moves)))


class Engine:
    """The classes, the steps and the encoding of one layout.

    Attributes:
        table: The struct that compiled rules get as `self`.
        no_moves: The empty set of moves.
    """

    def __init__(self, layout: Layout) -> None:
        legal_moves, move_of = move_set_functions(layout)
        table, view = table_and_view(layout, sequence_classes(layout), legal_moves)
        self.table, self.no_moves = table, legal_moves(layout.state(), 0)

        @on_stack(layout.buffer)
        def new_buffer() -> Any:
            return layout.buffer()

        def reset(state: Any) -> None:
            _restock(table(state))
            _call(state, DEAL, 0)
            if rarely(fixed(state).match.listener):
                _tell_deal(state)

        def determinize(state: Any, seat: int) -> None:
            """Redraw until the waiting seat has a move, and if that is this seat, just those that it has now."""
            known, buffer = legal_moves(state, -1), new_buffer()
            state.is_imagined = True
            for _ in range(_MOST_REDRAWS):
                redraw(state, seat, buffer.numbers)
                if _call(state, MOVES, 0):
                    moves = legal_moves(state, -1)
                    if moves == known if seat == state.match.seat else len(moves) > 0:
                        return

        def look(state: Any) -> Any:
            return view(state, state.match.seat, 1)

        def onlook(state: Any, seat: int) -> Any:
            return view(state, seat, 0)

        step = Step(
            DECISION,
            view,
            Move,
            "one of view.moves",
            show=str,
            look=layout.compiled(look),
            is_legal=_is_legal,
            apply=_apply,
            moves=lambda seen: list(seen.moves),
            list_moves=_list_moves,
            random_move=random_move,
        )
        self.steps = Steps(
            layout.state,
            [step],
            reset=layout.compiled(reset),
            advance=_advance,
            determinize=layout.compiled(determinize),
            onlook=layout.compiled(onlook),
            conceal=conceal,
        )
        self.encoding = encoding_for(self.steps, layout.action_count, move_of)


engine_for = functools.cache(Engine)
