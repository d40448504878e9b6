"""The launchers, in a copy of the clone, with a stand-in for Python that records its calls and installs nothing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, wait_for, write

PACKAGES = Path("a clone/.venv/lib/python3/site-packages")
FAKE_PYTHON = f"""
    #!/usr/bin/env bash
    [ "$1" != -c ] || {{ [ "$2" = "import pip" ] || exec "{sys.executable}" "$@"; exit; }}
    echo "$*" >>"$CALLS"
    case $2 in
        venv) rm -rf "$4" && mkdir -p "$4/bin" "$4/lib/python3/site-packages" && cp "$0" "$4/bin/python" ;;
        pip) eval "$PIP" ;;
        pytest) exit "$PYTEST_STATUS" ;;
    esac
"""


@pytest.fixture(autouse=True)
def clone(monkeypatch):
    shutil.copytree(ROOT / "scripts", "a clone/scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, "a clone")
    Path(write("python", FAKE_PYTHON)).chmod(0o755)
    for name, value in {"PYTHON": Path("python").absolute(), "CALLS": Path("calls").absolute()}.items():
        monkeypatch.setenv(name, str(value))


def start(script, *words, pip="", pytest_status=0, folder="a clone"):
    environment = os.environ | {"PIP": pip, "PYTEST_STATUS": str(pytest_status)}
    return subprocess.Popen([f"{folder}/scripts/{script}", *words], env=environment)


def launch(*words, **options):
    """Run a launcher, and return its exit code and the modules or scripts that it ran."""
    Path("calls").write_text("")
    return start(*words, **options).wait(), programs_run()


def calls():
    return Path("calls").read_text().splitlines()


def programs_run():
    return [next(word for word in call.split() if not word.startswith("-")) for call in calls()]


def test_it_installs_once_at_the_tested_versions_and_keeps_stdout_for_the_command(capfd):
    assert launch("cardsim") == (0, ["venv", "pip", "simulator"])
    assert f"--constraint {Path('a clone/constraints.txt').resolve()}" in calls()[1]
    assert capfd.readouterr().out == ""
    assert launch("cardsim") == (0, ["simulator"])


def test_the_tests_add_their_tools_to_the_same_environment():
    assert launch("test") == (0, ["venv", "pip", "pytest"])
    assert launch("cardsim") == (0, ["simulator"])


@pytest.mark.parametrize("name", ["pyproject.toml", "constraints.txt"])
def test_it_installs_again_when_the_requirements_change_or_change_back(name):
    launch("test")
    Path("a clone", name).write_text("other")
    assert launch("cardsim") == (0, ["pip", "simulator"])
    shutil.copy(ROOT / name, "a clone")
    assert launch("test") == (0, ["pip", "pytest"])


@pytest.mark.parametrize("pip", [f"touch '{PACKAGES}/half'; exit 1", "kill -KILL $PPID"])
def test_an_install_that_was_cut_short_is_made_afresh(pip):
    launch("cardsim")
    assert launch("test", pip=pip) == (1, ["pip"])
    assert launch("cardsim") == (0, ["venv", "pip", "simulator"])


def test_a_failed_install_that_touched_nothing_leaves_the_command_working():
    launch("cardsim")
    assert launch("test", pip="exit 1") == (1, ["pip"])
    assert launch("cardsim") == (0, ["simulator"])


def test_a_moved_clone_gets_a_new_environment():
    launch("cardsim")
    Path("a clone").rename("moved")
    assert launch("cardsim", folder="moved") == (0, ["venv", "pip", "simulator"])


def test_two_first_runs_install_once():
    first = start("cardsim", pip="touch installing; sleep 1")
    wait_for(Path("installing").exists)
    assert (start("cardsim").wait(), first.wait()) == (0, 0)
    assert programs_run() == ["venv", "pip", "simulator", "simulator"]


def test_an_environment_of_version_1_1_loses_its_import_hook_and_keeps_the_users_packages():
    launch("cardsim")
    shutil.copy("a clone/pyproject.toml", "a clone/.venv/installed-core")
    (PACKAGES / "cardsim_on_demand.py").symlink_to("gone")
    for name in ("cardsim_on_demand.pth", "my_game.py"):
        (PACKAGES / name).touch()
    assert launch("cardsim") == (0, ["pip", "simulator"])
    assert [path.name for path in PACKAGES.iterdir()] == ["my_game.py"]


def test_only_all_runs_the_slow_tests_and_the_package_check():
    launch("test", "-k", "one")
    assert calls()[-1].endswith("-m not slow --hypothesis-profile quick -k one")
    assert launch("test", "-x", "--all", "-k", "one") == (0, ["pytest", "scripts/check-package"])
    assert calls()[0].endswith("worksteal -x -k one")
    assert launch("test", "--all", pytest_status=1) == (1, ["pytest"])


def test_the_manual_is_served_by_default_with_its_own_tools():
    assert launch("docs") == (0, ["venv", "pip", "mkdocs"])
    assert calls()[1].endswith("[cluster,rl,docs]")
    assert calls()[2] == "-m mkdocs serve"
