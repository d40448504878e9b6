"""The role of a move as a number. A network knows a special card by it, so that what it learns suits other rules."""

from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.view import TRY_STOCK, Rules
from simulator.jit.compiling import compiled
from simulator.jit.simd.lanes import Lanes, from_array, look_up, maximum, where
from simulator.kernel.bags import Bag, copies, empty, put, put_each
from simulator.learning.feature_buffer import Categorical

# What a move is: a normal card, which is 0, a card of one of these roles, or no card.
_LOW, _SKIP, _WILD, _GLASS, _BURN, _ATTACK, _PICK_UP, _TRY_STOCK, ROLES = range(1, 10)


@compiled
def list_roles(roles: Bag, rules: Rules) -> None:
    """Fill a lookup table whose count for each rank is the number of its role."""
    empty(roles)
    put(roles, NO_RANK, _PICK_UP)
    put_each(roles, rules.low_ranks, _LOW)
    put_each(roles, rules.skip_ranks, _SKIP)
    put_each(roles, rules.wild_ranks, _WILD)
    put_each(roles, rules.glass_ranks, _GLASS)
    put_each(roles, rules.burn_ranks, _BURN)
    put_each(roles, rules.attack_ranks, _ATTACK)


@compiled
def card_of(roles: Bag, rank: int) -> Categorical:
    """Return a feature that tells a normal card by its rank, and any other move by its role."""
    role = _TRY_STOCK if rank == TRY_STOCK.rank else copies(roles, max(rank, NO_RANK))
    return 12 + role if role else rank - 2, 12 + ROLES


@compiled
def roles_of(roles: Bag, ranks: Lanes) -> Lanes:
    """Return the role of the move in each lane, which is 0 for a normal card. To lay no rank is to pick up."""
    return where(ranks == TRY_STOCK.rank, _TRY_STOCK, look_up(from_array(roles.count), maximum(ranks, NO_RANK)))


@compiled
def cards_of(roles: Lanes, ranks: Lanes) -> tuple[Lanes, int]:
    """Return the feature of `card_of` for the move in each lane, from its role and its rank."""
    return where(roles, 12 + roles, ranks - 2), 12 + ROLES
