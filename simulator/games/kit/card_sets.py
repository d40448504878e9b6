"""Multisets of cards. Layer k is the bit set of the cards of which there are more than k, so one deck takes one word.

A set is a record with the array `layers`. `cards` is always a bit set.
"""

from typing import Any

from simulator.jit.compiling import compiled
from simulator.kernel.bits import each, has_bit, how_many, index


@compiled
def add(card_set: Any, cards: int) -> None:
    """Add one copy of each of these cards."""
    layers = card_set.layers
    for layer in range(len(layers)):
        held = layers[index(layer)]
        layers[index(layer)] = held | cards
        cards &= held


@compiled
def discard(card_set: Any, cards: int) -> None:
    """Remove one copy of each of these cards that the set holds."""
    layers = card_set.layers
    for layer in range(len(layers) - 1):
        layers[index(layer)] &= layers[index(layer + 1)] | ~cards
    layers[len(layers) - 1] &= ~cards


@compiled
def add_all(card_set: Any, other: Any) -> None:
    """Add all the cards of another set."""
    for layer in range(len(other.layers)):
        add(card_set, other.layers[index(layer)])


@compiled
def discard_all(card_set: Any, other: Any) -> None:
    """Remove all the cards of another set."""
    for layer in range(len(other.layers)):
        discard(card_set, other.layers[index(layer)])


@compiled
def intersect(card_set: Any, other: Any) -> None:
    """Keep no more copies of each card than another set has."""
    for layer in range(len(other.layers)):
        card_set.layers[index(layer)] &= other.layers[index(layer)]


@compiled
def clear(card_set: Any) -> None:
    """Remove all cards."""
    for layer in range(len(card_set.layers)):
        card_set.layers[index(layer)] = 0


@compiled
def count(card_set: Any, cards: int) -> int:
    """Return how many copies of these cards the set holds in all."""
    total = 0
    for layer in range(len(card_set.layers)):
        total += how_many(card_set.layers[index(layer)] & cards)
    return total


@compiled
def has_copies(card_set: Any, cards: int) -> bool:
    """Return whether the set holds any of these cards twice."""
    layers = card_set.layers
    return len(layers) > 1 and layers[min(1, len(layers) - 1)] & cards != 0


@compiled
def write_codes(card_set: Any, cards: int, codes: Any) -> int:
    """Write the code of each copy of these cards into an array, in rising order. Return how many there are."""
    layers, written = card_set.layers, 0
    for card in each(layers[0] & cards):
        codes[index(written)] = card
        written += 1
        for layer in range(1, len(layers)):
            if has_bit(layers[index(layer)], card):
                codes[index(written)] = card
                written += 1
    return written
