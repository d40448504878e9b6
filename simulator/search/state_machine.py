"""What search needs of a game. `simulator.games.Steps` and `Step` provide it, and document each member."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol


class DecisionRules(Protocol):
    """The compiled functions for one of a game's decisions."""

    @property
    def look(self) -> Callable[[Any], Any]: ...
    @property
    def is_legal(self) -> Callable[[Any, Any], bool]: ...
    @property
    def apply(self) -> Callable[[Any, Any], None]: ...
    @property
    def usual(self) -> Callable[[Any], Any] | None: ...


class StateMachine(Protocol):
    """The compiled functions that take a game's state from one decision to the next."""

    @property
    def decisions(self) -> Sequence[DecisionRules]: ...
    @property
    def advance(self) -> Callable[[Any], int]: ...
    @property
    def apply(self) -> Callable[..., Any]: ...
    @property
    def determinize(self) -> Callable[[Any, int], None]: ...

    def by_decision(self, make: Callable[[int, Any], Callable[..., Any]]) -> Callable[..., Any]: ...
