"""Machine code on disk, named by a digest of everything that went into it.

Numba's own cache looks only at the date of a function's file, so an edited helper would leave stale code.
"""

import ast
import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite.binding import Target, get_process_triple
from numba.core import config, serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from simulator.errors import BadInput
from simulator.jit.assumptions import require_attributes

require_attributes(CompileResult, "_reduce", "_rebuild")
require_attributes(config, "BOUNDSCHECK", "DISABLE_JIT")

PACKAGE = Path(__file__).parent.parent
_SETTINGS_WITHOUT_EFFECT = {"CACHE_DIR", "NUMBA_NUM_THREADS", "NUMBA_DEFAULT_NUM_THREADS"}
MAX_ENTRIES = 2_000
UNUSED_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 16

# What to call when the cache misses, before anything is compiled.
on_compile: ContextVar[Callable[[], None]] = ContextVar("on_compile", default=lambda: None)


def digest_of(*parts: object) -> str:
    """Return a short hash of the `repr` of these parts."""
    return hashlib.blake2b(repr(parts).encode(errors="backslashreplace"), digest_size=16).hexdigest()


@functools.cache
def package_digest() -> str:
    """Return a digest of all source files of the package, whatever their line ends, as they were at the first call."""
    return digest_of(*(path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(PACKAGE.rglob("*.py"))))


class Sources:
    """The files of the package that match some glob patterns, and that turn functions into machine code.

    They are read at once, so that the digest describes the code in memory even if they are edited later.
    """

    def __init__(self, *patterns: str) -> None:
        self._texts: list[bytes] = []
        for pattern in patterns:
            if not (paths := sorted(PACKAGE.glob(pattern))):
                raise FileNotFoundError(f"No file in {PACKAGE} matches {pattern}, so the cache would miss its edits.")
            self._texts += [path.read_bytes() for path in paths]

    @functools.cached_property
    def digest(self) -> str:
        """The digest of the code without its comments and docstrings. It is kept on disk, since parsing is slow."""
        name = f"sources_{digest_of(self._texts, sys.version)}"
        return cached_text(name, lambda: digest_of(*map(_bare_syntax, self._texts)))


def _bare_syntax(source: bytes) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


_COMPILER = Sources("jit/**/*.py")


@functools.cache
def cache_folder() -> Path | None:
    """Return the cache's folder, or None if none can be written: then every process compiles everything."""
    for folder in _candidate_folders():
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _candidate_folders() -> Iterable[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen).absolute() / "cardsim"
    yield PACKAGE / "__pycache__" / "compiled"
    from platformdirs import user_cache_path

    yield user_cache_path("cardsim")


def require_jit() -> None:
    """Raise BadInput if Numba has been told to compile nothing."""
    if config.DISABLE_JIT:
        raise BadInput(
            "NUMBA_DISABLE_JIT is set, but cardsim's engines run only as compiled code. Unset it. "
            "To step through a strategy in plain Python, use --no-jit."
        )


@contextlib.contextmanager
def _keeping_bounds_checks() -> Iterator[None]:
    """Ignore NUMBA_BOUNDSCHECK=0, which would let a strategy read outside an array, where Python raises."""
    config.reload_config()
    setting, config.BOUNDSCHECK = config.BOUNDSCHECK, config.BOUNDSCHECK or None
    try:
        yield
    finally:
        config.BOUNDSCHECK = setting


def _numba_settings() -> list[tuple[str, Any]]:
    with _keeping_bounds_checks():
        settings = {name: value for name, value in vars(config).items() if name.isupper()}
    return sorted(
        (name, value)
        for name, value in settings.items()
        if isinstance(value, int | float | str) and name not in _SETTINGS_WITHOUT_EFFECT
    )


def _entry_for(digest: str) -> tuple[str, Path | None]:
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    name = "routine_" + digest_of(digest, _COMPILER.digest, versions, _numba_settings(), processor)
    folder = cache_folder()
    return name, folder and folder / f"{name}.code"


def _call_with_stack_reserved(function: Callable[[str], Any], argument: str) -> Any:
    return function(argument)


# CPython maps its stack in small blocks, and unmaps each as soon as it is left, which in Numba's deep recursion takes
# a twentieth of the time. For a frame of half a megabyte it maps a megabyte, in which the deeper frames then fit.
_call_with_stack_reserved.__code__ = _call_with_stack_reserved.__code__.replace(co_stacksize=2**16)


@global_compiler_lock
def load_or_compile(digest: str, compile_now: Callable[[str], Any]) -> Any:
    """Return Numba's compile result for `digest`. On a miss `compile_now` makes it, given a unique name."""
    require_jit()
    name, path = _entry_for(digest)
    if path and (stored := _load(path, _rebuild)):
        return stored
    on_compile.get()()
    with _keeping_bounds_checks():
        result = _call_with_stack_reserved(compile_now, name)
    if path and not result.library.has_dynamic_globals:
        _store(path, lambda: serialize.dumps(result._reduce()))
    return result


@global_compiler_lock
def load_or_make(digest: str, make: Callable[[], bytes]) -> bytes:
    """Return the object code for `digest`. On a miss `make` makes it."""
    _, path = _entry_for(digest)
    if path and (stored := _load(path, bytes)):
        return stored
    on_compile.get()()
    code = make()
    if path:
        _store(path, lambda: code)
    return code


def cached_text(name: str, make: Callable[[], str]) -> str:
    """Return the text kept under `name`, which must cover all that it depends on. On a miss `make` makes it."""
    folder = cache_folder()
    path = folder and folder / f"routine_{name}.code"  # named as machine code is, so that it is pruned with that
    if path and (stored := _load(path, bytes.decode)):
        return stored
    text = make()
    if path:
        _store(path, text.encode)
    return text


@global_compiler_lock
def is_stored(digest: str) -> bool:
    """Return whether the cache has an entry for `digest`."""
    _, path = _entry_for(digest)
    return bool(path and os.path.exists(path))  # noqa: PTH110 - unlike Path's, it never raises


def new_target_machine() -> Any:
    """Return LLVM's description of the processor that Numba compiles for."""
    codegen = cpu_target.target_context.codegen()
    require_attributes(codegen, "_customize_tm_options")
    options = {"opt": 3}
    codegen._customize_tm_options(options)
    return Target.from_triple(get_process_triple()).create_target_machine(**options)


def _rebuild(content: bytes) -> Any:
    rtsys.initialize(cpu_target.target_context)
    return CompileResult._rebuild(cpu_target.target_context, *pickle.loads(content))


def _load(path: Path, decode: Callable[[bytes], Any]) -> Any:
    try:
        result = decode(_read_verified(path))
    except Exception:  # a missing or damaged entry is only a miss
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return result


def _store(path: Path, content: Callable[[], bytes]) -> None:
    temporary = path.with_suffix(f".{os.getpid()}.code")
    with contextlib.suppress(OSError, pickle.PicklingError):  # without an entry the next start is only slower
        try:
            temporary.write_bytes(_with_checksum(path, content()))
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
        prune(path.parent)


def _with_checksum(path: Path, content: bytes) -> bytes:
    """Return an entry with a checksum of its name and content, since damaged code may run and give wrong numbers."""
    return hashlib.blake2b(path.name.encode() + content, digest_size=_CHECKSUM_BYTES).digest() + content


def _read_verified(path: Path) -> bytes:
    entry = path.read_bytes()
    if _with_checksum(path, entry[_CHECKSUM_BYTES:]) != entry:
        raise ValueError(f"{path} is damaged")
    return entry[_CHECKSUM_BYTES:]


def prune(folder: Path) -> None:
    """Delete entries that have not been used for a month, and the oldest beyond `MAX_ENTRIES`."""
    newest_first = sorted(((path.stat().st_mtime, path) for path in folder.glob("routine_*.code")), reverse=True)
    for position, (used, path) in enumerate(newest_first):
        if position >= MAX_ENTRIES or used < time.time() - UNUSED_SECONDS:
            path.unlink(missing_ok=True)
