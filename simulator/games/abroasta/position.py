"""An Abroasta position written by hand, for testing one decision."""

from collections.abc import Mapping, Sequence

from simulator.errors import BadInput, quoted
from simulator.games.abroasta.cards import add_to_pile, clear_centre, review_piles, sort_hand
from simulator.games.abroasta.engine import look_at_race, look_at_slap
from simulator.games.abroasta.game import GAME
from simulator.games.abroasta.narration import CARD_NAMES
from simulator.games.abroasta.ranks import ACE, KING, MOVE_NAMES, SUIT_LETTERS, Suit
from simulator.games.abroasta.rules import card_type_of
from simulator.games.abroasta.state import CARD_TYPES, FIRST_ACE, MAY_BUILD, REACH, SLAP, State
from simulator.games.abroasta.timeline import restart_clock
from simulator.games.abroasta.view import SlapView, View
from simulator.games.game import new_state
from simulator.games.table_config import read_config
from simulator.kernel.bits import first, has, only, without
from simulator.kernel.chance import key_of
from simulator.kernel.hooks import has_hook
from simulator.kernel.match import NOBODY, start_streams


def position(
    hand: str,
    *,
    piles: Sequence[tuple[str, int]] = (),
    others: Sequence[str] = ("6 9 Q", "7 10 K", "5 8 J"),
    totals: Sequence[int] = (),
    must_move: bool = False,
    decks: int | None = None,
    rules: Mapping[str, object] | None = None,
    seed: int = 0,
) -> View:
    """Return the view of seat 0 in the race.

    Args:
        hand: Your hand, as text such as "AS 2 4C 10 K". Only aces and the 4 of clubs need suits.
        piles: The suit of each pile's starter place, and the pile's size, such as ("S", 5).
        others: The other seats' hands.
        totals: The seats' scores before this round. They default to 0.
        must_move: Whether waiting is forbidden.
        decks: The number of decks. The default is one for every four players.
        rules: The rules that differ from their defaults, by name.
        seed: The seed of the view's random numbers.
    """
    state = _empty_state(1 + len(others), totals, decks, rules, seed)
    for suit, size in piles:
        _start_pile(state, suit, size)
    for player, text in zip(state.players, (hand, *others), strict=False):
        cards = [_read_card(word) for word in text.replace(",", " ").split()]
        for card in cards:
            player.count[card] += 1
        player.size = len(cards)
        sort_hand(player, sum(map(only, set(cards))), state.centre)
    _check_copies(state)
    if has_hook(state, MAY_BUILD):
        review_piles(state)
    state.match.decision = state.progress.phase = REACH
    state.progress.to_ask, state.progress.must_move = only(0), bool(must_move)
    return look_at_race(state)


def slap_position(
    looks: Sequence[float], *, totals: Sequence[int] = (), rules: Mapping[str, object] | None = None, seed: int = 0
) -> SlapView:
    """Return the view of seat 0 at the slap.

    Args:
        looks: How large each free pile looks.
        totals: The seats' scores before this round. They default to 0.
        rules: The rules that differ from their defaults, by name.
        seed: The seed of the view's random numbers.
    """
    state = _empty_state(max(2, len(looks), len(totals)), totals, None, rules, seed)
    state.perceived.looks[: len(looks)] = looks
    state.perceived.piles = state.centre.piles = len(looks)
    state.perceived.pile[: len(looks)] = range(len(looks))
    progress, state.match.decision = state.progress, SLAP
    progress.phase, progress.finisher = SLAP, NOBODY
    progress.to_ask = progress.free_piles = first(len(looks))
    return look_at_slap(state)


def _empty_state(players: int, totals: Sequence[int], decks: int | None, rules: object, seed: int) -> State:
    state = new_state(GAME, read_config(GAME, players, decks, rules, None))
    start_streams(state.match, key_of(seed))
    clear_centre(state.centre, players)
    restart_clock(state)
    state.centre.round = 1
    for seat, total in zip(state.match.seats, totals, strict=False):
        seat.score = total
    return state


def _start_pile(state: State, suit_name: str, size: int) -> None:
    centre, suit = state.centre, SUIT_LETTERS.find(suit_name.strip().upper()[:1] or "?")
    if suit < 0 or not has(centre.free_suits, suit) or size < 1:
        raise BadInput(f"There is no free place for the pile {quoted((suit_name, size))}. Places go S, D, H, C, S...")
    centre.free_places[suit] -= 1
    if not centre.free_places[suit]:
        centre.free_suits = without(centre.free_suits, suit)
    centre.laid[FIRST_ACE + suit] += 1
    for place in range(size):
        centre.laid[place % KING + 1] += 1
    centre.pile_size[centre.piles] = size - 1
    top = state.by_hooks.pile_top[centre.piles] = (size - 1) % KING + 1
    add_to_pile(centre, centre.piles, top)
    centre.piles += 1


def _check_copies(state: State) -> None:
    players, decks = state.players[: state.match.players], state.rules.decks
    for card in range(ACE, CARD_TYPES):
        named = state.centre.laid[card] * (card <= KING) + sum(player.count[card] for player in players)
        most = 4 * decks if card <= KING else decks
        if named > most:
            raise BadInput(
                f"The position has {named} of the card {CARD_NAMES.get(card, 'A')}, the piles included, and there "
                f"{'is' if most == 1 else 'are'} only {most}. Give more decks."
            )


def _read_card(word: str) -> int:
    name = word.upper()
    name, suit = (name[:-1], SUIT_LETTERS.index(name[-1])) if name[-1] in SUIT_LETTERS else (name, None)
    name = "10" if name == "T" else name
    if name not in MOVE_NAMES or (name == MOVE_NAMES[ACE] and suit is None):
        raise BadInput(f"{quoted(word)} is not a card. Write them as in 'AS 2 4C 10 K', with a suit for each ace.")
    return card_type_of(MOVE_NAMES.index(name), Suit.SPADES if suit is None else suit)
