"""`train` at a table with a rule file learns the changed game."""

import pytest

import simulator
from simulator.errors import StrategyFailed
from tests.helpers import process, write

pytestmark = pytest.mark.slow

SINGLY = """
    'In the first 150 turns, whoever lays several cards together takes the pile.'

    def after_lay(table, seat, rank, count):
        if count > 1 and table.turn <= 150:
            table.take_pile(seat)
"""


def test_each_model_beats_the_other_at_the_table_that_it_was_trained_at():
    """Laying every copy is good play without the rule, and ruinous with it."""
    tables, options = {"usual": {}, "singly": {"custom": write("singly.py", SINGLY)}}, {"players": 3, "workers": 1}
    models = {
        name: simulator.train("shiesta", rules=rules, against="random", games=20_000, seed=1, out=name, **options).model
        for name, rules in tables.items()
    }
    for name, rules in tables.items():
        result = simulator.compare("shiesta", list(models.values()), rules=rules, games=3_000, seed=2, **options)
        best, other = result.document["ranking"]
        assert name in best["spec"]
        assert best["win_rate_low"] > other["win_rate_high"]
        assert result.unfinished < 30


@pytest.mark.parametrize("one_in", [1, 1500], ids=["in the first measuring", "in training"])
def test_a_rule_that_fails_gives_a_command_that_shows_it_failing(one_in):
    text = "def starter(table, usual, one_in=1):\n    return usual // min(1, table.random_below(one_in))"
    rules = {"custom": write("rare.py", text), "rare.one_in": one_in}
    with pytest.raises(StrategyFailed, match="line 2") as failure:
        simulator.train("shiesta", players=3, rules=rules, against="random", games=6_000, seed=1, workers=1)
    replayed = process(*str(failure.value).partition("To see the game: cardsim ")[2].split())
    assert (replayed.returncode, "line 2" in replayed.stderr) == (1, True)
