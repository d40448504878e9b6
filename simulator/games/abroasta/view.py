"""What an Abroasta player could know, with perfect memory, and the moves that they may answer with."""

from simulator.games.abroasta import state
from simulator.games.abroasta.narration import describe
from simulator.games.abroasta.ranks import ACE, KING
from simulator.games.abroasta.state import CLUB_FOUR, FIRST_ACE, State, top_of
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.jit.structs import showing, struct
from simulator.kernel.bits import BitSet, index
from simulator.kernel.views import SeatView

SMALLEST, LARGEST = 0, 1


@struct
class Reach:
    """The move of reaching for a pile with one card.

    Attributes:
        move: A member of `view.legal`: OPEN, or the rank to build with.
        pile: SMALLEST or LARGEST, which chooses among the piles that take the card.
    """

    move: int
    pile: int


WAIT = Reach(-1, SMALLEST)  # unless `view.must_move`


@compiled
def checked_rank(rank: int) -> int:
    """Return a rank as an index, or raise IndexError if there is no such rank."""
    if not 0 <= rank <= KING:
        raise IndexError("there is no such rank: ranks run from 1 to 13")
    return index(max(rank, ACE))  # OPEN is made with an ace


@compiled
def _checked_suit(suit: int) -> int:
    if not 0 <= suit < 4:
        raise IndexError("there is no such suit: suits run from 0 to 3")
    return index(suit)


class _RuleAttributes:
    target: int
    penalty: int
    reaction_floor: float
    sets_aside: bool
    decks: int


@struct
@showing("_rules", *_RuleAttributes.__annotations__)
class Rules(_RuleAttributes):
    """The rules of a table, read-only: the options by name, `decks`, and `sets_aside` for leftover=aside."""

    _rules: state.Rules


class _RoundView(SeatView):
    """What is known in both the race and the slap."""

    @property
    def rules(self) -> Rules:
        """The rules of this table."""
        return Rules(fixed(self._state).rules)

    @property
    def round(self) -> int:
        """This round's number, from 1."""
        return self._state.centre.round

    def total(self, seat: int) -> int:
        """Return the score of `seat` before this round."""
        return self._state.match.seats[self._checked(seat)].score


@struct
class View(_RoundView):
    """The race as one seat sees it. Wherever a method takes a rank, OPEN stands for the ace.

    Attributes:
        seat: Your seat. Seats count from 0.
        legal: The set of moves to choose from.
        must_move: 1 if WAIT is not allowed, and otherwise 0.
    """

    _state: State
    seat: int
    legal: BitSet
    must_move: int

    def copies(self, rank: int) -> int:
        """Return your copies of `rank`."""
        return self._state.players[index(self.seat)].count[checked_rank(rank)]

    def aces(self, suit: int) -> int:
        """Return the number of your aces of `suit`."""
        return self._state.players[index(self.seat)].count[FIRST_ACE + _checked_suit(suit)]

    @property
    def club_fours(self) -> int:
        """Your copies of the 4 of clubs."""
        return self._state.players[index(self.seat)].count[CLUB_FOUR]

    def hand_size(self, seat: int) -> int:
        """Return the number of cards in the hand of `seat`."""
        return index(self._state.players[self._checked(seat)].size)

    def laid(self, rank: int) -> int:
        """Return the copies of `rank` laid in this round."""
        return self._state.centre.laid[checked_rank(rank)]

    def aces_laid(self, suit: int) -> int:
        """Return the number of aces of `suit` laid in this round."""
        return self._state.centre.laid[FIRST_ACE + _checked_suit(suit)]

    @property
    def club_fours_laid(self) -> int:
        """The copies of the 4 of clubs laid in this round."""
        return self._state.centre.laid[CLUB_FOUR]

    def unseen(self, rank: int) -> int:
        """Return the copies of `rank` that are in other hands, or set aside."""
        return 4 * fixed(self._state).rules.decks - self.laid(rank) - self.copies(rank)

    def free_places(self, suit: int) -> int:
        """Return the number of starter places of `suit` that are still free."""
        return self._state.centre.free_places[_checked_suit(suit)]

    @property
    def piles(self) -> int:
        """The number of piles started so far. They are numbered from 0, oldest first."""
        return self._state.centre.piles

    def pile_size(self, pile: int) -> int:
        """Return the number of cards in `pile`."""
        return self._state.centre.pile_size[self._checked_pile(pile)]

    def pile_top(self, pile: int) -> int:
        """Return the rank on top of `pile`."""
        return top_of(self._state, self._checked_pile(pile))

    def _checked_pile(self, pile: int) -> int:
        if not 0 <= pile < self.piles:
            raise IndexError("there is no such pile: piles run from 0 to view.piles - 1")
        return index(pile)

    def wanting(self, rank: int) -> BitSet:
        """Return the set of piles that take `rank` next."""
        return self._state.centre.wanting[checked_rank(rank)]

    def __str__(self) -> str:
        return describe(self._state, self.seat)


@struct
class SlapView(_RoundView):
    """The slap as one seat sees it.

    Attributes:
        seat: Your seat. Seats count from 0.
        piles: The number of free piles. They are numbered from 0, in a fresh random order.
    """

    _state: State
    seat: int
    piles: int

    def looks(self, pile: int) -> float:
        """Return the size of the free `pile`, as your eye judges it."""
        if not 0 <= pile < self.piles:
            raise IndexError("there is no such pile: piles run from 0 to view.piles - 1")
        return self._state.perceived.looks[index(pile)]

    def __str__(self) -> str:
        looks = ", ".join(f"pile {pile}: {round(self.looks(pile), 1):g}" for pile in range(self.piles))
        totals = ", ".join(str(self.total(seat)) for seat in range(self.players))
        return f"Round {self.round}, the slap, in seat {self.seat}. Totals: {totals}.\nThe piles look like {looks}."


@compiled
def smallest_looking(view: SlapView) -> int:
    """Return the pile that looks smallest in `view`. Their order is random, so ties are broken uniformly."""
    looks, best = view._state.perceived.looks, 0
    least = looks[0]
    for pile in range(1, view.piles):
        best = pile if looks[index(pile)] < least else best
        least = min(least, looks[index(pile)])
    return best
