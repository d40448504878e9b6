"""A Shiesta position written by hand, for testing one decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator.errors import BadInput, quoted
from simulator.games.conditions import DECKS, PLAYERS, read_preset, read_rules, settle
from simulator.games.game import new_state
from simulator.games.shiesta.cards import add_to_pile, cards_held, clear_pile, cover, review_zone
from simulator.games.shiesta.deal import look_at_swap, start_swap
from simulator.games.shiesta.engine import LAY, SWAP, look_at_turn
from simulator.games.shiesta.game import GAME
from simulator.games.shiesta.ranks import NAMES, RANKS, find_rank
from simulator.games.shiesta.state import ANTICLOCKWISE, BEFORE_PLAY, CLOCKWISE, MAX_TABLE_SIZE, Player, State
from simulator.games.shiesta.view import View
from simulator.kernel.bags import copies, copy_bag, empty, put
from simulator.kernel.bits import first
from simulator.kernel.chance import key_of
from simulator.kernel.match import start_streams


@dataclass(frozen=True)
class Holding:
    """One player's cards, as text such as "4 4 10 K". `seen` are cards of the hand that everyone saw it take.

    Face-down cards are turned in the order written.
    """

    hand: str = ""
    face_up: str = ""
    face_down: str = ""
    seen: str = ""


def position(
    hand: str = "",
    *,
    pile: str = "",
    face_up: str = "",
    face_down: str = "",
    others: Sequence[Holding] = (),
    stock: str = "",
    clockwise: bool = True,
    swapping: bool = False,
    decks: int | None = None,
    rules: Mapping[str, Any] | None = None,
    preset: str | None = None,
    seed: int = 0,
) -> View:
    """The view of seat 0, whose turn it is. The pile is written from the bottom up.

    `others` follow clockwise, and default to one player with three cards. Cards not named have left the game.
    With `swapping`, it is the view that the swap gets first.
    """
    holdings = [Holding(hand, face_up, face_down), *(others or [Holding("6 9 Q")])]
    chosen = read_preset(GAME, preset, Path()) | read_rules(GAME, rules)
    players = PLAYERS.read("players", len(holdings))
    state = new_state(GAME, settle(GAME, players, None if decks is None else DECKS.read("decks", decks), chosen))
    start_streams(state.match, key_of(seed))
    _set_aside_the_rest(state, [pile, stock, *(f"{each.hand} {each.face_up} {each.face_down}" for each in holdings)])
    for player, holding in zip(state.players, holdings, strict=False):
        _give(player, holding)
    _link_seats(state)
    _set_centre(state, _cards(pile), _cards(stock))
    state.centre.direction = CLOCKWISE if clockwise else ANTICLOCKWISE
    state.centre.turn_limit = state.rules.max_turns
    if swapping:
        return _start_swapping(state)
    state.centre.turn, state.centre.last_turn, state.match.decision = 2, state.rules.max_turns, LAY
    return look_at_turn(state)


def _start_swapping(state: State) -> View:
    state.centre.last_turn, state.match.decision, state.swap.waiting = BEFORE_PLAY, SWAP, first(state.match.players)
    for player in state.players[: state.match.players]:
        copy_bag(player.row, player.face_up)
        if not state.rules.swap_seen:
            empty(player.face_up)
    start_swap(state, 0)
    return look_at_swap(state)


def _cards(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    for word in words:
        if not find_rank(word):
            raise BadInput(f"{quoted(word)} is not a card. Write ranks with spaces between them, as in '4 4 10 K'.")
    return [find_rank(word) or 0 for word in words]


def _set_aside_the_rest(state: State, zones: Sequence[str]) -> None:
    named = [rank for zone in zones for rank in _cards(zone)]
    for rank in RANKS:
        rest = copies(state.rules.deck, rank) - named.count(rank)
        if rest < 0:
            raise BadInput(f"The position has {named.count(rank)} cards of rank {NAMES[rank]}. Give more decks.")
        put(state.centre.gone, rank, rest)


def _give(player: Player, holding: Holding) -> None:
    hand, face_down, seen = _cards(holding.hand), _cards(holding.face_down), _cards(holding.seen)
    if len(face_down) > MAX_TABLE_SIZE or any(seen.count(rank) > hand.count(rank) for rank in seen):
        raise BadInput(f"A player has at most {MAX_TABLE_SIZE} cards face down, and `seen` must be part of `hand`.")
    for bag, ranks in ((player.hand, hand), (player.face_up, _cards(holding.face_up))):
        for rank in ranks:
            put(bag, rank, 1)
    for rank in seen:
        put(player.seen, rank, 1)
    player.face_down[: len(face_down)] = face_down[::-1]
    player.face_down_size = len(face_down)
    review_zone(player)


def _link_seats(state: State) -> None:
    seats = range(state.match.players)
    still_in = [seat for seat in seats if cards_held(state.players[seat])]
    if len(still_in) < 2 or still_in[0] != 0:
        raise BadInput("You and at least one other player must have cards.")
    for seat in seats:
        links = state.players[seat].neighbour
        links[CLOCKWISE] = next((other for other in still_in if other > seat), still_in[0])
        links[ANTICLOCKWISE] = next((other for other in reversed(still_in) if other < seat), still_in[-1])
    state.centre.still_in = len(still_in)
    state.match.winner = next((seat for seat in seats if seat not in still_in), state.match.winner)


def _set_centre(state: State, pile: Sequence[int], stock: Sequence[int]) -> None:
    centre = state.centre
    clear_pile(state)
    for rank in pile:
        add_to_pile(state, rank, 1)
        cover(state, rank)
    state.stock[: len(stock)] = stock
    centre.stock_size = len(stock)
