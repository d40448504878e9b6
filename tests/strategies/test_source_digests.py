"""A stored digest of a strategy's source is the same on every version of Python, and those of 1.1 are recognised."""

import json
from pathlib import Path

import pytest

import simulator
from simulator import BadInput
from simulator.games.shiesta import GAME
from simulator.games.specs import read_spec
from tests.helpers import write

SOURCE = """
from dataclasses import dataclass, field
from typing import NamedTuple

from simulator.games.shiesta import strategy


@dataclass(frozen=True)
class Weights:
    cost: float = 1.0
    copies: float = 0.1
    hidden: int = field(default=0, repr=False)

    @property
    def double(self) -> float:
        return 2 * self.copies


class Move(NamedTuple):
    rank: int
    count: int


WEIGHTS = Weights()


@strategy
def weighing(view):
    rank = min(view.legal, key=lambda each: WEIGHTS.cost * view.cost(each) - WEIGHTS.double * view.copies(each))
    return Move(rank, view.copies(rank))
"""
STORED_BY_1_1_ON_PYTHON_3_11 = "eb26639e2cec393419ee9ae96f1cb3ca"


def test_the_digest_of_a_strategy_with_classes_is_the_same_on_every_python():
    assert read_spec(GAME, write("classes.py", SOURCE), Path()).source_digest == "948c113e39c6bbf74d7aa1830424e441"


@pytest.mark.slow
def test_it_compiles_and_a_folder_of_version_1_1_replays_until_the_source_changes():
    simulator.run("shiesta", write("classes.py", SOURCE), games=2, seed=1, strict=True, out="out")
    moves = simulator.replay("out").document["moves"]
    result = json.loads(Path("out/result.json").read_text())
    result["sources"]["strategies"]["classes.py"] = STORED_BY_1_1_ON_PYTHON_3_11
    Path("out/result.json").write_text(json.dumps(result))
    assert simulator.replay("out").document["moves"] == moves
    write("classes.py", SOURCE.replace("0.1", "0.2"))
    with pytest.raises(BadInput, match="has changed"):
        simulator.replay("out")
