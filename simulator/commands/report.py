"""The command `report`. From Python, it is `Result.report`."""

from simulator.commands.common.command import command
from simulator.commands.common.listing import Listing, export
from simulator.commands.common.options import FolderArgument
from simulator.commands.common.result import Result


@command(FolderArgument, place=130, example="cardsim report results/runs/decks")
def report(options: FolderArgument) -> Listing:
    """Write one page to share: report.html, and report.md."""
    return export("report", options.folder, Result.report)
