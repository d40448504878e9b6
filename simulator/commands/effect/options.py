"""The options of `effect`."""

from dataclasses import KW_ONLY, dataclass

from simulator.commands.common.command import CommandOption, option, reworded
from simulator.commands.common.options import AxisOptions, Count, Number, Spec, Specs, check_fraction, strategies_option


@dataclass
class EffectOptions(AxisOptions):
    """The options of `effect`."""

    strategies: Specs = strategies_option("The strategy of every player. Default: the best baseline.")
    _: KW_ONLY
    games: Count = reworded(AxisOptions, "games", "The games in each cell. Default: the game's usual number.")
    expert: Spec = option(
        "SPEC", "The strategy whose win rate above par measures skill, or none. Default: the game's expert."
    )
    precision: CommandOption[Number, float | None] = option(
        "X",
        "Stop once each change in skill and fairness is known to within X, and in length to within that share. "
        "--games is then the maximum.",
        check_fraction,
    )

    @property
    def stops_early(self) -> bool:
        return self.precision is not None
