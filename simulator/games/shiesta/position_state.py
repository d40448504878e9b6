"""Building the state of a position from the cards of each zone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from simulator.errors import BadInput
from simulator.games.shiesta.cards import add_to_pile, cards_held, clear_pile, cover, review_zone
from simulator.games.shiesta.deal import start_swap
from simulator.games.shiesta.engine import LAY, SWAP, after
from simulator.games.shiesta.narration import UNKNOWN, read_cards
from simulator.games.shiesta.ranks import NAMES, NO_RANK, RANKS
from simulator.games.shiesta.rules import MAX_TABLE_SIZE
from simulator.games.shiesta.state import ANTICLOCKWISE, BEFORE_PLAY, CLOCKWISE, Player, State
from simulator.inputs.text import counted
from simulator.kernel.bags import copies, copy_bag, empty, put
from simulator.kernel.bits import first
from simulator.kernel.chance import draw_below, key_of
from simulator.kernel.match import start_streams


@dataclass(frozen=True)
class Holding:
    """One player's cards, each zone as text such as "4 4 10 K".

    Attributes:
        hand: The hand.
        face_up: The face-up row.
        face_down: The face-down row, in the order in which its cards are turned.
        seen: The cards of the hand that everyone saw it take.
    """

    hand: str = ""
    face_up: str = ""
    face_down: str = ""
    seen: str = ""


def lay_out_position(
    state: State,
    holdings: Sequence[Holding],
    pile: str,
    stock: str,
    gone: str,
    swapping: bool,
    seed: int = 0,
    *,
    me: int = 0,
    clockwise: bool = True,
) -> State:
    """Fill a fresh state so that seat `me` is to move, and return it. `determinize` draws the pile's unknown cards."""
    start_streams(state.match, key_of(seed))
    seats = [[read_cards(zone) for zone in (each.hand, each.face_up, each.face_down)] for each in holdings]
    in_pile, in_stock, known_gone = read_cards(pile), read_cards(stock), read_cards(gone)
    rows_are_hidden = swapping and not state.rules.swap_seen
    shown = {"your own hand": seats[me][0], "the cards known to have gone": known_gone}
    shown["a face-up row"] = [rank for seat in ([seats[me]] if rows_are_hidden else seats) for rank in seat[1]]
    for place in (place for place, cards in shown.items() if UNKNOWN in cards):
        raise BadInput(f"There can be no ? in {place}, which you can see. Name each card.")
    hidden = [*(zone for seat in seats for zone in seat), in_stock]
    rest = _cards_not_named(state, [*hidden, in_pile, known_gone])
    has_unknown = _draw_unknown_cards(state, hidden, rest) or UNKNOWN in in_pile
    for rank in known_gone + ([] if has_unknown else rest):
        put(state.centre.gone, rank, 1)
    for player, zones, holding in zip(state.players, seats, holdings, strict=False):
        _give(player, zones, read_cards(holding.seen))
    _link_seats(state, me)
    state.match.seat, state.centre.direction = me, CLOCKWISE if clockwise else ANTICLOCKWISE
    state.centre.following = after(state, me)
    _set_centre(state, in_pile, in_stock)
    state.centre.turn_limit = state.rules.max_turns
    if swapping:
        _start_swapping(state)
    else:
        state.centre.turn, state.centre.last_turn, state.match.decision = 2, state.rules.max_turns, LAY
    return state


def _start_swapping(state: State) -> None:
    state.centre.last_turn, state.match.decision, state.swap.waiting = BEFORE_PLAY, SWAP, first(state.match.players)
    for player in state.players[: state.match.players]:
        copy_bag(player.row, player.face_up)
        if not state.rules.swap_seen:
            empty(player.face_up)
    start_swap(state, state.match.seat)


def _cards_not_named(state: State, zones: Sequence[Sequence[int]]) -> list[int]:
    named, decks = Counter(rank for zone in zones for rank in zone), counted(state.rules.decks, "deck")
    for rank in RANKS:
        if named[rank] > (most := copies(state.rules.deck, rank)):
            remedy = "Give more decks." if most else "See the rules jokers and without."
            raise BadInput(
                f"The position has {counted(named[rank], 'card')} of rank {NAMES[rank]}, "
                f"but with {decks} the game has {most or 'none'}. {remedy}"
            )
    return [rank for rank in RANKS for _ in range(copies(state.rules.deck, rank) - named[rank])]


def _draw_unknown_cards(state: State, zones: Sequence[list[int]], rest: list[int]) -> bool:
    """Replace each unknown card with one from `rest`, and return whether there were any. The stock comes last."""
    unknown, in_stock = sum(zone.count(UNKNOWN) for zone in zones), zones[-1].count(UNKNOWN)
    room = len(rest) - unknown + in_stock
    if room < 0:
        raise BadInput(
            f"The players hold {counted(unknown - in_stock, 'unknown card')}, but only {len(rest)} are not named. "
            "Check the counts, or give more decks."
        )
    if in_stock > room:
        raise BadInput(
            f"A stock of {len(zones[-1])} is too large: the other cards leave {room + len(zones[-1]) - in_stock} "
            "at most. Check the counts, or give more decks."
        )
    for zone in zones:
        zone[:] = [rest.pop(draw_below(state.match.cards, len(rest))) if rank == UNKNOWN else rank for rank in zone]
    return unknown > 0


def _give(player: Player, zones: Sequence[Sequence[int]], seen: Sequence[int]) -> None:
    hand, face_up, face_down = zones
    if len(face_down) > MAX_TABLE_SIZE or any(seen.count(rank) > hand.count(rank) for rank in seen):
        raise BadInput(f"A player has at most {MAX_TABLE_SIZE} cards face down, and `seen` must be part of `hand`.")
    for bag, ranks in ((player.hand, hand), (player.face_up, face_up), (player.seen, seen)):
        for rank in ranks:
            put(bag, rank, 1)
    player.face_down[: len(face_down)] = face_down[::-1]
    player.face_down_size = len(face_down)
    review_zone(player)


def _link_seats(state: State, me: int) -> None:
    seats = range(state.match.players)
    still_in = [seat for seat in seats if cards_held(state.players[seat])]
    if len(still_in) < 2 or me not in still_in:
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
        if rank == UNKNOWN:  # it is taken to end any run of one rank
            centre.unknown_in_pile += 1
            centre.top = centre.run_rank = NO_RANK
        else:
            add_to_pile(state, rank, 1)
            cover(state, rank)
    state.stock[: len(stock)] = stock
    centre.stock_size = len(stock)
