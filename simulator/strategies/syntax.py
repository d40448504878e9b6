"""Functions' syntax trees: recovering them from source, resolving their names, and building new ones."""

import ast
import builtins
import copy
import dis
import functools
import inspect
import linecache
import warnings
from collections.abc import Collection
from types import CodeType, FunctionType
from typing import Any

from simulator.jit.code_digest import contents_of

_VARIES_WITH_CONTEXT = {"PUSH_NULL", "NOP", "EXTENDED_ARG"}

_rewritten: dict[CodeType, ast.FunctionDef] = {}  # the trees of the functions that `function_of` has made


def source_line(file: str, line: int) -> str:
    """Return a line of the user's code with its file and number, for a message."""
    return f"  {file}, line {line}: {linecache.getline(file, line).strip()}".rstrip(": ")


def tree_of(code: CodeType) -> ast.FunctionDef | None:
    """Return a fresh tree of a function as a def without decorators or defaults, or None if its source is lost."""
    return copy.deepcopy(_tree_of(code))


def has_tree(code: CodeType) -> bool:
    """Return whether a function's source can still be found."""
    return _tree_of(code) is not None


@functools.lru_cache(maxsize=4096)
def _tree_of(code: CodeType) -> ast.FunctionDef | None:
    if code in _rewritten:
        return _rewritten[code]
    for node in _functions_in("".join(linecache.getlines(code.co_filename))):
        decorators = getattr(node, "decorator_list", [])
        if min(each.lineno for each in [node, *decorators]) == code.co_firstlineno:
            tree = as_def(copy.deepcopy(node), "strategy")
            tree.args.defaults, tree.args.kw_defaults = [], [None] * len(tree.args.kwonlyargs)
            # The file may have been edited since it was imported.
            if _normalised(code_of(tree, code)) == _normalised(code):
                return tree
    return None


@functools.lru_cache(maxsize=16)
def _functions_in(text: str) -> list[ast.FunctionDef | ast.Lambda]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef | ast.Lambda)]
    except (SyntaxError, ValueError):
        return []


def as_def(node: ast.FunctionDef | ast.Lambda, name: str) -> ast.FunctionDef:
    """Return a def of this name, with the node's arguments and body, and without annotations."""
    tree = ast.parse(f"def {name}(): pass").body[0]
    assert isinstance(tree, ast.FunctionDef)
    tree.args = node.args
    tree.body = [ast.copy_location(ast.Return(node.body), node.body)] if isinstance(node, ast.Lambda) else node.body
    for argument in ast.walk(tree.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.copy_location(tree, node)


def code_of(tree: ast.FunctionDef, like: CodeType) -> CodeType:
    """Compile a tree to bytecode that has the file and the enclosed names of `like`."""
    module = ast.parse(f"def outer({', '.join(like.co_freevars)}): pass")
    tree.name, tree.lineno = "_function", like.co_firstlineno
    module.body[0].body = [tree]  # type: ignore[attr-defined]
    with warnings.catch_warnings(action="ignore"):
        code = compile(ast.fix_missing_locations(module), like.co_filename, "exec", dont_inherit=True)
    for _ in range(2):
        code = next(filter(inspect.iscode, code.co_consts))
    return code.replace(co_name=like.co_name)


def function_of(tree: ast.FunctionDef, like: Any, namespace: dict[str, Any]) -> FunctionType:
    """Return a rewritten tree as a function with these globals, and with the defaults and the closure of `like`."""
    code = code_of(tree, like.__code__)
    cells = dict(zip(like.__code__.co_freevars, like.__closure__ or (), strict=True))
    _rewritten[code] = tree
    function = FunctionType(
        code, namespace, like.__name__, like.__defaults__, tuple(cells[n] for n in code.co_freevars)
    )
    function.__kwdefaults__ = like.__kwdefaults__
    return function


def _normalised(code: CodeType) -> list[object]:
    """Return a function's instructions without what depends on the module around it."""
    instructions: list[object] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname not in _VARIES_WITH_CONTEXT:
            operand = _normalised(instruction.argval) if inspect.iscode(instruction.argval) else instruction.argval
            is_jump = instruction.opcode in dis.hasjrel
            instructions.append((instruction.opname.replace("METHOD", "ATTR"), None if is_jump else operand))
    return instructions


def names_bound(tree: ast.AST) -> set[str]:
    """Return the names to which anything within the tree gives a value."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.FunctionDef):
            names.add(node.name)
    return names


def names_in(tree: ast.AST) -> set[str]:
    """Return the names that the tree mentions."""
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def root_of(node: ast.expr) -> str | None:
    """Return the name with which a chain such as `view.memory[0]` starts, if it starts with one."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", None)


class Scope:
    """What the names in a function's syntax tree refer to. `actions` are further methods that change something."""

    def __init__(self, function: Any, tree: ast.FunctionDef, actions: Collection[str] = ()) -> None:
        self.actions = frozenset(actions)
        enclosed = zip(function.__code__.co_freevars, map(contents_of, function.__closure__ or ()), strict=True)
        self._outside = {**vars(builtins), **function.__globals__, **dict(enclosed)}
        self.file = function.__code__.co_filename
        self.local_names = names_bound(tree)

    def resolve(self, node: ast.AST) -> Any:
        """Return the object that a name such as `min` or `np.dot` refers to, or None for any other expression."""
        if isinstance(node, ast.Name):
            return None if node.id in self.local_names else self._outside.get(node.id)
        if isinstance(node, ast.Attribute) and inspect.ismodule(owner := self.resolve(node.value)):
            return vars(owner).get(node.attr)
        return None

    def calls(self, node: ast.AST, *functions: Any) -> bool:
        """Return whether the node is a call of one of these functions."""
        return isinstance(node, ast.Call) and any(self.resolve(node.func) is each for each in functions)


def statements(template: str, at: ast.AST, **parts: ast.AST | list[ast.stmt]) -> list[ast.stmt]:
    """Return the template's statements, on the line of `at`, with each name in `parts` replaced by its nodes."""

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> object:
            return copy.deepcopy(parts.get(node.id, node))

        def visit_Expr(self, node: ast.Expr) -> object:
            part = parts.get(getattr(node.value, "id", ""))
            return part if isinstance(part, list) else self.generic_visit(node)

    module = ast.parse(template)
    for node in ast.walk(module):
        ast.copy_location(node, at)
    return Fill().visit(module).body


def expression(template: str, at: ast.AST, **parts: ast.AST) -> ast.expr:
    """Return the template's expression, on the line of `at`, with each name in `parts` replaced by its node."""
    return statements(f"_ = {template}", at, **parts)[0].value  # type: ignore[attr-defined]
