"""Classes, instances and bound methods as strategies. Each seat gets a fresh object in each game."""

import copy
import ctypes
import inspect
import secrets
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from simulator.errors import BadInput
from simulator.kernel.match import Seat
from simulator.strategies.strategy import can_be_parameter, leading_arguments

_MUTABLE = (list, dict, set, deque, bytearray, np.ndarray)


class Bots:
    """The objects behind one strategy, for each of its seats.

    Attributes:
        originals: The classes and instances from which each seat's objects are made.
        methods: For each decision, its method's name or its plain function.
    """

    def __init__(self, originals: list[Any], methods: list[Any]) -> None:
        self.originals, self.methods = originals, methods
        self._by_seat: dict[int, tuple[int, list[Any]]] = {}  # a token and the objects, by the seat's address

    def __reduce__(self) -> tuple[Any, ...]:
        return Bots, (self.originals, self.methods)

    def at(self, view: Any, settings: dict[str, Any]) -> list[Any]:
        """Return the objects of the view's seat, which are made afresh with `settings` once in each game."""
        seat = view._state.match.seats[view.seat]
        objects = self.of(seat)
        return self.install(seat, self._fresh(settings)) if objects is None else objects

    def of(self, seat: Seat) -> list[Any] | None:
        """Return the objects that a seat has in its present game, or None. A new game clears the seat's token."""
        token, objects = self._by_seat.get(ctypes.addressof(seat), (0, None))
        return objects if token == seat.bot else None

    def install(self, seat: Seat, objects: list[Any]) -> list[Any]:
        """Give a seat these objects for the rest of its game, and return them."""
        seat.bot = seat.bot or 1 + secrets.randbits(62)
        self._by_seat[ctypes.addressof(seat)] = seat.bot, objects
        return objects

    def _fresh(self, settings: dict[str, Any]) -> list[Any]:
        objects = []
        for original in copy.deepcopy(self.originals):
            is_class = isinstance(original, type)
            bot = original.__new__(original) if is_class else original
            _unshare_class_attributes(bot)
            if is_class:
                bot.__init__(**settings)
            objects.append(bot)
        return objects


def _unshare_class_attributes(bot: Any) -> None:
    """Give the object its own copy of each list or dict in its class's body, which all seats would share."""
    if hasattr(bot, "__dict__"):
        for cls in type(bot).__mro__:
            for name, value in vars(cls).items():
                if not name.endswith("__") and isinstance(value, _MUTABLE) and getattr(bot, name) is value:
                    vars(bot)[name] = copy.deepcopy(value)


def as_functions(given: Mapping[str, Any], optional: Sequence[str]) -> tuple[dict[str, Any], Bots | None]:
    """Return a plain function for each decision, and the objects behind them, if any.

    The main player's methods that are named in `optional` make the decisions that are not `given`.
    """
    if all(map(inspect.isfunction, given.values())):
        return dict(given), None
    parts = {name: _owner_and_method(part) for name, part in given.items()}
    player = next(iter(parts.values()))[0]
    for name in optional:
        if name not in parts and player is not None and inspect.isroutine(getattr(player, name, None)):
            parts[name] = player, name
    originals = list({id(owner): owner for owner, _ in parts.values() if owner is not None}.values())
    if any(isinstance(each, type) and each is not player for each in originals):
        raise BadInput("Only a strategy's main player may be a class. Give the other decisions as its methods.")
    bots = Bots(originals, [method for _, method in parts.values()])
    settings = _settings_of(player) if isinstance(player, type) else []
    functions = {
        name: method if owner is None else _method_caller(bots, owner, method, name, settings)
        for name, (owner, method) in parts.items()
    }
    return functions, bots


def _owner_and_method(part: Any) -> tuple[Any, Any]:
    """Return the class or instance and its method's name, or else None and a plain function."""
    if inspect.isfunction(part):
        return None, part
    if inspect.ismethod(part):
        return part.__self__, part.__name__
    if isinstance(part, type) and not any("__call__" in vars(cls) for cls in part.__mro__):
        raise BadInput(f"The class {part.__name__} needs a method __call__(self, view), which returns its move.")
    return part, "__call__"


def _settings_of(cls: type) -> list[inspect.Parameter]:
    """Return the arguments of a class's constructor that are parameters of its strategy."""
    parameters = inspect.signature(cls).parameters.values()
    for each in parameters:
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise BadInput(
                f"{cls.__name__}() needs a value for {each.name}. Give it a default, or pass an instance, "
                f"as in strategy({cls.__name__}(...))."
            )
    return [each for each in parameters if can_be_parameter(each.default)]


def _method_caller(
    bots: Bots, owner: Any, method: str, decision: str, settings: Sequence[inspect.Parameter]
) -> Callable[..., Any]:
    """Return a function that calls the seat's object, and declares the parameters of its class and method."""
    cls = owner if isinstance(owner, type) else type(owner)
    member, leading = getattr(owner, method), leading_arguments(decision)
    declared: list[inspect.Parameter] = []
    if inspect.isfunction(member) or inspect.ismethod(member):
        is_unbound = inspect.isfunction(inspect.getattr_static(owner, method)) and owner is cls
        declared = list(inspect.signature(member).parameters.values())[is_unbound:]
        if len(declared) < len(leading):
            raise BadInput(f"{cls.__name__}.{method} must take (self, {', '.join(leading)}).")
    own = [each for each in declared[len(leading) :] if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    by_name = {each.name: each for each in [*own, *settings]}
    parameters = sorted(by_name.values(), key=lambda each: each.default is not each.empty)
    place = [id(each) for each in bots.originals].index(id(owner))
    chosen = ", ".join(f"{each.name!r}: {each.name}" for each in settings)
    passed = ", ".join([*leading, *(f"{each.name}={each.name}" for each in own)])
    namespace: dict[str, Any] = {"__name__": __name__, "_bots": bots, "_method": method}
    exec(
        f"def decide({', '.join([*leading, *(each.name for each in parameters)])}):\n"
        f"    return getattr(_bots.at(view, {{{chosen}}})[{place}], _method)({passed})",
        namespace,
    )
    function = namespace["decide"]
    function.__defaults__ = tuple(each.default for each in parameters if each.default is not each.empty)
    function.__annotations__ = {each.name: each.annotation for each in parameters if each.annotation is not each.empty}
    function.__name__ = getattr(owner, "__name__", cls.__name__) if method == "__call__" else method
    function.__doc__ = cls.__doc__ or (member.__doc__ if declared else None)
    return function
