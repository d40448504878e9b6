"""Abroasta played by a network."""

from pathlib import Path

from simulator.games.abroasta.state import State
from simulator.games.abroasta.strategies.features import ROWS, VERSION, describe_reaches, describe_slaps, list_reaches
from simulator.games.abroasta.view import Reach, SlapView, View
from simulator.games.game import TableConfig
from simulator.jit.addresses import lazy_address
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.learning.feature_buffer import FeatureBuffer, new_feature_buffer
from simulator.learning.features import Features, Hyperparameters, MoveSelector, Policy
from simulator.learning.network import best_move
from simulator.learning.players import BundledStrategy, Goal
from simulator.learning.weights import packed_size

_MODELS = ("general", "published-4", "deep")
_GENERAL, _FOUR_PLAYERS, _DEEP = range(3)
_TRAINING_TARGET = 150

# Indices into `view.memory`: the round of the last slap; the first slap under way (1 at the smallest pile, 2 at any
# other); and for each of those two, how often it got its pile and how often a rival was quicker.
_ROUND, _UNDER_WAY, _GOT, _LOST = 0, 1, 2, 4


def _record_slap(view: SlapView) -> bool:
    """Record how the last first slap went. Return whether this seat is asked again, having been too late."""
    memory = view.memory
    is_again = memory[_ROUND] == view.round
    if memory[_UNDER_WAY]:
        memory[(_LOST if is_again else _GOT) + int(memory[_UNDER_WAY]) - 1] += 1
    memory[_ROUND], memory[_UNDER_WAY] = view.round, 0
    return is_again


def make_policy(select: MoveSelector) -> Policy:
    """Return the functions of a strategy whose moves `select` picks from a filled feature buffer."""

    def reach(view: View, goal: Goal = Goal.AUTO) -> Reach:
        buffer, place = new_feature_buffer(), 0
        list_reaches(buffer, view)
        if buffer.count > 1:
            describe_reaches(buffer, view)
            place = select(buffer, view, 0)
        return Reach(buffer.moves[place].what, buffer.moves[place].how)

    def slap(view: SlapView) -> int:
        is_again, memory = _record_slap(view), view.memory
        if view.piles == 1:
            return 0
        buffer = new_feature_buffer()
        at_smallest = (int(memory[_GOT]), 4), (int(memory[_LOST]), 4)
        at_others = (int(memory[_GOT + 1]), 4), (int(memory[_LOST + 1]), 4)
        describe_slaps(buffer, view, is_again, at_smallest, at_others)
        place = select(buffer, view, 0)
        if not is_again and view.piles < view.players:
            memory[_UNDER_WAY] = 1 + (place > 0)
        return buffer.moves[place].what

    return {"reach": reach, "slap": slap}


@compiled
def _select_model(state: State, goal: int) -> int:
    """Return the index of the bundled model for this table and goal, unless --network has named one."""
    if fixed(state).match.network:
        return fixed(state).match.network - 1
    rules, players = fixed(state).rules, fixed(state).match.players
    if rules.decks > 1 and 2 * rules.decks >= players:  # piles go round and round, and a game is a few long rounds
        return _DEEP
    return _FOUR_PLAYERS if (players, rules.decks, rules.penalty) == (4, 1, 8) else _GENERAL


def _untrained_settings(config: TableConfig) -> list[str]:
    limits = {
        "more than 8 players": config.players > 8,
        "more than 4 decks": config.decks > 4,
        f"penalty={config.rules['penalty']}": config.rules["penalty"] > 24,
        "custom rules": config.custom is not None,
    }
    return [words for words, applies in limits.items() if applies]


FEATURES: Features[TableConfig] = Features(
    "abroasta",
    VERSION,
    ROWS,
    make_policy,
    hyperparameters=Hyperparameters(head_learning_rate=0.02, td_lambda=0.65, epsilon=0.03),
    opponent_pool={"self": 3, "highest": 6, "tactician": 6, "hoarder": 2, "lowest": 2, "random": 1},
    measured_against=("tactician", "highest", "master"),
    default_games=lambda config: 1_400 // config.players * 1_000,
    bundled_models=[Path(__file__).with_name("models") / f"{name}.npz" for name in _MODELS],
    select_model=_select_model,
    training_rules=lambda config: {"target": min(config.rules["target"], _TRAINING_TARGET)},
    points_unit=lambda config: (52 + config.rules["penalty"]) * min(config.decks / (2 * config.players), 1 / 7),
)
_networks = lazy_address("abroasta", FEATURES.pack_bundled_models)
_NETWORK_SIZE = packed_size(ROWS)


@compiled
def _select(buffer: FeatureBuffer, view: View | SlapView, score_noise: int) -> int:
    """Return the index of the best move, by the bundled network for this table and goal."""
    network = _networks() + _NETWORK_SIZE * _select_model(view._state, buffer.goal)
    return best_move(buffer, network, view, score_noise)


master = BundledStrategy("abroasta", make_policy(_select), "master", untrained_settings=_untrained_settings)
master.main.__doc__ = """\
Play by a small neural network, which has learnt the move, the pile, when to wait, and the slap.

In each round it tries to score as far below the table's mean as it can. That serves either goal, so goal=win and
goal=survive play alike.
"""
