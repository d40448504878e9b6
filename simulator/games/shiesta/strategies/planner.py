"""A search by truncated rollouts on top of `master`.

A whole rollout would cost much and say little, since its end is mostly luck. So each stops after a few of the
player's turns, and takes the network's value of those. The moves race: one that falls well behind is eliminated.
"""

import numpy as np

from simulator.games.shiesta.strategies.features import describe, goal_now, list_lays
from simulator.games.shiesta.strategies.master import choose_as_master, master, score_noise_for
from simulator.games.shiesta.view import Lay, View
from simulator.games.shiesta.worlds import imagine
from simulator.jit.compiling import compiled
from simulator.kernel.bits import bit, each, how_many, index
from simulator.learning.feature_buffer import FeatureBuffer, new_feature_buffer
from simulator.learning.network import SCORE_UNIT
from simulator.learning.players import BundledStrategy, Goal
from simulator.strategies.strategy import between

_ONE = 2**14  # probabilities are in fixed point, so that every processor makes the same move
_STEPS, _RANGE = 128, 6  # the sigmoid's lookup table: entries for each unit of log-odds, and their range
_SIGMOID = np.rint(_ONE / (1 + np.exp(-np.arange(-_RANGE * _STEPS, _RANGE * _STEPS + 1) / _STEPS))).astype(np.int16)

_MOST_RACING = 5
_LOOP_NOISE = SCORE_UNIT // 8  # the score noise from which a game is taken to be in a loop
_PRUNING_GAP = _ONE // 16  # a move that the network puts further behind is not tried
_PRIOR_WEIGHT = 4  # the network's own opinion of a move counts as so many rollouts
_RACE_MARGIN = _ONE // 5  # a move drops out when it is this far behind in the mean, divided by the root of its rollouts


@compiled
def _probability(score: int) -> int:
    """Return the probability, out of _ONE, that the network's score stands for as log-odds."""
    place = score // (SCORE_UNIT // _STEPS) + _RANGE * _STEPS
    return int(_SIGMOID[index(min(max(place, 0), len(_SIGMOID) - 1))])


@compiled
def _score_moves(buffer: FeatureBuffer, view: View, goal: int) -> int:
    """List the moves and, if there is a choice, score them. Return the index of `master`'s move."""
    list_lays(buffer, view)
    if buffer.count == 1:
        return 0
    describe(buffer, view, goal)
    return choose_as_master(buffer, view, score_noise_for(view))


@compiled
def _rollout_value(view: View, move: Lay, seed: int, goal: int, turns: int) -> int:
    """Return the probability of the goal after this move, from one truncated rollout.

    It is a weighted mean of the network's values at the player's next choices: each takes a quarter of the weight left.
    """
    world, buffer, me = imagine(view, seed), new_feature_buffer(), view.seat
    value, weight_left, last = 0, _ONE, 0
    world.apply(move)
    while turns and not world.is_over:
        seen = world.look()
        if not seen.cards_left(me) or goal != goal_now(seen, goal):
            last = _ONE * (goal == Goal.SURVIVE or seen._state.match.winner == me)
            break
        chosen = buffer.moves[index(_score_moves(buffer, seen, goal if seen.seat == me else Goal.AUTO.value))]
        if seen.seat == me and buffer.count > 1:
            last, turns = _probability(chosen.score), turns - 1
            value, weight_left = value + weight_left // 4 * last, weight_left - weight_left // 4
        world.apply(Lay(chosen.what, chosen.how))
    if world.is_over:
        survived = 1 - world.loss(me) if world.length else 0.0
        last = int(_ONE * (survived if goal == Goal.SURVIVE else world.win(me)))
    return (value + weight_left * last) // _ONE


@compiled
def _best_among(buffer: FeatureBuffer, among: int) -> int:
    """Return the index of the move with the highest score in this bit set of indexes."""
    best = -1
    for place in each(among):
        best = place if best < 0 or buffer.moves[place].score > buffer.moves[index(best)].score else best
    return index(best)


@compiled
def _plan(view: View, goal: int, rollouts: int, turns: int) -> Lay:
    """Race the network's best few moves over at most so many rollouts each, and return the leader."""
    buffer = new_feature_buffer()
    best, racing = _score_moves(buffer, view, goal), 0
    if buffer.count > 1 and score_noise_for(view) < _LOOP_NOISE:  # a plan would only go round a loop again
        untried = 0
        for place in range(buffer.count):
            untried |= bit(place)
            buffer.moves[index(place)].score = _PRIOR_WEIGHT * _probability(buffer.moves[index(place)].score)
        for _ in range(min(buffer.count, _MOST_RACING)):
            place = _best_among(buffer, untried)
            untried ^= bit(place)
            racing |= bit(place) * (
                buffer.moves[index(best)].score - buffer.moves[place].score < _PRIOR_WEIGHT * _PRUNING_GAP
            )
    first_seed, played = view.random_below(2**62), 0
    while played < rollouts and how_many(racing) > 1:
        for place in each(racing):
            move = buffer.moves[place]
            move.score += _rollout_value(view, Lay(move.what, move.how), first_seed + played, buffer.goal, turns)
        best, played = _best_among(buffer, racing), played + 1
        for place in each(racing):
            behind = buffer.moves[index(best)].score - buffer.moves[place].score
            racing ^= bit(place) * (behind * behind > _RACE_MARGIN * _RACE_MARGIN * (played + _PRIOR_WEIGHT))
    return Lay(buffer.moves[index(best)].what, buffer.moves[index(best)].how)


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
