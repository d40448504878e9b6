"""The command `plot`. From Python, it is `Result.save_plots`."""

from dataclasses import dataclass

from simulator.commands.common.command import CommandOption, Scope, command, option
from simulator.commands.common.listing import Listing, export
from simulator.commands.common.options import FolderArgument, Text
from simulator.reporting.images import DPI, FORMAT


@dataclass(kw_only=True)
class PlotOptions(FolderArgument):
    """The options of `plot`."""

    only: CommandOption[list[str] | None, list[str] | None] = option(
        "NAME", "Repeatable. A plot, such as scores or lengths-by-decks. Default: all.", is_repeatable=True
    )
    format: CommandOption[str | None, str] = option(
        "png|svg|pdf", "The file format. Default: png.", default=FORMAT.default
    )
    size: Text = option(
        "WxH", "The size, such as 6x4 (inches) or 15x10cm. Default: 8 inches wide, and as high as needed."
    )
    dpi: Text = option("N", f"Pixels to the inch, {DPI.low} to {DPI.high}. Default: {DPI.default}.")


@command(PlotOptions, place=120, example="cardsim plot results/runs/decks --only scores --format pdf --size 6x4")
def plot(options: PlotOptions) -> Listing:
    """Draw a run's plots into its plots/ folder."""
    return export("plot", options.folder, lambda result: result.save_plots(**options.values(Scope.SETUP)))
