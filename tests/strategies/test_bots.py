"""Strategies that remember: classes, observers, large memories, kept views, and plain Python in other processes."""

import collections
import inspect
import itertools
import pickle
import types
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator import BadInput, StrategyFailed
from simulator.execution.driver import AS_GIVEN
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.games import Strategy, abroasta, shiesta
from simulator.games.shiesta import GAME, EventKind, Lay, between, built_in, lay_cheapest, lay_usual, strategy
from simulator.games.specs import read_spec
from simulator.games.table_config import make_config, read_preset
from simulator.kernel.match import NOBODY
from simulator.kernel.states import snapshot
from simulator.strategies.capture import own_functions_of
from simulator.strategies.inspection import has_side_effects
from tests.helpers import examples, write_strategy


def lineup(specs, in_python=(), game=GAME, rules=None, seed=1):
    entrants = tuple(read_spec(game, spec, Path()) for spec in specs)
    table = make_config(game, len(specs), None, rules or {})
    return Lineup(game, table, entrants, AS_GIVEN, seed, in_python=frozenset(in_python))


def outcomes(*arguments, **options):
    return Simulation(lineup(*arguments, **options)).play(1, 20).outcomes.tolist()


class Counter:
    """Lays its highest rank at every so many of its turns."""

    turns = []

    def __init__(self, every=between(1, 9, default=3)):
        self.every = every

    def __call__(self, view):
        self.turns.append(view.turn)
        return lay_usual(view, max(view.legal)) if len(self.turns) % self.every == 0 else lay_cheapest(view)

    def swap(self, view):
        return max(view.legal, key=view.cost)


@strategy(swap=built_in.saver)
def counter(view, every=3):
    view.memory[0] += 1
    return lay_usual(view, max(view.legal)) if view.memory[0] % every == 0 else lay_cheapest(view)


@pytest.mark.parametrize("player", [Counter, Counter(3), Counter(3).__call__])
def test_an_object_keeps_nothing_from_one_game_or_seat_to_the_next(player):
    bot = strategy(player)
    assert outcomes([bot, bot, "saver"], {0, 1}) == outcomes([counter, counter, "saver"]) != outcomes(["saver"] * 3)
    assert Counter.turns == []


@pytest.mark.parametrize("name", ["veteran", pytest.param("master", marks=pytest.mark.slow)])
def test_a_borrowed_swap_brings_the_parameters_that_it_takes(name):
    lender = getattr(built_in, name)
    borrower = strategy(lambda view: lender(view), swap=lender)
    assert borrower.parameters.items() <= lender.parameters.items()
    assert outcomes([borrower, "saver", "saver", "saver"]) == outcomes([name, "saver", "saver", "saver"])


def test_a_class_has_parameters_a_name_and_a_digest_that_follows_its_data():
    swept = simulator.sweep("shiesta", [strategy(Counter), "saver"], vary={"1.every": [2]}, games=20, seed=1)
    same = simulator.sweep("shiesta", [counter, "saver"], vary={"1.every": [2]}, games=20, seed=1)
    assert swept.cells.spec[0] == "Counter:every=2"
    assert swept.cells.mean_length[0] == same.cells.mean_length[0]
    digests = [read_spec(GAME, strategy(Counter(every)), Path()).source_digest for every in (2, 2, 3)]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: strategy(type("Mute", (), {})), "needs a method __call__"),
        (lambda: strategy(swop=lay_cheapest), "Did you mean swap"),
        (lambda: strategy(lay_cheapest, observe=lay_cheapest), "a view, an event"),
        (lambda: strategy(lay_cheapest, memory=65_537), "65,?536"),
        (lambda: strategy(3), "function, class or method"),
        (lambda: Strategy("shiesta", {"lai": lay_cheapest}), "Did you mean lay"),
        (lambda: Strategy("shiesta", {"swap": lay_cheapest}), "no function for the decision lay"),
    ],
)
def test_a_malformed_strategy_is_refused(make, expected):
    with pytest.raises(BadInput, match=expected):
        lineup([make(), "saver"])


def note_lays(view, event):
    if event.kind == EventKind.LAID:
        view.memory[900 + 16 * event.seat + event.what] += event.amount


@strategy(observe=note_lays, memory=1_000)
def modeller(view):
    rival = 900 + 16 * view.after(view.seat)
    return lay_usual(view, max(view.legal, key=lambda rank: (view.memory[rival + rank], -view.cost(rank))))


@pytest.mark.slow
def test_an_observer_with_a_large_memory_plays_the_same_compiled_and_plain():
    assert outcomes([modeller] * 2) == outcomes([modeller] * 2, {0, 1}) != outcomes(["lowest"] * 2)


class Mimic:
    def __init__(self):
        self.laid = collections.Counter()

    def observe(self, view, event):
        self.laid[event.what] += event.kind == EventKind.LAID and event.seat != view.seat

    def __call__(self, view):
        self.laid[view.top] -= 1
        return lay_usual(view, max(view.legal, key=lambda rank: self.laid[rank] % 3))


@pytest.mark.parametrize("player", [Counter, Mimic, modeller])
def test_asking_gives_the_game_of_a_replay_whatever_copies_do(player):
    bot = strategy(player) if isinstance(player, type) else player
    state = simulator.new_game("shiesta", players=2, seed=3, deal=2, rules={"max_turns": 60})
    events = state.events[:]
    while not state.is_over:
        twin = state.copy()
        twin.apply(twin.ask(bot))
        state = pickle.loads(pickle.dumps(state)) if len(events) % 9 == 0 else state
        events += state.apply(state.ask(bot))
    replayed = simulator.replay("shiesta", [bot, bot], seed=3, deal=2, rules={"max_turns": 60}).document["moves"]
    assert [each["text"] for each in events] == [each["text"] for each in replayed]


def test_a_position_by_hand_has_the_memory_that_a_strategy_asks_for():
    assert modeller(shiesta.position("4 9 K", pile="8")) == Lay(9, 1)


def test_an_observer_that_raises_is_blamed_with_its_line():
    def stumble(view, event):
        view.memory[8 * (event.kind == EventKind.BURNED)] = 1

    table = lineup(["saver", strategy(lay_cheapest, observe=stumble)], {1})
    with pytest.raises(Fault) as fault:
        Simulation(table).play(1, 20)
    with pytest.raises(StrategyFailed, match=r"seat 2 .*IndexError.*\n.*EventKind.BURNED"):
        raise explain_fault(table, fault.value)


def test_the_fault_of_an_engine_is_not_blamed_on_a_strategy():
    assert "in no strategy" in str(explain_fault(lineup(["saver"] * 2), Fault(1, [0, 1], NOBODY)))


def readings(view):
    """Every value that a view shows, but `copies`, which is of one's own cards and lags while a zone changes."""
    found, ranges = {}, {"seat": range(view.players), "suit": range(4), "pile": range(getattr(view, "piles", 0))}
    for name in dir(view):
        if not name.startswith(("_", "random")) and name not in ("rules", "memory", "copies"):
            member = found[name] = getattr(view, name)
            if callable(member):
                axes = [ranges.get(parameter, range(14)) for parameter in inspect.signature(member).parameters]
                found[name] = list(itertools.starmap(member, itertools.product(*axes)))
    return found


def heard_by_first_seat(package, seed, players, rules):
    heard = []
    spy = package.strategy(package.GAME.strategy("random"), observe=lambda view, event: heard.append((view, event)))
    Simulation(lineup([spy, *["random"] * (players - 1)], {0}, package.GAME, rules, seed)).play(1, 1)
    return heard


def assert_shows_nothing_hidden(game, view):
    state = snapshot(view._state)
    state.match.seat = view.seat
    game.steps.determinize(state, view.seat)
    assert readings(game.steps.onlook(state, view.seat)) == readings(view)


@examples(12)
@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from(sorted(GAME.presets)))
def test_an_observer_of_shiesta_sees_no_hidden_card(seed, players, preset):
    heard = heard_by_first_seat(shiesta, seed, players, read_preset(GAME, preset) | {"max_turns": 150})
    for view, event in heard:
        if event.seat != 0 and event.what:
            lies_open = view.in_pile(event.what) + view.gone(event.what) + view.seen(event.seat, event.what)
            assert lies_open and event.kind != EventKind.DREW, event
    assert {event.seat for _, event in heard if event.kind == EventKind.LAID} == set(range(players))
    for view, _ in heard[:: 1 + len(heard) // 10]:
        assert_shows_nothing_hidden(GAME, view)


@examples(8)
@given(st.integers(0, 10**6), st.integers(2, 5))
def test_an_observer_of_abroasta_sees_no_hidden_card(seed, players):
    kinds, heard = abroasta.EventKind, heard_by_first_seat(abroasta, seed, players, {"target": 20})
    others = [event for _, event in heard if event.seat != 0]
    assert {event.kind for event in others if event.what} <= {kinds.LAID, kinds.TOO_LATE, kinds.TOOK, kinds.SCORED}
    assert not {event.kind for event in others} & {kinds.REACHED, kinds.WAITED, kinds.WAS_FORCED, kinds.AIMED}
    laid = [view for view, event in heard if event.kind == kinds.LAID]
    for view in laid[:: 1 + len(laid) // 10]:
        assert_shows_nothing_hidden(abroasta.GAME, view)


def test_a_view_that_is_kept_stays_as_it_was():
    kept = []

    def keeps(view):
        view.memory[99] += 1
        kept.append((view, view.turn, view.hand, view.memory[99]))
        return lay_cheapest(view)

    outcomes([strategy(keeps, memory=100), "saver"], {0})
    assert len({turn for _, turn, *_ in kept}) > 10
    assert all((view.turn, view.hand, view.memory[99]) == tuple(then) for view, *then in kept)


@pytest.mark.parametrize(
    "holding",
    [
        lambda numbers: pd.DataFrame({"worth": numbers}),
        lambda numbers: {"table": pd.Series(numbers)},
        lambda numbers: types.SimpleNamespace(weights=numbers),
        lambda numbers: numbers.astype(object),
    ],
)
def test_an_edit_in_the_middle_of_any_object_changes_the_digest(holding):
    def digest(middle):
        numbers = np.zeros(5_000)
        numbers[2_500] = middle
        table = holding(numbers)
        return read_spec(GAME, strategy(lambda view: lay_cheapest(view) if table else None), Path()).source_digest

    assert digest(1) == digest(1) != digest(2)


def test_digests_of_the_first_release_can_still_be_worked_out():
    before = "import pandas\nTABLE = pandas.Series([1, 2])\nKEPT = (Rank.TEN, ALL_RANKS, PICK_UP, [Rank.TWO])"
    entrant = read_spec(GAME, write_strategy("mine.py", "return (TABLE, KEPT)", before), Path())
    assert entrant.as_released().source_digest == "94a1d10911023faf52e8880b6cd08b8f" != entrant.source_digest


@pytest.mark.parametrize(
    ("body", "stays"),
    [("print(1)", True), ("SEEN.append(1)", True), ("SEEN[0] += 1", True), ("own = [SEEN[0]]\nown.append(1)", False)],
)
def test_a_strategy_that_records_things_stays_in_this_process(body, stays):
    spec = write_strategy("mine.py", f"{body}\nreturn lay_cheapest(view)", "SEEN = [0]")
    assert has_side_effects(own_functions_of(read_spec(GAME, spec, Path()).strategy)) == stays
