"""Where games are played: on threads, in processes or on a Dask cluster. The choice never changes a result."""

from collections.abc import Sequence
from functools import partial
from typing import Self

from simulator.errors import BadInput
from simulator.execution.cluster import DaskPool, require_dask
from simulator.execution.driver import BALANCED
from simulator.execution.jobs import Job, JobTracker, Lineup
from simulator.execution.parallel_compiling import compile_in_parallel
from simulator.execution.pools import Pool, ProcessPool
from simulator.execution.runner import Runner, warm_up
from simulator.execution.simulation import Simulation
from simulator.execution.specialising_policy import SpecialisingPolicy
from simulator.execution.status import StatusDisplay
from simulator.execution.threads import interruptibly, usable_cores
from simulator.inputs.options import Whole
from simulator.inputs.text import normalised
from simulator.jit.cache import on_compile

WORKERS = Whole(low=1, high=1024, default=None)
CHUNK_SIZE = Whole(low=1, high=10**9, default=None)


class Executor:
    """Plays jobs on the pool that the user's options choose. Use it as a context manager.

    It checks its options at once, and starts its workers when they are first needed.
    """

    def __init__(
        self, workers: object = None, scheduler: object = None, chunk_size: object = None, quiet: bool = False
    ) -> None:
        self.workers = None if workers is None else WORKERS.read("workers", workers)
        self.chunk_size = None if chunk_size is None else CHUNK_SIZE.read("chunk_size", chunk_size)
        self.scheduler: str | None = None
        if scheduler is not None:
            self.scheduler = "local" if normalised(scheduler) == "local" else str(scheduler).strip()
            if not self.scheduler:
                raise BadInput("--scheduler is empty. Give an address such as tcp://HOST:8786, or local.")
            if self.workers and self.scheduler != "local":
                raise BadInput("--workers has no effect on a running cluster. Leave it out, or use --scheduler local.")
            require_dask()
        self.status = StatusDisplay(quiet)
        self._pool: Pool | None = None
        self._warmed: set[object] = set()
        self._policy = SpecialisingPolicy()

    def __enter__(self) -> Self:
        notice = "Compiling. This takes some seconds, and is kept for next time."
        self._earlier_notice = on_compile.set(lambda: self.status.notify(notice))
        return self

    def __exit__(self, *exception: object) -> None:
        on_compile.reset(self._earlier_notice)
        self.status.hide()
        if self._pool:
            self._pool.close()

    def prepare(self, jobs: Sequence[Job]) -> Pool:
        """Start the workers, compile all that the jobs need, and return the pool. Either may raise BadInput."""
        lineups = {_general_code_key(job.lineup): job.lineup for job in jobs}
        cold = [lineup for code, lineup in lineups.items() if code not in self._warmed]
        if self._pool is None:
            workers, address = self.workers or usable_cores(), self.scheduler
            if address:
                self._pool = interruptibly(lambda: DaskPool(address, workers, self.status.notify))
            else:
                self._pool = ProcessPool(workers)
        pool = self._pool
        if cold and self.workers != 1 and usable_cores() > 1:
            compile_in_parallel(cold)
        for lineup in cold:
            interruptibly(partial(warm_up, lineup))
        if cold:
            interruptibly(lambda: pool.warm_up(cold))
            self._warmed.update(lineups)
        return pool

    def play(self, jobs: Sequence[Job], tracker: JobTracker, status: StatusDisplay | None = None) -> None:
        """Play the deals that the tracker has not counted yet. `status` replaces the executor's own display."""
        pool = self.prepare(jobs)
        jobs = self._policy.marked(jobs, tracker.progress, pool.slots)
        unfinished = (job.lineup for job, progress in zip(jobs, tracker.progress, strict=True) if not progress.stopped)
        first = next(unfinished, None)
        # Later jobs are specialised by the workers, when their turn comes.
        if first and (first.specialise_from == 1 or first.varies_with_size):
            interruptibly(partial(Simulation, first))
            interruptibly(lambda: pool.warm_up([first]))
        Runner(jobs, tracker, pool, status or self.status, self.chunk_size).run()
        if status is None:
            self.status.hide()


def _general_code_key(lineup: Lineup) -> object:
    strategies = {(each.strategy, place in lineup.in_python) for place, each in enumerate(lineup.entrants)}
    return lineup.game, lineup.seating == BALANCED, frozenset(strategies), lineup.config.custom
