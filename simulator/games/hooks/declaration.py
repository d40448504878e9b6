"""A game's declaration of its hooks."""

from collections.abc import Callable, Mapping, Sequence
from ctypes import Structure
from dataclasses import KW_ONLY, dataclass, fields
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any

# The field of a `HookCall` that holds each argument which a hook may take.
_FIELD_OF = {"seat": "seat", "rank": "rank", "count": "number", "size": "number", "top": "number", "usual": "usual"}


@dataclass(frozen=True)
class Hook:
    """A point at which an engine calls the function of this name in each rule file.

    Attributes:
        name: The name of the function.
        arguments: Its arguments after the table, from among seat, rank, count, size, top and usual.
        table: The struct that it gets as its table: a view with the further field `_file`.
        answer: The class of what it returns: `bool` for whether a rank may go on a top, `int`, or None.
        limits: For an `int`, a compiled function from the state to the least and the greatest answer.
        settle: For a hook that acts, a compiled function of the state and the seat, which runs after each file's
            function and returns whether the game has ended.
    """

    name: str
    arguments: tuple[str, ...]
    table: type
    answer: type | None = None
    _: KW_ONLY
    limits: Callable[[Any], tuple[int, int]] | None = None
    settle: Callable[[Any, int], bool] | None = None

    @property
    def form(self) -> str:
        """The first line of its function."""
        return f"def {self.name}({', '.join(['table', *self.arguments])}):"

    @cached_property
    def passed(self) -> list[tuple[str, type]]:
        """For each of its arguments, the field of a `HookCall` that holds it, and its class."""
        return [(_FIELD_OF[name], bool if name == "usual" and self.answer is bool else int) for name in self.arguments]

    @cached_property
    def view_fields(self) -> list[str]:
        """The names of the fields that its table takes from a view."""
        return [field.name for field in fields(self.table)][:-1]


@dataclass(frozen=True, eq=False, kw_only=True)
class Hooks:
    """All that rule files need to know about one game.

    Attributes:
        game: The game's name.
        state: The class of its state.
        points: Its hooks. The engine knows each by its position here.
        look: A compiled function from a state and a seat to the view on which that seat's table is built.
        ranks: The ranks that a hook may be asked about.
        tops: The tops that they may go on.
        constants: The members of a table that stay the same throughout a game.
        actions: The methods of a table that change the state.
        setters: The properties of a table that may be set, each by its method `_set_NAME`.
        rank_class: The enum of the ranks. A parameter whose default is one of its members is typed as a rank is.
        rank_names: How each rank is typed.
        template: The rule file that `new rule` copies.
    """

    game: str
    state: type[Structure]
    points: Sequence[Hook]
    look: Callable[[Any, int], Any]
    ranks: Sequence[int]
    tops: Sequence[int]
    constants: Sequence[str]
    actions: Sequence[str] = ()
    setters: Sequence[str] = ()
    rank_class: type[IntEnum]
    rank_names: Mapping[int, str]
    template: Path

    def __post_init__(self) -> None:
        _declared[self.game] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _hooks_of, (self.game, self.points[0].table)


_declared: dict[str, Hooks] = {}


def _hooks_of(game: str, table: type) -> Hooks:
    """Return this process's hooks of a game. Unpickling `table` has imported the module that declares them."""
    return _declared[game]
