"""The functions that are commands. Every module here is imported for `--help`, so none imports Numba at its top."""

import importlib
import pkgutil
from collections.abc import Callable

Function = Callable[..., None]

_PLACES: dict[Function, int] = {}


def command(place: int) -> Callable[[Function], Function]:
    """Make a function the command of its name. `cardsim --help` lists them by `place`, the lowest first."""

    def register(function: Function) -> Function:
        _PLACES[function] = place
        return function

    return register


def every_command() -> list[Function]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return sorted(_PLACES, key=_PLACES.__getitem__)
