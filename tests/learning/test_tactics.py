"""The analysis behind `champion`'s own features."""

import pytest

import simulator
from simulator.games.shiesta.strategies.lookahead import CERTAIN, init_line, new_line
from simulator.games.shiesta.strategies.tactics import Prospects, assess, chance_stuck
from simulator.kernel.bits import each


@pytest.mark.parametrize("preset", [None, "jokers"])
def test_the_stoppers_are_the_tops_on_which_a_seat_is_probably_stuck(preset):
    state, unknown_cards = simulator.new_game("shiesta", players=3, preset=preset, seed=1, deal=1), set()
    while not state.is_over:
        view, line, prospects = state.view, new_line(), Prospects()
        init_line(line, view)
        for holding in line.before.places[: line.seats]:
            assess(prospects, holding, line, view)
            tops = list(each(view.rules.ranked))
            stoppers = [top for top in tops if 2 * chance_stuck(prospects, line, view, top) >= CERTAIN]
            row_stoppers = [top for top in tops if holding.row and not holding.row & view.legal_on(top)]
            assert (list(each(prospects.stoppers)), list(each(prospects.row_stoppers))) == (stoppers, row_stoppers)
            unknown_cards.add(prospects.unknown)
        state.apply(state.ask("tactician"))
    assert unknown_cards >= {0, 1, 2, 3}
