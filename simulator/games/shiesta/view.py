"""What a Shiesta player could know, with perfect memory, and the moves that they may answer with."""

from typing import TYPE_CHECKING, Any

from simulator.games.shiesta import state
from simulator.games.shiesta.cards import cards_held, cheapest_of, copies_to_lay, dearest_of, is_out
from simulator.games.shiesta.ranks import ALL_RANKS, JOKER
from simulator.games.shiesta.state import CHOICES, CLOCKWISE, FLAGS, MARKS, NUMBERS, RANK_SETS, ROLES, Player, State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.jit.structs import showing, struct
from simulator.kernel.bags import copies, ranks_in, size_of
from simulator.kernel.bits import BitSet, HandSet, bit, index, rarely
from simulator.kernel.views import SeatView


@struct
class Lay:
    """Lay `count` cards of `rank`."""

    rank: int
    count: int


PICK_UP = Lay(-1, 0)  # take the pile, where `view.may_pick_up`
TRY_STOCK = Lay(-2, 0)  # turn the top card of the stock, where `view.may_try_stock`
KEEP = -1  # in the swap: leave the cards as they were dealt


@compiled
def checked_rank(rank: int) -> int:
    if not 0 <= rank <= JOKER:
        raise IndexError("there is no such rank: ranks run from 2 to 14, and the joker is 15")
    return index(rank)


@struct
@showing("_rules", *ROLES, *MARKS, *NUMBERS, *FLAGS, *CHOICES, "decks", "cards")
@showing("_rules", *RANK_SETS, kind=BitSet)
class Rules:
    """Every option by its name. A role or a mark is its lowest rank, or 0, and `wild_ranks` and its kin are sets."""

    _rules: state.Rules

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


@struct
class View(SeatView):
    """The table as one seat sees it. Seats count from 0, and `legal` is the set of ranks to choose from."""

    _state: State
    seat: int
    legal: BitSet

    @property
    def rules(self) -> Rules:
        """The rules of this table."""
        return Rules(fixed(self._state).rules)

    def copies(self, rank: int) -> int:
        """Your copies of a rank where you now play from: the hand, or else the face-up row."""
        return copies_to_lay(self._state, self._state.players[index(self.seat)], checked_rank(rank))

    @property
    def hand(self) -> HandSet:
        """The set of ranks in your hand."""
        return ranks_in(self._state.players[index(self.seat)].hand)

    @property
    def may_pick_up(self) -> bool:
        """Whether PICK_UP is a legal answer."""
        return fixed(self._state).rules.voluntary_pickup and self._state.centre.run > 0

    @property
    def may_try_stock(self) -> bool:
        """Whether TRY_STOCK is a legal answer."""
        centre = self._state.centre
        return fixed(self._state).rules.stock_try and centre.stock_size > 0 and centre.turn > centre.forced_turn

    def in_deck(self, rank: int) -> int:
        """Copies of a rank in the whole game."""
        return copies(fixed(self._state).rules.deck, checked_rank(rank))

    def legal_on(self, top: int) -> BitSet:
        """The set of ranks that may be laid on this top."""
        return fixed(self._state).rules.legal_on[checked_rank(top)]

    def cost(self, rank: int) -> int:
        """A rank's place in cheap-first order, from 0 to 12, or to 13 with jokers."""
        return fixed(self._state).rules.cost[checked_rank(rank)]

    # With these, compiled `min(ranks, key=view.cost)` and `max` need no search.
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
        """The uppermost pile card that is not glass, or 0."""
        return self._state.centre.top

    @property
    def pile_size(self) -> int:
        """The cards in the pile."""
        return size_of(self._state.centre.pile)

    @property
    def pile(self) -> BitSet:
        """The set of ranks in the pile."""
        return ranks_in(self._state.centre.pile)

    def in_pile(self, rank: int) -> int:
        """Copies of a rank in the pile."""
        return copies(self._state.centre.pile, checked_rank(rank))

    def run(self, rank: int) -> int:
        """How many of the pile's uppermost cards, in a row, have this rank."""
        return self._state.centre.run if rank == self._state.centre.run_rank else 0

    def gone(self, rank: int) -> int:
        """Copies of a rank that have left the game."""
        return copies(self._state.centre.gone, checked_rank(rank))

    @property
    def stock_size(self) -> int:
        """The cards left to draw."""
        return self._state.centre.stock_size

    @property
    def turn(self) -> int:
        """This turn's number. The opening is 1, and the swap is 0."""
        return self._state.centre.turn

    @property
    def direction(self) -> int:
        """1 for clockwise, -1 for anticlockwise."""
        return 1 if self._state.centre.direction == CLOCKWISE else -1

    @property
    def still_in(self) -> int:
        """The players who have cards."""
        return self._state.centre.still_in

    def after(self, seat: int) -> int:
        """The next seat still in, in the direction of play."""
        return self._nearest(seat, self._state.centre.direction)

    def before(self, seat: int) -> int:
        """The next seat still in, against the direction of play."""
        return self._nearest(seat, self._state.centre.direction ^ 1)

    def _nearest(self, seat: int, direction: int) -> int:
        seat = index(self._player(seat).neighbour[index(direction)])
        while is_out(self._state.players[index(seat)]):  # the links of a seat that is out are not kept up
            seat = index(self._state.players[index(seat)].neighbour[index(direction)])
        return seat

    def hand_size(self, seat: int) -> int:
        """The cards in a seat's hand. Nobody else sees the row that joins a hand while its seat swaps."""
        swap = self._state.swap
        if rarely(swap.places_left) and seat == self._state.match.seat and seat != self.seat:
            return size_of(swap.dealt_hand)
        return size_of(self._player(seat).hand)

    def face_up_size(self, seat: int) -> int:
        """The cards in a seat's face-up row."""
        return size_of(self._player(seat).face_up)

    def face_down_size(self, seat: int) -> int:
        """The cards in a seat's face-down row."""
        return self._player(seat).face_down_size

    def cards_left(self, seat: int) -> int:
        """A seat's cards in all three zones."""
        player = self._player(seat)
        if rarely(self.turn == 0):
            return size_of(player.hand) + size_of(player.row) + player.face_down_size
        return cards_held(player)

    def face_up(self, seat: int, rank: int) -> int:
        """Copies of a rank in a seat's face-up row."""
        return copies(self._player(seat).face_up, checked_rank(rank))

    def face_up_ranks(self, seat: int) -> BitSet:
        """The set of ranks in a seat's face-up row."""
        return ranks_in(self._player(seat).face_up)

    def seen(self, seat: int, rank: int) -> int:
        """Copies of a rank that all saw enter a seat's hand, and that it has not laid since."""
        return copies(self._player(seat).seen, checked_rank(rank))

    def seen_ranks(self, seat: int) -> BitSet:
        """The set of ranks for which `seen` is not 0."""
        return ranks_in(self._player(seat).seen)

    def seen_size(self, seat: int) -> int:
        """The sum of `seen` over all ranks."""
        return size_of(self._player(seat).seen)

    def unseen(self, rank: int) -> int:
        """Copies of a rank whose place you do not know: in the stock, face down, or in another hand."""
        known = self.in_pile(rank) + self.gone(rank) + copies(self._player(self.seat).hand, rank)
        for seat in range(self.players):
            is_mine = seat == self.seat
            known += 0 if is_mine else self.seen(seat, rank)
            in_swap = is_mine and self.turn == 0  # the row as dealt is then part of the hand
            known += copies(self._player(seat).row, rank) if in_swap else self.face_up(seat, rank)
        return self.in_deck(rank) - known

    def _player(self, seat: int) -> Player:
        return self._state.players[self._checked(seat)]

    def __str__(self) -> str:
        from simulator.games.shiesta.narration import describe

        return describe(self._state, self.seat)


@compiled
def cheapest(view: View, ranks: int) -> int:
    """The first of a set in cheap-first order: ranked cards upward, then wild, glass, burn, attack. Of none, 0."""
    return cheapest_of(view._state, ranks)


@compiled
def dearest(view: View, ranks: int) -> int:
    """The last of a set in cheap-first order. Of none, 0."""
    return dearest_of(view._state, ranks)
