"""All that an Abroasta strategy or rule needs. docs/reference/abroasta.md describes it."""

from simulator.games.abroasta import built_in
from simulator.games.abroasta.decisions import strategy
from simulator.games.abroasta.events import EventKind
from simulator.games.abroasta.game import GAME
from simulator.games.abroasta.hooks import Table
from simulator.games.abroasta.observations import action_mask, observation, reach_of, slap_of
from simulator.games.abroasta.position import position, slap_position
from simulator.games.abroasta.ranks import OPEN, Rank, Suit
from simulator.games.abroasta.state import REACH, SLAP
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT, Reach, SlapView, View, smallest_looking
from simulator.games.abroasta.worlds import World, imagine
from simulator.games.registry import register_game
from simulator.kernel.bits import above, below, each, has, highest, how_many, lowest, only, without
from simulator.kernel.match import Event
from simulator.strategies.strategy import between

register_game(GAME)

__all__ = [
    "LARGEST",
    "OPEN",
    "REACH",
    "SLAP",
    "SMALLEST",
    "WAIT",
    "Event",
    "EventKind",
    "Rank",
    "Reach",
    "SlapView",
    "Suit",
    "Table",
    "View",
    "World",
    "above",
    "action_mask",
    "below",
    "between",
    "built_in",
    "each",
    "has",
    "highest",
    "how_many",
    "imagine",
    "lowest",
    "observation",
    "only",
    "position",
    "reach_of",
    "slap_of",
    "slap_position",
    "smallest_looking",
    "strategy",
    "without",
]
