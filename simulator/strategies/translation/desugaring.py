"""Desugaring: everyday Python that Numba refuses, such as `min(..., key=...)`, rewritten as loops.

Each such expression becomes a call of a small function defined just before its statement, which Numba inlines.
Runs stored by version 1.1 replay with exactly this, so a change of meaning goes in `strict_desugaring.py`.
"""

import ast
import enum
import itertools
import math
import operator
from typing import Any

import numpy as np

from simulator.kernel import bits
from simulator.strategies.syntax import Scope, as_def, expression, names_bound, names_in, statements

# What comes before the loop, in it, and after it.
Loop = tuple[str, str, str]

_LIST: Loop = "_all = []", "_all.append(ITEM)", "return _all"
# Numba would fill np.array(...) straight from the loop, which needs an iterator that knows its length.
_LIST_OF_UNKNOWN_LENGTH: Loop = *_LIST[:2], "return _cardsim_identity(_all)"
_DICT: Loop = "_all = dict()", "_key, _value = ITEM\n_all[_key] = _value", "return _all"
_ANY: Loop = "", "if ITEM: return True", "return False"
_ALL: Loop = "", "if not ITEM: return False", "return True"
_SUM: Loop = "_total = START", "_total = _total + ITEM", "return _total"
_PRODUCT: Loop = "_total = START", "_total = _total * ITEM", "return _total"
_SORTED: Loop = (
    "_all, _keys = [], []",
    "_item = ITEM\n_all.append(_item)\n_keys.append(KEY)",
    "return _cardsim_sorted_by(_all, _keys, REVERSE)",
)
_BEST = """
_item = ITEM
_key = KEY
if not _found or _key {} _cardsim_unwrap(_best_key):
    _best = _item
    _best_key = _key
    _found = True
"""
_NONE_FOUND = "raise ValueError('there is nothing to choose from')"
COMPREHENSIONS = ast.GeneratorExp | ast.ListComp


class Desugarer(ast.NodeTransformer):
    """Rewrites a function's tree in place. The result needs the names of `runtime.RUNTIME` as globals."""

    _EQUALITY_IF_NONE = "ONE is not None and ONE == OTHER"

    def __init__(self, scope: Scope, tree: ast.FunctionDef) -> None:
        self._scope = scope
        self._mentions_none = any(map(_is_none, ast.walk(tree)))
        assignments = [node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.AnnAssign) and node.value]
        with_none = (node for node in assignments if any(map(_is_none, getattr(node.value, "elts", [node.value]))))
        self._start_as_none = set().union(*map(names_bound, with_none))
        self._numbers = itertools.count()
        self._definitions: list[ast.stmt] = []

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        outer, self._definitions = self._definitions, []
        changed = super().visit(node)
        definitions, self._definitions = self._definitions, outer
        return [*definitions, changed]

    def _define(self, definition: ast.stmt) -> None:
        finished = self.visit(definition)
        self._definitions += finished

    def _loop(self, loop: Loop, source: ast.expr, at: ast.AST, **parts: ast.expr) -> ast.expr:
        """Define a function that runs this loop over `source`, and return a call of it."""
        if not isinstance(source, COMPREHENSIONS):
            source = expression("(_each for _each in SOURCE)", at, SOURCE=source)
        assert isinstance(source, COMPREHENSIONS)
        first, name = source.generators[0], f"_loop{next(self._numbers)}"
        is_range = self._scope.calls(first.iter, range) and not names_bound(source) & names_in(first.iter)
        body = statements(loop[1], at, ITEM=source.elt, **parts)
        for generator in reversed(source.generators):
            for condition in reversed(generator.ifs):
                body = statements("if CONDITION: BODY", at, CONDITION=condition, BODY=body)
            items = expression("_source", at) if generator is first and not is_range else generator.iter
            body = statements("for TARGET in ITEMS: BODY", at, TARGET=generator.target, ITEMS=items, BODY=body)
        whole = [*statements(loop[0], at, **parts), *body, *statements(loop[2], at, **parts)]
        self._define(statements(f"def {name}({'' if is_range else '_source'}): BODY", at, BODY=whole)[0])
        if is_range:
            return expression(f"{name}()", at)
        return expression(f"{name}(SOURCE)", at, SOURCE=self.visit(first.iter))

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.expr:
        is_sized = all(self._scope.calls(generator.iter, range) for generator in node.generators)
        return self._loop(_LIST if is_sized else _LIST_OF_UNKNOWN_LENGTH, node, node)

    visit_GeneratorExp = visit_ListComp

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        return expression("set(ITEMS)", node, ITEMS=self._loop(_LIST, ast.ListComp(node.elt, node.generators), node))

    def visit_DictComp(self, node: ast.DictComp) -> ast.expr:
        pair = expression("(KEY, VALUE)", node, KEY=node.key, VALUE=node.value)
        return self._loop(_DICT, ast.ListComp(pair, node.generators), node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        name = f"_lambda{next(self._numbers)}"
        self._define(as_def(node, name))
        return expression(name, node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return self.generic_visit(node if node.decorator_list else as_def(node, node.name))

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        last = node.comparators[-1]
        if isinstance(node.ops[-1], ast.In | ast.NotIn) and isinstance(last, ast.Set | ast.List) and last.elts:
            node.comparators[-1] = ast.copy_location(ast.Tuple(last.elts, ast.Load()), last)
        self.generic_visit(node)
        if isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            for side in (each for each in (node.left, *node.comparators) if isinstance(each, ast.Tuple)):
                side.elts = [self._unwrapped(item) for item in side.elts]
        for one, other in ((node.left, node.comparators[0]), (node.comparators[0], node.left)):
            if len(node.ops) == 1 and isinstance(node.ops[0], ast.Eq | ast.NotEq):
                negation = "not " if isinstance(node.ops[0], ast.NotEq) else ""
                if _is_none(other):
                    return expression(f"ONE is {negation}None", node, ONE=one)
                if getattr(one, "id", None) in self._start_as_none and not self._start_as_none & names_in(other):
                    return expression(f"{negation}({self._EQUALITY_IF_NONE})", node, ONE=one, OTHER=other)
        return node

    def _unwrapped(self, node: ast.expr) -> ast.expr:
        """Return a tuple's item unwrapped if it may be None, since Numba cannot order such tuples."""
        may_be_none = getattr(node, "id", None) in self._start_as_none
        return expression("_cardsim_unwrap(VALUE)", node, VALUE=node) if may_be_none else node

    def _with_truth_calls(self, node: ast.expr) -> ast.expr:
        """Return a condition that tests a variable's truth by a call: Numba cannot test one that may be None."""
        if isinstance(node, ast.BoolOp):
            node.values = [self._with_truth_calls(value) for value in node.values]
        elif isinstance(node, ast.Name) and node.id in self._scope.local_names and not node.id.startswith("_"):
            return expression("_cardsim_truth(VALUE)", node, VALUE=node)
        return node

    def visit_If(self, node: ast.If | ast.IfExp | ast.While) -> ast.AST:
        node.test = self._with_truth_calls(node.test)
        return self.generic_visit(node)

    visit_IfExp = visit_While = visit_If

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        node.operand = self._with_truth_calls(node.operand) if isinstance(node.op, ast.Not) else node.operand
        return self.generic_visit(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        match node:
            case ast.BoolOp(ast.Or(), [ast.Name(name) as first, second]) if name in self._start_as_none:
                return self.visit(expression("FIRST if FIRST else SECOND", node, FIRST=first, SECOND=second))
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """Unwrap a tuple that may be None, as in `best[0]`, since Numba cannot index it."""
        self.generic_visit(node)
        is_local = getattr(node.value, "id", None) in self._scope.local_names
        if self._mentions_none and is_local and isinstance(node.slice, ast.Constant) and isinstance(node.ctx, ast.Load):
            node.value = expression("_cardsim_unwrap(ITEMS)", node, ITEMS=node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult):
            return expression("_cardsim_dot(LEFT, RIGHT)", node, LEFT=node.left, RIGHT=node.right)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Attribute(ast.Name() as items, "sort"), [], [_, *_] as keywords) if all(
                each.arg in ("key", "reverse") for each in keywords
            ):
                ordered = self._sorted(node.value, [items], {str(each.arg): each.value for each in keywords})
                return statements("ITEMS[:] = ORDERED", node, ITEMS=items, ORDERED=ordered)[0]
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        keywords = {str(each.arg): each.value for each in node.keywords}
        is_plain = "None" not in keywords and not any(isinstance(each, ast.Starred) for each in node.args)
        return (is_plain and self._call(node, node.args, keywords)) or self.generic_visit(node)

    def _call(self, node: ast.Call, arguments: list[ast.expr], keywords: dict[str, ast.expr]) -> ast.expr | None:
        """Return the expression that replaces a call, or None if it stays."""
        callee = self._scope.resolve(node.func)
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("dot", "argsort") and callee is None:
            callee, arguments = getattr(np, node.func.attr), [node.func.value, *arguments]
        if isinstance(node.func, ast.Attribute) and node.func.attr == "index" and len(arguments) == 1 and not keywords:
            items, item = self.visit(node.func.value), self.visit(arguments[0])
            return expression("_cardsim_index_of(ITEMS, ITEM)", node, ITEMS=items, ITEM=item)
        if not arguments or not callable(callee):
            return None
        source, count, options = arguments[0], len(arguments), set(keywords)
        if (callee is min or callee is max) and options <= {"key", "default"} and (count == 1 or "key" in options):
            return self._best(node, arguments, keywords, "<" if callee is min else ">")
        if callee is sorted and count == 1 and options <= {"key", "reverse"}:
            return self._sorted(node, arguments, keywords)
        if (callee is sum or callee is math.prod) and count <= 2 and options <= {"start"}:
            loop, neutral = (_SUM, "0") if callee is sum else (_PRODUCT, "1")
            start = arguments[1] if count == 2 else keywords.get("start", expression(neutral, node))
            return self._loop(loop, source, node, START=start)
        if callee is np.argsort and count == 1 and options <= {"kind"}:
            is_stable = getattr(keywords.get("kind"), "value", None) in ("stable", "mergesort")
            return expression(f"_cardsim_argsort(KEYS, {is_stable})", node, KEYS=self.visit(source))
        if callee is enumerate or callee is zip:
            self.generic_visit(node)
            for place in range(count if callee is zip else 1):
                node.args[place] = expression("_cardsim_iterable(ITEMS)", node, ITEMS=node.args[place])
            return node
        return None if options else self._call_without_keywords(node, callee, arguments)

    def _call_without_keywords(self, node: ast.Call, callee: Any, arguments: list[ast.expr]) -> ast.expr | None:
        source, count = arguments[0], len(arguments)
        if (callee is any or callee is all) and count == 1:
            items = self.visit(source) if isinstance(source, ast.ListComp) else source  # a list is made in full
            return self._loop(_ANY if callee is any else _ALL, items, node)
        if callee is next and isinstance(source, ast.GeneratorExp) and count <= 2:
            ending = "return DEFAULT" if count == 2 else _NONE_FOUND
            return self._loop(("", "return ITEM", ending), source, node, DEFAULT=arguments[-1])
        if (callee is list or (callee is tuple and isinstance(source, COMPREHENSIONS))) and count == 1:
            return self._loop(_LIST_OF_UNKNOWN_LENGTH, source, node)
        if (callee is set or callee is reversed) and count == 1:
            items = self._loop(_LIST, source, node)
            return expression("set(ITEMS)" if callee is set else "ITEMS[::-1]", node, ITEMS=items)
        if (callee is map or callee is filter) and count == 2:
            template = "[CALL for _item in ITEMS]" if callee is map else "[_item for _item in ITEMS if CALL]"
            return self.visit(expression(template, node, CALL=self._key(source, node), ITEMS=arguments[1]))
        if isinstance(callee, type) and issubclass(callee, enum.IntEnum) and count == 1:
            values = tuple(member.value for member in callee)
            return expression(f"_cardsim_enum_member(NUMBER, {values})", node, NUMBER=self.visit(source))
        if (callee is np.dot or callee is np.matmul) and count == 2:
            left, right = map(self.visit, arguments)
            return expression("_cardsim_dot(LEFT, RIGHT)", node, LEFT=left, RIGHT=right)
        return None

    def _key(self, key: ast.expr | None, at: ast.AST) -> ast.expr:
        """Return the call of a key function on `_item`."""
        match key:
            case None | ast.Constant(None):
                return expression("_item", at)
            case ast.Call(_, [place], []) if self._scope.calls(key, operator.itemgetter):
                return expression("_item[PLACE]", at, PLACE=place)
            case ast.Attribute(owner, "__getitem__"):
                return expression("OWNER[_item]", at, OWNER=owner)
            case ast.Attribute(_, "get"):
                return expression("_cardsim_unwrap(KEY(_item))", at, KEY=key)
        return expression("KEY(_item)", at, KEY=self.visit(key))

    def _best(self, node: ast.Call, arguments: list[ast.expr], keywords: dict[str, ast.expr], better: str) -> ast.expr:
        source = arguments[0] if len(arguments) == 1 else ast.copy_location(ast.Tuple(arguments, ast.Load()), node)
        if "default" not in keywords:
            source = self._narrowed(source, keywords.get("key"), "min" if better == "<" else "max")
        ending = f"if not _found: {'return DEFAULT' if 'default' in keywords else _NONE_FOUND}\n"
        ending += "return _cardsim_unwrap(_best)"
        parts = {"KEY": self._key(keywords.get("key"), node), "DEFAULT": keywords.get("default", node)}
        loop = "_found = False; _best = None; _best_key = None", _BEST.format(better), ending
        return self._loop(loop, source, node, **parts)

    def _narrowed(self, source: ast.expr, key: ast.expr | None, end: str) -> ast.expr:
        """Return `source`, narrowed by the view if the key is a method of one, which may know the best at once."""
        match key:
            case ast.Lambda(ast.arguments(args=[parameter]), ast.Call(method, [ast.Name(passed)], [])):
                key = method if passed == parameter.arg and passed not in names_in(method) else None
        match source:
            case ast.Call(_, [members], []) if self._scope.calls(source, bits.each):
                source = members
        is_method = isinstance(key, ast.Attribute) and getattr(key.value, "id", None) in self._scope.local_names
        if not is_method or isinstance(source, COMPREHENSIONS) or self._scope.calls(source, range):
            return source
        assert isinstance(key, ast.Attribute)
        template = f"_cardsim_narrowed(OWNER, '_only_{end}_{key.attr}', SOURCE)"
        return expression(template, source, OWNER=key.value, SOURCE=source)

    def _sorted(self, node: ast.expr, arguments: list[ast.expr], keywords: dict[str, ast.expr]) -> ast.expr:
        key, reverse = self._sort_key(keywords.get("key"), node), keywords.get("reverse", expression("False", node))
        return self._loop(_SORTED, arguments[0], node, KEY=key, REVERSE=reverse)

    def _sort_key(self, key: ast.expr | None, at: ast.AST) -> ast.expr:
        return self._key(key, at)


def _is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None
