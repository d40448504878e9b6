"""What a Shiesta player could know, with perfect memory, and the moves that they may answer with."""

from simulator.games.shiesta import state
from simulator.games.shiesta.cards import (
    cards_held,
    cheapest_of,
    copies_to_lay,
    dearest_of,
    may_pick_up,
    may_try_stock,
    nearest_in,
)
from simulator.games.shiesta.inference import ranks_ruled_out, ruled_out_of, unseen_in_hand
from simulator.games.shiesta.narration import describe
from simulator.games.shiesta.ranks import ALL_RANKS, JOKER
from simulator.games.shiesta.rules import CHOICES, FLAGS, MARKS, NUMBERS, RANK_SETS, ROLES, RuleAttributes
from simulator.games.shiesta.state import CLOCKWISE, Player, State
from simulator.jit.compiling import compiled
from simulator.jit.marks import needs_history
from simulator.jit.records import fixed
from simulator.jit.structs import showing, struct
from simulator.kernel.bags import Bag, copies, ranks_in, size_of
from simulator.kernel.bits import BitSet, HandSet, bit, index, rarely
from simulator.kernel.views import SeatView


@struct
class Lay:
    """The move of laying cards on the pile.

    Attributes:
        rank: A rank in `view.legal`.
        count: The number of cards, from 1 to `view.copies(rank)`.
    """

    rank: int
    count: int


PICK_UP = Lay(-1, 0)  # take the pile, where `view.may_pick_up`
TRY_STOCK = Lay(-2, 0)  # turn the top card of the stock, where `view.may_try_stock`
KEEP = -1  # in the swap: leave the cards as they were dealt


@compiled
def checked_rank(rank: int) -> int:
    """Return a rank as an index, or raise IndexError if there is no such rank."""
    if not 0 <= rank <= JOKER:
        raise IndexError("there is no such rank: ranks run from 2 to 14, and the joker is 15")
    return index(rank)


@struct
@showing("_rules", *ROLES, *MARKS, *NUMBERS, *FLAGS, *CHOICES, "decks", "cards")
@showing("_rules", *RANK_SETS, kind=BitSet)
class Rules(RuleAttributes):
    """The rules of a table, read-only. `RuleAttributes` and its base class declare and describe the attributes."""

    _rules: state.Rules


@struct
class View(SeatView):
    """The table as one seat sees it. A method raises IndexError for a seat or a rank that does not exist.

    Attributes:
        seat: Your seat. Seats count from 0.
        legal: The set of ranks to choose from.
    """

    _state: State
    seat: int
    legal: BitSet

    @property
    def rules(self) -> Rules:
        """The rules of this table."""
        return Rules(fixed(self._state).rules)

    def copies(self, rank: int) -> int:
        """Return your copies of `rank` where you now play from: the hand, or else the face-up row."""
        return copies_to_lay(self._state, self._state.players[index(self.seat)], checked_rank(rank))

    @property
    def hand(self) -> HandSet:
        """The set of ranks in your hand."""
        return ranks_in(self._state.players[index(self.seat)].hand)

    @property
    def may_pick_up(self) -> bool:
        """Whether PICK_UP is a legal answer."""
        return may_pick_up(self._state)

    @property
    def may_try_stock(self) -> bool:
        """Whether TRY_STOCK is a legal answer."""
        return may_try_stock(self._state)

    def in_deck(self, rank: int) -> int:
        """Return the copies of `rank` in the whole game."""
        return copies(fixed(self._state).rules.deck, checked_rank(rank))

    def legal_on(self, top: int) -> BitSet:
        """Return the set of ranks that the options allow on the rank `top`, which is 0 for none."""
        return fixed(self._state).rules.legal_on[checked_rank(top)]

    def cost(self, rank: int) -> int:
        """Return the position of `rank` in cheap-first order, from 0 to 12, or to 13 with jokers."""
        return fixed(self._state).rules.cost[checked_rank(rank)]

    # The translation of strategies turns `min(ranks, key=view.cost)` and `max` into these lookups.
    def _only_min_cost(self, ranks: int) -> int:
        return bit(cheapest_of(self._state, self._with_costs(ranks)))

    def _only_max_cost(self, ranks: int) -> int:
        return bit(dearest_of(self._state, self._with_costs(ranks)))

    def _with_costs(self, ranks: int) -> int:
        if rarely(not ranks or ranks & ~(ALL_RANKS | fixed(self._state).rules.ranks)):
            raise ValueError("only a set of ranks has a cheapest")
        return ranks

    @property
    def top(self) -> int:
        """The rank of the uppermost pile card that is not glass, or 0."""
        return self._state.centre.top

    @property
    def pile_size(self) -> int:
        """The number of cards in the pile."""
        return size_of(self._state.centre.pile)

    @property
    def pile(self) -> BitSet:
        """The set of ranks in the pile."""
        return ranks_in(self._state.centre.pile)

    def in_pile(self, rank: int) -> int:
        """Return the copies of `rank` in the pile."""
        return copies(self._state.centre.pile, checked_rank(rank))

    def run(self, rank: int) -> int:
        """Return how many of the pile's uppermost cards, in a row, are of `rank`."""
        needs_history()
        return self._state.centre.run if rank == self._state.centre.run_rank else 0

    def gone(self, rank: int) -> int:
        """Return the copies of `rank` that have left the game."""
        return copies(self._state.centre.gone, checked_rank(rank))

    @property
    def stock_size(self) -> int:
        """The number of cards left to draw."""
        return self._state.centre.stock_size

    @property
    def turn(self) -> int:
        """This turn's number. The opening is 1, and the swap is 0."""
        return self._state.centre.turn

    @property
    def direction(self) -> int:
        """The direction of play: 1 for clockwise, -1 for anticlockwise."""
        return 1 if self._state.centre.direction == CLOCKWISE else -1

    @property
    def still_in(self) -> int:
        """The number of players who have cards."""
        return self._state.centre.still_in

    def after(self, seat: int) -> int:
        """Return the nearest seat to `seat` that is still in, in the direction of play."""
        return nearest_in(self._state, self._checked(seat), self._state.centre.direction)

    def before(self, seat: int) -> int:
        """Return the nearest seat to `seat` that is still in, against the direction of play."""
        return nearest_in(self._state, self._checked(seat), self._state.centre.direction ^ 1)

    def hand_size(self, seat: int) -> int:
        """Return the number of cards in the hand of `seat`. While another seat swaps, it is the number dealt."""
        swap = self._state.swap
        if rarely(swap.places_left) and seat == self._state.match.seat and seat != self.seat:
            return size_of(swap.dealt_hand)
        return size_of(self._player(seat).hand)

    def face_up_size(self, seat: int) -> int:
        """Return the number of cards in the face-up row of `seat`."""
        return size_of(self._player(seat).face_up)

    def face_down_size(self, seat: int) -> int:
        """Return the number of cards in the face-down row of `seat`."""
        return self._player(seat).face_down_size

    def cards_left(self, seat: int) -> int:
        """Return the number of cards that `seat` has in all three zones."""
        player = self._player(seat)
        if rarely(self.turn == 0):
            return size_of(player.hand) + size_of(player.row) + player.face_down_size
        return cards_held(player)

    def face_up(self, seat: int, rank: int) -> int:
        """Return the copies of `rank` in the face-up row of `seat`."""
        return copies(self._player(seat).face_up, checked_rank(rank))

    def face_up_ranks(self, seat: int) -> BitSet:
        """Return the set of ranks in the face-up row of `seat`."""
        return ranks_in(self._player(seat).face_up)

    def seen(self, seat: int, rank: int) -> int:
        """Return the copies of `rank` that all saw enter the hand of `seat`, and that it has not laid since."""
        return copies(self._seen(seat), checked_rank(rank))

    def seen_ranks(self, seat: int) -> BitSet:
        """Return the set of ranks that `seat` is known to have in hand."""
        return ranks_in(self._seen(seat))

    def seen_size(self, seat: int) -> int:
        """Return the number of cards that `seat` is known to have in hand."""
        return size_of(self._seen(seat))

    def ruled_out(self, seat: int, rank: int) -> int:
        """Return how many of the unseen cards in the hand of `seat` it has shown not to be of `rank`."""
        return copies(ruled_out_of(self._player(seat)), checked_rank(rank))

    def lacks(self, seat: int) -> BitSet:
        """Return the set of ranks that everyone knows the hand of `seat` not to hold."""
        player, ranks = self._player(seat), fixed(self._state).rules.ranks
        if self.turn == 0:
            return 0
        return ranks & ranks_ruled_out(ruled_out_of(player), unseen_in_hand(player) - 1) & ~ranks_in(player.seen)

    def unseen(self, rank: int) -> int:
        """Return the copies of `rank` that you cannot locate: in the stock, face down, or in another hand."""
        known = self.in_pile(rank) + self.gone(rank) + copies(self._player(self.seat).hand, rank)
        for seat in range(self.players):
            is_mine = seat == self.seat
            known += 0 if is_mine else self.seen(seat, rank)
            in_swap = is_mine and self.turn == 0  # the row as dealt is then part of the hand
            known += copies(self._player(seat).row, rank) if in_swap else self.face_up(seat, rank)
        return self.in_deck(rank) - known

    def _player(self, seat: int) -> Player:
        return self._state.players[self._checked(seat)]

    def _seen(self, seat: int) -> Bag:
        needs_history()
        return self._player(seat).seen

    def __str__(self) -> str:
        return describe(self._state, self.seat)


@compiled
def cheapest(view: View, ranks: int) -> int:
    """Return the first of the set `ranks` in the cheap-first order of the table of `view`, or 0 if it is empty.

    The order is: ranked cards upward, then wild, glass, burn and attack.
    """
    return cheapest_of(view._state, ranks)


@compiled
def dearest(view: View, ranks: int) -> int:
    """Return the last of the set `ranks` in the cheap-first order of the table of `view`, or 0 if it is empty."""
    return dearest_of(view._state, ranks)
