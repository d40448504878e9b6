"""Desugaring as the allowlist needs it: exact to the last digit, and with markers for type inference."""

import ast
import sys

import numpy as np

from simulator.strategies.syntax import Scope, expression
from simulator.strategies.translation.desugaring import COMPREHENSIONS, Desugarer, Loop
from simulator.strategies.translation.diagnostics import NotAllowed
from simulator.strategies.translation.evaluation_order import SideEffects

_COMPENSATED_SUM: Loop = (
    "_total = START; _error = 0",
    "_item = ITEM; _next = _total + _item; _error += _cardsim_rounding_error(_total, _item, _next); _total = _next",
    "return _cardsim_compensated(_total, _error)",
)
# The variables of the generated loops, which would capture a user's variable of the same name.
_ACCUMULATORS = {"_all", "_keys", "_total", "_error", "_best", "_best_key", "_found", "_source"}
_TEMPORARIES = {"_each", "_item", "_key", "_value", "_next"}


class StrictDesugarer(Desugarer):
    """Corrects the cases in which the loops of `Desugarer` differ from Python."""

    _EQUALITY_IF_NONE = "OTHER is None if ONE is None else ONE == OTHER"

    def __init__(self, scope: Scope, tree: ast.FunctionDef) -> None:
        super().__init__(scope, tree)
        self._effects = SideEffects(scope, tree)
        self._clashes = [
            node
            for node in ast.walk(tree)
            if isinstance(node, ast.Name)
            and (node.id in _ACCUMULATORS or (node.id in _TEMPORARIES and isinstance(node.ctx, ast.Load)))
        ]

    def _loop(self, loop: Loop, source: ast.expr, at: ast.AST, **parts: ast.expr) -> ast.expr:
        for name in self._clashes:
            raise NotAllowed(f"compiled loops use the name {name.id} too", "Rename it", self._scope.file, name.lineno)
        return super()._loop(loop, source, at, **parts)

    def _call(self, node: ast.Call, arguments: list[ast.expr], keywords: dict[str, ast.expr]) -> ast.expr | None:
        calls, is_unary = self._scope.calls, len(arguments) == 1 and not keywords
        for each in node.keywords:
            each.value = self._as_dtype(each.value) if each.arg == "dtype" else each.value
        if getattr(node.func, "attr", "") == "astype":
            node.args = [*map(self._as_dtype, node.args)]
        if calls(node, pow) and len(arguments) == 2 and not keywords:
            return self.visit(expression("BASE ** EXPONENT", node, BASE=arguments[0], EXPONENT=arguments[1]))
        if calls(node, int, float) and is_unary:
            return expression("CLASS(_cardsim_widened(NUMBER))", node, CLASS=node.func, NUMBER=self.visit(arguments[0]))
        if calls(node, tuple) and is_unary and (items := super()._call(node, arguments, keywords)):
            return expression("_cardsim_as_tuple(ITEMS)", node, ITEMS=items)
        if calls(node, min, max, sorted, sum, set, any, all) and len(arguments) == 1 and "key" not in keywords:
            source = arguments[0]
            if not isinstance(source, COMPREHENSIONS):
                arguments = [self._in_any_order(source)]
            elif calls(node, any, all, set) and not self._effects.occur_in([source]):
                source.generators[0].iter = self._in_any_order(source.generators[0].iter)
        if calls(node, sum) and sys.version_info >= (3, 12) and 1 <= len(arguments) <= 2 and set(keywords) <= {"start"}:
            start = arguments[1] if len(arguments) == 2 else keywords.get("start", expression("0", node))
            return self._loop(_COMPENSATED_SUM, arguments[0], node, START=start)
        return super()._call(node, arguments, keywords)

    def _as_dtype(self, node: ast.expr) -> ast.expr:
        """Return NumPy's class for `int`, `float` or `bool`, which Numba does not take for a dtype."""
        cls = self._scope.resolve(node)
        is_builtin = cls is int or cls is float or cls is bool
        return expression(f"_cardsim_{np.dtype(cls).name}", node) if is_builtin else node

    def _in_any_order(self, items: ast.expr) -> ast.expr:
        is_range = self._scope.calls(items, range)
        return items if is_range else expression("_cardsim_in_any_order(ITEMS)", items, ITEMS=items)

    def _sort_key(self, key: ast.expr | None, at: ast.AST) -> ast.expr:
        return expression("_cardsim_sort_key(KEY)", at, KEY=self._key(key, at))
