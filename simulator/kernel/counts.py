"""What a game's `count` is written with."""

from simulator.jit.compiling import compiled
from simulator.kernel.bits import index, lowest
from simulator.kernel.match import Match

_LEADER = 7  # the last of `counting_notes`: the set of the one seat that last led alone


@compiled
def add_count(match: Match, seat: int, counter: int, amount: int) -> None:
    match.counts[index(seat)].of[index(counter)] += amount


@compiled
def note_leaders(match: Match, leaders: int, counter: int) -> None:
    """This set of seats is in front. A seat that is there alone takes the lead, which counts if another had it."""
    before = match.counter_memory[_LEADER]
    now = before if leaders & leaders - 1 else leaders
    add_count(match, lowest(leaders), counter, (now != before) & (before != 0))
    match.counter_memory[_LEADER] = now
