"""Writing a table as a preset file that --preset takes, with a copy of each rule file that it needs."""

import json
import os
from pathlib import Path

from simulator.commands.balance.document import PRESET
from simulator.commands.common.setup import table_fields
from simulator.commands.effect.experiment import EffectCell
from simulator.games.hooks.option import CUSTOM
from simulator.games.table_config import SIZES, ignores_decks
from simulator.inputs.text import format_value
from simulator.storage.disk import reporting_failure, write_text

_RULE_FILES = "best-rules"


def write_preset(cell: EffectCell, folder: Path) -> None:
    """Write the cell's table into a folder, from which it can be played wherever the folder is moved."""
    game, config = cell.setup.game, cell.config
    sizes = {"players": config.players} | ({} if ignores_decks(game, config) else {"decks": config.decks})
    rules = {name: config.rules[name] for name in cell.at if name in config.rules}
    values = sizes | rules | table_fields(game, config)["changed_rules"]
    if names := _copy_rule_files(cell, folder):
        values[CUSTOM] = "+".join(names)
    lines = [f"# The table that `cardsim balance` chose for {game.name}, with seed {cell.setup.seed}."]
    lines += [
        f"# {axis}={format_value(value)} belongs to a player: give it with -s."
        for axis, value in cell.at.items()
        if axis not in SIZES and (axis in game.traits or axis.partition(".")[0].isdecimal())
    ]
    lines += [f"{_key(name)} = {_quoted(value)}" for name, value in values.items() if value is not None]
    write_text(folder / PRESET, "\n".join(lines) + "\n")


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # TOML writes its texts, numbers and booleans as JSON does


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _quoted(name)


def _copy_rule_files(cell: EffectCell, folder: Path) -> list[str]:
    """Write each of the cell's rule files with its helper modules, and return their names within the folder."""
    names = []
    for number, file in enumerate(getattr(cell.config.custom, "files", ()), 1):
        home = Path(_RULE_FILES, str(number))  # two files may have helpers of one name
        for name, text in file.texts:
            path = folder / home / os.path.relpath(name, Path(file.name).parent)
            with reporting_failure(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, text)
        names.append((home / Path(file.name).name).as_posix())
    return names
