"""The rewriting of `rewriting.py`, kept to the cases in which a loop does what the expression does in Python."""

import ast
import dis
import inspect
import sys
from collections.abc import Iterable
from types import CodeType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.compiling import primitive
from simulator.strategies.capture import Capture
from simulator.strategies.strategy import Strategy
from simulator.strategies.syntax import expression, names_bound
from simulator.strategies.translation.desugaring import Rewriter
from simulator.strategies.translation.diagnostics import NotAllowed
from simulator.strategies.translation.numerics import compensated, rounding_error
from simulator.strategies.translation.runtime import _emit_same

_COMPENSATED_SUM = (
    "_total = START; _error = 0",
    "_item = ITEM; _next = _total + _item; _error += _cardsim_rounding_error(_total, _item, _next); _total = _next",
    "return _cardsim_compensated(_total, _error)",
)
_CHANGING_METHODS = {
    *("random", "random_below", "random_member", "apply", "play_on", "append", "extend", "insert", "pop", "remove"),
    *("add", "discard", "update", "clear", "sort", "reverse", "setdefault", "fill"),
}
_CHANGING_OPCODES = {"STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR"}
_MAKE_A_LIST = "Make it a list, as in [... for ...]"


@primitive(lambda value: value(value), _emit_same)
def sort_key(value: Any) -> Any:
    """Mark a value by which a list is sorted, so that it is guarded."""
    return value


@primitive(lambda value: value(value), _emit_same)
def in_any_order(items: Any) -> Any:
    """Mark items whose order cannot change the result, so that they may be a set."""
    return items


def _type_widened(value: Any) -> Any:
    is_narrow = isinstance(value, types.Integer | types.Float) and value.bitwidth < 64
    wide = (types.int64 if isinstance(value, types.Integer) else types.float64) if is_narrow else value
    return wide(wide)


@primitive(_type_widened, _emit_same)
def widened(value: Any) -> Any:
    """Return a number in 64 bits. Numba's int() and float() leave one of fewer bits as it is."""
    return value


EXACT_STAND_INS = {
    f"_cardsim_{each.__name__}": each
    for each in (sort_key, in_any_order, widened, rounding_error, compensated, np.int64, np.float64, np.bool_)
}


class ExactRewriter(Rewriter):
    """It raises NotAllowed where the rewritten code would evaluate things at other times than Python does."""

    def __init__(self, function: Any, tree: ast.FunctionDef) -> None:
        super().__init__(function, tree)
        self._file = function.__code__.co_filename
        self._inner = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
                self._inner |= dict.fromkeys(names_bound(node.targets[0]), node.value)  # type: ignore[arg-type]
        for node in ast.walk(tree):
            self._check_order_of_evaluation(node, tree)

    def _call(self, node: ast.Call, given: list[ast.expr], keywords: dict[str, ast.expr]) -> ast.expr | None:
        callee = self._meaning(node.func)
        for each in node.keywords:
            each.value = self._as_dtype(each.value) if each.arg == "dtype" else each.value
        if getattr(node.func, "attr", "") == "astype":
            node.args = [*map(self._as_dtype, node.args)]
        if callee is pow and len(given) == 2 and not keywords:
            return self.visit(expression("BASE ** EXPONENT", node, BASE=given[0], EXPONENT=given[1]))
        if (callee is int or callee is float) and len(given) == 1 and not keywords:
            return expression("CLASS(_cardsim_widened(NUMBER))", node, CLASS=node.func, NUMBER=self.visit(given[0]))
        if len(given) == 1 and "key" not in keywords and _is_among(callee, (min, max, sorted, sum, set, any, all)):
            source = given[0]
            if not isinstance(source, ast.GeneratorExp | ast.ListComp):
                given = [source if self._is_range(source) else self._in_any_order(source)]
            elif _is_among(callee, (any, all, set)) and not self._has_effects([source]):
                first = source.generators[0]
                first.iter = first.iter if self._is_range(first.iter) else self._in_any_order(first.iter)
        if callee is sum and sys.version_info >= (3, 12) and 1 <= len(given) <= 2 and set(keywords) <= {"start"}:
            start = given[1] if len(given) == 2 else keywords.get("start", expression("0", node))
            return self._loop(_COMPENSATED_SUM, given[0], node, START=start)
        return super()._call(node, given, keywords)

    def _as_dtype(self, node: ast.expr) -> ast.expr:
        """Numba does not take `int`, `float` or `bool` for a dtype."""
        kind = self._meaning(node)
        return expression(f"_cardsim_{np.dtype(kind).name}", node) if _is_among(kind, (int, float, bool)) else node

    def _in_any_order(self, items: ast.expr) -> ast.expr:
        return expression("_cardsim_in_any_order(ITEMS)", items, ITEMS=items)

    def _sort_key(self, key: ast.expr | None, at: ast.AST) -> ast.expr:
        return expression("_cardsim_sort_key(KEY)", at, KEY=self._key(key, at))

    def _check_order_of_evaluation(self, node: ast.AST, tree: ast.AST) -> None:
        if isinstance(node, ast.Try | ast.TryStar):
            self._refuse(node, "a `try` could catch a guard of compiled code", "Test for the case with `if`")
        if isinstance(node, ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp):
            assigned = {each.target.id for each in ast.walk(node) if isinstance(each, ast.NamedExpr)}
            if any(each not in [*ast.walk(node)] for each in _reads(tree, assigned)):
                self._refuse(node, "a name from := is read outside its comprehension", "Write a loop")
        if isinstance(node, ast.Call):
            self._check_arguments(node)
        for child in ast.iter_child_nodes(node):
            if self._is_lazy(child) and not self._is_used_at_once(child, node, tree):
                self._refuse(child, "a generator works out its items only when they are asked for", _MAKE_A_LIST)

    def _check_arguments(self, call: ast.Call) -> None:
        callee, keywords = self._meaning(call.func), {each.arg: each.value for each in call.keywords}
        if not call.args or not _is_among(callee, (min, max, sorted, sum, next)):
            return
        # A loop evaluates these after its items, or not at all.
        late = [keywords[name] for name in ("default", "start", "reverse") if name in keywords]
        late += call.args[1:] if callee is sum or callee is next else []
        in_turn = callee is sorted and "key" in keywords and self._has_effects([keywords["key"]])
        if self._has_effects(late) or (in_turn and self._is_lazy(call.args[0]) and self._has_effects(call.args)):
            self._refuse(call, "an argument draws or changes something out of turn", "Work it out on a line before")

    def _is_lazy(self, node: ast.AST) -> bool:
        """Return whether Python makes an iterator where the rewritten code makes a list."""
        is_call = isinstance(node, ast.Call) and _is_among(self._meaning(node.func), (map, filter, reversed))
        return is_call or isinstance(node, ast.GeneratorExp)

    def _is_used_at_once(self, lazy: ast.AST, user: ast.AST, tree: ast.AST) -> bool:
        """Return whether nothing can tell the iterator from a list: it is run through once, and nothing intervenes."""
        if isinstance(user, ast.Call):
            callee = self._meaning(user.func)
            if _is_among(callee, (zip, enumerate, map, filter)):
                outer = next(each for each in ast.walk(tree) if user in ast.iter_child_nodes(each))
                return not self._has_effects([user]) and self._is_used_at_once(user, outer, tree)
            if _is_among(callee, (any, all, next)):  # these may stop early
                return isinstance(lazy, ast.GeneratorExp) or not self._has_effects([lazy])
            is_product = getattr(callee, "__name__", "") == "prod" and getattr(callee, "__module__", "") == "math"
            is_extension = getattr(user.func, "attr", "") in ("extend", "update") and not _reads(
                lazy, _names(user.func)
            )
            is_keyed = self._has_effects(each.value for each in user.keywords) and not isinstance(
                lazy, ast.GeneratorExp
            )
            is_consumer = _is_among(callee, (min, max, sum, sorted, list, tuple, set)) or is_product or is_extension
            return is_consumer and not (is_keyed and self._has_effects([lazy]))
        if isinstance(user, ast.For):
            reverses = isinstance(lazy, ast.Call) and self._meaning(lazy.func) is reversed
            read = _names(lazy) - names_bound(lazy)
            changed = set().union(*map(_changed_in, user.body))
            if reverses:
                return not read & changed
            rebound = set().union(*map(names_bound, user.body))
            return not (read & (rebound | changed) or self._has_effects([lazy]) or self._calls_changer(user.body))
        if isinstance(user, ast.Assign) and len(user.targets) == 1:
            return isinstance(user.targets[0], ast.Tuple) or self._is_used_next(lazy, user, tree)
        return isinstance(user, ast.comprehension | ast.Compare) and not self._has_effects([lazy])

    def _is_used_next(self, lazy: ast.AST, assignment: ast.Assign, tree: ast.AST) -> bool:
        """Return whether the variable that gets the iterator is read only once, by a call in the next statement."""
        reads = _reads(tree, names_bound(assignment.targets[0]))
        bodies = (getattr(each, part, None) for each in ast.walk(tree) for part in ("body", "orelse"))
        body = next((each for each in bodies if isinstance(each, list) and assignment in each), [assignment])
        following = body[body.index(assignment) + 1 :][:1]
        if len(reads) != 1 or not following or not isinstance(following[0], ast.Assign | ast.Return):
            return False
        calls = [each for each in ast.walk(following[0]) if isinstance(each, ast.Call) and reads[0] in each.args]
        repeats = any(hasattr(each, "generators") and reads[0] in ast.walk(each) for each in ast.walk(following[0]))
        is_quiet = not repeats and not self._has_effects([lazy, following[0]])
        return bool(calls) and is_quiet and self._is_used_at_once(lazy, calls[0], tree)

    def _calls_changer(self, nodes: Iterable[ast.AST]) -> bool:
        return self._has_effects(each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))

    def _has_effects(self, nodes: Iterable[ast.AST], within: tuple[str, ...] = ()) -> bool:
        """Return whether evaluating these may draw a random number or change something."""
        for each in (each for node in nodes for each in ast.walk(node)):
            is_store = isinstance(each, ast.Subscript) and not isinstance(each.ctx, ast.Load)
            if is_store or isinstance(each, ast.Nonlocal) or getattr(each, "attr", "") in _CHANGING_METHODS:
                return True
            name = getattr(each, "id", "")
            if name in self._inner and name not in within and self._has_effects([self._inner[name]], (*within, name)):
                return True
            callee = self._meaning(each) if isinstance(each, ast.expr) else None
            callee = callee.main if isinstance(callee, Strategy) else callee
            if inspect.isfunction(callee) and any(_may_change(f.__code__) for f in Capture(callee).functions):
                return True
        return False

    def _refuse(self, node: ast.AST, cause: str, advice: str) -> None:
        raise NotAllowed(cause, advice, self._file, node.lineno)  # type: ignore[attr-defined]


def _is_among(callee: Any, functions: Iterable[Any]) -> bool:
    return any(callee is each for each in functions)


def _may_change(code: CodeType) -> bool:
    steps = dis.get_instructions(code)
    is_direct = bool(_CHANGING_METHODS & set(code.co_names)) or any(step.opname in _CHANGING_OPCODES for step in steps)
    return is_direct or any(map(_may_change, filter(inspect.iscode, code.co_consts)))


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _reads(tree: ast.AST, names: set[str]) -> list[ast.Name]:
    found = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in names)
    return [node for node in found if isinstance(node.ctx, ast.Load)]


def _changed_in(tree: ast.AST) -> set[str]:
    """Return the names whose items are stored, or whose changing methods are called."""
    names: set[str] = set()
    for node in ast.walk(tree):
        is_store = isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
        if is_store or getattr(node, "attr", "") in _CHANGING_METHODS:
            names |= _names(node.value)  # type: ignore[attr-defined]
    return names
