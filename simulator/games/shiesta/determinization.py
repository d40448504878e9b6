"""Determinization: dealing afresh all that one seat cannot know."""

from simulator.games.shiesta.cards import draw, review_legal, review_zone
from simulator.games.shiesta.deal import give_opening, start_swap
from simulator.games.shiesta.engine import LAY
from simulator.games.shiesta.inference import ranks_ruled_out, ruled_out_of, unseen_in_hand
from simulator.games.shiesta.state import BEFORE_PLAY, State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bags import SLOTS, copies, copy_bag, count_in, new_bag, put, size_of, take
from simulator.kernel.bits import bit, first, has_bit, index, rarely, within
from simulator.kernel.chance import draw_below
from simulator.kernel.match import NOBODY

# After so many dead ends, inference is given up: a world that was drawn without it may contradict what it shows.
_MOST_ATTEMPTS = 1_000


@compiled
def determinize(state: State, me: int) -> None:
    """Redraw the cards that seat `me` cannot know. The same seat is still to decide afterwards.

    In the swap, all the other seats choose their rows again.
    """
    _determinize(state, me, False)


@compiled
def determinize_inferring(state: State, me: int) -> None:
    """Determinize with only such cards as agree with what each seat has shown that it lacks."""
    _determinize(state, me, True)


@compiled
def _determinize(state: State, me: int, infer: bool) -> None:
    match, swap, decider = state.match, state.swap, index(state.match.seat)
    is_swapping = state.centre.last_turn == BEFORE_PLAY
    if is_swapping:
        if decider != me:
            copy_bag(state.players[decider].hand, swap.dealt_hand)
            copy_bag(state.players[decider].row, swap.dealt_row)
        swap.waiting |= first(match.players) & ~bit(me)
        swap.changed &= bit(me)
    attempts = 0
    while True:
        attempts += 1
        if not _redeal(state, me, is_swapping, infer and attempts <= _MOST_ATTEMPTS):
            continue
        if decider == me or match.decision != LAY:
            break
        if state.centre.turn == 1:
            give_opening(state, decider)
        if review_legal(state, decider):  # a seat without a legal card would not be asked
            break
    if is_swapping and decider != me:
        start_swap(state, decider)


@compiled
def _redeal(state: State, me: int, is_swapping: bool, infer: bool) -> bool:
    """Deal every hidden place its number of cards, from those that seat `me` cannot locate.

    Return False if, under `infer`, a hand was left only cards that it lacks. Another attempt may then succeed.
    """
    players, stock_size = fixed(state).match.players, state.centre.stock_size
    for seat in range(players):
        player = state.players[index(seat)]
        player.unknown_in_hand = 0 if seat == me else unseen_in_hand(player)
        if seat != me:
            copy_bag(player.hand, player.seen)
    _stock_unplaced_cards(state, me, is_swapping)
    agrees = not infer or _deal_inferred_cards(state)
    if rarely(state.centre.unknown_in_pile) and agrees:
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
    return agrees


@compiled
def _deal_inferred_cards(state: State) -> bool:
    """Deal the hands' cards of which some rank is ruled out, and return whether that met no dead end.

    The card with the fewest candidates goes first, so that a dead end is rare.
    """
    stock = new_bag()
    for place in range(state.centre.stock_size):
        put(stock, within(state.stock[place], SLOTS), 1)
    while True:
        taker, ranks = NOBODY, 0
        for seat in range(fixed(state).match.players):
            player = state.players[index(seat)]
            excluded = ranks_ruled_out(ruled_out_of(player), unseen_in_hand(player)) if player.unknown_in_hand else 0
            if excluded and (taker == NOBODY or count_in(stock, ~excluded) < count_in(stock, ranks)):
                taker, ranks = seat, ~excluded
        if taker == NOBODY or not count_in(stock, ranks):
            return taker == NOBODY and count_in(stock, ~never_in_pile(state)) >= state.centre.unknown_in_pile
        rank = _draw_one_of(state, ranks, count_in(stock, ranks))
        take(stock, rank, 1)
        put(state.players[index(taker)].hand, rank, 1)
        state.players[index(taker)].unknown_in_hand -= 1


@compiled
def _draw_one_of(state: State, ranks: int, candidates: int) -> int:
    """Remove from the stock a random one of its so many cards of these ranks, and return its rank."""
    place, to_pass = -1, draw_below(state.match.cards, candidates)
    while to_pass >= 0:
        place += 1
        to_pass -= has_bit(ranks, state.stock[index(place)])
    rank = within(state.stock[index(place)], SLOTS)
    state.centre.stock_size -= 1
    state.stock[index(place)] = state.stock[index(state.centre.stock_size)]
    return rank


@compiled
def never_in_pile(state: State) -> int:
    """Return the set of ranks that never stay in a pile."""
    return fixed(state).rules.burn_ranks | fixed(state).rules.attack_ranks


@compiled
def _fill_pile(state: State) -> None:
    """Draw the pile's unknown cards, and put back those that cannot lie there."""
    centre = state.centre
    while centre.unknown_in_pile:
        rank = draw(state)
        if has_bit(never_in_pile(state), rank):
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
