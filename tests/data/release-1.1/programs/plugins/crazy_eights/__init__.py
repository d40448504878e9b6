"""Crazy Eights for cardsim, and all that a strategy for it needs. Importing it registers the game `eights`."""

from crazy_eights.cards import EIGHTS, of_rank, of_suit, points
from crazy_eights.engine import longest_suit
from crazy_eights.game import CrazyEights
from crazy_eights.state import View
from crazy_eights.strategies import imagine, random, strategy, thrifty
from simulator.games import register_game

register_game(CrazyEights())

__all__ = [
    "EIGHTS",
    "View",
    "imagine",
    "longest_suit",
    "of_rank",
    "of_suit",
    "points",
    "random",
    "strategy",
    "thrifty",
]
