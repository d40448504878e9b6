"""The built-in players, and the imagined games that a player of your own may search."""

from crazy_eights.cards import EIGHTS, of_suit, points
from crazy_eights.engine import LAY, STEPS, determinize, look_at_hand, look_at_suits
from crazy_eights.state import State, View
from simulator.games import between, compiled, copy_to_imagine, each, how_many, strategy_for, struct, world_of

strategy = strategy_for("eights", ["lay", "suit"])


@struct
class World(world_of(STEPS)):
    _state: State
    _number: int

    def look(self) -> View:
        return look_at_hand(self._state) if self.decision == LAY else look_at_suits(self._state)


@compiled
def imagine(view: View, guess: int) -> World:
    """The game as it might be, given the view."""
    state = copy_to_imagine(view, guess)
    determinize(state, view.seat)
    return World(state, state.match.games_begun)


@strategy
def thrifty(view: View, length: float = between(-10.0, 10.0, default=5.0)) -> int:
    """Keep eights for last. Shed points, counting `length` more for each card held in the suit."""
    best, most = 0, -1e9
    for card in each(view.legal & ~EIGHTS or view.legal):
        worth = points(card) + length * how_many(view.hand & of_suit(card // 13))
        if worth > most:
            best, most = card, worth
    return best


@strategy
def random(view: View) -> int:
    """Lay any legal card."""
    return view.random_member(view.legal)
