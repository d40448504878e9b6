"""Shiesta's hooks, and the tables that they get. docs/reference/rule-files.md describes them."""

from pathlib import Path

from simulator.games.hooks.declaration import Hook, Hooks
from simulator.games.hooks.tables import ReadOnly, WithMemory, table_struct, whole
from simulator.games.shiesta import actions
from simulator.games.shiesta.cards import usual_ranks
from simulator.games.shiesta.narration import describe
from simulator.games.shiesta.ranks import NAMES, NO_RANK, RANKS, Rank
from simulator.games.shiesta.state import State
from simulator.games.shiesta.view import View, checked_rank
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bags import copies
from simulator.kernel.bits import index


class _OpenView(View):
    """A view that also shows every hand."""

    def in_hand(self, seat: int, rank: int) -> int:
        """Return the copies of `rank` in the hand of `seat`."""
        return copies(self._player(whole(seat)).hand, checked_rank(whole(rank)))

    def __str__(self) -> str:
        return describe(self._state)


@table_struct
class ReadOnlyTable(ReadOnly, _OpenView):
    """The table of `may_lay`, which changes nothing."""

    _file: int


@table_struct
class StartingTable(WithMemory, _OpenView):
    """The table of `starter`, which may remember and draw, but not act."""

    _file: int


@table_struct
class Table(WithMemory, _OpenView):
    """The whole state, as a hook reads it and acts on it. Only `after_lay` and `after_pick_up` may act.

    It has the members of a view. Those that are about your own cards are about those of the hook's `seat`.
    """

    _file: int

    @property
    def next_seat(self) -> int:
        """The seat that takes the next turn. It may be set, and a seat that is out is then passed over."""
        return self._state.match.seat

    def _set_next_seat(self, seat: int) -> None:
        actions.give_turn(self._state, self._seat(seat), self.seat)

    def skip(self) -> None:
        """Pass `next_seat` on by one."""
        actions.skip(self._state)

    def reverse(self) -> None:
        """Turn play round, and make the other neighbour of the hook's seat the `next_seat`."""
        actions.reverse(self._state, self.seat)

    def burn(self) -> None:
        """Remove the pile, if there is one, from the game. The rule `burn_again` then says who leads."""
        actions.burn_pile(self._state, self.seat)

    def take_pile(self, seat: int) -> None:
        """Move the pile into the hand of `seat`."""
        actions.give_pile(self._state, self._seat(seat))

    def draw(self, seat: int, count: int) -> None:
        """Let `seat` draw `count` cards, or as many as the stock has."""
        actions.deal_more(self._state, self._seat(seat), _count(count))

    def give(self, giver: int, taker: int, rank: int, count: int) -> None:
        """Pass `count` cards of `rank`, face down, from the hand of `giver` to that of `taker`."""
        actions.give(self._state, self._seat(giver), self._seat(taker), checked_rank(whole(rank)), _count(count))

    def swap_hands(self, a: int, b: int) -> None:
        """Exchange the hands of the seats `a` and `b`."""
        actions.swap_hands(self._state, self._seat(a), self._seat(b))

    def discard(self, seat: int, rank: int, count: int) -> None:
        """Remove `count` cards of `rank` from the hand of `seat`, and from the game."""
        actions.discard(self._state, self._seat(seat), checked_rank(whole(rank)), _count(count))

    def _seat(self, seat: int) -> int:
        return self._checked(whole(seat))


@compiled
def _count(count: int) -> int:
    if count < 0:
        raise ValueError("a count of cards cannot be negative")
    return whole(count)


@compiled
def _look(state: State, seat: int) -> View:
    return View(state, seat, usual_ranks(state, state.players[index(seat)]))


@compiled
def _seats(state: State) -> tuple[int, int]:
    return 0, fixed(state).match.players - 1


HOOKS = Hooks(
    game="shiesta",
    state=State,
    points=(  # in the order of their numbers in state.py
        Hook("may_lay", ("seat", "rank", "usual"), ReadOnlyTable, bool),
        Hook("after_lay", ("seat", "rank", "count"), Table, settle=actions.settle),
        Hook("after_pick_up", ("seat", "size"), Table, settle=actions.settle),
        Hook("starter", ("usual",), StartingTable, int, limits=_seats),
    ),
    look=_look,
    ranks=RANKS,
    tops=(NO_RANK, *RANKS),
    constants=("rules", "players", "legal_on", "cost", "in_deck"),
    actions=("skip", "reverse", "burn", "take_pile", "draw", "give", "swap_hands", "discard"),
    setters=("next_seat",),
    rank_class=Rank,
    rank_names=NAMES,
    template=Path(__file__).with_name("new_rule.txt"),
)
