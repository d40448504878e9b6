"""What the differential check, the fallback and the linker know of any rules that a user wrote in Python."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from simulator.inputs.options import Option
from simulator.kernel.bits import signed
from simulator.kernel.hooks import HookCall, plain_hooks


@dataclasses.dataclass(frozen=True)
class UserRules(ABC):
    """The user's functions that an engine calls at its hooks: a table's rule files, or a game in one file.

    They run as plain Python until the differential check has cleared `in_python`.
    """

    in_python: bool = dataclasses.field(default=True, kw_only=True)
    slowdown = "about 100 times"  # of a table, if they run as plain Python

    def __post_init__(self) -> None:
        plain_hooks[self._key] = self.call

    def __setstate__(self, fields: Mapping[str, Any]) -> None:
        vars(self).update(fields)
        self.__post_init__()

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @property
    @abstractmethod
    def name(self) -> str:
        """What a notice calls them."""

    @property
    @abstractmethod
    def digest(self) -> str:
        """A digest of the files' names and texts, which is the same in every process."""

    @property
    def _key(self) -> int:
        return signed(int(self.digest[:16], 16))

    @property
    def options(self) -> Mapping[str, Option]:
        """The rule options that they add to those of their game."""
        return {}

    @abstractmethod
    def functions_at(self, hook: int | None = None) -> list[Callable[..., Any]]:
        """Return the functions that are compiled for one hook, or for all."""

    @abstractmethod
    def call(self, call: HookCall) -> int:
        """Make a call of a hook in plain Python, and return its answer, or raise HookFailed."""

    def lay_out(self, state: Any, rules: Mapping[str, Any]) -> None:
        """Write them into a fresh state of a table with these `rules`."""
        state.match.custom.files, state.match.custom.key = 1, self._key

    def in_words(self, rules: Mapping[str, Any]) -> list[str]:
        """Return a line on each thing that they add to the text of their game's `rules`."""
        return []

    def refuse_if_broken(self, config: Any) -> None:  # noqa: B027 - rule files are checked as they are loaded
        """Raise BadInput if playing a few deals at this table config shows a mistake in them."""
