"""The options of `diff`."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from simulator.commands.common.command import CommandOption, argument, reworded
from simulator.commands.common.options import Location, OutputOptions, QuietOption


@dataclass
class DiffOptions(QuietOption):
    """The options of `diff`."""

    a: CommandOption[str | Path, str | Path] = argument("DIR_A", "The folder of a finished run.")
    b: CommandOption[str | Path, str | Path] = argument(
        "DIR_B", "The folder of another run of the same command and game."
    )
    _: KW_ONLY
    out: Location = reworded(OutputOptions, "out", "Also save it, with its plot, in this folder.")
