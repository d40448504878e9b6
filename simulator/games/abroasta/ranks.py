"""Abroasta's ranks, suits and moves."""

from enum import IntEnum


class Rank(IntEnum):
    """A rank is the number on the card, from 1 for an ace to 13 for a king."""

    ACE = 1
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    JACK = 11
    QUEEN = 12
    KING = 13


class Suit(IntEnum):
    """The suits, in the order in which starter places are given to them."""

    SPADES = 0
    DIAMONDS = 1
    HEARTS = 2
    CLUBS = 3


# A move is OPEN, or the rank to build with.
OPEN = 0
ACE, FOUR, KING = int(Rank.ACE), int(Rank.FOUR), int(Rank.KING)

MOVE_NAMES = ("open", "A", *"23456789", "10", *"JQK")
SUIT_LETTERS = "SDHC"
