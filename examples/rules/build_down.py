"""A card may also go on a pile whose top is one rank higher, and a king on an ace."""

from simulator.games.abroasta import Rank


# This one is for Abroasta.
def may_build(table, rank, top, usual):
    return usual or rank == (Rank.KING if top == Rank.ACE else top - 1)
