"""Cutting jobs into chunks of deals, playing each on a worker, and adding up their tallies in order.

Because results are added in order, a job's progress always covers exactly its first so many deals. That makes
checkpoints simple, and makes an early stop, a fault or a mismatch depend on the seed alone.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from simulator.execution.checking.comparison import ComparingSimulation, Mismatch
from simulator.execution.checking.fallback import play_with_fallback
from simulator.execution.driver import BALANCED
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Job, JobTracker, Lineup
from simulator.execution.pools import Pool
from simulator.execution.simulation import Fault, Simulation
from simulator.execution.status import StatusDisplay
from simulator.execution.threads import deferred_signals
from simulator.jit.code_digest import refuse_changed_code
from simulator.statistics.deal_sums import add_deal_sums, sum_deals
from simulator.statistics.event_sums import add_event_sums, sum_events
from simulator.statistics.tally import Rows, Tally, count_games, count_rows
from simulator.storage.disk import FileInUse

CHECKPOINT_SECONDS = 2.0
_GROWTH = 32  # a chunk is at most this many times the largest that has been timed
_SEATS_AT_ONCE = 2**18  # bounds the rows that a worker holds
_DEALS_TO_SKIP_UNREAD = 1_000  # a shorter chunk would not repay finding out what its strategies read

_thread = threading.local()


@dataclass(frozen=True)
class Chunk:
    """Some consecutive deals, counted from 1."""

    first_deal: int
    deals: int
    keep_rows: bool


@dataclass(frozen=True)
class ChunkResult:
    """The outcome of a chunk. With a `mismatch` the chunk was abandoned, and this holds no games."""

    tally: Tally
    rows: list[Rows]
    seconds: float
    checked_deals: int = 0
    mismatch: Mismatch | None = None


def deals_at_once(lineup: Lineup) -> int:
    """Return the most deals whose rows are held in memory together."""
    return max(1, _SEATS_AT_ONCE // (lineup.games_per_deal * lineup.config.players))


def play_chunk(lineup: Lineup, chunk: Chunk) -> ChunkResult:
    """Play a chunk on this thread's own Simulation, which is kept for the job's next chunk."""
    if not hasattr(_thread, "simulation") or _thread.simulation.lineup.token != lineup.token:
        _thread.simulation, _thread.comparing = Simulation(lineup), None
    _thread.simulation.reuses_rows = not chunk.keep_rows
    if chunk.deals >= _DEALS_TO_SKIP_UNREAD:
        _thread.simulation.skip_unread()
    tally, kept, first, seconds = Tally(), [], chunk.first_deal, 0.0
    checked = lineup.checked.among(first, first + chunk.deals) if lineup.checked else []
    try:
        started = time.perf_counter()
        for rows in _rows_of(lineup, chunk, checked):
            seconds += time.perf_counter() - started
            tally.add(count_games(rows, len(lineup.entrants)))
            if lineup.seating == BALANCED:
                add_deal_sums(tally, rows, len(lineup.entrants), lineup.by)
            if lineup.counts_events:
                add_event_sums(tally, rows, len(lineup.entrants), first, lineup.games_per_deal)
            if chunk.keep_rows:
                kept.append(rows)
            first, started = first + len(rows) // lineup.games_per_deal, time.perf_counter()
    except Mismatch as mismatch:
        return ChunkResult(Tally(), [], 0.0, mismatch=mismatch)
    return ChunkResult(tally, kept, seconds, len(checked))


def _rows_of(lineup: Lineup, chunk: Chunk, checked: list[int]) -> Iterator[Rows]:
    """Yield the chunk's rows in order, comparing each of the `checked` deals with plain Python as it is played."""
    start, end, step = chunk.first_deal, chunk.first_deal + chunk.deals, deals_at_once(lineup)
    with_details = chunk.keep_rows or lineup.counts_events
    for stop in [*checked, end]:
        for first in range(start, stop, step):
            yield from play_with_fallback(_thread.simulation, first, min(step, stop - first), with_details=with_details)
        if lineup.checked and stop < end:
            _thread.comparing = _thread.comparing or ComparingSimulation(_thread.simulation, lineup.checked.places)
            yield _thread.comparing.play(stop, 1, with_details)
        start = stop + 1


def warm_up(lineup: Lineup) -> None:
    """Compile or load all that this line-up needs, without playing."""
    refuse_changed_code(type(lineup.game).play)
    Simulation(lineup)
    warm_up_tallies(lineup.seating == BALANCED, lineup.counts_events)


def warm_up_tallies(is_balanced: bool, counts_events: bool) -> None:
    """Compile or load the routines that tally the rows of such a line-up."""
    count_rows()
    if is_balanced:
        sum_deals()
    if counts_events:
        sum_events()


def try_to_save(tracker: JobTracker, status: StatusDisplay) -> None:
    """Save the tracker during play. If another program holds one of its files open, only give a notice."""
    try:
        tracker.save()
    except FileInUse as error:
        status.notify(f"{error} Play goes on, and it will be tried again.")


@dataclass(frozen=True)
class _Submitted:
    job: int
    deals: int
    task: Any


class Runner:
    """Plays the deals that remain of some jobs on a pool. `chunk_size`, in games, overrides the timed size."""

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
                    try_to_save(self.tracker, self.status)
                    saved = time.perf_counter()
        finally:
            for chunk in self._submitted:
                chunk.task.cancel()
            if self._submitted or self._to_submit or signals:
                self.tracker.save()

    def _submit_chunks(self) -> None:
        while self._to_submit and len(self._submitted) < 3 * self.pool.slots:
            place = self._to_submit[0]
            job, submitted = self.jobs[place], self._deals_submitted[place]
            deals = min(self._size(place), job.next_look(submitted) - submitted)  # no chunk spans a look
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
        progress.add(chunk.deals, result.tally, result.checked_deals)
        self._games_done += chunk.deals * job.lineup.games_per_deal
        progress.stopped = job.reason_to_stop(progress)
        if progress.stopped:
            self._cancel_rest_of(chunk.job)
        self._resize(chunk, result.seconds)

    def _resize(self, chunk: _Submitted, seconds: float) -> None:
        """Size the job's next chunk to take the pool's preferred time, and to leave no worker idle at the end."""
        fitting = chunk.deals * self.pool.chunk_seconds / max(seconds, 1e-9)
        if chunk.job == len(self.jobs) - 1 and self.pool.slots > 1:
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
