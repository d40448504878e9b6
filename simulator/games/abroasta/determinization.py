"""Determinization: dealing afresh all that one seat cannot know."""

from simulator.games.abroasta.cards import deal_hand, legal_moves
from simulator.games.abroasta.engine import seats_with_a_move
from simulator.games.abroasta.ranks import ACE, FOUR, KING
from simulator.games.abroasta.state import CARD_TYPES, CLUB_FOUR, FIRST_ACE, REACH, SLAP, State
from simulator.games.abroasta.timeline import NEVER, draw_next_action
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import bit, index


@compiled
def determinize(state: State, me: int) -> None:
    """Redraw the hands and timings that seat `me` cannot know. The same seat is still to decide afterwards.

    Nobody sees another's reach or aim before it lands, so the other seats drop theirs, and decide again.
    """
    match, progress, players = state.match, state.progress, fixed(state).match.players
    while True:
        left = _gather_unseen_cards(state, me)
        for seat in range(players):
            if seat != me:
                left = deal_hand(state, state.players[index(seat)], left)
        if match.seat == me or match.decision != REACH or legal_moves(state, index(match.seat)):
            break
    under_way = 0
    for seat in range(players):
        draw_next_action(state, index(seat))
        if seat != me:
            under_way |= bit(seat) * (state.players[index(seat)].lands_at != NEVER)
            state.players[index(seat)].lands_at = NEVER
    if progress.phase != REACH:
        progress.to_ask |= under_way
    elif not progress.must_move:
        progress.reaching &= bit(me)
        progress.to_ask = progress.to_ask & bit(me) | seats_with_a_move(state) & ~bit(me)


@compiled
def perceive(state: State) -> None:
    """In the slap, make the free piles as large as they look to the seat that is to aim."""
    if state.match.decision == SLAP:
        for pile in range(state.perceived.piles):
            size = max(1, int(min(state.perceived.looks[index(pile)], 1e6) + 0.5))
            state.centre.pile_size[index(state.perceived.pile[index(pile)])] = size


@compiled
def _gather_unseen_cards(state: State, me: int) -> int:
    """Put the cards that seat `me` has not seen into the deck, and return their number."""
    mine, laid, decks, size = state.players[me].count, state.centre.laid, fixed(state).rules.decks, 0
    for card_type in range(ACE + 1, CARD_TYPES):
        copies = 4 * decks if card_type <= KING else decks * (card_type == CLUB_FOUR or card_type >= FIRST_ACE)
        unseen = copies - laid[index(card_type)] - mine[index(card_type)]
        if card_type == FOUR:
            unseen -= decks - laid[CLUB_FOUR] - mine[CLUB_FOUR]
        for _ in range(unseen):
            state.deck[index(size)] = card_type
            size += 1
    return size
