"""A search by truncated rollouts on top of `master`."""

from simulator.games.shiesta.strategies.features import describe, list_lays
from simulator.games.shiesta.strategies.master import LOOP_NOISE, choose_as_master, master, score_noise_for
from simulator.games.shiesta.strategies.truncated_rollouts import ONE, racing_search
from simulator.games.shiesta.view import Lay, View
from simulator.jit.compiling import compiled
from simulator.kernel.bits import index
from simulator.learning.feature_buffer import FeatureBuffer, new_feature_buffer
from simulator.learning.players import BundledStrategy, Goal
from simulator.strategies.strategy import between


@compiled
def _score_moves(buffer: FeatureBuffer, view: View, goal: int) -> int:
    """List the moves and, if there is a choice, score them. Return the index of `master`'s move."""
    list_lays(buffer, view)
    if buffer.count == 1:
        return 0
    describe(buffer, view, goal)
    return choose_as_master(buffer, view, score_noise_for(view))


_race = racing_search(_score_moves, most_racing=5, prior_weight=4, pruning_gap=ONE // 16, infer=False)


@compiled
def _plan(view: View, goal: int, rollouts: int, turns: int) -> Lay:
    """Race the network's best few moves over at most so many rollouts each, and return the leader."""
    buffer = new_feature_buffer()
    best = _score_moves(buffer, view, goal)
    move = buffer.moves[index(_race(buffer, view, best, rollouts * (score_noise_for(view) < LOOP_NOISE), turns, False))]
    return Lay(move.what, move.how)


def _lay(
    view: View,
    goal: Goal = Goal.AUTO,
    rollouts: int = between(1, 10_000, default=12, tunable=False, meaning="The most imagined games for each move."),
    turns: int = between(1, 100, default=3, tunable=False, meaning="Your further choices in each imagined game."),
) -> Lay:
    """Try `master`'s best few moves in short imagined games, in which everyone plays as `master`.

    It guesses the unseen cards, and every move meets the same guesses. It swaps as `master` does, and takes its goal.
    """
    return _plan(view, goal, rollouts, turns)


planner = BundledStrategy(
    master.game,
    {"lay": _lay, "swap": master.functions["swap"]},
    "planner",
    untrained_settings=master.untrained_settings,
)
