"""The bounds of observations hold at any table, and are near what play reaches."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import simulator
from simulator import BadInput
from tests.envs.observed import highest_observed
from tests.games.setups import RULES

STRATEGIES = {"shiesta": [None], "abroasta": [None, None, ["lowest", "lowest:eye=0.2"], "lowest:eye=5"]}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["shiesta", "abroasta"])
@given(data=st.data(), players=st.integers(2, 9) | st.just(64), decks=st.sampled_from([None, 2, 3, 16]))
def test_observations_lie_within_their_bounds(game, data, players, decks):
    table = {"players": players, "decks": decks, "rules": data.draw(RULES[game])}
    table["strategies"], seed = data.draw(st.sampled_from(STRATEGIES[game])), data.draw(st.integers(0, 10**6))
    try:
        many, one = simulator.vector_env(game, 8, **table), simulator.env(game, **table)
    except BadInput as error:
        assume("Too few cards" not in str(error))
        raise
    assert (highest_observed(many, seed, 250) <= many.observation_high).all()
    assert many.observation_high.min() >= 1

    chance = np.random.default_rng(seed)
    one.reset(seed)
    for _ in one.agent_iter(20):
        onlooker = one.agents[chance.integers(players)]
        assert one.observation_space(onlooker).contains(one.observe(onlooker))
        if one.game_state.is_over:
            break
        one.step(chance.choice(np.flatnonzero(one.last()[0]["action_mask"])))
    space = one.observation_space("player_0")["observation"]
    assert (space.low.any(), space.high.tolist()) == (False, many.observation_high.tolist())


@pytest.mark.parametrize(
    ("game", "table", "never_set"),
    [
        ("shiesta", {"players": 2, "rules": {"jokers": 2, "max_turns": 300, "attack": "none", "burn": "none"}}, 14),
        ("abroasta", {"players": 4, "rules": {"target": 12}}, 2),
    ],
)
@pytest.mark.slow
def test_random_play_comes_near_the_bounds(game, table, never_set):
    """Without burns no card is gone, and with an ace for each starter place no pile wants one."""
    env = simulator.vector_env(game, 128, **table)
    shares = highest_observed(env, 1, 600) / env.observation_high
    assert (shares < 0.25).sum() <= never_set
    assert (shares == 1).mean() > 0.75
