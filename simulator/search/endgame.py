"""Exact search of endgames: what one seat can force, whatever the others do and whatever the unknown cards are.

A node is an information set. Its unknown cards stay unknown until they come to light, and each rank that one could
have is then a branch which the proof must cover. So no plan relies on a card before it is known (strategy fusion).

It is alpha-beta on the number of turns to the goal, with a null window, iterative deepening and a transposition table.
A repetition only uses up turns, so it is never part of a proof, and no entry of the table depends on its path.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simulator.jit.compiling import Function, compiled, compiled_with_arrays
from simulator.kernel.bits import each, highest, index, wrapping_add
from simulator.kernel.chance import bits_at
from simulator.kernel.match import NOBODY

MOST_TURNS = 60  # in a proof
MOST_BRANCHES = 1_024  # that a game may list at one node
NEVER = 2**40  # in place of a number of turns
UNSEARCHABLE = -1

_MOST_LEVELS, _MOST_ENTRIES = 3 * MOST_TURNS, 2**20
_OPEN, _OUT_OF_NODES = -1, -2  # in place of a node's value
_KEY, _AT_LEAST, _AT_MOST, _LAST_BRANCH = range(4)  # an entry of the transposition table
_HASH, _START, _NEXT, _END, _IS_CHOICE, _VALUE = range(6)  # a level of the path


class Goal(NamedTuple):
    """What is to be proved.

    Attributes:
        seat: The seat whose result it is.
        prover: The seat that forces it. That is a win if it is `seat` itself, and otherwise a loss.
        by_loss: Whether a win is not losing, and a loss is losing alone. Otherwise a loss is another's win.
    """

    seat: int
    prover: int
    by_loss: bool


@dataclass(frozen=True)
class EndgameRules:
    """What the search needs of a game. Each function but the last is compiled, and takes a state first.

    A branch is an integer.

    Attributes:
        conceal: Also takes a seat. It makes the cards that the seat does not know unknown, and returns their
            number, or UNSEARCHABLE. The other functions take only such a state.
        frame_size: Returns the number of integers that `save` writes.
        save: Also takes an array, and writes there the turns played, and then all else that decides the future.
        restore: Also takes such an array, and undoes what has been played since.
        turns_played: Returns the number of turns that have been completed.
        last_turn: Returns the number of the last turn that may be played.
        fewest_turns: Also takes a Goal. It returns 0 if that is reached, and else a lower bound or NEVER.
        is_choice: Also takes the prover, and returns whether it picks the branch, which otherwise may be any.
        list_branches: Also takes the prover and an array. It writes the branches there, and returns their number.
        follow: Also takes the prover and a branch, and plays on to the next node.
        branch_of: Takes the answers of a move, of which a forced one has none, and returns its branch.
    """

    conceal: Callable[[Any, int], int]
    frame_size: Callable[[Any], int]
    save: Callable[[Any, np.ndarray], None]
    restore: Callable[[Any, np.ndarray], None]
    turns_played: Callable[[Any], int]
    last_turn: Callable[[Any], int]
    fewest_turns: Callable[[Any, Goal], int]
    is_choice: Callable[[Any, int], bool]
    list_branches: Callable[[Any, int, np.ndarray], int]
    follow: Callable[[Any, int, int], None]
    branch_of: Callable[[Sequence[tuple[int, ...]]], int]


class Query(NamedTuple):
    """What to prove of some branches of a node.

    Attributes:
        seat: As in a Goal.
        provers: The set of seats that try.
        by_loss: As in a Goal.
        nodes: The most nodes to visit.
        stop_for: The prover whose first proof, which is the shortest, ends the search, or NOBODY.
    """

    seat: int
    provers: int
    by_loss: bool
    nodes: int
    stop_for: int


class _Search(NamedTuple):
    """The memory of a search. `frames` and `path` have a row for each level, whose branches lie in `branches`."""

    table: np.ndarray
    frames: np.ndarray
    path: np.ndarray
    branches: np.ndarray
    nodes_left: np.ndarray


@compiled_with_arrays
def new_table(nodes: int) -> np.ndarray:
    """Return an empty transposition table for searches of one position with this budget of nodes."""
    return np.zeros((min(1 << highest(max(nodes, 1)), _MOST_ENTRIES), 4), np.int64)


@functools.cache
def proof_search(rules: EndgameRules) -> Callable[[Any, np.ndarray, np.ndarray, Query], np.ndarray]:
    """Return the compiled `prove(state, table, branches, query)` of a game.

    For each branch of the concealed state, `prove` gives a row of the prover, or NOBODY, and the turns that it needs.
    Shorter proofs are found first. The state is left as it was.
    """
    frame_size, save, restore = rules.frame_size, rules.save, rules.restore
    last_turn, alpha_beta = rules.last_turn, _alpha_beta(rules)

    def prove(state: Any, table: np.ndarray, branches: np.ndarray, query: Query) -> np.ndarray:
        frames, path = np.empty((_MOST_LEVELS + 1, frame_size(state)), np.int64), np.empty((_MOST_LEVELS, 6), np.int64)
        search = _Search(table, frames, path, np.empty(4 * MOST_BRANCHES, np.int64), np.full(1, query.nodes))
        root, proofs = frames[_MOST_LEVELS], np.full((len(branches), 2), NOBODY)
        at_least = np.zeros((len(branches), state.match.players), np.int64)
        save(state, root)
        for deadline in range(root[0] + 1, min(root[0] + MOST_TURNS, last_turn(state)) + 1):
            for place in range(len(branches)):
                for prover in each(query.provers):
                    if proofs[place, 0] != NOBODY or at_least[place, prover] > deadline:
                        continue
                    goal = Goal(query.seat, prover, query.by_loss)
                    value = at_least[place, prover] = alpha_beta(search, state, goal, branches[place], deadline)
                    restore(state, root)
                    if value == _OUT_OF_NODES:
                        return proofs
                    if value <= deadline:
                        proofs[place, 0], proofs[place, 1] = prover, deadline - root[0]
                        if prover == query.stop_for:
                            return proofs
        return proofs

    return compiled_with_arrays(_named(prove, rules))


def _alpha_beta(rules: EndgameRules) -> Callable[[_Search, Any, Goal, int, int], int]:
    """Return the compiled search of one branch. It keeps its own stack, since inlined code cannot call itself."""
    save, restore, follow, turns_played = rules.save, rules.restore, rules.follow, rules.turns_played
    fewest_turns, is_choice, list_branches = rules.fewest_turns, rules.is_choice, rules.list_branches

    def enter_node(search: _Search, state: Any, goal: Goal, deadline: int, level: int) -> int:
        """Return the node's value if that takes no search. Otherwise make it this level, and return _OPEN."""
        now, needed = turns_played(state), fewest_turns(state, goal)
        if not needed or now + needed > deadline:
            return now + needed
        start = search.path[index(level - 1), _END] if level else 0
        if level == _MOST_LEVELS or start + MOST_BRANCHES > len(search.branches):
            return deadline + 1
        frame, node, branches = search.frames[index(level)], search.path[index(level)], search.branches[index(start) :]
        save(state, frame)
        key = _hash(frame, goal.prover)
        entry = search.table[index(key & len(search.table) - 1)]
        if entry[_KEY] == key and now + entry[_AT_MOST] <= deadline:
            return now + entry[_AT_MOST]
        if entry[_KEY] == key and now + entry[_AT_LEAST] > deadline:
            return now + entry[_AT_LEAST]
        count = list_branches(state, goal.prover, branches)
        for place in range(count if entry[_KEY] == key else 0):
            if branches[index(place)] == entry[_LAST_BRANCH]:  # it decided the last search of this node
                branches[0], branches[index(place)] = branches[index(place)], branches[0]
        node[_HASH], node[_START], node[_NEXT], node[_END] = key, start, start, start + count
        node[_IS_CHOICE] = is_choice(state, goal.prover)
        node[_VALUE] = NEVER if node[_IS_CHOICE] else now
        return _OPEN

    enter = compiled(_named(enter_node, rules))

    def alpha_beta(search: _Search, state: Any, goal: Goal, branch: int, deadline: int) -> int:
        """Return a turn by which the goal is forced, if there is one up to the deadline, and else a lower bound."""
        levels = 0
        while search.nodes_left[0] > 0:
            search.nodes_left[0] -= 1
            follow(state, goal.prover, int(branch))
            value = enter(search, state, goal, deadline, levels)
            is_new = value == _OPEN
            levels += is_new
            while levels and _is_settled(search.path[index(levels - 1)], value, deadline):
                levels, is_new = levels - 1, False
                value = _store(search, levels, deadline)
            if not levels:
                return value
            if not is_new:
                restore(state, search.frames[index(levels - 1)])
            node = search.path[index(levels - 1)]
            branch = search.branches[index(node[_NEXT])]
            node[_NEXT] += 1
        return _OUT_OF_NODES

    return compiled(_named(alpha_beta, rules))


def _named(function: Function, rules: EndgameRules) -> Function:
    """Return a function under a name of this game's own, since Numba names its code after it."""
    function.__qualname__ = f"{rules.follow.__module__}.{function.__name__}".replace(".", "_")
    return function


@compiled
def _is_settled(node: np.ndarray, value: int, deadline: int) -> bool:
    """Take the value of a node's latest branch, if it has had one, and return whether no more need be searched."""
    if value != _OPEN:
        node[_VALUE] = min(node[_VALUE], value) if node[_IS_CHOICE] else max(node[_VALUE], value)
        if (value <= deadline) == (node[_IS_CHOICE] != 0):
            return True
    return node[_NEXT] == node[_END]


@compiled
def _store(search: _Search, level: int, deadline: int) -> int:
    """Enter a level's value in the transposition table, as turns from that position, and return the value."""
    node, now = search.path[index(level)], search.frames[index(level), 0]
    entry = search.table[index(node[_HASH] & len(search.table) - 1)]
    if entry[_KEY] != node[_HASH]:
        entry[_KEY], entry[_AT_LEAST], entry[_AT_MOST] = node[_HASH], 0, NEVER
    entry[_AT_MOST if node[_VALUE] <= deadline else _AT_LEAST] = node[_VALUE] - now
    entry[_LAST_BRANCH] = search.branches[index(max(node[_START], node[_NEXT] - 1))]
    return node[_VALUE]


@compiled
def _hash(frame: np.ndarray, prover: int) -> int:
    """Return 64 bits that stand for a prover and a saved position, whatever the number of its turn."""
    total = prover
    for word in range(1, len(frame)):
        total = wrapping_add(total, bits_at(int(frame[index(word)]), word))
    return bits_at(total, 0)
