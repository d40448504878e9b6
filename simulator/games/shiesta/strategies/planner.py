"""A search on top of `master`.

A whole imagined game would cost much and say little, since its end is mostly luck. So each is played for a few of my
turns, and is judged by what the network thinks of those. The moves race, and one that falls well behind drops out.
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

_SURE = 2**14  # chances are whole numbers, so that every processor makes the same move
_STEPS, _REACH = 128, 6  # of the table of chances: its entries for each unit of log-odds, and how far those go
_CHANCES = np.rint(_SURE / (1 + np.exp(-np.arange(-_REACH * _STEPS, _REACH * _STEPS + 1) / _STEPS))).astype(np.int16)

_MOST_RACING = 5
_LOOPING = SCORE_UNIT // 8
_NEAR = _SURE // 16  # a move that the network puts further behind is not tried
_PRIOR = 4  # the network's own opinion of a move counts as so many imagined games
_SPREAD = _SURE // 5  # a move drops out when it is this far behind in the mean, over the root of the games


@compiled
def _chance(score: int) -> int:
    place = score // (SCORE_UNIT // _STEPS) + _REACH * _STEPS
    return int(_CHANCES[index(min(max(place, 0), len(_CHANCES) - 1))])


@compiled
def _weigh(buffer: FeatureBuffer, view: View, goal: int) -> int:
    """List the moves and, if there is a choice, score them. Gives the place of `master`'s."""
    list_lays(buffer, view)
    if buffer.count == 1:
        return 0
    describe(buffer, view, goal)
    return choose_as_master(buffer, view, score_noise_for(view))


@compiled
def _worth(view: View, move: Lay, guess: int, goal: int, turns: int) -> int:
    """The chance of my goal after this move: a mean over my next choices, each with a quarter of what is left."""
    world, buffer, me = imagine(view, guess), new_feature_buffer(), view.seat
    worth, left, last = 0, _SURE, 0
    world.apply(move)
    while turns and not world.is_over:
        seen = world.look()
        if not seen.cards_left(me) or goal != goal_now(seen, goal):
            last = _SURE * (goal == Goal.SURVIVE or seen._state.match.winner == me)
            break
        chosen = buffer.moves[index(_weigh(buffer, seen, goal if seen.seat == me else Goal.AUTO.value))]
        if seen.seat == me and buffer.count > 1:
            last, turns = _chance(chosen.score), turns - 1
            worth, left = worth + left // 4 * last, left - left // 4
        world.apply(Lay(chosen.what, chosen.how))
    if world.is_over:
        survived = 1 - world.loss(me) if world.length else 0.0
        last = int(_SURE * (survived if goal == Goal.SURVIVE else world.win(me)))
    return (worth + left * last) // _SURE


@compiled
def _leader(buffer: FeatureBuffer, among: int) -> int:
    best = -1
    for place in each(among):
        best = place if best < 0 or buffer.moves[place].score > buffer.moves[index(best)].score else best
    return index(best)


@compiled
def _plan(view: View, goal: int, guesses: int, turns: int) -> Lay:
    buffer = new_feature_buffer()
    best, racing = _weigh(buffer, view, goal), 0
    if buffer.count > 1 and score_noise_for(view) < _LOOPING:  # a plan would only go round a loop again
        untried = 0
        for place in range(buffer.count):
            untried |= bit(place)
            buffer.moves[index(place)].score = _PRIOR * _chance(buffer.moves[index(place)].score)
        for _ in range(min(buffer.count, _MOST_RACING)):
            place = _leader(buffer, untried)
            untried ^= bit(place)
            racing |= bit(place) * (buffer.moves[index(best)].score - buffer.moves[place].score < _PRIOR * _NEAR)
    first_guess, games = view.random_below(2**62), 0
    while games < guesses and how_many(racing) > 1:
        for place in each(racing):
            move = buffer.moves[place]
            move.score += _worth(view, Lay(move.what, move.how), first_guess + games, buffer.goal, turns)
        best, games = _leader(buffer, racing), games + 1
        for place in each(racing):
            behind = buffer.moves[index(best)].score - buffer.moves[place].score
            racing ^= bit(place) * (behind * behind > _SPREAD * _SPREAD * (games + _PRIOR))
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
