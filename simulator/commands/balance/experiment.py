"""Playing a balance: any search, then the race, its confirmation on fresh deals, and the winner among experts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from simulator.commands.balance import search
from simulator.commands.balance.assembling import candidates_of, levers_of, spread_of
from simulator.commands.balance.document import PRESET, Balance
from simulator.commands.balance.experts import FAST, time_notice
from simulator.commands.balance.figures import Spread
from simulator.commands.balance.options import MAX_BUDGET, BalanceOptions
from simulator.commands.balance.preset import write_preset
from simulator.commands.balance.requirements import as_typed, notices_on
from simulator.commands.balance.space import ALL_EXPERTS, FEWEST_DEALS, Space, Table, job_of
from simulator.commands.balance.tallies import TALLIES, LoggingTracker, TallyLog
from simulator.commands.common.experiment import GameExperiment
from simulator.commands.common.setup import Sources, table_fields
from simulator.commands.effect.experiment import EffectCell
from simulator.errors import BadInput
from simulator.execution.checking.comparison import Mismatch
from simulator.execution.executors import Executor
from simulator.execution.jobs import JobProgress
from simulator.execution.runner import try_to_save
from simulator.execution.status import PartOfBudget
from simulator.reporting.documents import Json, TableFields, Timing
from simulator.statistics.criteria import Criteria
from simulator.statistics.racing import ALIKE, EXPERT, Candidate, Confirmation, Look, Race, Request, sample_of
from simulator.statistics.tally import Tally
from simulator.storage.disk import reporting_failure
from simulator.storage.extension import Extension
from simulator.storage.folder import RunFolder

FINALISTS = 3
# Each stage has deals of its own, after so many others.
_RACE, _CONFIRMATION, _SEARCH = (stage * MAX_BUDGET for stage in range(3))
# Of the budget: the most for search and race together, for the first looks among those, and for a later first look.
_RACE_SHARE, _FIRST_SHARE, _SMALL_SHARE = 4 / 5, 1 / 3, 1 / 12
_FIRST_LOOK_SHARE = 1 / 4  # of the game's usual number of games, for each sample's first look at all tables together
_SEARCH_DEALS, _MOST_FIRST_DEALS, _EXPERTS_DEALS = 1024, 4096, 2048
_JOBS_AT_ONCE = 64  # bounds the tallies in memory
_ALWAYS_KEPT = ("length", "unfinished", "seat_advantage")


@dataclass(frozen=True)
class _Wanted:
    """The first `deals` of one cell's sample, in the stage that skips so many."""

    cell: EffectCell
    sample: str
    skip: int
    deals: int

    @property
    def key(self) -> str:
        cell = self.cell
        return json.dumps([cell.setup.seed, cell.at, cell.entrants[0].spec, self.sample, self.skip])


class BalanceExperiment(GameExperiment):
    """The experiment of `balance`."""

    command = "balance"
    why_no_extension = ""
    why_no_replay = f"holds a balance, which keeps no games. Play its table with --preset and its {PRESET}."
    options: BalanceOptions

    def __init__(self, options: BalanceOptions, sources: Sources) -> None:
        super().__init__(options, sources)
        self.space = space = Space(options, sources)
        self.setup, self.others = space.setup, space.others
        asked = Criteria(options.require, options.objective, margin=0.0)
        space.check_measures(asked.measures)
        self._speed = space.expert_speed if "skill" in asked.measures else FAST
        self.criteria = replace(asked, margin=options.margin or self._speed.margin)
        self._samples = list(dict.fromkeys([ALIKE, *map(sample_of, self.criteria.measures)]))
        self._strategies = len(self.setup.entrants)
        self._forget_progress()

    @property
    def cells(self) -> list[EffectCell]:
        """The cells that have been laid out, whose networks a batch compares."""
        return self.space.cells

    def plan(self) -> None:
        self.space.plan()
        self._forget_progress()

    def _forget_progress(self) -> None:
        self._log, space = TallyLog(), self.space
        # The most tables that get a first look, in the search and in the race.
        self._tables = len(space.listed) + space.is_searched * (search.MOST_VISITED + search.MOST_FOUND)
        least = max(self._tables / _FIRST_SHARE, FINALISTS / _SMALL_SHARE) * self._strategies * 2
        self.budget = space.games_given or round(max(least, space.games * self._speed.budget_share))
        if self.budget < least:
            raise BadInput(f"--games {self.budget} is too small a budget for these tables. Give at least {least:.0f}.")

    def resolved_options(self) -> dict[str, Any]:
        required = [as_typed(each) for each in self.criteria.requirements]
        return self.space.resolved_options() | {
            "games": self.budget,
            "require": required,
            "margin": self.criteria.margin,
        }

    def local_fields(self) -> Json:
        return self.space.local_fields()

    def write_first_checkpoint(self, folder: RunFolder) -> None:
        self._checkpoint(folder, ())
        self.write_origin(folder)

    def _checkpoint(self, folder: RunFolder, under_way: Sequence[tuple[str, JobProgress]]) -> None:
        self.save_progress(folder, self._log.save(folder, under_way))

    def load_progress(self, folder: RunFolder, checkpoint: Json) -> None:
        self._log = TallyLog()
        self._log.load(folder, checkpoint["progress"])

    def take_over(self, earlier: Self, source: RunFolder, fields: Json, extension: Extension) -> list[str]:
        if self.budget < earlier.budget:
            raise BadInput(
                f"This run has a budget of {earlier.budget:,} games already. "
                "Give a larger --games: it is the number in all, not the number to add."
            )
        is_missing = source.is_finished and not (source.path / TALLIES).exists()
        if not is_missing:
            stored = {"seconds": fields["timing"]["seconds"]} if source.is_finished else fields["progress"]
            self._log.load(source, stored, is_moving=source is not extension)
        self.write_first_checkpoint(extension)
        return [f"The folder lacks its {TALLIES}, so its games are played again."] * is_missing

    def prepare(self, executor: Executor) -> None:
        executor.prepare([job_of(cell, ALIKE) for cell in self.cells])

    def play(self, executor: Executor, folder: RunFolder | None) -> Balance:
        for notice in [*self.space.notices(), *notices_on(self.criteria.requirements)]:
            executor.status.notify(notice)
        self._executor, self._folder = executor, folder
        self._games_so_far: dict[str, int] = {}  # by key, for the progress bar
        self._owes_time_notice = self._speed is not FAST
        try:
            return self._balance()
        except Mismatch:
            if folder:  # its games are not those that will be played now
                self._forget_progress()
                self._checkpoint(folder, ())
                with reporting_failure(folder.path):
                    (folder.path / TALLIES).unlink(missing_ok=True)
            raise
        finally:
            executor.status.hide()

    def _balance(self) -> Balance:
        space, criteria = self.space, self.criteria
        names = [*criteria.measures, *_ALWAYS_KEPT]
        found: list[Table] = []
        games = 0
        if space.is_searched:
            deals = self._first_deals(self._samples, _SEARCH_DEALS, self._tables, _FIRST_SHARE)
            found, games = search.promising_tables(space, criteria, partial(self._measure, _SEARCH, names), deals)

        tables = list(dict.fromkeys([*space.listed, *found]))
        wanted = int(_FIRST_LOOK_SHARE * self.setup.game.default_games) // len(tables)
        wanted = min(max(FEWEST_DEALS, wanted), _MOST_FIRST_DEALS)
        deals = self._first_deals(self._samples, wanted, self._tables, _FIRST_SHARE)
        race = Race(tables, criteria, self._strategies, deals, self._speed.cost)
        race.run(partial(self._measure, _RACE, names), int(_RACE_SHARE * self.budget) - games)
        games += race.games

        finalists = race.finalists(FINALISTS)
        samples = [ALIKE, EXPERT] if self.others else [ALIKE]
        deals = self._first_deals(samples, _MOST_FIRST_DEALS, FINALISTS, _SMALL_SHARE)
        experts_deals = self._first_deals([ALL_EXPERTS], _EXPERTS_DEALS, 1, _SMALL_SHARE)[ALL_EXPERTS]
        experts_deals *= bool(self.others)
        confirmation = Confirmation(race, finalists, deals)
        confirmation.run(partial(self._measure, _CONFIRMATION, None), self.budget - games - experts_deals)
        first = confirmation.ranking()[0]
        experts_deals *= first.verdict != "fails"
        spreads = self._spreads(first, experts_deals)
        games += confirmation.games + experts_deals

        cell = space.cells_at(first.table)[0]
        best = space.at(first.table) if first.verdict == "meets" else None
        if self._folder:
            self._store_preset(self._folder, cell if best else None)
        return Balance(
            **self.header(),
            best=best,
            games=games,
            budget=self.budget,
            stopped="decided" if race.is_finished and confirmation.is_finished else "budget",
            requirements=list(criteria.requirements),
            objective=criteria.objective,
            margin=criteria.margin,
            strategies=[each.label for each in self.setup.entrants],
            expert=next((each.label for each in self.others), None),
            axes=list(space.axes),
            combinations=space.size,
            searched=space.is_searched,
            first=TableFields(**table_fields(self.setup.game, cell.config)),
            spreads=spreads,
            rivals=[space.at(each.table) for each in confirmation.rivals()],
            regret_bound=confirmation.regret_bound() if best else None,
            candidates=candidates_of(space, race, confirmation),
            levers=levers_of(space, race),
            skipped=space.skipped,
            timing=Timing.of(games, self._log.seconds),
        )

    def _first_deals(self, samples: Sequence[str], wanted: int, tables: int, share: float) -> dict[str, int]:
        """Return each sample's deals at a first look: a power of two up to `wanted`, within a share of the budget."""
        affordable = int(share * self.budget) // (tables * self._strategies * len(samples))
        most = {each: wanted if each == ALIKE else self.space.expert_deals(wanted, each, tables) for each in samples}
        return {each: 2 ** (max(1, min(affordable, most[each])).bit_length() - 1) for each in samples}

    def _spreads(self, first: Candidate, experts_deals: int) -> list[Spread]:
        """Return how the first table's lengths spread among each strategy's players, and among experts."""
        cells = self.space.cells_at(first.table)
        wanted = [_Wanted(cell, ALIKE, _CONFIRMATION, first.deals[ALIKE]) for cell in cells]
        wanted += [_Wanted(cells[0], ALL_EXPERTS, _CONFIRMATION, experts_deals)] if experts_deals else []
        labels = [each.label for each in (*self.setup.entrants, *self.others)]
        return [
            spread_of(self.space, each.cell, tally, label, each.sample == ALL_EXPERTS, self.criteria)
            for each, tally, label in zip(wanted, self._play(wanted, keeps_events=True), labels, strict=False)
        ]

    @staticmethod
    def _store_preset(folder: RunFolder, best: EffectCell | None) -> None:
        if best:
            write_preset(best, folder.path)
        else:  # a smaller budget may have had a winner
            with reporting_failure(folder.home):
                (folder.home / PRESET).unlink(missing_ok=True)

    def _measure(self, skip: int, names: Sequence[str] | None, requests: Sequence[Request]) -> list[Look]:
        """Return the measures that these requests ask for, from the deals of the stage that skips so many."""
        looks: list[Look] = []
        for start in range(0, len(requests), _JOBS_AT_ONCE):
            part = [(each, self.space.cells_at(each.table)) for each in requests[start : start + _JOBS_AT_ONCE]]
            wanted = [_Wanted(cell, each.sample, skip, each.deals) for each, cells in part for cell in cells]
            tallies = iter(self._play(wanted, self.space.needs_events(names)))
            looks += [
                [self.space.measures(cell, each.sample, next(tallies), each.alpha, names) for cell in cells]
                for each, cells in part
            ]
        return looks

    def _play(self, wanted: Sequence[_Wanted], keeps_events: bool) -> list[Tally]:
        """Return the tally of each, having played what the log does not hold yet."""
        tracker = LoggingTracker(self._log, [(each.key, each.deals) for each in wanted], keeps_events, self._save)
        reached = {each.key: each.deals for each in wanted}
        if not all(each.stopped for each in tracker.progress):
            jobs = [replace(job_of(each.cell, each.sample), deals=each.deals, skip=each.skip) for each in wanted]
            others = sum(deals for key, deals in self._games_so_far.items() if key not in reached)
            status = PartOfBudget(self._executor.status, others, self.budget, is_cap=True)
            games = sum(job.deals - done.deals for job, done in zip(jobs, tracker.progress, strict=True))
            started = tracker.seconds
            self.setup.check.play(self._executor, jobs, tracker, status, briefly=bool(self._games_so_far))
            if self._owes_time_notice and all(each.sample == EXPERT for each in wanted):
                self._tell_time(games / (tracker.seconds - started))
            try_to_save(tracker, self._executor.status)
        self._games_so_far |= reached
        return [each.tally for each in tracker.progress]

    def _tell_time(self, rate: float) -> None:
        """Say how long the slow expert's games may take, at `rate` a second."""
        self._owes_time_notice = False
        tables, margin = self._tables * self._strategies, self.criteria.margin
        notice = time_notice(self.setup, self.others[0].label, rate, tables, margin, self.budget)
        self._executor.status.notify(notice)

    def _save(self, under_way: Sequence[tuple[str, JobProgress]]) -> None:
        if self._folder:
            self._checkpoint(self._folder, under_way)


EXPERIMENT = BalanceExperiment
