"""A search by truncated rollouts on top of a network, for `planner` and `champion`.

A whole rollout would cost much and say little, since its end is mostly luck. So each stops after a few of the
player's turns, and takes the network's value of those. The moves race: one that falls well behind is eliminated.
"""

from collections.abc import Callable

import numpy as np

from simulator.games.shiesta.decisions import STEPS
from simulator.games.shiesta.strategies.features import goal_now
from simulator.games.shiesta.view import Lay, View, cheapest
from simulator.games.shiesta.worlds import imagine
from simulator.jit.compiling import compiled
from simulator.kernel.bits import bit, each, has_bit, how_many, index
from simulator.learning.feature_buffer import FeatureBuffer, new_feature_buffer
from simulator.learning.network import SCORE_UNIT
from simulator.learning.players import Goal

ONE = 2**14  # probabilities are in fixed point, so that every processor makes the same move
_STEPS, _RANGE = 128, 6  # the sigmoid's lookup table: entries for each unit of log-odds, and their range
_SIGMOID = np.rint(ONE / (1 + np.exp(-np.arange(-_RANGE * _STEPS, _RANGE * _STEPS + 1) / _STEPS))).astype(np.int16)

_RACE_MARGIN = ONE // 5  # a move drops out when it is this far behind in the mean, divided by the root of its rollouts


@compiled
def _probability(score: int) -> int:
    """Return the probability, out of ONE, that the network's score stands for as log-odds."""
    place = score // (SCORE_UNIT // _STEPS) + _RANGE * _STEPS
    return int(_SIGMOID[index(min(max(place, 0), len(_SIGMOID) - 1))])


@compiled
def best_among(buffer: FeatureBuffer, among: int) -> int:
    """Return the index of the move with the highest score in this bit set of indexes."""
    best = -1
    for place in each(among):
        best = place if best < 0 or buffer.moves[place].score > buffer.moves[index(best)].score else best
    return index(best)


def racing_search(
    score_moves: Callable[[FeatureBuffer, View, int], int],
    most_racing: int,
    prior_weight: int,
    pruning_gap: int,
    infer: bool,
) -> Callable[[FeatureBuffer, View, int, int, int, bool], int]:
    """Return the compiled `race(buffer, view, best, rollouts, turns, mixed)` for one network.

    Args:
        score_moves: Lists a view's moves in a buffer, scores them for a goal, and returns the index of the one to make.
        most_racing: The most moves to try.
        prior_weight: The network's own opinion of a move counts as so many rollouts.
        pruning_gap: A move that the network puts further behind, out of ONE, is not tried.
        infer: Whether the unseen cards must agree with what each seat has shown that it lacks.
    """

    def roll_out(view: View, move: Lay, seed: int, goal: int, turns: int, is_simple: bool) -> int:
        """Return the probability of the goal after this move, from one truncated rollout.

        It is a weighted mean of the network's values at the player's next choices. Each takes a quarter of the rest.
        The others play by the network too, or in a simple rollout lay their cheapest cards.
        """
        world, buffer, me = imagine(view, seed, True, infer), new_feature_buffer(), view.seat
        value, weight_left, last = 0, ONE, 0
        while True:
            world.apply(move)  # in one place only, since each call inlines the engine
            if not turns or world.is_over:
                break
            seen = world.look()
            if not seen.cards_left(me) or goal != goal_now(seen, goal):
                last = ONE * (goal == Goal.SURVIVE or seen._state.match.winner == me)
                break
            if is_simple and seen.seat != me:
                rank = cheapest(seen, seen.legal)
                move = Lay(rank, 1 if has_bit(seen.rules.free, rank) else seen.copies(rank))
                continue
            chosen = buffer.moves[index(score_moves(buffer, seen, goal if seen.seat == me else Goal.AUTO.value))]
            if seen.seat == me and buffer.count > 1:
                last, turns = _probability(chosen.score), turns - 1
                value, weight_left = value + weight_left // 4 * last, weight_left - weight_left // 4
            move = Lay(chosen.what, chosen.how)
        if world.is_over:
            survived = 1 - world.loss(me) if world.length else 0.0
            last = int(ONE * (survived if goal == Goal.SURVIVE else world.win(me)))
        return (value + weight_left * last) // ONE

    rollout_value = STEPS.compiled(roll_out, score_moves.__module__)

    def race(buffer: FeatureBuffer, view: View, best: int, rollouts: int, turns: int, mixed: bool) -> int:
        """Race the scored moves that are close to the `best` over at most so many rollouts, and return the leader.

        If they are `mixed`, every other rollout is simple. That costs less, and so goes one turn further.
        """
        racing, untried, scored = 0, 0, buffer.count * (buffer.count > 1)  # an only move has no score
        for place in range(scored):
            untried |= bit(place)
            buffer.moves[index(place)].score = prior_weight * _probability(buffer.moves[index(place)].score)
        for _ in range(min(scored, most_racing)):
            place = best_among(buffer, untried)
            untried ^= bit(place)
            behind = buffer.moves[index(best)].score - buffer.moves[place].score
            racing |= bit(place) * (behind < prior_weight * pruning_gap)
        first_seed, played = view.random_below(2**62), 0
        while played < rollouts and how_many(racing) > 1:
            seed, is_simple = first_seed + played, mixed and played % 2 == 0
            for place in each(racing):
                move = Lay(buffer.moves[place].what, buffer.moves[place].how)
                buffer.moves[place].score += rollout_value(view, move, seed, buffer.goal, turns + is_simple, is_simple)
            best, played = best_among(buffer, racing), played + 1
            for place in each(racing):
                behind = buffer.moves[index(best)].score - buffer.moves[place].score
                racing ^= bit(place) * (behind * behind > _RACE_MARGIN * _RACE_MARGIN * (played + prior_weight))
        return best

    return STEPS.compiled(race, score_moves.__module__)
