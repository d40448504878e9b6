"""The command `report`. From Python, it is `Result.report`."""

from simulator.commands.common.command import command
from simulator.commands.common.listing import Listing, export
from simulator.commands.common.options import FolderArgument
from simulator.commands.common.result import Result
from simulator.errors import BadInput
from simulator.inputs.text import shell_line
from simulator.storage.folder import RunFolder


@command(FolderArgument, place=130, example="cardsim report results/runs/decks")
def report(options: FolderArgument) -> Listing:
    """Write one page to share: report.html, and report.md."""
    folder = RunFolder.existing(options.folder)
    if not folder.is_finished and folder.checkpoint()["command"] == "play":
        return _page_of_unfinished_game(folder)
    return export("report", options.folder, Result.report)


def _page_of_unfinished_game(folder: RunFolder) -> Listing:
    """Write the page of a person's game as far as it came, which takes a replay of it."""
    from simulator.commands.common.stored import StoredRun
    from simulator.commands.play.unrecorded import has_only_built_in_code
    from simulator.commands.replay import replay

    stored, page = StoredRun.open(folder.path, []), str(folder.path / "report.html")
    if not has_only_built_in_code(stored):
        raise BadInput(
            f"The game in {folder.path} is not finished, and a report never runs your code. To see it so far, use: "
            f"{shell_line(['cardsim', 'replay', str(folder.path), '--html', page])}"
        )
    replay(folder.path, html=page)
    about = {key: stored.fields[key] for key in ("game", "engine", "seed")}
    return Listing("report", [page], about | {"saved": str(folder.path), "files": [page]})
