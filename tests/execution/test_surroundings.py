"""A command in bad surroundings: lost streams, early signals, no threads, odd names and broken plug-ins."""

import os
import pty
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

import simulator
from tests.helpers import COMMAND, cli, deals_saved, figures, wait_for, write, write_strategy

STUDY = 'game = "shiesta"\ncommand = "run"\ngames = 100\n' + "[[experiment]]\n" * 3


@pytest.mark.slow
@pytest.mark.parametrize("redirection", ["", ">&- 2>&- <&-", ">/dev/null 2>/dev/full"])
def test_a_batch_is_played_whole_though_nobody_reads(redirection):
    reading, writing = os.pipe()
    os.close(reading)
    command = shlex.join([*COMMAND, "batch", write("study.toml", STUDY), "--out", "out"])
    done = subprocess.run(f"{command} {redirection}", shell=True, stdout=writing, stderr=writing, timeout=240)
    os.close(writing)
    assert (done.returncode, len(simulator.load("out").experiments)) == (0, 3)


@pytest.mark.slow
def test_play_goes_on_when_the_terminal_is_closed():
    terminal, ours = pty.openpty()
    words = ["run", "shiesta", "--games", "1e12", "--workers", "1", "--out", "out"]
    running = subprocess.Popen([*COMMAND, *words], stdout=ours, stderr=ours)
    try:
        before = wait_for(lambda: deals_saved("out"))
        os.close(ours)
        os.close(terminal)
        running.send_signal(signal.SIGHUP)
        wait_for(lambda: deals_saved("out") > before or running.poll())
        running.terminate()
        assert running.wait(60) == 143
    finally:
        running.kill()


@pytest.mark.parametrize("module", ["typer", "numba"])
def test_ctrl_c_during_an_import_is_quiet(module):
    script = f"""
        import signal, sys
        from simulator.__main__ import main

        class Interrupter:
            def find_spec(name, path, target):
                try:
                    if name == "{module}":
                        signal.raise_signal(signal.SIGINT)
                except KeyboardInterrupt:
                    raise ImportError("as an extension module does") from None

        sys.meta_path.insert(0, Interrupter)
        main()
    """
    done = subprocess.run([sys.executable, write("early.py", script), "run", "shiesta"], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (130, False)


def test_fewer_threads_play_the_same_games_and_none_is_an_error(monkeypatch):
    whole = simulator.run("shiesta", games=100, seed=1)
    allowed, start = iter(range(1)), threading.Thread.start

    def start_if_allowed(thread):
        if next(allowed, None) is None:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_if_allowed)
    assert figures(simulator.run("shiesta", games=100, seed=1, workers=8)) == figures(whole)
    with pytest.raises(simulator.CardsimError, match="refuses to start a thread"):
        simulator.run("shiesta", games=100)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf_8_are_kept_and_printed_as_they_are():
    name = os.fsdecode(b"caf\xe9")
    mine = write_strategy(f"{name}.py", "return lay_cheapest(view)")
    result = cli("run", "shiesta", "-s", mine, "-s", "saver", "--games", 8, "--keep-games", "--out", name)
    assert b"Saved in caf\xe9\n" in result.stderr_bytes
    assert cli("resume", name).exit_code == cli("replay", name).exit_code == 0
    Path(name).rename("out")
    assert pd.read_parquet("out/games").strategy_1[0].startswith("caf")


@pytest.mark.parametrize(("source", "cause"), [("1 / 0", "ZeroDivisionError.*line 1"), ("", "registers no game")])
def test_a_broken_plug_in_troubles_only_those_who_ask_for_it(source, cause, monkeypatch):
    write("plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    write("plugin-1.dist-info/entry_points.txt", "[cardsim.games]\nbroken = broken_game\n")
    write("broken_game.py", source)
    monkeypatch.syspath_prepend(Path.cwd())
    assert "Did you mean saver?" in cli("run", "shiesta", "-s", "savr").stderr
    assert "Did you mean equal?" in cli("run", "shiesta", "--rule", "equl=true").stderr
    with pytest.raises(simulator.BadInput, match=cause):
        simulator.run("broken")
    sys.modules.pop("broken_game", None)


@pytest.mark.slow
def test_a_first_answer_needs_none_of_the_packages_that_a_clone_defers():
    script = """
        import sys
        from simulator.cli import app

        for command in ("run", "compare", "sweep"):
            app([command, "shiesta", "--games", "8"], standalone_mode=False)
        deferred = {"cmaes", "distributed", "jinja2", "matplotlib", "pandas", "pettingzoo", "pyarrow"}
        print(sorted(deferred & set(sys.modules)))
    """
    assert subprocess.check_output([sys.executable, write("first.py", script)], text=True).endswith("\n[]\n")
