"""Games that a strategy imagines."""

import copy
import pickle

import pytest

import simulator
from simulator.games import abroasta, shiesta
from simulator.games.shiesta import Holding, Lay, imagine, lay_cheapest, position, rollout
from tests.helpers import figures


def endgame():
    """Laying the king wins, since the other cannot follow it. Laying the 4 lets them out."""
    return position("4 K", others=[Holding("9", seen="9")])


@pytest.mark.parametrize("duplicate", [lambda view: view, copy.deepcopy, lambda view: pickle.loads(pickle.dumps(view))])
def test_a_rollout_works_on_any_copy_of_a_position(duplicate):
    view = duplicate(endgame())
    assert rollout(view, Lay(13, 1), lay_cheapest, 1) == (1, 0)
    assert rollout(view, Lay(4, 1), lay_cheapest, 1) == (0, 1)


def test_a_world_is_stepped_and_copied_without_touching_the_game():
    view = endgame()
    world = imagine(view, 1)
    for move, winner in ((Lay(4, 1), 1), (Lay(13, 1), 0)):
        branch = world.copy()
        branch.apply(move)
        assert (branch.seat, branch.decision) == (winner, shiesta.LAY)
        branch.apply(lay_cheapest(branch.look()))
        assert (branch.is_over, branch.seat, branch.win(winner), branch.loss(1 - winner)) == (True, -1, 1, 1)
    assert str(world.look()) == str(view) == str(endgame())


def test_nobody_survives_an_unfinished_world():
    cut_short = simulator.new_game("shiesta", players=2, rules={"max_turns": 1, "swap": False}, seed=1)
    for view, survived in ((endgame(), [1, 0]), (cut_short.view, [0, 0])):
        world = imagine(view, 1)
        world.play_on(lambda view: Lay(max(view.legal), 1))
        assert [world.survival(0), world.survival(1)] == survived
        assert world.loss(0) == 0


def test_a_world_that_was_replaced_says_so():
    view = endgame()
    old, _ = imagine(view, 1), imagine(view, 2)
    with pytest.raises(ValueError, match="gone"):
        old.look()


def test_each_seat_can_have_its_own_policy():
    def dearest_first(view):
        return Lay(shiesta.highest(view.legal), 1)

    for policies, win in (((lay_cheapest, dearest_first), 1), ((dearest_first, lay_cheapest), 0)):
        world = imagine(endgame(), 1)
        world.play_on(*policies)
        assert world.win(0) == win


def test_every_imagined_seat_starts_with_a_copy_of_the_imaginers_memory():
    view, found = endgame(), []
    view.memory[0] = 7

    def policy(view):
        found.append(view.memory[0])
        view.memory[0] += 1
        return lay_cheapest(view)

    imagine(view, 1).play_on(policy)
    assert (found, view.memory[0]) == ([7, 7], 7)


def test_an_illegal_move_or_an_early_question_raises():
    world = imagine(endgame(), 1)
    for attempt in (lambda: world.apply(Lay(5, 1)), lambda: world.apply(4), lambda: world.win(0)):
        with pytest.raises(ValueError, match=r"illegal|not over"):
            attempt()


def _swap_by_trying(view):
    best, most = 0, -100.0
    for rank in shiesta.each(view.legal):
        world = imagine(view, view.players)
        world.apply(rank)
        branch = world.copy()
        branch.play_on(lay_cheapest, lay_cheapest, shiesta.save_dearest)
        worth = branch.win(view.seat) - branch.score(view.seat)
        if worth > most:
            best, most = rank, worth
    return best


@shiesta.strategy(swap=_swap_by_trying)
def trying(view):
    return lay_cheapest(view)


def _reach_highest(view):
    return abroasta.Reach(abroasta.highest(view.legal), abroasta.LARGEST)


@abroasta.strategy
def peeking(view):
    world = abroasta.imagine(view, view.random_below(99))
    world.apply(_reach_highest(view))
    world.play_on(_reach_highest)
    return abroasta.Reach(abroasta.lowest(view.legal), 0) if world.loss(view.seat) else _reach_highest(view)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "mine", "rules"), [("shiesta", trying, {}), ("abroasta", peeking, {"target": 1})])
def test_compiled_code_imagines_what_python_does(name, mine, rules):
    compiled, plain = (
        simulator.run(name, [mine, "lowest"], games=4, seed=1, rules=rules, no_jit=no_jit, workers=1, quiet=True)
        for no_jit in (False, True)
    )
    assert not compiled.timing.get("plain_python")
    assert figures(compiled)["entrants"] == figures(plain)["entrants"]
