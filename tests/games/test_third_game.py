"""A game that the package has never heard of is served once it is registered."""

import importlib
import os

import pytest

import simulator
from simulator.games import compiled, draw_below, registry
from tests.helpers import ROOT, cli, cli_json, process, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for name in ("shiesta", "abroasta"):
        registry.find_game(name)
    monkeypatch.setattr(registry, "REGISTERED", dict(registry.REGISTERED))
    simulator.register_game(importlib.import_module("tests.games.high_card").HighCard())


@compiled
def count_first_cards(state, counts):
    for seat in range(state.match.players):
        counts[seat, draw_below(state.match.cards, 13)] += 1
        draw_below(state.match.cards, 13), draw_below(state.match.cards, 10**6)  # the spare card and the tie-break


def test_it_can_say_what_was_dealt():
    class Dealing(type(registry.find_game("highcard"))):
        dealt_cards, count_dealt = tuple(map(str, range(13))), staticmethod(count_first_cards)

    simulator.register_game(Dealing())
    options = {"players": 2, "rules": {"rounds": 1}, "games": 200, "seed": 1, "keep_deals": True, "out": "out"}
    rows = simulator.run("highcard", "content", **options).game_rows()
    cards = rows.filter(like="dealt_").to_numpy().argmax(axis=1).reshape(-1, 2)
    assert all(cards[rows.won.to_numpy().reshape(-1, 2)] == cards.max(axis=1))


def test_it_plays_as_its_rules_say():
    result = simulator.run("highcard", ["picky", "content"], rules={"rounds": 1}, games=100_000, seed=1)
    chance_of = [6 / 13 / 13 + (card >= 6) / 13 for card in range(13)]
    exact = sum(chance * (card + 0.5) / 13 for card, chance in enumerate(chance_of))
    assert result.entrants.win_rate[0] == pytest.approx(exact, abs=0.007)  # 4.5 standard errors


@pytest.mark.parametrize("words", ["run", "compare --matchups", "sweep --vary rounds=1,9 --vary 1.limit=3,6", "tune"])
def test_every_command_serves_it(words):
    command, *options = words.split()
    assert cli_json(command, "highcard", *options, "--games", 500, "--out", "out")["game"] == "highcard"
    assert cli("plot", "out").stdout.endswith(".png\n")
    assert "rounds=5" in cli("rules", "highcard").stdout
    assert len(cli_json("replay", "highcard")["scores"]) == 4


def test_an_installed_package_registers_it_through_an_entry_point(tmp_path):
    write("plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    write("plugin-1.dist-info/entry_points.txt", "[cardsim.games]\nhighcard = tests.games.high_card\n")
    done = process("compare", "highcard", env=os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"})
    assert "picky is ahead of content" in done.stdout, done.stderr
