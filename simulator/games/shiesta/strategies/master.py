"""Shiesta played by a network."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from simulator.games.game import TableConfig
from simulator.games.shiesta.ranks import ALL_RANKS, Rank
from simulator.games.shiesta.rules import MARKS, ROLES
from simulator.games.shiesta.state import Rules, State
from simulator.games.shiesta.strategies.features import ROWS, VERSION, describe, list_lays, list_swaps
from simulator.games.shiesta.view import Lay, View
from simulator.jit.addresses import lazy_address
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.learning.feature_buffer import FeatureBuffer, new_feature_buffer
from simulator.learning.features import Features, MoveSelector, Policy
from simulator.learning.network import SCORE_UNIT, best_move
from simulator.learning.players import BundledStrategy, Goal
from simulator.learning.weights import packed_size

_MODELS = ("general", "house", "played-out", "published-large", "published-2", "published-3", "published-4")
_GENERAL, _HOUSE, _PLAYED_OUT, _LARGE, _TWO_PLAYERS = range(5)
_PUBLISHED_ROLES = tuple(1 << rank for rank in (Rank.TWO, Rank.THREE, Rank.TEN, Rank.SEVEN))
_PUBLISHED_DEAL = int(ALL_RANKS), 5, 3

LOOP_NOISE = SCORE_UNIT // 8  # from this score noise on, a search would only go round a loop again
_NOISE_FREE_TURNS = 120  # for each deck
_TRAINING_TURNS = 600  # for each deck


@compiled
def score_noise_for(view: View) -> int:
    """Return the noise to add to the moves' scores. It grows once a game runs long, to break a loop at least cost."""
    return score_noise_after(view, _NOISE_FREE_TURNS)


@compiled
def score_noise_after(view: View, turns: int) -> int:
    """Return the score noise of a player who uses none for so many turns and 10 more for each player, per deck."""
    overdue = view.turn // view.rules.decks - turns - 10 * view.players
    return min(max(0, overdue, 8 * overdue - 3_500), 16_000) * (SCORE_UNIT // 1_000)


def make_policy(select: MoveSelector, describe: Callable[[FeatureBuffer, View, int], None] = describe) -> Policy:
    """Return the functions of a strategy whose moves `select` picks from a feature buffer that `describe` fills."""

    def lay(view: View, goal: Goal = Goal.AUTO) -> Lay:
        buffer, place = new_feature_buffer(), 0
        list_lays(buffer, view)
        if buffer.count > 1:
            describe(buffer, view, goal)
            place = select(buffer, view, score_noise_for(view))
        return Lay(buffer.moves[place].what, buffer.moves[place].how)

    def swap(view: View, goal: Goal) -> int:
        buffer = new_feature_buffer()
        list_swaps(buffer, view)
        describe(buffer, view, goal)
        return buffer.moves[select(buffer, view, 0)].what

    return {"lay": lay, "swap": swap}


def _training_rules(config: TableConfig) -> Mapping[str, Any]:
    return {"max_turns": min(config.rules["max_turns"], (_TRAINING_TURNS + 20 * config.players) * config.decks)}


@compiled
def _is_published(rules: Rules) -> bool:
    """Return whether the game is the published one, but for how it opens."""
    roles = (rules.wild_ranks, rules.attack_ranks, rules.burn_ranks, rules.low_ranks)
    other_ranks = rules.glass_ranks | rules.skip_ranks | rules.reverse_ranks | rules.again_ranks
    usual = rules.swap & rules.low_reverses & rules.attack_skips & rules.special_lead
    on_top = rules.equal | rules.burn_on_low | rules.low_on_any | rules.low_strict | (rules.burn_up_to != Rank.ACE)
    burning = rules.burn_again | rules.four_burns
    taking = rules.voluntary_pickup | rules.stock_try | rules.face_up_pickup | rules.hand_with_face_up
    is_as_dealt = (rules.ranks, rules.hand_size, rules.table_size) == _PUBLISHED_DEAL
    return is_as_dealt and roles == _PUBLISHED_ROLES and usual and not other_ranks | on_top | burning | taking


@compiled
def _select_model(state: State, goal: int) -> int:
    """Return the index of the bundled model for this table and goal, unless --network has named one."""
    if fixed(state).match.network:
        return fixed(state).match.network - 1
    rules, players = fixed(state).rules, fixed(state).match.players
    if goal != Goal.WIN:
        return _PLAYED_OUT if rules.play_out else _GENERAL
    if rules.play_out or not _is_published(rules):
        return _HOUSE
    return _TWO_PLAYERS + players - 2 if players == 2 or (players <= 4 and rules.decks == 1) else _LARGE


def untrained_settings(config: TableConfig) -> list[str]:
    """Return, in words, a table's settings that lie outside those that the bundled networks were trained with."""
    rules = config.rules
    limits = {
        "more than 8 players": config.players > 8,
        "more than 4 decks": config.decks > 4,
        f"hand_size={rules['hand_size']}": not 2 <= rules["hand_size"] <= 7,
        f"table_size={rules['table_size']}": not 1 <= rules["table_size"] <= 4,
        "custom rules": config.custom is not None,
        "more than four ranks left out": rules["without"].count("+") > 3,
        "more than two ranks in a role": any(rules[name].count("+") > 1 for name in (*ROLES, *MARKS)),
    }
    return [words for words, applies in limits.items() if applies]


FEATURES: Features[TableConfig] = Features(
    "shiesta",
    VERSION,
    ROWS,
    make_policy,
    opponent_pool={"self": 4, "tactician": 8, "saver": 6, "lowest": 1, "random": 1},
    measured_against=("tactician", "saver", "master"),
    default_games=lambda config: 6_000 // (max(config.players, 3) + 1) // config.decks * 1_000,
    bundled_models=[Path(__file__).with_name("models") / f"{name}.npz" for name in _MODELS],
    select_model=_select_model,
    training_rules=_training_rules,
    best_at_winning=_MODELS[_HOUSE],
    player="master",
)
_networks = lazy_address("shiesta", FEATURES.pack_bundled_models)
_NETWORK_SIZE = packed_size(ROWS)


@compiled
def choose_as_master(buffer: FeatureBuffer, view: View, score_noise: int) -> int:
    """Return the index of the best move, by the bundled network for this table and goal."""
    network = _networks() + _NETWORK_SIZE * _select_model(view._state, buffer.goal)
    return best_move(buffer, network, view, score_noise)


master = BundledStrategy("shiesta", make_policy(choose_as_master), "master", untrained_settings=untrained_settings)
master.main.__doc__ = """\
Play by a small neural network, which has learnt the swap, the rank, the count and when to take the pile.

It weighs each move by the cards that it would leave, what is known of the rivals' cards, and how they could answer.
goal=win seeks the win and goal=survive avoids the loss. By default it survives under play_out, and else it wins.
"""
