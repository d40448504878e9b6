"""Cutting jobs into chunks, and adding up the results in order.

Because results are added in order, a job's progress always covers exactly its first so many deals. That makes
checkpoints simple, and makes an early stop, a fault or a mismatch depend on the seed alone.
"""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from simulator.execution.chunks import Chunk, ChunkResult, deals_at_once, play_chunk
from simulator.execution.executors.pool import Pool, Task
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Job, JobProgress, JobTracker
from simulator.execution.simulation import Fault
from simulator.execution.terminal.status import StatusDisplay
from simulator.execution.threads import deferred_signals
from simulator.statistics.group_sequential import deals_at_look, look_for
from simulator.storage.disk import FileInUse

CHECKPOINT_SECONDS = 2.0
_GROWTH = 32  # a chunk is at most this many times the largest that has been timed


@dataclass(frozen=True)
class _Submitted:
    job: int
    deals: int
    task: Task


class Runner:
    """Plays on a pool what a tracker shows to be left. `chunk_size`, in games, overrides the timed size."""

    def __init__(
        self,
        jobs: Sequence[Job],
        tracker: JobTracker,
        pool: Pool,
        status: StatusDisplay,
        chunk_size: int | None = None,
    ) -> None:
        self.jobs, self.tracker, self.pool, self.status, self.chunk_size = jobs, tracker, pool, status, chunk_size
        self._submitted: deque[_Submitted] = deque()
        self._to_submit = deque(place for place, progress in enumerate(tracker.progress) if not progress.stopped)
        self._deals_submitted = [progress.deals for progress in tracker.progress]
        self._first_size = 1
        self._next_size: dict[int, int] = {}
        self._games_done = self._games_before = self._games(self._deals_submitted)
        self._games_wanted = self._games([job.deals for job in jobs])
        self._may_stop_early = any(job.stop for job in jobs)

    def _games(self, deals: Sequence[int]) -> int:
        return sum(count * job.lineup.games_per_deal for count, job in zip(deals, self.jobs, strict=True))

    def run(self) -> None:
        """Play until every job has stopped. After a signal or a fault, save the tracker and raise."""
        for notice in self.tracker.notices:
            self.status.notify(notice)
        try:
            with deferred_signals() as signals:
                self._play_until(signals)
        except Fault as fault:
            lineup = self.jobs[self._submitted[0].job].lineup
            raise explain_fault(lineup, fault) from None

    def _play_until(self, signals: Sequence[int]) -> None:
        started = saved = time.perf_counter()
        seconds_before = self.tracker.seconds
        try:
            while (self._to_submit or self._submitted) and not signals:
                self._submit_chunks()
                if result := self.pool.collect(self._submitted[0].task):
                    self._add_result(self._submitted.popleft(), result)
                now = time.perf_counter()
                self.tracker.seconds = seconds_before + now - started
                rate = (self._games_done - self._games_before) / (now - started)
                self.status.show(self._games_done, self._games_wanted, rate, self._may_stop_early)
                if now - saved > CHECKPOINT_SECONDS:
                    self._try_to_save()
                    saved = time.perf_counter()
        finally:
            for chunk in self._submitted:
                chunk.task.cancel()
            if self._submitted or self._to_submit or signals:
                self.tracker.save()

    def _try_to_save(self) -> None:
        try:
            self.tracker.save()
        except FileInUse as error:
            self.status.notify(f"{error} Play goes on, and it will be tried again.")

    def _submit_chunks(self) -> None:
        while self._to_submit and len(self._submitted) < 3 * self.pool.slots:
            place = self._to_submit[0]
            job, submitted = self.jobs[place], self._deals_submitted[place]
            deals = min(self._size(place), _next_look(job, submitted) - submitted)
            task = self.pool.submit_task(job.lineup, play_chunk, Chunk(job.skip + submitted + 1, deals, job.keep_rows))
            self._submitted.append(_Submitted(place, deals, task))
            self._deals_submitted[place] += deals
            if self._deals_submitted[place] == job.deals:
                self._to_submit.popleft()

    def _size(self, place: int) -> int:
        job = self.jobs[place]
        timed = self._next_size.setdefault(place, self._first_size)
        size = max(1, self.chunk_size // job.lineup.games_per_deal) if self.chunk_size else timed
        return min(size, deals_at_once(job.lineup) // 4 + 1) if job.keep_rows else size  # kept rows wait in memory

    def _add_result(self, chunk: _Submitted, result: ChunkResult) -> None:
        if result.mismatch:
            raise result.mismatch
        job, progress = self.jobs[chunk.job], self.tracker.progress[chunk.job]
        first_game = progress.deals * job.lineup.games_per_deal + 1
        for rows in result.rows:
            self.tracker.add_rows(chunk.job, first_game, rows)
            first_game += len(rows)
        at_look = progress.deals + chunk.deals == _next_look(job, progress.deals)
        progress.add(chunk.deals, result.tally, result.checked_deals)
        self._games_done += chunk.deals * job.lineup.games_per_deal
        if at_look:
            progress.stopped = _reason_to_stop(job, progress)
        if progress.stopped:
            self._cancel_rest_of(chunk.job)
        self._resize(chunk, result.seconds)

    def _resize(self, chunk: _Submitted, seconds: float) -> None:
        """Size the job's next chunk to take the pool's preferred time, and to leave no worker idle at the end."""
        fitting = chunk.deals * self.pool.chunk_seconds / max(seconds, 1e-9)
        if chunk.job == len(self.jobs) - 1:
            share = (self.jobs[chunk.job].deals - self._deals_submitted[chunk.job]) / (2 * self.pool.slots)
            fitting = min(fitting, max(share, fitting / 8))
        largest = max(self._next_size[chunk.job], _GROWTH * chunk.deals)
        self._next_size[chunk.job] = max(1, int(min(fitting, largest)))
        self._first_size = max(1, self._next_size[chunk.job] // _GROWTH)  # the next job may be much slower

    def _cancel_rest_of(self, place: int) -> None:
        while self._submitted and self._submitted[0].job == place:
            self._submitted.popleft().task.cancel()
        if self._to_submit and self._to_submit[0] == place:
            self._to_submit.popleft()
        job = self.jobs[place]
        self._games_wanted -= (job.deals - self.tracker.progress[place].deals) * job.lineup.games_per_deal


def _next_look(job: Job, deals: int) -> int:
    """Return the deals at the job's next look after `deals`, or at its end. No chunk spans a look."""
    if not job.stop:
        return job.deals
    per_deal = job.lineup.games_per_deal
    return min(job.deals, deals_at_look(look_for(deals + 1, per_deal), per_deal))


def _reason_to_stop(job: Job, progress: JobProgress) -> str | None:
    if not job.stop:
        return "games"
    reason = job.stop(progress.tally, look_for(progress.deals, job.lineup.games_per_deal))
    return reason or ("cap" if progress.deals == job.deals else None)
