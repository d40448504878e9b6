"""Both environments give the games of `new_game`, in the documented numbers."""

import copy
import multiprocessing
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import simulator
from simulator import BadInput
from simulator.games import abroasta, shiesta
from tests.helpers import ROOT

EVERY_MOVE = {"jokers": 2, "stock_try": True, "voluntary_pickup": True, "max_turns": 60}
TABLES = [
    ("shiesta", {"players": 3}),
    ("shiesta", {"players": 5, "decks": 2, "preset": "shithead", "rules": EVERY_MOVE, "by": "loss"}),
    ("abroasta", {"players": 3, "rules": {"target": 20}, "strategies": ["lowest:reaction=0.3,eye=1", "lowest"]}),
]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Observation (space for each agent probably should be|is not a NumPy array)")
@pytest.mark.parametrize(("game", "table"), TABLES)
def test_pettingzoos_own_tests_pass(game, table):
    api_test(simulator.env(game, **table), num_cycles=200)
    seed_test(lambda: simulator.env(game, **table), num_cycles=100)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "table"), TABLES)
def test_many_games_one_game_and_a_view_agree(game, table):
    many, chance = simulator.vector_env(game, 3, **table), np.random.default_rng(1)
    package = {"shiesta": shiesta, "abroasta": abroasta}[game]
    ones = [simulator.env(game, **table) for _ in range(3)]
    batch, ended = many.reset(7), 0
    for row, one in enumerate(ones):
        one.reset(7, {"deal": row + 1})
    while ended < 5:
        for row, one in enumerate(ones):
            seen, view = one.last()[0], one.game_state.view
            assert batch.seats[row] == view.seat
            assert batch.observations[row].tolist() == seen["observation"].tolist()
            assert batch.masks[row].tolist() == seen["action_mask"].tolist()
            if chance.random() < 0.1:
                assert package.observation(view).tolist() == seen["observation"].tolist()
                assert package.action_mask(view).tolist() == seen["action_mask"].tolist()
        actions, deals = (batch.masks * (1 + chance.random(batch.masks.shape))).argmax(axis=1), many.deals
        movers, batch = batch.seats, many.step(actions)
        for row, one in enumerate(ones):
            one.step(actions[row])
            assert batch.done[row] == one.game_state.is_over
            assert batch.rewards[row] == pytest.approx(list(one.rewards.values()))
            assert many.truncated[row] == all(one.truncations.values())
            final = one.observe(f"player_{movers[row]}")["observation"] * batch.done[row]
            assert many.final_observations[row].tolist() == final.tolist()
            if batch.done[row]:
                ended += 1
                one.reset(7, {"deal": deals[row] + 3})


@pytest.mark.parametrize("game", ["shiesta", "abroasta"])
@pytest.mark.parametrize(("by", "side", "whole"), [("win", "winners", 1), ("loss", "losers", -1)])
def test_the_rewards_are_those_of_the_replay(game, by, side, whole):
    env, rewards = simulator.env(game, players=3, by=by), {}
    env.reset(seed=4)
    env.reset()
    for agent in env.agent_iter():
        _, rewards[agent], terminated, _, _ = env.last()
        env.step(None if terminated else env.action_of(env.game_state.ask("lowest")))
    seats = simulator.replay(game, "lowest", players=3, seed=4, deal=2).document[side]
    assert rewards == {f"player_{seat}": whole * (seat + 1 in seats) / len(seats) for seat in range(3)}


@pytest.mark.parametrize(
    ("by", "play_out", "reward"), [("win", False, 0), ("loss", False, -1), ("win", True, 0), ("loss", True, -1 / 4)]
)
def test_an_unfinished_game_is_truncated_and_does_not_pay(by, play_out, reward):
    table = {"by": by, "rules": {"max_turns": 1, "swap": False, "play_out": play_out}}
    one, many = simulator.env("shiesta", **table), simulator.vector_env("shiesta", 2, **table)
    one.reset(seed=1)
    one.step(one.last()[0]["action_mask"].argmax())
    assert one.last()[1:4] == (reward, False, True)
    assert list(one.rewards.values()) == [reward] * 4

    *_, rewards, done = many.step(many.reset(1).masks.argmax(axis=1))
    truncated, final = many.truncated, many.final_observations
    many.reset()
    assert not many.truncated.any()
    assert not many.final_observations.any()
    assert rewards.tolist() == [[reward] * 4] * 2
    assert done.tolist() == truncated.tolist() == [True, True]
    assert final[:, 84:98].sum() + final[:, 115].sum() >= 2  # each game's first lay is in the pile or gone


def test_reset_without_a_seed_deals_each_rows_next_game():
    many = simulator.vector_env("shiesta", 3)
    first = many.reset(5).observations
    following = many.reset().observations
    assert (many.seed, many.deals.tolist()) == (5, [4, 5, 6])
    for row, deal in enumerate([4, 5, 6]):
        view = simulator.new_game("shiesta", seed=5, deal=deal).view
        assert following[row].tolist() == shiesta.observation(view).tolist()
    assert many.reset(5).observations.tolist() == first.tolist()


def next_game(env, seed=None):
    """The first observations after a reset, in either kind of environment."""
    batch = env.reset(seed)
    return batch.observations.tolist() if batch else [env.observe(each)["observation"].tolist() for each in env.agents]


ENVIRONMENTS = {"one": lambda: simulator.env("shiesta"), "many": lambda: simulator.vector_env("shiesta", 4)}
COPIES = {"copy": copy.copy, "deepcopy": copy.deepcopy, "pickle": lambda env: pickle.loads(pickle.dumps(env))}


@pytest.mark.parametrize("kind", ENVIRONMENTS)
@pytest.mark.parametrize("how", COPIES)
def test_copies_deal_alike_only_from_a_seed_that_was_given(kind, how):
    env, copied = ENVIRONMENTS[kind](), COPIES[how]
    for _ in ("before the first reset", "after it", "after the next"):
        games = [next_game(each) for each in (copied(env), copied(env), env)]
        assert games[0] != games[1] != games[2] != games[0]
    next_game(env, 3), next_game(env)
    games = [next_game(each) for each in (copied(env), copied(env), env)]
    assert games[0] == games[1] == games[2]


@pytest.mark.parametrize("how", COPIES)
def test_a_copy_plays_on_by_itself(how):
    one, many = simulator.env("shiesta"), simulator.vector_env("shiesta", 2)
    one.reset(), many.reset()
    before, twin = str(one.game_state), COPIES[how](one)
    twin.step(16)
    assert (str(one.game_state), one.agent_selection) == (before, "player_0")
    one.step(16)
    assert str(one.game_state) == str(twin.game_state)
    assert COPIES[how](many).step([16, 16]).observations.tolist() == many.step([16, 16]).observations.tolist()


def test_a_drawn_seed_is_kept_by_the_environment_that_drew_it():
    one, many = simulator.env("shiesta"), simulator.vector_env("shiesta", 2)
    one.reset(), many.reset()
    seeds = one.game_state.seed, many.seed
    one.reset(), many.reset()
    assert str(one.game_state) == str(simulator.new_game("shiesta", seed=seeds[0], deal=2))
    assert (many.seed, many.deals.tolist()) == (seeds[1], [3, 4])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("kind", ENVIRONMENTS)
def test_a_forked_process_draws_its_own_seed(kind):
    env, (here, there) = ENVIRONMENTS[kind](), multiprocessing.Pipe()
    next_game(env)
    child = multiprocessing.get_context("fork").Process(target=lambda: there.send(next_game(env)), daemon=True)
    child.start()
    assert here.poll(120)
    assert here.recv() != next_game(env)
    child.join()


def played(game, moves, **table):
    state = simulator.new_game(game, seed=3, players=3, **table)
    for _ in range(moves):
        state.apply(state.ask("lowest"))
    return state


@pytest.mark.parametrize("rules", [{}, {"jokers": 2, "swap_seen": True, "hand_with_face_up": True, "glass": "8"}])
def test_shiestas_numbers_are_as_documented(rules):
    state = played("shiesta", 0, rules=rules)
    while not state.is_over:
        for view in map(state.view_of, range(3)):
            assert shiesta.observation(view).tolist() == documented_in_shiesta(view)
        state.apply(state.ask("saver"))
    assert [*map(shiesta.lay_of, (0, 1, 16 * 2 + 15))] == [shiesta.PICK_UP, shiesta.TRY_STOCK, shiesta.Lay(15, 2)]
    assert [*map(shiesta.swap_of, (9, 16))] == [9, shiesta.KEEP]


def documented_in_shiesta(view):
    ranks = range(2, 16)
    expected = [rank in view.legal for rank in ranks] + [*map(view.copies, ranks)]
    expected += [rank in view.hand for rank in ranks] + [rank == view.top for rank in ranks]
    expected += [part(rank) for part in (view.in_pile, view.run, view.gone, view.unseen) for rank in ranks]
    expected += [view.turn == 0, view.turn, view.stock_size, view.pile_size, view.direction == -1, 3]
    for seat in (view.seat, view.after(view.seat), view.before(view.seat)):
        expected += [part(seat, rank) for part in (view.face_up, view.seen) for rank in ranks]
        expected += [view.hand_size(seat), view.face_down_size(seat)]
    return expected


def test_abroastas_numbers_are_as_documented():
    state = played("abroasta", 20)
    view, moves = state.view, range(14)
    seats = [(view.seat + distance) % 3 for distance in range(3)]
    expected = [move in view.legal for move in moves] + [*map(view.copies, moves), *map(view.laid, moves)]
    expected += [len(view.wanting(move)) for move in moves]
    expected += [part(suit) for part in (view.aces, view.aces_laid, view.free_places) for suit in range(4)]
    expected += [view.club_fours, view.club_fours_laid, view.must_move, 0, 1, 0, 0, 0, *map(view.hand_size, seats)]
    expected += [view.pile_size(pile) if pile < view.piles else 0 for pile in range(3)]
    assert abroasta.observation(view).tolist() == expected
    while state.decision != "slap":
        state.apply(state.ask("lowest"))
    assert abroasta.observation(state.view).tolist() == [0] * 71 + [1, 1] + [0] * 6 + [*map(state.view.looks, range(3))]
    assert [*map(abroasta.reach_of, (27, 28)), abroasta.slap_of(31)] == [abroasta.Reach(13, 1), abroasta.WAIT, 2]


@pytest.mark.parametrize("wrong", [17, -1, 80, 2**40, 16.0, None, "16"])
def test_an_illegal_action_changes_nothing(wrong):
    many, twin, one = *(simulator.vector_env("shiesta", 2) for _ in range(2)), simulator.env("shiesta")
    for env in (many, one):
        with pytest.raises(BadInput, match="reset"):
            env.step([16, 16])
    many.reset(1).masks[:] = True  # the caller's arrays are their own
    twin.reset(1), one.reset(1)
    before = str(one.game_state)
    with pytest.raises(BadInput, match=r"row 1|whole number"):
        many.step([16, wrong])
    with pytest.raises(BadInput, match="Legal are"):
        one.step(wrong)
    assert str(one.game_state) == before
    assert many.step([16, 16]).observations.tolist() == twin.step([16, 16]).observations.tolist()


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"size": 0}, "size"), ({"size": 10**9}, "size"), ({"player": 3}, "players"), ({"seed": 1}, "reset")],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(BadInput, match=cause):
        simulator.vector_env("shiesta", **{"size": 2} | options)


@pytest.mark.slow
def test_the_how_tos_policy_learns_and_is_compiled():
    page = (ROOT / "docs/how-to/train.md").read_text(encoding="utf-8").partition("## Write your own learner")[2]
    training, policy = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    exec(training, {})
    Path("policy.py").write_text(policy)
    result = simulator.compare("shiesta", ["policy.py", "lowest"], players=3, games=6000, seed=1)
    assert (result.lead["a"], result.lead["verdict"]) == ("policy.py", "better")
    assert not result.timing.get("plain_python")
