"""The options of `compare`."""

from dataclasses import dataclass

from simulator.commands.common.command import CommandOption, option, switch
from simulator.commands.common.options import Number, RateOptions, Switch, check_fraction
from simulator.statistics.intervals import DEFAULT_MARGIN


@dataclass(kw_only=True)
class CompareOptions(RateOptions):
    """The options of `compare`. A sweep takes them too."""

    margin: CommandOption[Number, float] = option(
        "X", f"A pair within this is even. Default: {DEFAULT_MARGIN}.", check_fraction, default=DEFAULT_MARGIN
    )
    until_decided: Switch = switch("Stop once no pair is undecided. --games is then the cap.")
    matchups: Switch = switch("Also play each strategy against a table of each other.")

    @property
    def stops_early(self) -> bool:
        return super().stops_early or self.until_decided
