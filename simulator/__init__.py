"""cardsim: a Monte Carlo strategy simulator for card games.

    import simulator
    result = simulator.compare("shiesta", ["saver", "lowest"], games=1_000_000, seed=1)
    result.ranking

Names are imported on first use, so that `cardsim --help` and `load` do not wait for Numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

from simulator.api import COMMANDS
from simulator.errors import BadInput as BadInput
from simulator.errors import CardsimError as CardsimError
from simulator.errors import ClusterFailed as ClusterFailed
from simulator.errors import StorageFailed as StorageFailed
from simulator.errors import StrategyFailed as StrategyFailed
from simulator.version import __version__ as __version__

_HOMES = {command: f"api.{command}" for command in COMMANDS} | {
    "Result": "reporting.result",
    "load": "reporting.result",
    "register_game": "games",
    "new_game": "stepping.states",
    "env": "stepping.environment",
    "vector_env": "stepping.vector",
    "check_game": "stepping.invariants",
}
_PUBLIC = sorted(
    ["BadInput", "CardsimError", "ClusterFailed", "StorageFailed", "StrategyFailed", "__version__", *_HOMES]
)

if TYPE_CHECKING:  # a name that is not listed here works all the same, with the type Any
    from simulator.api.advise import advise as advise
    from simulator.api.batch import batch as batch
    from simulator.api.compare import compare as compare
    from simulator.api.effect import effect as effect
    from simulator.api.find import find as find
    from simulator.api.play import play as play
    from simulator.api.replay import replay as replay
    from simulator.api.resume import resume as resume
    from simulator.api.review import review as review
    from simulator.api.run import run as run
    from simulator.api.sweep import sweep as sweep
    from simulator.api.train import train as train
    from simulator.api.tune import tune as tune
    from simulator.games import register_game as register_game
    from simulator.reporting.result import Result as Result
    from simulator.reporting.result import load as load
    from simulator.stepping.environment import env as env
    from simulator.stepping.invariants import check_game as check_game
    from simulator.stepping.states import new_game as new_game
    from simulator.stepping.vector import vector_env as vector_env
else:
    __all__ = _PUBLIC


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simulator' has no attribute {name!r}")
    return getattr(importlib.import_module(f"simulator.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return _PUBLIC
