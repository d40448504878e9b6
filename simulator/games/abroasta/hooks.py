"""Abroasta's hooks, and the tables that they get. docs/reference/rule-files.md describes them."""

from pathlib import Path

from simulator.games.abroasta.cards import legal_moves
from simulator.games.abroasta.engine import pile_and_penalty
from simulator.games.abroasta.narration import describe
from simulator.games.abroasta.ranks import ACE, KING, MOVE_NAMES, Rank
from simulator.games.abroasta.rules import MOST_POINTS
from simulator.games.abroasta.state import State
from simulator.games.abroasta.view import View, checked_rank
from simulator.games.hooks.declaration import Hook, Hooks
from simulator.games.hooks.tables import ReadOnly, WithMemory, table_struct, whole
from simulator.jit.compiling import compiled
from simulator.kernel.bits import index

_RANKS = range(ACE, KING + 1)


class _OpenView(View):
    """A view that also shows every hand."""

    def in_hand(self, seat: int, rank: int) -> int:
        """Return the copies of `rank` in the hand of `seat`."""
        return index(self._state.players[self._checked(whole(seat))].count[checked_rank(whole(rank))])

    def __str__(self) -> str:
        return describe(self._state)


@table_struct
class ReadOnlyTable(ReadOnly, _OpenView):
    """The table of `may_build`, which changes nothing."""

    _file: int


@table_struct
class Table(WithMemory, _OpenView):
    """The whole state, as a hook reads it. Only `round_score` has `finisher` and `taken`.

    It has the members of the race's view. Those that are about your own cards are about those of the hook's `seat`.
    """

    _file: int

    @property
    def finisher(self) -> int:
        """The seat that ended this round's race, or -1 if it was blocked."""
        return self._state.progress.finisher

    def taken(self, seat: int) -> int:
        """Return the number of cards in the pile that `seat` took."""
        return pile_and_penalty(self._state, self._checked(whole(seat)))[0]


@compiled
def _look(state: State, seat: int) -> View:
    return View(state, seat, legal_moves(state, index(seat)), False)


@compiled
def _points(state: State) -> tuple[int, int]:
    return -MOST_POINTS, MOST_POINTS


HOOKS = Hooks(
    game="abroasta",
    state=State,
    points=(  # in the order of their numbers in state.py
        Hook("may_build", ("rank", "top", "usual"), ReadOnlyTable, bool),
        Hook("round_score", ("seat", "usual"), Table, int, limits=_points),
    ),
    look=_look,
    ranks=_RANKS,
    tops=_RANKS,
    constants=("rules", "players"),
    rank_class=Rank,
    rank_names=dict(enumerate(MOVE_NAMES)),
    template=Path(__file__).with_name("new_rule.txt"),
)
