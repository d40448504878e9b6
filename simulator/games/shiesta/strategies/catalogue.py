"""Which strategies are built in. The first is the best baseline."""

from simulator.games.shiesta.strategies.baselines import highest, lowest, priority, random, saver
from simulator.games.shiesta.strategies.master import FEATURES as FEATURES
from simulator.games.shiesta.strategies.master import master
from simulator.games.shiesta.strategies.planner import planner
from simulator.games.shiesta.strategies.search import search
from simulator.games.shiesta.strategies.tactician import tactician

STRATEGIES = (saver, lowest, highest, random, priority, tactician, search, master, planner)
LEFT_OUT_OF_COMPARE = ("priority", "search", "master", "planner")
