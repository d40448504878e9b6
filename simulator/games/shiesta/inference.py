"""What each seat has shown that its hand lacks, which is public knowledge.

Think of a hand's unseen cards in the order in which they came. A forced pick-up rules some ranks out for all of them,
and for none that comes later. So for each rank, `Player.ruled_out` need only count the oldest cards that it cannot be.
"""

from simulator.games.shiesta.state import MAY_LAY, STARTER, Player, State
from simulator.jit.compiling import compiled
from simulator.jit.marks import needs_inference
from simulator.jit.records import fixed
from simulator.kernel.bags import SLOTS, Bag, copies, ranks_in, size_of
from simulator.kernel.bits import below, each, has_bit, index, rarely
from simulator.kernel.hooks import has_hook

MOST_RULED_OUT = 127  # what a bag can count


@compiled
def is_inferring(state: State) -> bool:
    """Return whether this table keeps what seats have shown. Specialised code does so only if somebody reads it."""
    return not fixed(state).match.skips_inference


@compiled
def ruled_out_of(player: Player) -> Bag:
    """Return, for each rank, how many of a hand's unseen cards are known to be of another. Readers must ask here."""
    needs_inference()
    return player.ruled_out


@compiled
def unseen_in_hand(player: Player) -> int:
    """Return the number of cards in a hand that the others have not seen."""
    return size_of(player.hand) - size_of(player.seen)


@compiled
def ranks_ruled_out(ruled_out: Bag, place: int) -> int:
    """Return the set of ranks that the unseen card at this place cannot be. The oldest has place 0."""
    ranks = 0
    for rank in range(SLOTS):
        ranks |= (copies(ruled_out, rank) > place) << rank
    return ranks


@compiled
def rule_out(player: Player, ranks: int) -> None:
    """Note that no unseen card of a hand is of these ranks."""
    unseen = min(unseen_in_hand(player), MOST_RULED_OUT)
    for rank in each(ranks):
        player.ruled_out.count[index(rank)] = unseen


@compiled
def note_shown(player: Player, rank: int, count: int) -> None:
    """Note that cards are about to leave a hand in sight of all.

    Each that had not been seen is taken to be the oldest that could have this rank, which leaves the least known.
    """
    if rarely(ranks_in(player.ruled_out)):
        unseen = unseen_in_hand(player)
        for shown in range(min(count - copies(player.seen, rank), unseen)):
            forget_card(player, min(copies(player.ruled_out, rank), unseen - shown - 1))


@compiled
def forget_card(player: Player, place: int) -> None:
    """Drop what is known of the unseen card at this place of a hand."""
    for rank in range(SLOTS):
        player.ruled_out.count[rank] -= copies(player.ruled_out, rank) > place


@compiled
def note_forced_pick_up(state: State, seat: int) -> None:
    """Note that a seat has nothing to lay."""
    if not has_hook(state, MAY_LAY):  # what a hook allows may depend on hidden cards, and so would give them away
        rule_out(state.players[index(seat)], state.centre.allowed)


@compiled
def note_lay(state: State, seat: int, rank: int, count: int) -> None:
    """Note all that a lay shows. Call this before the cards are released."""
    rules, centre, player = fixed(state).rules, state.centre, state.players[index(seat)]
    if rarely(centre.turn == 1) and not rules.free_opening:
        _note_opening(state, seat, rank)
    elif rarely(not rules.special_lead) and not (centre.run or has_bit(rules.normal, rank) or has_hook(state, MAY_LAY)):
        rule_out(player, rules.normal)
    note_shown(player, rank, count)


@compiled
def _note_opening(state: State, opener: int, rank: int) -> None:
    """Note that the opener has no lower normal rank, and what follows for the seats that were not chosen to open."""
    rules = fixed(state).rules
    is_normal = has_bit(rules.normal, rank)
    lower = below(rules.normal, rank) if is_normal else rules.normal
    rule_out(state.players[index(opener)], lower)
    if rules.face_up_starts or has_hook(state, STARTER):
        return
    for seat in range(fixed(state).match.players):
        if rules.lowest_starts or not is_normal:
            lost_tie = seat < opener and not rules.tie_by_lot
            rule_out(state.players[index(seat)], lower | lost_tie << rank)
        elif seat < opener:
            rule_out(state.players[index(seat)], rules.normal)
