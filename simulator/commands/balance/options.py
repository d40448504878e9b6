"""The options of `balance`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from simulator.commands.balance.requirements import check_measure, check_requirements
from simulator.commands.common.command import CommandOption, option, reworded
from simulator.commands.common.options import (
    AxisOptions,
    Count,
    Number,
    Pairs,
    Spec,
    Specs,
    Switch,
    check_fraction,
    strategies_option,
)
from simulator.commands.effect.options import EffectOptions
from simulator.errors import BadInput
from simulator.statistics.criteria import Objective, Requirement

MAX_BUDGET = 10**12

_NOT_TAKEN = "Not for this command, which keeps no games."


@dataclass
class BalanceOptions(AxisOptions):
    """The options of `balance`."""

    strategies: Specs = strategies_option(
        "Repeatable. Every player's strategy. The requirements must hold with each. Default: the best baseline."
    )
    _: KW_ONLY
    games: Count = reworded(
        AxisOptions, "games", "The most games to play in all. Default: ten times the game's usual number."
    )
    require: CommandOption[Pairs, tuple[Requirement, ...]] = option(
        "RANGE",
        'Repeatable. MEASURE=LOW..HIGH, "MEASURE<=X" or "MEASURE>=X", with a measure of `effect`.',
        check_requirements,
        default=(),
        is_repeatable=True,
    )
    maximize: CommandOption[str | None, str | None] = option(
        "MEASURE", "The measure to make as high as possible.", check_measure, is_repeatable=True
    )
    minimize: CommandOption[str | None, str | None] = option(
        "MEASURE", "The measure to make as low as possible.", check_measure, is_repeatable=True
    )
    margin: CommandOption[Number, float | None] = option(
        "X",
        "Tables within X count as even; above 1, within that share. Default: 0.01, or more with a slow expert.",
        check_fraction,
    )
    expert: Spec = reworded(
        EffectOptions,
        "expert",
        "The strategy whose win rate above par measures skill, or none. Default: the game's expert.",
    )
    keep_games: Switch = reworded(AxisOptions, "keep_games", _NOT_TAKEN, flags=())
    keep_deals: Switch = reworded(AxisOptions, "keep_deals", _NOT_TAKEN, flags=())

    precision: ClassVar[None] = None  # effect's cells ask for it; here the race says when each stops

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.maximize and self.minimize:
            raise BadInput("Give only one of --maximize and --minimize. Hold the other measure with --require.")
        if not (self.require or self.objective):
            raise BadInput("Say what game you want, as in: --require length=60..80 --maximize skill")
        if self.keep_games:
            raise BadInput("balance keeps no games. To keep some, play its best.toml with run.")
        if (self.games or 0) > MAX_BUDGET:
            raise BadInput("The budget of balance is at most 10^12 games. Lower --games.")

    @property
    def objective(self) -> Objective | None:
        """What --maximize or --minimize asks for."""
        if self.maximize:
            return Objective(self.maximize, "maximize")
        return Objective(self.minimize, "minimize") if self.minimize else None

    @classmethod
    def ignored_defaults(cls, given: Mapping[str, Any]) -> list[str]:
        """Return the options that keep games."""
        return ["keep_games", "keep_deals"]
