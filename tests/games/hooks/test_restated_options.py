"""An option that is restated as a hook gives the same games and counts the same events."""

from dataclasses import replace
from pathlib import Path

import pytest

from simulator.execution import simulation, specialising
from simulator.execution.checking.differential import DifferentialCheck
from simulator.execution.driver import ROTATING
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.games import find_game
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from tests.helpers import write

pytestmark = pytest.mark.slow

# One file for each game, so that it is compiled once. The parameter `case` chooses the option.
SHIESTA = """
    from enum import IntEnum

    Case = IntEnum("Case", "NONE EQUAL LOW_ON_ANY LOW_STRICT BURN_ON_LOW BURN_UP_TO SPECIAL_LEAD SKIP SKIP_EACH "
                   "REVERSE AGAIN FOUR_BURNS BURN_AGAIN VICTIM_LEADS LOWEST FACE_UP")

    def may_lay(table, seat, rank, usual, case=Case.NONE):
        rules, top = table.rules, table.top
        if case == Case.EQUAL:
            return usual or rank == top
        if case == Case.LOW_ON_ANY:
            return usual or rank == rules.low
        if case == Case.LOW_STRICT:
            return usual and not rank == top == rules.low
        if case == Case.BURN_ON_LOW:
            return usual or rank == rules.burn
        if case == Case.BURN_UP_TO:
            return usual and not (rank == rules.burn and top > 11)
        if case == Case.SPECIAL_LEAD and top == 0 and table.pile_size == 0 and rank not in rules.normal:
            return not (table.hand or table.face_up_ranks(seat)) & rules.normal
        return usual

    def after_lay(table, seat, rank, count, case):
        if case == Case.SKIP and rank == 8:
            table.skip()
        elif case == Case.SKIP_EACH and rank == 8:
            for _ in range(count):
                table.skip()
        elif case == Case.REVERSE and rank == 9:
            table.reverse()
        elif (case == Case.AGAIN and rank == 5) or (case == Case.BURN_AGAIN and rank == 10 and table.cards_left(seat)):
            table.next_seat = seat
        elif case == Case.FOUR_BURNS and table.run(rank) >= 4:
            table.burn()

    def after_pick_up(table, seat, size, case):
        if case == Case.VICTIM_LEADS and table.gone(3) > table.memory[0]:
            table.next_seat = seat
        table.memory[0] = table.gone(3)

    def least(ranks):
        return min(ranks, default=99)

    def starter(table, usual, case):
        seats, normal = range(table.players), table.rules.normal
        if case == Case.LOWEST:
            return min(seats, key=lambda seat: least([each for each in normal if table.in_hand(seat, each)]))
        if case == Case.FACE_UP:
            return min(seats, key=lambda seat: least([rank for rank in table.face_up_ranks(seat) & normal]))
        return usual
"""
ABROASTA = """
    def may_build(table, rank, top, usual):
        return table.piles > 0 and rank == top % 13 + 1

    def round_score(table, seat, usual, penalty=8):
        return table.taken(seat) + penalty * table.club_fours
"""
# By case: the option, and what both tables have besides.
OPTIONS = {
    "none": ({}, {}),
    "equal": ({"equal": True}, {"stock_try": True}),
    "low_on_any": ({"low_on_any": True}, {}),
    "low_strict": ({"low_strict": True}, {"glass": 8}),
    "burn_on_low": ({"burn_on_low": True}, {}),
    "burn_up_to": ({"burn_up_to": "J"}, {}),
    "special_lead": ({"special_lead": False}, {}),
    "skip": ({"skip": 8}, {}),
    "skip_each": ({"skip": 8, "skip_each": True}, {}),
    "reverse": ({"reverse": 9}, {}),
    "again": ({"again": 5}, {}),
    "four_burns": ({"four_burns": True}, {"equal": True, "low_reverses": False, "burn_again": True}),
    "burn_again": ({"burn_again": True}, {}),
    "victim_leads": ({"attack_skips": False}, {}),
    "lowest": ({"starter": "lowest"}, {}),
    "face_up": ({"starter": "face_up"}, {}),
}


def lineup_of(name, players, rules, compiled=True):
    game = find_game(name)
    config = read_config(game, players, None, rules, None)
    config = DifferentialCheck(game, [], strict=True).config(config) if compiled else config
    specs = [*game.default_lineup, "random", "highest", "random"][:players]
    return Lineup(game, config, tuple(read_spec(game, spec, Path()) for spec in specs), ROTATING, 1, counts_events=True)


def rows_of(lineup, deals):
    rows = Simulation(lineup).play(1, deals, with_details=True)
    return [each.tolist() for each in (rows.scores, rows.outcomes, rows.details)]


@pytest.mark.parametrize(("players", "play_out"), [(2, False), (4, True), (5, False)])
@pytest.mark.parametrize("case", OPTIONS)
def test_shiestas_options(case, players, play_out):
    option, both = OPTIONS[case]
    both = both | {"play_out": play_out, "max_turns": 400}
    hooked = both | {"custom": write("restated.py", SHIESTA), "restated.case": case}
    expected = rows_of(lineup_of("shiesta", players, both | option), 400)
    assert rows_of(lineup_of("shiesta", players, hooked), 400) == expected
    assert rows_of(lineup_of("shiesta", players, hooked, compiled=False), 2) == [part[:2] for part in expected]
    is_idle = case == "none" or (case, players) == ("reverse", 2)
    assert (rows_of(lineup_of("shiesta", players, both), 400) == expected) == is_idle


@pytest.mark.parametrize(("players", "penalty"), [(2, 0), (3, 8), (5, 20)])
def test_abroastas_options(players, penalty):
    hooked = {"custom": write("restated.py", ABROASTA), "restated.penalty": penalty, "target": 40}
    expected = rows_of(lineup_of("abroasta", players, {"penalty": penalty, "target": 40}), 100)[:2]
    assert rows_of(lineup_of("abroasta", players, hooked), 100)[:2] == expected
    assert rows_of(lineup_of("abroasta", players, hooked, compiled=False), 1)[:2] == [part[:1] for part in expected]


def test_specialised_code_plays_the_same_games_and_calls_no_hook(monkeypatch):
    lineup = lineup_of("shiesta", 3, {"custom": write("restated.py", SHIESTA), "restated.case": "special_lead"})
    special, modules = replace(lineup, specialise_from=1), []
    assert rows_of(special, 200) == rows_of(lineup, 200)
    monkeypatch.setattr(simulation, "specialised", lambda wanted: modules.append(specialising.link(wanted)[0].module))
    Simulation(special)
    assert "call i32 %" not in str(modules[0])


@pytest.mark.parametrize(("case", "is_tabulated"), [("equal", True), ("special_lead", False)])
def test_an_answer_that_depends_only_on_the_top_is_worked_out_once(case, is_tabulated):
    lineup = lineup_of("shiesta", 3, {"custom": write("restated.py", SHIESTA), "restated.case": case})
    assert Simulation(lineup).state.match.hook_code.knows_all_answers == is_tabulated
