"""Loop fusion for lists of moves: a list that is only built, tested and returned becomes a bit set.

The order and the repeats of legal moves do not count, and listing them changes nothing, so the meaning is the same.
Any other list is made as written, and then run through.
"""

import ast
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from simulator.strategies.syntax import Scope, expression, names_bound, root_of, statements
from simulator.strategies.translation.desugaring import COMPREHENSIONS

NO_MOVES = "_cardsim_no_moves"  # the global name of the empty set

_FRESH = ast.List | ast.ListComp | ast.BinOp


def fuse_move_lists(tree: ast.FunctionDef, scope: Scope, giving_moves: Callable[[ast.Call], ast.Call | None]) -> None:
    """Rewrite a function that returns a list of moves, so that it returns their set.

    `giving_moves` takes a call, and returns one that gives such a set, if it can.
    """
    _Fuser(scope, _set_variables(tree, scope), giving_moves).generic_visit(tree)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes below this one, but not those inside inner functions."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield child
            yield from _own_nodes(child)


def _operands(node: ast.expr, scope: Scope) -> list[ast.expr]:
    """Return the lists of which an expression is a choice, a copy or a union."""
    match node:
        case ast.BoolOp(ast.Or(), values):
            return values
        case ast.IfExp(_, left, right) | ast.BinOp(left, ast.Add(), right):
            return [left, right]
        case ast.Call(_, [items], []) if scope.calls(node, list, sorted):
            return [items]
    return []


def _leaves(node: ast.expr, scope: Scope) -> list[ast.expr]:
    return [leaf for each in _operands(node, scope) for leaf in _leaves(each, scope)] or [node]


def _growth(node: ast.AST) -> tuple[ast.Name, ast.expr] | None:
    """Return the variable that a statement extends in place, and the list of what it adds."""
    match node:
        case ast.AugAssign(ast.Name() as variable, ast.Add(), added):
            return variable, added
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as variable, "extend"), [added], [])):
            return variable, added
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as variable, "append"), [item], [])):
            return variable, ast.copy_location(ast.List([item], ast.Load()), node)
    return None


def _assignment(node: ast.AST) -> tuple[ast.Name, ast.expr] | None:
    match node:
        case ast.Assign([ast.Name() as variable], value) | ast.AnnAssign(
            ast.Name() as variable, _, ast.expr() as value
        ):
            return variable, value
    return None


def _tested(node: ast.AST) -> list[ast.expr]:
    """Return the expressions of which a node asks only whether they are empty, or hold some item."""

    def parts(test: ast.expr) -> list[ast.expr]:
        return [part for each in test.values for part in parts(each)] if isinstance(test, ast.BoolOp) else [test]

    match node:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.UnaryOp(ast.Not(), test):
            return parts(test)
        case ast.comprehension(ifs=tests):
            return [part for test in tests for part in parts(test)]
        case ast.Compare(_, [ast.In() | ast.NotIn()], [items]):
            return [items]
    return []


def tested_calls(tree: ast.FunctionDef, scope: Scope) -> list[ast.Call]:
    """Return the calls of whose results a function asks only whether they are empty, or hold some item."""
    nodes = list(ast.walk(tree))
    tested = [each for node in nodes for each in _tested(node)]
    quantified = (each for node in nodes if scope.calls(node, any, all) for each in ast.iter_child_nodes(node))
    tested += [each.elt for each in quantified if isinstance(each, COMPREHENSIONS)]
    return [each for each in tested if isinstance(each, ast.Call)]


def _set_variables(tree: ast.FunctionDef, scope: Scope) -> set[str]:
    """Return the variables whose lists may be returned, and are used in no way that tells them from sets."""
    nodes = list(_own_nodes(tree))
    assignments, growths = [*filter(None, map(_assignment, nodes))], [*filter(None, map(_growth, nodes))]
    returned = [leaf for n in nodes if isinstance(n, ast.Return) and n.value for leaf in _leaves(n.value, scope)]
    grown = {variable.id for variable, _ in growths}
    names = {variable.id for variable, _ in assignments} - names_bound(tree.args)
    # A set is a value, so a list that may change must not have two names.
    names -= {variable.id for variable, value in assignments if variable.id in grown and not isinstance(value, _FRESH)}
    zones = names - {variable.id for variable, value in assignments if root_of(value) != tree.args.args[0].arg}
    while True:
        leaves, reached = list(returned), set[str]()
        for leaf in leaves:
            if isinstance(leaf, ast.Name) and leaf.id in names - reached:
                reached.add(leaf.id)
                leaves += [
                    each for to, value in assignments + growths if to.id == leaf.id for each in _leaves(value, scope)
                ]
        harmless = {
            *leaves,
            *(variable for variable, _ in assignments + growths),
            *itertools.chain(*map(_tested, nodes)),
        }
        harmless |= {loop.iter for leaf in leaves if isinstance(leaf, ast.ListComp) for loop in leaf.generators}
        reached -= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in harmless}
        steady = {None, tree.args.args[0].arg, *zones, *(names - grown)}
        reached -= {to.id for to, value in assignments if {*map(root_of, _leaves(value, scope))} - steady}
        if reached == names:
            return names
        names = reached


class _Fuser(ast.NodeTransformer):
    def __init__(self, scope: Scope, variables: set[str], giving_moves: Callable[[ast.Call], ast.Call | None]) -> None:
        self._scope, self._variables, self._giving_moves = scope, variables, giving_moves
        self._numbers = itertools.count()
        self._definitions: list[ast.stmt] = []

    def visit(self, node: ast.AST) -> Any:
        assignment, growth = _assignment(node), _growth(node)
        if isinstance(node, ast.Return) and node.value:
            template, value = "return MOVES", node.value
        elif assignment and assignment[0].id in self._variables:
            template, value = f"{assignment[0].id} = MOVES", assignment[1]
        elif growth and growth[0].id in self._variables:
            template, value = f"{growth[0].id} = {growth[0].id}._union(MOVES)", growth[1]
        else:
            return node if isinstance(node, ast.FunctionDef | ast.expr) else self.generic_visit(node)
        self._definitions = []
        moves = self._as_set(value)
        return [*self._definitions, *statements(template, node, MOVES=moves)]

    def _as_set(self, node: ast.expr) -> ast.expr:
        operands = [*map(self._as_set, _operands(node, self._scope))]
        match node:
            case ast.BoolOp(ast.Or()):
                return ast.copy_location(ast.BoolOp(ast.Or(), operands), node)
            case ast.IfExp(test):
                return ast.copy_location(ast.IfExp(test, *operands), node)
            case _ if len(operands) == 2:
                return expression("LEFT._union(RIGHT)", node, LEFT=operands[0], RIGHT=operands[1])
            case _ if operands:
                return operands[0]
            case ast.Name(name) if name in self._variables:
                return node
            case ast.ListComp():
                return self._loop(node)
            case ast.Call() if call := self._giving_moves(node):
                return call
        moves = expression(NO_MOVES, node)
        for item in node.elts if isinstance(node, ast.List) else [ast.Starred(node)]:
            method, added = ("_with_all", item.value) if isinstance(item, ast.Starred) else ("_with", item)
            moves = expression(f"MOVES.{method}(ADDED)", node, MOVES=moves, ADDED=added)
        return moves

    def _loop(self, node: ast.ListComp) -> ast.expr:
        """Define a function that collects a comprehension's moves, and return a call of it."""
        name, first = f"_cardsim_collect{next(self._numbers)}", node.generators[0]
        body = statements("_cardsim_moves = _cardsim_moves._with(MOVE)", node, MOVE=node.elt)
        for loop in reversed(node.generators):
            for condition in reversed(loop.ifs):
                body = statements("if CONDITION: BODY", node, CONDITION=condition, BODY=body)
            items = expression("_cardsim_items", node) if loop is first else self._in_any_order(loop.iter)
            body = statements("for TARGET in ITEMS: BODY", node, TARGET=loop.target, ITEMS=items, BODY=body)
        whole = [*statements(f"_cardsim_moves = {NO_MOVES}", node), *body, *statements("return _cardsim_moves", node)]
        self._definitions += statements(f"def {name}(_cardsim_items): BODY", node, BODY=whole)
        return expression(f"{name}(ITEMS)", node, ITEMS=self._in_any_order(first.iter))

    def _in_any_order(self, items: ast.expr) -> ast.expr:
        may_be_set = isinstance(items, ast.Name | ast.SetComp) or self._scope.calls(items, set)
        return expression("_cardsim_in_any_order(ITEMS)", items, ITEMS=items) if may_be_set else items
