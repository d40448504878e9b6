"""The names that version 1.1 gave to what a game supplies for learning."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from simulator.jit.compiling import compiled

Settings = TypeVar("Settings")

# Each released keyword, and the field that it stands for.
PACE_KEYWORDS = {
    "rate": "learning_rate",
    "head_rate": "head_learning_rate",
    "rare": "rare_frequency",
    "stress": "contrast_weight",
    "trace": "td_lambda",
    "whim": "epsilon",
}
FEATURES_KEYWORDS = {
    "deciding": "make_policy",
    "sparring": "opponent_pool",
    "pace": "hyperparameters",
    "shelf": "bundled_models",
    "place_on_shelf": "select_model",
    "practice": "training_rules",
}


class _Alias:
    """An attribute that reads another one, of an instance or of its class."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        return getattr(owner if instance is None else instance, self._name)


def with_released_keywords(renamed: dict[str, str]) -> Callable[[type[Settings]], type[Settings]]:
    """Return a decorator that lets a dataclass take its fields' released names, and answer to them."""

    def decorate(settings: Any) -> Any:
        initialise = settings.__init__

        @functools.wraps(initialise)
        def initialise_renamed(self: object, *arguments: Any, **keywords: Any) -> None:
            # A released name wins, since `dataclasses.replace` passes the field's old value beside it.
            released = {new: keywords.pop(old) for old, new in renamed.items() if old in keywords}
            initialise(self, *arguments, **keywords | released)

        settings.__init__ = initialise_renamed
        for old, new in renamed.items():
            setattr(settings, old, _Alias(new))
        return settings

    return decorate


def released_add_move(add_candidate: Callable[[Any, int, int], None]) -> Callable[[Any, int, int], None]:
    """Return `add_candidate` under its released name, whose first parameter is `sheet`."""

    @compiled
    def add_move(sheet: Any, what: int, how: int) -> None:
        """Do as `add_candidate` does. `sheet` is the feature buffer, and `what` and `how` identify the move."""
        add_candidate(sheet, what, how)

    return add_move
