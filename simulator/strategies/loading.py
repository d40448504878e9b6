"""Running a user's Python file, with the helper modules beside it."""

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
from simulator.inputs.files import UserFiles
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
    """Run a file and return its strategies."""
    beside = Path(os.path.realpath(path)).parent if os.path.islink(path) else None  # noqa: PTH114
    module, texts = run_file(path, UserFiles(), beside)
    found = {name: value for name, value in vars(module).items() if isinstance(value, Strategy)}
    own = {name: value for name, value in found.items() if value.main.__globals__ is vars(module)}
    return StrategyFile(own or found, digest_of(*texts.values()))


def run_file(
    path: Path, files: UserFiles, beside: Path | None = None, module_name: str = _MODULE_NAME
) -> tuple[types.ModuleType, dict[str, str]]:
    """Run one of the user's files, or raise BadInput. No module or bytecode from an earlier load is used again.

    Args:
        path: The file's name among `files`.
        files: Where it and its helper modules are read from.
        beside: The folder of those modules, if that is not the file's own.
        module_name: The name that the module is to have.

    Returns:
        The module, and by name the texts of the file and of the helper modules that it imported.
    """
    importer, module = _FolderImporter(files, beside or path.parent, {module_name: path}), types.ModuleType(module_name)
    module.__file__ = str(files.path(path))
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
    return module, {Path(name).as_posix(): text for name, text in importer.texts.items()}


def _disown_jitted_functions(module: types.ModuleType) -> None:
    """Clear the module's name from its jitted functions: Numba cannot link recursion in a module that is unloaded."""
    for value in vars(module).values():
        if is_jitted(value) and value.py_func.__globals__ is vars(module):
            value.py_func.__module__ = None


class _FolderImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports from one folder, always from source."""

    def __init__(self, files: UserFiles, folder: Path, main: dict[str, Path]) -> None:
        self._files, self._home, self._main = files, folder, main
        self.folder = files.path(folder)
        self.texts: dict[str, str] = {}

    def _path_of(self, name: str) -> Path | None:
        if name.split(".")[0] in _NEVER_SHADOWED:
            return None
        stem = self._home.joinpath(*name.split("."))
        return next(filter(self._files.has, (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))), None)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if found := self._path_of(name):
            file = self._files.path(found)
            inside = [str(file.parent)] if file.name == "__init__.py" else None
            return importlib.util.spec_from_file_location(name, file, loader=self, submodule_search_locations=inside)
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        file = str(self._main.get(module.__name__) or self._path_of(module.__name__))
        text = self.texts[file] = self._files.read(file)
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
        kept = (path.relative_to(self._home) for path in map(Path, self._files.texts) if self._home in path.parents)
        beside = {Path(path.parts[0]).stem for path in kept}
        with suppress(OSError):  # reading the file will say what is wrong with its folder
            beside |= {entry.stem for entry in self.folder.iterdir()}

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
