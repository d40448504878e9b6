"""Where Shiesta's cards lie: the zones of a player, the stock and the pile."""

from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.state import SETS_OF_RANKS, Player, State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bags import SLOTS, Bag, bag_at, copies, empty, new_bag, put, put_all, ranks_in, size_of, take
from simulator.kernel.bits import bit, has_bit, index, rarely
from simulator.kernel.bounds import within
from simulator.kernel.chance import draw_below

# `Player.zones` holds the zone played from, and above that the next one. Each is its set of ranks, and above that how
# many bytes after the hand it lies. A lay then needs no look at the cards to know what the next turn will offer.
_RANKS, _PLACE, _NEXT = 0xFFFF, 16, 32
_ROW = SLOTS << _PLACE


@compiled
def zone_ranks(player: Player) -> int:
    """The set of ranks in the zone played from. None means playing blind."""
    return player.zones & _RANKS


@compiled
def is_on_row(player: Player) -> bool:
    return player.zones & _ROW != 0


@compiled
def zone_of(player: Player) -> Bag:
    """Where a player's next cards come from: the hand, or else the face-up row."""
    return bag_at(player.hand, (player.zones & _ROW) >> _PLACE)


@compiled
def review_zone(player: Player) -> None:
    """Call this whenever a hand or a face-up row has changed, other than by `release`."""
    hand, row = ranks_in(player.hand), ranks_in(player.face_up) | _ROW
    player.zones = hand | row << _NEXT if hand else row


@compiled
def release(player: Player, rank: int, count: int) -> None:
    """Cards leave the zone that is played from."""
    zone = zone_of(player)
    zones = player.zones ^ (count == copies(zone, rank)) << rank
    player.zones = zones if zones & _RANKS else zones >> _NEXT
    take(zone, rank, count)
    take(player.seen, rank, count)


@compiled
def copies_to_lay(state: State, player: Player, rank: int) -> int:
    held, centre = copies(zone_of(player), rank), state.centre
    if rarely(fixed(state).rules.hand_with_face_up) and centre.turn and not centre.stock_size:
        return held + copies(player.face_up, rank) * (ranks_in(player.hand) == bit(rank))
    return held


@compiled
def legal_ranks(state: State, player: Player) -> int:
    legal, rules = player.zones & state.centre.allowed, fixed(state).rules
    if rarely(not rules.special_lead) and not state.centre.run and legal & rules.normal:
        return legal & rules.normal
    return legal


@compiled
def is_out(player: Player) -> bool:
    return not zone_ranks(player) | player.face_down_size


@compiled
def cards_held(player: Player) -> int:
    both = new_bag()
    put_all(both, player.hand)
    put_all(both, player.face_up)
    return size_of(both) + player.face_down_size


@compiled
def cheapest_of(state: State, ranks: int) -> int:
    return within(state.lookups.cheapest[ranks >> 2 & SETS_OF_RANKS - 1], SLOTS)


@compiled
def dearest_of(state: State, ranks: int) -> int:
    return within(state.lookups.dearest[ranks >> 2 & SETS_OF_RANKS - 1], SLOTS)


@compiled
def draw(state: State) -> int:
    """The next card of the stock. Shuffling as we draw gives the same order whoever draws."""
    size = state.centre.stock_size
    place = draw_below(state.match.cards, size)
    rank = within(state.stock[place], SLOTS)
    state.stock[place] = state.stock[index(size - 1)]
    state.centre.stock_size = size - 1
    return rank


@compiled
def add_to_pile(state: State, rank: int, count: int) -> None:
    centre, rules = state.centre, fixed(state).rules
    put(centre.pile, rank, count)
    centre.run = count + centre.run * (rank == centre.run_rank)
    centre.run_rank = rank
    if rarely(rules.four_through_glass) and not has_bit(rules.glass_ranks, rank):
        centre.run_of_top = count + centre.run_of_top * (rank == centre.top)


@compiled
def cover(state: State, rank: int) -> None:
    """What was laid becomes the top, unless it is glass."""
    centre, rules = state.centre, fixed(state).rules
    below = centre.top  # read first, so that the choice needs no branch
    centre.top = below if has_bit(rules.glass_ranks, rank) else rank
    centre.allowed = state.rules.legal_on[index(centre.top)]


@compiled
def clear_pile(state: State) -> None:
    centre = state.centre
    empty(centre.pile)
    centre.top = centre.run_rank = NO_RANK
    centre.run = 0
    centre.allowed = fixed(state).rules.legal_on[NO_RANK]


@compiled
def take_pile(state: State, player: Player) -> None:
    put_all(player.hand, state.centre.pile)
    put_all(player.seen, state.centre.pile)
    review_zone(player)
    clear_pile(state)
