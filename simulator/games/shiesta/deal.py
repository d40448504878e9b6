"""The start of a game of Shiesta: the deal, the swap and the choice of who opens."""

from simulator.games.shiesta.cards import clear_pile, draw, review_zone
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.inference import is_inferring
from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.state import ANTICLOCKWISE, BEFORE_PLAY, CLOCKWISE, STARTER, Player, State
from simulator.games.shiesta.view import KEEP, View
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bags import SLOTS, copy_bag, empty, new_bag, put, put_all, ranks_in, size_of, take, take_all
from simulator.kernel.bits import bit, each, first, has_bit, index, lowest
from simulator.kernel.chance import draw_member
from simulator.kernel.hooks import call_hook, has_hook
from simulator.kernel.match import tell


@compiled
def deal(state: State) -> None:
    """Reset the state for a new game, and deal every seat's cards."""
    rules, centre, players = fixed(state).rules, state.centre, fixed(state).match.players
    clear_pile(state)
    empty(centre.gone)
    centre.direction, centre.still_in = CLOCKWISE, players
    centre.turn, centre.forced_turn, centre.last_turn, centre.turn_limit = 0, 0, BEFORE_PLAY, rules.max_turns
    state.swap.waiting = first(players) if rules.swap and rules.table_size else 0
    state.swap.changed = state.swap.places_left = 0
    centre.stock_size = rules.cards
    for place in range(rules.cards):
        state.stock[index(place)] = rules.fresh_stock[index(place)]
    for seat in range(players):
        player = state.players[index(seat)]
        player.neighbour[CLOCKWISE] = seat + 1 if seat + 1 < players else 0
        player.neighbour[ANTICLOCKWISE] = seat - 1 if seat else players - 1
        _deal_to(state, player)
    for seat in range(players):
        tell(state.match, EventKind.DEALT, seat, NO_RANK, 0)


@compiled
def _deal_to(state: State, player: Player) -> None:
    rules, hand, row = fixed(state).rules, new_bag(), new_bag()
    empty(player.face_up)
    empty(player.seen)
    if is_inferring(state):
        empty(player.ruled_out)
    player.face_down_size = rules.table_size
    for place in range(rules.table_size):
        player.face_down[index(place)] = draw(state)
        put(row, draw(state), 1)
    for _ in range(rules.hand_dealt):
        put(hand, draw(state), 1)
    copy_bag(player.hand, hand)
    copy_bag(player.row, row)
    if rules.swap_seen or not rules.swap:
        copy_bag(player.face_up, player.row)
    review_zone(player)


@compiled
def start_swap(state: State, seat: int) -> None:
    """Begin a seat's swap: its row joins its hand, and it will be asked for the new row card by card."""
    swap, player = state.swap, state.players[index(seat)]
    state.match.seat = seat
    swap.places_left = size_of(player.row)
    copy_bag(swap.dealt_hand, player.hand)
    copy_bag(swap.dealt_row, player.row)
    put_all(player.hand, player.row)
    empty(player.row)


@compiled
def look_at_swap(state: State) -> View:
    """Return the view of the seat that is swapping."""
    seat = index(state.match.seat)
    return View(state, seat, ranks_in(state.players[index(seat)].hand))


@compiled
def may_place(view: View, rank: int) -> bool:
    """Return whether an answer in the swap, which may be any number, is legal."""
    return (0 <= rank < SLOTS and has_bit(view.legal, rank)) or rank == KEEP


@compiled
def keep(view: View) -> int:
    """Return KEEP, the answer of a strategy that has no swap function."""
    return KEEP


@compiled
def place_face_up(state: State, rank: int) -> None:
    """Move a card from the swapping seat's hand to its row, or on KEEP restore its cards as dealt."""
    seat, swap = index(state.match.seat), state.swap
    player = state.players[index(seat)]
    if rank == KEEP:
        copy_bag(player.hand, swap.dealt_hand)
        copy_bag(player.row, swap.dealt_row)
        swap.places_left = 0
    else:
        take(player.hand, rank, 1)
        put(player.row, rank, 1)
        swap.places_left -= 1
    if not swap.places_left:
        swap.waiting &= ~bit(seat)
        swap.changed |= bit(seat) * (rank != KEEP)


@compiled
def begin_play(state: State) -> None:
    """Show the new rows, all at once, and find who opens."""
    for seat in range(fixed(state).match.players):
        player = state.players[index(seat)]
        copy_bag(player.seen, player.face_up)
        take_all(player.seen, player.row)
        copy_bag(player.face_up, player.row)
        review_zone(player)
    for seat in each(state.swap.changed):
        tell(state.match, EventKind.SWAPPED, seat, NO_RANK, 0)
    starter = _starter(state)
    give_opening(state, call_hook(state, STARTER, 0, NO_RANK, 0, starter) if has_hook(state, STARTER) else starter)
    state.centre.last_turn = state.centre.turn_limit


@compiled
def _starter(state: State) -> int:
    """Return the seat that opens by the options."""
    rules, players = fixed(state).rules, fixed(state).match.players
    if not (rules.lowest_starts or rules.face_up_starts):
        for seat in range(0 if rules.free_opening else players):
            if ranks_in(state.players[index(seat)].hand) & rules.normal:
                return seat
        return 0
    tied, least = 0, lowest(0)
    for seat in range(players):
        player = state.players[index(seat)]
        rank = lowest(ranks_in(player.hand if rules.lowest_starts else player.face_up) & rules.normal)
        tied = tied * (rank >= least) | bit(seat) * (rank <= least)
        least = min(least, rank)
    return draw_member(state.match.timing, tied) if rules.tie_by_lot else lowest(tied)


@compiled
def give_opening(state: State, seat: int) -> None:
    """Give a seat the first turn. It must lay its lowest normal rank, if it has one and the opening is not free."""
    rules, centre = fixed(state).rules, state.centre
    normal = 0 if rules.free_opening else ranks_in(state.players[index(seat)].hand) & rules.normal
    state.match.seat = seat
    centre.forced_turn = normal != 0
    centre.allowed = normal & -normal if normal else rules.legal_on[NO_RANK]
