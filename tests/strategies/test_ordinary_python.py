"""Python's meaning is the truth: common forms compile to it, and what would not runs as plain Python."""

import collections
import functools
import math
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from simulator import BadInput, StrategyFailed
from simulator.execution.checking import sampling
from simulator.execution.checking.differential import plain_python_entrants
from simulator.execution.checking.fallback import lineup_to_watch, play_with_fallback
from simulator.execution.driver import AS_GIVEN
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.games.shiesta import (
    ALL_RANKS,
    GAME,
    Lay,
    Rank,
    above,
    built_in,
    cheapest,
    lay_cheapest,
    lay_usual,
    position,
    strategy,
)
from simulator.games.specs import read_spec
from simulator.games.table_config import make_config
from tests.helpers import write_strategy

TABLE = make_config(GAME, 3, None, {})


def entrant(spec):
    return read_spec(GAME, spec, Path())


def notice(spec, **options):
    notices = []
    plain = plain_python_entrants(GAME, TABLE, [entrant(spec)], notify=notices.append, **options)
    assert len(plain) == len(notices)
    return "".join(notices)


def lineup(who, in_python=False):
    seated = (who, entrant("saver"), entrant("lowest"))
    return Lineup(GAME, TABLE, seated, AS_GIVEN, 1, in_python=frozenset([0] * in_python))


def outcomes(who, in_python=False, play=lambda simulation, *deals: [simulation.play(*deals)]):
    return [game for rows in play(Simulation(lineup(who, in_python)), 1, 60) for game in rows.outcomes.tolist()]


ORDER = [4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 2, 10, 3]
VALUE = {rank: rank * 7 % 13 + 0.5 for rank in range(2, 15)}
BY_PAIR = {(Rank.TWO, 1): 3.0, (5, 2): -4}
SPECIAL = {2, 3, Rank.TEN}
SETTINGS = {"burn_at": 6, "share": 0.5}
GROUPS = [[2, 3], [4, 5, 6], [10]]
LAYER, LAST = np.sin(np.arange(24.0)).reshape(8, 3), np.cos(np.arange(8, dtype=np.float32))
LARGE = np.sin(np.arange(320_000.0)).reshape(-1, 16)


@dataclass(frozen=True)
class Taste:
    copies: int = 2

    def dislike(self, view, rank):
        return view.cost(rank) - self.copies * view.copies(rank)


@dataclass
class Scored:
    rank: int
    score: float = 0.0


class Move(NamedTuple):
    rank: int
    count: int


TASTE = Taste()


def sets_and_generators(view):
    threat = any(view.cards_left(seat) <= 2 for seat in range(view.players) if seat != view.seat)
    if threat and len(view.legal) > 1 and all(rank in ALL_RANKS for rank in view.legal):
        return max(view.legal), 1
    if Rank.TEN in view.legal and sum(view.in_pile(rank) for rank in above(view.pile, 9)) > math.comb(3, 2):
        return Lay(Rank.TEN, 1)
    return lay_usual(view, next(rank for rank in ORDER if rank in view.legal))


def keys_and_constants(view):
    def worth(rank):
        return VALUE[rank] * SETTINGS["share"] + BY_PAIR.get((rank, view.copies(rank)), 0), TASTE.dislike(view, rank)

    rank = min((rank for rank in view.legal if rank not in SPECIAL), key=worth, default=None)
    if rank is None or view.pile_size > SETTINGS["burn_at"]:
        rank = min(view.legal, key=ORDER.index)
    return Move(rank, view.copies(rank))


def sorting_keeps_equals_in_order(view):
    ranks = sorted(view.legal, key=view.copies, reverse=True)
    scored = [Scored(rank, place % 2) for place, rank in enumerate(ranks) if rank not in GROUPS[view.turn % 3]]
    return Lay(max(scored, key=lambda each: each.score).rank if scored else ranks[-1], 1)


def best_is_none(view):
    best = None
    for rank in view.legal:
        if not best or (view.unseen(rank), view.copies(best[1])) > (best[0], 1):
            best = view.unseen(rank), rank
    return built_in.saver(view) if view.turn % 2 else Lay(Rank(best[1]), 1)


def a_network(view):
    def value(rank):
        features = np.array([rank, view.copies(rank), view.pile_size], np.float64)
        return LAST @ np.maximum(np.dot(LAYER, features), 0) + 9 * LARGE[view.turn, rank]

    return lay_usual(view, max(view.legal, key=value))


def a_hash_may_wrap(view):
    mixed = (view.hand * 6364136223846793005 + view.turn) & 0xFFFF
    return Lay(list(view.legal)[mixed % len(view.legal)], 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [sets_and_generators, keys_and_constants, sorting_keeps_equals_in_order, best_is_none, a_network, a_hash_may_wrap],
)
def test_common_forms_compile_to_what_python_plays(function):
    bot = strategy(function)
    assert notice(bot, strict=True) == ""
    assert outcomes(entrant(bot)) == outcomes(entrant(bot), in_python=True) != outcomes(entrant("lowest"))


def test_a_large_array_is_not_part_of_the_code_and_that_can_be_stored():
    simulation = Simulation(lineup(entrant(strategy(a_network))))
    routine = simulation.agents.routines[simulation.state.match.entrants[0].agent.code[0]]
    assert "numba.dynamic.globals" not in str(routine.module)  # such code holds an address of this process
    assert len(str(routine.module)) < LARGE.nbytes / 4


def cuts_floats(view):
    scores = [0] * 15
    for rank in view.legal:
        scores[rank] = 1 + view.copies(rank) / (1 + view.cost(rank))
    return lay_usual(view, scores.index(max(scores)))


def asks_identity(view):
    rank = cheapest(view, view.legal)
    return Lay(rank, 1) if rank is Rank.KING else lay_usual(view, rank)


def negative_power(view):
    return lay_usual(view, max(view.legal, key=lambda rank: view.copies(rank) * 2 ** -view.cost(rank)))


def overflows(view):
    return lay_usual(view, max(view.legal, key=lambda rank: rank**view.turn % 11))


def leaves_ties_open(view):
    ranks = np.array(list(view.legal))
    return Lay(ranks[np.argsort(ranks // 4)[0]], 1)


BYTES = np.full(16, 100, np.int8)


def adds_bytes(view):
    return Lay(max(view.legal), 1) if BYTES[view.top] + BYTES[0] > 0 else Lay(min(view.legal), 1)


@functools.lru_cache
def remembered(rank):
    return -rank


def caches(view):
    return Lay(min(view.legal, key=remembered), 1)


COUNTS = collections.Counter()


def records(view):
    COUNTS[view.top] += 1
    return lay_cheapest(view)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (cuts_floats, ["scores[rank] = 1 +", "[0.0] * 15"]),
        (asks_identity, ["rank is Rank.KING", "Write =="]),
        (negative_power, ["2 ** -view.cost(rank)", "2.0 ** -n"]),
        (overflows, ["rank**view.turn", "64 bits"]),
        (leaves_ties_open, ['kind="stable"']),
        (adds_bytes, ["BYTES[view.top] + BYTES[0]", "would wrap around"]),
        (caches, ["cannot compile", "key=remembered", "Leave out the cache"]),
        (records, ["cannot compile", "COUNTS[view.top] += 1"]),
    ],
)
def test_what_would_differ_or_cannot_compile_runs_as_plain_python_and_says_why(function, expected):
    text = notice(strategy(function))
    assert all(words in text for words in ["plain Python", "times slower", *expected]), text
    with pytest.raises(BadInput, match="--strict"):
        notice(strategy(function), strict=True)
    assert not COUNTS


def test_a_released_run_keeps_the_compiled_meaning():
    @strategy
    def as_numba_reads_it(view):
        return lay_usual(view, min(view.legal, key=lambda rank: (view.cost(rank) != 0, rank)))

    body = "best, most = 0, -1.0\nfor r in each(view.legal):\n  if 2 ** -view.cost(r) > most:\n"
    old = entrant(
        write_strategy("old.py", body + "    best, most = r, 2 ** -view.cost(r)\nreturn lay_usual(view, best)")
    )
    assert plain_python_entrants(GAME, TABLE, [old.as_released()]) == []
    assert outcomes(old.as_released(), play=play_with_fallback) == outcomes(entrant(as_numba_reads_it), True)
    assert outcomes(old, True) == outcomes(entrant("lowest")) != outcomes(old.as_released())


def test_a_difference_that_the_sample_misses_still_gets_pythons_result():
    @strategy
    def rarely_large(view):
        scale = 10**18 if view.turn == 31 and view.pile_size > 2 else 1
        return lay_usual(view, max(view.legal, key=lambda rank: rank * scale))

    with pytest.raises(Fault) as fault:
        outcomes(entrant(rarely_large))
    assert fault.value.deal > 1
    assert outcomes(entrant(rarely_large), play=play_with_fallback) == outcomes(entrant(rarely_large), True)
    assert lineup_to_watch(lineup(entrant(rarely_large)), fault.value.deal).in_python == {0}
    assert not lineup_to_watch(lineup(entrant(rarely_large)), 1).in_python


def test_a_variable_that_was_never_set_fails_as_in_python():
    @strategy
    def forgets(view):
        if view.stock_size != 3:
            threshold = 8
        return lay_usual(view, max(view.legal) if view.pile_size > threshold else min(view.legal))

    deals = []
    for in_python in (False, True):
        with pytest.raises(Fault) as fault:
            outcomes(entrant(forgets), in_python)
        deals.append(fault.value.deal)
    assert deals[0] == deals[1]
    with pytest.raises(StrategyFailed, match=r"UnboundLocalError.*\n.*> threshold"):
        raise explain_fault(lineup(entrant(forgets)), fault.value)


@pytest.mark.parametrize("body", ["if view.turn > 10**6: len(view.hand)", "mine = view.hand\nif 0: len(mine)"])
def test_the_length_of_a_hand_is_refused_in_any_branch(body):
    with pytest.raises(BadInput, match=r"how_many\(view.hand\).*hand_size.*\n.*line"):
        notice(write_strategy("mine.py", f"{body}\nreturn lay_cheapest(view)"))


def test_sets_in_plain_python_are_still_integers():
    view = position("4 4 9 K", pile="8")
    assert (view.legal, list(view.legal), len(view.legal)) == (1 << 9 | 1 << 13, [9, 13], 2)
    assert sorted(view.hand) == list(view.hand & ALL_RANKS) == [4, 9, 13]
    assert list(view.hand & ~view.legal) == list(view.hand ^ view.legal) == [4]
    assert (Rank.NINE in view.legal, np.int64(13) in view.legal, -1 in view.legal) == (True, True, False)
    assert np.array([view.legal, view.hand]).tolist() == [view.legal, view.hand]
    with pytest.raises(TypeError, match="ranks or cards"):
        len(view.hand)


def test_the_check_is_made_once_and_bounded_by_work(monkeypatch):
    @strategy
    def ponders(view):
        worth = 0
        for step in range(10**7):
            worth += step % 3
        return lay_cheapest(view) if worth else Lay(0, 0)

    samples, unseen = [], uuid.uuid4().hex
    monkeypatch.setattr(sampling, "package_digest", lambda: unseen)  # so no earlier run serves
    sample = sampling.Sample
    monkeypatch.setattr(sampling, "Sample", lambda *given: samples.append(sample(*given)) or samples[-1])
    assert notice(ponders) == ""
    sampling.outcomes_in_memory.clear()
    assert notice(ponders) == ""
    assert [sample.decisions for sample in samples] == [0]
