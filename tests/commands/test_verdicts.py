"""A verdict is about its axis: not about master's choice of network, a cut-off, or a setting that the game ignores."""

import importlib
import json
import shutil
from pathlib import Path

import pytest

import simulator
from simulator.games import Strategy, registry
from tests.games.high_card import HighCard, content, picky
from tests.helpers import cli, cli_json, figures, write, write_strategy

BURNING = {"vary": {"burn_on_low": [False, True]}, "seed": 1, "workers": 1}
CHANGES = "master changes its network between cells"


def model(game, name):
    return Path(importlib.import_module(f"simulator.games.{game}").__file__).parent / f"strategies/models/{name}.npz"


def values(result, measure):
    return [cell["measures"][measure]["value"] for cell in result.cells]


def verdicts(result):
    return {each["measure"]: each["verdict"] for each in result.document["effects"]}


def as_version_1_1_stored(folder):
    path = Path(folder, "result.json")
    document = json.loads(path.read_text())
    document["setup"].pop("network", None)
    for cell in document["cells"]:
        for field in ("networks", "withheld", "expert_unfinished"):
            cell.pop(field, None)
    path.write_text(json.dumps(document))


def test_a_small_rule_does_not_change_skill():
    result = simulator.effect("shiesta", **BURNING, expert="master", games=10_000)
    before, after = values(result, "skill")
    assert after == pytest.approx(before, abs=0.02)  # 3 standard errors; a change of network gives 0.05
    assert verdicts(result)["skill"] == "undecided"
    assert "The expert master plays by its network house in every cell" in " ".join(str(result).split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "axis", "network"),
    [
        ("shiesta", {"players": "3..5"}, "house"),
        ("shiesta", {"decks": "1,2"}, "house"),
        ("shiesta", {"vary": {"preset": ["shiesta", "shithead"]}}, "house"),
        ("abroasta", {"decks": "1,2"}, "general"),
        ("abroasta", {"vary": {"penalty": [8, 9]}}, "general"),
    ],
)
def test_the_expert_plays_by_one_network(game, axis, network):
    result = simulator.effect(game, **axis, expert="master", games=60, seed=1)
    by_file = simulator.effect(game, **axis, expert=f"{model(game, network)}:goal=win", games=60, seed=1)
    assert values(result, "skill") == values(by_file, "skill")
    assert [cell["networks"] for cell in result.cells] == [{"expert": network}] * len(result.cells)


@pytest.mark.slow
def test_master_at_the_table_keeps_its_network_and_its_goal():
    table = {"vary": {"play_out": [False, True]}, "expert": "saver", "games": 40, "seed": 1}
    by_file = simulator.effect("shiesta", f"{model('shiesta', 'house')}:goal=win", **table)
    assert simulator.effect("shiesta", "master", **table).document["effects"] == by_file.document["effects"]


@pytest.mark.slow
def test_a_strategy_that_calls_master_is_held_to_one_network_too():
    mine = write_strategy("mine.py", "return built_in.master(view)")
    table = BURNING | {"expert": mine, "games": 30, "no_jit": True}
    held, free = (simulator.effect("shiesta", **table, network=each) for each in (None, "by_table"))
    assert [cell["networks"]["expert"] for cell in held.cells] == ["house", "house"]
    assert [cell["networks"]["expert"] for cell in free.cells] == ["published-4", "house"]


def test_a_network_that_all_cells_share_is_kept():
    result = simulator.effect("shiesta", vary={"starter": ["first", "lowest"]}, expert="master", games=20, seed=1)
    assert [cell["networks"]["expert"] for cell in result.cells] == ["published-4"] * 2
    assert "network" not in result.setup


def test_a_resumed_effect_keeps_its_network(interrupt_after):
    whole = simulator.effect("shiesta", **BURNING, expert="master", games=100)
    interrupt_after(2)
    with pytest.raises(KeyboardInterrupt):
        simulator.effect("shiesta", **BURNING, expert="master", games=100, out="out", chunk_size=41)
    assert figures(simulator.resume("out")) == figures(whole)


def test_a_sweep_keeps_its_games_and_says_that_the_network_changes():
    sweep = simulator.sweep("shiesta", ["master", "saver"], players=4, **BURNING, games=200)
    run = simulator.run("shiesta", ["master", "saver"], players=4, games=200, seed=1)
    assert sweep.document["cells"][0]["entrants"] == run.document["entrants"]
    assert f"{CHANGES} (published-4 at burn_on_low=false and house at burn_on_low=true)" in sweep.finding
    held = simulator.sweep("shiesta", ["master", "saver"], players=4, **BURNING, games=200, network="same")
    assert CHANGES not in held.finding
    assert held.document["cells"][0]["entrants"] != run.document["entrants"]


def test_a_batch_says_that_the_network_changes():
    runs = "".join(f"[[experiment]]\nplayers = {players}\n" for players in (3, 4))
    study = write("study.toml", f'game = "shiesta"\ncommand = "run"\nstrategies = ["master"]\ngames = 2\n{runs}')
    assert "master does not play by one network" in cli("batch", study, "--no-save").stderr


@pytest.mark.parametrize("command", ["effect", "sweep"])
@pytest.mark.parametrize(("axis", "is_unsound"), [("burn_on_low=false,true", True), ("starter=first,lowest", False)])
def test_an_older_result_gets_a_notice_if_the_network_changed(command, axis, is_unsound):
    words = ["-s", "master", "--vary", axis, "--network", "by_table", "--games", 4, "--out", "out"]
    played = cli_json(command, "shiesta", *words)
    as_version_1_1_stored("out")
    assert (CHANGES in cli("resume", "out", "--json").stderr) == is_unsound
    assert (CHANGES in " ".join(str(simulator.load("out")).split())) == is_unsound
    cell = played["cells"][0]
    lengths = [simulator.replay("out", game=number).length for number in range(1, 5)]
    assert sum(lengths) / 4 == (cell["measures"]["length"]["value"] if command == "effect" else cell["mean_length"])


@pytest.mark.parametrize(("words", "message"), [("-s master --network hous", "house"), ("--network same", "no effect")])
def test_a_bad_network(words, message):
    result = cli("sweep", "shiesta", *words.split())
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("limits", [[5000, 40], [40, 5000]])
def test_a_cell_whose_games_mostly_do_not_finish_gives_no_other_verdict(limits):
    result = simulator.effect("shiesta", vary={"max_turns": limits}, expert="tactician", games=3000, seed=1)
    assert [name for name, verdict in verdicts(result).items() if verdict != "undecided"] == ["unfinished"]
    assert values(result, "skill")[limits.index(40)] is None
    assert "With max_turns=40, most games do not finish" in result.finding
    assert "skill" not in result.finding
    assert result.plot().render("svg")


@pytest.mark.parametrize("limit", [65, 80, 110])
def test_a_limit_that_cuts_some_games_changes_nothing_else(limit):
    result = simulator.effect("shiesta", vary={"max_turns": [5000, limit]}, expert="tactician", games=20_000, seed=1)
    assert [name for name, verdict in verdicts(result).items() if verdict != "undecided"] == ["unfinished"]
    assert "Too many games do not finish for a verdict on length" in result.finding
    assert "has no mark" in result.plot().heading[1]


def test_a_few_unfinished_games_leave_a_large_change_standing():
    result = simulator.effect("shiesta", players=2, decks="1,2", expert="tactician", games=2000, seed=1)
    assert values(result, "unfinished")[0] > 0
    assert verdicts(result)["length"] == "higher"


class RoundsByDecks(HighCard):
    name = "bydecks"
    strategies = (Strategy(name, {"redraw": picky}), Strategy(name, {"redraw": content}))

    def lay_out(self, table, conditions):
        table.rounds = conditions.decks

    def score_range(self, conditions):
        return 0, 16

    def length_range(self, conditions):
        return 1, 16


@pytest.fixture
def plug_ins(monkeypatch):
    for name in ("shiesta", "abroasta"):
        registry.find_game(name)
    monkeypatch.setattr(registry, "REGISTERED", dict(registry.REGISTERED))
    simulator.register_game(HighCard())
    simulator.register_game(RoundsByDecks())


@pytest.mark.parametrize(
    "words", ["effect --decks 1..4", "sweep --vary decks=1,2", "sweep --decks 2 --vary rounds=1,2", "run --decks 3"]
)
def test_decks_are_refused_by_a_game_that_ignores_them(plug_ins, words):
    command, *options = words.split()
    result = cli(command, "highcard", *options)
    assert (result.exit_code, Path("results").exists()) == (2, False)
    assert "--decks has no effect" in result.stderr


def test_decks_are_the_default_axis_only_of_a_game_that_reads_them(plug_ins):
    assert [cell["decks"] for cell in simulator.sweep("highcard", games=10).document["cells"]] == [1]
    assert [cell["mean_length"] for cell in simulator.sweep("bydecks", games=10).document["cells"]] == [1, 2, 3, 4]
    assert simulator.run("bydecks", decks=3, games=10).mean_length == 3


def test_a_stored_sweep_over_ignored_decks_replays_with_a_notice(plug_ins):
    simulator.sweep("bydecks", games=10, out="out")
    document = json.loads(Path("out/result.json").read_text()) | {"game": "highcard"}
    document["cells"] = [cell | {"mean_length": 5.0} for cell in document["cells"]]
    write("out/result.json", json.dumps(document))
    assert simulator.replay("out", cell=4).length == 5
    assert "highcard ignores the deck count" in cli("resume", "out").stderr


@pytest.mark.slow
def test_a_moved_training_names_its_own_model():
    simulator.train("shiesta", against="saver", games=100, seed=1, workers=1, out="old")
    shutil.copytree("old", "new")
    assert simulator.load("new").model == simulator.resume("new").model == str(Path("new/model.npz"))
    assert cli("resume", "new").stdout.split()[-1] == str(Path("new/model.npz"))


def test_a_copied_project_replays_with_its_own_strategy_file(monkeypatch):
    write_strategy("old/mine.py", "return built_in.lowest(view)")
    monkeypatch.chdir("old")
    length = simulator.run("shiesta", "mine.py", games=1, seed=1, no_jit=True, out="out").mean_length
    shutil.copytree(".", "../new")
    write_strategy("mine.py", "return built_in.highest(view)")
    monkeypatch.chdir("../new")
    assert simulator.replay("out").length == length


@pytest.mark.parametrize(
    ("rules", "notice"),
    [
        ("--preset ours.toml", "low=7 also makes the 7 reverse play"),
        ("--preset karma --rule low=9", "low=9 also makes the 9 reverse play"),
        ("--preset karma --rule attack=3", "attack=3 also makes its victim lose their turn"),
        ("--preset jokers --rule glass=8", "jokers=2 also makes the jokers wild"),
        ("--preset ours.toml --rule low_reverses=false", None),
        ("--preset ours.toml --rule low_reverses=true", None),
        ("--preset ours.toml --rule reverse=7", None),
        ("--preset palace --rule low=7", None),
        ("--preset jokers", None),
        ("--rule equal=true", None),
    ],
)
@pytest.mark.parametrize("command", ["rules", "replay", "run --games 1 --no-save"])
def test_a_power_that_a_rule_brings_along_gets_a_notice(command, rules, notice):
    write("ours.toml", 'preset = "shithead"\nglass = "3"\nlow = "7"\n')
    name, *options = command.split()
    said = cli(name, "shiesta", *options, *rules.split()).stderr
    assert notice in said if notice else "also makes" not in said
