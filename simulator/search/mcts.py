"""Information-set Monte Carlo tree search, for any game that can be stepped. docs/reference/mcts.md explains it.

The moves at the root share the iterations by sequential halving (Karnin, Koren and Somekh, 2013), and all meet the
same determinizations. Below the root, every seat selects its moves by UCB1, for its own reward.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from simulator.jit.compiling import compiled, compiled_with_arrays
from simulator.jit.records import floats_at
from simulator.kernel.bits import highest, index
from simulator.kernel.chance import Stream, bits_at, draw_below, next_bits
from simulator.kernel.match import MAX_ANSWER_WORDS, MAX_DECISIONS, OVER, UNFINISHED
from simulator.search.moves import MAX_MOVES, move_functions, pack_candidates, select_move
from simulator.search.rewards import Rewards, new_rewards, reward_rollout
from simulator.search.state_machine import StateMachine
from simulator.search.tree import Tree, expand, key_after, new_tree, select, slot_of
from simulator.search.worlds import copy_to_imagine

HORIZON = 1_000  # the most decisions in one iteration, after which its game counts as unfinished

_SIZE, _LOSSES_MATTER, _CANDIDATES = range(3)  # where each part of a search's data starts


class _Search(NamedTuple):
    """What the iterations of one search share.

    Attributes:
        lists: The table's candidates, and room for a list of moves.
        path: The slot of each node that an iteration has passed, and the seat whose move led to it.
    """

    tree: Tree
    rewards: Rewards
    lists: tuple[np.ndarray, np.ndarray]
    path: np.ndarray


def search_data(losses_matter: bool, candidates: Sequence[Sequence[tuple[int, ...]]]) -> np.ndarray:
    """Return what a search must know of its table, given each decision's candidates. It is the strategy's data."""
    packed = pack_candidates(candidates)
    return np.array([_CANDIDATES + len(packed), losses_matter, *packed], np.int64)


@compiled_with_arrays
def _data_at(address: int) -> np.ndarray:
    if not address:
        raise ValueError("mcts plays only from a seat at a table")
    return floats_at(address, int(floats_at(address, 1).view(np.int64)[_SIZE])).view(np.int64)


def tree_search(steps: StateMachine) -> Callable[[Any, int, int], None]:
    """Return the compiled `search(state, iterations, goal)`, which puts the deciding seat's move in `match.answer`."""
    list_moves, move_at_random = move_functions(steps)
    onlook, iterate = steps.onlook, _iteration(steps, list_moves, move_at_random)

    def search(state: Any, iterations: int, goal: int) -> None:
        match, view = state.match, onlook(state, state.match.seat)
        data = _data_at(view._data)
        candidates, moves = data[_CANDIDATES:], np.empty(max(len(data), MAX_MOVES * MAX_ANSWER_WORDS), np.int64)
        count, size = list_moves(state, match.decision, (candidates, moves))
        if count == 1:
            return select_move(match, moves, 0, size)

        stream = match.seats[index(match.seat)].stream
        ranking, totals, key = _shuffled(count, stream), np.zeros(count), next_bits(stream)
        count = min(count, max(2, iterations // 2))  # halving takes two iterations a move
        rewards = new_rewards(goal, data[_LOSSES_MATTER] != 0, match.players)
        path = np.empty((HORIZON, 2), np.int64)
        shared = _Search(new_tree(iterations), rewards, (candidates, np.empty_like(moves)), path)
        samples, left = 0, iterations
        while count > 1 and left >= count:
            rounds_left = highest(count - 1) + 1
            for _ in range(max(1, left // (count * rounds_left))):
                samples, left = samples + 1, left - count
                for move in ranking[:count]:
                    totals[move] += iterate(shared, view, bits_at(key, samples), moves, move, size)
            _sort_by_total(ranking[:count], totals)
            count = (count + 1) // 2
        return select_move(match, moves, size * ranking[0], size)

    search.__qualname__ = f"{iterate.__qualname__}_search"  # Numba names its code after the function
    return compiled_with_arrays(search)


def _iteration(
    steps: StateMachine, list_moves: Callable[..., tuple[int, int]], move_at_random: Callable[..., None]
) -> Callable[..., float]:
    """Return the compiled function that makes one iteration of a search."""
    advance, apply, determinize, perceive = steps.advance, steps.apply, steps.determinize, steps.perceive

    def iterate(search: _Search, view: Any, seed: int, root_moves: np.ndarray, move: int, size: int) -> float:
        """Play a move of the root in the determinization that `seed` fixes, and return the searching seat's reward."""
        tree, rewards, lists, path = search
        state = copy_to_imagine(view, seed)
        match, moves = state.match, root_moves
        perceive(state)
        determinize(state, index(view.seat))

        key, depth, left, is_expanded = key_after(0, moves, move, size), 0, HORIZON, False
        while True:
            select_move(match, moves, size * move, size)
            if not apply(state, match.decision, size):
                raise ValueError("a move that was listed as legal is illegal in a determinization")
            match.decision, left = advance(state), left - 1
            if is_expanded or match.decision == OVER or not left:
                break
            count, size = list_moves(state, match.decision, lists)
            moves, move = lists[1], 0
            if count > 1:
                key = bits_at(key, MAX_DECISIONS * match.seat + match.decision)  # chance may change who decides what
                move = select(tree, key, moves, count, size, match.seats[index(match.seat)].stream)
                key = key_after(key, moves, move, size)
                path[depth, 0], path[depth, 1] = slot_of(tree, key), match.seat
                is_expanded, depth = expand(tree, path[depth, 0], key), depth + 1

        while match.decision != OVER and left:
            move_at_random(state, match.decision, lists)
            match.decision, left = advance(state), left - 1

        reward_rollout(rewards, match, match.length if match.decision == OVER else UNFINISHED)
        for place in range(depth):
            tree.visits[path[place, 0]] += 1
            tree.rewards[path[place, 0]] += rewards.by_seat[path[place, 1]]
        return rewards.by_seat[index(view.seat)]

    return steps.compiled(iterate)


@compiled_with_arrays
def _shuffled(count: int, stream: Stream) -> np.ndarray:
    """Return the numbers below `count` in a random order."""
    numbers = np.arange(count)
    for last in range(1, count):
        other = draw_below(stream, last + 1)
        numbers[last], numbers[other] = numbers[other], numbers[last]
    return numbers


@compiled
def _sort_by_total(moves: np.ndarray, totals: np.ndarray) -> None:
    """Sort moves by falling total, keeping the order of equals. Numba takes seconds to compile NumPy's stable sort."""
    for last in range(1, len(moves)):
        place = last
        while place and totals[moves[place]] > totals[moves[place - 1]]:
            moves[place], moves[place - 1] = moves[place - 1], moves[place]
            place -= 1
