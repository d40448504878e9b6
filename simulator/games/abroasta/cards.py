"""Abroasta's cards: the deal, which moves are legal, and how a card goes from a hand to a pile."""

from simulator.compiler.compiling import compiled
from simulator.games.abroasta.events import EventKind
from simulator.games.abroasta.ranks import ACE, FOUR, KING, OPEN
from simulator.games.abroasta.state import CLUB_FOUR, FIRST_ACE, KINDS, Centre, Player, State
from simulator.games.abroasta.view import LARGEST
from simulator.kernel.bits import each, index, lowest, only, without
from simulator.kernel.chance import draw_below
from simulator.kernel.match import tell

_ACE_MOVES = only(OPEN) | only(ACE)
_OTHER_MOVES = only(KING + 1) - 1 & ~_ACE_MOVES


@compiled
def clear_centre(centre: Centre, players: int) -> None:
    """No piles yet, and a starter place for each player, given to the suits in turn."""
    centre.piles, centre.wanted, centre.free_suits = 0, only(OPEN), 0
    for suit in range(4):
        centre.free_places[suit] = players + 3 - suit >> 2
        centre.free_suits |= only(suit) * (suit < players)
    for rank in range(KING + 1):
        centre.wanting[rank] = 0
    for kind in range(KINDS):
        centre.laid[kind] = 0


@compiled
def deal(table: State) -> None:
    """Each round starts one seat further on, and the first seats dealt hold any odd cards.

    A shuffled deck dealt hand by hand gives the same chances as one dealt card by card.
    """
    players, left = table.match.players, 52 * table.rules.decks
    share, odd = divmod(table.rules.dealt, players)
    for place in range(left):
        table.deck[index(place)] = table.rules.fresh_deck[index(place)]
    seat = (table.centre.round - 1) % players
    for turn in range(players):
        player, held = table.players[index(seat)], 0
        for kind in range(KINDS):
            player.count[kind] = 0
        player.size = share + (turn < odd)
        for _ in range(player.size):
            place = draw_below(table.match.cards, left)
            kind = index(table.deck[place])
            left -= 1
            table.deck[place] = table.deck[index(left)]
            player.count[kind] += 1
            held |= only(kind)
        sort_hand(player, held, table.centre)
        seat = seat + 1 if seat + 1 < players else 0


@compiled
def sort_hand(player: Player, kinds_held: int, centre: Centre) -> None:
    """Count aces and the 4 of clubs under their ranks too, and find the moves that the hand could make."""
    for suit in range(4):
        player.count[ACE] += player.count[FIRST_ACE + suit]
    player.count[FOUR] += player.count[CLUB_FOUR]
    player.ace_suits = kinds_held >> FIRST_ACE
    player.moves = kinds_held & _OTHER_MOVES | only(FOUR) * (player.count[FOUR] > 0)
    review_aces(player, centre)


@compiled
def review_aces(player: Player, centre: Centre) -> None:
    """An ace opens if its suit has a free place, and only otherwise builds on a king."""
    opens = player.ace_suits & centre.free_suits != 0
    builds = player.ace_suits & ~centre.free_suits != 0
    player.moves = player.moves & _OTHER_MOVES | only(OPEN) * opens | only(ACE) * builds


@compiled
def legal_moves(table: State, seat: int) -> int:
    return table.players[seat].moves & table.centre.wanted


@compiled
def lay(table: State, seat: int, move: int, which: int) -> None:
    """Make a legal move."""
    player, centre = table.players[seat], table.centre
    if move > ACE:
        kind = CLUB_FOUR if (move == FOUR) & (player.count[CLUB_FOUR] > 0) else move
        _release(player, centre, move, kind)
        player.moves ^= only(move) * (player.count[index(move)] == 0)
        pile = _build(centre, move, which)
    else:
        suit = lowest(player.ace_suits & (centre.free_suits if move == OPEN else ~centre.free_suits))
        kind = FIRST_ACE + suit
        _release(player, centre, ACE, kind)
        player.ace_suits ^= only(suit) * (player.count[kind] == 0)
        pile = _open(table, suit) if move == OPEN else _build(centre, ACE, which)
        review_aces(player, centre)
    tell(table.match, EventKind.LAID, seat, kind, pile)


@compiled
def _release(player: Player, centre: Centre, rank: int, kind: int) -> None:
    """A card leaves the hand. One that is counted under a kind of its own leaves that count too."""
    player.size -= 1
    player.count[index(rank)] -= 1
    centre.laid[index(rank)] += 1
    player.count[index(kind)] -= kind != rank
    centre.laid[index(kind)] += kind != rank


@compiled
def _open(table: State, suit: int) -> int:
    centre = table.centre
    centre.free_places[suit] -= 1
    if not centre.free_places[suit]:
        centre.free_suits = without(centre.free_suits, suit)
        for seat in range(table.match.players):
            review_aces(table.players[index(seat)], centre)
    pile = index(centre.piles)
    centre.piles += 1
    centre.pile_size[pile] = 0
    add_to_pile(centre, pile, ACE)
    return pile


@compiled
def _build(centre: Centre, rank: int, which: int) -> int:
    fitting = centre.wanting[index(rank)]
    pile = lowest(fitting)
    for other in each(without(fitting, pile)):
        pile = other if (centre.pile_size[other] > centre.pile_size[pile]) == (which == LARGEST) else pile
    centre.wanting[index(rank)] = without(fitting, pile)
    centre.wanted ^= only(rank) * (fitting == only(pile))
    add_to_pile(centre, pile, rank)
    return pile


@compiled
def add_to_pile(centre: Centre, pile: int, rank: int) -> None:
    following = ACE if rank == KING else rank + 1
    centre.pile_size[pile] += 1
    centre.wanting[index(following)] |= only(pile)
    centre.wanted |= only(following)
