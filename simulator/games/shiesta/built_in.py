"""The built-in strategies, for other strategies to call, as in `built_in.tactician(view)`."""

from simulator.games.shiesta.strategies.baselines import highest, lowest, priority, random, saver
from simulator.games.shiesta.strategies.champion import champion
from simulator.games.shiesta.strategies.master import master
from simulator.games.shiesta.strategies.planner import planner
from simulator.games.shiesta.strategies.search import search
from simulator.games.shiesta.strategies.tactician import tactician
from simulator.games.shiesta.strategies.veteran import veteran

# In the order of `Game.strategies`: the best baseline comes first.
__all__ = [  # noqa: RUF022
    "saver", "lowest", "highest", "random", "priority",
    "tactician", "veteran", "search", "master", "planner", "champion",
]  # fmt: skip
