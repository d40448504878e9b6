"""Shiesta's moves as a player names them. In the swap, a move is a whole face-up row."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from simulator.errors import BadInput
from simulator.games.coaching import MOST_MOVES, Move, Words
from simulator.games.shiesta.cards import usual_ranks
from simulator.games.shiesta.engine import SWAP, look_at_turn
from simulator.games.shiesta.narration import UNKNOWN, ranks_of, read_cards, write_cards
from simulator.games.shiesta.ranks import NAMES
from simulator.games.shiesta.state import State
from simulator.games.shiesta.view import KEEP, PICK_UP, TRY_STOCK, View
from simulator.inputs.text import counted
from simulator.kernel.bags import copies
from simulator.kernel.bits import each, has

PICKING_UP = Move("pick up", ((PICK_UP.rank, PICK_UP.count),))
TRYING_STOCK = Move("try stock", ((TRY_STOCK.rank, TRY_STOCK.count),))
PLAYING_BLIND = Move("play blind", ())


def lay_move(rank: int, count: int) -> Move:
    """Return the move that lays so many cards of a rank."""
    return Move(write_cards([rank] * count), ((rank, count),))


def swap_move(row: Sequence[int]) -> Move:
    """Return the move that puts these ranks face up."""
    return Move(write_cards(sorted(row)), tuple((rank,) for rank in row))


def move_of(state: State, answers: Sequence[Words]) -> Move:
    """Return the move that a strategy's answers make in this state."""
    if state.match.decision == SWAP:
        return swap_move(ranks_of(state.swap.dealt_row) if (KEEP,) in answers else [rank for (rank,) in answers])
    named = [move for move in (PICKING_UP, TRYING_STOCK) if move.answers[0] == answers[0]]
    return named[0] if named else lay_move(*answers[0])


def legal_moves(state: State) -> list[Move]:
    """Return the moves of the seat to move, or none if a swap has more than MOST_MOVES different rows.

    Without a legal card, the only move is the one that the rules force, which has no answers.
    """
    if state.match.decision == SWAP:
        held = sorted(Counter(ranks_of(state.players[state.match.seat].hand)).items())
        rows = list(itertools.islice(_rows(held, state.swap.places_left), MOST_MOVES + 1))
        return [swap_move(row) for row in rows] if len(rows) <= MOST_MOVES else []
    view = look_at_turn(state)
    if not view.legal:
        forced = TRYING_STOCK if state.rules.stock_try and view.stock_size else PICKING_UP
        sees_a_card = view.hand_size(view.seat) or view.face_up_size(view.seat)
        return [Move(forced.text, ()) if sees_a_card else PLAYING_BLIND]
    lays = [lay_move(rank, count + 1) for rank in each(view.legal) for count in range(view.copies(rank))]
    others = (PICKING_UP, view.may_pick_up), (TRYING_STOCK, view.may_try_stock)
    return lays + [move for move, is_legal in others if is_legal]


def _rows(held: Sequence[tuple[int, int]], size: int) -> Iterator[list[int]]:
    """Yield each different row of this size that can be taken from these ranks and their counts."""
    if not size:
        yield []
    elif sum(count for _, count in held) >= size:
        rank, count = held[0]
        for taken in range(min(count, size), -1, -1):
            yield from ([rank] * taken + rest for rest in _rows(held[1:], size - taken))


def read_move(state: State, text: str) -> Move:
    """Return the legal move that the text names, or raise BadInput with the reason."""
    words = re.sub(r"[\s_-]+", " ", text.lower()).strip()
    cards_typed = re.sub(r"^(play|lay|put) ", "", text.lower().strip())
    if state.match.decision == SWAP:
        return move_of(state, [(KEEP,)]) if words == "keep" else _read_row(state, _named_cards(cards_typed))
    view = look_at_turn(state)
    if words in ("pick up", "pickup", "pick", "take", "p"):
        if not view.may_pick_up:
            why = (
                "These rules let you pick up only when you have no legal card" if view.pile_size else "There is no pile"
            )
            raise BadInput(f"{why}.")
        return PICKING_UP
    if words in ("try stock", "try the stock", "try", "stock"):
        if not view.may_try_stock:
            raise BadInput(
                "You cannot try the stock now." if view.rules.stock_try else "These rules have no stock_try."
            )
        return TRYING_STOCK
    return _read_lay(view, _named_cards(cards_typed))


def _named_cards(text: str) -> list[int]:
    cards = read_cards(text)
    if not cards or UNKNOWN in cards:
        raise BadInput("Name each card by its rank, as in: 9 9")
    return cards


def _check_held(rank: int, wanted: int, held: int, where: str) -> None:
    if wanted > held:
        raise BadInput(f"You have {f'only {held} of rank' if held else 'no'} {NAMES[rank]} {where}.")


def _read_row(state: State, cards: list[int]) -> Move:
    if len(cards) != state.swap.places_left:
        raise BadInput(f"Name {counted(state.swap.places_left, 'card')} to go face up, not {len(cards)}.")
    for rank, count in Counter(cards).items():
        _check_held(rank, count, copies(state.players[state.match.seat].hand, rank), "in your hand and face-up row")
    return swap_move(cards)


def _read_lay(view: View, cards: list[int]) -> Move:
    rank, centre = cards[0], view._state.centre
    if len(set(cards)) > 1:
        raise BadInput("Cards laid together must be of one rank.")
    if not view.copies(rank) and view.face_up(view.seat, rank):
        raise BadInput(f"Your {NAMES[rank]} is face up, and has to wait until your hand is empty.")
    _check_held(rank, len(cards), view.copies(rank), "in your hand" if view.hand_size(view.seat) else "face up")
    if has(view.legal, rank):
        return lay_move(rank, len(cards))
    if centre.turn == centre.forced_turn:
        raise BadInput(f"You open, and must lay your lowest normal rank: {write_cards(each(view.legal))}.")
    if has(usual_ranks(view._state, view._state.players[view.seat]), rank):
        raise BadInput(f"A custom rule does not let you lay {NAMES[rank]} now.")
    if not view.top or has(centre.allowed, rank):
        raise BadInput(f"These rules do not let {NAMES[rank]} start a pile while you hold a normal card.")
    why = ", which sends play lower" if has(view.rules.low_ranks, view.top) else ""
    raise BadInput(f"{NAMES[rank]} does not go on {NAMES[view.top]}{why}.")
