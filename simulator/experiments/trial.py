"""A trial: one table, either run in a fixed line-up or compared in fair seatings. A sweep has one in each cell."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from simulator.errors import BadInput, quoted
from simulator.execution.driver import BALANCED, ROTATING
from simulator.execution.jobs import Job, Standing
from simulator.experiments.options import BY, Options
from simulator.experiments.setup import Setup, fill_seats
from simulator.games.bundled import networks_at
from simulator.games.conditions import changed_rules
from simulator.games.game import Conditions, Game
from simulator.games.specs import Entrant, notes_on
from simulator.inputs.text import exact_number, tidy
from simulator.reporting.kinds.compare import CompareTrial, Matchup
from simulator.reporting.kinds.run import RunTrial, SeatRates
from simulator.reporting.trials import Lead, Mean, Pair, Performance, TrialResult
from simulator.statistics.estimates import ByDeal, ByGame, Group
from simulator.statistics.events import event_means
from simulator.statistics.intervals import ERROR, Estimate, games_to_settle, verdict_on
from simulator.statistics.looks import error_at_look, look_for
from simulator.statistics.tally import Tally

DEFAULT_MARGIN = 0.005
SMALLEST_WIDTH = 1e-9
FOR_COMPARISONS = ("margin", "until_decided", "matchups")
_CAP_FACTOR = 100


@dataclass(frozen=True)
class Method:
    """How a trial is played and judged. `games_given` is None where the usual number holds."""

    compares: bool
    games_given: int | None
    usual_games: int
    by: str
    margin: float
    precision: float | None
    until_decided: bool
    matchups: bool
    keep_games: bool
    events: bool

    @classmethod
    def read(cls, options: Options, compares: bool, usual_games: int, is_sweep: bool) -> "Method":
        margin = _read_width(options, "margin")
        method = cls(
            compares=compares,
            games_given=options.games(),
            usual_games=usual_games,
            by=options.read("by", BY),
            margin=margin or DEFAULT_MARGIN,
            precision=_read_width(options, "precision"),
            until_decided=options.flag("until_decided"),
            matchups=options.flag("matchups"),
            keep_games=options.flag("keep_games"),
            events=options.flag("events"),
        )
        for name, is_given in zip(FOR_COMPARISONS, (margin, method.until_decided, method.matchups), strict=True):
            if is_given and not compares:
                option, remedy = name.replace("_", "-"), "Add --compare" if is_sweep else "Use compare"
                raise BadInput(f"--{option} has no effect outside a comparison. {remedy}, or leave it out.")
        return method

    @property
    def stops_early(self) -> bool:
        return self.until_decided or self.precision is not None

    @property
    def games(self) -> int:
        return self.games_given or self.usual_games * (_CAP_FACTOR if self.stops_early else 1)

    @property
    def matchup_games(self) -> int:
        return -(-(self.games_given or self.usual_games) // 10)

    def stored_options(self) -> dict[str, Any]:
        return {
            "games": self.games_given if self.stops_early else self.games,
            "by": None if self.by == BY.default else self.by,
            "margin": None if self.margin == DEFAULT_MARGIN else self.margin,
            "precision": self.precision,
            "until_decided": self.until_decided,
            "matchups": self.matchups,
            "events": self.events,
        }


def _read_width(options: Options, name: str) -> float | None:
    if (given := options.get(name)) is None:
        return None
    is_percentage = tidy(given).endswith("%")
    number = exact_number(tidy(given).removesuffix("%"))
    width = None if number is None else float(number / 100 if is_percentage else number)
    if width is None or not SMALLEST_WIDTH <= width < 1:
        raise BadInput(
            f"{name} cannot be {quoted(given)}: it must be a fraction above 0 (at least 1e-9) and below 1, "
            "such as 0.005 for half a point."
        )
    return width


@dataclass(frozen=True)
class Trial:
    setup: Setup
    conditions: Conditions
    entrants: tuple[Entrant, ...]
    method: Method

    @classmethod
    def of(cls, setup: Setup, conditions: Conditions, given: Sequence[Entrant], method: Method) -> "Trial":
        """A comparison takes its entrants by label, so that the order in which they were given cannot matter."""
        by_label = tuple(sorted(given, key=lambda entrant: entrant.label))
        return cls(setup, conditions, by_label if method.compares else fill_seats(given, conditions.players), method)

    @cached_property
    def jobs(self) -> list[Job]:
        """The main job, then any matchups."""
        method, conditions = self.method, self.conditions
        lineup = self.setup.lineup(conditions, self.entrants, BALANCED if method.compares else ROTATING, method.by)
        lineup = replace(lineup, counts_events=method.events)
        deals = -(-method.games // lineup.games_per_deal)
        main = Job(
            lineup, deals, stop=self._reason_to_stop if method.stops_early else None, keep_rows=method.keep_games
        )
        tables = (fill_seats(pair, conditions.players) for pair in self._matchups)
        lineups = (self.setup.lineup(conditions, table, ROTATING, method.by) for table in tables)
        return [main, *(Job(each, method.matchup_games) for each in lineups)]

    @property
    def notes(self) -> list[str]:
        return [*self.conditions.notes, *notes_on(self.conditions, self.entrants)]

    @cached_property
    def networks(self) -> dict[str, str]:
        """The bundled network of each entrant that plays by one, by label."""
        return networks_at(self.setup.game, self.conditions, self.entrants)

    @property
    def _matchups(self) -> list[tuple[Entrant, Entrant]]:
        return list(itertools.permutations(self.entrants, 2)) if self.method.matchups else []

    @property
    def _each_alone(self) -> list[Group]:
        return [(place,) for place in range(len(self.entrants))]

    @property
    def _clones(self) -> list[Group]:
        """The entrants, in groups that play the same way."""
        ways = [(each.spec, each.source_digest) for each in self.entrants]
        return [tuple(place for place, way in enumerate(ways) if way == own) for own in dict.fromkeys(ways)]

    def _estimates(self, tally: Tally, error: float) -> ByGame:
        if self.method.compares:
            return ByDeal(tally, error, self.conditions.players, len(self.entrants), self.method.by)
        return ByGame(tally, error)

    def _reason_to_stop(self, tally: Tally, look: int) -> str | None:
        method, estimates = self.method, self._estimates(tally, error_at_look(look))
        if method.until_decided and any(pair.verdict == "undecided" for pair in self._pairs(estimates)):
            return None
        if method.precision and not all(_is_within(rate, method.precision) for rate in self._rates(estimates)):
            return None
        return "decided" if method.until_decided else "precision"

    def _rates(self, estimates: ByGame) -> list[Estimate]:
        measures, players = {"win", self.method.by}, self.conditions.players
        rates = [estimates.rate(place, by) for place in range(len(self.entrants)) for by in measures]
        seats = [] if self.method.compares else [rate for by in measures for rate in estimates.seat_rates(players, by)]
        return rates + seats

    def _pair(self, estimates: ByGame, better: Group, worse: Group, by: str, among: int) -> Lead:
        """The gap is in favour of the better. Its interval holds together with those of all pairs `among` so many."""
        gap = estimates.gap(*((better, worse) if by == "win" else (worse, better)), by, math.comb(among, 2))
        estimate, margin = gap.estimate(), self.method.margin
        assert estimate.low is not None and estimate.high is not None
        return Lead(
            a=self.entrants[better[0]].label,
            b=self.entrants[worse[0]].label,
            difference=estimate.value,
            low=estimate.low,
            high=estimate.high,
            verdict=verdict_on(estimate, margin),
            games_to_settle=games_to_settle(gap, estimates.games, margin),
        )

    def _pairs(self, estimates: ByGame) -> list[Pair]:
        by, ranked = self.method.by, _ranked(estimates, self._each_alone, self.method.by)
        return [self._pair(estimates, *two, by, len(ranked)).as_pair() for two in itertools.combinations(ranked, 2)]

    def _lead(self, estimates: ByGame) -> Lead | None:
        """The best entrant against the next best. In a run, one that plays the same way is no rival."""
        best, *others = _ranked(estimates, self._each_alone, self.method.by)
        if not self.method.compares:
            clones = next(group for group in self._clones if best[0] in group)
            others = [other for other in others if other[0] not in clones]
        return self._pair(estimates, best, others[0], self.method.by, len(self.entrants)) if others else None

    def _leads(self, estimates: ByGame, losses_matter: bool) -> dict[str, Lead]:
        """By each measure, the best strategy against the next best, with clones taken together."""
        measures = ["win", "loss"] if losses_matter else ["win"]
        ranked = {by: _ranked(estimates, self._clones, by) for by in measures if len(self._clones) > 1}
        return {by: self._pair(estimates, each[0], each[1], by, len(each)) for by, each in ranked.items()}

    def result(self, standings: Sequence[Standing]) -> TrialResult:
        """What it found, from the standings of its jobs."""
        main, game, conditions, method = standings[0], self.setup.game, self.conditions, self.method
        look = look_for(main.deals, self.jobs[0].lineup.games_per_deal)
        estimates = self._estimates(main.tally, error_at_look(look) if method.stops_early else ERROR)
        losses_matter = game.losses_matter(conditions) or method.by == "loss"
        common: dict[str, Any] = {
            **table_of(game, conditions),
            "losses_matter": losses_matter,
            "notes": self.notes,
            **_games_of(estimates),
            "stopped": main.stopped,
            **estimates.mean_length(game.length_range(conditions)).fields("mean_length"),
            "length_counts": _with_text_keys(estimates.length_counts),
            "by": method.by,
            "lead": self._lead(estimates),
            "leads": self._leads(estimates, losses_matter),
            **self._events(estimates),
        }
        return self._compared(common, estimates, standings[1:]) if method.compares else self._run(common, estimates)

    def _events(self, estimates: ByGame, place: int | None = None) -> dict[str, dict[str, Mean]]:
        """The field `events`, of one entrant or of the whole game, if they were counted."""
        if not self.method.events:
            return {}
        means = event_means(estimates.tally, estimates.error, self.setup.game.counters, len(self.entrants), place)
        return {"events": {name: Mean(**each.fields("mean")) for name, each in means.items()}}

    def _performance(self, estimates: ByGame, place: int) -> Performance:
        entrant = self.entrants[place]
        figures: dict[str, Any] = {
            **({"seats_played": estimates.seats_played(place)} if self.method.compares else {}),
            **_rates_of(estimates, place),
            **estimates.mean_score(place, self.setup.game.score_range(self.conditions)).fields("mean_score"),
            "score_counts": _with_text_keys(estimates.score_counts[place]),
            **self._events(estimates, place),
        }
        return Performance(strategy=entrant.label, spec=entrant.spec, **figures)

    def _run(self, common: dict[str, Any], estimates: ByGame) -> RunTrial:
        rates = zip(*(estimates.seat_rates(self.conditions.players, by) for by in BY.words), strict=True)
        seats = [
            SeatRates(seat=seat, **wins.fields("win_rate"), **losses.fields("loss_rate"))
            for seat, (wins, losses) in enumerate(rates, 1)
        ]
        entrants = [self._performance(estimates, place) for place in range(len(self.entrants))]
        return RunTrial(**common, entrants=entrants, seats=seats)

    def _compared(self, common: dict[str, Any], estimates: ByGame, matchups: Sequence[Standing]) -> CompareTrial:
        ranked = _ranked(estimates, self._each_alone, self.method.by)
        ranking = [self._performance(estimates, place) for (place,) in ranked]
        trial = CompareTrial(**common, margin=self.method.margin, ranking=ranking, pairs=self._pairs(estimates))
        if self.method.matchups:
            trial.matchups = [
                Matchup(strategy=one.label, spec=one.spec, against=other.label, **first_entrants_rates(standing.tally))
                for (one, other), standing in zip(self._matchups, matchups, strict=True)
            ]
        return trial


def _ranked(estimates: ByGame, groups: Sequence[Group], by: str) -> list[Group]:
    """Best first. One who never had a seat comes last."""

    def standing(group: Group) -> Any:
        rate = estimates.pooled_rate(group, by)
        return math.inf if rate is None else -rate if by == "win" else rate

    return sorted(groups, key=standing)


def table_of(game: Game, conditions: Conditions) -> dict[str, Any]:
    """The fields of AtTable."""
    return {
        "players": conditions.players,
        "decks": conditions.decks,
        "rules": dict(conditions.rules),
        "changed_rules": changed_rules(game, conditions),
    }


def first_entrants_rates(tally: Tally) -> dict[str, Any]:
    """How one player did against a table of others."""
    estimates = ByGame(tally, ERROR)
    return _games_of(estimates) | _rates_of(estimates, 0)


def _games_of(estimates: ByGame) -> dict[str, Any]:
    return {"games": estimates.games, "unfinished": estimates.games - estimates.finished, "void": estimates.void}


def _rates_of(estimates: ByGame, place: int) -> dict[str, Any]:
    return estimates.rate(place, "win").fields("win_rate") | estimates.rate(place, "loss").fields("loss_rate")


def _is_within(rate: Estimate, precision: float) -> bool:
    value, low, high = rate
    return value is not None and low is not None and high is not None and max(value - low, high - value) <= precision


def _with_text_keys(counts: dict[int, int]) -> dict[str, int]:
    return {str(key): count for key, count in counts.items()}
