"""The options of `compare`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simulator.commands.common.command import CommandOption, option, switch
from simulator.commands.common.options import Number, RateOptions, Switch, check_fraction
from simulator.statistics.intervals import DEFAULT_MARGIN


@dataclass(kw_only=True)
class CompareOptions(RateOptions):
    """The options of `compare`. A sweep takes them too."""

    margin: CommandOption[Number, float] = option(
        "X",
        f"Call two strategies even if their rates differ by less than X. Default: {DEFAULT_MARGIN}.",
        check_fraction,
        default=DEFAULT_MARGIN,
    )
    matchups: Switch = switch("Also play each strategy against a table of each other.")

    @classmethod
    def ignored_defaults(cls, given: Mapping[str, Any]) -> list[str]:
        return []
