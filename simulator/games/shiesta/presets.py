"""Shiesta's presets: its relatives as named sets of rules."""

from simulator.games.game import Preset
from simulator.inputs.options import Value

_RELATIVE: dict[str, Value] = {
    "hand_size": 3,
    "equal": True,
    "attack": "none",
    "low": "none",
    "burn_again": True,
    "four_burns": True,
    "starter": "lowest",
    "play_out": True,
}
_CLASSIC: dict[str, Value] = {
    **_RELATIVE,
    "starter": "face_up",
    "voluntary_pickup": True,
    "opening": "free",
    "face_up_pickup": True,
}

# docs/reference/shiesta.md credits the sources, and says where each preset departs from them.
PRESETS = {
    "shithead": Preset(_RELATIVE | {"glass": "7", "skip": "8"}, "Shithead, with glass sevens and skipping eights."),
    "palace": Preset(
        _RELATIVE | {"low": "9", "low_reverses": False, "burn_on_low": True, "voluntary_pickup": True},
        "Palace, in which a nine sends play lower and the pile may be taken by choice.",
    ),
    "karma": Preset(
        _RELATIVE | {"voluntary_pickup": True},
        "Karma with an ordinary deck: only twos, tens and fours of a kind are special.",
    ),
    "classic": Preset(_CLASSIC, "The main game at pagat.com: the lowest card face up opens, with any rank."),
    "vandtia": Preset(
        _RELATIVE | {"starter_tie": "lot", "stock_try": True},
        "Vändtia, from Sweden, in which a player may chance the top card of the stock.",
    ),
    "jokers": Preset(
        _CLASSIC | {"jokers": 2, "glass": "joker", "reverse": "joker"},
        "The classic game with two jokers, which only reverse play.",
    ),
}
