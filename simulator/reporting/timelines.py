"""Timelines: all that a page needs to show a game step by step, and the file in which a folder keeps them.

A report never runs a user's code, so it cannot play a game again. docs/reference/game-page.md explains the fields.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import convert, to_builtins

from simulator.kernel.shown_zones import ShownZone
from simulator.reporting.cells import By
from simulator.storage.disk import damaged, read_checked, with_checksum, write_json
from simulator.version import FORMAT

TIMELINES = "timelines.json"


@dataclass(frozen=True)
class Chance:
    """A chance of losing, or a change in one, with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def is_proved(self) -> bool:
        """Whether it is exact, as a result by force is."""
        return self.low == self.high


@dataclass(kw_only=True)
class MarkedMistake:
    """A mistake that a review confirmed: the better move, the kind of mistake, and its cost."""

    better: str
    kind: str
    cost: Chance


@dataclass(kw_only=True)
class Choice:
    """A move of the player's, and the chance of losing around it.

    Attributes:
        made: The move that was made.
        usual: The move of the rollout policy.
        before: The chance of losing with that move.
        after: The chance of losing with the move made.
        is_corrected: Whether a proof showed the policy's move to be wrong, so that `usual` is a better one.
    """

    made: str
    usual: str
    before: Chance
    after: Chance
    mistake: MarkedMistake | None = None
    is_corrected: bool = False


@dataclass(kw_only=True)
class Step:
    """One picture of the table.

    Attributes:
        when: The turn or the time.
        seat: The seat that acts first in it, from 0.
        lines: A sentence for each event.
        zones: The indexes of what it shows, among the timeline's zones.
        choice: The move that the player is about to make.
        result: The player's share of the loss, in the step that settles it.
        luck: With a choice or the result, the change in the chance of losing since the choice before.
        unmeasured: The number of the player's choices between those two, whose effect is thus part of `luck`.
    """

    when: str
    seat: int | None
    lines: list[str]
    zones: list[int]
    choice: Choice | None = None
    result: float | None = None
    luck: Chance | None = None
    unmeasured: int = 0


@dataclass(kw_only=True)
class Rollouts:
    """How a timeline's chances were measured, and what they add up to.

    Attributes:
        samples: The number of rollouts of each move.
        choices: The sum of what the player's moves added to the chance of losing, if all were measured.
        luck: Likewise for all else, up to the result.
    """

    by: By
    afterwards: str
    against: str
    samples: int
    choices: Chance | None = None
    luck: Chance | None = None


@dataclass(kw_only=True)
class Timeline:
    """One game, as it went for the player in `seat`, which counts from 0.

    Attributes:
        number: The game's number in its run.
        names: The name of each seat's player.
        is_person: Whether the player is a person, who is addressed as "you".
        special: What each special card does.
        zones: Each different zone that any step shows.
        notes: Sentences on what is left out.
    """

    number: int
    names: list[str]
    seat: int
    is_person: bool
    special: dict[str, str] = field(default_factory=dict)
    zones: list[ShownZone] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    rollouts: Rollouts | None = None
    notes: list[str] = field(default_factory=list)


def write_timelines(folder: Path, timelines: Sequence[Timeline]) -> None:
    """Store timelines in a run's folder."""
    fields = {"format": FORMAT, "command": "timelines", "games": to_builtins(timelines)}
    write_json(folder / TIMELINES, with_checksum(fields), indent=None)


def read_timelines(folder: Path) -> list[Timeline]:
    """Return the timelines in a run's folder, which may have none. Raise BadInput if their file is damaged."""
    if not (path := folder / TIMELINES).exists():
        return []
    try:
        return convert(read_checked(path)["games"], list[Timeline])
    except (KeyError, ValueError) as error:
        raise damaged(path, error) from None
