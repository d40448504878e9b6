"""Self-play: a batch of games between the learner and its opponent pool, and the training on them."""

from collections.abc import Sequence
from ctypes import addressof

import numpy as np
from numba import types

from simulator.jit.addresses import cast_to_record
from simulator.jit.calls import call
from simulator.jit.compiling import compiled, record_type, routine
from simulator.jit.records import copy_record
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at, draw_below, key_of
from simulator.kernel.match import FAULT, MAX_PLAYERS, NOBODY, Match, start_streams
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

# The indexes among a match's entrants of the learner and, if there is a league, of the entrant that plays its networks.
LEARNER, LEAGUE = 0, 1

_EPOCH_SAMPLES = 2_048  # so many are shuffled together, since those of one game are correlated


@cast_to_record(Match)
def _match_at(address: int) -> Match:
    return Match.from_address(address)


def train_on_batch(
    matches: Sequence[Match],
    engine: int,
    seed: int,
    batch: Batch,
    opponent_pool: Sequence[int],
    points_unit: float,
    replay: ReplayBuffer,
    network: np.ndarray,
    league: Sequence[np.ndarray],
    weights: np.ndarray,
) -> int:
    """Play a batch by the packed `network`, and train `weights` on it. Return the games played before any fault.

    The deals go to `matches` in turn, and `engine` is the address of the game's code. In each game the learner meets a
    table of one entrant of `opponent_pool`, whose indices may repeat. Each seat of the entrant LEAGUE draws one of the
    packed networks of `league`, if there are any. `points_unit` is 0 where the goal itself is the reward.
    """
    settings = batch.hyperparameters
    for match in matches:
        match.entrants[LEARNER].agent.data = addressof(replay)
    replay.network, replay.count, replay.has_teacher = network.ctypes.data, 0, False
    replay.temperature, replay.epsilon = settings.temperature, settings.epsilon
    replay.points_unit = -points_unit if matches[0].highest_wins else points_unit
    return self_play_routine()(
        np.array([addressof(match) for match in matches], np.int64),
        replay,
        engine,
        key_of(seed),
        batch.first_deal,
        batch.games,
        np.array(opponent_pool, np.int64),
        np.array([member.ctypes.data for member in league], np.int64),
        weights,
        np.array([getattr(settings, name) for name in SETTINGS], float),
        settings.td_lambda,
        settings.time_cost,
        settings.has_deadline,
    )


@routine(
    types.int64[::1],
    record_type(ReplayBuffer),
    *[types.int64] * 4,
    *[types.int64[::1]] * 2,
    types.float32[:, ::1],
    types.float64[::1],
    *[types.float64] * 2,
    types.boolean,
)
def self_play_routine(
    matches: np.ndarray,
    replay: ReplayBuffer,
    engine: int,
    key: int,
    first_deal: int,
    games: int,
    opponent_pool: np.ndarray,
    league: np.ndarray,
    weights: np.ndarray,
    settings: np.ndarray,
    td_lambda: float,
    time_cost: float,
    has_deadline: bool,
) -> int:
    """Run the loop of `train_on_batch` in machine code."""
    order, scratch = np.zeros(CAPACITY, np.int32), np.zeros((SCRATCH_ROWS, WIDTH), np.float32)
    usage = np.zeros((len(weights) - FIRST_ROW, USAGE_COLUMNS), np.float32)
    returns = np.zeros((MAX_PLAYERS, RETURN_COLUMNS))
    replay.stream.state = bits_at(bits_at(key, first_deal), 0)
    for game in range(games):
        match = _match_at(matches[(first_deal + game) % len(matches)])
        start_streams(match, bits_at(key, first_deal + game))
        _take_seats(match, opponent_pool[draw_below(match.seating, len(opponent_pool))], league)
        first_sample = replay.count
        length = call(engine, match, FAULT)
        if length == FAULT or match.at_fault != NOBODY:
            return game
        if replay.points_unit:
            set_targets_by_points(replay, match, first_sample, td_lambda, returns)
        elif not replay.has_teacher:
            set_targets_by_goal(replay, match, length, first_sample, td_lambda, time_cost, has_deadline, returns)
        if replay.count >= _EPOCH_SAMPLES or game == games - 1:
            train_epoch(replay, weights, order, scratch, usage, settings)
    return games


@compiled
def _take_seats(match: Match, opponent: int, league: np.ndarray) -> None:
    learners_seat = draw_below(match.seating, match.players)
    for seat in range(match.players):
        entrant = match.seats[index(seat)].entrant = LEARNER if seat == learners_seat else opponent
        copy_record(match.seats[index(seat)].agent, match.entrants[index(entrant)].agent)
        if entrant == LEAGUE and len(league):
            match.seats[index(seat)].agent.data = league[draw_below(match.seating, len(league))]
