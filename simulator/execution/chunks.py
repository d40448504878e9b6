"""A chunk: some deals of a job, played by one worker and boiled down to a tally."""

import threading
import time
from dataclasses import dataclass

from simulator.compiler.code_digest import refuse_changed_code
from simulator.execution.driver import BALANCED
from simulator.execution.jobs import Lineup
from simulator.execution.second_opinion import play_as_python_would
from simulator.execution.worker import Worker
from simulator.statistics.counting import count_games, count_rows
from simulator.statistics.deal_sums import add_deal_sums, sum_deals
from simulator.statistics.event_sums import add_event_sums, sum_events
from simulator.statistics.rows import Rows
from simulator.statistics.tally import Tally

_SEATS_AT_ONCE = 2**18  # bounds the rows that a worker holds

_thread = threading.local()


@dataclass(frozen=True)
class Chunk:
    first_deal: int
    deals: int
    keep_rows: bool


@dataclass(frozen=True)
class Played:
    tally: Tally
    rows: list[Rows]
    seconds: float


def deals_at_once(lineup: Lineup) -> int:
    """The most deals whose rows are held in memory together."""
    return max(1, _SEATS_AT_ONCE // (lineup.games_per_deal * lineup.conditions.players))


def play_chunk(lineup: Lineup, chunk: Chunk) -> Played:
    """Play on this thread's own worker, which is kept for the job's next chunk."""
    if not hasattr(_thread, "worker") or _thread.worker.lineup.token != lineup.token:
        _thread.worker = Worker(lineup)
    tally, kept, seconds = Tally(), [], 0.0
    end, step = chunk.first_deal + chunk.deals, deals_at_once(lineup)
    for first in range(chunk.first_deal, end, step):
        started = time.perf_counter()
        rows = play_as_python_would(
            _thread.worker, first, min(step, end - first), with_details=chunk.keep_rows or lineup.counts_events
        )
        seconds += time.perf_counter() - started
        tally.add(count_games(rows, len(lineup.entrants)))
        if lineup.seating == BALANCED:
            add_deal_sums(tally, rows, len(lineup.entrants), lineup.by)
        if lineup.counts_events:
            add_event_sums(tally, rows, len(lineup.entrants), first, lineup.games_per_deal)
        kept += [rows] if chunk.keep_rows else []
    return Played(tally, kept, seconds)


def warm_up(lineup: Lineup) -> None:
    """Compile or load all that this line-up needs, without playing."""
    refuse_changed_code(type(lineup.game).play)
    Worker(lineup)
    count_rows()
    if lineup.seating == BALANCED:
        sum_deals()
    if lineup.counts_events:
        sum_events()
