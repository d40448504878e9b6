"""What `plot` and `report` share: writing files for a stored result, and listing them."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path

from simulator.commands.common.listing import Listing
from simulator.commands.common.result import Result, load


def export(command: str, folder: str | Path | None, write: Callable[[Result], list[Path]]) -> Listing:
    """Call `write` with a folder's result. Each warning becomes a notice, said once, without a file and a line."""
    result = load(folder)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        files = [str(path) for path in write(result)]
    for message in dict.fromkeys(str(each.message) for each in caught):
        print(message, file=sys.stderr)
    about = {key: result.document[key] for key in ("game", "engine", "seed", "saved")}
    return Listing(command, files, about | {"files": files})
