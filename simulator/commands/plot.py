"""The command `plot`. From Python, it is `Result.save_plots`."""

from dataclasses import dataclass

from simulator.commands.common.command import CommandOption, command, option
from simulator.commands.common.listing import Listing, export
from simulator.commands.common.options import FolderArgument
from simulator.commands.common.result import IMAGE_FORMAT


@dataclass(kw_only=True)
class PlotOptions(FolderArgument):
    """The options of `plot`."""

    format: CommandOption[str | None, str] = option("png|svg", "Default: png.", default=IMAGE_FORMAT.default)


@command(PlotOptions, place=120, example="cardsim plot results/runs/decks --format svg")
def plot(options: PlotOptions) -> Listing:
    """Draw a run's plots, into its plots/ folder."""
    return export("plot", options.folder, lambda result: result.save_plots(format=options.format))
