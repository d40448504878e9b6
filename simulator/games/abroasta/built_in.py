"""The built-in strategies, for other strategies to call, as in `built_in.tactician(view)`."""

from simulator.games.abroasta.strategies.baselines import highest, hoarder, lowest, random
from simulator.games.abroasta.strategies.master import master
from simulator.games.abroasta.strategies.tactician import tactician
from simulator.games.abroasta.strategies.veteran import veteran

# In the order of `Game.strategies`: the best baseline comes first.
__all__ = ["hoarder", "lowest", "highest", "random", "tactician", "veteran", "master"]  # noqa: RUF022
