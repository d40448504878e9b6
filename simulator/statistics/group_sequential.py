"""Stopping early without cheating: looks at fixed, growing sizes, with the chance of error spent across them."""

import itertools

from simulator.statistics.intervals import ALPHA

FIRST_LOOK_GAMES = 2_000
_SPREAD = 8  # the larger, the more of the error is kept for late looks


def deals_at_look(look: int, games_per_deal: int) -> int:
    """Each look, counted from 0, comes after half as many games again as the one before."""
    return -(-FIRST_LOOK_GAMES * 3**look // (2**look * games_per_deal))


def look_for(deals: int, games_per_deal: int) -> int:
    """The first look that comes at or after this many deals."""
    return next(look for look in itertools.count() if deals_at_look(look, games_per_deal) >= deals)


def alpha_at_look(look: int) -> float:
    """The chance of error that one look may spend. Over all looks these add up to ERROR."""
    return ALPHA * _SPREAD / ((look + _SPREAD) * (look + _SPREAD + 1))
