"""Strategies as bytes for another process, which needs none of the user's files."""

import functools
import io
import linecache
import marshal
import pickle
import sys
import types
from typing import Any

import cloudpickle

from simulator.strategies.digests import is_cardsims

_CACHED_FUNCTION = type(functools.cache(abs))


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, installed: str) -> None:
        super().__init__(file)
        self._installed = {installed, "simulator", *sys.stdlib_module_names}
        self.sources: dict[str, list[str]] = {}
        self.by_value: list[types.ModuleType] = []

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION) and not is_cardsims(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        is_users = isinstance(value, types.FunctionType | types.ModuleType | type) and self._is_users(value)
        if is_users and (module := sys.modules.get(_home_of(value))) and module not in self.by_value:
            self.by_value.append(module)
            cloudpickle.register_pickle_by_value(module)
        if isinstance(value, types.CodeType):  # cloudpickle would drop the name of its file
            self.sources[value.co_filename] = linecache.getlines(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)

    def _is_users(self, value: Any) -> bool:
        """Return whether a value comes from a file that is not installed, which the other process may lack."""
        home = _home_of(value)
        file = str(getattr(sys.modules.get(home), "__file__", None) or "-packages")
        return "-packages" not in file and home.split(".")[0] not in self._installed


def _home_of(value: Any) -> str:
    return value.__name__ if isinstance(value, types.ModuleType) else str(value.__module__)


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def pack(value: Any, game_module: str) -> bytes:
    """Return a pickle of `value` with the users' code that it refers to, and that code's source, for desugaring.

    The package of `game_module` must be installed where it is unpacked.
    """
    file = io.BytesIO()
    pickler = _Pickler(file, game_module.split(".")[0])
    try:
        pickler.dump(value)
    finally:
        for module in pickler.by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return pickle.dumps((pickler.sources, file.getvalue()))


def unpack(payload: bytes) -> Any:
    """Return the value that `pack` pickled, and make its source known to this process."""
    sources, value = pickle.loads(payload)
    for file, lines in sources.items():
        linecache.cache[file] = (0, None, lines, file)
    return pickle.loads(value)
