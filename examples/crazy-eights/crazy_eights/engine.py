"""The rules. Lay a card of the top card's rank or suit, or an eight, and name a suit for it.

Whoever cannot lay draws until they can, up to `draws` cards, and otherwise passes. Play ends when a hand is empty, or
when the stock is and all have passed. The hand with the fewest points then scores what each other hand has above it.
"""

from enum import IntEnum

from crazy_eights.cards import DECK, EIGHTS, SUIT_NAMES, name_of, of_rank, of_suit, points
from crazy_eights.state import State, View
from simulator.games import (
    Event,
    Step,
    Steps,
    compiled,
    decide,
    draw_member,
    each,
    finish,
    first,
    has,
    how_many,
    only,
    tell,
    without,
)

LAY, NAME_SUIT = 0, 1  # the indexes of the decisions in STEPS
HIDDEN = -1


class EventKind(IntEnum):
    """The kinds of event. An event's `what` is a card, or the suit that was named."""

    DEALT = 0
    LAID = 1
    NAMED = 2
    DREW = 3
    PASSED = 4


@compiled
def reset(state: State) -> None:
    """Turn up a card that is no eight, and deal the hands."""
    match = state.match
    state.top = draw_member(match.cards, DECK & ~EIGHTS)
    state.suit, state.pile, state.stock = state.top // 13, only(state.top), without(DECK, state.top)
    for seat in range(match.players):
        state.hands[seat] = take_from_stock(state, state.hand_size)
    match.seat, state.turn = 0, 1
    state.is_naming = state.drawn = state.passes = 0
    for seat in range(match.players):
        tell(match, EventKind.DEALT, seat, state.top, 0)


@compiled
def take_from_stock(state: State, count: int) -> int:
    """Remove random cards from the stock, and return them as a set."""
    cards = 0
    for _ in range(count):
        cards |= only(draw_member(state.match.cards, state.stock & ~cards))
    state.stock &= ~cards
    return cards


@compiled
def advance(state: State) -> int:
    """Draw and pass until a seat has a decision to make, or the game is over."""
    match = state.match
    while state.hands[match.seat] and state.passes < match.players:
        if state.is_naming:
            return decide(match, match.seat, NAME_SUIT)
        if playable(state, match.seat):
            return decide(match, match.seat, LAY)
        if state.stock and state.drawn < state.draws:
            draw(state)
        else:
            tell(match, EventKind.PASSED, match.seat, 0, 0)
            state.passes += not state.stock
            if state.passes < match.players:
                next_turn(state)
    score(state)
    return finish(match, state.turn)


@compiled
def playable(state: State, seat: int) -> int:
    """Return the set of cards that a seat may lay."""
    return state.hands[seat] & (EIGHTS | of_suit(state.suit) | of_rank(state.top % 13))


@compiled
def draw(state: State) -> None:
    """Give the seat at turn a card from the stock."""
    card = draw_member(state.match.cards, state.stock)
    state.stock = without(state.stock, card)
    state.hands[state.match.seat] |= only(card)
    state.drawn += 1
    tell(state.match, EventKind.DREW, state.match.seat, card, 1)


@compiled
def next_turn(state: State) -> None:
    """Pass the turn to the next seat."""
    state.match.seat = (state.match.seat + 1) % state.match.players
    state.turn += 1
    state.drawn = 0


@compiled
def look_at_hand(state: State) -> View:
    """Return the view of the seat that is to lay."""
    return View(state, state.match.seat, playable(state, state.match.seat))


@compiled
def look_at_suits(state: State) -> View:
    """Return the view of the seat that is to name a suit."""
    return View(state, state.match.seat, first(4))


@compiled
def is_offered(view: View, answer: int) -> bool:
    """Return whether an answer, which may be any number, is legal."""
    return has(view.legal, answer)


@compiled
def lay(state: State, card: int) -> None:
    """Lay a card for the seat at turn. After an eight, that seat names a suit."""
    seat = state.match.seat
    state.hands[seat] = without(state.hands[seat], card)
    state.pile |= only(card)
    state.top, state.suit, state.passes = card, card // 13, 0
    state.is_naming = has(EIGHTS, card)
    tell(state.match, EventKind.LAID, seat, card, 1)
    if state.hands[seat] and not state.is_naming:
        next_turn(state)


@compiled
def name_suit(state: State, suit: int) -> None:
    """Set the suit to follow, and end the turn."""
    state.suit, state.is_naming = suit, False
    tell(state.match, EventKind.NAMED, state.match.seat, suit, 0)
    next_turn(state)


@compiled
def longest_suit(view: View) -> int:
    """Return the suit of which you hold most, eights aside."""
    best, others = 0, view.hand & ~EIGHTS
    for suit in range(1, 4):
        if how_many(others & of_suit(suit)) > how_many(others & of_suit(best)):
            best = suit
    return best


@compiled
def score(state: State) -> None:
    """Give the hand with the fewest points what each other hand has above it."""
    players, total, least = state.match.players, 0, points_in(DECK)
    for seat in range(players):
        total += points_in(state.hands[seat])
        least = min(least, points_in(state.hands[seat]))
    for seat in range(players):
        state.match.seats[seat].score = total - players * least if points_in(state.hands[seat]) == least else 0


@compiled
def points_in(cards: int) -> int:
    """Return the points in a set of cards."""
    total = 0
    for card in each(cards):
        total += points(card)
    return total


@compiled
def determinize(state: State, me: int) -> None:
    """Deal the other hands afresh. What a player's draws and passes gave away is not used."""
    match = state.match
    while True:
        state.stock = DECK & ~state.pile & ~state.hands[me]
        for seat in range(match.players):
            if seat != me:
                state.hands[seat] = take_from_stock(state, how_many(state.hands[seat]))
        if match.decision != LAY or playable(state, match.seat):  # or else they would not have been asked
            return


@compiled
def onlook(state: State, seat: int) -> View:
    """Return the view of a seat that is not deciding."""
    return View(state, seat, 0)


@compiled
def conceal(state: State, seat: int, event: Event) -> Event:
    """Return an event as a seat observes it: another seat's drawn card is hidden."""
    is_secret = event.kind == EventKind.DREW and event.seat != seat
    return Event(event.kind, event.seat, HIDDEN, event.amount) if is_secret else event


STEPS = Steps(
    State,
    [
        Step(
            "lay",
            View,
            int,
            "a card of view.legal",
            show=name_of,
            look=look_at_hand,
            is_legal=is_offered,
            apply=lay,
            moves=lambda view: range(52),
        ),
        Step(
            "suit",
            View,
            int,
            "a suit, from 0 to 3",
            show=lambda suit: SUIT_NAMES[suit] if 0 <= suit < 4 else f"suit {suit}",
            look=look_at_suits,
            is_legal=is_offered,
            apply=name_suit,
            moves=lambda view: range(4),
            usual=longest_suit,
        ),
    ],
    reset=reset,
    advance=advance,
    determinize=determinize,
    onlook=onlook,
    conceal=conceal,
)
