"""Options: a rule or a strategy's parameter, declared once with its type, range, default and meaning."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from simulator.errors import BadInput, quoted, unknown
from simulator.inputs.text import format_value, normalised, scaled_number

Value = bool | int | float | str


@dataclass(frozen=True, kw_only=True)
class Option(ABC):
    """A rule or a parameter that a user may set.

    Attributes:
        default: Its value unless it is set. None means that the default depends on the table.
        meaning: A sentence that `cardsim rules` and `cardsim strategies` print.
    """

    default: Any
    meaning: str = ""

    compiled_type: ClassVar[type] = int

    @property
    @abstractmethod
    def allowed(self) -> str:
        """What may be given, in words."""

    @abstractmethod
    def parse(self, given: object) -> Value | None:
        """Return `given` in its JSON type, or None if it is not allowed."""

    def encode(self, value: Any) -> float:
        """Return the number that stands for `value` in compiled code."""
        return value

    def read(self, name: str, given: object) -> Any:
        """Return `given` in its JSON type, or raise BadInput, which says what the option `name` allows."""
        value = self.parse(given)
        if value is None:
            hint = " Give each KEY=VALUE on its own." if isinstance(given, str) and "=" in given else ""
            raise BadInput(f"{name} cannot be {quoted(given)}: it must be {self.allowed}.{hint}")
        return value


@dataclass(frozen=True, kw_only=True)
class Real(Option):
    """An option that is a number from `low` to `high`, inclusive. If it is `tunable`, `tune` searches that range."""

    low: float
    high: float
    tunable: bool = False

    compiled_type: ClassVar[type] = float

    @property
    def allowed(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"

    def parse(self, given: object) -> Value | None:
        number = scaled_number(given)
        return float(number) + 0.0 if number is not None and self.low <= float(number) <= self.high else None


@dataclass(frozen=True, kw_only=True)
class Whole(Real):
    """An option that is a whole number from `low` to `high`, inclusive."""

    compiled_type: ClassVar[type] = int

    @property
    def allowed(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def parse(self, given: object) -> Value | None:
        number = scaled_number(given)
        fits = number is not None and self.low <= number <= self.high and number == int(number)
        return int(number or 0) if fits else None


@dataclass(frozen=True, kw_only=True)
class Flag(Option):
    """An option that is true or false."""

    compiled_type: ClassVar[type] = bool

    @property
    def allowed(self) -> str:
        return "true or false"

    def parse(self, given: object) -> Value | None:
        word = normalised(given)
        return True if word in ("true", "yes", "on", "1") else False if word in ("false", "no", "off", "0") else None


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    """An option that is one of a few `words`, each mapped to the number that stands for it in compiled code."""

    words: Mapping[str, int]

    @property
    def allowed(self) -> str:
        return " or ".join(self.words)

    def parse(self, given: object) -> Value | None:
        return normalised(given) if normalised(given) in self.words else None

    def encode(self, value: Any) -> float:
        return self.words[value]


BY = Choice(words={"win": 0, "loss": 1}, default="win")
SEED = Whole(low=0, high=2**64 - 1, default=None)


def read_seed(given: object) -> int:
    """Return the checked seed, or if none is given, a random one that is short enough to type."""
    return secrets.randbelow(10**9) if given is None else SEED.read("seed", given)


def read_options(
    noun: str, options: Mapping[str, Option], pairs: Iterable[tuple[str, object]], where: str = ""
) -> dict[str, Value]:
    """Return KEY=VALUE pairs checked against `options`. A key may be repeated only with the same value."""
    values: dict[str, Value] = {}
    for key, given in pairs:
        if key not in options:
            raise unknown(noun, key, options, where)
        value = options[key].read(key, given)
        if values.setdefault(key, value) != value:
            raise BadInput(
                f"The {noun} {key} is given twice, "
                f"as {format_value(values[key])} and as {format_value(value)}. Keep one."
            )
    return values
