"""The shape of the package: imports run one way, and each concern stays in its own place."""

import ast
import graphlib
import re

import pytest

from tests.helpers import ROOT

PACKAGE = ROOT / "simulator"
LAYERS = [
    *("__main__", "cli", "exits", "commands", "reporting", "envs", "execution", "storage", "statistics", "games"),
    *("search", "learning", "strategies", "compat", "kernel", "jit", "inputs", "errors", "version"),
]
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_bytes())
    for path in sorted(PACKAGE.rglob("*.py"))
}
OWN_TO_A_GAME = re.compile(r"simulator\.games\.(shiesta|abroasta)\b")


def imports_of(module):
    """Return all that a module imports, also inside functions and for type checkers."""
    found = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            found |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, module
            paths = [f"{node.module}.{each.name}" for each in node.names]
            found |= {path if path in TREES or node.module not in TREES else node.module for path in paths}
    return found


def test_a_layer_imports_only_from_those_below_it():
    pairs = [(module, each) for module in TREES.keys() - {"simulator"} for each in imports_of(module) & TREES.keys()]
    rank = {module: LAYERS.index(module.split(".")[1]) if "." in module else -1 for module in TREES}
    assert len(pairs) > 500
    assert [(module, each) for module, each in pairs if rank[each] < rank[module]] == []


def test_there_is_no_circle_of_imports():
    graphlib.TopologicalSorter({module: imports_of(module) & TREES.keys() for module in TREES}).prepare()


def test_no_two_commands_depend_on_each_other():
    def command_of(module):
        return module.split(".")[2] if module.startswith("simulator.commands.") else None

    graph = {}
    for module in filter(command_of, TREES):
        used = {command_of(each) for each in imports_of(module)} - {None, command_of(module)}
        graph.setdefault(command_of(module), set()).update(used)
    assert graph["common"] == set()
    graphlib.TopologicalSorter(graph).prepare()


def test_only_jit_knows_the_insides_of_numba_and_llvm():
    insides = re.compile(r"llvmlite\b|numba\.(core|cpython|np|_)")
    knowing = {module for module in TREES if any(map(insides.match, imports_of(module)))}
    assert {module.split(".")[1] for module in knowing} == {"jit"}


def text_for_the_program(tree):
    """Yield the names and strings of a module, but not its docstrings, nor the help that a command prints."""
    for_people = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
    for_people += [node.value for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg == "example"]
    skipped = {node for node in for_people if isinstance(node, ast.Constant)}
    for node in ast.walk(tree):
        if node not in skipped:
            yield from (value for _, value in ast.iter_fields(node) if isinstance(value, str))


@pytest.mark.parametrize("name", ["shiesta", "abroasta", "master"])
def test_generic_code_names_neither_a_game_nor_its_expert(name):
    generic = [module for module in TREES if not OWN_TO_A_GAME.match(module) and ".compat" not in module]
    naming = {module for module in generic if any(name in each.lower() for each in text_for_the_program(TREES[module]))}
    assert len(generic) > 100
    assert naming <= (set() if name == "master" else {"simulator.games.registry"})


def test_every_module_and_all_that_it_offers_has_a_docstring():
    offered = list(TREES.items()) + [
        (f"{module}.{node.name}", node)
        for module, tree in TREES.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_")
    ]
    assert [name for name, node in offered if not ast.get_docstring(node)] == []
