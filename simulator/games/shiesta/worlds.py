"""Shiesta's worlds: determinizations that a strategy plays on by the engine's own steps."""

from collections.abc import Callable

from simulator.games.shiesta.deal import look_at_swap
from simulator.games.shiesta.decisions import STEPS
from simulator.games.shiesta.determinization import determinize, determinize_inferring
from simulator.games.shiesta.engine import LAY, SWAP, look_at_turn
from simulator.games.shiesta.state import BEFORE_PLAY, State
from simulator.games.shiesta.view import Lay, View
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.jit.structs import struct
from simulator.kernel.bags import empty
from simulator.kernel.bits import index
from simulator.search.worlds import copy_to_imagine, world_of

# A world is unfinished after this many more turns for each deck.
HORIZON = 1_000


@struct
class World(world_of(STEPS)):  # type: ignore[misc]
    """A determinization of Shiesta, which `imagine` makes. docs/reference/stepping.md describes it."""

    _state: State
    _number: int

    def look(self) -> View:
        """Return the view of the seat that is to decide."""
        if self.is_over:
            raise ValueError("this world's game is over, so nobody has a view")
        return look_at_turn(self._state) if self.decision == LAY else look_at_swap(self._state)


@compiled
def imagine(view: View, guess: int, remember: bool = True, infer: bool = False) -> World:
    """Return a world in which all that the view hides is drawn afresh.

    Args:
        view: A view that has a decision to make.
        guess: Any whole number. It is the seed of the unseen cards.
        remember: If false, the cards that were seen to enter other hands count as unseen.
        infer: Whether to draw only cards that agree with what each seat has shown that it lacks.
    """
    if not view.legal or view.seat != view._state.match.seat:
        raise ValueError("a game can be imagined only from a view that has a decision to make")
    state, rules = copy_to_imagine(view, guess), fixed(view._state).rules
    centre = state.centre
    for seat in range(0 if remember else view.players):
        if seat != view.seat:
            empty(state.players[index(seat)].seen)
    if infer:
        determinize_inferring(state, index(view.seat))
    else:
        determinize(state, index(view.seat))
    centre.turn_limit = min(rules.max_turns, view.turn + HORIZON * rules.decks)
    centre.last_turn = BEFORE_PLAY if state.match.decision == SWAP else centre.turn_limit
    return World(state, state.match.games_begun)


@compiled
def rollout(
    view: View, move: Lay, policy: Callable[[View], Lay], guess: int, remember: bool = True
) -> tuple[float, float]:
    """Play one determinization to its end, starting with a move of yours.

    Args:
        view: A view that has a card to lay.
        move: Your move.
        policy: A function from a view to a move, by which everyone plays on.
        guess: The seed of the determinization, as for `imagine`.
        remember: As for `imagine`.

    Returns:
        Your shares of the win and of the loss. An unfinished game counts as lost.
    """
    world = imagine(view, guess, remember)
    world.apply(move)
    world.play_on(policy)
    return (world.win(view.seat), world.loss(view.seat)) if world.length else (0.0, 1.0)
