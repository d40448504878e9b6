"""Results, progress, plots and `play` in a real Jupyter kernel."""

import base64
import json
import os
import re

import pytest
from jupyter_client.manager import KernelManager

import simulator
from tests.helpers import DATA, ROOT, write

pytestmark = pytest.mark.slow

STORED = DATA / "format-1" / "finished" / "compare"


@pytest.fixture(scope="module")
def execute(tmp_path_factory):
    """Run a cell, and give its outputs by kind. `typed` are the answers to its prompts."""
    folder = tmp_path_factory.mktemp("notebook")
    manager = KernelManager()
    manager.kernel_spec_manager.kernel_dirs = []  # so that the kernel is this Python, and none that the user installed
    surroundings = {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(folder), "COLUMNS": "80"}
    manager.start_kernel(cwd=folder, env=os.environ | surroundings)
    client = manager.client()

    def run_cell(code, typed=()):
        outputs, answers = {"stdout": "", "stderr": ""}, iter(typed)

        def collect(message):
            kind, content = message["msg_type"], message["content"]
            if kind == "stream":
                outputs[content["name"]] += content["text"]
            elif kind in ("execute_result", "display_data"):
                outputs[kind] = content["data"]

        def answer(request):
            client.input(next(answers))

        hooks = {"output_hook": collect, "stdin_hook": answer}
        reply = client.execute_interactive(code, allow_stdin=bool(typed), timeout=600, **hooks)["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return outputs

    try:
        client.start_channels()
        client.wait_for_ready(timeout=240)
        run_cell(f"import simulator\nresult = simulator.load({str(STORED)!r})")
        yield run_cell
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_result_is_html_and_the_same_plain_text_as_anywhere(execute, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = str(simulator.load(STORED))
    assert "Ranking" in text
    assert execute("print(result, end='')") == {"stdout": text, "stderr": ""}
    assert execute("text = str(result)") == {"stdout": "", "stderr": ""}
    shown = execute("result")
    assert shown["execute_result"]["text/plain"].strip() == text.strip()
    assert all(tag in shown["execute_result"]["text/html"] for tag in ("<table>", "<img "))
    assert "display_data" not in shown


def test_the_example_notebook_runs_and_each_cell_shows_something(execute):
    cells = json.loads((ROOT / "examples/decks.ipynb").read_text(encoding="utf-8"))["cells"]
    _, *shown, saved = (execute("".join(cell["source"])) for cell in cells if cell["cell_type"] == "code")
    assert all(each["execute_result"].keys() & {"text/html", "image/png"} for each in shown)
    assert not any("Error" in each["stderr"] + each["stdout"] or "Warning" in each["stderr"] for each in shown)
    assert "lengths-by-decks.pdf" in saved["execute_result"]["text/plain"]


@pytest.mark.parametrize("first", ["", "%matplotlib inline"])
def test_a_plot_shows_itself_whatever_the_style(execute, first):
    cell = f"{first}\nimport matplotlib\nmatplotlib.rcParams['text.usetex'] = True\nresult.plot()"
    assert base64.b64decode(execute(cell)["execute_result"]["image/png"]).startswith(b"\x89PNG")


def test_a_long_run_shows_its_progress_and_then_erases_it(execute, tmp_path):
    slow = """
        import time
        from simulator.games.shiesta import lay_cheapest, strategy

        @strategy
        def slow(view):
            time.sleep(0.1)
            return lay_cheapest(view)
    """
    execute(f"%run {tmp_path / write('slow.py', slow)}")
    run = "simulator.run('shiesta', slow, games=20, rules={'max_turns': 1}, no_jit=True, workers=1, seed=1, quiet=%s);"
    shown = execute(run % False)
    assert re.search(r"\r *\d+% \d+ games, .* left *\r.*\r$", shown["stderr"])
    assert "display_data" not in shown
    assert execute(run % True) == {"stdout": "", "stderr": ""}


def test_play_asks_for_moves_in_the_notebook(execute):
    play = "simulator.play('shiesta', 'lowest', players=2, seed=1, workers=1);"
    assert "Your move" in execute(play)["stdout"]  # an unattended notebook has no input, which ends the game
    shown = execute(play, typed=["keep", "quit"])
    assert shown["stdout"].count("Your move") == 2
    assert "display_data" not in shown
