"""The pass that turns the setting of a struct's property into a call of its setter, since Numba has no such thing."""

import ast
from collections.abc import Collection

from simulator.strategies.syntax import statements


class SetterCalls(ast.NodeTransformer):
    """Rewrites `owner.NAME = value` and `owner.NAME += value` to call `owner._set_NAME`, for each of these names."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def visit_Assign(self, node: ast.Assign) -> object:
        return self._call(node, node.targets[0], node.value) if len(node.targets) == 1 else node

    def visit_AugAssign(self, node: ast.AugAssign) -> object:
        if not isinstance(target := node.target, ast.Attribute):
            return node
        present = ast.copy_location(ast.Attribute(target.value, target.attr, ast.Load()), node)
        return self._call(node, target, ast.copy_location(ast.BinOp(present, node.op, node.value), node))

    def _call(self, node: ast.stmt, target: ast.expr, value: ast.expr) -> object:
        if not (
            isinstance(target, ast.Attribute) and target.attr in self._names and isinstance(target.value, ast.Name)
        ):
            return node
        return statements(f"OWNER._set_{target.attr}(VALUE)", node, OWNER=target.value, VALUE=value)
