"""Reads a dataclass. Version 1.1 compiled it."""

from dataclasses import dataclass

from simulator.games.shiesta import strategy


@dataclass(frozen=True)
class Taste:
    thrift: float = 1.0
    bulk: float = 2.5


TASTE = Taste(thrift=0.75)


@strategy
def weighed(view):
    rank = max(view.legal, key=lambda rank: TASTE.bulk * view.copies(rank) - TASTE.thrift * view.cost(rank))
    return rank, view.copies(rank)
