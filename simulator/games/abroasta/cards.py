"""Abroasta's cards: the deal, which moves are legal, and how a card goes from a hand to a pile."""

from simulator.games.abroasta.events import EventKind
from simulator.games.abroasta.ranks import ACE, FOUR, KING, OPEN
from simulator.games.abroasta.state import CARD_TYPES, CLUB_FOUR, FIRST_ACE, MAY_BUILD, Centre, Player, State
from simulator.games.abroasta.view import LARGEST
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import bit, each, index, lowest
from simulator.kernel.chance import draw_below
from simulator.kernel.hooks import has_hook, ranks_allowed
from simulator.kernel.match import tell

_ACE_MOVES = bit(OPEN) | bit(ACE)
_RANKS = bit(KING + 1) - bit(ACE)
_OTHER_MOVES = bit(KING + 1) - 1 & ~_ACE_MOVES


@compiled
def clear_centre(centre: Centre, players: int) -> None:
    """Remove all piles, and give each player's starter place to the suits in turn."""
    centre.piles, centre.wanted, centre.free_suits = 0, bit(OPEN), 0
    for suit in range(4):
        centre.free_places[suit] = players + 3 - suit >> 2
        centre.free_suits |= bit(suit) * (suit < players)
    for rank in range(KING + 1):
        centre.wanting[rank] = 0
    for card in range(CARD_TYPES):
        centre.laid[card] = 0


@compiled
def deal(state: State) -> None:
    """Deal a round. Each round starts one seat further on, and the first seats dealt hold any odd cards.

    A shuffled deck dealt hand by hand gives the same chances as one dealt card by card.
    """
    rules, players = fixed(state).rules, fixed(state).match.players
    left, (share, odd) = 52 * rules.decks, divmod(rules.dealt, players)
    for place in range(left):
        state.deck[index(place)] = rules.fresh_deck[index(place)]
    seat = (state.centre.round - 1) % players
    for turn in range(players):
        state.players[index(seat)].size = share + (turn < odd)
        left = deal_hand(state, state.players[index(seat)], left)
        seat = seat + 1 if seat + 1 < players else 0


@compiled
def deal_hand(state: State, player: Player, left: int) -> int:
    """Give a player a new hand of the same size, from the deck's first `left` cards. Return how many remain."""
    held = 0
    for card in range(CARD_TYPES):
        player.count[card] = 0
    for _ in range(player.size):
        place = draw_below(state.match.cards, left)
        card = index(state.deck[place])
        left -= 1
        state.deck[place] = state.deck[index(left)]
        player.count[card] += 1
        held |= bit(card)
    sort_hand(player, held, state.centre)
    return left


@compiled
def sort_hand(player: Player, types_held: int, centre: Centre) -> None:
    """Count aces and the 4 of clubs under their ranks too, and find the moves that the hand could make."""
    for suit in range(4):
        player.count[ACE] += player.count[FIRST_ACE + suit]
    player.count[FOUR] += player.count[CLUB_FOUR]
    player.ace_suits = types_held >> FIRST_ACE
    player.moves = types_held & _OTHER_MOVES | bit(FOUR) * (player.count[FOUR] > 0)
    update_ace_moves(player, centre)


@compiled
def update_ace_moves(player: Player, centre: Centre) -> None:
    """Update a player's moves with aces. One opens if its suit has a free place, and only otherwise builds."""
    opens = player.ace_suits & centre.free_suits != 0
    builds = player.ace_suits & ~centre.free_suits != 0
    player.moves = player.moves & _OTHER_MOVES | bit(OPEN) * opens | bit(ACE) * builds


@compiled
def legal_moves(state: State, seat: int) -> int:
    """Return the set of moves that a seat can make now."""
    return state.players[seat].moves & state.centre.wanted


@compiled
def lay(state: State, seat: int, move: int, which: int) -> None:
    """Make a legal move."""
    player, centre = state.players[seat], state.centre
    if move > ACE:
        card = CLUB_FOUR if (move == FOUR) & (player.count[CLUB_FOUR] > 0) else move
        _release(player, centre, move, card)
        player.moves ^= bit(move) * (player.count[index(move)] == 0)
        pile = _build(centre, move, which)
    else:
        suit = lowest(player.ace_suits & (centre.free_suits if move == OPEN else ~centre.free_suits))
        card = FIRST_ACE + suit
        _release(player, centre, ACE, card)
        player.ace_suits ^= bit(suit) * (player.count[card] == 0)
        pile = _open(state, suit) if move == OPEN else _build(centre, ACE, which)
        update_ace_moves(player, centre)
    if has_hook(state, MAY_BUILD):
        state.by_hooks.pile_top[index(pile)] = max(move, ACE)
        review_piles(state)
    tell(state.match, EventKind.LAID, seat, card, pile)


@compiled
def review_piles(state: State) -> None:
    """Ask the hook may_build which ranks each pile takes. Only a lay changes what it could go by."""
    centre, takes = state.centre, state.by_hooks.takes
    for pile in range(centre.piles):
        top = index(state.by_hooks.pile_top[index(pile)])
        takes[index(pile)] = ranks_allowed(state, MAY_BUILD, 0, top, _RANKS, bit(rank_after(top)))
    centre.wanted = bit(OPEN)
    for rank in range(KING + 1):
        centre.wanting[rank] = 0
    for pile in range(centre.piles):
        centre.wanted |= takes[index(pile)]
        for rank in each(takes[index(pile)]):
            centre.wanting[rank] |= bit(pile)


@compiled
def rank_after(top: int) -> int:
    """Return the rank that the options let go on a top."""
    return ACE if top == KING else top + 1


@compiled
def _release(player: Player, centre: Centre, rank: int, card: int) -> None:
    """Take a card out of a hand's counts, by rank and by card type, and count it as laid."""
    player.size -= 1
    player.count[index(rank)] -= 1
    centre.laid[index(rank)] += 1
    player.count[index(card)] -= card != rank
    centre.laid[index(card)] += card != rank


@compiled
def _open(state: State, suit: int) -> int:
    """Fill a free starter place of this suit, and return the new pile."""
    centre = state.centre
    centre.free_places[suit] -= 1
    if not centre.free_places[suit]:
        centre.free_suits = centre.free_suits & ~bit(suit)
        for seat in range(fixed(state).match.players):
            update_ace_moves(state.players[index(seat)], centre)
    pile = index(centre.piles)
    centre.piles += 1
    centre.pile_size[pile] = 0
    add_to_pile(centre, pile, ACE)
    return pile


@compiled
def _build(centre: Centre, rank: int, which: int) -> int:
    """Lay a card on the SMALLEST or the LARGEST pile that takes it, and return that pile."""
    fitting = centre.wanting[index(rank)]
    others = fitting & fitting - 1
    pile = _preferred(centre, lowest(fitting), lowest(others or fitting), which)  # two are common, and need no loop
    for other in each(others & others - 1):
        pile = _preferred(centre, pile, other, which)
    centre.wanting[index(rank)] = fitting & ~bit(pile)
    centre.wanted ^= bit(rank) * (fitting == bit(pile))
    add_to_pile(centre, pile, rank)
    return pile


@compiled
def _preferred(centre: Centre, pile: int, other: int, which: int) -> int:
    return other if (centre.pile_size[other] > centre.pile_size[pile]) == (which == LARGEST) else pile


@compiled
def add_to_pile(centre: Centre, pile: int, rank: int) -> None:
    """Put a card on a pile, and record the rank that the pile takes next."""
    following = rank_after(rank)
    centre.pile_size[pile] += 1
    centre.wanting[index(following)] |= bit(pile)
    centre.wanted |= bit(following)
