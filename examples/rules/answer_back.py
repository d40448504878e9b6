"""The next player must answer the pick-up card with another, or take the pile. The card goes on anything."""

from simulator.games.shiesta import Rank


# The card must have no role of its own, so with the published rules add --rule attack=none.
def may_lay(table, seat, rank, usual, card=Rank.THREE):
    return rank == card or (usual and table.top != card)
