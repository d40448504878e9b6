"""The rows that Shiesta's features activate, on which every stored model relies."""

import hashlib

import pytest
from numba import types

import simulator
from simulator.games.shiesta.state import State
from simulator.games.shiesta.strategies import features
from simulator.games.shiesta.strategies.lines import all_miss
from simulator.games.shiesta.strategies.lookahead import ALL_MISS, SHARES
from simulator.games.shiesta.view import View
from simulator.jit.compiling import record_type, routine_of
from simulator.jit.simd.lanes import LANES, lane_numbers, repeated
from simulator.learning.feature_buffer import FeatureBuffer

SKIPPING = {"skip": "8+9", "skip_each": True, "reverse": "9+10+K", "again": "5+10", "glass": "4", "four_burns": True}
TAKING = {"voluntary_pickup": True, "face_up_pickup": True, "stock_try": True, "hand_with_face_up": True}

# With each table, the digest of `rows_at` in version 1.1.
TABLES = [
    ({"players": 3}, "2dce0e41e9a7c574"),
    ({"players": 2, "preset": "jokers"}, "12a42eb6137cdfac"),
    ({"players": 2, "decks": 3, "rules": SKIPPING | {"hand_size": 7}}, "84069928924935f6"),
    ({"players": 4, "rules": TAKING | {"hand_size": 2, "play_out": True}}, "97c679bc417c419f"),
    ({"players": 9, "decks": 2, "rules": SKIPPING | TAKING | {"burn_again": True}}, "d7eace69da164bc8"),
]


def rows_at(table, describe):
    """For every third decision of two random games, the rows of the position and those of each move."""
    for deal in (1, 2):
        state = simulator.new_game("shiesta", seed=1, deal=deal, **table)
        for number in range(240):
            if state.is_over:
                break
            if number % 3 == 0:
                buffer = FeatureBuffer()
                (features.list_swaps if state.decision == "swap" else features.list_lays)(buffer, state.view)
                describe(buffer, state.view, 0)
                active = [buffer.position, *(move.inputs for move in buffer.moves[: buffer.count])]
                yield [each.rows[: each.size] for each in active]
            state.apply(state.ask("random"))


def digest(rows):
    return hashlib.blake2b(repr(rows).encode(), digest_size=8).hexdigest()


@pytest.fixture(scope="module")
def describe_in_machine_code():
    signature = types.none(record_type(FeatureBuffer), record_type(State), types.int64, types.int64, types.int64)
    routine = routine_of(
        lambda buffer, state, seat, legal, goal: features.describe(buffer, View(state, seat, legal), goal), signature
    )
    return lambda buffer, view, goal: routine(buffer, view._state, view.seat, int(view.legal), goal)


@pytest.mark.slow
@pytest.mark.parametrize(("table", "released"), TABLES)
def test_python_and_machine_code_activate_the_released_rows(table, released, describe_in_machine_code):
    rows = list(rows_at(table, describe_in_machine_code))
    assert digest(rows) == released
    assert list(rows_at(table, features.describe)) == rows
    assert table.get("decks") != 3 or max(map(len, rows)) > 1 + LANES, "some moves must wait for a second set of lanes"


def test_the_chance_that_all_unknown_cards_miss_is_the_tabulated_one():
    for share in range(SHARES + 1):
        chances = all_miss(lane_numbers(), repeated(share)).values[:]
        assert chances == [ALL_MISS[min(cards, len(ALL_MISS) - 1), share] for cards in range(LANES)]
