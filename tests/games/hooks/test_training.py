"""`train` at a table with a rule file learns the changed game."""

import pytest

import simulator
from tests.helpers import write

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
