"""Which strategies are built in. The first is the best baseline."""

from simulator.games.shiesta.strategies.baselines import highest, lowest, priority, random, saver
from simulator.games.shiesta.strategies.master import FEATURES as FEATURES
from simulator.games.shiesta.strategies.master import master
from simulator.games.shiesta.strategies.planner import planner
from simulator.games.shiesta.strategies.search import search
from simulator.games.shiesta.strategies.tactician import tactician
from simulator.games.shiesta.strategies.veteran import veteran

STRATEGIES = (saver, lowest, highest, random, priority, tactician, veteran, search, master, planner)
LEFT_OUT_OF_COMPARE = ("priority", "veteran", "search", "master", "planner")
