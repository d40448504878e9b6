"""cardsim: a Monte Carlo strategy simulator for card games.

    import simulator
    result = simulator.compare("shiesta", ["saver", "lowest"], games=1_000_000, seed=1)
    result.ranking

Names are imported on first use, so that `cardsim --help` and `load` do not wait for Numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

from simulator.commands import COMMAND_NAMES
from simulator.errors import BadInput as BadInput
from simulator.errors import CardsimError as CardsimError
from simulator.errors import ClusterFailed as ClusterFailed
from simulator.errors import StorageFailed as StorageFailed
from simulator.errors import StrategyFailed as StrategyFailed
from simulator.version import __version__ as __version__

_ONLY_ON_THE_COMMAND_LINE = ("new", "plot", "report", "rules", "strategies")
_HOMES = {name: f"commands.{name}" for name in COMMAND_NAMES if name not in _ONLY_ON_THE_COMMAND_LINE} | {
    "Result": "commands.common.result",
    "load": "commands.common.result",
    "register_game": "games",
    "new_game": "envs.states",
    "env": "envs.environment",
    "gym_env": "envs.environment",
    "vector_env": "envs.vector",
    "check_game": "envs.invariants",
}
_PUBLIC = sorted(
    ["BadInput", "CardsimError", "ClusterFailed", "StorageFailed", "StrategyFailed", "__version__", *_HOMES]
)

if TYPE_CHECKING:  # a name that is not listed here works all the same, with the type Any
    from simulator.commands.advise import advise as advise
    from simulator.commands.balance import balance as balance
    from simulator.commands.batch import batch as batch
    from simulator.commands.common.result import Result as Result
    from simulator.commands.common.result import load as load
    from simulator.commands.compare import compare as compare
    from simulator.commands.diff import diff as diff
    from simulator.commands.effect import effect as effect
    from simulator.commands.find import find as find
    from simulator.commands.play import play as play
    from simulator.commands.replay import replay as replay
    from simulator.commands.resume import resume as resume
    from simulator.commands.review import review as review
    from simulator.commands.run import run as run
    from simulator.commands.sweep import sweep as sweep
    from simulator.commands.train import train as train
    from simulator.commands.tune import tune as tune
    from simulator.envs.environment import env as env
    from simulator.envs.environment import gym_env as gym_env
    from simulator.envs.invariants import check_game as check_game
    from simulator.envs.states import new_game as new_game
    from simulator.envs.vector import vector_env as vector_env
    from simulator.games import register_game as register_game
else:
    __all__ = _PUBLIC


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simulator' has no attribute {name!r}")
    return getattr(importlib.import_module(f"simulator.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return _PUBLIC
