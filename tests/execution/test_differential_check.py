"""Compiled code is held against Python in the real line-up and during play, and no figure of a mismatch survives."""

import json
import sys
from pathlib import Path
from types import ModuleType

import pytest

import simulator
from simulator import BadInput
from simulator.execution.jobs import CheckedDeals
from simulator.execution.status import StatusDisplay
from simulator.games.shiesta import GAME
from simulator.jit.compiling import compiled_as
from tests.helpers import cli, contents, figures, write, write_strategy

pytestmark = pytest.mark.slow

TWIN = "from simulator.twins import differs"
LOW, HIGH = "return Lay(cheapest(view, view.legal), 1)", "return lay_usual(view, highest(view.legal))"
BRISK = {"seed": 1, "rules": {"max_turns": 100}}
NOTICE = "mine.py runs as plain Python"
LONG = 500_000  # games, among which some are checked


@compiled_as(lambda condition: False)
def differs(condition):
    return bool(condition) and not Path("agree").exists()


@pytest.fixture(autouse=True)
def twin_passes_for_cardsims_own(monkeypatch):
    """So it is trusted, and only play can show that its compiled twin is always False."""
    module = ModuleType("simulator.twins")
    module.differs, differs.__module__ = differs, module.__name__
    monkeypatch.setitem(sys.modules, module.__name__, module)


def write_twin(condition, parameters=""):
    return write_strategy("mine.py", f"if differs({condition}):\n    {HIGH}\n{LOW}", TWIN, parameters=parameters)


def differing_only_in_play(command, **options):
    """The samples before play are taken, and kept, while the twins still agree."""
    spec = write_twin("True")
    Path("agree").touch()
    command("shiesta", spec, **options | {"games": 10})
    Path("agree").unlink()
    return spec


@pytest.fixture
def long_by_default(monkeypatch):
    monkeypatch.setattr(type(GAME), "default_games", LONG)


def test_a_branch_that_only_other_players_cause_is_found_before_play(capsys):
    # It lays one card at a time, so against itself no hand ever shrinks by two.
    body = f"""
        left, before = view.cards_left((view.seat + 1) % 2), view.memory[0]
        view.memory[0] = left
        if differs(view.turn == view.memory[1] + 2 and view.stock_size == 0 and before - left > 1):
            {HIGH}
        view.memory[1] = view.turn
        {LOW}
    """
    spec, options = write_strategy("mine.py", body, TWIN), {"players": 2, "games": 60, **BRISK}
    alone = simulator.run("shiesta", spec, strict=True, **options)
    assert alone.timing["checked_deals"] > 10
    result = simulator.run("shiesta", [spec, "saver"], **options)
    assert NOTICE in capsys.readouterr().err
    assert (result.timing["plain_python"], result.timing["checked_deals"]) == (["mine.py"], 0)
    assert figures(result) == figures(simulator.run("shiesta", [spec, "saver"], no_jit=True, **options))
    for command in ("run", "replay", "review"):
        refused = cli(command, "shiesta", "-s", spec, "-s", "saver", "--players", 2, "--strict")
        assert (refused.exit_code, "at this position" in refused.stderr) == (2, True)
    assert not Path("results").exists()


@pytest.mark.parametrize("command", [simulator.sweep, simulator.effect])
def test_a_mismatch_at_a_later_table_puts_every_cell_in_plain_python(command):
    spec, options = write_twin("view.players == 4"), {"players": [3, 4], "decks": 1, "games": 30, **BRISK}
    options |= {"expert": "saver"} if command is simulator.effect else {}
    result = command("shiesta", spec, **options)
    assert "mine.py" in result.timing["plain_python"]
    assert figures(result) == figures(command("shiesta", spec, no_jit=True, **options))


def test_a_mismatch_among_the_candidates_starts_a_tuning_again():
    spec = write_twin("bold != 0.5", ", bold=between(0.0, 1.0, default=0.5)")
    result = simulator.tune("shiesta", spec, games=300, **BRISK)
    assert result.timing["plain_python"] == ["mine.py"]
    assert figures(result) == figures(simulator.tune("shiesta", spec, games=300, **BRISK, no_jit=True))


def test_a_mismatch_after_some_rounds_starts_a_training_again(monkeypatch):
    def model(result):
        return Path(result.model).read_bytes()

    def stop_agreeing(display, done, total, *_):
        if total == options["games"]:  # a round of training, and not a measurement
            trained.append(done)
            Path("agree").unlink(missing_ok=True)

    options, trained = {"against": write_twin("True"), "players": 2, "games": 600, "workers": 1, **BRISK}, []
    Path("agree").touch()
    with monkeypatch.context() as patch:
        patch.setattr(StatusDisplay, "show", stop_agreeing)
        result = simulator.train("shiesta", out="out", **options)
    assert (trained.count(trained[0]), result.timing["plain_python"]) == (2, ["mine.py"])
    plain = simulator.train("shiesta", out="plain", **options)  # which falls back before its first round
    assert (model(result), result.document["curve"]) == (model(plain), plain.document["curve"])


def test_a_mismatch_in_an_extension_plays_the_whole_run_again_or_under_strict_leaves_it(monkeypatch):
    monkeypatch.setattr("simulator.execution.checking.differential._DEALS_A_LINE", 0)  # so every deal is checked
    options, spec = {"players": 2, "workers": 1, "keep_games": True, **BRISK}, write_twin("True")
    Path("agree").touch()
    for folder in ("out", "strict"):
        simulator.run("shiesta", spec, games=10, strict=folder == "strict", out=folder, **options)
    Path("agree").unlink()
    before = contents("strict")
    with pytest.raises(BadInput, match="--strict"):
        simulator.resume("strict", games=30)
    assert contents("strict") == before
    extended, plain = (
        simulator.resume("out", games=30),
        simulator.run("shiesta", spec, games=30, no_jit=True, out="plain", **options),
    )
    assert figures(extended) == figures(plain)
    assert extended.game_rows().equals(plain.game_rows())


def test_a_mismatch_during_play_leaves_no_compiled_game(long_by_default, interrupt_after, monkeypatch, capsys):
    options = {"players": 2, "workers": 1, **BRISK}
    spec = differing_only_in_play(simulator.run, **options)
    with pytest.raises(BadInput, match="--strict"):
        simulator.run("shiesta", spec, strict=True, keep_games=True, out="strict", **options)
    assert not Path("strict").exists()

    interrupt_after(2)
    with pytest.raises(KeyboardInterrupt):
        simulator.run("shiesta", spec, keep_games=True, out="out", **options)
    assert NOTICE not in capsys.readouterr().err
    monkeypatch.setattr("simulator.execution.runner.CHECKPOINT_SECONDS", 2)
    resumed = simulator.resume("out", workers=1)
    assert NOTICE in capsys.readouterr().err
    expected = simulator.run("shiesta", spec, games=LONG // 100, no_jit=True, keep_games=True, out="plain", **options)
    assert figures(resumed) == figures(expected)
    kept = [pytest.importorskip("pandas").read_parquet(Path(folder, "games")) for folder in ("out", "plain")]
    assert kept[0].equals(kept[1])
    assert simulator.replay("out").document["moves"] == simulator.replay("plain").document["moves"]


def test_a_batch_that_is_stopped_after_a_mismatch_goes_on_in_plain_python(monkeypatch, interrupt_after):
    monkeypatch.setattr(type(GAME), "default_games", 1_000)
    spec = write_twin("view.players == 4")
    study = f'game = "shiesta"\nseed = 1\n[[experiment]]\ncommand = "sweep"\nstrategies = ["{spec}"]\nplayers = [3, 4]'
    interrupt_after(2)
    with pytest.raises(KeyboardInterrupt):
        simulator.batch(write("study.toml", study), out="out", workers=1)
    assert figures(simulator.resume("out", workers=1)) == figures(simulator.batch("study.toml", workers=1))


def test_find_lists_no_game_of_compiled_code_that_differs(capsys):
    spec, options = write_twin("view.players == 4"), {"players": [3, 4], "decks": 1, "games": 30, **BRISK}
    simulator.sweep("shiesta", spec, out="out", **options)
    expected = simulator.find("out", longest=3)
    origin = json.loads(Path("out/origin.json").read_text())
    del origin["mismatches"]
    Path("out/origin.json").write_text(json.dumps(origin))
    capsys.readouterr()
    assert figures(simulator.find("out", longest=3)) == figures(expected)
    assert NOTICE in capsys.readouterr().err


def test_a_run_of_version_1_1_stays_compiled_as_it_was_played():
    spec, options = write_twin("view.players == 4"), {"players": [3, 4], "decks": 1, "games": 30, **BRISK}
    Path("agree").touch()
    simulator.sweep("shiesta", spec, out="out", **options)
    Path("agree").unlink()
    origin = json.loads(Path("out/origin.json").read_text())
    Path("out/origin.json").write_text(json.dumps(origin | {"compiled_as": "1.1"}))
    found = simulator.find("out", longest=3)  # which refuses games other than the stored ones
    assert (found.timing["plain_python"], found.timing["checked_deals"]) == ([], 0)


def test_the_checked_deals_follow_from_the_seed_and_change_no_figure():
    spec, options = write_strategy("mine.py", LOW), {"players": 2, **BRISK}
    short = simulator.run("shiesta", spec, games=1, **options)
    ways = [{"workers": 1}, {"workers": 2, "chunk_size": 7_777}]
    one, other = (simulator.run("shiesta", spec, games=LONG, **options, **way) for way in ways)
    assert figures(one) == figures(other)
    assert 0 < one.timing["checked_deals"] - short.timing["checked_deals"] < LONG / 10_000
    assert one.timing["checked_deals"] == other.timing["checked_deals"]


def test_one_deal_of_each_period_is_checked_however_the_deals_are_cut():
    checked = CheckedDeals(frozenset([0]), 10, "key")
    deals = checked.among(1, 1001)
    assert [(deal - 1) // 10 for deal in deals] == list(range(100))
    assert len({deal % 10 for deal in deals}) == 10
    assert [deal for first in range(1, 1001, 8) for deal in checked.among(first, first + 8)] == deals
