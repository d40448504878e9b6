"""The manual as MkDocs builds it. A missing MkDocs fails these tests, since the extra `test` brings it."""

import html
import importlib
import inspect
import re
import shutil
import subprocess
import sys

import pytest

from simulator.commands import COMMAND_NAMES
from simulator.commands.common.command import find_command
from tests.helpers import ROOT, write

pytestmark = pytest.mark.slow

PAGE_OF_PACKAGE = {
    "simulator": "python",
    "simulator.games": "plug-in-games",
    "simulator.games.kit": "kit",
    "simulator.games.shiesta": "shiesta",
    "simulator.games.abroasta": "abroasta",
}


def build(project, site):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", site]
    return subprocess.run(command, cwd=project, capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    built = build(ROOT, folder)
    assert built.returncode == 0, built.stderr
    return folder


def sections(page):
    """Return the text under each second- or third-level heading of a page, by the heading's anchor."""
    _, *parts = re.split(r'<h[23] id="([^"]+)"', page.read_text(encoding="utf-8"))
    return {
        anchor: " ".join(html.unescape(re.sub(r"<[^>]*>", "", f"<{text}")).split())
        for anchor, text in zip(parts[::2], parts[1::2], strict=True)
    }


def test_the_site_loads_nothing_from_the_network_and_shows_files_outside_docs(site):
    pages = "".join(page.read_text(encoding="utf-8") for page in site.rglob("*.html"))
    assert re.findall(r'<(?:script|link|img|iframe)\b[^>]*(?:src|href)="(?:https?:)?//[^"]*', pages) == []
    assert "Hearts" in (site / "repository/examples/games/hearts.py.html").read_text(encoding="utf-8")
    assert list(site.glob("repository/results/plots/*.png"))


def test_the_reference_has_every_option_of_every_command(site):
    found = sections(site / "reference/commands.html")
    for name in COMMAND_NAMES:
        command, text = find_command(name), found[f"cardsim-{name}"]
        assert " ".join(command.example.split()) in text
        for option in command.options_class.declared().values():
            assert option.flags == () or option.help.replace("`", "") in text, (name, option.name)


@pytest.mark.parametrize(("package_name", "page"), PAGE_OF_PACKAGE.items())
def test_the_reference_has_every_public_name(site, package_name, page):
    package, found = importlib.import_module(package_name), sections(site / f"reference/{page}.html")
    for name in package.__all__:
        value = getattr(package, name)
        if callable(value) and getattr(value, "__name__", None) == name:
            text = found[f"{package_name}.{name}"]
            assert inspect.getdoc(value).partition("\n")[0].replace("`", "") in text, name
            assert inspect.isclass(value) or all(each in text for each in inspect.signature(value).parameters), name
        else:
            assert name in re.findall(r"\w+", found["constants-and-other-names"])


@pytest.mark.parametrize("link", ["gone.md", "index.md#gone", "../gone.py", "../NOTES.md#gone"])
def test_a_broken_link_fails_the_build(link, tmp_path):
    shutil.copytree(ROOT / "scripts/mkdocs_hooks", "scripts/mkdocs_hooks")
    write("mkdocs.yml", f"INHERIT: {ROOT / 'mkdocs.yml'}\nnav: [index.md]\ntheme: {{name: null, custom_dir: docs}}")
    write("docs/main.html", "{{ page.content }}")
    write("NOTES.md", "# Notes")
    write("docs/index.md", f"# Home\n\n[Sound](../NOTES.md#notes), and [broken]({link}).")
    built = build(tmp_path, "site")
    assert built.returncode == 1
    (warning,) = re.findall(r"^WARNING.*", built.stderr, re.M)
    assert "gone" in warning
