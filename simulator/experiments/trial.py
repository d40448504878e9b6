"""A trial: one table, either run in a fixed line-up or compared in fair seatings. A sweep has one in each cell."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simulator.errors import BadInput
from simulator.execution.driver import BALANCED, ROTATING
from simulator.execution.jobs import Job, Lineup, Standing
from simulator.experiments.method import Method
from simulator.experiments.request import plain_python_strategies
from simulator.experiments.verdicts import judge, lead_of
from simulator.games.conditions import table_fields
from simulator.games.game import Conditions, Game
from simulator.games.specs import Entrant, labelled
from simulator.statistics.estimates import ByDeal, ByGame
from simulator.statistics.intervals import ERROR, Estimate
from simulator.statistics.looks import error_at_look, look_for
from simulator.statistics.tally import Tally


def fill_seats(entrants: Sequence[Entrant], players: int) -> tuple[Entrant, ...]:
    """The last entrant takes the seats that are left."""
    if len(entrants) > players:
        raise BadInput(
            f"{len(entrants)} strategies are given for {players} seats. "
            f"Use --players {len(entrants)}, or `compare`, which takes more strategies than seats."
        )
    return tuple(labelled([*entrants, *[entrants[-1]] * (players - len(entrants))]))


@dataclass(frozen=True)
class Trial:
    game: Game
    conditions: Conditions
    entrants: tuple[Entrant, ...]
    method: Method

    @classmethod
    def of(cls, game: Game, conditions: Conditions, given: Sequence[Entrant], method: Method) -> "Trial":
        """A comparison takes its entrants by label, so that the order in which they were given cannot matter."""
        by_label = tuple(sorted(given, key=lambda entrant: entrant.label))
        return cls(game, conditions, by_label if method.compares else fill_seats(given, conditions.players), method)

    @cached_property
    def jobs(self) -> list[Job]:
        """The main job, then any matchups."""
        method = self.method
        lineup = self._lineup(self.entrants, BALANCED if method.compares else ROTATING)
        deals = -(-method.games // lineup.games_per_deal)
        main = Job(
            lineup, deals, stop=self._reason_to_stop if method.stops_early else None, keep_rows=method.keep_games
        )
        tables = (fill_seats(pair, self.conditions.players) for pair in self._matchups)
        return [main, *(Job(self._lineup(table, ROTATING), method.matchup_games) for table in tables)]

    @property
    def notes(self) -> list[str]:
        own = (note for each in self.entrants for note in each.strategy.notes_for(self.conditions, each.values))
        return list(dict.fromkeys([*self.conditions.notes, *own]))

    @property
    def _matchups(self) -> list[tuple[Entrant, Entrant]]:
        return list(itertools.permutations(self.entrants, 2)) if self.method.matchups else []

    def _lineup(self, seated: tuple[Entrant, ...], seating: int) -> Lineup:
        plain = plain_python_strategies(self.entrants, self.method.no_jit)
        in_python = frozenset(place for place, each in enumerate(seated) if each.strategy in plain)
        return Lineup(self.game, self.conditions, seated, seating, self.method.seed, self.method.by, in_python)

    def _estimates(self, tally: Tally, error: float) -> ByGame:
        if self.method.compares:
            return ByDeal(tally, error, self.conditions.players, len(self.entrants))
        return ByGame(tally, error)

    def _reason_to_stop(self, tally: Tally, look: int) -> str | None:
        method, estimates = self.method, self._estimates(tally, error_at_look(look))
        if method.until_decided and any(pair["verdict"] == "undecided" for pair in self._pairs(estimates)):
            return None
        if method.precision and not all(_is_within(rate, method.precision) for rate in self._rates(estimates)):
            return None
        return "decided" if method.until_decided else "precision"

    def _rates(self, estimates: ByGame) -> list[Estimate]:
        measures = {"win", self.method.by}
        rates = [estimates.rate(place, by) for place in range(len(self.entrants)) for by in measures]
        return rates if self.method.compares else rates + estimates.seat_rates(self.conditions.players)

    def _ranked(self, estimates: ByGame) -> list[int]:
        """Places, best first. One who never had a seat comes last."""
        sign = -1 if self.method.by == "win" else 1

        def standing(place: int) -> Any:
            return sign * estimates.exact_rate(place, self.method.by) if estimates.seats_played(place) else math.inf

        return sorted(range(len(self.entrants)), key=standing)

    def _pair(self, estimates: ByGame, better: int, worse: int) -> dict[str, Any]:
        by, pairs = self.method.by, math.comb(len(self.entrants), 2)
        gap = estimates.difference(*((better, worse) if by == "win" else (worse, better)), by, pairs)
        labels = {"a": self.entrants[better].label, "b": self.entrants[worse].label}
        return labels | judge(gap, self.method.margin)

    def _pairs(self, estimates: ByGame) -> list[dict[str, Any]]:
        return [self._pair(estimates, *pair) for pair in itertools.combinations(self._ranked(estimates), 2)]

    def _lead(self, estimates: ByGame) -> dict[str, Any] | None:
        """The best against the next best. In a run, one that plays the same way is no rival."""
        best, *others = self._ranked(estimates)
        spec = self.entrants[best].spec, self.entrants[best].source_digest
        if not self.method.compares:
            others = [
                place for place in others if (self.entrants[place].spec, self.entrants[place].source_digest) != spec
            ]
        if not others:
            return None
        return lead_of(self._pair(estimates, best, others[0]), estimates.games, self.method.margin)

    def fields(self, standings: Sequence[Standing]) -> dict[str, Any]:
        """This trial's part of a document, from the standings of its jobs."""
        main, conditions = standings[0], self.conditions
        look = look_for(main.deals, self.jobs[0].lineup.games_per_deal)
        estimates = self._estimates(main.tally, error_at_look(look) if self.method.stops_early else ERROR)
        common = {
            **table_fields(self.game, conditions),
            "losses_matter": self.game.losses_matter(conditions) or self.method.by == "loss",
            "notes": self.notes,
            "games": estimates.games,
            "unfinished": estimates.games - estimates.finished,
            "stopped": main.stopped,
            **estimates.mean_length(self.game.length_range(conditions)).fields("mean_length"),
            "length_counts": _with_text_keys(estimates.length_counts),
            "lead": self._lead(estimates),
        }
        return common | (self._compared(estimates, standings[1:]) if self.method.compares else self._run(estimates))

    def _entrant(self, estimates: ByGame, place: int) -> dict[str, Any]:
        entrant = self.entrants[place]
        return {
            "strategy": entrant.label,
            "spec": entrant.spec,
            **({"seats_played": estimates.seats_played(place)} if self.method.compares else {}),
            **estimates.rate(place, "win").fields("win_rate"),
            **estimates.rate(place, "loss").fields("loss_rate"),
            **estimates.mean_score(place, self.game.score_range(self.conditions)).fields("mean_score"),
            "score_counts": _with_text_keys(estimates.score_counts[place]),
        }

    def _run(self, estimates: ByGame) -> dict[str, Any]:
        rates = estimates.seat_rates(self.conditions.players)
        return {
            "entrants": [self._entrant(estimates, place) for place in range(len(self.entrants))],
            "seats": [{"seat": seat, **rate.fields("win_rate")} for seat, rate in enumerate(rates, 1)],
        }

    def _compared(self, estimates: ByGame, matchups: Sequence[Standing]) -> dict[str, Any]:
        fields = {
            "by": self.method.by,
            "margin": self.method.margin,
            "ranking": [self._entrant(estimates, place) for place in self._ranked(estimates)],
            "pairs": self._pairs(estimates),
        }
        if self.method.matchups:
            fields["matchups"] = [
                {
                    "strategy": one.label,
                    "spec": one.spec,
                    "against": other.label,
                    **first_entrants_rates(standing.tally),
                }
                for (one, other), standing in zip(self._matchups, matchups, strict=True)
            ]
        return fields


def first_entrants_rates(tally: Tally) -> dict[str, Any]:
    """How one player did against a table of others."""
    estimates = ByGame(tally, ERROR)
    return {
        "games": estimates.games,
        "unfinished": estimates.games - estimates.finished,
        **estimates.rate(0, "win").fields("win_rate"),
        **estimates.rate(0, "loss").fields("loss_rate"),
    }


def _is_within(rate: Estimate, precision: float) -> bool:
    value, low, high = rate
    return value is not None and low is not None and high is not None and max(value - low, high - value) <= precision


def _with_text_keys(counts: dict[int, int]) -> dict[str, int]:
    return {str(key): count for key, count in counts.items()}
