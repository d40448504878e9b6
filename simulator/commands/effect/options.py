"""The options of `effect`."""

from dataclasses import KW_ONLY, dataclass

from simulator.commands.common.command import CommandOption, option, reworded
from simulator.commands.common.options import AxisOptions, Count, Number, Spec, Specs, check_fraction, strategies_option


@dataclass
class EffectOptions(AxisOptions):
    """The options of `effect`."""

    strategies: Specs = strategies_option("How everyone plays. Default: the best baseline.")
    _: KW_ONLY
    games: Count = reworded(AxisOptions, "games", "For each cell. Default: the game's usual number.")
    expert: Spec = option("SPEC", "Whose edge measures skill, or none. Default: the game's expert.")
    precision: CommandOption[Number, float | None] = option(
        "X",
        "Stop once each change in skill and fairness is known to within X, and in length to within that share. "
        "--games is then the cap.",
        check_fraction,
    )

    @property
    def stops_early(self) -> bool:
        return self.precision is not None
