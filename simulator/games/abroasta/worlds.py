"""Abroasta's worlds: determinizations that a strategy plays on by the engine's own steps."""

from simulator.games.abroasta.decisions import STEPS
from simulator.games.abroasta.determinization import determinize, perceive
from simulator.games.abroasta.engine import look_at_race, look_at_slap
from simulator.games.abroasta.state import REACH, SLAP, State
from simulator.games.abroasta.view import SlapView, View
from simulator.jit.compiling import compiled
from simulator.jit.structs import struct
from simulator.kernel.bits import index
from simulator.search.worlds import copy_to_imagine, world_of


@struct
class World(world_of(STEPS)):  # type: ignore[misc]
    """A determinization of Abroasta, which `imagine` makes. docs/reference/stepping.md describes it."""

    _state: State
    _number: int

    def look(self) -> View:
        """Return the view of the seat that is to reach."""
        if self.decision != REACH:
            raise ValueError("nobody is to reach in this world: see world.decision")
        return look_at_race(self._state)

    def look_at_slap(self) -> SlapView:
        """Return the view of the seat that is to aim a slap."""
        if self.decision != SLAP:
            raise ValueError("nobody is to slap in this world: see world.decision")
        return look_at_slap(self._state)

    @property
    def round(self) -> int:
        """The number of the current round."""
        return self._live.centre.round


@compiled
def imagine(view: View | SlapView, guess: int, infer: bool = False) -> World:
    """Return a world in which all that the view hides is drawn afresh.

    Args:
        view: A view that has a decision to make.
        guess: Any whole number. It is the seed of the unseen cards and the reaction times.
        infer: It changes nothing, since no move in this game shows what a hand lacks.
    """
    if view.seat != view._state.match.seat or view._state.match.decision < 0:
        raise ValueError("a game can be imagined only from a view that has a decision to make")
    state = copy_to_imagine(view, guess)
    perceive(state)
    determinize(state, index(view.seat))
    return World(state, state.match.games_begun)
