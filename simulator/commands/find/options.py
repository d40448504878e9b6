"""The options of `find`."""

from dataclasses import KW_ONLY, dataclass

from simulator.commands.common.command import CommandOption, option
from simulator.commands.common.options import (
    Count,
    ExecutorOptions,
    FolderArgument,
    Number,
    Specs,
    StrictOption,
    Text,
    objects_option,
)
from simulator.inputs.options import Whole

HOW_MANY = Whole(low=1, high=100_000, default=10)


@dataclass
class FindOptions(ExecutorOptions, StrictOption, FolderArgument):
    """The options of `find`."""

    strategies: Specs = objects_option()
    _: KW_ONLY
    longest: Count = option("N", "The N longest finished games.", HOW_MANY.read)
    shortest: Count = option("N", "The N shortest finished games.", HOW_MANY.read)
    unfinished: Count = option("N", "The first N games that did not finish.", HOW_MANY.read)
    lost_by: Text = option(
        "LABEL", "The first games that this strategy lost. LABEL is as printed, such as 'lowest #2'."
    )
    limit: Count = option("N", f"How many games --lost-by lists. Default: {HOW_MANY.default}.", HOW_MANY.read)
    cell: CommandOption[Number, Number] = option("N", "Search only this cell of a sweep.")
