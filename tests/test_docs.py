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
from simulator.execution import specialising_policy
from simulator.games import Game, abroasta, find_game, kit, shiesta
from simulator.inputs.text import read_games
from tests.helpers import ROOT, cli, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SMALL = 400


def blocks_of(page):
    """Return the language and the text of each code block of a page that is meant to run."""
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def names_set_as_code(*pages):
    """Return the words of these pages that stand between backticks or in a code block."""
    texts = (page.read_text(encoding="utf-8") for page in pages)
    code = (span for text in texts for span in re.findall(r"^```.*?^```|`[^`]+`", text, re.M | re.S))
    return set(re.findall(r"\w+", " ".join(code)))


def save_if_named(text):
    """Save a block that starts with a comment such as `# mine.py` as that file, and return whether it was one."""
    if name := re.match(r"# (\w+\.(py|toml))\n", text):
        Path(name[1]).write_text(text)
    return bool(name)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda page: page.stem)
def test_what_a_page_shows_works(page, monkeypatch, little_work):
    monkeypatch.setattr(specialising_policy, "SPECIALISE_AT", 10**9)  # SMALL would count as a long job
    monkeypatch.setattr(options, "read_games", lambda given: min(read_games(given), SMALL))
    for game in (type(shiesta.GAME), type(abroasta.GAME), Game):
        monkeypatch.setattr(game, "default_games", SMALL)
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


@pytest.mark.slow
def test_the_tutorials_strategy_beats_saver():
    assert sum(save_if_named(text) for _, text in blocks_of(ROOT / "docs/tutorial/write-a-strategy.md")) == 1
    lead = simulator.compare("shiesta", ["mine.py", "saver"], until_decided=True, seed=1).lead
    assert (lead["a"], lead["verdict"]) == ("mine.py", "better")


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.name)
def test_the_examples_run(example):
    assert len(simulator.batch(example, games=20).experiments) == 2


def test_the_architecture_page_names_only_files_that_exist():
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs/reference/architecture.md").read_text(encoding="utf-8"))
    assert len(paths) > 40
    assert [path for path in paths if not (ROOT / "simulator" / path).exists() and not (ROOT / path).exists()] == []


def test_links_lead_somewhere_and_the_home_page_lists_every_page():
    for page in [*PAGES, *(ROOT / name for name in ("results/README.md", "CONTRIBUTING.md", "CHANGELOG.md"))]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page, link)
    home = (ROOT / "docs/index.md").read_text(encoding="utf-8")
    assert [page for page in (ROOT / "docs").glob("*/*.md") if f"({page.parent.name}/{page.name})" not in home] == []


@pytest.mark.parametrize(("package", "views"), [(shiesta, ["View"]), (abroasta, ["View", "SlapView"])])
def test_every_public_name_and_rule_is_documented(package, views):
    game = package.GAME
    names = "strategies", "environments", "stepping", game.name
    documented = names_set_as_code(*(ROOT / f"docs/reference/{name}.md" for name in names))
    classes = [getattr(package, view) for view in views]
    members = {name for each in classes for name in [*dir(each), *(field.name for field in dataclasses.fields(each))]}
    public = {name for name in members if not name.startswith("_")} | {*package.__all__, *game.rules, *game.presets}
    assert sorted(public - documented) == []


def test_every_public_name_of_the_kit_is_documented():
    game = find_game(ROOT / "examples/games/go_fish.py")
    view = game.steps.onlook(game.state(), 0)
    members = {name for each in (kit.CardGame, kit.Move, view, view.stock) for name in dir(each) if name[0] != "_"}
    not_the_kits = {*game.rules, "asked", "books", "random_member"} - {"max_turns"}
    assert {*members, *kit.__all__} - not_the_kits - names_set_as_code(ROOT / "docs/reference/kit.md") == set()


def test_a_name_in_prose_is_not_documented():
    page = write("page.md", "Call `one(two)` and three.\n\n```python\nfour = `\n```\n\nFive, `six`.\n")
    assert names_set_as_code(Path(page)) == {"one", "two", "python", "four", "six"}


@pytest.mark.slow
def test_the_quick_study_runs():
    subprocess.run([sys.executable, ROOT / "scripts/study.py", "--quick", "--out", "study"], check=True)
    text = Path("study/README.md").read_text(encoding="utf-8")
    assert not re.search(r"\bnan\b|\{\{", text)
    links = re.findall(r"\]\(((?:plots|tables)/[^)]*)", text)
    assert links
    assert all(Path("study", link).exists() for link in links)
