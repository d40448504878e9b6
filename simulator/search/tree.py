"""The tree of a Monte Carlo tree search, as a hash table of nodes, with selection by UCB1.

A node stands for a sequence of moves from the root, and is known by a hash of that sequence. Determinizations differ in
which moves are legal, so UCB1 counts the visits to the parent in which a move was available (Cowling, Powley and
Whitehouse, 2012).
"""

import math
from typing import NamedTuple

import numpy as np

from simulator.jit.compiling import compiled, compiled_with_arrays
from simulator.kernel.bits import highest, index
from simulator.kernel.chance import Stream, bits_at, draw_below

_EXPLORATION = 0.7  # UCB1's constant, for rewards that span about 1
_EMPTY = 0


class Tree(NamedTuple):
    """The nodes of a search, by slot. A node's reward is that of the seat whose move leads to it."""

    keys: np.ndarray
    visits: np.ndarray
    availability: np.ndarray
    rewards: np.ndarray


@compiled_with_arrays
def new_tree(nodes: int) -> Tree:
    """Return an empty tree with room for so many nodes."""
    slots = 2 << highest(2 * nodes)  # a power of two, of which under half is ever used
    return Tree(np.zeros(slots, np.int64), np.zeros(slots), np.zeros(slots), np.zeros(slots))


@compiled
def key_after(key: int, moves: np.ndarray, move: int, size: int) -> int:
    """Return the key of the node that a move leads to. It is the one at index `move` in a list of moves."""
    for field in range(size):
        key = bits_at(key, int(moves[index(size * move + field)]))
    return key | 1  # never _EMPTY


@compiled
def slot_of(tree: Tree, key: int) -> int:
    """Return the slot of the node with this key, or the empty one that it would take."""
    last = len(tree.keys) - 1
    slot = key >> 1 & last
    while tree.keys[index(slot)] != key and tree.keys[index(slot)] != _EMPTY:
        slot = slot + 1 & last
    return index(slot)


@compiled
def select(tree: Tree, key: int, moves: np.ndarray, count: int, size: int, stream: Stream) -> int:
    """Return the index of a random untried move among the `count` in a list, or else of the best by UCB1."""
    best, highest_bound, untried = 0, -math.inf, 0
    for move in range(count):
        slot = slot_of(tree, key_after(key, moves, move, size))
        if tree.keys[slot] == _EMPTY:
            untried += 1
            best = move if draw_below(stream, untried) == 0 else best
            continue
        tree.availability[slot] += 1
        if not untried:
            visits = tree.visits[slot]
            bound = tree.rewards[slot] / visits + _EXPLORATION * math.sqrt(math.log(tree.availability[slot]) / visits)
            if bound > highest_bound:
                best, highest_bound = move, bound
    return best


@compiled
def expand(tree: Tree, slot: int, key: int) -> bool:
    """Add the node with this key in its slot, unless it is there. Return whether it was added."""
    if tree.keys[slot] != _EMPTY:
        return False
    tree.keys[slot], tree.availability[slot] = key, 1
    return True
