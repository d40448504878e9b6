"""Code that is made for one table plays the games of the general code."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator.execution import simulation, specialising
from simulator.execution.driver import BALANCED, ROTATING
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.games import shiesta
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from tests.games.setups import lineups
from tests.helpers import examples, figures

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


def test_a_strategy_that_stays_behind_its_address_plays_the_same():
    lineup = replace(lineup_of("saver", "highest", "random"), in_python=frozenset([0]))
    assert rows_of(replace(lineup, specialise_from=1)) == rows_of(lineup)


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


def test_only_long_jobs_are_specialised(monkeypatch):
    made, real = [], simulation.specialised
    monkeypatch.setattr(simulation, "specialised", lambda *arguments: made.append(1) or real(*arguments))
    options = {"seed": 1, "workers": 1, "quiet": True}
    general = simulator.run("shiesta", games=5000, **options)
    monkeypatch.setattr(type(shiesta.GAME), "default_games", 5000)
    simulator.run("shiesta", games=4999, **options)
    simulator.sweep("shiesta", games=5000, vary={"hand_size": range(1, 6)}, **options)
    simulator.compare("shiesta", ["saver", "random"], until_decided=True, **options)
    assert not made
    assert figures(simulator.run("shiesta", games=5000, **options)) == figures(general)
    assert made
