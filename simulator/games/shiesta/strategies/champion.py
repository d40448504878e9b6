"""Shiesta played by one network for all tables, which searches once few cards are unknown."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simulator.games.game import TableConfig
from simulator.games.shiesta.endgame import proved_moves
from simulator.games.shiesta.strategies import features, master
from simulator.games.shiesta.strategies.champion_features import LATE_TURN, ROWS, VERSION, describe, describe_until
from simulator.games.shiesta.strategies.features import goal_now, list_lays
from simulator.games.shiesta.strategies.master import LOOP_NOISE, score_noise_after
from simulator.games.shiesta.strategies.truncated_rollouts import ONE, best_among, racing_search
from simulator.games.shiesta.view import PICK_UP, Lay, View
from simulator.jit.addresses import lazy_address
from simulator.jit.compiling import compiled, compiled_with_arrays
from simulator.kernel.bits import bit, has_bit, index
from simulator.learning.exploration import explore, teach, weigh_time
from simulator.learning.feature_buffer import FeatureBuffer, new_feature_buffer
from simulator.learning.features import Features, Hyperparameters
from simulator.learning.network import SCORE_UNIT, best_move, best_with_noise, score_moves
from simulator.learning.players import BundledStrategy, Goal
from simulator.strategies.strategy import between

_NOISE_FREE_TURNS, _PATIENT_NOISE_FREE_TURNS = 120, 320  # for each deck
_NOISE_FACTOR = 3  # of `master`'s noise, which lets a loop run for hundreds of turns
_FREE_STALLING_TURNS = 30  # for each deck
_PICK_UP_COST, _HOLDING_BACK_COST = SCORE_UNIT // 128, SCORE_UNIT // 256
_CROWDED = 5  # players
_HIDDEN_PER_ROLLOUT = 3  # with more unknown cards in the stock and the hands, luck would decide a race
_NEARLY_OUT = 6  # the cards, at most one of them face down, from which a seat may be able to go out by force
_UNKNOWN_CARD_WEIGHT = 3  # in the divisor of the exact search's budget, since unknown cards make a proof unlikely
_TIME_WEIGHTS, _PATIENT_TIME_WEIGHT = (1.4, 2.0, 2.9, 4.5), 0.4  # in training; the first are for 2 to 5 still in


def _training_rules(config: TableConfig) -> Mapping[str, Any]:
    return {"max_turns": min(config.rules["max_turns"], (LATE_TURN + 20 * config.players) * config.decks)}


FEATURES: Features[TableConfig] = Features(
    "shiesta",
    VERSION,
    ROWS,
    functools.partial(master.make_policy, describe=describe),
    opponent_pool={"self": 6, "master": 4, "tactician": 18, "veteran": 12, "saver": 3, "highest": 1},
    measured_against=("tactician", "master", "champion"),
    default_games=lambda config: master.FEATURES.default_games(config) // 3,
    hyperparameters=Hyperparameters(time_cost=0.007),
    bundled_models=[Path(__file__).with_name("models") / "champion.npz"],
    training_rules=_training_rules,
    player="champion",
)
_network = lazy_address("shiesta_champion", FEATURES.pack_bundled_models)


@compiled
def imitate_master(buffer: FeatureBuffer, view: View, score_noise: int) -> int:
    """Explore as a learner does, with the value that `master` gives the move as its target: distillation."""
    chosen = explore(buffer, view, score_noise)
    features.describe(buffer, view, buffer.goal)
    master.choose_as_master(buffer, view, 0)
    teach(view, buffer.moves[chosen].score)
    return chosen


@compiled
def explore_briskly(buffer: FeatureBuffer, view: View, score_noise: int) -> int:
    """Explore as a learner does, with a cost of time that is highest where games stall.

    That is in a duel, in a fight against the loss, and late. With more players, each decision stands for more turns.
    """
    chosen = explore(buffer, view, score_noise)
    weight = _TIME_WEIGHTS[index(min(view.still_in, 5) - 2)] * (1 + (view.turn >= LATE_TURN))
    weigh_time(view, _PATIENT_TIME_WEIGHT if _is_patient(view, buffer.goal) else weight)
    return chosen


@compiled
def _choose_by_network(buffer: FeatureBuffer, view: View, score_noise: int) -> int:
    return best_move(buffer, _network(), view, score_noise)


@compiled
def _is_patient(view: View, goal: int) -> bool:
    """Return whether to play a long game without hurry. A race of three or more for the win seldom stalls."""
    return view.still_in > 2 and goal_now(view, goal) == Goal.WIN


@compiled
def _score_noise(view: View, goal: int) -> int:
    turns = _PATIENT_NOISE_FREE_TURNS if _is_patient(view, goal) else _NOISE_FREE_TURNS
    return _NOISE_FACTOR * score_noise_after(view, turns)


@compiled
def _stalling_cost(view: View, goal: int, rank: int, count: int) -> int:
    """Return what a move's score loses for each turn that the game is overdue.

    Taking the pile by choice prolongs a game, and so does holding back copies of a ranked card. The second is often
    the best play, so it has a cost only at a crowded table, whose games are the longest.
    """
    if rank == PICK_UP.rank:
        return _PICK_UP_COST
    if view.players < _CROWDED or not count or _is_patient(view, goal):
        return 0
    makes_four = view.rules.four_burns and view.run(rank) + count >= 4
    return _HOLDING_BACK_COST * (has_bit(view.rules.ranked, rank) and count < view.copies(rank) and not makes_four)


@compiled
def _score_moves(buffer: FeatureBuffer, view: View, goal: int) -> int:
    """List the moves and, if there is a choice, score them. Return the index of the best."""
    list_lays(buffer, view)
    if buffer.count == 1:
        return 0
    describe_until(buffer, view, goal, LATE_TURN - _is_patient(view, goal))
    score_moves(buffer, _network())
    overdue = min(max(view.turn // view.rules.decks - _FREE_STALLING_TURNS, 0), LATE_TURN)
    for place in range(buffer.count):
        move = buffer.moves[index(place)]
        move.score -= overdue * _stalling_cost(view, goal, move.what, move.how)
    return best_with_noise(buffer, view, _score_noise(view, goal))


_race = racing_search(_score_moves, most_racing=3, prior_weight=1, pruning_gap=ONE // 26, infer=True)


@compiled_with_arrays
def _choose(view: View, goal: int, rollouts: int, turns: int, mixed: bool, nodes: int) -> Lay:
    """Return the network's move, unless looking ahead or the exact search finds a better one."""
    buffer = new_feature_buffer()
    best = _score_moves(buffer, view, goal)
    # A search would keep a loop going, in which whoever leaves it loses by force.
    if buffer.count > 1 and rollouts + nodes and _score_noise(view, goal) < LOOP_NOISE:
        hidden, face_down, is_nearly_out = view.stock_size, 0, False
        for seat in range(view.players):
            hidden += 0 if seat == view.seat else view.hand_size(seat) - view.seen_size(seat)
            face_down += view.face_down_size(seat)
            is_nearly_out |= 0 < view.cards_left(seat) <= _NEARLY_OUT and view.face_down_size(seat) <= 1
        if rollouts and hidden <= _HIDDEN_PER_ROLLOUT * rollouts:
            best = _race(buffer, view, best, rollouts, turns, mixed)
        if nodes and is_nearly_out and not view.stock_size:
            return _checked_by_proof(buffer, view, best, nodes // (1 + _UNKNOWN_CARD_WEIGHT * (hidden + face_down)))
    return Lay(buffer.moves[index(best)].what, buffer.moves[index(best)].how)


@compiled_with_arrays
def _checked_by_proof(buffer: FeatureBuffer, view: View, best: int, nodes: int) -> Lay:
    """Return the quickest win by force. Without one, return the best move that is not proved to lose, if any is not."""
    proofs, not_lost = proved_moves(view, buffer.goal == Goal.SURVIVE, nodes), 0
    for row in range(len(proofs)):
        if proofs[row, 2] > 0:  # the search stops at the quickest
            return Lay(proofs[row, 0], proofs[row, 1])
    for place in range(buffer.count):
        move, is_lost = buffer.moves[index(place)], False
        for row in range(len(proofs)):
            is_lost |= proofs[row, 0] == move.what and proofs[row, 1] == move.how and proofs[row, 2] < 0
        not_lost |= bit(place) * (not is_lost)
    if not_lost and not has_bit(not_lost, best):
        best = best_among(buffer, not_lost)
    return Lay(buffer.moves[index(best)].what, buffer.moves[index(best)].how)


def _lay(
    view: View,
    goal: Goal = Goal.AUTO,
    rollouts: int = between(0, 10_000, default=2, tunable=False, meaning="The most imagined games for each move."),
    turns: int = between(1, 100, default=1, tunable=False, meaning="Your further choices in each imagined game."),
    mixed: bool = True,
    nodes: int = between(0, 10_000_000, default=2_000, tunable=False, meaning="The budget of the exact search."),
) -> Lay:
    """Play by one neural network for all rules, which was trained in a league, and does not stall.

    Once few cards are unknown, it tries its best moves in short imagined games. In those the others play by its
    network, or with `mixed` in every other one lay their cheapest cards. Once someone is nearly out, it searches for a
    win by force, and avoids a loss by force.
    goal=win seeks the win and goal=survive avoids the loss. By default it survives under play_out, and else it wins.
    """
    return _choose(view, goal, rollouts, turns, mixed, nodes)


champion = BundledStrategy(
    "shiesta",
    {"lay": _lay, "swap": FEATURES.make_policy(_choose_by_network)["swap"]},
    "champion",
    untrained_settings=master.untrained_settings,
    only_network="champion",
    rollout_defaults={"rollouts": 0, "nodes": 0},
)
