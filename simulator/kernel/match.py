"""What every game has in common: seats, who is to decide, random streams, events, counters and the outcome.

A game's state is a record whose first field is a `Match`.
"""

from ctypes import Structure, c_double, c_int32, c_int64
from typing import Any

from simulator.jit.calls import call, call_at_address
from simulator.jit.compiling import compiled, compiled_as
from simulator.jit.records import fixed, floats_at
from simulator.jit.structs import struct
from simulator.kernel.bits import bit, has, how_many, index, lowest, only, rarely
from simulator.kernel.chance import Stream, bits_at

MAX_PLAYERS = 64
MAX_ENTRANTS = 64
MAX_DECKS = 16
MAX_DECISIONS = 4
MAX_PARAMETERS = 32
MAX_TRAITS = 4
MAX_COUNTERS = 12
MAX_ANSWER_WORDS = 4
MEMORY_SIZE = 8
MAX_HOOKS = 4
MAX_RULE_FILES = 16
MAX_RULE_PARAMETERS = 64
RULE_MEMORY_SIZE = MAX_PLAYERS

# What playing a game returns in place of a length.
UNFINISHED = 0
FAULT = -1

NOBODY = -1
A_HOOK = -2  # in `Match.at_fault`, in place of a seat

# What `Match.decision` holds while no decision is waiting.
OVER, MOVED, UNDEALT = -1, -2, -3

# Events of every game, which only its counters hear. A game's own kinds run from 0.
ASKED, ENDED, UNSEEN = -1, -2, -3

_CARDS, _TIMING, _SEATING, _FIRST_SEAT = 1, 2, 3, 4
_FIRST_RULE_FILE = _FIRST_SEAT + MAX_PLAYERS
_LEADER = 7  # the last slot of `counter_memory`: the bit set of the one seat that last led alone


class Agent(Structure):
    """The code and the settings of a strategy at a seat. An address of 0 means none."""

    _fields_ = [
        ("code", c_int64 * MAX_DECISIONS),  # an address for each of the game's decisions
        ("traits", c_double * MAX_TRAITS),
        ("data", c_int64),
        ("observer", c_int64),  # the address of code that takes a view and an Event
        ("memory_size", c_int64),  # 0 stands for MEMORY_SIZE
    ]


class CompiledEntrant(Structure):
    """An entrant's agent, with the values of its parameters."""

    _fields_ = [("agent", Agent), ("parameters", c_double * MAX_PARAMETERS)]


class Seat(Structure):
    """What every game keeps for each player."""

    _fields_ = [
        ("agent", Agent),
        ("memory", c_double * MEMORY_SIZE),
        ("stream", Stream),
        ("entrant", c_int64),
        ("score", c_int64),
        ("bot", c_int64),  # names the object of a strategy that is a class; 0 until it has one in this game
        ("place", c_int64),  # in the order of going out, from 1, in games that have one
    ]


class Counts(Structure):
    """One seat's value of each of the game's counters."""

    _fields_ = [("of", c_int64 * MAX_COUNTERS)]


class LinkedCode(Structure):
    """The functions that were linked into specialised code, in place of those that are called by address."""

    _fields_ = [
        ("engine", c_int64),
        ("listener", c_int64),
        ("code", c_int64 * MAX_DECISIONS),
        ("hooks", c_int64 * MAX_HOOKS),
    ]


class RuleFileState(Structure):
    """What one rule file keeps during a game."""

    _fields_ = [("memory", c_double * RULE_MEMORY_SIZE), ("stream", Stream)]


class Custom(Structure):
    """A table's rule files. At a table without any it is all zeros, and is no part of a copy."""

    _fields_ = [
        ("files", c_int64),
        ("key", c_int64),  # by which a process finds their Python
        ("hooks", c_int64),  # the set of hooks that some file has
        ("parameters", c_double * MAX_RULE_PARAMETERS),
        ("of", RuleFileState * MAX_RULE_FILES),
    ]


class Answers(Structure):
    """The tabulated answers of a hook to whether each rank may go on one top. Each field is a set of ranks."""

    _fields_ = [
        ("known", c_int64),  # those whose answer depends on nothing but the options' own
        ("if_usual", c_int64),  # those of them that it allows where the options do
        ("otherwise", c_int64),  # and where the options do not
        ("padding", c_int64),
    ]


class HookCode(Structure):
    """The machine code of a table's hooks. Where it is all zeros, they are called in plain Python."""

    _fields_ = [("addresses", c_int64 * MAX_HOOKS), ("knows_all_answers", c_int64), ("answers", Answers * 16)]


class Match(Structure):
    """The part of a state that every game has, as its first field.

    Attributes:
        players: The number of seats.
        highest_wins: Whether the highest score is the best, and not the lowest.
        seat: The seat that is to decide.
        decision: The position of the waiting decision among the game's, or a negative number if none is waiting.
        length: The length of the game that has ended, or UNFINISHED.
        winner: The seat that has won. NOBODY leaves the win to the best score.
        losers: The bit set of the seats that lose an unfinished game. If there are any, `winner` wins it.
        cards: The random stream for dealing and drawing.
        timing: The random stream for reaction times.
        seats: Each seat's `score`, strategy, memory and random stream.
        watcher: The address of code that takes every Event, or 0.
        games_begun: The number of games that have been started in this state.
        counts: Each seat's counters.
        entrants: Each entrant's code and parameters.
        custom: The parameters, memories and random streams of the table's rule files.
    """

    _fields_ = [
        ("players", c_int64),
        ("highest_wins", c_int32),
        ("network", c_int32),  # the bundled network that the expert must use, from 1; 0 lets it choose by the table
        ("seat", c_int64),
        ("decision", c_int64),
        ("length", c_int64),
        ("winner", c_int64),
        ("losers", c_int64),
        ("at_fault", c_int64),
        ("rollout_seat", c_int64),  # the seat whose rollout this is, or NOBODY in a real game
        ("cards", Stream),
        ("timing", Stream),
        ("seating", Stream),
        ("seats", Seat * MAX_PLAYERS),
        # The rest ties a state to one process and one job, and is no part of a copy.
        ("listener", c_int64),  # the address of the game's code that passes events on, if anyone wants them
        ("watcher", c_int64),
        ("is_observed", c_int64),
        ("is_counted", c_int64),
        ("games_begun", c_int64),
        ("scratch_at", c_int64),  # the address of a state in which to play rollouts
        ("memory_at", c_int64),  # the address of a row for each seat, for memories too large for the seat itself
        ("memory_row", c_int64),
        ("answer", c_int64 * MAX_ANSWER_WORDS),  # a move on its way into or out of the engine
        ("linked", LinkedCode),
        ("counter_memory", c_int64 * 8),  # what the game's `count` keeps between events
        ("counts", Counts * MAX_PLAYERS),
        ("entrants", CompiledEntrant * MAX_ENTRANTS),
        ("hook_code", HookCode),
        ("custom", Custom),  # unlike the fields just above, it belongs to the game
        ("skips_inference", c_int64),  # set in a job in which nobody reads what seats have shown to lack
        ("skips_history", c_int64),  # set in a job in which nobody reads what earlier turns have shown
        ("padding", c_int64 * 2),  # the fields of a state that follow are laid out for cache lines
    ]


@struct
class Event:
    """Something that happened to a seat.

    Attributes:
        kind: One of the game's own event types, from 0, or ASKED, ENDED or UNSEEN.
        seat: The seat that it happened to, or NOBODY.
        what: A number whose meaning the game gives, such as a rank.
        amount: A second such number, such as a count of cards.
    """

    kind: int
    seat: int
    what: int
    amount: int


@struct
class _Listened:
    match: Match


def _pass_on_by_address(match: Match, event: Event) -> None:
    call(fixed(match).linked.listener or match.listener, (match, event), 0)


@compiled_as(_pass_on_by_address)
def _pass_on(match: Match, event: Event) -> None:
    call_at_address(match.listener, 0, _Listened(match), event)


@compiled
def tell(match: Match, kind: int, seat: int, what: int, amount: int) -> None:
    """Report `Event(kind, seat, what, amount)` to the listeners of `match`, unless this is a rollout."""
    if rarely(fixed(match).listener) and match.rollout_seat == NOBODY:
        _pass_on(match, Event(kind, seat, what, amount))


@compiled
def decide(match: Match, seat: int, decision: int) -> int:
    """Ask a seat for a decision.

    Args:
        match: The state's match.
        seat: The seat that is to decide.
        decision: The position of the decision among the game's.

    Returns:
        What the game's `advance` must return.
    """
    match.seat = seat
    tell(match, ASKED, seat, decision, 0)
    return decision


@compiled
def finish(match: Match, length: int) -> int:
    """End the game of `match`, whose scores are set, with its `length` or UNFINISHED. `advance` returns the result."""
    match.length = length
    tell(match, ENDED, NOBODY, 0, length)
    return OVER


@compiled
def fault(match: Match, seat: int) -> int:
    """Blame `seat` in `match` for an exception or an illegal move. A game's own `play` must return the result."""
    match.at_fault = seat
    return FAULT


@compiled
def reseed(match: Match, key: int) -> None:
    """Set every random stream to where this key starts it."""
    match.cards.state = bits_at(key, _CARDS)
    match.timing.state = bits_at(key, _TIMING)
    match.seating.state = bits_at(key, _SEATING)
    for seat in range(fixed(match).players):
        match.seats[index(seat)].stream.state = bits_at(key, _FIRST_SEAT + seat)
    if rarely(fixed(match).custom.files):
        for file in range(fixed(match).custom.files):
            match.custom.of[index(file)].stream.state = bits_at(key, _FIRST_RULE_FILE + file)


@compiled
def start_streams(match: Match, deal_key: int) -> None:
    """Seed the streams for a new deal, and clear what the last game left."""
    reseed(match, deal_key)
    match.decision, match.losers = UNDEALT, 0
    match.winner = match.at_fault = match.rollout_seat = NOBODY
    match.games_begun += 1
    for seat in range(fixed(match).players):
        player = match.seats[index(seat)]
        player.score = player.place = player.bot = 0
        for slot in range(MEMORY_SIZE):
            player.memory[slot] = 0.0
    if rarely(fixed(match).memory_row):
        fill_with_zeros(floats_at(match.memory_at, match.players * match.memory_row))
    if rarely(fixed(match).custom.files):
        for file in range(fixed(match).custom.files):
            fill_with_zeros(match.custom.of[index(file)].memory)
    if rarely(fixed(match).is_counted):
        fill_with_zeros(match.counter_memory)
        for seat in range(fixed(match).players):
            fill_with_zeros(match.counts[index(seat)].of)


@compiled
def fill_with_zeros(numbers: Any) -> None:
    """Set every element of an array to 0."""
    for place in range(len(numbers)):
        numbers[index(place)] = 0


@compiled
def winners_and_losers(match: Match, length: int) -> tuple[int, int]:
    """Return the bit sets of the winners and of the losers of a game that has ended with this length."""
    if length == UNFINISHED:
        return only(match.winner) * (match.losers != 0), match.losers
    least = most = match.seats[0].score
    for seat in range(fixed(match).players):
        least, most = min(least, match.seats[index(seat)].score), max(most, match.seats[index(seat)].score)
    best, worst = (most, least) if fixed(match).highest_wins else (least, most)
    winners = losers = 0
    for seat in range(fixed(match).players):
        winners |= bit(seat) * (match.seats[index(seat)].score == best)
        losers |= bit(seat) * (match.seats[index(seat)].score == worst)
    return winners if match.winner == NOBODY else bit(match.winner), losers


@compiled
def share_of(seats: int, seat: int) -> float:
    """Return a seat's share of a win or a loss that goes to this bit set of seats."""
    return 1 / how_many(seats) if has(seats, seat) else 0.0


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
