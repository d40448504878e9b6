"""A game in a file, through the commands. Most use Hearts, whose machine code other tests need too."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator.games import game_names
from tests.games.kit.playing import EXAMPLES, write_game
from tests.helpers import ROOT, cli, cli_json, figures, process, write

pytestmark = pytest.mark.slow


@pytest.fixture
def hearts():
    return shutil.copy(EXAMPLES / "hearts.py", "hearts.py")


def test_a_stored_run_needs_no_file_and_only_playing_it_runs_its_code(hearts):
    Path(hearts).write_text(Path(hearts).read_text() + "\nopen('ran', 'w').close()\n")
    whole = simulator.run(hearts, games=300, seed=1)
    simulator.run(hearts, games=100, seed=1, keep_deals=True, out="run")
    Path(hearts).unlink()
    Path("ran").unlink()
    assert process("report", "run").returncode == 0
    assert not Path("ran").exists()
    replayed = json.loads(process("replay", "run", "--game", 7, "--json").stdout)
    rows = simulator.load("run").game_rows().query("number == 7")
    assert replayed["scores"] == rows.score.tolist()
    dealt = [move["cards"] for move in replayed["moves"] if move["event"] == "dealt"]
    assert rows.dealt_hand_spades.tolist() == [sum(card.endswith("S") for card in cards) for cards in dealt]
    assert figures(simulator.resume("run", games=300))["seats"] == figures(whole)["seats"]
    assert "hearts" not in game_names()


def test_python_general_code_specialised_code_and_processes_play_the_same_games(hearts, monkeypatch):
    options = {"games": 24, "seed": 2, "events": True}
    compiled = simulator.run(hearts, strict=True, **options)
    plain = simulator.run(hearts, no_jit=True, workers=2, **options)
    assert (compiled.timing["plain_python"], plain.timing["plain_python"]) == ([], ["hearts.py", "ducker"])
    monkeypatch.setattr(type(simulator.games.find_game(hearts)), "default_games", 1, raising=False)
    assert figures(compiled) == figures(plain) == figures(simulator.run(hearts, **options))


def test_a_cluster_needs_no_file(hearts):
    options = {"games": 2_000, "seed": 1}
    assert figures(simulator.run(hearts, scheduler="local", workers=1, **options)) == figures(
        simulator.run(hearts, **options)
    )


def test_a_new_strategy_for_it_works_and_can_be_tuned(hearts):
    assert "cardsim compare hearts.py -s mine.py -s ducker" in cli("new", hearts, "mine.py").stdout
    assert "compare hearts.py -s mine.py" in Path("mine.py").read_text()
    assert cli_json("tune", hearts, "mine.py", "--games", 2_000, "--strict", "--no-save")["command"] == "tune"


def test_new_game_writes_a_game_and_never_over_a_file():
    assert "cardsim compare ours.py" in cli("new", "game", "ours.py").stdout
    assert [each["name"] for each in cli_json("strategies", "ours.py")["strategies"]] == ["longest", "random", "mcts"]
    assert "The first player out wins" in cli_json("rules", "ours.py", "--rule", "start=8")["text"]
    assert "never written over" in cli("new", "game", "ours.py").stderr


def test_a_study_finds_the_game_beside_it_and_effect_varies_its_rule():
    write(
        "study/study.toml",
        '[[experiment]]\ncommand = "effect"\ngame = "hearts.py"\nvary = ["passing=true,false"]\n'
        'expert = "none"\ngames = 400\n',
    )
    shutil.copy(EXAMPLES / "hearts.py", "study")
    (effect,) = simulator.batch("study/study.toml").document["experiments"]
    assert [cell["measures"]["length"]["value"] for cell in effect["cells"]] == [pytest.approx(61, abs=1), 52]


def test_a_person_sees_only_their_own_cards_and_can_be_reviewed(hearts, little_work):
    hands = [move["cards"] for move in simulator.replay(hearts, seed=3, deal=1).document["moves"][:4]]
    typed = f"{hands[1][0]}\n{hands[0][-1].lower()}\n" + "\n" * 15
    result = cli("play", hearts, "-s", "random", "--seed", 3, "--out", "played", input=typed)
    before_tricks = set(result.stdout.partition("to the trick")[0].replace(",", " ").split())
    assert f"'{hands[1][0]}' is not one of your moves" in result.stdout
    assert len(before_tricks & {card for hand in hands[1:] for card in hand}) <= 4  # those passed to them, and the lead
    played = simulator.load("played").document
    assert (played["is_over"], played["moves"][0]) == (True, hands[0][-1])
    assert cli_json("review", "played")["command"] == "review"


def test_its_environments_play_to_the_end(hearts):
    env = simulator.vector_env(hearts, 8, opponents=["random"], rules={"passing": False})
    batch = env.reset(1)
    for _ in range(13):
        assert not batch.done.any()
        batch = (env := pickle.loads(pickle.dumps(env))).step(np.argmax(batch.masks, axis=1))
    assert batch.done.all()


def test_what_cannot_be_compiled_runs_as_python_with_a_notice():
    file = write_game(
        "def deal(self):\n    try:\n        self.deal_out(self.hand, 2)\n    except ValueError:\n        pass"
    )
    result = cli("run", file, "--seed", 1, "--games", 50, "--no-save", "--json")
    assert "game.py runs as plain Python" in result.stderr
    assert "game.py, line 7: try" in result.stderr
    assert json.loads(result.stdout)["timing"]["plain_python"] == ["game.py"]
    assert "--strict forbids" in cli("run", file, "--strict").stderr
    assert len(simulator.replay(file, seed=1).document["moves"]) == 5 + 5  # the deal, and the cards laid


def test_a_rare_failure_names_its_line_and_a_rare_overflow_gets_pythons_result():
    def game(name, rarely):
        deal = "def deal(self):\n    self.deal_out(self.hand, 1)\n    if self.random_below(2000) == 0:\n        "
        return write_game(deal + rarely, name=name)

    with pytest.raises(
        simulator.StrategyFailed, match=r"(?s)fails in deal, with IndexError.*line 9: self.pile.top.*replay"
    ):
        simulator.run(game("fails.py", "self.pile.top"), games=20_000, seed=1)
    large = simulator.run(game("large.py", "self.next_seat = (self.turn + 9) ** 30 % 3 + 1"), games=20_000, seed=1)
    small = simulator.run(game("small.py", "self.next_seat = 1"), games=20_000, seed=1)
    assert figures(large)["seats"] == figures(small)["seats"]
    assert large.timing["plain_python"] == []


def test_a_file_may_hold_a_game_with_its_own_engine():
    shutil.copy(ROOT / "tests" / "games" / "high_card.py", "high.py")
    result = simulator.run("high.py", games=200, seed=1, out="run")
    Path("high.py").unlink()
    assert process("replay", "run").returncode == 0
    assert result.document["sources"]["game_file"] == "high.py"
