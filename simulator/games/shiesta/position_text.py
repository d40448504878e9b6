"""A position as a player knows it, read from the options of `advise` and written as them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simulator.errors import BadInput, located, quoted
from simulator.games.shiesta.cards import cards_held, review_legal
from simulator.games.shiesta.deal import give_opening
from simulator.games.shiesta.narration import UNKNOWN, ranks_of, read_cards, write_cards
from simulator.games.shiesta.position_lacks import read_lacks, write_lacks
from simulator.games.shiesta.position_state import Holding, lay_out_position
from simulator.games.shiesta.ranks import NAMES, NO_RANK
from simulator.games.shiesta.reachable import TypedCards, Zones, check_as_dealt, check_reachable, is_as_dealt
from simulator.games.shiesta.state import CLOCKWISE, MAX_CARDS, Rules, State
from simulator.inputs.options import Whole
from simulator.inputs.text import counted
from simulator.kernel.bags import size_of
from simulator.kernel.bits import has
from simulator.kernel.match import MOVED

_STOCK = Whole(low=0, high=MAX_CARDS, default=0)
_SWAP, _OPENING = 0, 1  # the numbers of these turns
_TURNS_PER_CARD = 1.4  # docs/reference/advice.md says how it was measured


def read_position(state: State, typed: Mapping[str, Any]) -> State:
    """Fill a fresh state from the options of `advise`, and return it.

    If the player has no legal card, the state is the one just before their turn.
    """
    rules, has_hooks = state.rules, state.match.custom.files > 0
    cards, seen = _read_cards(rules, typed), _read_option(typed, "seen")
    if Counter(seen) - Counter(cards.seats[0][0]):
        raise BadInput("--seen names cards of your hand that the others saw you take, so each must be in that hand.")
    turn, clockwise = _read_turn(rules, cards, typed), not typed.get("anticlockwise")
    if turn <= _OPENING:
        cards = _before_play(rules, cards, typed, turn)
    elif not (clockwise or rules.reversing or has_hooks):
        raise BadInput("Play starts clockwise, and no card of these rules reverses it. Leave out --anticlockwise.")
    me = Whole(low=1, high=state.match.players, default=1).read("seat", typed.get("seat", 1)) - 1
    _lay_out(state, cards, seen, turn == _SWAP, me, clockwise)
    if turn == _SWAP:
        return state
    check_reachable(rules, cards, has_hooks)
    with located("--lacks"):
        read_lacks(state, seats_from(state, me), typed.get("lacks", ""))
    state.centre.turn = turn
    if turn == _OPENING:
        give_opening(state, me)
    if not review_legal(state, me):
        state.centre.turn -= 1
        state.match.decision = MOVED
    return state


def turn_of(state: State) -> int:
    """Return the number of the turn that is to be played, which is 0 in the swap."""
    return state.centre.turn + (state.match.decision == MOVED)


def _lay_out(state: State, cards: TypedCards, seen: list[int], swap: bool, me: int, clockwise: bool) -> None:
    known = [seen, *([rank for rank in hand if rank != UNKNOWN] for hand, _, _ in cards.seats[1:])]
    in_turn = [Holding(*map(write_cards, (*zones, each))) for zones, each in zip(cards.seats, known, strict=True)]
    by_seat = [in_turn[(seat - me if clockwise else me - seat) % len(in_turn)] for seat in range(len(in_turn))]
    pile, gone = write_cards(cards.pile), write_cards(cards.gone)
    lay_out_position(state, by_seat, pile, f"?{cards.stock}", gone, swap, me=me, clockwise=clockwise)


def _read_cards(rules: Rules, typed: Mapping[str, Any]) -> TypedCards:
    seats = [_read_seat("--me", typed["me"], rules.table_size)]
    seats += [_read_seat("--other", each, rules.table_size) for each in typed["other"]]
    pile, gone = _read_option(typed, "pile"), _read_option(typed, "gone")
    _check_not_over(seats, rules.play_out)
    return TypedCards(seats, pile, _STOCK.read("stock", typed.get("stock", 0)), gone)


def _read_turn(rules: Rules, cards: TypedCards, typed: Mapping[str, Any]) -> int:
    if typed.get("swap"):
        if "turn" in typed:
            raise BadInput("The swap comes before turn 1, so --turn cannot go with --swap.")
        return _SWAP
    if "turn" in typed:
        return Whole(low=_OPENING, high=rules.max_turns, default=None).read("turn", typed["turn"])
    if cards.stock and is_as_dealt(rules, cards) and not cards.pile + cards.gone:  # any lay would have drawn a card
        return _OPENING
    unplayed = sum(min(len(hand), rules.hand_dealt) + len(up) + len(down) for hand, up, down in cards.seats)
    estimate = round(_TURNS_PER_CARD * (rules.cards - cards.stock - unplayed))
    return max(_OPENING + 1, min(estimate, rules.max_turns // 2))  # a mere estimate must not use up the turn limit


def _read_option(typed: Mapping[str, Any], name: str) -> list[int]:
    with located(f"--{name}"):
        text = typed.get(name, "")
        if name == "gone" and re.fullmatch(r"(?!10)[0-9]{2,3}", str(text).strip()):
            raise BadInput("Name the cards, with spaces between them. How many have gone follows from the rest.")
        return read_cards(text, may_be_counted=name == "pile")


def _read_seat(option: str, text: object, table_size: int) -> Zones:
    with located(f"{option} {quoted(text)}"):
        parts = str(text).split("/")
        if len(parts) > 3:
            raise BadInput("A seat has three parts at most: HAND / FACE UP / FACE DOWN.")
        hand, face_up, face_down = (*parts, "", "")[:3]
        if (count := face_down.strip()) in map(str, range(1, table_size + 1)):
            raise BadInput(f"Write ?{count} for {counted(int(count), 'face-down card')}. A bare number is a rank.")
        zones = [read_cards(hand, may_be_counted=option != "--me"), read_cards(face_up), read_cards(face_down)]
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


def _before_play(rules: Rules, cards: TypedCards, typed: Mapping[str, Any], turn: int) -> TypedCards:
    """Check a position of the swap or of the opening, and return it with all the other cards as its stock."""
    when, option = ("At the swap", "--swap") if turn == _SWAP else ("At the opening", "turn 1")
    if turn == _SWAP and not (rules.swap and rules.table_size):
        raise BadInput("These rules have no swap. Leave out --swap.")
    too_early = {"pile": cards.pile, "gone": cards.gone, "anticlockwise": typed.get("anticlockwise")}
    too_early["lacks"] = typed.get("lacks")
    too_early["seen"] = turn == _SWAP and _read_option(typed, "seen")
    for name in (name for name, given in too_early.items() if given):
        raise BadInput(f"{when}, no card has been laid yet, so --{name} cannot go with {option}.")
    check_as_dealt(rules, cards, when)
    rest = rules.cards - sum(len(zone) for zones in cards.seats for zone in zones)
    if "stock" in typed and cards.stock != rest:
        raise BadInput(f"{when}, the stock is all the rest: {counted(rest, 'card')}. Leave out --stock.")
    return replace(cards, stock=rest)


def seats_from(state: State, seat: int) -> list[int]:
    """Return all seats in the direction of play, starting with this one."""
    players, step = state.match.players, 1 if state.centre.direction == CLOCKWISE else -1
    return [(seat + step * places) % players for places in range(players)]


def known_zones(state: State, viewer: int, seat: int) -> Zones:
    """Return a seat's cards as the viewer knows them. During the swap they are as dealt."""
    player, is_swapping = state.players[seat], not state.centre.turn
    hand, row = player.hand, player.row if is_swapping else player.face_up
    if is_swapping and seat == state.match.seat and state.swap.places_left:
        hand, row = state.swap.dealt_hand, state.swap.dealt_row
    known = map(ranks_of, (hand, row) if seat == viewer else (player.seen, player.face_up))
    zones = zip((*known, []), (size_of(hand), size_of(row), player.face_down_size), strict=True)
    return [cards + [UNKNOWN] * (size - len(cards)) for cards, size in zones]


def _pile_in_order(state: State) -> list[int]:
    """Return the pile from the bottom up. A state keeps only the order that matters, so the rest is sorted."""
    centre, glass = state.centre, state.rules.glass_ranks
    cards, upper = ranks_of(centre.pile), [centre.run_rank] * centre.run
    if centre.top and centre.top != centre.run_rank:
        upper = [centre.top] * (centre.run_of_top if state.rules.four_through_glass else 1) + upper
    elif centre.top and state.rules.four_through_glass and centre.run_of_top > centre.run:
        between = next(rank for rank in cards if has(glass, rank))
        upper = [centre.top] * (centre.run_of_top - centre.run) + [between, *upper]
    lower = [*(Counter(cards) - Counter(upper)).elements(), *[UNKNOWN] * centre.unknown_in_pile]
    return [*sorted(lower, key=lambda rank: (rank != upper[0], rank != UNKNOWN, not has(glass, rank))), *upper]


def write_position(state: State) -> str:
    """Return the options that give `advise` all that the seat to move knows."""
    centre, turn, (me, *others) = state.centre, turn_of(state), seats_from(state, state.match.seat)
    seats = [" / ".join(map(write_cards, known_zones(state, me, seat))) for seat in (me, *others)]
    texts = [("me", seats[0]), *(("other", each) for each in seats[1:]), ("pile", write_cards(_pile_in_order(state)))]
    if centre.stock_size or any("?" in text for _, text in texts):  # otherwise all that is not named has gone
        texts.append(("gone", write_cards(ranks_of(centre.gone))))
    texts.append(("seen", write_cards(ranks_of(state.players[me].seen))))
    texts.append(("lacks", write_lacks(state, [me, *others])))
    options = [f'--{name} "{" ".join(text.split())}"' for name, text in texts if text]
    if turn == _SWAP:
        options.insert(0, "--swap")
    else:
        options.append(f"--stock {centre.stock_size} --turn {turn}" if centre.stock_size else f"--turn {turn}")
    if me:
        options.append(f"--seat {me + 1}")
    if centre.direction != CLOCKWISE:
        options.append("--anticlockwise")
    return " ".join(options)


def summarize(state: State) -> str:
    """Return a sentence on the turn, and on the cards that no player holds."""
    centre, turn = state.centre, turn_of(state)
    stock = f"the stock has {counted(centre.stock_size, 'card')}" if centre.stock_size else "the stock is empty"
    if turn <= _OPENING:
        return f"It is the {'swap' if turn == _SWAP else 'opening'}, and {stock}."
    size = size_of(centre.pile) + centre.unknown_in_pile
    top = "only glass" if centre.top == NO_RANK else f"the top is {NAMES[centre.top]}"
    pile = f"the pile has {counted(size, 'card')} ({top})" if size else "the pile is empty"
    left = state.rules.cards - size - centre.stock_size - sum(map(cards_held, state.players[: state.match.players]))
    gone = f"{counted(left, 'card')} {'has' if left == 1 else 'have'} left the game"
    return f"It is turn {turn:,}: {pile}, {stock}, and {gone}."
