"""The games, and all that a plug-in needs: see docs/reference/plug-in-games.md. `kit` is for a game in one file."""

from simulator.compat.learning import released_add_move
from simulator.games.encoding import Encoding
from simulator.games.game import Game, Preset, TableConfig
from simulator.games.registry import find_game, game_names, register_game
from simulator.games.steps import Step, Steps
from simulator.inputs.options import Choice, Flag, Real, Whole
from simulator.jit.calls import call
from simulator.jit.compiling import compiled
from simulator.jit.records import copy_record, fixed
from simulator.jit.structs import showing, struct
from simulator.kernel.bags import Bag, copies, copy_bag, empty, put, put_all, ranks_in, size_of, take, take_all
from simulator.kernel.bits import (
    BitSet,
    above,
    below,
    each,
    first,
    has,
    highest,
    how_many,
    index,
    lowest,
    only,
    without,
)
from simulator.kernel.chance import draw_below, draw_exponential, draw_member, draw_normal, draw_uniform
from simulator.kernel.match import (
    ASKED,
    ENDED,
    MAX_DECKS,
    MAX_PLAYERS,
    NOBODY,
    UNFINISHED,
    UNSEEN,
    Event,
    Match,
    decide,
    fault,
    finish,
    tell,
)
from simulator.kernel.shown_zones import ShownZone
from simulator.kernel.views import SeatView
from simulator.learning.feature_buffer import FeatureBuffer, add_candidate, add_features, new_feature_buffer
from simulator.learning.features import Features, Hyperparameters
from simulator.learning.players import Goal
from simulator.search.worlds import copy_to_imagine, world_of
from simulator.strategies.decorator import strategy_for
from simulator.strategies.strategy import Decision, Strategy, between

# Their names in versions 1.0 and 1.1. They stand here, since `compat` lies below the layers that define them.
Conditions = TableConfig
Pace, new_sheet, note = Hyperparameters, new_feature_buffer, add_features
add_move = released_add_move(add_candidate)

__all__ = [
    "ASKED",
    "ENDED",
    "MAX_DECKS",
    "MAX_PLAYERS",
    "NOBODY",
    "UNFINISHED",
    "UNSEEN",
    "Bag",
    "BitSet",
    "Choice",
    "Conditions",
    "Decision",
    "Encoding",
    "Event",
    "FeatureBuffer",
    "Features",
    "Flag",
    "Game",
    "Goal",
    "Hyperparameters",
    "Match",
    "Pace",
    "Preset",
    "Real",
    "SeatView",
    "ShownZone",
    "Step",
    "Steps",
    "Strategy",
    "TableConfig",
    "Whole",
    "above",
    "add_candidate",
    "add_features",
    "add_move",
    "below",
    "between",
    "call",
    "compiled",
    "copies",
    "copy_bag",
    "copy_record",
    "copy_to_imagine",
    "decide",
    "draw_below",
    "draw_exponential",
    "draw_member",
    "draw_normal",
    "draw_uniform",
    "each",
    "empty",
    "fault",
    "find_game",
    "finish",
    "first",
    "fixed",
    "game_names",
    "has",
    "highest",
    "how_many",
    "index",
    "lowest",
    "new_feature_buffer",
    "new_sheet",
    "note",
    "only",
    "put",
    "put_all",
    "ranks_in",
    "register_game",
    "showing",
    "size_of",
    "strategy_for",
    "struct",
    "take",
    "take_all",
    "tell",
    "without",
    "world_of",
]
