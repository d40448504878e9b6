"""The actions of custom rules, made of the engine's own functions, and what follows from them.

A seat that is out takes no cards. Seats and ranks have been checked.
"""

from simulator.games.shiesta.cards import has_left, is_out, nearest_in, review_zone, take_pile
from simulator.games.shiesta.engine import after, burn, draw_cards, go_out
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.inference import forget_card, note_shown
from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.state import DECIDED, Player, State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bags import Bag, copies, copy_bag, new_bag, put, ranks_in, size_of, take
from simulator.kernel.bits import each, index
from simulator.kernel.match import tell


@compiled
def _following(state: State, seat: int) -> int:
    return nearest_in(state, seat, state.centre.direction)


@compiled
def give_turn(state: State, seat: int, actor: int) -> None:
    """Let a seat take the next turn, or the one after it if it is out. `actor` is the hook's own seat."""
    seat = _following(state, seat) if has_left(state, seat) else seat
    if seat != state.match.seat:
        state.match.seat = seat
        tell(state.match, EventKind.GOES_AGAIN if seat == actor else EventKind.PLAYS_NEXT, seat, NO_RANK, 0)


@compiled
def skip(state: State) -> None:
    """Pass the next turn on by one seat."""
    tell(state.match, EventKind.SKIPPED, state.match.seat, NO_RANK, 0)
    state.match.seat = after(state, state.match.seat)


@compiled
def reverse(state: State, seat: int) -> None:
    """Turn play round, so that a seat's other neighbour is next."""
    state.centre.direction ^= 1
    state.match.seat = _following(state, seat)
    tell(state.match, EventKind.REVERSED, seat, NO_RANK, 0)


@compiled
def burn_pile(state: State, seat: int) -> None:
    """Let a seat burn the pile, if there is one."""
    if state.centre.run:
        state.centre.following = _following(state, seat)
        state.match.seat = burn(state, seat, NO_RANK)


@compiled
def give_pile(state: State, seat: int) -> None:
    """Move the pile, if there is one, into a seat's hand."""
    if state.centre.run and not has_left(state, seat):
        tell(state.match, EventKind.MADE_TO_PICK_UP, seat, NO_RANK, size_of(state.centre.pile))
        take_pile(state, state.players[index(seat)])
        state.centre.cards_moved = True


@compiled
def deal_more(state: State, seat: int, count: int) -> None:
    """Let a seat draw so many cards, as far as the stock lasts."""
    if count and state.centre.stock_size and not has_left(state, seat):
        draw_cards(state, seat, count)
        state.centre.cards_moved = True


@compiled
def give(state: State, giver: int, taker: int, rank: int, count: int) -> None:
    """Pass cards face down from one hand to another."""
    player = state.players[index(giver)]
    _require_in_hand(player, rank, count)
    if count and giver != taker and not has_left(state, taker):
        for known in each(ranks_in(player.seen)):  # for all that the others know, it may have been any of these
            take(player.seen, known, count)
        for _ in range(count):
            forget_card(player, 0)
        _take_from_hand(state, player, rank, count)
        put(state.players[index(taker)].hand, rank, count)
        review_zone(state.players[index(taker)])
        tell(state.match, EventKind.GAVE, giver, rank, count)
        tell(state.match, EventKind.RECEIVED, taker, rank, count)


@compiled
def discard(state: State, seat: int, rank: int, count: int) -> None:
    """Remove cards from a hand and from the game, in sight of all."""
    player = state.players[index(seat)]
    _require_in_hand(player, rank, count)
    if count:
        note_shown(player, rank, count)
        take(player.seen, rank, count)
        _take_from_hand(state, player, rank, count)
        put(state.centre.gone, rank, count)
        tell(state.match, EventKind.DISCARDED, seat, rank, count)


@compiled
def _require_in_hand(player: Player, rank: int, count: int) -> None:
    if count > copies(player.hand, rank):
        raise ValueError("those cards are not in that hand. Ask table.in_hand(seat, rank) first")


@compiled
def _take_from_hand(state: State, player: Player, rank: int, count: int) -> None:
    take(player.hand, rank, count)
    review_zone(player)
    state.centre.cards_moved = True


@compiled
def swap_hands(state: State, seat: int, other: int) -> None:
    """Exchange two seats' hands, with what all know of them."""
    if seat != other and not (has_left(state, seat) or has_left(state, other)):
        one, two = state.players[index(seat)], state.players[index(other)]
        _exchange(one.hand, two.hand)
        _exchange(one.seen, two.seen)
        _exchange(one.ruled_out, two.ruled_out)
        review_zone(one)
        review_zone(two)
        state.centre.cards_moved = True
        tell(state.match, EventKind.SWAPPED_HANDS, seat, NO_RANK, size_of(one.hand))
        tell(state.match, EventKind.SWAPPED_HANDS, other, NO_RANK, size_of(two.hand))


@compiled
def _exchange(one: Bag, other: Bag) -> None:
    spare = new_bag()
    copy_bag(spare, one)
    copy_bag(one, other)
    copy_bag(other, spare)


@compiled
def settle(state: State, seat: int) -> bool:
    """Finish a hook that moved cards, and return whether the game has ended.

    From the hook's seat onward, each player draws up to a full hand, and goes out if they have no cards.
    """
    rules, centre = fixed(state).rules, state.centre
    if not centre.cards_moved:
        return False
    centre.cards_moved = False
    seat = _following(state, seat) if has_left(state, seat) else seat
    for _ in range(centre.still_in):
        player = state.players[index(seat)]
        draw_cards(state, seat, rules.hand_size - size_of(player.hand))
        if is_out(player) and centre.still_in > 1:
            go_out(state, seat)
            if not rules.play_out or centre.still_in == 1:
                centre.last_turn = DECIDED
        seat = after(state, seat)
    if has_left(state, state.match.seat):
        state.match.seat = _following(state, state.match.seat)
    return centre.last_turn == DECIDED
