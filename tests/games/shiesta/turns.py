"""One turn of Shiesta from a position set by hand. The engine's steps run here as plain Python."""

from simulator.games.shiesta import Holding, Lay, each, position
from simulator.games.shiesta.deal import begin_play
from simulator.games.shiesta.engine import advance, look_at_turn, make_move, may_lay
from simulator.games.shiesta.narration import cards_in
from simulator.games.shiesta.ranks import find_rank, names_of
from simulator.games.shiesta.state import DECIDED
from simulator.kernel.bags import copy_bag

THREE_OTHERS = [Holding("5 6"), Holding("5 6"), Holding("5 6")]
EVERY_RANK = "2 3 4 5 6 7 8 9 10 J Q K A"
GOES_ON, ILLEGAL, OVER = "goes on", "illegal", "over"


def legal(hand, pile="", **rules):
    return " ".join(names_of(each(position(hand, pile=pile, decks=2, rules=rules).legal)))


def turn(hand, move=None, *, rules=None, others=THREE_OTHERS, **zones):
    """Seat 0 makes a move such as "9 9". Gives a view of the table afterwards, and how the turn left the game."""
    view = position(hand, others=others, rules=rules, decks=2, **zones)
    state, centre = view._state, view._state.centre
    if isinstance(move, str):
        move = Lay(find_rank(move.split()[0]), len(move.split()))
    if not view.legal:
        centre.last_turn = centre.turn + 1  # the engine plays this turn unasked, and no more
        advance(state)
    elif may_lay(view, move):
        make_move(state, move)
    else:
        return view, ILLEGAL
    return view, OVER if centre.last_turn == DECIDED else GOES_ON


def opening(holdings, stock="", seed=0, **rules):
    """The opener's view, when these are the cards after the swap."""
    first, *others = holdings
    state = position(first.hand, face_up=first.face_up, others=others, stock=stock, rules=rules, seed=seed)._state
    for player in state.players[: len(holdings)]:
        copy_bag(player.row, player.face_up)
    state.centre.turn = 0
    begin_play(state)
    advance(state)
    return look_at_turn(state)


def next_seat(view):
    return view._state.match.seat


def hand(view, seat=0):
    return " ".join(cards_in(view._state.players[seat].hand))
