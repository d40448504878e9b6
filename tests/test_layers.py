"""Imports run one way, and only the games name a game."""

import ast

from tests.helpers import ROOT

PACKAGE = ROOT / "simulator"
LAYERS = [
    "cli",
    "exits",
    "commands",
    "reporting",
    "envs",
    "execution",
    "storage",
    "statistics",
    "games",
    "search",
    "learning",
    "strategies",
    "compat",
    "kernel",
    "jit",
    "inputs",
]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("simulator."):
            yield node.module.split(".")[1:]


def test_a_layer_imports_only_from_those_below_it():
    checked = 0
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for imported in imports_of(path) if layer in LAYERS else []:
            assert imported[0] in [*LAYERS[LAYERS.index(layer) :], "errors", "version"], (path, imported)
            assert layer == "games" or not {"shiesta", "abroasta"} & set(imported), (path, imported)
            checked += 1
    assert checked > 100
