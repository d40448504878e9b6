"""An Abroasta position written by hand, for testing one decision."""

from collections.abc import Mapping, Sequence
from typing import Any

from simulator.errors import BadInput, quoted
from simulator.games.abroasta.cards import add_to_pile, clear_centre, legal_moves, sort_hand
from simulator.games.abroasta.game import GAME
from simulator.games.abroasta.ranks import ACE, KING, MOVE_NAMES, SUIT_LETTERS, Suit
from simulator.games.abroasta.rules import kind_of
from simulator.games.abroasta.state import FIRST_ACE, State
from simulator.games.abroasta.timeline import restart_clock
from simulator.games.abroasta.view import SlapView, View
from simulator.games.conditions import DECKS, PLAYERS, read_rules, settle
from simulator.games.tables import new_table
from simulator.kernel.bits import has, only, without
from simulator.kernel.chance import key_of
from simulator.kernel.match import start_streams


def position(
    hand: str,
    *,
    piles: Sequence[tuple[str, int]] = (),
    others: Sequence[str] = ("6 9 Q", "7 10 K", "5 8 J"),
    totals: Sequence[int] = (),
    must_move: bool = False,
    decks: int | None = None,
    rules: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> View:
    """The view of seat 0 in the race. Hands are text such as "AS 2 4C 10 K"; only aces and the 4 of clubs need suits.

    A pile is the suit of its starter place and its size, such as ("S", 5).
    """
    table = _empty_state(1 + len(others), totals, decks, rules, seed)
    for suit, size in piles:
        _start_pile(table, suit, size)
    for player, text in zip(table.players, (hand, *others), strict=False):
        kinds = [_kind(word) for word in text.replace(",", " ").split()]
        for kind in kinds:
            player.count[kind] += 1
        player.size = len(kinds)
        sort_hand(player, sum(map(only, set(kinds))), table.centre)
    return View(table, 0, legal_moves(table, 0), int(must_move))


def slap_position(
    looks: Sequence[float], *, totals: Sequence[int] = (), rules: Mapping[str, Any] | None = None, seed: int = 0
) -> SlapView:
    """The view of seat 0 at the slap, when the free piles look this large."""
    table = _empty_state(max(2, len(looks), len(totals)), totals, None, rules, seed)
    table.glance.looks[: len(looks)] = looks
    return SlapView(table, 0, len(looks))


def _empty_state(players: int, totals: Sequence[int], decks: int | None, rules: object, seed: int) -> State:
    decks = None if decks is None else DECKS.read("decks", decks)
    table = new_table(GAME, settle(GAME, PLAYERS.read("players", players), decks, read_rules(GAME, rules)))
    start_streams(table.match, key_of(seed))
    clear_centre(table.centre, players)
    restart_clock(table)
    table.centre.round = 1
    for seat, total in zip(table.match.seats, totals, strict=False):
        seat.score = total
    return table


def _start_pile(table: State, suit_name: str, size: int) -> None:
    centre, suit = table.centre, SUIT_LETTERS.find(suit_name.strip().upper()[:1] or "?")
    if suit < 0 or not has(centre.free_suits, suit) or size < 1:
        raise BadInput(f"There is no free place for the pile {quoted((suit_name, size))}. Places go S, D, H, C, S...")
    centre.free_places[suit] -= 1
    if not centre.free_places[suit]:
        centre.free_suits = without(centre.free_suits, suit)
    centre.laid[FIRST_ACE + suit] += 1
    for place in range(size):
        centre.laid[place % KING + 1] += 1
    centre.pile_size[centre.piles] = size - 1
    add_to_pile(centre, centre.piles, (size - 1) % KING + 1)
    centre.piles += 1


def _kind(word: str) -> int:
    name = word.upper()
    name, suit = (name[:-1], SUIT_LETTERS.index(name[-1])) if name[-1] in SUIT_LETTERS else (name, None)
    name = "10" if name == "T" else name
    if name not in MOVE_NAMES or (name == MOVE_NAMES[ACE] and suit is None):
        raise BadInput(f"{quoted(word)} is not a card. Write them as in 'AS 2 4C 10 K', with a suit for each ace.")
    return kind_of(MOVE_NAMES.index(name), Suit.SPADES if suit is None else suit)
