"""A job: one line-up at one table, and the deals that it is to play."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from simulator.execution.driver import AS_GIVEN, BALANCED
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant
from simulator.jit.cache import digest_of
from simulator.statistics.tally import Tally


@dataclass(frozen=True)
class CheckedDeals:
    """The deals in which the entrants at `places` are compared with plain Python: one in each `period`, by `key`."""

    places: frozenset[int]
    period: int
    key: str

    def among(self, first_deal: int, end: int) -> list[int]:
        """Return those from `first_deal` up to, but without, `end`."""
        blocks = range((first_deal - 1) // self.period, (end - 2) // self.period + 1)
        deals = (1 + block * self.period + int(digest_of(self.key, block), 16) % self.period for block in blocks)
        return [deal for deal in deals if first_deal <= deal < end]


@dataclass(frozen=True)
class Lineup:
    """All that fixes the games of a job. `in_python` are the entrants, by place, that are not compiled."""

    game: Game
    config: TableConfig
    entrants: tuple[Entrant, ...]
    seating: int
    seed: int
    by: str = "win"
    in_python: frozenset[int] = frozenset()
    counts_events: bool = False
    specialise_from: int | None = None  # the deal from which code made for this table is worth its making
    checked: CheckedDeals | None = None
    token: str = field(default_factory=secrets.token_hex, init=False)  # lets a thread keep its Worker between chunks

    @property
    def games_per_deal(self) -> int:
        return self.config.players if self.seating == BALANCED else 1

    @cached_property
    def with_users_in_python(self) -> "Lineup":
        """The line-up in which no user's strategy is compiled, unless it is to keep the meaning of a stored run."""
        users = {place for place, each in enumerate(self.entrants) if not (each.is_built_in or each.is_as_released)}
        return self if users <= self.in_python else replace(self, in_python=self.in_python | users, checked=None)

    def seated(self, order: Sequence[int]) -> "Lineup":
        """The line-up of one game, in which `order` gives the entrant in each seat."""
        return replace(
            self,
            entrants=tuple(self.entrants[place] for place in order),
            seating=AS_GIVEN,
            specialise_from=None,
            checked=None,
            in_python=frozenset(seat for seat, place in enumerate(order) if place in self.in_python),
        )


@dataclass(frozen=True)
class Job:
    """Play `deals` deals, starting after `skip`.

    With `stop`, the tally is shown to it at each look, with the look's number. It gives a reason to stop, or None.
    """

    lineup: Lineup
    deals: int
    skip: int = 0
    stop: Callable[[Tally, int], str | None] | None = None
    keep_rows: bool = False


@dataclass
class JobProgress:
    """How far a job has come. It is finished once `stopped` says why."""

    deals: int = 0
    tally: Tally = field(default_factory=Tally)
    stopped: str | None = None
    checked_deals: int = 0
