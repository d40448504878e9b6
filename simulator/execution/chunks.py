"""Chunks: consecutive deals of a job, which one worker plays and reduces to a tally."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

from simulator.execution.checking.comparison import ComparingSimulation, Mismatch
from simulator.execution.checking.fallback import play_with_fallback
from simulator.execution.driver import BALANCED
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.jit.code_digest import refuse_changed_code
from simulator.statistics.counting import count_games, count_rows
from simulator.statistics.deal_sums import add_deal_sums, sum_deals
from simulator.statistics.event_sums import add_event_sums, sum_events
from simulator.statistics.rows import Rows
from simulator.statistics.tally import Tally

_SEATS_AT_ONCE = 2**18  # bounds the rows that a worker holds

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
    count_rows()
    if lineup.seating == BALANCED:
        sum_deals()
    if lineup.counts_events:
        sum_events()
