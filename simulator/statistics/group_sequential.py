"""A group sequential design for stopping early: looks at fixed, growing sample sizes, with alpha spending."""

import itertools

from simulator.statistics.intervals import ALPHA

FIRST_LOOK_GAMES = 2_000
_SPENDING_DELAY = 8  # the larger, the more of alpha is kept for late looks


def deals_at_look(look: int, games_per_deal: int) -> int:
    """Return the number of deals at a look, counted from 0. Each has half as many again as the one before."""
    return -(-FIRST_LOOK_GAMES * 3**look // (2**look * games_per_deal))


def look_for(deals: int, games_per_deal: int) -> int:
    """Return the first look that comes at or after this many deals."""
    return next(look for look in itertools.count() if deals_at_look(look, games_per_deal) >= deals)


def alpha_at_look(look: int) -> float:
    """Return the alpha that one look may spend. Over all looks these add up to ALPHA."""
    return ALPHA * _SPENDING_DELAY / ((look + _SPENDING_DELAY) * (look + _SPENDING_DELAY + 1))
