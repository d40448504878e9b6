"""What a strategy's code shows about it before it is run."""

import ast
import inspect
from collections.abc import Iterable
from typing import Any

from simulator.errors import BadInput
from simulator.strategies.capture import own_functions_of
from simulator.strategies.strategy import Strategy
from simulator.strategies.syntax import names_bound, root_of, source_line, tree_of

_MUTATING_METHODS = {
    "append",
    "appendleft",
    "add",
    "extend",
    "insert",
    "update",
    "setdefault",
    "put",
    "write",
    "writerow",
}
_NEED_THIS_PROCESS = {"breakpoint", "set_trace", "input", "print", "open"}


def refuse_length_of_hand(strategy: Strategy, advice: str) -> None:
    """Raise BadInput at a `len(view.hand)`, which compiled code cannot tell from the length of another set."""
    for function in own_functions_of(strategy):
        nodes = list(ast.walk(tree_of(function.__code__) or ast.Pass()))
        hands = {"view.hand"}
        if function in strategy.all_functions.values():
            hands.add(f"{function.__code__.co_varnames[0]}.hand")
        stores = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        for node in nodes:
            if isinstance(node, ast.Assign) and ast.unparse(node.value) in hands:
                hands |= {name for name in map(ast.unparse, node.targets) if stores.count(name) == 1}
        for node in nodes:
            if isinstance(node, ast.Call) and ast.unparse(node) in {f"len({hand})" for hand in hands}:
                raise BadInput(f"{advice}\n{source_line(function.__code__.co_filename, node.lineno)}")


def has_side_effects(functions: Iterable[Any]) -> bool:
    """Return whether users' functions may print, stop in a debugger or change a global, which a child would hide."""
    for function in functions:
        tree = tree_of(function.__code__)
        if tree is None:
            return True
        local = names_bound(tree)
        for node in ast.walk(tree):
            name = getattr(node, "id", None) or getattr(node, "attr", None)
            if isinstance(node, ast.Global | ast.Nonlocal) or name in _NEED_THIS_PROCESS:
                return True
            if isinstance(node, ast.Attribute | ast.Subscript):
                root = root_of(node)
                is_outside = root is not None and root not in local
                is_library = inspect.ismodule(function.__globals__.get(root)) and isinstance(node.value, ast.Name)
                if is_outside and (isinstance(node.ctx, ast.Store) or (name in _MUTATING_METHODS and not is_library)):
                    return True
    return False
