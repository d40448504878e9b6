"""All that a Shiesta strategy or rule needs. docs/reference/shiesta.md describes it."""

from simulator.games.registry import register_game
from simulator.games.shiesta import built_in
from simulator.games.shiesta.decisions import strategy
from simulator.games.shiesta.engine import LAY, SWAP
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.game import GAME
from simulator.games.shiesta.hooks import Table
from simulator.games.shiesta.observations import action_mask, lay_of, observation, swap_of
from simulator.games.shiesta.position import position
from simulator.games.shiesta.position_state import Holding
from simulator.games.shiesta.ranks import ALL_RANKS, Rank
from simulator.games.shiesta.strategies.baselines import lay_cheapest, lay_usual, save_dearest
from simulator.games.shiesta.view import KEEP, PICK_UP, TRY_STOCK, Lay, View, cheapest, dearest
from simulator.games.shiesta.worlds import World, imagine, rollout
from simulator.kernel.bits import above, below, each, has, highest, how_many, lowest, only, without
from simulator.kernel.match import Event
from simulator.strategies.strategy import between

register_game(GAME)

__all__ = [
    "ALL_RANKS",
    "KEEP",
    "LAY",
    "PICK_UP",
    "SWAP",
    "TRY_STOCK",
    "Event",
    "EventKind",
    "Holding",
    "Lay",
    "Rank",
    "Table",
    "View",
    "World",
    "above",
    "action_mask",
    "below",
    "between",
    "built_in",
    "cheapest",
    "dearest",
    "each",
    "has",
    "highest",
    "how_many",
    "imagine",
    "lay_cheapest",
    "lay_of",
    "lay_usual",
    "lowest",
    "observation",
    "only",
    "position",
    "rollout",
    "save_dearest",
    "strategy",
    "swap_of",
    "without",
]
