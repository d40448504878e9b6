"""A strategy's function together with all that it refers to: helpers, constants and other strategies."""

import dataclasses
import enum
import functools
import inspect
import secrets
import sys
import types
import weakref
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np

from simulator.compat.digests import STRUCT_WRAPPER
from simulator.errors import BadInput
from simulator.jit import structs
from simulator.jit.cache import digest_of
from simulator.jit.code_digest import contents_of, digest_of_definitions
from simulator.jit.compiling import is_known
from simulator.jit.user_code import is_plainly_jitted
from simulator.strategies import digests
from simulator.strategies.digests import content_of, describe, is_cardsims
from simulator.strategies.strategy import Strategy
from simulator.strategies.syntax import has_tree

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}
_UNSEEDED = ("random", "_random", "secrets", "numpy.random")
_SIMPLE = (int, float, complex, str, bytes, range, type(None), enum.Enum, np.generic, PurePath)
_DESCRIBED_IN_FULL = (*_SIMPLE, tuple, list, dict, set, frozenset)  # the traversal looks at their items
_HOLDER = "cardsim_objects"  # the module of a function that only refers to a strategy's objects

_tokens: dict[int, str] = {}


class Adapter:
    """Hooks that replace the parts of a capture as they are copied. These defaults change nothing."""

    def adapt_function(self, copy: Any, original: Any) -> Any:
        """Return what callers get in place of the copy of a function."""
        return copy

    def adapt_recursive_call(self, function: Any) -> Any:
        """Return what a recursive call gets in place of an adapted function."""
        return function

    def adapt_constant(self, value: Any) -> Any:
        """Return what the copies get in place of a constant."""
        return value


class Capture:
    """A deep copy of a function, which later edits cannot change, and the digests that identify it.

    Attributes:
        function: The copy, as the adapter made it. `salt` goes into the name of each copied function.
        functions: The originals of the function and of all that it calls, in the order of their copying.
        constants: The other values that these refer to.
        strategies: The strategies that they call.
        is_recursive: Whether any of them calls itself, directly or not.
    """

    def __init__(self, function: Callable[..., Any], adapter: Adapter | None = None, salt: str = "") -> None:
        self._adapter, self._salt = adapter or Adapter(), salt
        self._callers: list[Any] = []
        self._traversed: list[Any] = []
        self.is_recursive = False
        self._copies: dict[Any, Any] = {}
        self._behaviour: list[object] = []
        self._own_constants: list[Any] = []
        self.constants: list[Any] = []
        self.strategies: list[Strategy] = []
        self.functions: list[Any] = []
        self.function = self._copy_function(function, defaults=())

    @property
    def own_functions(self) -> list[Any]:
        """The functions that are not cardsim's."""
        return [function for function in self.functions if not is_cardsims(function)]

    @property
    def code_digest(self) -> str:
        """A digest that two functions share only if they compile to the same behaviour."""
        return digest_of(self._behaviour)

    @property
    def source_digest(self) -> str:
        """A digest of the user's source and constants, whatever the version of Python or of cardsim.

        Runs store it, so it must be worked out in the same way in every release.
        """
        contents = [content for value in self._own_constants if (content := self._hidden_content(value))]
        return digest_of(self.text_digest, contents) if contents else self.text_digest

    @property
    def text_digest(self) -> str:
        """The part of `source_digest` that covers the source and the constants' descriptions."""
        sources = [self._source_of(each) for each in self.own_functions if each.__module__ != _HOLDER]
        return digest_of(sources, [describe(value) for value in self._own_constants])

    def _source_of(self, function: Any) -> object:
        is_ours = function.__globals__ is vars(structs)  # so that editing cardsim changes no stored digest
        return STRUCT_WRAPPER if is_ours else digests.source_of(function.__code__)

    def _members_of(self, cls: type) -> list[Any]:
        """Return what the user wrote in a class's body, without the wrappers that differ between versions of Python."""
        members = [member for name, member in vars(cls).items() if digests.is_user_defined(cls, name, member)]
        fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
        return [*fields, *map(_without_property, members)]

    def _hidden_content(self, value: Any) -> object:
        """Return a digest of what neither `describe` nor the traversal shows of a value, or None if that is nothing."""
        is_plain = isinstance(value, _DESCRIBED_IN_FULL) or inspect.ismodule(value) or is_cardsims(type(value))
        if isinstance(value, np.ndarray):
            return content_of(value) if value.dtype.hasobject else None
        is_traversed = self._is_inspected(value) and hasattr(value, "__dict__") and not _is_library_class(type(value))
        return None if is_plain or callable(value) or is_traversed else content_of(value)

    def _copy_function(self, function: Any, defaults: tuple[Any, ...] | None = None) -> Any:
        if function in self._copies:
            self._behaviour.append(self.functions.index(function))
            if function not in self._callers:
                return self._copies[function]
            self.is_recursive = True
            return self._adapter.adapt_recursive_call(self._copies[function])
        code, attributes = function.__code__, digests.attributes_read(function.__code__)
        namespace = {"__name__": __name__, "__builtins__": function.__builtins__}
        cells = {name: types.CellType() for name in code.co_freevars}
        copy = types.FunctionType(code, namespace, function.__name__, None, tuple(cells.values()))
        copy.__qualname__ = f"{function.__name__}_{self._salt}_{len(self.functions)}"
        self.functions.append(function)
        self._behaviour.append(digests.behaviour_of(code))
        if not is_cardsims(function):  # it is then desugared and guarded, and a guard knows its line
            lines = [line - code.co_firstlineno for *_, line in code.co_lines() if line]
            self._behaviour.append((has_tree(code), lines))
        self._callers.append(function)

        copy.__defaults__ = self._copy((function.__defaults__ or ()) if defaults is None else defaults, []) or None
        copy.__kwdefaults__ = {key: self._copy(value, []) for key, value in (function.__kwdefaults__ or {}).items()}
        self._copies[function] = self._adapter.adapt_function(copy, function)  # before helpers that may call it back
        for name in digests.globals_read(code):
            if name in function.__globals__:
                self._behaviour.append(name)
                namespace[name] = self._copy(function.__globals__[name], attributes)
        for cell, original in zip(cells.values(), function.__closure__ or (), strict=True):
            cell.cell_contents = self._copy(contents_of(original), attributes)
        for name in digests.owners_of(code, "random"):
            if (cells[name].cell_contents if name in cells else namespace.get(name)) is np:
                raise _unseeded("numpy.random")
        for name in set(digests.imports_of(code)) & set(_UNSEEDED):
            raise _unseeded(name)

        self._callers.pop()
        return self._copies[function]

    def _copy(self, value: Any, attributes: list[str]) -> Any:
        """Return what a copied function sees in place of `value`, of which it may read these `attributes`."""
        _refuse_unseeded(value)
        if isinstance(value, Strategy):
            self.strategies.append(value)
            if value.bots:
                self._copy(value.bots.originals, [])
            return self._copy_function(value.main, tuple(value.arguments(next(iter(value.functions)), {})))
        if is_plainly_jitted(value):
            value = value.py_func
        if inspect.isfunction(value) and not _is_library_function(value) and self._is_inspected(value):
            return self._copy_function(value)
        if inspect.ismodule(value) and not _is_library(value) and self._is_inspected(value):
            return self._copy_module(value, attributes)
        if type(value) is tuple:
            self._behaviour.append(len(value))
            return tuple(self._copy(item, attributes) for item in value)
        self._behaviour.append((describe(value, quickly=True), _origin_of(value), self._hidden_content(value)))
        self.constants.append(value)
        if not is_cardsims(self._callers[-1]) and not _is_code(value):
            self._own_constants.append(value)
        self._traverse(value, attributes)
        return self._adapter.adapt_constant(value)

    def _is_inspected(self, value: Any) -> bool:
        """Return whether to look into a value. Installed packages are opaque, except cardsim and the strategy's own."""
        home = value.__name__ if inspect.ismodule(value) else str(getattr(value, "__module__", ""))
        is_installed = "-packages" in str(getattr(sys.modules.get(home), "__file__", ""))
        return not is_installed or home.split(".")[0] in ("simulator", str(self.functions[0].__module__).split(".")[0])

    def _traverse(self, value: Any, attributes: list[str]) -> None:
        """Add to the digests the code and data that plain Python can reach through an object, which is not copied."""
        parts = self._is_inspected(value) and _parts_of(value, self._members_of)
        if parts and not any(value is each for each in self._traversed):
            self._traversed.append(value)
            for part in parts:
                self._copy(part, attributes)

    def _copy_module(self, module: types.ModuleType, attributes: list[str]) -> types.ModuleType:
        key = (module, *attributes)
        if key not in self._copies:
            copy = self._copies[key] = types.ModuleType(f"{module.__name__}_{self._salt}")
            for name in attributes:
                if name in vars(module):
                    self._behaviour.append(name)
                    setattr(copy, name, self._copy(vars(module)[name], attributes))
        self._behaviour.append(list(self._copies).index(key))
        return self._copies[key]


def captures_of(strategy: Strategy, cls: type[Capture] = Capture) -> list[Capture]:
    """Return captures of all the code and data on which a strategy's play depends."""
    captures = [cls(function) for function in strategy.all_functions.values()]
    if strategy.bots:
        namespace = {"__name__": _HOLDER, "objects": tuple(strategy.bots.originals)}
        captures.append(cls(eval("lambda: objects", namespace)))
    return captures


def own_functions_of(strategy: Strategy) -> list[Any]:
    """Return the functions and methods of a strategy that its user wrote."""
    return [each for capture in captures_of(strategy) for each in capture.own_functions if each.__module__ != _HOLDER]


def _is_code(value: Any) -> bool:
    """Return whether a value is a function or the like. A struct is data, even if it can be called."""
    return callable(value) and not structs.is_declared(type(value))


def _is_library(module: types.ModuleType | None) -> bool:
    # A user's module is never in sys.modules for long, so one that only shares a library's name fails this.
    return module is not None and module.__name__.split(".")[0] in _LIBRARIES and module in sys.modules.values()


def _is_library_class(cls: type) -> bool:
    return _is_library(sys.modules.get(cls.__module__))


def _is_library_function(function: Any) -> bool:
    if is_known(function):
        return is_cardsims(function)
    module = sys.modules.get(function.__module__)
    return _is_library(module) and function.__globals__ is vars(module)


def _without_property(member: Any) -> Any:
    if isinstance(member, functools.cached_property):
        return member.func
    return member.fget if isinstance(member, property) else member


def _parts_of(value: Any, members_of: Callable[[type], list[Any]]) -> list[Any]:
    """Return the methods and attributes of a user's class or object, or the code in a container or a wrapper."""
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return [item for item in items if not isinstance(item, int | float | str)]
    if isinstance(value, functools.partial):
        return [value.func, value.args, *value.keywords.values()]
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, property):
        return [value.fget]
    cls = value if isinstance(value, type) else type(value)
    if is_cardsims(cls) or _is_library_class(cls) or isinstance(cls, enum.EnumType):
        return [] if inspect.isfunction(value) or not hasattr(value, "__wrapped__") else [value.__wrapped__]
    if value is not cls:
        return [cls, *getattr(value, "__dict__", {}).values()]
    return [*cls.__bases__, *members_of(cls)]


def _origin_of(value: Any) -> object:
    """Return what determines the behaviour of a callable, beyond its description.

    An opaque one, such as a function under @vectorize, gets a random token, so that code compiled with it is never
    taken for code compiled with another.
    """
    if isinstance(value, tuple):
        return [_origin_of(item) for item in value]
    is_code = _is_code(value) or (inspect.ismodule(value) and not _is_library(value))
    if not is_code or isinstance(value, np.ufunc | enum.EnumType) or hasattr(value, "_field_defaults"):
        return None
    if dataclasses.is_dataclass(value) and isinstance(value, type) and not is_cardsims(value):
        return [(field.name, describe(field.default)) for field in dataclasses.fields(value)]  # the rest is traversed
    if hasattr(value, "cache_info") and hasattr(value, "__wrapped__"):  # under lru_cache, and traversed
        return "cached"
    home = sys.modules.get(getattr(value, "__module__", None) or "")
    if (is_cardsims(value) or _is_library(home)) and getattr(home, getattr(value, "__name__", ""), None) is value:
        return value.__module__
    if inspect.isfunction(value) and is_cardsims(value) and is_known(value):  # it was made for one game
        return digest_of_definitions(value)
    if id(value) not in _tokens:
        try:
            weakref.finalize(value, _tokens.pop, id(value))
        except TypeError:
            return secrets.token_hex()
        _tokens[id(value)] = secrets.token_hex()
    return _tokens[id(value)]


def _refuse_unseeded(value: Any) -> None:
    owner = getattr(value, "__self__", value)
    home = owner.__name__ if inspect.ismodule(owner) else type(owner).__module__
    if any(f"{home}.".startswith(f"{name}.") for name in _UNSEEDED):
        raise _unseeded(home)


def _unseeded(source: str) -> BadInput:
    return BadInput(f"It draws from {source}, which the seed does not fix. Use view.random() or view.random_below(n).")
