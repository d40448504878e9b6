"""Shiesta, a shedding game: lay on the pile or pick it up, and be the first with no cards.

Cards come from the hand, then from the face-up row, then blind from the face-down row. docs/reference/shiesta.md
has the rules in full.
"""

from simulator.games.shiesta.cards import (
    add_to_pile,
    cards_held,
    cheapest_of,
    clear_pile,
    copies_to_lay,
    cover,
    draw,
    is_on_row,
    is_out,
    legal_ranks,
    release,
    review_legal,
    review_zone,
    seats_skipped,
    stands_blind,
    take_pile,
    zone_of,
    zone_ranks,
)
from simulator.games.shiesta.deal import begin_play, start_swap
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.inference import is_inferring, note_forced_pick_up, note_lay
from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.state import (
    AFTER_LAY,
    AFTER_PICK_UP,
    ANTICLOCKWISE,
    BEFORE_PLAY,
    CLOCKWISE,
    DECIDED,
    State,
)
from simulator.games.shiesta.view import PICK_UP, TRY_STOCK, Lay, View
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bags import SLOTS, copies, put, put_all, ranks_in, size_of, take
from simulator.kernel.bits import bit, has_bit, index, is_within, lowest, rarely, within
from simulator.kernel.hooks import call_hook, has_hook
from simulator.kernel.match import NOBODY, UNFINISHED, decide, finish, tell

LAY, SWAP = 0, 1  # the decisions


@compiled
def advance(state: State) -> int:
    """Play on until a seat has a decision to make, and return that decision, or OVER."""
    match, centre = state.match, state.centre
    while True:
        if rarely(centre.turn >= centre.last_turn):
            if centre.last_turn != BEFORE_PLAY:
                return end(state)
            if state.swap.waiting:
                if not state.swap.places_left:
                    start_swap(state, lowest(state.swap.waiting))
                return decide(match, match.seat, SWAP)
            begin_play(state)
        centre.turn += 1
        seat = index(match.seat)
        player = state.players[index(seat)]
        centre.following = after(state, seat)
        is_blind = not zone_ranks(player)
        if not is_blind and review_legal(state, seat):
            return decide(match, seat, LAY)
        if is_blind or (fixed(state).rules.stock_try and centre.stock_size):
            turn_blind(state, seat, not is_blind)
        else:
            if is_inferring(state):
                note_forced_pick_up(state, seat)
            pick_up(state, seat, EventKind.PICKED_UP)


@compiled
def look_at_turn(state: State) -> View:
    """Return the view of the seat whose turn it is."""
    seat = index(state.match.seat)
    return View(state, seat, legal_ranks(state, state.players[index(seat)]))


@compiled
def may_lay(view: View, move: Lay) -> bool:
    """Return whether a move, which may hold any numbers at all, is legal."""
    state, rank = view._state, move.rank
    if rarely(rank < 0):
        return (move == PICK_UP and view.may_pick_up) or (move == TRY_STOCK and view.may_try_stock)
    if rarely(rank >= SLOTS):
        return False
    held = copies_to_lay(state, state.players[index(view.seat)], rank)
    return is_within(move.count - 1, held * has_bit(view.legal, rank))


@compiled
def make_move(state: State, move: Lay) -> None:
    """Make a legal move for the seat whose turn it is."""
    seat = index(state.match.seat)
    if rarely(move == PICK_UP):
        pick_up(state, seat, EventKind.CHOSE_TO_PICK_UP)
    elif rarely(move == TRY_STOCK):
        turn_blind(state, seat, True)
    else:
        lay(state, seat, within(move.rank, SLOTS), index(move.count))


@compiled
def lay(state: State, seat: int, rank: int, count: int) -> None:
    """Move cards from a seat's hand or face-up row to the pile, and finish the turn."""
    player = state.players[index(seat)]
    from_row = max(0, count - copies(zone_of(player), rank)) if rarely(fixed(state).rules.hand_with_face_up) else 0
    in_hand = max(0, size_of(player.hand) - count)  # counted first, so that drawing need not wait for the lay
    if is_inferring(state):
        note_lay(state, seat, rank, count - from_row)
    release(state, player, rank, count - from_row)
    if from_row:
        release(state, player, rank, from_row)
    add_to_pile(state, rank, count)
    tell(state.match, EventKind.LAID, seat, rank, count)
    finish_lay(state, seat, rank, count, in_hand)


@compiled
def turn_blind(state: State, seat: int, from_stock: bool) -> None:
    """Turn a face-down card, or the top of the stock. If it is not legal, it joins the hand with the pile."""
    player = state.players[index(seat)]
    if from_stock:
        rank, stands, fails = draw(state), EventKind.LAID_FROM_STOCK, EventKind.FAILED_FROM_STOCK
    else:
        rank = within(player.face_down[index(player.face_down_size - 1)], SLOTS)
        stands, fails = EventKind.LAID_BLIND, EventKind.FAILED_BLIND
    is_legal = stands_blind(state, seat, rank)
    player.face_down_size -= not from_stock
    add_to_pile(state, rank, 1)
    if is_legal:
        tell(state.match, stands, seat, rank, 1)
        finish_lay(state, seat, rank, 1, size_of(player.hand))
    else:
        size = size_of(state.centre.pile)
        tell(state.match, fails, seat, rank, size)
        take_pile(state, player)
        state.match.seat = state.centre.following
        let_rules_act(state, AFTER_PICK_UP, seat, NO_RANK, size)


@compiled
def pick_up(state: State, seat: int, how: EventKind) -> None:
    """Give a seat the pile, and pass the turn on. `how` is the event to report."""
    player, size = state.players[index(seat)], size_of(state.centre.pile)
    adds_from_row = fixed(state).rules.face_up_pickup and is_on_row(player)
    tell(state.match, how, seat, NO_RANK, size)
    take_pile(state, player)
    if rarely(adds_from_row):
        rank = cheapest_of(state, ranks_in(player.face_up))
        take(player.face_up, rank, 1)
        put(player.hand, rank, 1)
        put(player.seen, rank, 1)
        review_zone(player)
        tell(state.match, EventKind.TOOK_FACE_UP, seat, rank, 1)
    state.match.seat = state.centre.following
    let_rules_act(state, AFTER_PICK_UP, seat, NO_RANK, size)


@compiled
def finish_lay(state: State, seat: int, rank: int, count: int, in_hand: int) -> None:
    """Finish a turn after a lay: the player draws and may go out, and then the cards have their effect."""
    rules, centre, player = fixed(state).rules, state.centre, state.players[index(seat)]
    if centre.stock_size:
        draw_cards(state, seat, rules.hand_size - in_hand)
    if rarely(is_out(player)):
        go_out(state, seat)
        if not rules.play_out or centre.still_in == 1:
            centre.last_turn = DECIDED
            return
    if rarely(rules.four_burns and makes_four(state, rank)):
        state.match.seat = burn(state, seat, rank)
    else:
        state.match.seat = take_effect(state, seat, rank, count)
    if rarely(fixed(state).match.custom.hooks):
        if has_bit(rules.attack_ranks, rank):
            let_rules_act(state, AFTER_PICK_UP, centre.following, NO_RANK, centre.attack_size)
        if not has_hook(state, AFTER_PICK_UP) or centre.last_turn != DECIDED:
            let_rules_act(state, AFTER_LAY, seat, rank, count)


@compiled
def let_rules_act(state: State, hook: int, seat: int, rank: int, cards: int) -> None:
    """Call a hook that acts, if the table has it."""
    if has_hook(state, hook):
        state.centre.cards_moved = False
        call_hook(state, hook, seat, rank, cards, 0)


@compiled
def draw_cards(state: State, seat: int, count: int) -> None:
    """Let a seat draw so many cards, as far as the stock lasts."""
    player = state.players[index(seat)]
    while count > 0 and state.centre.stock_size:  # LLVM would unroll a counted loop, which adds branches
        drawn, count = draw(state), count - 1
        put(player.hand, drawn, 1)
        tell(state.match, EventKind.DREW, seat, drawn, 1)
    review_zone(player)


@compiled
def makes_four(state: State, rank: int) -> bool:
    """Return whether the lay just made put four of a rank on top of the pile."""
    rules, centre = fixed(state).rules, state.centre
    passes_glass = rules.four_through_glass and not has_bit(rules.glass_ranks, rank)
    return (centre.run_of_top if passes_glass else centre.run) >= 4 and not has_bit(rules.attack_ranks, rank)


@compiled
def take_effect(state: State, seat: int, rank: int, count: int) -> int:
    """Apply a lay's reversal, its role and its `again` mark, in that order. Return the seat that plays next.

    Asking first whether the rank has any effect at all would cost a second mispredicted branch.
    """
    rules, match, centre = fixed(state).rules, state.match, state.centre
    if rarely(has_bit(rules.reversing, rank)):
        centre.direction ^= 1
        centre.following = after(state, seat)
        tell(match, EventKind.REVERSED, seat, rank, 0)
    if rarely(has_bit(rules.attack_ranks, rank)):
        following = attack(state, centre.following, rank, count)
    elif rarely(has_bit(rules.burn_ranks, rank)):
        following = burn(state, seat, rank)
    else:
        cover(state, rank)
        following = centre.following
        if has_bit(rules.skip_ranks, rank):
            for _ in range(seats_skipped(rules, count)):
                tell(match, EventKind.SKIPPED, following, rank, 0)
                following = after(state, following)
    if has_bit(rules.again_ranks, rank) and not is_out(state.players[index(seat)]):
        tell(match, EventKind.GOES_AGAIN, seat, rank, 0)
        return seat
    return following


@compiled
def attack(state: State, victim: int, rank: int, count: int) -> int:
    """Remove the attack cards from the game, and give the victim the pile. Return the seat that leads."""
    take(state.centre.pile, rank, count)
    put(state.centre.gone, rank, count)
    tell(state.match, EventKind.ATTACKED, victim, rank, size_of(state.centre.pile))
    if has_hook(state, AFTER_PICK_UP):
        state.centre.attack_size = size_of(state.centre.pile)
    take_pile(state, state.players[index(victim)])
    return after(state, victim) if fixed(state).rules.attack_skips else victim


@compiled
def burn(state: State, seat: int, rank: int) -> int:
    """Remove the pile from the game, and return the seat that leads."""
    tell(state.match, EventKind.BURNED, seat, rank, size_of(state.centre.pile))
    put_all(state.centre.gone, state.centre.pile)
    clear_pile(state)
    leads = fixed(state).rules.burn_again and not is_out(state.players[index(seat)])
    return seat if leads else state.centre.following


@compiled
def go_out(state: State, seat: int) -> None:
    """Take a seat without cards out of the turn order. The first one out wins."""
    match = state.match
    if match.winner == NOBODY:
        match.winner = seat
    state.centre.still_in -= 1
    match.seats[index(seat)].place = fixed(match).players - state.centre.still_in
    left, right = state.players[index(seat)].neighbour[CLOCKWISE], state.players[index(seat)].neighbour[ANTICLOCKWISE]
    state.players[index(left)].neighbour[ANTICLOCKWISE] = right
    state.players[index(right)].neighbour[CLOCKWISE] = left
    tell(match, EventKind.WENT_OUT, seat, NO_RANK, 0)


@compiled
def end(state: State) -> int:
    """Score the game and finish it. If a played-out game runs out of turns, those still in share the loss."""
    match, is_decided = state.match, state.centre.last_turn == DECIDED
    for seat in range(fixed(match).players):
        held = match.seats[index(seat)].score = cards_held(state.players[index(seat)])
        if fixed(state).rules.play_out and not is_decided and held:
            match.losers |= bit(seat)
    return finish(match, state.centre.turn if is_decided else UNFINISHED)


@compiled
def after(state: State, seat: int) -> int:
    """Return the next seat that is still in, in the direction of play."""
    return index(state.players[index(seat)].neighbour[index(state.centre.direction)])


@compiled
def onlook(state: State, seat: int) -> View:
    """Return the view of a seat that is not deciding."""
    return View(state, seat, 0)
