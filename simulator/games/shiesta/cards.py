"""Shiesta's zones (a player's cards, the stock and the pile), and the rules that say what may be laid."""

from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.state import ANTICLOCKWISE, CLOCKWISE, MAY_LAY, SETS_OF_RANKS, Player, Rules, State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bags import SLOTS, Bag, bag_at, copies, empty, new_bag, put, put_all, ranks_in, size_of, take
from simulator.kernel.bits import bit, has_bit, index, rarely, within
from simulator.kernel.chance import draw_below
from simulator.kernel.hooks import has_hook, ranks_allowed

# `Player.zones` caches two zones: in its low 32 bits the one played from, and in its high 32 bits the next. Each half
# has the zone's set of ranks in 16 bits, then its offset from the hand in bytes. So a turn need not read the cards.
_RANKS, _OFFSET, _NEXT = 0xFFFF, 16, 32
_ROW = SLOTS << _OFFSET


@compiled
def zone_ranks(player: Player) -> int:
    """Return the set of ranks in the zone that a player plays from. It is empty if they play blind."""
    return player.zones & _RANKS


@compiled
def is_on_row(player: Player) -> bool:
    """Return whether a player's hand is empty, so that they play from the face-up row or blind."""
    return player.zones & _ROW != 0


@compiled
def zone_of(player: Player) -> Bag:
    """Return the zone that a player's next cards come from: the hand, or else the face-up row."""
    return bag_at(player.hand, (player.zones & _ROW) >> _OFFSET)


@compiled
def review_zone(player: Player) -> None:
    """Recompute `player.zones`. Call this whenever a hand or a face-up row has changed, other than by `release`."""
    hand, row = ranks_in(player.hand), ranks_in(player.face_up) | _ROW
    player.zones = hand | row << _NEXT if hand else row


@compiled
def keeps_history(state: State) -> bool:
    """Return whether `seen` and the run are kept up. Code outside the engine reads them only after `needs_history`."""
    return not fixed(state).match.skips_history


@compiled
def keeps_run(state: State) -> bool:
    """Return whether the run on top of the pile is kept up, as some rules need it to be."""
    rules = fixed(state).rules
    return keeps_history(state) or rules.four_burns or rules.voluntary_pickup or not rules.special_lead


@compiled
def release(state: State, player: Player, rank: int, count: int) -> None:
    """Remove cards from the zone that a player plays from."""
    zone = zone_of(player)
    zones = player.zones ^ (count == copies(zone, rank)) << rank
    player.zones = zones if zones & _RANKS else zones >> _NEXT
    take(zone, rank, count)
    if keeps_history(state):
        take(player.seen, rank, count)


@compiled
def copies_to_lay(state: State, player: Player, rank: int) -> int:
    """Return the most copies of a rank that a player may lay together."""
    held, centre = copies(zone_of(player), rank), state.centre
    if rarely(fixed(state).rules.hand_with_face_up) and centre.turn and not centre.stock_size:
        return held + copies(player.face_up, rank) * (ranks_in(player.hand) == bit(rank))
    return held


@compiled
def legal_ranks(state: State, player: Player) -> int:
    """Return the set of ranks that the player whose turn it is may lay now."""
    if rarely(fixed(state).rules.has_special_legality):
        return state.centre.legal if has_hook(state, MAY_LAY) else usual_ranks(state, player)
    return player.zones & state.centre.allowed


@compiled
def review_legal(state: State, seat: int) -> int:
    """Return the set of ranks that a seat may lay, asking any hook may_lay. Call this when its turn has begun."""
    centre, player = state.centre, state.players[index(seat)]
    if rarely(fixed(state).rules.has_special_legality) and has_hook(state, MAY_LAY):
        usual = centre.allowed if fixed(state).rules.special_lead else usual_ranks(state, player)
        if rarely(centre.turn == centre.forced_turn):
            centre.legal = zone_ranks(player) & usual
        else:
            centre.legal = ranks_allowed(state, MAY_LAY, seat, centre.top, zone_ranks(player), usual)
        return centre.legal
    return legal_ranks(state, player)


@compiled
def stands_blind(state: State, seat: int, rank: int) -> bool:
    """Return whether a card that a seat turns blind may be laid."""
    centre = state.centre
    if has_hook(state, MAY_LAY):
        return ranks_allowed(state, MAY_LAY, seat, centre.top, bit(rank), centre.allowed) != 0
    return has_bit(centre.allowed, rank)


@compiled
def usual_ranks(state: State, player: Player) -> int:
    """Return the set of ranks that the options let a player lay now."""
    legal, rules = player.zones & state.centre.allowed, fixed(state).rules
    if rarely(not rules.special_lead) and not state.centre.run and legal & rules.normal:
        return legal & rules.normal
    return legal


@compiled
def may_pick_up(state: State) -> bool:
    """Return whether a player who could lay may take the pile instead."""
    return fixed(state).rules.voluntary_pickup and state.centre.run > 0


@compiled
def may_try_stock(state: State) -> bool:
    """Return whether a player who could lay may turn the top card of the stock instead."""
    centre = state.centre
    return fixed(state).rules.stock_try and centre.stock_size > 0 and centre.turn > centre.forced_turn


@compiled
def top_after(rules: Rules, top: int, rank: int) -> int:
    """Return the top after a lay: the rank laid, unless that is glass."""
    return top if has_bit(rules.glass_ranks, rank) else rank


@compiled
def seats_skipped(rules: Rules, count: int) -> int:
    """Return how many players a lay of `count` skip cards passes over."""
    return count if rules.skip_each else 1


@compiled
def is_out(player: Player) -> bool:
    """Return whether a player has no cards left."""
    return not zone_ranks(player) | player.face_down_size


@compiled
def has_left(state: State, seat: int) -> bool:
    """Return whether a seat has gone out. Within a hook, one that has no cards may yet get some."""
    player = state.players[index(seat)]
    if rarely(fixed(state).match.custom.files):
        return state.players[index(player.neighbour[CLOCKWISE])].neighbour[ANTICLOCKWISE] != seat
    return is_out(player)


@compiled
def nearest_in(state: State, seat: int, direction: int) -> int:
    """Return the nearest seat in a direction that is still in, starting from any seat."""
    seat = index(state.players[index(seat)].neighbour[index(direction)])
    while has_left(state, seat):  # the links of a seat that is out are not kept up
        seat = index(state.players[index(seat)].neighbour[index(direction)])
    return seat


@compiled
def cards_held(player: Player) -> int:
    """Return the number of a player's cards in all three zones."""
    both = new_bag()
    put_all(both, player.hand)
    put_all(both, player.face_up)
    return size_of(both) + player.face_down_size


@compiled
def cheapest_of(state: State, ranks: int) -> int:
    """Return the first of a set of ranks in cheap-first order, or 0 if it is empty."""
    return within(state.lookups.cheapest[ranks >> 2 & SETS_OF_RANKS - 1], SLOTS)


@compiled
def dearest_of(state: State, ranks: int) -> int:
    """Return the last of a set of ranks in cheap-first order, or 0 if it is empty."""
    return within(state.lookups.dearest[ranks >> 2 & SETS_OF_RANKS - 1], SLOTS)


@compiled
def draw(state: State) -> int:
    """Remove a random card from the stock, and return its rank. The sequence is the same whoever draws."""
    size = state.centre.stock_size
    place = draw_below(state.match.cards, size)
    rank = within(state.stock[place], SLOTS)
    state.stock[place] = state.stock[index(size - 1)]
    state.centre.stock_size = size - 1
    return rank


@compiled
def add_to_pile(state: State, rank: int, count: int) -> None:
    """Put cards on the pile, and update the run of one rank on top of it."""
    centre, rules = state.centre, fixed(state).rules
    put(centre.pile, rank, count)
    if keeps_run(state):
        centre.run = count + centre.run * (rank == centre.run_rank)
        centre.run_rank = rank
    if rarely(rules.four_through_glass) and not has_bit(rules.glass_ranks, rank):
        centre.run_of_top = count + centre.run_of_top * (rank == centre.top)


@compiled
def cover(state: State, rank: int) -> None:
    """Update the top and the legal ranks after a lay of this rank."""
    centre = state.centre
    centre.top = top_after(fixed(state).rules, centre.top, rank)
    centre.allowed = state.rules.legal_on[index(centre.top)]


@compiled
def clear_pile(state: State) -> None:
    """Empty the pile, so that any rank may be laid."""
    centre = state.centre
    empty(centre.pile)
    centre.top = centre.run_rank = NO_RANK
    centre.run = 0
    centre.allowed = fixed(state).rules.legal_on[NO_RANK]


@compiled
def take_pile(state: State, player: Player) -> None:
    """Move the pile into a player's hand, in sight of all."""
    put_all(player.hand, state.centre.pile)
    if keeps_history(state):
        put_all(player.seen, state.centre.pile)
    review_zone(player)
    clear_pile(state)
