"""Shiesta's endgames, for the exact search of search/endgame.py. The engine plays them, one turn at a time.

An unknown card is a card of the rank _UNKNOWN, which is never legal. So a node is either a decision, whose branches are
its moves, or the moment before a turn, whose branches are the cards that may come to light in that turn.
"""

from collections.abc import Sequence
from ctypes import sizeof

import numpy as np

from simulator.games.shiesta.cards import has_left, may_pick_up, review_zone, zone_ranks
from simulator.games.shiesta.engine import LAY, advance, look_at_turn, make_move
from simulator.games.shiesta.inference import forget_card, ruled_out_of, unseen_in_hand
from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.state import DECIDED, Centre, Player, State
from simulator.games.shiesta.view import PICK_UP, Lay, View, cheapest
from simulator.jit.compiling import compiled, compiled_with_arrays
from simulator.jit.records import address_of, copy_record, fixed, on_stack, record_at
from simulator.kernel.bags import Bag, copies, copy_bag, count_in, empty, new_bag, put, ranks_in, take, take_all
from simulator.kernel.bits import bit, each, first, has_bit, how_many, index, lowest, rarely
from simulator.kernel.match import MOVED, NOBODY, OVER, RuleFileState, winners_and_losers
from simulator.search.endgame import (
    MOST_BRANCHES,
    NEVER,
    UNSEARCHABLE,
    EndgameRules,
    Goal,
    Query,
    new_table,
    proof_search,
)

_UNKNOWN = 1
_MOST_STOCK = 4  # with more cards to draw, no proof is short enough to be found

_MOST_UNKNOWN = 127  # what a bag can count

_TURNS, _SEAT, _DECISION, _WINNER, _CENTRE = range(5)  # where each starts in a frame
_PLAYERS, _PLAYER_SIZE, _FILE_SIZE = _CENTRE + sizeof(Centre) // 8, sizeof(Player) // 8, sizeof(RuleFileState) // 8


@compiled
def _branch(rank: int, count: int) -> int:
    """Return the branch of a move, or that in which so many cards of a rank come to light."""
    return rank * 256 + count


@compiled
def _cards_of(branch: int) -> Lay:
    return Lay(branch >> 8, branch & 255)


_NOTHING_SHOWS = _branch(NO_RANK, 0)
_STAY = _branch(NO_RANK, 1)  # leads to the same node, and so stands for a move that the rules force


def _branch_of(answers: Sequence[tuple[int, ...]]) -> int:
    return _branch(*answers[0]) if answers else _STAY


@compiled
def _conceal(state: State, me: int) -> int:
    """Make the cards that a seat does not know unknown, and return their number, or change nothing if UNSEARCHABLE.

    A custom rule may read any hand, so it needs them all known. Trying the stock would turn an unknown card.
    """
    match, centre, has_hooks = state.match, state.centre, fixed(state).match.custom.files > 0
    most_stock = 0 if fixed(state).rules.stock_try else _MOST_STOCK
    if centre.stock_size > most_stock or not centre.turn:
        return UNSEARCHABLE
    unknown = centre.unknown_in_pile + centre.stock_size
    for seat in range(match.players):
        unknown += 0 if seat == me else unseen_in_hand(state.players[index(seat)])
    if unknown > (0 if has_hooks else _MOST_UNKNOWN):
        return UNSEARCHABLE
    match.rollout_seat = me
    put(centre.pile, _UNKNOWN, centre.unknown_in_pile)
    centre.unknown_in_pile = 0
    for place in range(centre.stock_size):
        state.stock[index(place)] = _UNKNOWN
    for file in range(match.custom.files):
        match.custom.of[index(file)].stream.state = 0
    for seat in range(match.players):
        player = state.players[index(seat)]
        for place in range(len(player.face_down)):
            player.face_down[index(place)] = NO_RANK
        if seat != me:
            unseen = unseen_in_hand(player)
            copy_bag(player.hand, player.seen)
            for _ in range(unseen):
                put(player.hand, _UNKNOWN, 1)
            review_zone(player)
        elif not has_hooks:
            copy_bag(player.seen, player.hand)
            empty(player.ruled_out)
        unknown += player.face_down_size
    return unknown


@compiled
def _frame_size(state: State) -> int:
    return _PLAYERS + fixed(state).match.players * _PLAYER_SIZE + fixed(state).match.custom.files * _FILE_SIZE


@compiled
def _save(state: State, frame: np.ndarray) -> None:
    match, start, players = state.match, address_of(frame), fixed(state).match.players
    frame[_TURNS], frame[_SEAT] = _turns_played(state), match.seat
    frame[_DECISION], frame[_WINNER] = match.decision, match.winner
    centre = record_at(start + 8 * _CENTRE, state.centre)
    copy_record(centre, state.centre)
    centre.last_turn = 0
    if not fixed(state).match.custom.files:  # a custom rule may read the turn
        centre.turn = 0
    if match.decision != LAY:
        centre.following = centre.legal = 0
    for seat in range(players):
        player = state.players[index(seat)]
        copy_record(record_at(start + 8 * (_PLAYERS + seat * _PLAYER_SIZE), player), player)
    for file in range(fixed(state).match.custom.files):
        own = match.custom.of[index(file)]
        copy_record(record_at(start + 8 * (_PLAYERS + players * _PLAYER_SIZE + file * _FILE_SIZE), own), own)


@compiled
def _restore(state: State, frame: np.ndarray) -> None:
    match, start, players = state.match, address_of(frame), fixed(state).match.players
    match.seat, match.decision, match.winner = frame[_SEAT], frame[_DECISION], frame[_WINNER]
    copy_record(state.centre, record_at(start + 8 * _CENTRE, state.centre))
    state.centre.turn = frame[_TURNS] + (match.decision == LAY)
    for seat in range(players):
        player = state.players[index(seat)]
        copy_record(player, record_at(start + 8 * (_PLAYERS + seat * _PLAYER_SIZE), player))
    for file in range(fixed(state).match.custom.files):
        own = match.custom.of[index(file)]
        copy_record(own, record_at(start + 8 * (_PLAYERS + players * _PLAYER_SIZE + file * _FILE_SIZE), own))


@compiled
def _turns_played(state: State) -> int:
    return state.centre.turn - (state.match.decision == LAY)


@compiled
def _last_turn(state: State) -> int:
    return state.centre.turn_limit


@compiled
def _fewest_turns(state: State, goal: Goal) -> int:
    match, seeks_win = state.match, goal.prover == goal.seat
    for file in range(fixed(state).match.custom.files):
        if match.custom.of[index(file)].stream.state:  # a custom rule has drawn a number, which might have been another
            return NEVER
    if not goal.by_loss and match.winner != NOBODY:
        return 0 if (match.winner == goal.seat) == seeks_win else NEVER
    if match.decision == OVER:
        losers = winners_and_losers(match, match.length)[1]
        return 0 if (not has_bit(losers, goal.seat) if seeks_win else losers == bit(goal.seat)) else NEVER
    if has_left(state, goal.seat):
        return 0 if seeks_win else NEVER
    must_go_out = (seeks_win and not goal.by_loss) or state.centre.still_in == 2
    return _turns_to_go_out(state, goal.prover) if must_go_out else 1


@compiled
def _turns_to_go_out(state: State, seat: int) -> int:
    """Return a lower bound on the turns that a seat needs: one for each rank in a zone, and each face-down card."""
    if rarely(fixed(state).match.custom.files):
        return 1
    player = state.players[index(seat)]
    turns = (
        how_many(ranks_in(player.hand) & ~bit(_UNKNOWN)) + how_many(ranks_in(player.face_up)) + player.face_down_size
    )
    return max(1, turns - fixed(state).rules.hand_with_face_up)


@compiled
def _is_choice(state: State, prover: int) -> bool:
    return state.match.decision == LAY and state.match.seat == prover


@compiled
def _list_branches(state: State, prover: int, branches: np.ndarray) -> int:
    if state.match.decision == LAY:
        view, rank = look_at_turn(state), _rank_in_light(state)
        return _list_lays_of(view, rank, branches) if rank else _list_moves(view, branches)
    return _list_cards_to_show(state, prover, branches)


@compiled
def _list_cards_to_show(state: State, prover: int, branches: np.ndarray) -> int:
    """List what may come to light in the next turn: a blind card, one in the prover's hand, or cards to be laid."""
    player, pool, listed = state.players[index(state.match.seat)], new_bag(), 0
    unknown, allowed = copies(player.hand, _UNKNOWN), state.centre.allowed
    if zone_ranks(player) and not unknown:
        return _append(branches, 0, _NOTHING_SHOWS)
    _find_unplaced(state, pool)
    shows_any = not unknown or state.match.seat == prover
    for rank in each(ranks_in(pool) if shows_any else ranks_in(pool) & allowed):
        most = unknown - copies(ruled_out_of(player), rank) if unknown else 1
        for count in range(min(most, 1 if shows_any else copies(pool, rank)), 0, -1):
            listed = _append(branches, listed, _branch(rank, count))
    if not shows_any and (zone_ranks(player) & allowed or may_pick_up(state) or count_in(pool, ~allowed) >= unknown):
        listed = _append(branches, listed, _NOTHING_SHOWS)
    return listed


@compiled
def _rank_in_light(state: State) -> int:
    """Return the rank of the cards that have come to light so that the seat to move may lay them, or NO_RANK."""
    player, unseen = state.players[index(state.match.seat)], new_bag()
    copy_bag(unseen, player.hand)
    take_all(unseen, player.seen)
    ranks = ranks_in(unseen) & ~bit(_UNKNOWN)
    return lowest(ranks) if ranks and not fixed(state).match.custom.files else NO_RANK


@compiled
def _list_lays_of(view: View, rank: int, branches: np.ndarray) -> int:
    """List the lays of all a hand's cards of a rank. Any other move is found under a branch that shows fewer."""
    listed = 0
    if has_bit(view.legal, rank):
        for count in range(copies(view._state.players[index(view.seat)].hand, rank), view.copies(rank) + 1):
            listed = _append(branches, listed, _branch(rank, count))
    return listed


@compiled
def _list_moves(view: View, branches: np.ndarray) -> int:
    """List the moves, the likeliest to be good first."""
    ranks, listed = view.legal, 0
    while ranks:
        rank = cheapest(view, ranks)
        ranks &= ~bit(rank)
        for count in range(view.copies(rank), 0, -1):
            listed = _append(branches, listed, _branch(rank, count))
    return _append(branches, listed, _branch(PICK_UP.rank, PICK_UP.count)) if view.may_pick_up else listed


@compiled
def _append(branches: np.ndarray, listed: int, branch: int) -> int:
    branches[index(listed)] = branch
    return listed + 1


@compiled
def _find_unplaced(state: State, pool: Bag) -> None:
    """Fill `pool` with the cards that an unknown card could be."""
    copy_bag(pool, fixed(state).rules.deck)
    take_all(pool, state.centre.pile)
    take_all(pool, state.centre.gone)
    for seat in range(fixed(state).match.players):
        take_all(pool, state.players[index(seat)].hand)
        take_all(pool, state.players[index(seat)].face_up)


@compiled
def _follow(state: State, prover: int, branch: int) -> None:
    match, centre, cards = state.match, state.centre, _cards_of(branch)
    if branch == _STAY:
        return
    if match.decision == LAY:
        still_in = centre.still_in
        make_move(state, cards)
        match.decision = MOVED
        _forget_unknown_as_seen(state)
        if centre.last_turn != DECIDED and (centre.still_in < still_in or _may_show_cards(state)):
            return
    elif branch != _NOTHING_SHOWS:
        _bring_to_light(state, prover, cards)
        if match.seat == prover and copies(state.players[index(prover)].hand, _UNKNOWN):
            return
    _play_on(state)


@compiled
def _may_show_cards(state: State) -> bool:
    """Return whether an unknown card may come to light in the next turn."""
    ranks = zone_ranks(state.players[index(state.match.seat)])
    return not ranks or has_bit(ranks, _UNKNOWN)


@compiled
def _bring_to_light(state: State, prover: int, cards: Lay) -> None:
    """Give a rank to unknown cards of the seat that is next. Only the prover's count as seen before they are laid."""
    player = state.players[index(state.match.seat)]
    if not zone_ranks(player):
        player.face_down[index(player.face_down_size - 1)] = cards.rank
        return
    take(player.hand, _UNKNOWN, cards.count)
    put(player.hand, cards.rank, cards.count)
    review_zone(player)
    if state.match.seat == prover:
        forget_card(player, copies(player.ruled_out, cards.rank))
        put(player.seen, cards.rank, 1)


@compiled
def _play_on(state: State) -> None:
    """Let the engine score a decided game, or else begin one turn, which it finishes if that takes no decision."""
    match, centre, player = state.match, state.centre, state.players[index(state.match.seat)]
    if centre.last_turn != DECIDED:
        centre.last_turn = centre.turn + 1
    match.decision = advance(state)
    if match.decision == OVER and centre.last_turn != DECIDED:
        match.decision, match.losers = MOVED, 0
        player.face_down[index(player.face_down_size)] = NO_RANK
        _forget_unknown_as_seen(state)
        if fixed(state).rules.voluntary_pickup:  # this branch also stands for a pick-up by choice, which shows nothing
            empty(player.ruled_out)


@compiled
def _forget_unknown_as_seen(state: State) -> None:
    """Let the unknown cards of a pile that was taken count as unseen."""
    for seat in range(fixed(state).match.players):
        state.players[index(seat)].seen.count[_UNKNOWN] = 0


RULES = EndgameRules(
    _conceal,
    _frame_size,
    _save,
    _restore,
    _turns_played,
    _last_turn,
    _fewest_turns,
    _is_choice,
    _list_branches,
    _follow,
    _branch_of,
)
_prove = proof_search(RULES)


@on_stack(State)
def _unset_state() -> State:  # the view's scratch state may hold a world that is still in use
    return State()


@compiled_with_arrays
def proved_moves(view: View, by_loss: bool, nodes: int) -> np.ndarray:
    """Return a row of rank, count and turns for each lay and for PICK_UP, where legal, from what the view shows.

    The turns are positive for a win by force in so many, negative for such a loss, and 0 where nothing was proved.
    The search ends at the quickest win, or after so many `nodes`. With `by_loss`, a win is not losing.
    """
    state, me, branches = _unset_state(), index(view.seat), np.empty(MOST_BRANCHES, np.int64)
    copy_record(state, view._state)
    state.match.decision = LAY
    branches = branches[: _list_moves(view, branches)]
    moves = np.zeros((len(branches), 3), np.int64)
    for place in range(len(branches)):
        cards = _cards_of(int(branches[place]))
        moves[place, 0], moves[place, 1] = cards.rank, cards.count
    if _conceal(state, me) != UNSEARCHABLE:
        proofs = _prove(state, new_table(nodes), branches, Query(me, first(view.players), by_loss, nodes, me))
        for place in range(len(branches)):
            prover, turns = proofs[place, 0], proofs[place, 1]
            moves[place, 2] = 0 if prover == NOBODY else turns if prover == me else -turns
    return moves
