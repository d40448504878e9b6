"""Helpers that many tests share."""

import json
import math
import re
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from hypothesis import settings
from typer.testing import CliRunner

from simulator.cli import app

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
COMMAND = [sys.executable, "-m", "simulator"]


def examples(full):
    """Return settings for a property test: this many examples in the full tier, and fewer in the quick one."""
    share = settings().max_examples / settings.get_profile("full").max_examples
    return settings(max_examples=math.ceil(full * share))


def figures(document):
    """Return a document without what may differ between two runs of the same games."""
    document = getattr(document, "document", document)
    if isinstance(document, dict):
        return {key: figures(value) for key, value in document.items() if key not in ("timing", "saved")}
    return [figures(item) for item in document] if isinstance(document, list) else document


def cli(*words, input=None):
    """Run a command in this process. Not for failures with exit code 1, which end the process."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        return CliRunner().invoke(app, [str(word) for word in words], input=input, catch_exceptions=False)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def cli_json(*words):
    """Run a command that must succeed in this process, and return its JSON."""
    result = cli(*words, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout, parse_constant=_refuse)


def _refuse(constant):
    raise AssertionError(f"{constant} is not strict JSON")


def process(*words, **options):
    """Run a command to its end in a new process."""
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=240, **options)


def start(*words):
    """Start a command in a new process, and return that process."""
    return subprocess.Popen([*COMMAND, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for(condition, seconds=180):
    """Return the first true result of `condition`. The time limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def deals_saved(folder):
    """Return the deals that a folder's checkpoint holds for its unfinished jobs."""
    try:
        return sum(
            job["deals"] for job in json.loads(Path(folder, "checkpoint.json").read_text())["progress"]["under_way"]
        )
    except FileNotFoundError:
        return 0


def write(name, text):
    """Write dedented text to a file, and return its path."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return str(path)


def write_strategy(name, body, before="", game="shiesta", parameters=""):
    """Write a strategy file whose function's body starts on line 5, if `before` is one line."""
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    head = f"from simulator.games.{game} import *\n{textwrap.dedent(before)}\n"
    return write(name, f"{head}@strategy\ndef mine(view{parameters}):\n{body}\n")


def games_on(page):
    """Return the data that the page of a game gives its script."""
    return json.loads(re.search(r'type="application/json">(.*?)</script>', Path(page).read_text(encoding="utf-8"))[1])


def contents(folder):
    """Return the bytes of each file under a folder, by path."""
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def write_class_strategy(name, move="lay_cheapest(view)"):
    """Write a strategy that runs as plain Python, with its move on line 5."""
    head = "from simulator.games.shiesta import *\n@strategy\nclass Bot:\n    def __call__(self, view):\n"
    return write(name, f"{head}        return {move}\n")
