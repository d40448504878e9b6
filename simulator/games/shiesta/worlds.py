"""Imagined games of Shiesta: a guess at the hidden cards, played on by the engine's own steps."""

from collections.abc import Callable

from simulator.games.shiesta.deal import look_at_swap
from simulator.games.shiesta.decisions import STEPS
from simulator.games.shiesta.determinization import determinize
from simulator.games.shiesta.engine import LAY, SWAP, look_at_turn
from simulator.games.shiesta.state import BEFORE_PLAY, State
from simulator.games.shiesta.view import Lay, View
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.jit.structs import struct
from simulator.kernel.bags import empty
from simulator.kernel.bits import index
from simulator.search.worlds import copy_to_imagine, world_of

# An imagined game that lasts this much longer for each deck is taken to go on for ever.
HORIZON = 1_000


@struct
class World(world_of(STEPS)):  # type: ignore[misc]
    _state: State
    _number: int

    def look(self) -> View:
        """What the seat that is to decide knows."""
        if self.is_over:
            raise ValueError("this world's game is over, so nobody has a view")
        return look_at_turn(self._state) if self.decision == LAY else look_at_swap(self._state)


@compiled
def imagine(view: View, guess: int, remember: bool = True) -> World:
    """The game as it might be, given the view. `guess` is any whole number, and fixes how the unseen cards lie.

    Without `remember`, the cards seen to enter other hands count as unseen.
    """
    if not view.legal or view.seat != view._state.match.seat:
        raise ValueError("a game can be imagined only from a view that has a decision to make")
    state, rules = copy_to_imagine(view, guess), fixed(view._state).rules
    centre = state.centre
    for seat in range(0 if remember else view.players):
        if seat != view.seat:
            empty(state.players[index(seat)].seen)
    determinize(state, index(view.seat))
    centre.turn_limit = min(rules.max_turns, view.turn + HORIZON * rules.decks)
    centre.last_turn = BEFORE_PLAY if state.match.decision == SWAP else centre.turn_limit
    return World(state, state.match.games_begun)


@compiled
def rollout(
    view: View, move: Lay, policy: Callable[[View], Lay], guess: int, remember: bool = True
) -> tuple[float, float]:
    """Imagine making `move`, and everyone playing on by `policy`. Gives your shares of the win and of the loss.

    An unfinished game counts as lost.
    """
    world = imagine(view, guess, remember)
    world.apply(move)
    world.play_on(policy)
    return (world.win(view.seat), world.loss(view.seat)) if world.length else (0.0, 1.0)
