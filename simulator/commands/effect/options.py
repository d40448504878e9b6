"""The options of `effect`."""

from dataclasses import KW_ONLY, dataclass

from simulator.commands.common.command import option, reworded
from simulator.commands.common.options import AxisOptions, Count, Spec, Specs, strategies_option


@dataclass
class EffectOptions(AxisOptions):
    """The options of `effect`."""

    strategies: Specs = strategies_option("How everyone plays. Default: the best baseline.")
    _: KW_ONLY
    games: Count = reworded(AxisOptions, "games", "For each cell. Default: the game's usual number.")
    expert: Spec = option("SPEC", "Whose edge measures skill. Default: the game's expert.")
