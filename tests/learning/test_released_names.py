"""The names that version 1.1 gave to what a game supplies for learning."""

from dataclasses import replace

import pytest

from simulator.games import FeatureBuffer, Hyperparameters, Pace, add_move, find_game


def test_released_keywords_set_the_renamed_fields():
    assert Pace(rate=1, head_rate=2, rare=3, stress=4, trace=5, whim=6) == Hyperparameters(
        learning_rate=1, head_learning_rate=2, rare_frequency=3, contrast_weight=4, td_lambda=5, epsilon=6
    )
    with pytest.raises(TypeError, match="whimsy"):
        Pace(whimsy=0.5)


def test_replace_takes_a_released_keyword():
    features = find_game("shiesta").features
    changed = replace(features, pace=replace(features.pace, whim=0.5), sparring={"self": 1})
    assert (changed.hyperparameters.epsilon, changed.opponent_pool) == (0.5, {"self": 1})
    assert changed.shelf == features.bundled_models


def test_add_move_takes_its_released_keywords():
    buffer = FeatureBuffer()
    add_move(sheet=buffer, what=7, how=2)
    assert (buffer.count, buffer.moves[0].what, buffer.moves[0].how) == (1, 7, 2)
