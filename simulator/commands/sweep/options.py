"""The options of `sweep`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simulator.commands.common.command import reworded, switch
from simulator.commands.common.options import AxisOptions, Count, RateOptions, Switch
from simulator.commands.compare.options import CompareOptions


@dataclass(kw_only=True)
class SweepOptions(AxisOptions, CompareOptions):
    """The options of `sweep`."""

    games: Count = reworded(AxisOptions, "games", "For each cell. Default: a tenth of the game's usual number.")
    compare: Switch = switch("Make each cell a comparison, not a run.")

    @classmethod
    def without_effect(cls, given: Mapping[str, Any]) -> list[str]:
        """Return the options of a comparison, unless --compare is given."""
        compares = given.get("compare") is not None and cls.declared()["compare"].check("compare", given["compare"])
        return [name for name in CompareOptions.declared() if not compares and name not in RateOptions.declared()]
