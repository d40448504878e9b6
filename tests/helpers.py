"""What many tests share."""

import json
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from typer.testing import CliRunner

from simulator.cli import app

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
COMMAND = [sys.executable, "-m", "simulator"]


def figures(document):
    """A document without what may differ between two plays of the same games."""
    document = getattr(document, "document", document)
    if isinstance(document, dict):
        return {key: figures(value) for key, value in document.items() if key not in ("timing", "saved")}
    return [figures(item) for item in document] if isinstance(document, list) else document


def cli(*words):
    """Run a command in this process. Not for failures with exit code 1, which end the process."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def cli_json(*words):
    result = cli(*words, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout, parse_constant=_refuse)


def _refuse(constant):
    raise AssertionError(f"{constant} is not strict JSON")


def process(*words, **options):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=240, **options)


def start(*words):
    return subprocess.Popen([*COMMAND, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for(condition, seconds=180):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def deals_saved(folder):
    """The deals of the current job in a folder's checkpoint."""
    try:
        return sum(
            job["deals"] for job in json.loads(Path(folder, "checkpoint.json").read_text())["progress"]["under_way"]
        )
    except FileNotFoundError:
        return 0


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return str(path)


def write_strategy(name, body, before="", game="shiesta", parameters=""):
    """A strategy file whose function's body starts on line 5, if `before` is one line."""
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    head = f"from simulator.games.{game} import *\n{textwrap.dedent(before)}\n"
    return write(name, f"{head}@strategy\ndef mine(view{parameters}):\n{body}\n")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def write_class_strategy(name, move="lay_cheapest(view)"):
    """A strategy that runs as plain Python, with its move on line 5."""
    head = "from simulator.games.shiesta import *\n@strategy\nclass Bot:\n    def __call__(self, view):\n"
    return write(name, f"{head}        return {move}\n")
