"""The failures that users are told about in plain words."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any


class CardsimError(Exception):
    """The base class of cardsim's errors. Its message explains the failure without a traceback."""

    exit_code = 1


class BadInput(CardsimError, ValueError):
    """An argument or an input file is invalid. It is raised before any game is played."""

    exit_code = 2


class StrategyFailed(CardsimError):
    """A strategy raised an exception or made an illegal move."""


class GameBrokenOff(StrategyFailed):
    """A strategy failed during a replay. `document` holds the JSON of the game up to that point."""

    def __init__(self, message: str, document: dict[str, Any]) -> None:
        super().__init__(message)
        self.document = document


class StorageFailed(CardsimError):
    """A result could not be written to the disk."""


class ClusterFailed(CardsimError):
    """The cluster could not be reached, or was lost."""


def quoted(value: object) -> str:
    """Return a value as a message shows it: on one line, and cut if it is long."""
    try:
        text = repr(value)
    except ValueError:  # Python refuses to print integers of thousands of digits
        return "a huge number"
    return text if len(text) <= 80 else f"{text[:70]}..."


def unknown(noun: str, name: object, known: Iterable[str], where: str = "") -> BadInput:
    """Return the error for a `noun`, such as "rule", whose name is not one of `known`."""
    choices = list(known)
    nearest = difflib.get_close_matches(str(name).lower()[:80], choices, n=1)
    guess = f" Did you mean {nearest[0]}?" if nearest else ""
    offer = f" Choose from: {', '.join(choices)}." if choices else " There are none."
    return BadInput(f"Unknown {noun} {quoted(name)}{where}.{guess}{offer}")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any BadInput that is raised in the block."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
