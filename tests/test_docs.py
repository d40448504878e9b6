"""The commands and code that the README and the docs show, run at a small size."""

import dataclasses
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import simulator
from simulator.commands.common import options
from simulator.execution.executors import Executor
from simulator.games import abroasta, shiesta
from simulator.inputs.text import read_games
from tests.helpers import ROOT, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
POLICY = ROOT / "docs/how-to/train-a-policy.md"  # the tests of environments follow it at full size
SMALL = 400


def blocks_of(page):
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def save_if_named(text):
    """A block that starts with a comment such as `# mine.py` is that file."""
    if name := re.match(r"# (\w+\.(py|toml))\n", text):
        Path(name[1]).write_text(text)
    return bool(name)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks_of(page) and page != POLICY], ids=lambda page: page.stem
)
def test_what_a_page_shows_works(page, monkeypatch, little_work):
    monkeypatch.setattr(Executor, "_specialising", lambda self, jobs, *_: jobs)  # SMALL would count as a long job
    monkeypatch.setattr(options, "read_games", lambda given: min(read_games(given), SMALL))
    for game in (shiesta.GAME, abroasta.GAME):
        monkeypatch.setattr(type(game), "default_games", SMALL)
    monkeypatch.syspath_prepend(Path.cwd())
    shutil.copytree(ROOT / "examples", "examples")
    for language, text in blocks_of(page):
        if language == "sh":
            for program, *words in (shlex.split(line, comments=True) for line in text.splitlines()):
                assert program in ("cardsim", "scripts/cardsim", "scripts/test")
                if program != "scripts/test":
                    result = cli(*words)
                    assert result.exit_code == 0, (words, result.stderr)
        elif not save_if_named(text):
            exec(text, {"__name__": "__main__"})
    sys.modules.pop("mine", None)


def test_the_tutorials_strategy_beats_saver():
    assert sum(save_if_named(text) for _, text in blocks_of(ROOT / "docs/tutorial/write-a-strategy.md")) == 1
    lead = simulator.compare("shiesta", ["mine.py", "saver"], until_decided=True, seed=1).lead
    assert (lead["a"], lead["verdict"]) == ("mine.py", "better")


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.name)
def test_the_examples_run(example):
    assert len(simulator.batch(example, games=20).experiments) == 2


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in [*PAGES, ROOT / "results/README.md"]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page, link)
    assert all(page.relative_to(ROOT).as_posix() in PAGES[0].read_text(encoding="utf-8") for page in PAGES[1:])


@pytest.mark.parametrize(("package", "views"), [(shiesta, ["View"]), (abroasta, ["View", "SlapView"])])
def test_every_public_name_and_rule_is_documented(package, views):
    game = package.GAME
    names = "strategies", "environments", "stepping", game.name, f"{game.name}-view"
    pages = (f"docs/reference/{name}.md" for name in names)
    words = set(re.findall(r"\w+", "".join((ROOT / page).read_text(encoding="utf-8") for page in pages)))
    classes = [getattr(package, view) for view in views]
    members = {name for each in classes for name in [*dir(each), *(field.name for field in dataclasses.fields(each))]}
    public = {name for name in members if not name.startswith("_")} | {*package.__all__, *game.rules, *game.presets}
    assert public - words == set()


def test_the_quick_study_runs():
    subprocess.run([sys.executable, ROOT / "scripts/study.py", "--quick", "--out", "study"], check=True)
    text = Path("study/README.md").read_text(encoding="utf-8")
    assert not re.search(r"\bnan\b|\{\{", text)
    links = re.findall(r"\]\(((?:plots|tables)/[^)]*)", text)
    assert links
    assert all(Path("study", link).exists() for link in links)
