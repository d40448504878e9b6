"""The differential check of one experiment: users' strategies stay compiled only while they play as their Python does.

Each is sampled against itself, then in the real line-ups before play, and then in a share of the deals that are played.
Rule files are sampled among baselines, and then in that share.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

from simulator.errors import BadInput, located
from simulator.execution.checking.comparison import Mismatch
from simulator.execution.checking.fallback import fallback_notice
from simulator.execution.checking.sampling import (
    FULL_WORK,
    Sample,
    cached_outcome,
    reason_not_to_compile,
    reason_not_to_compile_rules,
)
from simulator.execution.executors import Executor
from simulator.execution.jobs import CheckedDeals, Job, JobTracker, Lineup
from simulator.execution.status import StatusDisplay
from simulator.execution.threads import interruptibly
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant
from simulator.jit.cache import digest_of
from simulator.strategies.capture import own_functions_of
from simulator.strategies.strategy import Strategy

Result = TypeVar("Result")

GAMES_DIVISOR = 100  # without --games, a run with plain Python in it plays this many times fewer games

_SEED = 1  # not the run's, so that one sample serves every run; and not that of the check by self-play
_LEAST_WORK = 10_000  # about 25 decisions of a simple strategy
_MOST_LINEUPS = 300
# If all seats are compared, one deal in this many is checked for each line of work in a decision. The fastest engine
# then spends under 2% of its time on them.
_DEALS_A_LINE = 280
_WORK_TO_SPLIT = 250  # a checked deal cuts its chunk in three, and each part is tallied by itself
_SHORT_JOB = 500_000  # a job of fewer games sets up a Simulation for nearly every deal that it checks
_WORK_TO_SET_UP = 800  # what that costs, for each entrant
_WORK_OF_HOOKS = 3_000  # comparing a deal's hooks costs about as much as this does for one seat
_PLAIN_SEAT = 300  # a seat in plain Python costs at least as much as this many compiled ones


class DifferentialCheck:
    """Decides which entrants and rule files of one experiment run as plain Python.

    Args:
        everyone: All its entrants. --no-jit applies to users' code, or to built-in strategies if there is none.
        mismatches: By source digest, how users' code is known to play differently when compiled. It is added to.
    """

    def __init__(
        self,
        game: Game,
        everyone: Sequence[Entrant],
        no_jit: bool = False,
        strict: bool = False,
        mismatches: dict[str, str] | None = None,
    ) -> None:
        if no_jit and strict:
            raise BadInput("--no-jit and --strict contradict each other. Give only one of them.")
        self._game, self._no_jit, self._strict = game, no_jit, strict
        self._only_built_in = all(each.is_built_in for each in everyone)
        self._mismatches = {} if mismatches is None else mismatches
        self._is_plain: dict[Strategy, bool] = {}
        self._are_rules_plain: dict[str, bool] = {}  # by digest
        self._own_functions = cache(own_functions_of)
        self._work_a_decision: dict[Strategy, int] = {}
        self._notices: list[str] = []
        self.labels: list[str] = []  # of the entrants and rule files that have run as plain Python
        self.checked_deals = 0

    def config(self, config: TableConfig) -> TableConfig:
        """Return the table config with its rule files compiled, unless they must run as plain Python."""
        if (custom := config.custom) is None:
            return config
        is_plain = self._no_jit or self._are_rules_plain.get(custom.digest)
        if is_plain is None or (not is_plain and custom.digest in self._mismatches):
            with located(custom.name):
                sample = partial(reason_not_to_compile_rules, self._game, config)
                reason = self._mismatches.get(custom.digest) or interruptibly(sample)
            if reason:
                self._notices.append(fallback_notice(custom.name, reason, self._strict, custom.slowdown))
            is_plain = self._are_rules_plain[custom.digest] = bool(reason)
        if is_plain and custom.name not in self.labels:
            self.labels.append(custom.name)
        return config if is_plain == custom.in_python else replace(config, custom=replace(custom, in_python=is_plain))

    def falls_back(self, config: TableConfig, entrants: Sequence[Entrant]) -> bool:
        """Return whether the rules or any of these entrants run as plain Python, though --no-jit has not asked that."""
        if self._no_jit:
            return False
        config = self.config(config)
        for each in entrants:
            if each.source_digest in self._mismatches and not self._is_plain.get(each.strategy):
                self._notices.append(fallback_notice(each.name, self._mismatches[each.source_digest], self._strict))
                self._is_plain[each.strategy] = True
        if new := [each for each in entrants if each.strategy not in self._is_plain]:
            plain = plain_python_entrants(self._game, config, new, self._strict, self._notices.append)
            self._is_plain |= {each.strategy: False for each in new} | {each.strategy: True for each in plain}
        has_plain_rules = config.custom is not None and config.custom.in_python
        return has_plain_rules or any(self._is_plain[each.strategy] for each in entrants)

    def places(self, config: TableConfig, seated: Sequence[Entrant]) -> frozenset[int]:
        """Return the places of the entrants that run as plain Python."""
        self.falls_back(config, seated)
        places = [place for place, each in enumerate(seated) if self._runs_plain(config, each)]
        self.labels = list(dict.fromkeys([*self.labels, *(seated[place].label for place in places)]))
        return frozenset(places)

    def _runs_plain(self, config: TableConfig, entrant: Entrant) -> bool:
        if not self._no_jit:
            return self._is_plain[entrant.strategy]
        return (self._only_built_in and not config.custom) or not entrant.is_built_in

    def announce(self, notify: Callable[[str], None]) -> None:
        """Give the notices that have not been given yet."""
        while self._notices:
            notify(self._notices.pop(0))

    def updated(self, lineup: Lineup) -> Lineup:
        """Return the line-up with all code in plain Python in which a mismatch has been found."""
        if lineup.config.custom and lineup.config.custom.digest in self._mismatches:
            lineup = replace(lineup, config=self.config(lineup.config))
        found = {place: each for place, each in enumerate(lineup.entrants) if each.source_digest in self._mismatches}
        self.places(lineup.config, list(found.values()))  # for the notice and the labels
        return replace(lineup, in_python=lineup.in_python.union(found)) if found else lineup

    def checked(self, lineup: Lineup) -> Lineup:
        """Sample a line-up that is not played in jobs, and return it with any strategy that differs in plain Python."""

        def sample() -> Lineup:
            self.sample([current := self.updated(lineup)])
            return current

        return self.until_agreed(sample)

    def until_agreed(self, play: Callable[[], Result], start_again: Callable[[], None] = lambda: None) -> Result:
        """Return the result of `play`. After each Mismatch in it, record that, call `start_again`, and play again."""
        while True:
            try:
                return play()
            except Mismatch as mismatch:
                fallback_notice(mismatch.name, mismatch.reason, self._strict)  # which --strict refuses
                self._mismatches[mismatch.source_digest] = mismatch.reason
            self.checked_deals = 0
            start_again()

    def play(
        self,
        executor: Executor,
        jobs: Sequence[Job],
        tracker: JobTracker,
        status: StatusDisplay | None = None,
        briefly: bool = False,
    ) -> None:
        """Play the jobs, checking them before and during play. Call it within `until_agreed`, as it raises Mismatch.

        `briefly` is for one of many calls with the same strategies: it samples little before play.
        """
        jobs = [replace(job, lineup=self.updated(job.lineup)) for job in jobs]
        self.announce(executor.status.notify)
        self.sample([job.lineup for job in jobs], briefly)
        executor.play([self._with_checked_deals(job) for job in jobs], tracker, status)
        self.checked_deals += sum(progress.checked_deals for progress in tracker.progress)

    def _sampled_places(self, lineup: Lineup) -> list[int]:
        """Return the places of the compiled strategies that users wrote, unless an older release began the run."""
        places = (
            place
            for place, each in enumerate(lineup.entrants)
            if not (each.is_built_in or each.release) and self._own_functions(each.strategy)
        )
        return [place for place in places if place not in lineup.in_python]

    def sample(self, lineups: Sequence[Lineup], briefly: bool = False) -> None:
        """Sample each strategy's first line-up in full, and share one more sample among the rest. Raises Mismatch."""
        later = []
        for lineup in lineups:
            if places := self._sampled_places(lineup):
                if all(lineup.entrants[place].strategy in self._work_a_decision for place in places):
                    later.append(lineup)
                else:
                    self._take_samples([lineup], FULL_WORK)
        if later and briefly:
            self._take_samples(later[:1], _LEAST_WORK, is_cached=False)
        elif later:
            chosen = later[:: math.ceil(len(later) / _MOST_LINEUPS)]
            self._take_samples(chosen, max(_LEAST_WORK, FULL_WORK // len(chosen)))

    def _take_samples(self, lineups: Sequence[Lineup], work: int, is_cached: bool = True) -> None:
        sampled = [self._for_sample(lineup) for lineup in lineups]
        sample = partial(_outcome_of_samples, [(each, self._sampled_places(each)) for each in sampled], work)
        outcome = interruptibly(partial(cached_outcome, sampled, work, sample) if is_cached else sample)
        if outcome["mismatch"]:
            raise Mismatch(*outcome["mismatch"])
        self.checked_deals += outcome["deals"]
        for lineup, work_a_decision in zip(lineups, outcome["work_a_decision"], strict=True):
            for place in self._sampled_places(lineup):
                self._work_a_decision.setdefault(lineup.entrants[place].strategy, work_a_decision)

    def _for_sample(self, lineup: Lineup) -> Lineup:
        """Return the line-up to sample. Entrants in plain Python are replaced, since they may record their games."""
        substitute = lineup.entrants[self._sampled_places(lineup)[0]]
        seated = tuple(substitute if place in lineup.in_python else each for place, each in enumerate(lineup.entrants))
        return Lineup(lineup.game, lineup.config, seated, lineup.seating, _SEED)

    def _with_checked_deals(self, job: Job) -> Job:
        """Return the job with the deals that are checked in play. The more work a deal takes, the fewer they are."""
        lineup, config = job.lineup, job.lineup.config
        places, has_compiled_rules = self._sampled_places(lineup), config.custom and not config.custom.in_python
        if not (places or has_compiled_rules):
            return job
        work = sum(self._work_a_decision[lineup.entrants[place].strategy] for place in places)
        work += _WORK_OF_HOOKS if has_compiled_rules else 0
        work += _WORK_TO_SPLIT * len(lineup.entrants)
        if job.deals * lineup.games_per_deal < _SHORT_JOB:
            work += _WORK_TO_SET_UP * len(lineup.entrants)
        period = _DEALS_A_LINE * work // (len(lineup.entrants) + _PLAIN_SEAT * len(lineup.in_python))
        # The cells of a sweep share their seed, but must not all check a deal, or all check none.
        cell = config.players, config.decks, sorted(config.rules.items()), [each.spec for each in lineup.entrants]
        checked = CheckedDeals(frozenset(places), max(1, period), digest_of(lineup.seed, cell))
        return replace(job, lineup=replace(lineup, checked=checked))


def plain_python_entrants(
    game: Game,
    config: TableConfig,
    entrants: Sequence[Entrant],
    strict: bool = False,
    notify: Callable[[str], None] = lambda notice: None,
) -> list[Entrant]:
    """Return the entrants that must run as plain Python. Give a notice for each strategy, or if `strict` raise."""
    reasons: dict[object, str] = {}
    for entrant in entrants:
        if entrant.is_built_in or entrant.is_as_released or reasons.get(entrant.strategy):
            continue
        with located(entrant.name):
            reason = reasons[entrant.strategy] = interruptibly(partial(reason_not_to_compile, game, config, entrant))
        if reason:
            notify(fallback_notice(entrant.name, reason, strict))
    return [entrant for entrant in entrants if reasons.get(entrant.strategy)]


def _outcome_of_samples(lineups: Sequence[tuple[Lineup, list[int]]], work: int) -> dict[str, Any]:
    outcome: dict[str, Any] = {"mismatch": None, "deals": 0, "work_a_decision": []}
    for lineup, places in lineups:
        sample = Sample(lineup, places, work, allows_guards=True)
        if sample.mismatch:
            return outcome | {"mismatch": sample.mismatch.args}
        outcome["deals"] += sample.deals
        outcome["work_a_decision"].append(max(1, sample.work // sample.decisions) if sample.decisions else FULL_WORK)
    return outcome
