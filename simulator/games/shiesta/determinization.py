"""Determinization: dealing afresh all that one seat cannot know."""

from simulator.games.shiesta.cards import draw, review_legal, review_zone
from simulator.games.shiesta.deal import give_opening, start_swap
from simulator.games.shiesta.engine import LAY
from simulator.games.shiesta.state import BEFORE_PLAY, State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bags import SLOTS, copies, copy_bag, put, size_of
from simulator.kernel.bits import bit, first, has_bit, index, rarely


@compiled
def determinize(state: State, me: int) -> None:
    """Redraw the cards that seat `me` cannot know. The same seat is still to decide afterwards.

    In the swap, all the other seats choose their rows again.
    """
    match, swap, decider = state.match, state.swap, index(state.match.seat)
    is_swapping = state.centre.last_turn == BEFORE_PLAY
    if is_swapping:
        if decider != me:
            copy_bag(state.players[decider].hand, swap.dealt_hand)
            copy_bag(state.players[decider].row, swap.dealt_row)
        swap.waiting |= first(match.players) & ~bit(me)
        swap.changed &= bit(me)
    while True:
        _redeal(state, me, is_swapping)
        if decider == me or match.decision != LAY:
            break
        if state.centre.turn == 1:
            give_opening(state, decider)
        if review_legal(state, decider):  # a seat without a legal card would not be asked
            break
    if is_swapping and decider != me:
        start_swap(state, decider)


@compiled
def _redeal(state: State, me: int, is_swapping: bool) -> None:
    """Deal every hidden place its number of cards, from those that seat `me` cannot locate."""
    players, stock_size = fixed(state).match.players, state.centre.stock_size
    for seat in range(players):
        player = state.players[index(seat)]
        player.unknown_in_hand = 0 if seat == me else size_of(player.hand) - size_of(player.seen)
        if seat != me:
            copy_bag(player.hand, player.seen)
    _stock_unplaced_cards(state, me, is_swapping)
    if rarely(state.centre.unknown_in_pile):
        _fill_pile(state)
    for seat in range(players):
        player = state.players[index(seat)]
        for place in range(player.face_down_size):
            player.face_down[index(place)] = draw(state)
        for _ in range(player.unknown_in_hand):
            put(player.hand, draw(state), 1)
        if is_swapping and seat != me:
            unshown = size_of(player.row) - size_of(player.face_up)
            copy_bag(player.row, player.face_up)
            for _ in range(unshown):
                put(player.row, draw(state), 1)
        review_zone(player)
    while state.centre.stock_size > stock_size:  # a typed position need not name the cards that have gone
        draw(state)


@compiled
def _fill_pile(state: State) -> None:
    """Draw the pile's unknown cards. Burn and attack cards never stay in a pile, so they are put back."""
    centre, rules = state.centre, fixed(state).rules
    while centre.unknown_in_pile:
        rank = draw(state)
        if has_bit(rules.burn_ranks | rules.attack_ranks, rank):
            state.stock[index(centre.stock_size)] = rank
            centre.stock_size += 1
        else:
            put(centre.pile, rank, 1)
            centre.unknown_in_pile -= 1


@compiled
def _stock_unplaced_cards(state: State, me: int, is_swapping: bool) -> None:
    """Make the stock consist of all the cards that seat `me` cannot locate."""
    centre, size = state.centre, 0
    for rank in range(SLOTS):
        unplaced = copies(fixed(state).rules.deck, rank) - copies(centre.pile, rank) - copies(centre.gone, rank)
        for seat in range(fixed(state).match.players):
            player = state.players[index(seat)]
            unplaced -= copies(player.hand, rank)
            unplaced -= copies(player.row if is_swapping and seat == me else player.face_up, rank)
        for _ in range(unplaced):
            state.stock[index(size)] = rank
            size += 1
    centre.stock_size = size
