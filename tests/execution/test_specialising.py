"""Code that is made for one table plays the games of the general code."""

import re
import secrets
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator.execution import simulation, specialising, specialising_policy
from simulator.execution.driver import BALANCED, ROTATING
from simulator.execution.jobs import Job, JobProgress, Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.games import find_game, shiesta
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from simulator.jit.records import offset_of
from tests.games.setups import lineups
from tests.helpers import examples, figures, write

pytestmark = pytest.mark.slow


def rows_of(lineup, deals=30):
    rows = Simulation(lineup).play(3, deals, with_details=True)
    finished = rows.outcomes[:, 0] > 0
    return [each.tolist() for each in (rows.seated, rows.scores[finished], rows.outcomes, rows.details)]


def lineup_of(*specs):
    game = shiesta.GAME
    entrants = tuple(read_spec(game, spec, Path()) for spec in specs)
    return Lineup(game, read_config(game, len(specs), None, None, None), entrants, ROTATING, 1)


@pytest.mark.parametrize("name", ["shiesta", "abroasta"])
@examples(6)
@given(data=st.data())
def test_both_play_the_same_games(name, data):
    lineup = replace(
        data.draw(lineups(name)),
        seating=data.draw(st.sampled_from([ROTATING, BALANCED])),
        counts_events=data.draw(st.booleans()),
    )
    assert rows_of(replace(lineup, specialise_from=1)) == rows_of(lineup)


def test_nothing_is_left_to_call_but_plain_python(monkeypatch):
    modules = []
    monkeypatch.setattr(simulation, "specialised", lambda wanted: modules.append(specialising.link(wanted)[0].module))
    lineup = replace(lineup_of("saver", "highest", "random"), specialise_from=1, counts_events=True)
    for in_python in ((), (2,)):
        Simulation(replace(lineup, in_python=frozenset(in_python)))
    assert [str(module).count("call i32 %") for module in modules] == [0, 1]


def test_a_hot_field_is_read_from_the_state_only_to_refresh_its_copy(monkeypatch):
    def reads_of_allowed():
        modules = []
        monkeypatch.setattr(simulation, "specialised", lambda each: modules.append(specialising.link(each)[0].module))
        Simulation(replace(lineup_of("saver", "highest"), specialise_from=1))
        text, offset = str(modules[0]), offset_of(shiesta.GAME.state, "centre.allowed")
        addresses = re.findall(rf"(%\S+) = getelementptr .* ptr %arg.match, i64 {offset}$", text, re.M)
        loads = re.findall(r"(%\S+) = load i64, ptr (%\S+),", text)
        return sum(address in addresses and not name.startswith(("%fresh", "%copy")) for name, address in loads)

    assert reads_of_allowed() == 0
    monkeypatch.setattr(shiesta.GAME.steps, "hot_fields", ())
    assert reads_of_allowed() > 0


def test_a_strategy_that_stays_behind_its_address_plays_the_same():
    lineup = replace(lineup_of("saver", "highest", "random"), in_python=frozenset([0]))
    assert rows_of(replace(lineup, specialise_from=1)) == rows_of(lineup)


READER = """
from simulator.games.shiesta import Lay, highest, lowest, strategy

@strategy
def reader(view):
    other = view.after(view.seat)
    return Lay(highest(view.legal) if {} else lowest(view.legal), 1)
"""
READINGS = [
    "view.run(view.top) > 1",
    "view.seen(other, lowest(view.legal))",
    "view.seen_ranks(other) & view.legal",
    "view.seen_size(other) % 2",
    "view.unseen(lowest(view.legal)) % 2",
    "view.lacks(other) & view.legal",
]


@pytest.mark.parametrize("spec", ["reader.py:" + each for each in READINGS] + ["master", "search:rollouts=1"])
def test_the_history_is_kept_for_a_strategy_that_reads_it(spec):
    if spec.startswith("reader.py"):
        spec, reading = spec.split(":")
        Path(spec).write_text(READER.format(reading))
    lineup = lineup_of(spec, "saver")
    assert rows_of(replace(lineup, specialise_from=1), 10) == rows_of(lineup, 10)


@pytest.mark.parametrize("rule", ["four_burns=true", "voluntary_pickup=true", "special_lead=false"])
def test_the_run_is_kept_for_a_rule_that_needs_it(rule):
    lineup = replace(lineup_of("random", "highest"), counts_events=True)
    lineup = replace(lineup, config=read_config(shiesta.GAME, 2, None, [rule], None))
    assert rows_of(replace(lineup, specialise_from=1)) == rows_of(lineup)


def test_no_history_is_kept_for_the_baselines():
    simulation = Simulation(replace(lineup_of("saver", "lowest", "highest", "random"), specialise_from=1))
    simulation.play(1, 1)
    kept = Simulation(replace(simulation.lineup, specialise_from=None))
    kept.play(1, 1)
    assert [each.state.centre.run > 0 for each in (simulation, kept)] == [False, True]


@shiesta.strategy
def exploiting(view):
    return shiesta.lay_usual(view, shiesta.dearest(view, view.legal & view.lacks(view.after(view.seat)) or view.legal))


@pytest.mark.parametrize("first", ["saver", "search", exploiting])
def test_general_code_that_skips_what_nobody_reads_plays_the_same_games(first):
    lineup = lineup_of(first, "lowest", "random")
    skipping = Simulation(lineup)
    skipping.play(1, 2)
    skipping.skip_unread()
    assert skipping.state.match.skips_inference == (first is not exploiting)
    assert skipping.play(3, 30).scores.tolist() == Simulation(lineup).play(3, 30).scores.tolist()


@shiesta.strategy
def slipping(view, raises=False):
    if view.turn == 90 and raises:
        raise ValueError("late")
    return shiesta.Lay(1, 1) if view.turn == 90 else shiesta.lay_cheapest(view)


@pytest.mark.parametrize("raises", [False, True])
def test_faults_are_reported_alike(raises):
    lineup, faults = lineup_of("saver", slipping, "lowest"), []
    saver, mine, lowest = lineup.entrants
    for start in (None, 1):
        with pytest.raises(Fault) as fault:
            entrants = saver, mine.with_values({"raises": raises}), lowest
            Simulation(replace(lineup, entrants=entrants, specialise_from=start)).play(1, 500)
        faults.append(fault.value.args)
    assert faults[0] == faults[1]
    assert faults[0][1][faults[0][2]] == 1


@pytest.fixture
def linked(monkeypatch):
    """What is linked from now on, as if no specialised code had been made before. Long jobs have 4,000 games."""
    made, real = [], specialising.link
    salt, image_of = secrets.randbits(63), specialising.new_state

    def new_state(game, config):
        state = image_of(game, config)
        state.match.counts[0].of[0] = salt  # which no code reads through `fixed`
        return state

    monkeypatch.setattr(specialising, "new_state", new_state)
    monkeypatch.setattr(specialising, "link", lambda wanted: made.append(wanted) or real(wanted))
    monkeypatch.setattr(type(shiesta.GAME), "default_games", 4000)
    return made


@pytest.fixture
def used(monkeypatch):
    """The specialisation of each simulation that has specialised code."""
    wanted, real = [], simulation.specialised
    monkeypatch.setattr(simulation, "specialised", lambda each: wanted.append(each) or real(each))
    return wanted


OPTIONS = {"seed": 1, "workers": 1, "quiet": True}


def test_only_a_long_job_is_linked_and_then_short_ones_use_its_code(linked, used):
    options = OPTIONS | {"rules": {"equal": True}}  # which no preset has alone
    general = simulator.run("shiesta", games=3999, **options)
    simulator.sweep("shiesta", games=1500, vary={"hand_size": range(1, 6)}, **options)
    simulator.compare("shiesta", ["saver", "random"], until_decided=True, **options)
    assert not used
    simulator.run("shiesta", games=4000, **options)
    used.clear()
    simulator.run("shiesta", games=199, **options)
    assert not used
    assert figures(simulator.run("shiesta", games=3999, **options)) == figures(general)
    assert used
    assert len(linked) == 1


@pytest.mark.parametrize(("name", "preset"), [("shiesta", None), ("shiesta", "palace"), ("abroasta", None)])
def test_short_jobs_at_a_preset_share_one_routine_whatever_the_size_and_line_up(linked, monkeypatch, name, preset):
    monkeypatch.setattr(type(find_game(name)), "default_games", 4000)
    tables = [(["lowest"], 2, 1), (["highest", "random"], 5, None), (["random", "lowest"], 11, 9), (["lowest"], 3, 16)]

    def play_all():
        options = OPTIONS | {"games": 200, "preset": preset}
        return [figures(simulator.run(name, s, players=n, decks=decks, **options)) for s, n, decks in tables]

    shared = play_all()
    assert len(linked) == 1
    monkeypatch.setattr(specialising_policy, "SPECIALISE_AT", 10**9)
    assert play_all() == shared


def test_a_game_that_fails_at_sizes_that_nobody_asked_for_still_gets_its_presets_code(linked):
    class Narrow(type(shiesta.GAME)):
        def lay_out(self, state, conditions):
            if conditions.decks > 2:
                raise IndexError
            super().lay_out(state, conditions)

    job = Job(replace(lineup_of("saver", "lowest"), game=Narrow()), 500)
    (marked,) = specialising_policy.SpecialisingPolicy().marked([job], [JobProgress()], 1)
    assert marked.lineup.varies_with_size
    assert rows_of(marked.lineup) == rows_of(job.lineup)


def test_a_job_that_may_stop_early_moves_on_from_its_presets_code_to_its_own(linked, monkeypatch):
    options = OPTIONS | {"precision": 0.008}
    result = simulator.run("shiesta", **options)
    assert [bool(each.varies) for each in linked] == [True, False]
    monkeypatch.setattr(specialising_policy, "SPECIALISE_AT", 10**9)
    assert figures(simulator.run("shiesta", **options)) == figures(result)


def test_rows_are_overwritten_only_on_request():
    playing = Simulation(lineup_of("saver", "random"))
    expected = [playing.play(deal, 9, with_details=True) for deal in (1, 10)]
    playing.reuses_rows = True
    playing.play(1, 20)
    first = playing.play(1, 9, with_details=True)
    assert first.details.tolist() == expected[0].details.tolist()
    playing.play(10, 9, with_details=True)
    assert first.outcomes.tolist() == expected[1].outcomes.tolist() != expected[0].outcomes.tolist()


@pytest.mark.parametrize("rule_file", [False, True])
def test_the_cells_of_a_sweep_share_one_routine_and_keep_their_figures(linked, used, monkeypatch, rule_file):
    write("tops.py", "def may_lay(table, seat, rank, usual):\n    return usual or rank == table.rules.hand_size + 2")
    options = OPTIONS | {"games": 1200, "rules": {"custom": "tops.py"} if rule_file else None}
    vary = {"players": [2, 6], "hand_size": [2, 4], "burn": [9, 10]}
    shared = simulator.sweep("shiesta", ["saver", "highest"], vary=vary, **options)
    assert (len(linked), len({each.image for each in used})) == (1, 8)
    monkeypatch.setattr(specialising_policy, "SPECIALISE_AT", 10**9)
    assert figures(simulator.sweep("shiesta", ["saver", "highest"], vary=vary, **options)) == figures(shared)


@pytest.mark.parametrize("name", ["shiesta", "abroasta"])
@examples(4)
@given(data=st.data())
def test_shared_code_plays_the_games_of_each_table(name, data):
    first = replace(data.draw(lineups(name)), seating=BALANCED, counts_events=data.draw(st.booleans()))
    other = data.draw(lineups(name))
    both = [replace(other, entrants=other.entrants[:2]), replace(first, entrants=other.entrants[:2])]
    varies = specialising.bytes_that_vary(first.game, [each.config for each in both])
    for lineup in both:
        lineup = replace(lineup, seating=BALANCED, counts_events=first.counts_events)
        assert rows_of(replace(lineup, specialise_from=1, varies=varies)) == rows_of(lineup)
