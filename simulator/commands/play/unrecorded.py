"""The cards for the report of a game whose folder has no timeline, as those of version 1.1 have not."""

import re
import warnings

from simulator.commands.common.stored import StoredRun
from simulator.commands.play.document import Played
from simulator.commands.play.experiment import PlayExperiment
from simulator.errors import BadInput
from simulator.execution.threads import usable_cores
from simulator.games.hooks.option import CUSTOM
from simulator.games.registry import is_built_in_game
from simulator.inputs.text import shell_line
from simulator.reporting.timelines import Timeline
from simulator.storage.disk import to_json
from simulator.storage.folder import ORIGIN


def timelines_by_replay(folder: str) -> list[Timeline]:
    """Play a finished game again for its timeline. If that would run a user's code, warn and return none."""
    stored = StoredRun.open(folder, [])
    if has_only_built_in_code(stored):
        try:
            return [PlayExperiment.restore(stored).timeline(Played.read(stored.fields).worst, usable_cores())]
        except BadInput as error:
            warnings.warn(f"The report shows no cards. {error}", stacklevel=2)
            return []
    replay = shell_line(["cardsim", "replay", folder, "--html", "game.html"])
    warnings.warn(
        f"The report shows no cards: the folder does not keep them, and a report never runs your code. Use: {replay}",
        stacklevel=2,
    )
    return []


def has_only_built_in_code(stored: StoredRun) -> bool:
    """Return whether the stored set-up names no file of Python, and nothing that could lead to one."""
    fields = stored.fields
    local = {name: value for name, value in fields.get("local", {}).items() if name != "folder"}  # of a checkpoint
    setup, sources = local | fields["setup"], fields["sources"]
    return (
        is_built_in_game(fields["game"])
        and sources.keys() == {"strategies", "presets"}
        and ("preset" not in setup or setup["preset"] in sources["presets"])
        and not re.search(rf'\.py|"{CUSTOM}"', to_json([setup, sources]), re.IGNORECASE)
        and not (stored.folder.path / ORIGIN).exists()
    )
