"""Abroasta played by a network."""

from pathlib import Path
from typing import Any

from simulator.games.abroasta.state import State
from simulator.games.abroasta.strategies.features import ROWS, VERSION, describe_reaches, describe_slaps, list_reaches
from simulator.games.abroasta.view import Reach, SlapView, View
from simulator.games.game import TableConfig
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.learning.feature_buffer import FeatureBuffer, new_feature_buffer
from simulator.learning.features import BundledStrategy, Features, Functions, Goal, Hyperparameters, MoveSelector
from simulator.learning.network import best_move
from simulator.learning.shelves import shelf
from simulator.learning.weights import packed_size

_SHELF = ("general", "published-4", "deep")
_GENERAL, _FOUR_PLAYERS, _DEEP = range(3)
_PRACTICE_TARGET = 150

# In memory: the round of my last aim; which kind of first aim is under way, plus 1; and for each kind, the smallest
# pile and any other, how often I got it and how often a rival was quicker.
_ROUND, _UNDER_WAY, _GOT, _LOST = 0, 1, 2, 4


def _learn_the_crowd(view: SlapView) -> bool:
    """Whether I have aimed before in this round. To be asked again is to have been too late."""
    memory = view.memory
    is_again = memory[_ROUND] == view.round
    if memory[_UNDER_WAY]:
        memory[(_LOST if is_again else _GOT) + int(memory[_UNDER_WAY]) - 1] += 1
    memory[_ROUND], memory[_UNDER_WAY] = view.round, 0
    return is_again


def deciding(choose: MoveSelector) -> Functions:
    def reach(view: View, goal: Goal = Goal.AUTO) -> Reach:
        buffer, place = new_feature_buffer(), 0
        list_reaches(buffer, view)
        if buffer.count > 1:
            describe_reaches(buffer, view)
            place = choose(buffer, view, 0)
        return Reach(buffer.moves[place].what, buffer.moves[place].how)

    def slap(view: SlapView) -> int:
        is_again, memory = _learn_the_crowd(view), view.memory
        if view.piles == 1:
            return 0
        buffer = new_feature_buffer()
        at_smallest = (int(memory[_GOT]), 4), (int(memory[_LOST]), 4)
        at_others = (int(memory[_GOT + 1]), 4), (int(memory[_LOST + 1]), 4)
        describe_slaps(buffer, view, is_again, at_smallest, at_others)
        place = choose(buffer, view, 0)
        if not is_again and view.piles < view.players:
            memory[_UNDER_WAY] = 1 + (place > 0)
        return buffer.moves[place].what

    return {"reach": reach, "slap": slap}


@compiled
def _place_on_shelf(state: State, goal: int) -> int:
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
    }
    return [words for words, applies in limits.items() if applies]


FEATURES = Features(
    "abroasta",
    VERSION,
    ROWS,
    deciding,
    pace=Hyperparameters(head_rate=0.02, trace=0.65, whim=0.03),
    sparring={"self": 3, "highest": 6, "tactician": 6, "hoarder": 2, "lowest": 2, "random": 1},
    measured_against=("tactician", "highest", "master"),
    default_games=lambda config: 1_400 // config.players * 1_000,
    shelf=[Path(__file__).with_name("models") / f"{name}.npz" for name in _SHELF],
    place_on_shelf=_place_on_shelf,
    practice=lambda config: {"target": min(config.rules["target"], _PRACTICE_TARGET)},
    points_unit=lambda table: (52 + table.rules["penalty"]) * min(table.decks / (2 * table.players), 1 / 7),
)
_shelf_address = shelf("abroasta", FEATURES.shipped)
_NETWORK_SIZE = packed_size(ROWS)


@compiled
def _choose(buffer: FeatureBuffer, view: Any, score_noise: int) -> int:
    return best_move(
        buffer, _shelf_address() + _NETWORK_SIZE * _place_on_shelf(view._state, buffer.goal), view, score_noise
    )


master = BundledStrategy.of(
    "master",
    FEATURES,
    _choose,
    _untrained_settings,
    """Play by a small neural network, which has learnt the move, the pile, when to wait, and the slap.

    In each round it tries to score as far below the table's mean as it can. That serves either goal, so goal=win and
    goal=survive play alike.
    """,
)
