"""A position as a player knows it, read from the options of `advise` and written as them."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from simulator.errors import BadInput, located, quoted
from simulator.games.game import Conditions
from simulator.games.shiesta.cards import legal_ranks
from simulator.games.shiesta.notation import UNKNOWN, ranks_of, read_cards, write_cards
from simulator.games.shiesta.position import Holding, lay_out_position
from simulator.games.shiesta.ranks import NAMES
from simulator.games.shiesta.rules import one_deck
from simulator.games.shiesta.state import CLOCKWISE, MAX_CARDS, State
from simulator.inputs.options import Whole
from simulator.inputs.text import counted
from simulator.kernel.bags import size_of
from simulator.kernel.bits import has
from simulator.kernel.match import MOVED

_STOCK = Whole(low=0, high=MAX_CARDS, default=0)

Zones = list[list[int]]  # hand, face up, face down


def read_position(conditions: Conditions, typed: Mapping[str, Any]) -> State:
    """If seat 0 has no legal card, the state is just before its turn."""
    swapping, table_size = bool(typed.get("swap")), conditions.rules["table_size"]
    seats = [_read_seat("--me", typed["me"], table_size)]
    seats += [_read_seat("--other", each, table_size) for each in typed["other"]]
    pile, gone, seen = (_read_option(typed, name) for name in ("pile", "gone", "seen"))
    _check_not_over(seats, conditions.rules["play_out"])
    if Counter(seen) - Counter(seats[0][0]):
        raise BadInput("--seen names cards of your hand that the others saw you take, so each must be in that hand.")
    stock = _STOCK.read("stock", typed.get("stock", 0))
    if swapping:
        stock = _stock_at_the_swap(conditions, seats, typed)
    known = [seen, *([rank for rank in hand if rank != UNKNOWN] for hand, _, _ in seats[1:])]
    holdings = [Holding(*map(write_cards, (*zones, each))) for zones, each in zip(seats, known, strict=True)]
    state = lay_out_position(conditions, holdings, write_cards(pile), f"?{stock}", write_cards(gone), swapping)
    _check_pile(state)
    if not swapping and not legal_ranks(state, state.players[0]):
        state.centre.turn -= 1
        state.match.decision = MOVED
    return state


def _read_option(typed: Mapping[str, Any], name: str) -> list[int]:
    with located(f"--{name}"):
        return read_cards(typed.get(name, ""))


def _read_seat(option: str, text: object, table_size: int) -> Zones:
    with located(f"{option} {quoted(text)}"):
        parts = str(text).split("/")
        if len(parts) > 3:
            raise BadInput("A seat has three parts at most: HAND / FACE UP / FACE DOWN.")
        zones = [read_cards(part) for part in (*parts, "", "")[:3]]
        if any(rank != UNKNOWN for rank in zones[2]):
            raise BadInput(
                f"Nobody knows a face-down card, so it cannot be named. Write ?{len(zones[2])} for that row."
            )
        for name, row in (("face-up", zones[1]), ("face-down", zones[2])):
            if len(row) > table_size:
                raise BadInput(f"The {name} row is too long: it has {len(row)} cards, and table_size is {table_size}.")
        return zones


def _check_not_over(seats: list[Zones], plays_out: bool) -> None:
    still_in = [any(zones) for zones in seats]
    if not still_in[0]:
        raise BadInput("The game is already over for you: --me has no cards.")
    if not any(still_in[1:]):
        raise BadInput("The game is already over: no other player has a card. Write ? for each that you do not know.")
    if not all(still_in) and not plays_out:
        raise BadInput("The game is already over: an --other has no cards, and has won. If you play on, set play_out.")


def _stock_at_the_swap(conditions: Conditions, seats: list[Zones], typed: Mapping[str, Any]) -> int:
    table_size = conditions.rules["table_size"]
    if not (conditions.rules["swap"] and table_size):
        raise BadInput("These rules have no swap. Leave out --swap.")
    for name in ("pile", "gone", "seen"):
        if _read_option(typed, name):
            raise BadInput(f"The swap comes before play, so --{name} cannot go with --swap.")
    if any(
        not hand or len(face_up) != table_size or len(face_down) != table_size for hand, face_up, face_down in seats
    ):
        raise BadInput(
            f"At the swap, every player has a hand, {counted(table_size, 'card')} face up and {table_size} face down. "
            "Write each seat in full: HAND / FACE UP / FACE DOWN."
        )
    deck = sum(one_deck(conditions.rules).values()) * conditions.decks
    rest = max(0, deck - sum(len(zone) for zones in seats for zone in zones))
    if _STOCK.read("stock", typed.get("stock", rest)) != rest:
        raise BadInput(f"At the swap, the stock is all the rest: {counted(rest, 'card')}. Leave out --stock.")
    return rest


def _check_pile(state: State) -> None:
    rules, centre = state.rules, state.centre
    if centre.run and has(rules.burn_ranks | rules.attack_ranks, centre.run_rank):
        role = "burn" if has(rules.burn_ranks, centre.run_rank) else "attack"
        raise BadInput(
            f"The pile cannot end in {NAMES[centre.run_rank]}: it is the {role} card, which leaves no pile. "
            "Leave out --pile, or check the rules."
        )
    if rules.four_burns and centre.run >= 4:
        raise BadInput("The pile cannot end in four of a rank, which would have burnt it. Name its cards in --gone.")


def seats_from(state: State, seat: int) -> list[int]:
    """All seats in the direction of play, starting with this one."""
    players, step = state.match.players, 1 if state.centre.direction == CLOCKWISE else -1
    return [(seat + step * places) % players for places in range(players)]


def known_zones(state: State, viewer: int, seat: int) -> Zones:
    """A seat's cards as the viewer knows them. During the swap they are as dealt."""
    player, is_swapping = state.players[seat], not state.centre.turn
    hand, row = player.hand, player.row if is_swapping else player.face_up
    if is_swapping and seat == state.match.seat and state.swap.places_left:
        hand, row = state.swap.dealt_hand, state.swap.dealt_row
    known = map(ranks_of, (hand, row) if seat == viewer else (player.seen, player.face_up))
    zones = zip((*known, []), (size_of(hand), size_of(row), player.face_down_size), strict=True)
    return [cards + [UNKNOWN] * (size - len(cards)) for cards, size in zones]


def _pile_in_order(state: State) -> list[int]:
    """The pile from the bottom up. A state keeps its order only as far as that matters, so the rest is sorted."""
    centre, glass = state.centre, state.rules.glass_ranks
    cards, upper = ranks_of(centre.pile), [centre.run_rank] * centre.run
    if centre.top and centre.top != centre.run_rank:
        upper = [centre.top] * (centre.run_of_top if state.rules.four_through_glass else 1) + upper
    elif centre.top and state.rules.four_through_glass and centre.run_of_top > centre.run:
        between = next(rank for rank in cards if has(glass, rank))
        upper = [centre.top] * (centre.run_of_top - centre.run) + [between, *upper]
    lower = (Counter(cards) - Counter(upper)).elements()
    return [*sorted(lower, key=lambda rank: (rank != upper[0], not has(glass, rank))), *upper]


def write_position(state: State) -> str:
    """The options that give `advise` what the seat to move knows."""
    me, *others = seats_from(state, state.match.seat)
    seats = [" / ".join(map(write_cards, known_zones(state, me, seat))) for seat in (me, *others)]
    texts = [("me", seats[0]), *(("other", each) for each in seats[1:])]
    texts.append(("pile", write_cards(_pile_in_order(state))))
    texts += [
        (name, write_cards(ranks_of(bag)))
        for name, bag in (("gone", state.centre.gone), ("seen", state.players[me].seen))
    ]
    options = [f'--{name} "{" ".join(text.split())}"' for name, text in texts if text]
    if not state.centre.turn:
        return " ".join(["--swap", *options])
    return " ".join(options + [f"--stock {state.centre.stock_size}"] * (state.centre.stock_size > 0))
