"""Loading a user's strategy file, with the helper modules beside it."""

import importlib.abc
import importlib.util
import linecache
import os
import sys
import traceback
import types
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from pathlib import Path

from numba.extending import is_jitted

from simulator.errors import BadInput
from simulator.inputs.files import read_text
from simulator.jit.cache import digest_of
from simulator.strategies.strategy import Strategy
from simulator.strategies.syntax import source_line

_NEVER_SHADOWED = {"simulator", "numba", "numpy", *sys.stdlib_module_names}
_MODULE_NAME = "cardsim_strategy_file"


@dataclass(frozen=True)
class StrategyFile:
    """The strategies that a file offers, by name, and a digest of every file that it read."""

    strategies: dict[str, Strategy]
    digest: str


def load_strategy_file(path: Path) -> StrategyFile:
    """Run a file and return its strategies. No module or bytecode from an earlier load is used again."""
    importer = _FolderImporter(Path(os.path.realpath(path)).parent if os.path.islink(path) else path.parent)  # noqa: PTH114
    module = types.ModuleType(_MODULE_NAME)
    module.__file__ = str(path)
    try:
        with importer.in_place(module), redirect_stdout(sys.stderr):
            importer.exec_module(module)
    except SyntaxError as error:
        place = source_line(error.filename or str(path), error.lineno or 1)
        raise BadInput(f"{path.name} has a syntax error: {error.msg}.\n{place}") from None
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in importer.texts]
        if not frames:
            raise
        cause = str(error) if isinstance(error, BadInput) else f"{type(error).__name__}: {error}"
        place = source_line(frames[-1].filename, frames[-1].lineno or 1)
        raise BadInput(f"{path.name} cannot be loaded. {cause}\n{place}") from None
    found = {name: value for name, value in vars(module).items() if isinstance(value, Strategy)}
    own = {name: value for name, value in found.items() if value.main.__globals__ is vars(module)}
    return StrategyFile(own or found, digest_of(*importer.texts.values()))


def _disown_jitted_functions(module: types.ModuleType) -> None:
    """Clear the module's name from its jitted functions: Numba cannot link recursion in a module that is unloaded."""
    for value in vars(module).values():
        if is_jitted(value) and value.py_func.__globals__ is vars(module):
            value.py_func.__module__ = None


class _FolderImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports from one folder, always from source."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.texts: dict[str, str] = {}

    def _path_of(self, name: str) -> Path | None:
        if name.split(".")[0] in _NEVER_SHADOWED:
            return None
        stem = self.folder.joinpath(*name.split("."))
        files = [path for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")) if path.is_file()]
        return files[0] if files else None

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if file := self._path_of(name):
            inside = [str(file.parent)] if file.name == "__init__.py" else None
            return importlib.util.spec_from_file_location(name, file, loader=self, submodule_search_locations=inside)
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        file = str(module.__file__)
        text = self.texts[file] = read_text(Path(file))
        # Error messages and digests then show the text that ran, whatever happens to the file.
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))

    def _is_local(self, name: str) -> bool:
        module = sys.modules[name]
        bare_package = getattr(module, "__file__", None) is None and (self.folder / name.replace(".", "/")).is_dir()
        return name.split(".")[0] not in _NEVER_SHADOWED and (bool(self._path_of(name)) or bare_package)

    @contextmanager
    def in_place(self, module: types.ModuleType) -> Iterator[None]:
        """Put the folder first among the places to import from, and afterwards leave no trace of it."""
        beside: set[str] = set()
        with suppress(OSError):  # reading the file will say what is wrong with its folder
            beside = {entry.stem for entry in self.folder.iterdir()}

        def local_modules() -> list[str]:
            return [name for name in list(sys.modules) if name.split(".")[0] in beside and self._is_local(name)]

        hidden = {name: sys.modules.pop(name) for name in local_modules()}
        sys.modules[module.__name__] = module
        sys.meta_path.insert(0, self)
        search_path, sys.path = sys.path, [*sys.path, str(self.folder)]  # for packages without an __init__.py
        try:
            yield
        finally:
            sys.path = search_path
            sys.meta_path.remove(self)
            for name in [*local_modules(), module.__name__]:
                _disown_jitted_functions(sys.modules.pop(name))
            sys.modules.update(hidden)
