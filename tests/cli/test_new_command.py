"""The how-to's files, put into a copy of the package, are a whole command."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, write

pytestmark = pytest.mark.slow

SESSION = """
import simulator
from tests.helpers import cli

assert "longest" in simulator.__all__
assert re.search(r"sweep .* longest .* batch ", cli("--help").stdout, re.S)
printed = cli("longest", "shiesta", "--games", 9, "--out", "out").stdout
most = simulator.load("out").most
assert f"more than {most} turns" in printed
assert cli("resume", "out").stdout == printed
assert max(simulator.replay("out", game=game).length for game in range(1, 10)) == most
assert simulator.batch("study.toml")["mine"].table.most[0] > 0
assert simulator.longest("shiesta", games=9, seed=1, reverse=True).setup["reverse"]
assert cli("report", "out").exit_code == 0
"""


def test_a_command_needs_only_its_own_files():
    shutil.copytree(ROOT / "simulator", "simulator")
    page = (ROOT / "docs/how-to/add-a-command.md").read_text(encoding="utf-8")
    files = re.findall(r"^```py\n# (\S+)\n(.*?)^```", page, re.M | re.S)
    assert [Path(name).exists() for name, _ in files] == [False] * 4
    for name, text in files:
        write(name, text)
    write("study.toml", "[[experiment]]\nname = 'mine'\ncommand = 'longest'\ngame = 'shiesta'\ngames = 9")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path.cwd()), str(ROOT)])}
    done = subprocess.run(
        [sys.executable, "-c", f"import re{SESSION}"], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr
