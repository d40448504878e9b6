"""What a rollout is worth to each seat, on one scale for every game."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from simulator.jit.compiling import compiled, compiled_with_arrays
from simulator.kernel.bits import index
from simulator.kernel.match import Match, share_of, winners_and_losers

# The weight of the score's margin in a reward. It is less noisy than the outcome, so it guides a short search.
_AS_A_TIE_BREAK, _AS_MUCH_AS_THE_OUTCOME = 0.1, 0.5


class SearchGoal(IntEnum):
    """What a search plays for. `AUTO` is half for the score, and half to win or, where losses matter, to survive."""

    WIN = 0
    SURVIVE = 1
    AUTO = 2
    SCORE = 3


class Rewards(NamedTuple):
    """How one search rewards its rollouts.

    Attributes:
        by_survival: Whether the outcome is the seat's survival, and not its share of the win.
        margin_weight: The weight of the score's margin. The outcome has the rest.
        margin_limit: The most that a margin counts for, so that a rare large score does not outweigh the outcome.
        spreads: The number of rollouts so far, and the sum of their gaps between the best and the worst score.
        by_seat: Each seat's reward for the last rollout.
    """

    by_survival: bool
    margin_weight: float
    margin_limit: float
    spreads: np.ndarray
    by_seat: np.ndarray


@compiled_with_arrays
def new_rewards(goal: int, losses_matter: bool, players: int) -> Rewards:
    """Return the rewards of a search for this SearchGoal."""
    if goal == SearchGoal.SCORE:
        by_survival, weight, limit = False, 1.0, math.inf
    elif goal == SearchGoal.AUTO:
        by_survival, weight, limit = losses_matter, _AS_MUCH_AS_THE_OUTCOME, 1.0
    else:
        by_survival, weight, limit = goal == SearchGoal.SURVIVE, _AS_A_TIE_BREAK, 1.0
    return Rewards(by_survival, weight, limit, np.zeros(2), np.zeros(players))


@compiled
def survival_of(losers: int, seat: int) -> float:
    """Return 1 less a seat's share of the loss. If nobody lost, the game was unfinished, and nobody survived it."""
    return 1 - share_of(losers, seat) if losers else 0.0


@compiled
def reward_rollout(rewards: Rewards, match: Match, length: int) -> None:
    """Set `rewards.by_seat` for a rollout that has ended with this length, or UNFINISHED.

    A margin is how much better a score is than the table's mean. Its unit is the mean gap between the best and the
    worst score in this search, so that no game's scale matters.
    """
    least = most = match.seats[0].score
    total = 0.0
    for seat in range(match.players):
        score = match.seats[index(seat)].score
        least, most, total = min(least, score), max(most, score), total + score
    rewards.spreads[0] += 1
    rewards.spreads[1] += most - least
    scale = (1 if match.highest_wins else -1) * rewards.spreads[0] / max(rewards.spreads[1], 1.0)
    winners, losers = winners_and_losers(match, length)
    for seat in range(match.players):
        outcome = survival_of(losers, seat) if rewards.by_survival else share_of(winners, seat)
        margin = scale * (match.seats[index(seat)].score - total / match.players)
        margin = min(max(margin, -rewards.margin_limit), rewards.margin_limit)
        rewards.by_seat[index(seat)] = outcome + rewards.margin_weight * (margin - outcome)
