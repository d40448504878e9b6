"""Listing a decision's legal moves, and making a random one, in compiled code.

A list of moves is an array of integers, in which each answer's fields stand one after another. A game that does not
list its own moves has them picked from its candidates: all the answers that might be legal at the table.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simulator.jit.calls import words_of
from simulator.jit.compiling import compiled
from simulator.jit.records import load_words
from simulator.kernel.bits import index
from simulator.kernel.chance import draw_below
from simulator.kernel.match import Match
from simulator.search.state_machine import DecisionRules, StateMachine

MAX_MOVES = 4_096  # that a game may list for one decision


def pack_candidates(by_decision: Sequence[Sequence[tuple[int, ...]]]) -> list[int]:
    """Return the candidates of all decisions as one list of moves, after the index at which each starts or ends."""
    lists = [[word for answer in answers for word in answer] for answers in by_decision]
    return [*itertools.accumulate(map(len, lists), initial=len(lists) + 1), *itertools.chain(*lists)]


@compiled
def append_pair(moves: np.ndarray, count: int, first: int, second: int) -> int:
    """Add a move of two fields to a list of `count` such moves, and return the new count."""
    moves[index(2 * count)], moves[index(2 * count + 1)] = first, second
    return count + 1


@compiled
def select_move(match: Match, moves: np.ndarray, start: int, size: int) -> None:
    """Copy the move of `size` fields at the index `start` of a list into `match.answer`."""
    for field in range(size):
        match.answer[index(field)] = moves[index(start + field)]


def move_functions(steps: StateMachine) -> tuple[Callable[..., tuple[int, int]], Callable[..., None]]:
    """Return the compiled `list_moves` and `move_at_random`, for the seat that is to decide.

    Each takes a state, its decision, and the pair of the packed candidates and a list of moves, which it overwrites.
    `list_moves` returns the number of moves, and the number of fields in each.
    """
    view_listers = [_view_lister(steps, place, step) for place, step in enumerate(steps.decisions)]

    def lister(place: int, step: DecisionRules) -> Callable[..., tuple[int, int]]:
        look, list_in_view, size = step.look, view_listers[place], len(words_of(step.example))

        def list_moves(state: Any, lists: tuple[np.ndarray, np.ndarray]) -> tuple[int, int]:
            return list_in_view(look(state), lists[0], lists[1]), size

        return list_moves

    def mover(place: int, step: DecisionRules) -> Callable[..., None]:
        look, apply, random_move, example = step.look, step.apply, step.random_move, step.example
        list_in_view, size = view_listers[place], len(words_of(example))

        def make_drawn_move(state: Any, lists: tuple[np.ndarray, np.ndarray]) -> None:
            apply(state, random_move(look(state)))  # type: ignore[misc]

        def make_listed_move(state: Any, lists: tuple[np.ndarray, np.ndarray]) -> None:
            match, count = state.match, list_in_view(look(state), lists[0], lists[1])
            select_move(match, lists[1], size * draw_below(match.seats[index(match.seat)].stream, count), size)
            apply(state, load_words(match.answer, example))

        return make_drawn_move if random_move else make_listed_move

    return steps.by_decision(lister), steps.by_decision(mover)


def _view_lister(steps: StateMachine, place: int, step: DecisionRules) -> Callable[..., int]:
    """Return the compiled function that lists the legal moves of a view, and returns their number, which is not 0."""
    is_legal, own_list, example, size = step.is_legal, step.list_moves, step.example, len(words_of(step.example))

    def list_own(view: Any, candidates: np.ndarray, moves: np.ndarray) -> int:
        return _checked_count(own_list(view, moves))  # type: ignore[misc]

    def list_candidates(view: Any, candidates: np.ndarray, moves: np.ndarray) -> int:
        match, count = view._state.match, 0
        for start in range(candidates[place], candidates[place + 1], size):
            select_move(match, candidates, start, size)
            for field in range(size):
                moves[index(size * count + field)] = match.answer[index(field)]
            count += bool(is_legal(view, load_words(match.answer, example)))
        return _checked_count(count)

    return steps.compiled(list_own if own_list else list_candidates, place)


@compiled
def _checked_count(count: int) -> int:
    if count < 1:
        raise ValueError("a seat has no legal move: a Step's `moves` must give all that might be legal at its table")
    return count
