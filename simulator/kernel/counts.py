"""Helpers for a game's `count`, which turns its events into counters."""

from simulator.jit.compiling import compiled
from simulator.kernel.bits import index, lowest
from simulator.kernel.match import Match

_LEADER = 7  # the last slot of `counter_memory`: the bit set of the one seat that last led alone


@compiled
def add_count(match: Match, seat: int, counter: int, amount: int) -> None:
    """Add an amount to one of a seat's counters."""
    match.counts[index(seat)].of[index(counter)] += amount


@compiled
def note_leaders(match: Match, leaders: int, counter: int) -> None:
    """Count a lead change if the bit set `leaders` is one seat, and another seat was the last to lead alone."""
    before = match.counter_memory[_LEADER]
    now = before if leaders & leaders - 1 else leaders
    add_count(match, lowest(leaders), counter, (now != before) & (before != 0))
    match.counter_memory[_LEADER] = now
