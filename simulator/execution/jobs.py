"""Jobs, each of which plays some deals of one line-up, and their progress."""

import itertools
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from simulator.execution.driver import AS_GIVEN, BALANCED
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant, read_spec
from simulator.games.tree_search import MCTS
from simulator.jit.cache import digest_of
from simulator.statistics.intervals import deals_at_look, look_for
from simulator.statistics.tally import Rows, Tally


@dataclass(frozen=True)
class CheckedDeals:
    """The deals in which the entrants at `places`, and any compiled hooks, are compared with plain Python.

    There is one in each block of `period` deals, chosen by hashing `key`.
    """

    places: frozenset[int]
    period: int
    key: str

    def among(self, first_deal: int, end: int) -> list[int]:
        """Return the checked deals from `first_deal` up to, but without, `end`."""
        blocks = range((first_deal - 1) // self.period, (end - 2) // self.period + 1)
        deals = (1 + block * self.period + int(digest_of(self.key, block), 16) % self.period for block in blocks)
        return [deal for deal in deals if first_deal <= deal < end]


@dataclass(frozen=True)
class Lineup:
    """All that determines the games of a job. An entrant's place is its index in `entrants`.

    Attributes:
        seating: ROTATING, BALANCED or AS_GIVEN, from `driver`.
        by: The outcome by which entrants are compared within a deal.
        in_python: The places of the entrants that run as plain Python.
        specialise_from: The deal from which specialised code repays linking, or None to play only general code.
            Code that the cache already has plays from the start.
        varies: If the specialised code is shared with other tables, a bit for each byte of the state in which they
            differ.
        varies_with_size: If it plays its preset's code until it has its own, a bit for each byte of the state that
            depends on the number of players or decks.
        checked: The deals that the differential check compares during play.
        token: Identifies the line-up across processes, so that a worker can keep its Simulation between chunks.
    """

    game: Game
    config: TableConfig
    entrants: tuple[Entrant, ...]
    seating: int
    seed: int
    by: str = "win"
    in_python: frozenset[int] = frozenset()
    counts_events: bool = False
    specialise_from: int | None = None
    varies: bytes = field(default=b"", repr=False)
    varies_with_size: bytes = field(default=b"", repr=False)
    checked: CheckedDeals | None = None
    token: str = field(default_factory=secrets.token_hex, init=False)

    @property
    def games_per_deal(self) -> int:
        """The number of rotations in which each deal is played."""
        return self.config.players if self.seating == BALANCED else 1

    @property
    def runs_python(self) -> bool:
        """Whether any entrant or rule file runs as plain Python."""
        return bool(self.in_python or (self.config.custom and self.config.custom.in_python))

    @cached_property
    def with_users_in_python(self) -> "Lineup":
        """This line-up with users' code in plain Python, except for strategies that a stored run needs compiled."""
        users = {place for place, each in enumerate(self.entrants) if not (each.is_built_in or each.is_as_released)}
        custom = self.config.custom and replace(self.config.custom, in_python=True)
        if users <= self.in_python and custom == self.config.custom:
            return self
        return replace(self, config=replace(self.config, custom=custom), in_python=self.in_python | users, checked=None)

    def seated(self, order: Sequence[int]) -> "Lineup":
        """Return the line-up of one game, in which `order` gives the entrant in each seat."""
        return replace(
            self,
            entrants=tuple(self.entrants[place] for place in order),
            seating=AS_GIVEN,
            specialise_from=None,
            checked=None,
            in_python=frozenset(seat for seat, place in enumerate(order) if place in self.in_python),
        )


def baseline_lineup(game: Game, config: TableConfig, seed: int) -> Lineup:
    """Return a table at which the game's first two built-in strategies, but for its tree search, sit in turn."""
    names = itertools.cycle([each.name for each in game.strategies if game.is_built_in(each) and each.name != MCTS][:2])
    return Lineup(
        game, config, tuple(read_spec(game, next(names), Path()) for _ in range(config.players)), AS_GIVEN, seed
    )


@dataclass(frozen=True)
class Job:
    """A request to play `deals` deals of a line-up, starting after the first `skip`.

    Attributes:
        stop: A stopping rule. Given the tally and the number of a look, it returns a reason to stop, or None.
        keep_rows: Whether the tracker is handed a row for each game.
    """

    lineup: Lineup
    deals: int
    skip: int = 0
    stop: Callable[[Tally, int], str | None] | None = None
    keep_rows: bool = False

    def next_look(self, deals: int) -> int:
        """Return the deals at its next look after `deals`, or at its end."""
        if not self.stop:
            return self.deals
        per_deal = self.lineup.games_per_deal
        return min(self.deals, deals_at_look(look_for(deals + 1, per_deal), per_deal))

    def reason_to_stop(self, progress: "JobProgress") -> str | None:
        """Return why it ends with this progress, or None if it goes on. It ends only at a look."""
        deals = progress.deals
        if not deals or self.next_look(deals - 1) > deals:
            return None
        if not self.stop:
            return "games"
        is_last = deals >= self.deals
        may_stop = is_last or deals >= progress.least_deals
        reason = self.stop(progress.tally, look_for(deals, self.lineup.games_per_deal)) if may_stop else None
        return reason or ("cap" if is_last else None)


@dataclass
class JobProgress:
    """How far a job has come. It is finished once `stopped` gives the reason.

    `least_deals` are those that it had before its run was extended. No stopping rule ends it short of them.
    """

    deals: int = 0
    tally: Tally = field(default_factory=Tally)
    stopped: str | None = None
    checked_deals: int = 0
    least_deals: int = 0

    def add(self, deals: int, tally: Tally, checked_deals: int) -> None:
        """Count the job's next chunk."""
        self.deals += deals
        self.tally.add(tally)
        self.checked_deals += checked_deals


class JobTracker:
    """The progress of some jobs, and the time that they took. Subclasses may store it or use the rows."""

    def __init__(self, jobs: int) -> None:
        self.progress = [JobProgress() for _ in range(jobs)]
        self.seconds = 0.0
        self.notices: list[str] = []

    def add_rows(self, job: int, first_game: int, rows: Rows) -> None:
        """Receive the next rows of a job that keeps them. Games count from 1."""

    def save(self) -> None:
        """Store the progress, if this tracker has somewhere to store it."""

    def finish(self) -> None:
        """Store what a later extension needs of the finished jobs, if this tracker has somewhere to store it."""
