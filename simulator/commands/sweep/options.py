"""The options of `sweep`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simulator.commands.common.command import reworded, switch
from simulator.commands.common.options import AxisOptions, Count, RateOptions, Switch
from simulator.commands.compare.options import CompareOptions

ONLY_IN_A_COMPARISON = [name for name in CompareOptions.declared() if name not in RateOptions.declared()]


@dataclass(kw_only=True)
class SweepOptions(AxisOptions, CompareOptions):
    """The options of `sweep`."""

    games: Count = reworded(
        AxisOptions, "games", "The games in each cell. Default: a tenth of the game's usual number."
    )
    compare: Switch = switch("Make each cell a comparison, not a run.")

    @classmethod
    def ignored_defaults(cls, given: Mapping[str, Any]) -> list[str]:
        """Return the options of a comparison, unless --compare is given."""
        compares = given.get("compare") is not None and cls.declared()["compare"].check("compare", given["compare"])
        return [] if compares else [*ONLY_IN_A_COMPARISON, *RateOptions.ignored_defaults(given)]
