"""The games, and all that a new one needs: see docs/how-to/add-a-game.md."""

from simulator.compiler.calls import call
from simulator.compiler.compiling import compiled
from simulator.compiler.structs import struct
from simulator.games.game import Conditions, Game, Preset
from simulator.games.registry import find_game, game_names, register_game
from simulator.inputs.options import Choice, Flag, Real, Whole
from simulator.kernel.chance import draw_below
from simulator.kernel.match import UNFINISHED, Event, Match, SeatView, fault, tell
from simulator.usercode.strategy import Decision, Strategy, between

__all__ = [
    "UNFINISHED",
    "Choice",
    "Conditions",
    "Decision",
    "Event",
    "Flag",
    "Game",
    "Match",
    "Preset",
    "Real",
    "SeatView",
    "Strategy",
    "Whole",
    "between",
    "call",
    "compiled",
    "draw_below",
    "fault",
    "find_game",
    "game_names",
    "register_game",
    "struct",
    "tell",
]
