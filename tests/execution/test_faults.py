"""How a strategy's fault tells the user to see its game."""

import pytest

import simulator
from tests.helpers import write_strategy

TABLES = {"players": [3, 4], "decks": 1, "games": 4, "seed": 1, "workers": 1}


@pytest.mark.slow
def test_a_run_that_was_held_to_one_network_is_replayed_from_its_folder():
    strategies = [write_strategy("mine.py", "return Lay(1, 1)"), "master"]
    with pytest.raises(simulator.StrategyFailed, match="To see the game: cardsim replay shiesta"):
        simulator.sweep("shiesta", strategies, **TABLES)
    with pytest.raises(simulator.StrategyFailed, match=r"network played-out.* cardsim replay FOLDER") as failure:
        simulator.sweep("shiesta", strategies, network="played-out", out="out", **TABLES)
    assert "cardsim replay shiesta" not in str(failure.value)
    with pytest.raises(simulator.StrategyFailed) as again:
        simulator.replay("out", cell=1, game=1)
    assert str(again.value).splitlines()[0] == str(failure.value).splitlines()[0]
