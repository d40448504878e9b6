"""Self-play: a batch of games between the learner and its opponent pool, and the training on them."""

from collections.abc import Sequence
from ctypes import addressof

import numpy as np
from numba import types

from simulator.jit.calls import call
from simulator.jit.compiling import compiled, record_type, routine
from simulator.jit.records import copy_record
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at, draw_below, key_of
from simulator.kernel.match import FAULT, NOBODY, Match, start_streams
from simulator.learning.feature_buffer import WIDTH
from simulator.learning.replay_buffer import (
    CAPACITY,
    RETURN_COLUMNS,
    ReplayBuffer,
    set_targets_by_goal,
    set_targets_by_points,
)
from simulator.learning.schedule import Batch
from simulator.learning.sgd import SCRATCH_ROWS, SETTINGS, USAGE_COLUMNS, train_epoch
from simulator.learning.weights import FIRST_ROW

LEARNER = 0  # its index among the match's entrants

_EPOCH_SAMPLES = 2_048  # so many are shuffled together, since those of one game are correlated


def train_on_batch(
    match: Match,
    engine: int,
    seed: int,
    batch: Batch,
    opponent_pool: Sequence[int],
    points_unit: float,
    replay: ReplayBuffer,
    network: np.ndarray,
    weights: np.ndarray,
) -> int:
    """Play a batch by the packed `network`, and train `weights` on it. Return the games played before any fault.

    `engine` is the address of the game's code. In each game the learner meets a table of one entrant of
    `opponent_pool`, whose indices may repeat. `points_unit` is 0 where the goal itself is the reward.
    """
    settings = batch.hyperparameters
    match.entrants[LEARNER].agent.data = addressof(replay)
    replay.network, replay.count = network.ctypes.data, 0
    replay.temperature, replay.epsilon = settings.temperature, settings.epsilon
    replay.points_unit = -points_unit if match.highest_wins else points_unit
    return self_play_routine()(
        match,
        replay,
        engine,
        key_of(seed),
        batch.first_deal,
        batch.games,
        np.array(opponent_pool, np.int64),
        weights,
        np.array([getattr(settings, name) for name in SETTINGS], float),
        settings.td_lambda,
    )


@routine(
    record_type(Match),
    record_type(ReplayBuffer),
    *[types.int64] * 4,
    types.int64[::1],
    types.float32[:, ::1],
    types.float64[::1],
    types.float64,
)
def self_play_routine(
    match: Match,
    replay: ReplayBuffer,
    engine: int,
    key: int,
    first_deal: int,
    games: int,
    opponent_pool: np.ndarray,
    weights: np.ndarray,
    settings: np.ndarray,
    td_lambda: float,
) -> int:
    """Run the loop of `train_on_batch` in machine code."""
    order, scratch = np.zeros(CAPACITY, np.int32), np.zeros((SCRATCH_ROWS, WIDTH), np.float32)
    usage = np.zeros((len(weights) - FIRST_ROW, USAGE_COLUMNS), np.float32)
    returns = np.zeros((match.players, RETURN_COLUMNS))
    replay.stream.state = bits_at(bits_at(key, first_deal), 0)
    for game in range(games):
        start_streams(match, bits_at(key, first_deal + game))
        _take_seats(match, opponent_pool[draw_below(match.seating, len(opponent_pool))])
        first_sample = replay.count
        length = call(engine, match, FAULT)
        if length == FAULT or match.at_fault != NOBODY:
            return game
        if replay.points_unit:
            set_targets_by_points(replay, match, first_sample, td_lambda, returns)
        else:
            set_targets_by_goal(replay, match, length, first_sample, td_lambda, returns)
        if replay.count >= _EPOCH_SAMPLES or game == games - 1:
            train_epoch(replay, weights, order, scratch, usage, settings)
    return games


@compiled
def _take_seats(match: Match, opponent: int) -> None:
    learners_seat = draw_below(match.seating, match.players)
    for seat in range(match.players):
        entrant = match.seats[index(seat)].entrant = LEARNER if seat == learners_seat else opponent
        copy_record(match.seats[index(seat)].agent, match.entrants[index(entrant)].agent)
