"""Which strategies are built in. The first is the best baseline."""

from simulator.games.abroasta.strategies.baselines import highest, hoarder, lowest, random
from simulator.games.abroasta.strategies.master import FEATURES as FEATURES
from simulator.games.abroasta.strategies.master import master
from simulator.games.abroasta.strategies.tactician import tactician
from simulator.games.abroasta.strategies.veteran import veteran

STRATEGIES = (hoarder, lowest, highest, random, tactician, veteran, master)
LEFT_OUT_OF_COMPARE = ("veteran", "master")
