"""Cutting jobs into chunks, and adding up the results in order.

Because results are taken in order, a job's standing always covers exactly its first so many deals. That makes
checkpoints simple, and makes an early stop, a fault or a mismatch depend on the seed alone.
"""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from simulator.execution.chunks import Chunk, Played, deals_at_once
from simulator.execution.executors.pool import Pool
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Job, JobProgress
from simulator.execution.simulation import Fault
from simulator.execution.terminal.status import StatusDisplay
from simulator.execution.threads import held_signals
from simulator.statistics.group_sequential import deals_at_look, look_for
from simulator.statistics.rows import Rows
from simulator.storage.disk import FileInUse

CHECKPOINT_SECONDS = 2.0
_GROWTH = 32  # a chunk is at most this many times the largest that has been timed


class JobTracker:
    """The standings of some jobs, and the time that they took. This one keeps nothing on disk."""

    def __init__(self, jobs: int) -> None:
        self.progress = [JobProgress() for _ in range(jobs)]
        self.seconds = 0.0
        self.notices: list[str] = []

    def add_rows(self, job: int, first_game: int, rows: Rows) -> None:
        """Take the rows of a job that keeps them. Games count from 1."""

    def save(self) -> None:
        """Make the standings outlast this process."""


@dataclass(frozen=True)
class _InFlight:
    job: int
    deals: int
    ticket: Any


class Runner:
    """Plays whatever the ledger shows to be left of the jobs. `chunk_size`, in games, overrides the timed size."""

    def __init__(
        self,
        jobs: Sequence[Job],
        tracker: JobTracker,
        pool: Pool,
        progress: StatusDisplay,
        chunk_size: int | None = None,
    ) -> None:
        self.jobs, self.tracker, self.pool, self.progress, self.chunk_size = jobs, tracker, pool, progress, chunk_size
        self._in_flight: deque[_InFlight] = deque()
        self._to_feed = deque(place for place, job_progress in enumerate(tracker.progress) if not job_progress.stopped)
        self._fed = [job_progress.deals for job_progress in tracker.progress]
        self._first_size = 1
        self._next_size: dict[int, int] = {}
        self._games_done = self._games_before = self._games(self._fed)
        self._games_wanted = self._games([job.deals for job in jobs])
        self._may_stop_early = any(job.stop for job in jobs)

    def _games(self, deals: Sequence[int]) -> int:
        return sum(count * job.lineup.games_per_deal for count, job in zip(deals, self.jobs, strict=True))

    def run(self) -> None:
        for notice in self.tracker.notices:
            self.progress.notify(notice)
        try:
            with held_signals() as signals:
                self._play_until(signals)
        except Fault as fault:
            lineup = self.jobs[self._in_flight[0].job].lineup
            raise explain_fault(lineup, fault) from None

    def _play_until(self, signals: Sequence[int]) -> None:
        started = saved = time.perf_counter()
        seconds_before = self.tracker.seconds
        try:
            while (self._to_feed or self._in_flight) and not signals:
                self._feed()
                if played := self.pool.collect(self._in_flight[0].ticket):
                    self._take(self._in_flight.popleft(), played)
                now = time.perf_counter()
                self.tracker.seconds = seconds_before + now - started
                rate = (self._games_done - self._games_before) / (now - started)
                self.progress.show(self._games_done, self._games_wanted, rate, self._may_stop_early)
                if now - saved > CHECKPOINT_SECONDS:
                    self._save_in_passing()
                    saved = time.perf_counter()
        finally:
            for chunk in self._in_flight:
                chunk.ticket.cancel()
            if self._in_flight or self._to_feed or signals:
                self.tracker.save()

    def _save_in_passing(self) -> None:
        try:
            self.tracker.save()
        except FileInUse as error:
            self.progress.notify(f"{error} Play goes on, and it will be tried again.")

    def _feed(self) -> None:
        while self._to_feed and len(self._in_flight) < 3 * self.pool.slots:
            place = self._to_feed[0]
            job, fed = self.jobs[place], self._fed[place]
            deals = min(self._size(place), _next_pause(job, fed) - fed)
            ticket = self.pool.submit(job.lineup, Chunk(job.skip + fed + 1, deals, job.keep_rows))
            self._in_flight.append(_InFlight(place, deals, ticket))
            self._fed[place] += deals
            if self._fed[place] == job.deals:
                self._to_feed.popleft()

    def _size(self, place: int) -> int:
        job = self.jobs[place]
        timed = self._next_size.setdefault(place, self._first_size)
        size = max(1, self.chunk_size // job.lineup.games_per_deal) if self.chunk_size else timed
        return min(size, deals_at_once(job.lineup) // 4 + 1) if job.keep_rows else size  # kept rows wait in memory

    def _take(self, chunk: _InFlight, played: Played) -> None:
        if played.mismatch:
            raise played.mismatch
        job, job_progress = self.jobs[chunk.job], self.tracker.progress[chunk.job]
        first_game = job_progress.deals * job.lineup.games_per_deal + 1
        for rows in played.rows:
            self.tracker.add_rows(chunk.job, first_game, rows)
            first_game += len(rows)
        at_pause = job_progress.deals + chunk.deals == _next_pause(job, job_progress.deals)
        job_progress.deals += chunk.deals
        job_progress.checked_deals += played.checked_deals
        job_progress.tally.add(played.tally)
        self._games_done += chunk.deals * job.lineup.games_per_deal
        if at_pause:
            job_progress.stopped = _reason_to_stop(job, job_progress)
        if job_progress.stopped:
            self._drop_the_rest(chunk.job)
        self._resize(chunk, played.seconds)

    def _resize(self, chunk: _InFlight, seconds: float) -> None:
        """Aim at the pool's time for a chunk, but leave every worker a share of what is left of the last job."""
        fitting = chunk.deals * self.pool.chunk_seconds / max(seconds, 1e-9)
        if chunk.job == len(self.jobs) - 1:
            share = (self.jobs[chunk.job].deals - self._fed[chunk.job]) / (2 * self.pool.slots)
            fitting = min(fitting, max(share, fitting / 8))
        largest = max(self._next_size[chunk.job], _GROWTH * chunk.deals)
        self._next_size[chunk.job] = max(1, int(min(fitting, largest)))
        self._first_size = max(1, self._next_size[chunk.job] // _GROWTH)  # the next job may be much slower

    def _drop_the_rest(self, place: int) -> None:
        while self._in_flight and self._in_flight[0].job == place:
            self._in_flight.popleft().ticket.cancel()
        if self._to_feed and self._to_feed[0] == place:
            self._to_feed.popleft()
        job = self.jobs[place]
        self._games_wanted -= (job.deals - self.tracker.progress[place].deals) * job.lineup.games_per_deal


def _next_pause(job: Job, deals: int) -> int:
    """The next look after this many deals, or the end. No chunk spans one."""
    if not job.stop:
        return job.deals
    per_deal = job.lineup.games_per_deal
    return min(job.deals, deals_at_look(look_for(deals + 1, per_deal), per_deal))


def _reason_to_stop(job: Job, job_progress: JobProgress) -> str | None:
    if not job.stop:
        return "games"
    reason = job.stop(job_progress.tally, look_for(job_progress.deals, job.lineup.games_per_deal))
    return reason or ("cap" if job_progress.deals == job.deals else None)
