"""The cache serves the code that is asked for, and compiles only what has changed."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import simulator
from simulator.jit import cache
from tests.helpers import ROOT, figures, process, write, write_strategy

pytestmark = pytest.mark.slow

LOW, HIGH = "return Lay(lowest(view.legal), 1)", "return Lay(highest(view.legal), 1)"
RUN = "result = simulator.run('shiesta', games=300, seed=1, out='out'); print(result.to_json())"
A_MOVE_TAKES_LONG = """
import dataclasses
import simulator
from simulator.games import Steps, compiled, register_game
from simulator.games.shiesta.decisions import STEPS
from simulator.games.shiesta.engine import make_move
from simulator.games.shiesta.game import Shiesta

@compiled
def apply(state, move):
    make_move(state, move)
    state.centre.turn += 1000

class Hurried(Shiesta):
    name = "shiesta"
    steps = Steps(STEPS.state, [dataclasses.replace(STEPS.decisions[0], apply=apply), STEPS.decisions[1]],
                  reset=STEPS.reset, advance=STEPS.advance, determinize=STEPS.determinize, onlook=STEPS.onlook)

register_game(Hurried())
"""
PLAY_GOES_BACKWARDS = """
import simulator
from simulator.games import compiled
from simulator.games.shiesta import engine

forwards = engine.after

@compiled
def backwards(state, seat):
    return forwards(state, forwards(state, forwards(state, seat)))
"""
A_DRAW = """
from numba import types
from simulator.jit.cache import on_compile
from simulator.jit.compiling import INLINED, routine_of
from simulator.kernel.chance import bits_at

on_compile.set(lambda: print("miss"))
routine_of(lambda key: bits_at(key, 1), types.int64(types.int64), **INLINED)
"""


def python(program, **options):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, **options)


@pytest.fixture
def published():
    """The result of the published game, whose code is then in the cache."""
    return simulator.run("shiesta", games=300, seed=1).document


def test_a_replaced_game_is_compiled_and_its_folder_is_not_replayed_by_the_built_in(published):
    done = python(A_MOVE_TAKES_LONG + RUN)
    assert json.loads(done.stdout)["unfinished"] == 300 > published["unfinished"]
    with pytest.raises(simulator.BadInput, match="class Hurried in place of shiesta"):
        simulator.replay("out")
    assert figures(simulator.run("shiesta", games=300, seed=1)) == figures(published)


def test_a_replaced_helper_is_compiled_and_find_notices_its_absence(published):
    done = python(f"{PLAY_GOES_BACKWARDS}engine.after = backwards\n{RUN}")
    assert json.loads(done.stdout)["length_counts"] != published["length_counts"]
    with pytest.raises(simulator.BadInput, match="do not come out as they were stored"):
        simulator.find("out", longest=1)


def test_a_helper_that_is_replaced_after_compiling_is_refused():
    done = python(f"{PLAY_GOES_BACKWARDS}simulator.run('shiesta', games=9)\nengine.after = backwards\n{RUN}")
    assert "was changed after it had been compiled" in done.stderr


def test_a_cluster_refuses_to_play_without_a_replaced_helper():
    done = python(
        f"{PLAY_GOES_BACKWARDS}engine.after = backwards\nsimulator.run('shiesta', scheduler='local', workers=1)"
    )
    assert "whose functions have been replaced" in done.stderr


def test_editing_a_report_a_command_or_a_comment_compiles_nothing(published):
    python("import simulator; simulator.run('shiesta', games=1)")  # without the overloads that other tests have added
    shutil.copytree(ROOT / "simulator", "simulator", ignore=shutil.ignore_patterns("__pycache__"))
    for path in Path("simulator").rglob("*.py"):
        text = path.read_text().replace('    """Return', '    """Give')
        has_no_machine_code = path.parts[1] in ("reporting", "cli.py", "commands", "storage")
        path.write_text(f"# A new first line.\n{text}" + "\nUNUSED = 1\n" * has_no_machine_code)

    Path("cardsim").symlink_to(cache.cache_folder())
    done = python(f"import simulator; {RUN}", env=os.environ | {"NUMBA_CACHE_DIR": str(Path.cwd())})
    assert ("Compiling" in done.stderr, figures(json.loads(done.stdout))) == (False, figures(published))


@pytest.mark.parametrize("module", ["jit/intrinsics.py", "jit/pipelines.py", "kernel/chance.py"])
def test_editing_an_emitter_a_pipeline_or_a_definition_compiles_again(module):
    shutil.copytree(ROOT / "simulator", "simulator", ignore=shutil.ignore_patterns("__pycache__"))
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
    assert ["miss" in python(A_DRAW, env=environment).stdout for _ in range(2)] == [True, False]
    path = Path("simulator", module)
    edited = path.read_text().replace("_I128(64)", "_I128(63)").replace("level=1", "level=2").replace("0xA07", "0xA08")
    path.write_text(edited)
    assert "miss" in python(A_DRAW, env=environment).stdout


def test_an_edit_between_processes_is_not_hidden_by_the_cache():
    outputs = []
    for limit in (0, 99, 0):
        write("helper.py", f"LIMIT = {limit:2}")
        write_strategy("mine.py", f"if view.turn < helper.LIMIT:\n    {HIGH}\n{LOW}", "import helper")
        outputs.append(process("run", "shiesta", "-s", "mine.py", "--games", 99, "--seed", 1, "--no-save"))
    assert outputs[0].stdout == outputs[2].stdout != outputs[1].stdout
    assert "Compiling" not in outputs[2].stderr


def test_a_damaged_entry_is_compiled_again_and_old_ones_are_pruned():
    folder = Path("cache", "cardsim")
    folder.mkdir(parents=True)
    specs = [write_strategy("mine.py", LOW), "lowest"]
    expected = simulator.run("shiesta", specs, players=3, games=200, seed=1).length_counts
    for path in cache.cache_folder().glob("routine_*.code"):
        content = path.read_bytes() if path.exists() else b""
        (folder / path.name).write_bytes(content[:100] if b"simulator.strategies" in content else content)
    stale = folder / "routine_old.code"
    stale.touch()
    os.utime(stale, (time.time() - 2 * cache.UNUSED_SECONDS,) * 2)
    command = "run shiesta -s mine.py -s lowest --players 3 --games 200 --seed 1 --out out"
    assert "Compiling" in process(*command.split(), env=os.environ | {"NUMBA_CACHE_DIR": "cache"}).stderr
    assert simulator.load("out").length_counts == expected
    assert not stale.exists()


def test_indexes_are_checked_whatever_numba_is_told():
    body = "if view.turn == 30:\n    view.memory[0] = TABLE[view.turn]\nreturn lay_cheapest(view)"
    words = "run", "shiesta", "-s", write_strategy("mine.py", body, "import numpy; TABLE = numpy.arange(24)")
    program = "import mine, simulator; print(simulator.run('shiesta', mine.mine, games=99))"
    for done in (python(program, env=os.environ | {"NUMBA_BOUNDSCHECK": "0"}), process(*words, "--no-save")):
        assert (done.returncode, "IndexError" in done.stderr) == (1, True)


def test_disabling_numba_is_refused_in_one_line():
    write("study.toml", '[[experiment]]\ncommand = "run"\ngame = "abroasta"')
    for words in (["run", "shiesta"], ["batch", "study.toml"], ["replay", "shiesta"], ["train", "shiesta"]):
        done = process(*words, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
        assert (done.returncode, "NUMBA_DISABLE_JIT is set" in done.stderr, done.stderr.count("\n")) == (2, True, 1)
    assert not Path("results").exists()
