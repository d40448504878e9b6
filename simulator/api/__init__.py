"""The Python API: a module for each command, with the function of its name, which becomes `simulator.NAME`.

Each function takes its command's options as keywords, and saves nothing unless given `out`. A command that saves a
folder also names its `Experiment` class as EXPERIMENT, by which `resume`, `replay` and study files find it.
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from simulator.errors import BadInput, quoted

if TYPE_CHECKING:
    from simulator.experiments.experiment import Experiment

COMMANDS = [module.name for module in pkgutil.iter_modules(__path__)]


def experiment_kinds() -> "dict[str, type[Experiment]]":
    """Every kind of experiment, by its command."""
    return {command: kind for command in COMMANDS if (kind := _kind_in(command))}


def experiment_kind(command: object) -> "type[Experiment]":
    """The kind of experiment that a stored file names."""
    if isinstance(command, str) and command in COMMANDS and (kind := _kind_in(command)):
        return kind
    raise BadInput(f"This folder holds a {quoted(command)}, which this version of cardsim cannot play.")


def _kind_in(command: str) -> "type[Experiment] | None":
    return getattr(importlib.import_module(f"{__name__}.{command}"), "EXPERIMENT", None)
