"""The plug-in under examples/ gets all that a built-in game has, from public names alone."""

import ast
import importlib
import os
import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pettingzoo.test import api_test

import simulator
from simulator import games
from simulator.games import registry
from tests.envs.observed import highest_observed
from tests.helpers import ROOT, cli, cli_json, games_on, process, write

pytestmark = pytest.mark.slow

PROJECT = ROOT / "examples" / "crazy-eights"


@pytest.fixture(scope="module", autouse=True)
def eights():
    for name in ("shiesta", "abroasta"):
        registry.find_game(name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "REGISTERED", dict(registry.REGISTERED))
        patch.syspath_prepend(PROJECT)
        package = importlib.import_module("crazy_eights")
        simulator.register_game(package.CrazyEights())
        yield package


def test_it_uses_public_names_only():
    public = {"simulator": simulator.__all__, "simulator.games": games.__all__}
    nodes = [node for path in PROJECT.rglob("*.py") for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
    ours = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("simulator")]
    assert ours
    assert all(name.name in public[node.module] for node in ours for name in node.names)


def has_every_card(state):
    places = [state.stock, state.pile, *state.hands[: state.match.players]]
    return sum(places) == 2**52 - 1 and sum(place.bit_count() for place in places) == 52


@pytest.mark.parametrize("table", [{"players": 2}, {"players": 7, "rules": {"hand_size": 7}}, {"preset": "single"}])
def test_the_shared_invariants_hold(table):
    assert simulator.check_game("eights", holds=has_every_card, **table) > 30


def test_its_page_draws_its_cards(little_work):
    moves = simulator.replay("eights", ["thrifty", "random"], players=3, seed=1, html="page.html").document["moves"]
    (game,) = games_on("page.html")
    dealt = [zone["cards"] + zone["hidden"] for zone in game["zones"] if zone["name"] == "hand"][:3]
    assert dealt == [move["hand"] for move in moves[:3]]
    assert game["graph"].startswith("thrifty's chance")


def test_a_referee_agrees_with_its_replays():
    def fits(card):
        return card[:-1] in ("8", top[:-1]) or card[-1] == suit

    for deal in range(1, 21):
        game = simulator.replay("eights", ["thrifty", "random"], players=3, seed=1, deal=deal).document
        hands = {move["seat"]: set(move["cards"]) for move in game["moves"][:3]}
        top = game["moves"][0]["text"].split()[-4]
        suit, turn, stock = top[-1], 1, 52 - 16
        for move in game["moves"][3:]:
            hand, event = hands[turn], move["event"]
            assert move["seat"] == turn
            if event == "laid":
                assert fits(move["cards"][0])
                hand.remove(top := move["cards"][0])
                suit = top[-1]
            elif event == "named":
                suit = move["text"].split()[-1][0].upper()
            else:
                assert not any(map(fits, hand))
                assert (event == "drew") == (stock > 0)
                hand.update(move["cards"])
                stock -= len(move["cards"])
            if event != "drew" and not (event == "laid" and top[0] == "8"):
                turn = turn % 3 + 1
        value = {"A": 1, "8": 50, "J": 10, "Q": 10, "K": 10}
        held = [sum(value.get(card[:-1]) or int(card[:-1]) for card in hand) for hand in hands.values()]
        assert game["scores"] == [(sum(held) - 3 * points) * (points == min(held)) for points in held]
        assert game["winners"] == [seat for seat, points in enumerate(held, 1) if points == min(held)]


@pytest.mark.parametrize("words", ["run", "compare --matchups", "sweep --vary draws=1,3 --players 2,3", "tune"])
def test_every_command_serves_it(words):
    command, *options = words.split()
    assert cli_json(command, "eights", *options, "--games", 500, "--out", "out")["game"] == "eights"
    assert cli("report", "out").exit_code == 0


def test_its_events_are_counted_and_its_games_found_and_reviewed():
    stored = cli_json("run", "eights", "--events", "--games", 200, "--seed", 1, "--out", "out")
    assert 0 < stored["events"]["eights_laid"]["mean"] <= 4
    assert cli_json("find", "out", "--longest", 1)["found"][0]["length"] == max(map(int, stored["length_counts"]))
    effects = simulator.effect("eights", vary={"draws": [1, 52]}, games=2000, seed=1).effects
    assert effects.set_index("measure").verdict["cards_drawn"] == "higher"
    assert cli_json("review", "eights", "--games", 1, "--seed", 1)["decisions"] > 0


def test_it_can_be_learnt():
    simulator.train("eights", players=2, games=30_000, seed=1, out="out")
    lead = simulator.compare("eights", ["out/model.npz", "random"], players=2, games=10_000, seed=1).lead
    assert (lead["a"], lead["verdict"]) == ("out/model.npz", "better")


def test_its_bounds_are_kept():
    assert "2 to 7 players" in cli("run", "eights", "--players", 8).stderr
    assert "one deck" in cli("run", "eights", "--decks", 2).stderr


def test_a_new_strategy_and_one_that_searches_play():
    searcher = """
        from crazy_eights import imagine, random, strategy

        @strategy
        def searcher(view):
            best, most = 0, -1.0
            for card in view.legal:
                wins = 0.0
                for guess in range(30):
                    world = imagine(view, guess)
                    world.apply(card)
                    world.play_on(random)
                    wins += world.win(view.seat)
                if wins > most:
                    best, most = card, wins
            return best
    """
    assert cli("new", "eights", "mine.py").exit_code == 0
    specs = [write("searcher.py", searcher), "mine.py", "random"]
    result = simulator.compare("eights", specs, players=2, games=3000, seed=1)
    assert result.pairs.set_index(["a", "b"]).verdict["searcher.py", "random"] == "better"
    assert not result.timing.get("plain_python")


@pytest.mark.filterwarnings("ignore:Observation (space for each agent probably should be|is not a NumPy array)")
def test_it_has_both_environments():
    api_test(simulator.env("eights"), num_cycles=100)
    many = simulator.vector_env("eights", 8)
    batch, wins, ended = many.reset(1), 0, 0
    for _ in range(100):
        batch = many.step(batch.masks.argmax(axis=1))
        wins, ended = wins + batch.rewards.sum(), ended + batch.done.sum()
    assert np.isclose(wins, ended)
    assert ended > 8


@given(st.integers(2, 7), st.integers(1, 7), st.sampled_from([1, 3, 52]), st.integers(0, 10**6))
def test_its_observations_lie_within_their_bounds(players, hand_size, draws, seed):
    env = simulator.vector_env("eights", 16, players=players, rules={"hand_size": hand_size, "draws": draws})
    assert (highest_observed(env, seed, 100) <= env.observation_high).all()


def test_its_bounds_are_tight():
    env = simulator.vector_env("eights", 256, players=2)
    highest = highest_observed(env, 1, 200)
    assert highest[:123].tolist() == env.observation_high[:123].tolist()  # all but the sizes of hands
    assert (highest > env.observation_high / 3).all()


def test_a_plug_in_that_declares_no_bounds_has_the_widest(eights, monkeypatch):
    ours = eights.CrazyEights.encoding
    bare = games.Encoding(ours.steps, sizes=ours.sizes, observe=ours.observe, move_of=ours.move_of)
    monkeypatch.setattr(eights.CrazyEights, "encoding", bare)
    env = simulator.env("eights", players=3)
    assert env.observation_space("player_0")["observation"].high.tolist() == [2**24] * 126
    assert simulator.check_game("eights", deals=1) > 0


@pytest.mark.parametrize("bounds", [[1] * 5, [-1] * 127, [float("nan")] * 127, None])
def test_bounds_that_do_not_fit_are_refused(eights, monkeypatch, bounds):
    monkeypatch.setattr(eights.CrazyEights.encoding, "upper_bounds", lambda state: bounds)
    with pytest.raises(simulator.BadInput, match=r"upper_bounds of eights .* 127 values"):
        simulator.vector_env("eights", 1)


def test_check_game_finds_a_bound_that_is_too_low(eights, monkeypatch):
    monkeypatch.setattr(eights.CrazyEights.encoding, "upper_bounds", lambda state: [1] * 127)
    with pytest.raises(AssertionError, match=r"value 122 is \d+, not from 0 to 1"):
        simulator.check_game("eights")


def test_its_entry_point_serves_the_command_line(tmp_path):
    [(name, module)] = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["entry-points"][
        "cardsim.games"
    ].items()
    write("plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    write("plugin-1.dist-info/entry_points.txt", f"[cardsim.games]\n{name} = {module}\n")
    path = os.pathsep.join(map(str, (tmp_path, PROJECT, ROOT)))
    done = process("compare", "eights", "--games", "20k", "--seed", 1, env=os.environ | {"PYTHONPATH": path})
    assert "thrifty is ahead of random" in " ".join(done.stdout.split()), done.stderr


FLAWS = {
    "view shows hidden": ("state.py", "return DECK & ~self.hand & ~self.pile", "return self._state.stock"),
    "depends on the true": ("engine.py", "    while True:", "    match.cards.state ^= state.stock\n    while True:"),
    "play different games": ("engine.py", "match.seat, state.turn = 0, 1", "state.turn = 1"),
    "exactly one action": ("observations.py", "52 + 4", "52 + 3"),
    "which `moves` lacks": ("engine.py", "return has(view.legal, answer)", "return has(view.legal, answer % 64)"),
    "never changed": ("engine.py", '''is not used."""\n''', '''is not used."""\n    return\n'''),
}


@pytest.mark.parametrize("complaint", FLAWS)
def test_check_game_finds_a_planted_flaw(complaint, monkeypatch, tmp_path):
    flawed, right, wrong = FLAWS[complaint]
    package = f"flawed_{list(FLAWS).index(complaint)}"
    for path in (PROJECT / "crazy_eights").glob("*.py"):
        text = path.read_text(encoding="utf-8").replace("crazy_eights", package).replace('"eights"', '"flawed"')
        assert path.name != flawed or right in text
        text = text.replace("(thrifty, random)", "()")  # compiling them would only take time
        write(f"{package}/{path.name}", text.replace(right, wrong) if path.name == flawed else text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "REGISTERED", dict(registry.REGISTERED))
    importlib.import_module(package)
    with pytest.raises(AssertionError, match=complaint):
        simulator.check_game("flawed")


@pytest.mark.parametrize(("bounds", "named", "players"), [((2, 3), 0, 3), ((5, 7), 0, 5), ((3, 7), 2, 3)])
def test_the_usual_table_is_within_a_games_bounds(eights, monkeypatch, bounds, named, players):
    monkeypatch.setattr(eights.CrazyEights, "fewest_players", bounds[0])
    monkeypatch.setattr(eights.CrazyEights, "most_players", bounds[1])
    assert simulator.new_game("eights", ["random"] * named).players == players
    assert simulator.run("eights", ["random"] * named, games=5).players == players
