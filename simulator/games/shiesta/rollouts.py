"""Imagined games: a guess at the hidden cards, played to its end by the engine's own steps."""

from collections.abc import Callable

from simulator.compiler.calls import copy_record, following
from simulator.compiler.compiling import compiled
from simulator.games.shiesta.deal import draw
from simulator.games.shiesta.engine import GOES_ON, ILLEGAL, OVER, make_move, play_on
from simulator.games.shiesta.state import State
from simulator.games.shiesta.view import Lay, View, cards_held, review_zone
from simulator.kernel.bags import copies, empty, put, size_of
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at
from simulator.kernel.match import start_streams

# An imagined game that lasts this much longer for each deck is taken to go on for ever.
HORIZON = 1_000


@compiled
def rollout(
    view: View, move: Lay, policy: Callable[[View], Lay], guess: int, remember: bool = True
) -> tuple[float, float]:
    """Imagine making `move`, and everyone playing on by `policy`. Gives your shares of the win and of the loss.

    `guess` is any whole number, and fixes how the unseen cards are dealt. Without `remember`, the cards seen to enter
    other hands count as unseen. An unfinished game counts as lost.
    """
    if view._state.is_imagined or view.turn == 0:
        raise ValueError("a rollout cannot start in the swap, or inside another rollout")
    table, seat = following(view._state), index(view.seat)
    imagine(table, view, guess, remember)
    state = make_move(table, seat, view.legal, move)
    if state == GOES_ON:
        state = play_on(table, policy, min(table.rules.max_turns, view.turn + HORIZON * table.rules.decks))
    if state == ILLEGAL:
        raise ValueError("the move or the policy of a rollout was illegal")
    if state != OVER:
        return 0.0, 1.0
    return 1.0 * (table.match.winner == seat), _share_of_loss(table, seat)


@compiled
def imagine(table: State, view: View, guess: int, remember: bool) -> None:
    """Copy what the view shows onto the spare table, and deal every other card afresh."""
    real = view._state
    start_streams(table.match, bits_at(guess, 1))
    table.is_imagined = True
    table.match.winner = real.match.winner
    copy_record(table.centre, real.centre)
    for seat in range(view.players):
        player = table.players[index(seat)]
        copy_record(player, real.players[index(seat)])
        if seat != view.seat:
            if not remember:
                empty(player.seen)
            copy_record(player.hand, player.seen)
    _stock_unplaced_cards(table)
    for seat in range(view.players):
        player = table.players[index(seat)]
        for place in range(player.face_down_size):
            player.face_down[index(place)] = draw(table)
        for _ in range(view.hand_size(seat) - size_of(player.hand)):
            put(player.hand, draw(table), 1)
        review_zone(player)


@compiled
def _stock_unplaced_cards(table: State) -> None:
    size = 0
    for rank in range(2, 15):
        unplaced = 4 * table.rules.decks - copies(table.centre.pile, rank) - copies(table.centre.gone, rank)
        for seat in range(table.match.players):
            unplaced -= copies(table.players[index(seat)].hand, rank) + copies(table.players[index(seat)].face_up, rank)
        for _ in range(unplaced):
            table.stock[index(size)] = rank
            size += 1
    table.centre.stock_size = size


@compiled
def _share_of_loss(table: State, seat: int) -> float:
    mine, tied = cards_held(table.players[seat]), 0
    for other in range(table.match.players):
        theirs = cards_held(table.players[index(other)])
        if theirs > mine:
            return 0.0
        tied += theirs == mine
    return 1 / tied
