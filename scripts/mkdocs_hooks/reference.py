"""An MkDocs hook and a Griffe extension that fill in the reference from the code.

In a page, `<!-- generated: commands -->` stands for Typer's description of every command, and
`<!-- generated: PACKAGE -->` for mkdocstrings' description of every name in that package's `__all__`. The line
after the comment is for readers of the source, and is dropped.
"""

import enum
import importlib
import inspect
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import griffe
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ["simulator", "simulator.games", *(f"simulator.games.{name}" for name in ("abroasta", "kit", "shiesta"))]


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    """Replace each `generated` comment."""

    def generated(match: re.Match[str]) -> str:
        if match[1] in ("commands", "simulator"):  # they repeat each option so often that they would top every search
            page.meta["search"] = {"boost": 0.2}
        return _commands() if match[1] == "commands" else _public_names(match[1])

    return re.sub(r"^<!-- generated: (\S+) -->\n.*", generated, markdown, flags=re.M)


def _commands() -> str:
    command = [sys.executable, "-m", "typer", "--app", "app", "simulator.cli", "utils", "docs", "--name", "cardsim"]
    text = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    # The table of contents lists the commands, without cutting their summaries short as Typer's list does.
    text = re.sub(r"\*\*Commands\*\*:\n\n(\* .*\n)+", "", text)
    text = re.sub(r"^#+ ", "### ", text, flags=re.M)
    return re.sub(r"\x08\nExample:\n((?:  .*\n)+)", lambda match: f"```sh\n{textwrap.dedent(match[1])}```\n", text)


def _public_names(package_name: str) -> str:
    package = importlib.import_module(package_name)
    values = {name: getattr(package, name) for name in package.__all__}
    own = [name for name, value in values.items() if getattr(value, "__name__", None) == name]  # no older name
    described = [name for kind in (inspect.isfunction, inspect.isclass) for name in own if kind(values[name])]
    entries = "".join(f"::: {package_name}.{name}\n    options: {_options(values[name])}\n\n" for name in described)
    others = ", ".join(f"`{name}`" for name in values if name not in described)
    return f"{entries}### Constants and other names\n\n{others}\n"


def _options(value: Any) -> dict[str, bool]:
    """Return mkdocstrings' options for one name. A member's signature is short enough to be its heading."""
    return {"separate_signature": inspect.isfunction(value), "show_if_no_docstring": isinstance(value, enum.EnumType)}


class RuntimeFunctions(griffe.Extension):
    """Describes the public functions as Python sees them, since many get their signatures only at run time."""

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        """Replace what Griffe read of each public function in the source."""
        for package in map(importlib.import_module, PACKAGES):
            module = pkg.modules_collection[package.__name__]
            for name in package.__all__:
                if inspect.isfunction(function := getattr(package, name)):
                    module.members[name] = _described(name, function, module)

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        """Link the pages that the docstrings of a class and its members name."""
        for each in (cls, *cls.members.values()):
            if not each.is_alias and each.docstring:
                each.docstring.value = _with_links(each.docstring.value)


def _described(name: str, function: Any, module: griffe.Module) -> griffe.Function:
    signature = inspect.signature(function)
    parameters = (
        griffe.Parameter(
            each.name,
            kind=griffe.ParameterKind(each.kind.description),
            default=None if each.default is each.empty else repr(each.default),
        )
        for each in signature.parameters.values()
    )
    docstring = griffe.Docstring(_with_links(inspect.getdoc(function) or ""), parser="google")
    return griffe.Function(name, parameters=griffe.Parameters(*parameters), docstring=docstring, parent=module)


def _with_links(docstring: str) -> str:
    return re.sub(r"docs/([\w/-]+\.md)", r"[\g<0>](../\1)", docstring)
