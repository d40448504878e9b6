"""A Shiesta position written by hand, for testing one decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator.errors import BadInput, quoted
from simulator.games.conditions import DECKS, PLAYERS, read_preset, read_rules, settle
from simulator.games.shiesta.deal import clear_pile
from simulator.games.shiesta.engine import add_to_pile, legal_ranks
from simulator.games.shiesta.game import GAME
from simulator.games.shiesta.ranks import NAMES, RANKS, find_rank
from simulator.games.shiesta.state import ANTICLOCKWISE, CLOCKWISE, MAX_TABLE_SIZE, Player, State
from simulator.games.shiesta.view import View, cards_held, review_zone
from simulator.games.tables import new_table
from simulator.kernel.bags import put, put_all, ranks_in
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
    table = new_table(GAME, settle(GAME, players, None if decks is None else DECKS.read("decks", decks), chosen))
    start_streams(table.match, key_of(seed))
    _set_aside_the_rest(table, [pile, stock, *(f"{each.hand} {each.face_up} {each.face_down}" for each in holdings)])
    for player, holding in zip(table.players, holdings, strict=False):
        _give(player, holding)
    _link_seats(table)
    _set_centre(table, _cards(pile), _cards(stock))
    table.centre.direction = CLOCKWISE if clockwise else ANTICLOCKWISE
    table.centre.turn = 0 if swapping else 2
    me = table.players[0]
    if swapping:
        put_all(me.hand, me.face_up)
        review_zone(me)
    return View(table, 0, ranks_in(me.hand) if swapping else legal_ranks(table, me))


def _cards(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    for word in words:
        if not find_rank(word):
            raise BadInput(f"{quoted(word)} is not a card. Write ranks with spaces between them, as in '4 4 10 K'.")
    return [find_rank(word) or 0 for word in words]


def _set_aside_the_rest(table: State, zones: Sequence[str]) -> None:
    named = [rank for zone in zones for rank in _cards(zone)]
    for rank in RANKS:
        rest = 4 * table.rules.decks - named.count(rank)
        if rest < 0:
            raise BadInput(f"The position has {named.count(rank)} cards of rank {NAMES[rank]}. Give more decks.")
        put(table.centre.gone, rank, rest)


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


def _link_seats(table: State) -> None:
    seats = range(table.match.players)
    still_in = [seat for seat in seats if cards_held(table.players[seat])]
    if len(still_in) < 2 or still_in[0] != 0:
        raise BadInput("You and at least one other player must have cards.")
    for seat in seats:
        links = table.players[seat].neighbour
        links[CLOCKWISE] = next((other for other in still_in if other > seat), still_in[0])
        links[ANTICLOCKWISE] = next((other for other in reversed(still_in) if other < seat), still_in[-1])
    table.centre.still_in = len(still_in)
    table.match.winner = next((seat for seat in seats if seat not in still_in), table.match.winner)


def _set_centre(table: State, pile: Sequence[int], stock: Sequence[int]) -> None:
    centre = table.centre
    clear_pile(centre)
    for rank in pile:
        add_to_pile(table, rank, 1)
        centre.top = centre.top if rank == table.rules.glass else rank
    centre.allowed = table.rules.legal_on[centre.top]
    table.stock[: len(stock)] = stock
    centre.stock_size = len(stock)
