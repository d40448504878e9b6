"""The options of `advise`."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from simulator.commands.common.command import CommandOption, option, reworded, switch
from simulator.commands.common.options import (
    AFTERWARDS_HELP,
    Count,
    EvaluatorOptions,
    GameArgument,
    Number,
    Series,
    Spec,
    Specs,
    Switch,
    Text,
    check_games,
)
from simulator.inputs.text import as_list


@dataclass
class PositionOptions(GameArgument):
    """A position as a player types it. The game's coach checks these options."""

    me: Text = option("SEAT", "Your cards: HAND / FACE UP / FACE DOWN.")
    _: KW_ONLY
    other: CommandOption[str | list[str] | tuple[str, ...] | None, list[str] | None] = option(
        "SEAT",
        "Repeatable. Each other player's cards, in the order of play after you.",
        lambda name, given: as_list(given),
        is_repeatable=True,
        alias="others",
    )
    pile: Text = option("CARDS", "The pile, from the bottom up; ? may stand below the top. Default: empty.")
    stock: CommandOption[Number, Number] = option("N", "The cards left to draw. Default: 0.")
    gone: Text = option("CARDS", "Cards known to have left the game.")
    seen: Text = option("CARDS", "Cards in your hand that the others saw you take.")
    lacks: Text = option("TEXT", "What hands have shown that they lack, as in '1: 9 J Q' for the first --other.")
    turn: CommandOption[Number, Number] = option("N", "This turn's number, from 1. Default: estimated from the cards.")
    seat: CommandOption[Number, Number] = option("N", "Your seat, which can decide who opens. Default: 1.")
    anticlockwise: Switch = switch("Play is reversed. --other still follows it.")
    swap: Switch = switch("Ask which cards go face up. The stock is then all the rest.")

    def position(self) -> dict[str, Any]:
        """Return the parts of the position that were given, by name."""
        parts = {field.name: getattr(self, field.name) for field in fields(PositionOptions) if field.name != "game"}
        return {name: value for name, value in parts.items() if value is not None}


@dataclass(kw_only=True)
class AdviseOptions(EvaluatorOptions, PositionOptions):
    """The options of `advise`."""

    players: CommandOption[Series, Series] = reworded(
        EvaluatorOptions, "players", "The number of players. Default: you and each --other."
    )
    against: Specs = option(
        "SPEC", "Who plays the other seats; repeat it to name each. Default: the game's expert.", is_repeatable=True
    )
    afterwards: Spec = option("SPEC", AFTERWARDS_HELP)
    games: Count = option("N", "Imagined games for each move. Default: two seconds' worth.", check_games)
