"""Environments with opponents give the games that `new_game` gives with those strategies in their seats."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import simulator
from simulator import BadInput, StrategyFailed
from tests.helpers import write, write_class_strategy, write_strategy

pytestmark = pytest.mark.slow

SHORT = {"max_turns": 60}
COPIES = {"copy": copy.copy, "pickle": lambda env: pickle.loads(pickle.dumps(env))}

# It observes, and keeps a large memory. After a pick-up by choice, which no check meets, its compiled code overflows.
COUNTER = """
from simulator.games.shiesta import *

def note(view, event):
    view.memory[20] += 1
    view.memory[22] += event.kind == EventKind.CHOSE_TO_PICK_UP

@strategy(observe=note, memory=30)
def counter(view, step=between(0, 9, default=1)):
    view.memory[21] += 1
    number = int(view.memory[20] + view.memory[21]) + step + view.random_below(3)
    if view.memory[22]:
        number += 2**62 * (number + 2) % 7
    return lay_usual(view, max(view.legal) if number % 2 else min(view.legal))
"""
TALLY = """
from simulator.games.shiesta import *

@strategy
class Tally:
    turns = 0

    def __call__(self, view):
        self.turns += 1
        return lay_usual(view, max(view.legal) if self.turns % 3 else min(view.legal))
"""


def any_legal(masks, chance):
    return (masks * (1 + chance.random(masks.shape))).argmax(axis=-1)


class Referee:
    """One deal in the PettingZoo environment, whose other seats are asked one move at a time."""

    def __init__(self, game, opponents, seat, table, seed, deal):
        order = ["lowest", *opponents, *opponents[-1:] * 9][: table["players"]]
        self.seat, self.specs = seat, [order[(each - seat) % len(order)] for each in range(len(order))]
        self.env = simulator.env(game, strategies=self.specs, **table)
        self.env.reset(seed, {"deal": deal})
        self.play_opponents()

    def play_opponents(self):
        while (state := self.env.game_state).seat not in (self.seat, None):
            self.env.step(self.env.action_of(state.ask(self.specs[state.seat])))

    def step(self, action):
        self.env.step(action)
        self.play_opponents()

    @property
    def seen(self):
        return {name: array.tolist() for name, array in self.env.observe(f"player_{self.seat}").items()}


def assert_plays_as_the_referee(game, opponents, seat, table, games=4):
    env, chance = simulator.vector_env(game, 2, opponents=opponents, seat=seat, **table), np.random.default_rng(1)

    def referee(row):
        deal = int(env.deals[row])
        return Referee(game, opponents, (deal - 1) % env.players if seat == "rotate" else seat or 0, table, 7, deal)

    batch = env.reset(7)
    referees = [referee(0), referee(1)]
    while games > 0:
        for row, each in enumerate(referees):
            assert batch.seats[row] == each.seat
            assert {
                "observation": batch.observations[row].tolist(),
                "action_mask": batch.masks[row].tolist(),
            } == each.seen
        actions = any_legal(batch.masks, chance)
        batch = env.step(actions)
        for row, each in enumerate(referees):
            each.step(actions[row])
            assert batch.done[row] == each.env.game_state.is_over
            assert batch.rewards[row] == pytest.approx(list(each.env.rewards.values()))
            assert env.truncated[row] == all(each.env.truncations.values())
            if batch.done[row]:
                assert env.final_observations[row].tolist() == each.seen["observation"]
                referees[row], games = referee(row), games - 1


@pytest.mark.parametrize(
    ("game", "opponents", "seat", "table"),
    [
        ("shiesta", ["priority:swap=true", "random"], None, {"players": 4, "rules": SHORT}),
        ("shiesta", ["mcts:iterations=8", "saver"], "rotate", {"players": 3, "rules": SHORT, "by": "loss"}),
        ("abroasta", ["highest:reaction=0.3,eye=1", "random"], 2, {"players": 3, "rules": {"target": 20}}),
    ],
)
def test_opponents_play_as_they_do_anywhere(game, opponents, seat, table):
    assert_plays_as_the_referee(game, opponents, seat, table)


@pytest.mark.parametrize(("text", "parameters"), [(COUNTER, ":step=2"), (TALLY, "")], ids=["compiled", "class"])
def test_a_users_strategy_keeps_each_game_apart(text, parameters):
    spec = write("bot.py", text) + parameters
    assert_plays_as_the_referee("shiesta", [spec], None, {"players": 3, "rules": SHORT})


def test_a_step_in_which_compiled_code_gives_up_is_taken_in_plain_python(capsys):
    assert_plays_as_the_referee(
        "shiesta", [write("bot.py", COUNTER)], None, {"players": 3, "rules": SHORT | {"voluntary_pickup": True}}, 8
    )
    assert "plain Python" not in capsys.readouterr().err


@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize("text", [COUNTER, TALLY], ids=["compiled", "class"])
def test_a_copy_plays_on_alike_and_by_itself(how, text):
    def played(env, masks, steps):
        chance, seen = np.random.default_rng(1), []
        for _ in range(steps):
            _, observations, masks, *_ = env.step(any_legal(masks, chance))
            seen.append(observations.tolist())
        return seen, masks

    env = simulator.vector_env("shiesta", 3, opponents=[write("bot.py", text), "saver"], rules=SHORT)
    _, masks = played(env, env.reset(1).masks, 8)
    twin, then = COPIES[how](env), played(env, masks, 30)[0]
    del env
    assert played(twin, masks, 30)[0] == then


@pytest.mark.parametrize("is_class", [False, True])
def test_an_opponents_fault_names_its_line(is_class):
    move = "Lay(2, 9) if view.turn > 400 else lay_cheapest(view)"
    spec = write_class_strategy("bad.py", move) if is_class else write_strategy("bad.py", f"return {move}")
    env, chance = simulator.gym_env("shiesta", spec, size=50), np.random.default_rng(1)
    env.reset(seed=1)
    with pytest.raises(StrategyFailed, match=r"bad.py, in seat 2, made an illegal move: Lay\(2, 9\)"):
        for _ in range(5000):
            env.step(any_legal(env.action_masks(), chance))
    with pytest.raises(BadInput, match="Call `reset`"):
        env.step(any_legal(env.action_masks(), chance))


@pytest.mark.parametrize(
    ("game", "options"), [("shiesta", {}), ("abroasta", {"opponents": "lowest", "by": "loss", "seat": "rotate"})]
)
def test_gymnasiums_own_check_passes_without_a_warning(game, options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(simulator.gym_env(game, **options))


def test_an_episode_is_a_deal_of_the_seed():
    table, chance = {"players": 3, "rules": SHORT}, np.random.default_rng(1)
    env, endings = simulator.gym_env("shiesta", ["saver"], seat=1, **table), set()
    for deal in range(1, 9):
        observation, info = env.reset(seed=7 if deal == 1 else None)
        referee, terminated, truncated = Referee("shiesta", ["saver"], 1, table, 7, deal), False, False
        assert (info["seat"], info["deal"]) == (1, deal)
        while not (terminated or truncated):
            assert env.action_masks().tolist() == info["action_mask"].tolist() == referee.seen["action_mask"]
            referee.step(action := any_legal(env.action_masks(), chance))
            observation, reward, terminated, truncated, info = env.step(action)
            assert (observation.tolist(), reward) == (referee.seen["observation"], referee.env.rewards["player_1"])
        assert (truncated, env.render()) == (referee.env.game_state.length is None, str(referee.env.game_state))
        endings.add((terminated, truncated))
    assert endings == {(True, False), (False, True)}


@pytest.mark.parametrize(("by", "lost"), [("win", 0), ("loss", -1)])
@pytest.mark.parametrize("action", [1, -1, 10**6])
def test_an_illegal_action_ends_the_episode_as_a_loss(by, lost, action):
    env = simulator.gym_env("shiesta", by=by)
    before, _ = env.reset(seed=1)
    legal = np.flatnonzero(env.action_masks()).tolist()
    observation, reward, terminated, truncated, info = env.step(action)
    assert (observation in env.observation_space, reward, terminated, truncated) == (True, lost, True, False)
    assert info["illegal_action"] == f"The action {action} is illegal. Legal were: {legal}."
    with pytest.raises(BadInput, match="episode is over"):
        env.step(legal[0])
    assert env.reset()[1]["deal"] == 2
    assert env.reset(seed=1)[0].tolist() == before.tolist()


def test_a_vector_of_seats_resets_in_the_next_step_and_takes_gymnasiums_wrappers():
    env = simulator.gym_env("shiesta", ["saver"], size=3, by="loss", rules=SHORT)
    wrapped, chance = gymnasium.wrappers.vector.RecordEpisodeStatistics(env), np.random.default_rng(1)
    assert isinstance(env, gymnasium.vector.VectorEnv)
    observations, _ = wrapped.reset(seed=1)
    actions = any_legal(env.action_masks(), chance)
    actions[1] = 1
    observations, rewards, terminated, truncated, info = wrapped.step(actions)
    assert observations in env.observation_space
    assert (rewards.tolist(), terminated.tolist(), truncated.any()) == ([0, -1, 0], [False, True, False], False)
    assert info["_illegal_action"].tolist() == info["_episode"].tolist() == [False, True, False]
    assert "The action 1 is illegal" in info["illegal_action"][1]

    actions = any_legal(env.action_masks(), chance)
    actions[1] = 1
    observations, rewards, terminated, _, info = wrapped.step(actions)
    assert (info["deal"].tolist(), rewards.any(), terminated.any()) == ([1, 5, 3], False, False)
    assert "illegal_action" not in info
    referee = Referee("shiesta", ["saver"], 0, {"players": 2, "rules": SHORT}, 1, 5)
    assert observations[1].tolist() == referee.seen["observation"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: simulator.vector_env("shiesta", 2, opponents=["saver"] * 3, players=3), "leave you no seat"),
        (lambda: simulator.vector_env("shiesta", 2, opponents="savr"), "saver"),
        (lambda: simulator.vector_env("shiesta", 2, opponent="saver"), "opponents"),
        (lambda: simulator.vector_env("shiesta", 2, seat=1), "every seat is yours"),
        (lambda: simulator.gym_env("shiesta", seat=4), "from 0 to 3"),
        (lambda: simulator.gym_env("shiesta", strategies=["saver", "saver"]), "only your own traits"),
        (lambda: simulator.gym_env("shiesta", size=0), "size"),
        (lambda: simulator.gym_env("shiesta", size=2, render_mode="ansi"), "not rendered"),
        (lambda: simulator.gym_env("shiesta").step(2), "Call `reset`"),
        (lambda: simulator.gym_env("shiesta").action_masks(), "Call `reset`"),
        (lambda: [(env := simulator.gym_env("shiesta")).reset(), env.step(2.0)], "one whole number"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(BadInput, match=message):
        make()
