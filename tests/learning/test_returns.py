"""The targets that a game leaves in the replay buffer."""

import numpy as np
import pytest

from simulator.kernel.match import NOBODY, UNFINISHED, Match
from simulator.learning.players import Goal
from simulator.learning.replay_buffer import RETURN_COLUMNS, ReplayBuffer, set_targets_by_goal


def targets(length, time_cost, goal=Goal.WIN, winner=0, losers=0, has_deadline=True, time_weights=(1, 1, 1)):
    """The targets of three decisions of seat 0, each of which the network valued at 0.5."""
    replay, match = ReplayBuffer(count=3), Match(players=2, winner=winner, losers=losers)
    match.seats[1].score = 5
    for sample, time_weight in zip(replay.samples[:3], time_weights, strict=True):
        sample.value, sample.best_value, sample.goal, sample.time_weight = 0.5, 0.5, goal, time_weight
    set_targets_by_goal(replay, match, length, 0, 1.0, time_cost, has_deadline, np.zeros((2, RETURN_COLUMNS)))
    return [sample.target for sample in replay.samples[:3]]


def test_each_further_decision_costs_its_share_of_the_reward():
    assert targets(9, 0.0) == [1, 1, 1]
    assert targets(9, 0.1) == pytest.approx([0.81, 0.9, 1])
    assert targets(9, 0.1, time_weights=(1, 0.5, 2)) == pytest.approx([0.76, 0.8, 1])


def test_an_unfinished_game_is_lost_under_a_deadline_and_is_otherwise_valued_by_the_network():
    assert targets(UNFINISHED, 0.0, winner=NOBODY) == [0, 0, 0]
    assert targets(UNFINISHED, 0.1, winner=NOBODY, has_deadline=False) == pytest.approx([0.405, 0.45, 0.5])


def test_a_seat_that_went_out_of_an_unfinished_game_keeps_its_result():
    assert targets(UNFINISHED, 0.1, Goal.SURVIVE, losers=0b10, has_deadline=False) == pytest.approx([0.81, 0.9, 1])
