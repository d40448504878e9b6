"""Abroasta's event counters. docs/reference/effect.md defines each count."""

from simulator.games.abroasta.events import EventKind
from simulator.games.abroasta.state import State
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import how_many, lowest
from simulator.kernel.match import ENDED, Event, add_count, note_leaders, winners_and_losers

COUNTERS = {
    "misses": "reaches that land too late",
    "waits": "decisions to hold back a legal move",
    "finishes": "races ended by laying a last card",
    "lost_slaps": "slaps on a pile that is already taken",
    "penalties": "times that a player is charged for the 4 of clubs",
    "lead_changes": "rounds after which a new player alone has the lowest total",
    "comebacks": "outright wins by a player who alone had the highest total after some round",
}
MISSES, WAITS, FINISHES, LOST_SLAPS, PENALTIES, LEAD_CHANGES, COMEBACKS = range(len(COUNTERS))

WERE_LAST = 0  # the slot of `match.counter_memory` for the set of seats that have been last alone


@compiled
def count(state: State, event: Event) -> None:
    """Update the counts with one event."""
    match, kind, seat = state.match, event.kind, event.seat
    if kind == EventKind.MISSED:
        add_count(match, seat, MISSES, 1)
    elif kind == EventKind.WAITED:
        add_count(match, seat, WAITS, 1)
    elif kind == EventKind.FINISHED:
        add_count(match, seat, FINISHES, 1)
    elif kind == EventKind.TOO_LATE:
        add_count(match, seat, LOST_SLAPS, 1)
    elif kind == EventKind.SCORED:
        add_count(match, seat, PENALTIES, event.amount > 0)
        if seat == fixed(match).players - 1:
            leaders, last = winners_and_losers(match, state.centre.round)
            note_leaders(match, leaders, LEAD_CHANGES)
            match.counter_memory[WERE_LAST] |= last * (how_many(last) == 1)
    elif kind == ENDED:
        winners, _ = winners_and_losers(match, state.centre.round)
        if how_many(winners) == 1 and winners & match.counter_memory[WERE_LAST]:
            add_count(match, lowest(winners), COMEBACKS, 1)
