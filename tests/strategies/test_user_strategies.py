"""Users' strategies: from files and as objects, compiled and plain, right and wrong."""

import json
import os
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator import BadInput, StrategyFailed
from simulator.games.shiesta import GAME, Lay, Rank, between, cheapest, highest, lay_cheapest, lowest, strategy, without
from tests.helpers import cli, cli_json, figures, process, write, write_strategy

LOW, HIGH = "return Lay(lowest(view.legal), 1)", "return Lay(highest(view.legal), 1)"


def lengths(spec, game="shiesta", games=200, **options):
    return simulator.run(game, [spec, "lowest"], players=3, games=games, seed=1, **options).length_counts


@strategy
def lays_low(view):
    return Lay(lowest(view.legal), 1)


@strategy
def lays_high(view):
    return Lay(highest(view.legal), 1)


def test_a_strategy_reads_as_the_design_wants():
    @strategy
    def patient(view, worth=between(0, 20, default=6)):
        others = without(view.legal, Rank.TEN)
        rank = cheapest(view, others if others and view.pile_size < worth else view.legal)
        return Lay(rank, view.copies(rank))

    swept = simulator.sweep("shiesta", [patient, "saver"], vary={"1.worth": [0, 20]}, games=500, seed=1).cells
    assert list(swept.spec[::2]) == ["patient:worth=0", "patient:worth=20"]
    assert swept.mean_length[0] != swept.mean_length[2]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["shiesta", "abroasta"])
def test_new_writes_a_working_strategy_and_never_over_a_file(game):
    assert cli("new", game, "mine.py").exit_code == 0
    assert lengths("mine.py", game, 20) == lengths("mine.py", game, 20, no_jit=True)
    Path("mine.py").write_text("precious")
    assert cli("new", game, "mine.py").exit_code == 2
    assert Path("mine.py").read_text() == "precious"


@pytest.mark.slow
def test_helpers_constants_memory_and_chance_work_compiled_and_plain():
    write("tools.py", "import numpy as np\nWEIGHTS = np.arange(15) % 4\ndef weight(rank):\n    return WEIGHTS[rank]\n")
    helpers = """
        import enum, math, numba, tools
        from simulator.games.shiesta.strategies.baselines import saver
        class Mood(enum.IntEnum):
            CALM = 1
            WILD = 2
        @numba.njit
        def triangle(n):
            return 0 if n <= 0 else n + triangle(n - 1)
    """
    body = """
        view.memory[0] += 1
        if mood == Mood.WILD and view.random() < math.sqrt(0.25):
            return Lay(view.random_member(view.legal), count=1)
        if has(view.legal, Rank.TEN) and triangle(int(view.memory[0]) % 4) > tools.weight(view.top) and bold:
            rank = Rank.TEN if view.pile_size else lowest(view.legal)
            return Lay(rank, 1)
        return saver(view)
    """
    write_strategy("mine.py", body, helpers, parameters=", mood=Mood.CALM, bold=True")
    assert lengths("mine.py:mood=Wild") == lengths("mine.py:mine:mood=wild", no_jit=True) != lengths("mine.py")


def test_a_rank_is_a_number_wherever_it_stands():
    @strategy
    def mixes(view, floor: float = 0):
        best = Rank.ACE
        for rank in Rank:
            best = min(best, rank) if view.legal >> rank & 1 else best
        for rank in (2, Rank.THREE, Rank.FOUR.value):
            best = max(best, 0 * rank)
        return Lay(best, 1)

    assert mixes.parameters["floor"].compiled_type is float
    assert lengths(mixes) == lengths(mixes, no_jit=True) == lengths(lays_low)


def test_a_fault_of_an_object_names_the_call_that_shows_it():
    @strategy
    def wrong(view):
        return Lay(0, 0)

    with pytest.raises(StrategyFailed) as first:
        lengths(wrong)
    with pytest.raises(StrategyFailed, match="illegal move"):
        eval(str(first.value).partition("To see the game: ")[2], {"simulator": simulator, "wrong": wrong})


def test_memory_is_wiped_between_games():
    @strategy
    def checks(view):
        if view.memory[1] > view.turn:
            raise ValueError("a turn of an earlier game")
        view.memory[1] = view.turn
        return lay_cheapest(view)

    assert lengths(checks) == lengths("lowest")


@pytest.mark.slow
def test_files_of_one_name_and_edits_never_run_the_wrong_code():
    low, high = lengths(lays_low), lengths(lays_high)
    assert low != high
    for folder, choice in (("a", "lowest"), ("b", "highest")):
        write(
            f"{folder}/helper.py",
            f"from simulator.games.shiesta import *\ndef pick(ranks):\n    return {choice}(ranks)",
        )
        write_strategy(f"{folder}/mine.py", "return Lay(pick(view.legal), 1)", "from helper import pick")
    assert (lengths("a/mine.py"), lengths("b/mine.py")) == (low, high)
    together = simulator.run("shiesta", ["a/mine.py", "b/mine.py"], games=200, seed=1)
    assert together.length_counts == simulator.run("shiesta", [lays_low, lays_high], games=200, seed=1).length_counts

    stamp = Path("a/helper.py").stat().st_mtime_ns
    Path("a/helper.py").write_text(Path("b/helper.py").read_text())
    os.utime("a/helper.py", ns=(stamp, stamp))
    assert lengths("a/mine.py") == high


@pytest.mark.parametrize("decorator", ["numba.vectorize", "numba.njit('int64(float64)')"])
def test_helpers_under_numbas_own_decorators_keep_their_meaning_and_follow_edits(decorator):
    for factor, expected in ((0, lays_low), (2, lays_high)):
        helper = f"import numba\n@{decorator}\ndef scale(x): return x * {factor} + {0.5 if 'njit' in decorator else 0}"
        write_strategy("mine.py", f"if scale(1.0):\n    {HIGH}\n{LOW}", helper)
        assert lengths("mine.py") == lengths(expected)


def test_a_constant_changed_in_a_notebook_is_compiled_afresh():
    limits = np.zeros(1)

    @strategy
    def switches(view):
        return Lay(highest(view.legal) if view.turn < limits[0] else lowest(view.legal), 1)

    assert lengths(switches) == lengths(lays_low)
    limits[0] = 1e9
    assert lengths(switches) == lengths(lays_high)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_plays_the_same(encoding):
    text = Path(write_strategy("mine.py", LOW)).read_text()
    Path("Моя стратегия.py").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert lengths("Моя стратегия.py") == lengths("mine.py")


@pytest.mark.parametrize(
    ("body", "before", "expected"),
    [
        ("return Lay(", "", ["syntax error", "line 5"]),
        (LOW, "1 / 0", ["ZeroDivisionError", "line 2"]),
        (LOW, "import nowhere", ["nowhere", "line 2"]),
        (f"x = view.pile_sise\n{LOW}", "", ["pile_sise", "line 5", "Did you mean view.pile_size"]),
        (f"x = 1\ny = TABEL[1]\n{LOW}", "TABLE = {1: 2}", ["TABEL", "line 6"]),
        (f"x = len(view.hand)\n{LOW}", "", ["ranks or cards", "line 5"]),
        (f"import random\n{LOW}", "", ["view.random()"]),
        (
            f"Die().roll()\n{LOW}",
            "import random\nclass Die:\n  def roll(self): return random.random()",
            ["view.random()"],
        ),
        ("x = 1\nreturn Lay(lowest(view.legal) / 1, 1)\nx = 2", "", ["whole number", "line 6"]),
        ("return lowest(view.legal)", "", ["must return Lay(rank, count)", "line 5"]),
        (f"view.legal = 3\n{LOW}", "", ["line 5"]),
        (f"bad(view)\n{LOW}", "def bad(view): return view.stock", ["stock", "line 2"]),
        (f"random.random()\n{LOW}", "import random", ["view.random()"]),
        (f"def coin(): return np.random.rand()\ncoin()\n{LOW}", "import numpy as np", ["view.random()"]),
        (f"np.random.rand()\n{LOW}", "import numpy as np", ["view.random()"]),
    ],
)
def test_a_file_that_cannot_be_used_is_bad_input(body, before, expected):
    result = cli("run", "shiesta", "-s", write_strategy("mine.py", body, before), "--games", 5)
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(words in result.stderr for words in expected), result.stderr
    assert len(result.stderr.splitlines()) <= 4
    assert not Path("results").exists()


def test_a_file_must_hold_one_strategy_of_this_game():
    write("none.py", "x = 1")
    write_strategy("other.py", "return WAIT", game="abroasta")
    write_strategy("two.py", LOW, f"@strategy\ndef yours(view): {HIGH}")
    cases = {"gone.py": "no file", "none.py": "no strategy", "other.py": "plays abroasta", "two.py": "two.py:yours"}
    for spec, expected in cases.items():
        with pytest.raises(BadInput, match=expected):
            lengths(spec)
    assert lengths("two.py:Yours") == lengths(lays_high)


@pytest.mark.parametrize("no_jit", [False, True])
@pytest.mark.parametrize(
    ("body", "before", "expected"),
    [
        (f"if view.turn > 30:\n    return Lay(lowest(view.legal), 9)\n{LOW}", "", ["illegal move", "line 6"]),
        (f"x = 1 // (view.turn - 7)\n{LOW}", "", ["ZeroDivisionError", "line 5"]),
        (f"view.memory[view.turn] = 1\n{LOW}", "", ["IndexError", "line 5"]),
        (f"view.hand_size(view.turn)\n{LOW}", "", ["no such seat", "line 5"]),
        (
            f"look(view.turn)\n{LOW}",
            "import numpy\nROW = numpy.zeros(9)\ndef look(i): return ROW[i]",
            ["IndexError", "line 4"],
        ),
        (
            f"x = deep(view.turn)\n{LOW}",
            "def deep(n): return 0 if n < 0 else deep(n + 1) // 2 + 1",
            ["RecursionError", "line 2"],
        ),
        (f"x = 1\nopen('x')\n{LOW}", "", ["FileNotFoundError", "line 6"]),
        (f"for x in view.legal - view.legal: pass\n{LOW}", "", ["TypeError", "line 5", "each(x)"]),
        (f"if view.turn < 9:\n    {LOW}", "", ["returned None"]),
    ],
)
def test_a_fault_names_the_line_what_was_legal_and_the_replay(body, before, expected, no_jit):
    with pytest.raises(StrategyFailed) as failure:
        simulator.compare(
            "shiesta", [write_strategy("mine.py", body, before), "saver"], games=99, seed=1, no_jit=no_jit
        )
    message = str(failure.value)
    assert all(words in message for words in ["mine.py", "Legal was", "cardsim replay shiesta", *expected]), message


@pytest.mark.slow
def test_the_replay_that_a_fault_names_shows_it():
    write_strategy("mine.py", "return WAIT", game="abroasta")
    failed = process("run", "abroasta", "-s", "mine.py", "--rule", "target=7", "--json")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "Traceback" not in failed.stderr
    assert "must_move" in failed.stderr
    command = next(line for line in failed.stderr.splitlines() if "cardsim replay" in line).partition("cardsim")[2]
    shown = process(*shlex.split(command))
    assert shown.returncode == 1
    assert "must move" in shown.stdout
    assert "illegal move: WAIT" in shown.stderr


def test_what_numba_cannot_compile_runs_as_plain_python(monkeypatch):
    monkeypatch.setattr(type(GAME), "default_games", 1_000)
    body = "print('thinking')\nreturn Lay(lowest(view.legal), int(Fraction(2, 2)))"
    words = "run", "shiesta", "-s", write_strategy("mine.py", body, "from fractions import Fraction"), "-s", "saver"
    result = cli(*words, "--json", "--out", "out")
    document = json.loads(result.stdout)
    assert (document["games"], document["timing"]["plain_python"]) == (10, ["mine.py"])
    assert re.search(r"mine.py runs as plain Python.*Fraction.*\n.*line 6", result.stderr)
    assert cli_json("replay", "out")["timing"]["plain_python"] == ["mine.py"]
    refused = cli(*words, "--strict", "--out", "strict")
    assert (refused.exit_code, "line 6" in refused.stderr, Path("strict").exists()) == (2, True, False)
    assert lengths("mine.py") == lengths("mine.py", no_jit=True) == lengths(lays_low)
    assert figures(simulator.run("shiesta", games=9, seed=1, no_jit=True)) == figures(
        simulator.run("shiesta", games=9, seed=1)
    )


def test_a_folder_of_the_first_release_replays_with_the_compiled_meaning():
    write_strategy("mine.py", f"if 2 ** -view.turn:\n    {HIGH}\n{LOW}")
    simulator.run("shiesta", ["mine.py", "saver"], games=3, seed=1, out="out")

    def replayed(source, *strategies, **options):
        return simulator.replay(source, strategies, **options).document["moves"]

    high, low = (replayed("shiesta", each, "saver", seed=1) for each in (lays_high, lays_low))
    assert replayed("out") == high != low
    for name, added in (("origin.json", '"checked"'), ("result.json", '"plain_python"')):
        Path("out", name).write_text(Path("out", name).read_text().replace(added, '"unknown"'))
        assert replayed("out") == low  # the first time round, as one that was stopped then and has been finished since
